package conformance

import (
	"math"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

var pairTests = []test{
	{"PairShapes", pairShapes}, {"PairTerms", pairTerms}, {"LongLoops", longLoops}, {"LargePairs", largePairs},
	{"NarrowPairs", narrowPairs},
}

const squaredGap = "(x - y) * (x - y)"

func paired(a, b []float64, depth int, term func(x, y float64) float64) []float64 {
	m := len(b) / depth
	return generate(len(a)/depth*m, func(n int) (total float64) {
		for k := range depth {
			total += term(a[n/m*depth+k], b[n%m*depth+k])
		}
		return total
	})
}

func narrow(values []float64) []float32 {
	return generate(len(values), func(i int) float32 { return float32(values[i]) })
}

// Small integers make every sum exact, so that ties are real.
func pairShapes(s *suite) {
	for _, shape := range [][3]int{
		{1, 1, 1}, {1, 300, 5}, {300, 1, 5}, {7, 9, 3}, {500, 5, 2}, {130, 257, 8},
		{70, 130, 37}, {20, 9000, 3}, {3, 4, 20001}, {40, 33, 2500},
	} {
		n, m, depth := shape[0], shape[1], shape[2]
		as, bs := whole[float32](s, n*depth, -4, 5), whole[float32](s, m*depth, -4, 5)
		a := s.floats(as...).Rows(depth)
		for _, b := range layouts(s, bs, depth) {
			products := paired(widen(as), widen(bs), depth, func(x, y float64) float64 { return x * y })
			gives(s, flow.Pairs(a, b, "x * y").Flat(), narrow(products)...)
		}
		want := paired(widen(as), widen(bs), depth, func(x, y float64) float64 { return (x - y) * (x - y) })
		gaps := flow.Pairs(a, s.floats(bs...).Rows(depth), squaredGap)
		gives(s, gaps.ArgMin(), eachRow(want, m, func(row []float64) uint32 {
			return uint32(slices.Index(row, slices.Min(row)))
		})...)
		s.nearAll(gaps.Transpose().Sum(), eachRow(transposed(want, m), n, rowSum), 1e-5, 0)
		s.nearAll(gaps.Map("-0.01 * x").LogSumExp(), eachRow(want, m, func(row []float64) float64 {
			return logSumExp(generate(m, func(j int) float64 { return -0.01 * row[j] }))
		}), 1e-5, 1)
		_, nearest := gaps.Smallest(4)
		ranked := eachRow(narrow(want), m, func(row []float32) []uint32 { return ranking(row, 1)[:min(4, m)] })
		gives(s, nearest.Flat(), slices.Concat(ranked...)...)
	}
}

// Many short rows have a schedule of their own.
func narrowPairs(s *suite) {
	s.needsTime()
	for _, shape := range [][3]int{
		{140001, 3, 1}, {131075, 70, 3}, {70001, 131, 8}, {131073, 17, 13}, {1500, 12001, 2},
	} {
		n, m, depth := shape[0], shape[1], shape[2]
		as, bs := whole[float32](s, n*depth, -40, 50), whole[float32](s, m*depth, -40, 50)
		want := paired(widen(as), widen(bs), depth, func(x, y float64) float64 { return (x - y) * (x - y) })
		for _, b := range layouts(s, bs, depth) {
			gaps := flow.Pairs(s.floats(as...).Rows(depth), b, squaredGap)
			gives(s, gaps.ArgMin(), eachRow(want, m, func(row []float64) uint32 {
				return uint32(slices.Index(row, slices.Min(row)))
			})...)
		}
	}

	const n, m, depth = 131100, 5, 6
	as, bs := whole[int32](s, n*depth, -900, 900), whole[int32](s, m*depth, -900, 900)
	weights := whole[int32](s, depth, 0, 5)
	a, b := of(s, as...).Rows(depth), of(s, bs...).Rows(depth)
	want := generate(n*m, func(at int) (total float64) {
		for k := range depth {
			total += float64(weights[k]*(as[at/m*depth+k]-bs[at%m*depth+k])) + float64(at/m-2*(at%m)+k)
		}
		return total
	})
	vars := flow.Vars{"w": weights}
	highest := flow.Pairs(a, b, "w[k] * (x - y) + i32(i) - 2 * i32(j) + i32(k)", vars).Max()
	s.nearAll(flow.MapTo[float32](highest, "f32(x)"), eachRow(want, m, slices.Max), 0, 0)
	fails(s, flow.Pairs(a, b, "w[k + j]", vars).Max(), flow.ErrIndex)
}

func pairTerms(s *suite) {
	const n, m, depth = 90, 140, 11
	as, bs := whole[int32](s, n*depth, -900, 900), whole[int32](s, m*depth, -900, 900)
	weights := whole[int32](s, depth, 0, 5)
	a, b := of(s, as...).Rows(depth), of(s, bs...).Rows(depth)
	want := generate(n*m, func(at int) (total int32) {
		for k := range depth {
			gap := as[at/m*depth+k] - bs[at%m*depth+k]
			total += weights[k]*max(gap, -gap) + int32(at/m-2*(at%m)+k) + weights[(at/m+at%m)%depth]
		}
		return total
	})
	const text = "w[k] * abs(x - y) + i32(i) - 2 * i32(j) + i32(k) + w[(i + j) % 11u]"
	gives(s, flow.Pairs(a, b, text, flow.Vars{"w": weights}).Flat(), want...)
	fails(s, flow.Pairs(a, b, "w[k + j]", flow.Vars{"w": weights}), flow.ErrIndex)
	fails(s, flow.Pairs(a, b, "2000000000"), flow.ErrOverflow)
	fails(s, flow.Pairs(a, b.Cols(0, 3), "x * y"), flow.ErrShape)
	gives(s, flow.Pairs(a.Take(1).Cols(0, 0), b.Take(2).Cols(0, 0), "x * y").Flat(), 0, 0)

	xs, ys := s.uniform(n*depth, 1, 2), s.uniform(m*depth, 1, 2)
	x, y := s.floats(xs...).Rows(depth), s.floats(ys...).Rows(depth)
	divergence := paired(widen(xs), widen(ys), depth, func(x, y float64) float64 { return x * math.Log(x+y) })
	s.nearAll(flow.Pairs(x, y, "x * log(x + y)").Min(), eachRow(divergence, m, slices.Min), 1e-5, 0)
	products := paired(widen(xs), widen(ys), depth, func(x, y float64) float64 { return x * y })
	both := flow.Pairs(x, y, "x * log(x + y)").Map("x + other", flow.Vars{"other": flow.Pairs(x, y, "x * y")})
	s.nearAll(both.Flat(), generate(n*m, func(at int) float64 { return divergence[at] + products[at] }), 1e-5, 0)
	s.near("the sum of all", get(s, flow.Pairs(x, y, "x * y").Flat().Sum()), rowSum(products), 1e-5*rowSum(products))

	stale := []float32{nan}
	s.check(flow.Run(s.Context(), flow.Pairs(s.floats(2).Rows(1), s.floats(3).Rows(1), "x * y").To(&stale)))
	s.equal("a product into a slice that held NaN", stale, []float32{6})
	gives(s, flow.Pairs(s.floats(0).Rows(1), s.floats(nan).Rows(1), "x * y").Flat(), nan)
	for _, queries := range []int{1, 64} {
		far := s.floats(slices.Repeat([]float32{10000}, queries)...).Rows(1)
		values, indices := flow.Pairs(far, s.floats(10003, 10001, 10002).Rows(1), squaredGap).Smallest(3)
		gives(s, values.Flat(), slices.Repeat([]float32{1, 4, 9}, queries)...)
		gives(s, indices.Flat(), slices.Repeat([]uint32{1, 2, 0}, queries)...)
	}
}

func longLoops(s *suite) {
	ones := s.floats(slices.Repeat([]float32{1}, 70000)...).Rows(70000)
	gives(s, flow.Pairs(ones, ones, "x * y").Flat(), 70000)
	points := flow.MapTo[float32](s.count(300*300), "f32(299u - x / 300u)").Rows(300)
	for _, queries := range []int{1, 9, 40} {
		origins := s.floats(make([]float32, queries*300)...).Rows(300)
		gives(s, flow.Pairs(origins, points, squaredGap).ArgMin(), slices.Repeat([]uint32{299}, queries)...)
	}
}

func largePairs(s *suite) {
	s.needsTime()
	tall := generate(524281, func(i int) float32 { return float32(i) })
	gives(s, flow.Pairs(s.floats(tall...).Rows(1), s.floats(1).Rows(1), "x * y").Flat(), tall...)
	const side = 5793
	x := s.floats(tall[:side]...).Rows(1)
	gives(s, flow.Pairs(x, x, squaredGap).Flat(), generate(side*side, func(n int) float32 {
		gap := float32(n/side - n%side)
		return gap * gap
	})...)
}
