package cpu_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/flow"
)

const squaredGap = "(x - y) * (x - y)"

// coordinates gives coordinate k of point i.
type coordinates func(r *rand.Rand, i, k int) float32

func uniform(r *rand.Rand, _, _ int) float32 { return r.Float32() }

func copies(_ *rand.Rand, i, k int) float32 { return float32((i%2*7 + k) % 5) }

// searchCase is the best k of each row of some pairs.
type searchCase struct {
	rows, cols, depth, k int
	term                 string
	largest              bool
	data                 coordinates
}

func (c searchCase) pairs(b *cpu.Backend) flow.Rows[float32] {
	r := rand.New(rand.NewPCG(3, 4))
	points := func(n int) flow.Rows[float32] {
		xs := make([]float32, n*c.depth)
		for at := range xs {
			xs[at] = c.data(r, at/c.depth, at%c.depth)
		}
		return flow.From(xs).On(b).Rows(c.depth)
	}
	return flow.Pairs(points(c.rows), points(c.cols), c.term)
}

// check compares the search, bit for bit, with a choice in Go from all the sums. It returns what it scored.
func (c searchCase) check(t *testing.T, o cpu.Options) (exactly, screened int) {
	t.Helper()
	b := cpu.New(o)
	var all, values []float32
	var columns, firsts []uint32
	pairs := c.pairs(b)
	best, at := pairs.Smallest(c.k)
	first := pairs.ArgMin()
	if c.largest {
		best, at = pairs.Largest(c.k)
		first = pairs.ArgMax()
	}
	if err := flow.Run(t.Context(), best.Flat().To(&values), at.Flat().To(&columns)); err != nil {
		t.Fatal(err)
	}
	exactly, screened = cpu.Scored(b)
	for _, out := range []flow.Output{first.To(&firsts), pairs.Flat().To(&all)} {
		if err := flow.Run(t.Context(), out); err != nil {
			t.Fatal(err)
		}
	}
	for row := range c.rows {
		sums := all[row*c.cols:][:c.cols]
		order := c.ranking(sums)
		for rank, want := range order[:c.k] {
			got, value := int(columns[row*c.k+rank]), values[row*c.k+rank]
			if got != want || cmp.Compare(value, sums[want]) != 0 {
				t.Fatalf("row %d, rank %d: %v of column %d, want %v of %d", row, rank, value, got, sums[want], want)
			}
		}
		if missing := slices.IndexFunc(sums, isNaN); missing >= 0 {
			order[0] = missing
		}
		if int(firsts[row]) != order[0] {
			t.Fatalf("the fold of row %d gives column %d, want %d", row, firsts[row], order[0])
		}
	}
	return exactly, screened
}

func isNaN(x float32) bool { return math.IsNaN(float64(x)) }

// ranking has the best column first, and NaN last.
func (c searchCase) ranking(sums []float32) []int {
	order, sign := make([]int, len(sums)), float32(-1)
	for col := range order {
		order[col] = col
	}
	if c.largest {
		sign = 1
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(sign*sums[b], sign*sums[a]), cmp.Compare(a, b))
	})
	return order
}

func onEachISA(t *testing.T, test func(t *testing.T, o cpu.Options)) {
	for _, isa := range cpu.ISAs() {
		t.Run(isa, func(t *testing.T) { test(t, cpu.Options{ISA: isa, Workers: 3}) })
	}
}

func TestEachKindOfScoreCoversPlainData(t *testing.T) {
	onEachISA(t, func(t *testing.T, o cpu.Options) {
		for _, c := range []struct {
			term                string
			largest, isScreened bool
		}{
			{squaredGap, false, true},
			{"-0.3 * " + squaredGap, true, true},
			{"(sqrt(x) - y * f32(k + 1u)) * (sqrt(x) - y * f32(k + 1u))", false, true},
			{"x * y / 3.0", true, true},
			{"x * y / 3.0", false, true},
			{"x * y", true, false},
			{"0.3 * x * y", false, false},
			{squaredGap, true, false},
		} {
			s := searchCase{rows: 21, cols: 2003, depth: 70, k: 3, term: c.term, largest: c.largest, data: uniform}
			exactly, screened := s.check(t, o)
			if !c.isScreened {
				exactly, screened = screened, exactly
			}
			if exactly != 0 || screened != s.rows*s.cols {
				t.Errorf("%+v: of %d points %d are scored so, and %d otherwise", c, s.rows*s.cols, screened, exactly)
			}
		}
	})
}

func TestSearchesKeepTheBitsOfTheExactRoute(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	rarely := func(x float32) coordinates {
		return func(r *rand.Rand, i, k int) float32 {
			if i%401 == 5 && k == i%7 {
				return x
			}
			return r.Float32()
		}
	}
	kinds := map[string]coordinates{
		"far":        func(r *rand.Rand, _, _ int) float32 { return 1e4 + r.Float32() },
		"clusters":   func(r *rand.Rand, i, k int) float32 { return float32(i%97*(k+1)%101) + 1e-4*r.Float32() },
		"near ties":  func(r *rand.Rand, _, _ int) float32 { return float32(r.IntN(2)) + 0x1p-22*float32(r.IntN(2)) },
		"underflow":  func(r *rand.Rand, _, _ int) float32 { return 2e-19 * r.Float32() },
		"overflow":   func(r *rand.Rand, _, _ int) float32 { return 6e18 * r.Float32() },
		"improving":  func(r *rand.Rand, i, _ int) float32 { return r.Float32() + float32(i%1000-999)*0.01 },
		"some equal": func(r *rand.Rand, i, _ int) float32 { return float32(i/300%2) * r.Float32() },
		"copies":     copies, "NaN": rarely(nan), "Inf": rarely(inf), "-Inf": rarely(-inf), "huge": rarely(1e25),
	}
	onEachISA(t, func(t *testing.T, o cpu.Options) {
		for name, data := range kinds {
			for _, term := range []string{squaredGap, "x * y", "x * y / 3.0"} {
				t.Run(name+" "+term, func(t *testing.T) {
					s := searchCase{rows: 9, cols: 1500, depth: 65, k: 2, data: data}
					s.term, s.largest = term, term != squaredGap
					if exactly, screened := s.check(t, o); exactly+screened == 0 {
						t.Error("there was no search")
					}
				})
			}
		}
	})
}

func TestLeavesOfASearchShareTheirLimits(t *testing.T) {
	for _, workers := range []int{1, 4} {
		for _, k := range []int{1, 17} {
			t.Run(fmt.Sprint(workers, " workers, best ", k), func(t *testing.T) {
				s := searchCase{rows: 67, cols: 2<<13 + 3, depth: 64, k: k, term: squaredGap, data: uniform}
				if _, screened := s.check(t, cpu.Options{Workers: workers}); screened < s.rows*(s.cols-3) {
					t.Errorf("%d of %d points are screened", screened, s.rows*s.cols)
				}
			})
		}
	}
}

func TestAScreenThatRulesOutNothingIsGivenUp(t *testing.T) {
	for _, s := range []searchCase{{rows: 30, cols: 20000, k: 4}, {rows: 5000, cols: 400, k: 1}} {
		s.depth, s.term, s.data = 64, squaredGap, copies
		if _, screened := s.check(t, cpu.Options{Workers: 1}); screened == 0 || screened > s.rows*s.cols/5 {
			t.Errorf("%d of %d × %d points are screened", screened, s.rows, s.cols)
		}
	}
}
