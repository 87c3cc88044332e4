package conformance

import (
	"fmt"
	"math"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

// Schedules differ with the width of a row, and take several rows at once. No row may disturb another.

var rowWidthTests = []test{
	{"UnlikeRows", unlikeRows}, {"UnlikeRows64", unlikeRows64}, {"LargestIntegerSums", largestIntegerSums},
	{"NarrowMaps", narrowMaps}, {"ChoosingOps", choosingOps},
}

// widths lie on both sides of a vector, of a few tiles and of the most that is staged at once.
var widths = []int{7, 21, 600, 4500}

// hostileRows returns rows that take turns in being tiny, huge, far from 0, constant and not finite.
func hostileRows[T float32 | float64](s *suite, cols, hugeExponent int) []T {
	var xs []T
	for row := range 21 {
		scale, offset := math.Ldexp(1, []int{0, -hugeExponent, hugeExponent}[row%3]), []float64{0, 1e4}[row%2]
		for range cols {
			if xs = append(xs, T(scale*(offset+s.random.Float64()-0.3))); row%7 == 5 {
				xs[len(xs)-1] = xs[row*cols]
			}
		}
	}
	xs[6*cols+cols/2], xs[13*cols-1], xs[18*cols] = T(nan), T(inf), T(-inf)
	return xs
}

func firstPeak(row []float64) uint32 {
	if at := slices.IndexFunc(row, math.IsNaN); at >= 0 {
		return uint32(at)
	}
	return uint32(slices.Index(row, slices.Max(row)))
}

func unlikeRows(s *suite) {
	for _, cols := range widths {
		xs := hostileRows[float32](s, cols, 110)
		x := s.floats(xs...).Rows(cols)
		for _, st := range statistics[float32]() {
			if st.ofRows == nil || st.name == "Variance" { // which would not fit
				continue
			}
			for row, got := range collect(s, st.ofRows(x)) {
				values := widen(xs[row*cols:][:cols])
				want, allowed := st.want(values)
				if st.name == "LogSumExp" && math.IsInf(slices.Max(values), 1) {
					want = math.Inf(1)
				}
				s.near(fmt.Sprintf("%s of row %d, %d wide", st.name, row, cols), got, want, allowed)
			}
		}
		gives(s, x.ArgMax(), eachRow(widen(xs), cols, firstPeak)...)
	}
}

func unlikeRows64(s *suite) {
	s.needsFloat64()
	const exponent = 1005
	for _, cols := range widths {
		xs := hostileRows[float64](s, cols, exponent)
		x := of(s, xs...).Rows(cols)
		means, deviations := collect(s, x.Mean64()), collect(s, x.StdDev64())
		for row := range means {
			scale := math.Ldexp(1, []int{0, -exponent, exponent}[row%3])
			unscaled := generate(cols, func(k int) float64 { return xs[row*cols+k] / scale })
			mean, _ := meanOf(unscaled)
			s.within([]float64{means[row] / scale}, []float64{mean}, 1e-12, 1)
			s.within([]float64{deviations[row] / scale}, []float64{deviationOf(unscaled)}, 1e-8, 1)
		}
		gives(s, x.ArgMax(), eachRow(xs, cols, firstPeak)...)
	}
}

// Sums of words wrap most often where all are as large as can be, and the leaf is as long.
func largestIntegerSums(s *suite) {
	const n = 1 << 17
	is(s, flow.Sum64(of(s, slices.Repeat([]uint32{math.MaxUint32}, n)...)), n*math.MaxUint32)
	is(s, flow.Sum64(of(s, slices.Repeat([]int32{math.MinInt32}, n)...)), n*math.MinInt32)
	is(s, flow.Sum64(of(s, slices.Repeat([]uint16{math.MaxUint16}, n)...)), n*math.MaxUint16)
	longs := slices.Repeat([]int64{math.MaxInt64, -math.MaxInt64}, n/2)
	longs[n-2] -= 5
	is(s, of(s, longs...).Sum(), -5)
	for _, cols := range widths {
		xs := whole[int64](s, 5*cols, -1<<33, 1<<33) // whose high words tie
		x := of(s, xs...).Rows(cols)
		gives(s, x.Min(), eachRow(xs, cols, slices.Min)...)
		gives(s, x.Max(), eachRow(xs, cols, slices.Max)...)
		s.within(widen(collect(s, x.Sum())), eachRow(widen(xs), cols, rowSum), 0, 0)
	}
}

func narrowMaps(s *suite) {
	for _, cols := range []int{3, 21, 300} {
		rows := 9000/cols + 1
		xs := whole[float32](s, rows*(cols+2), 0, 9)
		roots, bytes := whole[float32](s, rows, 1, 9), whole[uint8](s, rows, 0, 9)
		x, inner := s.floats(xs...).Rows(cols+2).Cols(1, cols+1), func(k int) float32 { return xs[k+k/cols*2+1] }
		names := flow.Vars{"squares": s.floats(roots...).Map("x * x"), "bytes": bytes, "w": xs[:cols]}
		want := generate(rows*cols, func(k int) float32 {
			return inner(k)*roots[k/cols] + float32(bytes[k/cols]) + xs[k%cols]*float32(k/cols+k%cols)
		})
		gives(s, x.Map("x * sqrt(squares[i]) + f32(bytes[i]) + w[j] * f32(i + j)", names).Flat(), want...)

		// What lies past the last point would be out of range.
		keys := slices.Repeat([]uint32{1000}, rows*cols+300)
		clear(keys[:rows*cols])
		picked := of(s, keys...).Take(rows*cols).Rows(cols).Map("t[x] + j", flow.Vars{"t": []uint32{1}})
		gives(s, picked.Flat(), generate(rows*cols, func(k int) uint32 { return uint32(1 + k%cols) })...)
		gives(s, picked.Max(), slices.Repeat([]uint32{uint32(cols)}, rows)...)
		gives(s, picked.Transpose().Max(), generate(cols, func(k int) uint32 { return uint32(1 + k) })...)
		keys[rows*cols-1] = 1
		fails(s, picked.Flat(), flow.ErrIndex)
		fails(s, picked.Max(), flow.ErrIndex)
		fails(s, picked.Transpose().Max(), flow.ErrIndex)
	}
}

// The state of such an op changes seldom in a random order, and always in a sorted one.
func choosingOps(s *suite) {
	const n = 40077
	random := whole[float32](s, n, 0, 5000)
	atTheEnd := slices.Concat(random[:n-2], []float32{6000, 6000})
	for _, scores := range [][]float32{random, atTheEnd, slices.Sorted(slices.Values(random))} {
		records := flow.Zip[[2]float32](s.floats(scores...), flow.MapTo[float32](s.count(n), "f32(x)"))
		peak, last := slices.Max(scores), n-1
		for scores[last] != peak {
			last--
		}
		is(s, records.Reduce("select(a, b, b.x > a.x)"), [2]float32{peak, float32(slices.Index(scores, peak))})
		is(s, records.Reduce("select(a, b, b.x >= a.x)"), [2]float32{peak, float32(last)})
		is(s, s.floats(scores...).Map("-x").Reduce("max(abs(a), abs(b))"), peak)
		best := 0
		leaders := generate(n, func(i int) float32 {
			if scores[i] > scores[best] {
				best = i
			}
			return float32(best)
		})
		gives(s, flow.MapTo[float32](records.Scan("select(a, b, b.x > a.x)"), "x.y"), leaders...)
	}
	outOfRange := s.count(n).Map("t[u32(x == 30000u)]", flow.Vars{"t": []uint32{1}})
	fails(s, outOfRange.Reduce("select(a, b, b > a)"), flow.ErrIndex)
}
