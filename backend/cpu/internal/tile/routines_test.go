package tile

import (
	"math"
	"slices"
	"testing"
)

func onEachISA(t *testing.T, test func(t *testing.T, r *Routines)) {
	for _, isa := range ISAs() {
		t.Run(isa.Name, func(t *testing.T) { test(t, &Routines{ISA: isa}) })
	}
}

// wholeNumbers are small, so that arithmetic on them is exact.
func wholeNumbers(n int) []float32 {
	xs := make([]float32, n)
	for k := range xs {
		xs[k] = float32(k * k % 23)
	}
	return xs
}

func TestTranspose(t *testing.T) {
	onEachISA(t, func(t *testing.T, r *Routines) {
		for valueWords := 1; valueWords <= 2; valueWords++ {
			for _, lines := range []int{1, 5, 16, 35} {
				for length := 1; length < 11; length++ {
					checkTranspose(t, r, Lines{Starts: make([]int, lines), Length: length, ValueWords: valueWords})
				}
			}
		}
	})
}

func checkTranspose(t *testing.T, r *Routines, src Lines) {
	words := src.Length * src.ValueWords
	for k := range len(src.Starts) * words {
		src.Words = append(src.Words, uint32(k))
	}
	for line := range src.Starts {
		src.Starts[line] = (len(src.Starts) - 1 - line) * words
	}
	for _, step := range []int{len(src.Starts) * src.ValueWords, 96} {
		dst := make([]uint32, src.Length*step)
		r.Transpose(dst, step, src)
		for line, start := range src.Starts {
			for k := range words {
				if got := dst[k/src.ValueWords*step+line*src.ValueWords+k%src.ValueWords]; got != uint32(start+k) {
					t.Fatalf("%+v, in steps of %d: word %d of line %d is %d", src, step, k, line, got)
				}
			}
		}
	}
}

func TestCentre(t *testing.T) {
	onEachISA(t, func(t *testing.T, r *Routines) {
		const lines, width, step = 5, 48, 51
		for length := width; length > width-r.ISA.VectorWords; length-- {
			src, centre := wholeNumbers(lines*step), wholeNumbers(width + 3)[3:][:length]
			got, norms := make([]float32, lines*width), make([]float32, lines+r.ISA.VectorWords)
			r.Centre(got, norms, src, step, centre)
			for line := range lines {
				want, norm := make([]float32, length), float32(0)
				for k := range want {
					want[k] = src[line*step+k] - centre[k]
					norm += want[k] * want[k]
				}
				if got := got[line*width:][:length]; !slices.Equal(got, want) || norms[line] != norm {
					t.Fatalf("got %v and %v, want %v and %v", got, norms[line], want, norm)
				}
			}
		}
	})
}

func TestSift(t *testing.T) {
	onEachISA(t, func(t *testing.T, r *Routines) {
		width := r.ISA.TileWords / PanelsPerTile
		scores, limits := wholeNumbers(7*width), wholeNumbers(width + 5)[5:]
		scores[width+1], scores[2], limits[2] = float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(1))
		want := make([]uint64, (len(scores)+63)/64)
		for at, score := range scores {
			if score <= limits[at%width] || at == width+1 {
				want[at/64] |= 1 << (at % 64)
			}
		}
		got := slices.Repeat([]uint64{math.MaxUint64}, len(want))
		if r.Sift(got, scores, limits); !slices.Equal(got, want) {
			t.Errorf("got %x, want %x", got, want)
		}
	})
}

func TestAddLines(t *testing.T) {
	onEachISA(t, func(t *testing.T, r *Routines) {
		const groups, step = 3, 40
		keys := []uint32{1, 0, 1, 1, math.MaxUint32, 2, 3}
		src := wholeNumbers(len(keys) * step)
		for width := 1; width < step; width++ {
			got, want := make([]float64, groups*width), make([]float64, groups*width)
			r.AddLines(got, width, keys, src, step)
			for line, key := range keys {
				for k := range width {
					want[int(min(key, groups-1))*width+k] += float64(src[line*step+k])
				}
			}
			if !slices.Equal(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
	})
}

func TestWordSumsHoldTheMostPoints(t *testing.T) {
	onEachISA(t, func(t *testing.T, r *Routines) {
		if !r.ISA.AddsWords() {
			t.Skip("plain Go adds each column by itself")
		}
		const n, groups = MostWordsSummed, 100 // too many for copies
		words := slices.Concat(slices.Repeat([]uint32{math.MaxUint32}, n), slices.Repeat([]uint32{1 << 31}, n))
		table := make([]uint32, r.ISA.WordSumsRoom(groups))
		sums := r.NewWordSums(table, groups, []int{0, 0, n, n}, []Addend{Unsigned, Signed, Signed, One})
		sums.Add(slices.Repeat([]uint32{999}, n), words, make([]uint32, n*r.ISA.VectorWords))
		var got [groups][4]int64
		sums.Drain(func(column, group int, sum int64) { got[group][column] += sum })
		if want := [groups][4]int64{groups - 1: {n * math.MaxUint32, -n, n * math.MinInt32, n}}; got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
