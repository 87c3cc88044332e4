package conformance

import (
	"math"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

var rollingTests = []test{
	{"RollingWidths", rollingWidths}, {"RollingStatistics", rollingStatistics}, {"RollingIsLocal", rollingIsLocal},
	{"RollingTypes", rollingTypes}, {"RollingOps", rollingOps}, {"RollingInChunks", rollingInChunks},
	{"RollingLoops", rollingLoops}, {"RollingWideWindows", rollingWideWindows}, {"RollingOfViews", rollingOfViews},
}

func eachWindow[T, R any](values []T, width int, f func(window []T) R) []R {
	return generate(max(len(values)-width+1, 0), func(i int) R { return f(values[i:][:width]) })
}

func composedAll(maps []uint32) uint32 {
	all := maps[0]
	for _, m := range maps[1:] {
		all = composed(all, m)
	}
	return all
}

// The op does not commute, so each element counts, and so does its place.
func rollingWidths(s *suite) {
	for _, width := range []int{2, 7, 8, 9, 16, 17, 23, 26, 75, 100, 581, 1100, 5004} {
		maps := s.affineMaps(width + 2500)
		want := eachWindow(maps, width, composedAll)
		for _, windows := range []int{0, 1, 9, len(want)} {
			gives(s, of(s, maps[:width-1+windows]...).Windows(width).Reduce(affine), want[:windows]...)
		}
	}
}

func rollingStatistics(s *suite) {
	for _, width := range []int{5, 12, 203, 4500} {
		xs := s.uniform(width+1500, 1e4, 1e4+10)
		r, wide := s.floats(xs...).Windows(width), widen(xs)
		s.nearAll(r.Sum(), eachWindow(wide, width, rowSum), 1e-6, 0)
		mean := func(w []float64) float64 { return rowSum(w) / float64(width) }
		s.nearAll(r.Mean(), eachWindow(wide, width, mean), 1e-6, 0)
		s.nearAll(r.Variance(), eachWindow(wide, width, variance), 1e-4, 0)
		gives(s, r.Min(), eachWindow(xs, width, slices.Min)...)
	}
	const width = 45
	xs := s.tied(900)
	r := s.floats(xs...).Windows(width)
	gives(s, r.ArgMin(), eachWindow(xs, width, func(w []float32) uint32 {
		if at := slices.IndexFunc(w, func(x float32) bool { return x != x }); at >= 0 {
			return uint32(at)
		}
		return uint32(slices.Index(w, slices.Min(w)))
	})...)
	gives(s, s.floats(slices.Repeat([]float32{-inf}, 50)...).Windows(width).ArgMax(), 0, 0, 0, 0, 0, 0)
	logits := s.uniform(300, -50, 50)
	s.nearAll(s.floats(logits...).Windows(width).LogSumExp(), eachWindow(widen(logits), width, logSumExp), 1e-6, 1)
	constant := s.floats(slices.Repeat([]float32{0.1}, 300)...).Windows(width)
	gives(s, constant.Mean(), slices.Repeat([]float32{0.1}, 301-width)...)
	gives(s, constant.StdDev(), make([]float32, 301-width)...)
}

// A NaN, an infinity or a huge value leaves no trace in the windows that do not hold it.
func rollingIsLocal(s *suite) {
	for _, width := range []int{12, 203} {
		xs := s.uniform(4000, 1, 2)
		xs[500], xs[1203], xs[2001], xs[2900], xs[3500] = nan, 1e30, inf, -1e18, -inf
		r, wide := s.floats(xs...).Windows(width), widen(xs)
		s.nearAll(r.Sum(), eachWindow(wide, width, rowSum), 1e-6, 0)
		deviation := func(w []float64) float64 { return math.Sqrt(variance(w)) }
		s.nearAll(r.StdDev(), eachWindow(wide, width, deviation), 1e-4, 0)
		gives(s, r.Max(), eachWindow(xs, width, slices.Max)...)
	}
}

func total[T flow.Scalar](window []T) (sum T) {
	for _, x := range window {
		sum += x
	}
	return sum
}

func rollingTypes(s *suite) {
	const n, width = 3000, 29
	bytes, longs := whole[uint8](s, n, 0, 9), whole[int64](s, n, -1<<55, 1<<55)
	gives(s, of(s, bytes...).Windows(width).Sum(), eachWindow(bytes, width, total)...)
	s.equal("sums", collect(s, of(s, longs...).Windows(width).Sum()), eachWindow(longs, width, total))
	s.nearAll(of(s, bytes...).Windows(width).Variance(), eachWindow(widen(bytes), width, variance), 1e-4, 0)
	pairs := generate(n, func(i int) [2]int32 { return [2]int32{int32(longs[i]), int32(bytes[i])} })
	greatest := collect(s, of(s, pairs...).Windows(width).Max())
	s.equal("pairs", greatest, eachWindow(pairs, width, func(w [][2]int32) [2]int32 {
		most := w[0]
		for _, pair := range w {
			most = [2]int32{max(most[0], pair[0]), max(most[1], pair[1])}
		}
		return most
	}))

	// Only the sums of whole windows have to fit.
	large := make([]int32, width+2)
	large[3], large[width-1], large[width-2] = -5, math.MaxInt32, 5
	gives(s, of(s, large...).Windows(width).Sum(), math.MaxInt32, math.MaxInt32, math.MaxInt32)
	large[width+1] = 1
	fails(s, of(s, large...).Windows(width).Sum(), flow.ErrOverflow)

	s.needsFloat64()
	for _, width := range []int{29, 4500} {
		doubles := generate(width+700, func(int) float64 { return 1e6 + s.random.Float64() })
		r := of(s, doubles...).Windows(width)
		s.within(collect(s, r.Sum()), eachWindow(doubles, width, rowSum), 1e-14, 0)
		shifted := generate(len(doubles), func(i int) float64 { return doubles[i] - 1e6 })
		s.within(collect(s, r.Variance64()), eachWindow(shifted, width, variance), 1e-13, 0)
	}
}

func rollingOps(s *suite) {
	const n, width = 700, 37
	xs, next := whole[uint32](s, n, 0, 50), generate(50, func(i int) uint32 { return uint32(i) })
	x := of(s, xs...)
	squares := generate(n, func(i int) uint32 { return xs[i] * xs[i] })
	gives(s, x.Windows(width).Map("x * x").Sum(), eachWindow(squares, width, total)...)
	gives(s, x.Windows(width).Map("x + j").Max(), eachWindow(xs, width, func(w []uint32) uint32 {
		return slices.Max(generate(width, func(j int) uint32 { return w[j] + uint32(j) }))
	})...)
	kept := slices.DeleteFunc(slices.Clone(xs), func(x uint32) bool { return x%3 == 0 })
	gives(s, x.Filter("x % 3u != 0u").Windows(width).Sum(), eachWindow(kept, width, total)...)
	for _, width := range []int{3, width} {
		lookedUp := x.Windows(width).Reduce("t[max(a, b)] + zero", flow.Vars{"t": next, "zero": 0})
		gives(s, lookedUp, eachWindow(xs, width, slices.Max)...)
		fails(s, x.Windows(width).Reduce("t[max(a, b)]", flow.Vars{"t": next[:40]}), flow.ErrIndex)
		fails(s, x.Map("t[x]", flow.Vars{"t": next[:40]}).Windows(width).Min(), flow.ErrIndex)
	}
}

var gcd = flow.MustDefine(`
	fn gcd(first: u32, second: u32) -> u32 {
		var a = first;
		var b = second;
		while a != b {
			if a > b { a -= b; } else { b -= a; }
		}
		return a;
	}`)

// The loop of this op would not end for a zero, and there is none.
func rollingLoops(s *suite) {
	const width = 83
	xs := generate(400, func(i int) uint32 { return uint32(1+i%7) << (i / 130) })
	want := eachWindow(xs, width, func(w []uint32) uint32 {
		divisor := slices.Min(w)
		for slices.ContainsFunc(w, func(x uint32) bool { return x%divisor != 0 }) {
			divisor--
		}
		return divisor
	})
	gives(s, of(s, xs...).Windows(width).Reduce("gcd(a, b)", gcd), want...)
}

// cutInto returns a stream of values, in chunks of the given lengths over and over.
func cutInto[T any](s *suite, values []T, lengths ...int) flow.Flow[T] {
	return flow.Stream(func(yield func([]T, error) bool) {
		for k, rest := 0, values; len(rest) > 0; k++ {
			n := min(lengths[k%len(lengths)], len(rest))
			if !yield(rest[:n], nil) {
				return
			}
			rest = rest[n:]
		}
	}).On(s.backend)
}

func inChunks[T any](s *suite, f flow.Flow[T]) (all []T) {
	s.Helper()
	for chunk, err := range f.Chunks(s.Context()) {
		s.check(err)
		all = append(all, chunk...)
	}
	return all
}

func rollingInChunks(s *suite) {
	xs := s.uniform(60000, -1, 1)
	for _, width := range []int{3, 100, 4700} {
		sums := func(x flow.Flow[float32]) flow.Flow[float32] { return x.Windows(width).Sum() }
		want := collect(s, sums(s.floats(xs...)))
		s.equal("the bits of chunks", inChunks(s, sums(s.floats(xs...))), want)
		s.equal("the bits of a stream", inChunks(s, sums(cutInto(s, xs, 1, 7001, 13, 20000))), want)
		gives(s, sums(cutInto(s, xs, 999)).Skip(5).Take(10000), want[5:10005]...)
	}
}

// One by one, these windows would take 10^12 steps.
func rollingWideWindows(s *suite) {
	s.needsTime()
	const n, width = 3_000_000, 700_001
	x := s.count(n).Map("x % 1000u")
	xs := generate(n, func(i int) uint32 { return uint32(i % 1000) })
	sums := running(xs, func(a, b uint32) uint32 { return a + b })
	want := generate(n-width+1, func(i int) uint32 { return sums[i+width-1] - sums[i] + xs[i] })
	gives(s, x.Windows(width).Sum(), want...)
	gives(s, cutInto(s, xs, 1<<18).Windows(width).Sum(), want...)
	gives(s, x.Windows(width).Skip(3).Take(n/2).Sum(), want[3:][:n/2]...)
	gives(s, x.Windows(width+5).Cols(2, width+2).Sum(), want[2:len(want)-3]...)
}

func rollingOfViews(s *suite) {
	const n, width = 500, 40
	xs := whole[int32](s, n, -99, 99)
	want := eachWindow(xs, width, total)
	for _, x := range []flow.Flow[int32]{of(s, xs...), streamOf(s, xs, 77), of(s, xs...).Filter("x < 99")} {
		gives(s, x.Windows(width).Skip(3).Sum(), want[3:]...)
		gives(s, x.Windows(width).Take(1).Sum(), want[0])
		gives(s, x.Windows(width).Take(0).Sum())
		gives(s, x.Windows(width).Skip(len(want)).Sum())
		gives(s, x.Windows(width+5).Skip(1).Cols(2, width+2).Take(n).Sum(), want[3:len(want)-3]...)
	}
}
