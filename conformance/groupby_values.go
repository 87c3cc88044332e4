package conformance

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

// These tests vary the values of a GroupBy, and what is made of them.
var groupValueTests = []test{
	{"GroupByAggregates", groupByAggregates}, {"GroupByFloats", groupByFloats}, {"GroupByMeans", groupByMeans},
	{"GroupByRecords", groupByRecords}, {"GroupByOverflow", groupByOverflow},
}

// checkAggregates takes them all in one run. The values are below 2^16, and there is an affine map for each.
func checkAggregates(s *suite, what string, x words, by flow.Flow[int64], xs []uint32, keys []int64) {
	s.Helper()
	const asMap = "(x << 17u) | 0x10000u | x"
	maps := generate(len(xs), func(i int) uint32 { return xs[i]<<17 | 1<<16 | xs[i] })
	g, groups := flow.GroupBy(x, by), groupingOf(keys, cmp.Compare)
	var means []float32
	wishes := []wish{
		wishFor(s, g.Keys(), eachGroup(groups, keys, firstOf)),
		wishFor(s, g.Count(), eachGroup(groups, xs, countOf)),
		wishFor(s, g.Sum(), eachGroup(groups, xs, total)),
		wishFor(s, g.Min(), eachGroup(groups, xs, slices.Min)),
		wishFor(s, g.Max(), eachGroup(groups, xs, slices.Max)),
		wishFor(s, g.First(), eachGroup(groups, xs, firstOf)),
		wishFor(s, g.Last(), eachGroup(groups, xs, lastOf)),
		wishFor(s, flow.GroupBy(x.Map(asMap), by).Reduce(affine), eachGroup(groups, maps, composedAll)),
	}
	outs, checks := []flow.Output{g.Mean().To(&means)}, []func(string){}
	for _, w := range wishes {
		out, check := w()
		outs, checks = append(outs, out), append(checks, check)
	}
	s.check(flow.Run(s.Context(), outs...))
	for k, check := range checks {
		check(fmt.Sprintf("result %d of %s", k, what))
	}
	s.within(widen(means), eachGroup(groups, widen(xs), average), 1e-5, 0)
}

func average(xs []float64) float64 { return total(xs) / float64(len(xs)) }

func groupByAggregates(s *suite) {
	const n = 20_011
	for what, keys := range map[string][]int64{
		"no rows": {}, "one row": {5}, "a small range": whole[int64](s, n, -3, 3), "many keys": s.sparseKeys(n, n/3),
	} {
		xs := whole[uint32](s, len(keys), 0, 1000)
		checkAggregates(s, what, of(s, xs...), of(s, keys...), xs, keys)
	}
	g := flow.GroupBy(of[uint32](s, 1, 2, 3, 4), of[int64](s, 9, -9, 9, 9))
	gives(s, g.Reduce("a + b + k", flow.Vars{"k": 100}), 2, 208)
}

func checkFloatGroups[T float32 | float64](s *suite, xs []T, keys []int64, tolerance float64) {
	s.Helper()
	g, groups := flow.GroupBy(of(s, xs...), of(s, keys...)), groupingOf(keys, cmp.Compare)
	gives(s, g.Min(), eachGroup(groups, xs, slices.Min)...)
	gives(s, g.Max(), eachGroup(groups, xs, slices.Max)...)
	sums := collect(s, g.Sum())
	s.within(widen(sums), eachGroup(groups, widen(xs), total), tolerance, 0)
	gives(s, g.Sum(), sums...) // the same bits again
	s.nearAll(g.Mean(), eachGroup(groups, widen(xs), average), 1e-5, 0)
}

// groupByFloats has values that are positive, so that a sum is that of the magnitudes. Their scale follows the key.
func groupByFloats(s *suite) {
	keys := s.sparseKeys(keyedRows, 300)
	xs := withRare(s, s.uniform(keyedRows, 1, 2), nan, nan, inf, inf, -inf, -inf)
	for i, key := range keys {
		xs[i] *= tenTo(int(key % 20))
	}
	checkFloatGroups(s, xs, keys, 1e-5)
	if s.backend.Limits().Float64 {
		checkFloatGroups(s, widen(xs), keys, 1e-14)
	}

	// A half counts only to 2048 by itself.
	const one, fourThousand = flow.Float16(0x3c00), flow.Float16(0x6bd0)
	ones := flow.GroupBy(of(s, slices.Repeat([]flow.Float16{one}, 8000)...), s.count(8000).Map("x % 2u"))
	same(s, "sums of halves", collect(s, ones.Sum()), []flow.Float16{fourThousand, fourThousand})
}

// groupByMeans has means that fit their type, of sums that do not.
func groupByMeans(s *suite) {
	by := of[int64](s, 4, 4, 4, -4, -4)
	s.nearAll(flow.GroupBy(s.floats(3e38, 3e38, 3e38, 1e-30, 3e-30), by).Mean(), []float64{2e-30, 3e38}, 1e-5, 0)
	longs := flow.GroupBy(of[int64](s, math.MaxInt64, math.MaxInt64, math.MaxInt64, 1<<60+3, -1<<60), by)
	s.nearAll(longs.Mean(), []float64{1.5, math.MaxInt64}, 1e-5, 0)
	s.nearAll(flow.GroupBy(of[uint8](s, 255, 255, 252, 0, 1), by).Mean(), []float64{0.5, 254}, 1e-5, 0)
	if s.backend.Limits().Float64 {
		s.within(collect(s, longs.Mean64()), []float64{1.5, math.MaxInt64}, 1e-14, 0)
		doubles := flow.GroupBy(of(s, 1e308, 1e308, 1e308, 1e-300, 3e-300), by)
		s.within(collect(s, doubles.Mean64()), []float64{2e-300, 1e308}, 1e-14, 0)
		singles := flow.GroupBy(s.floats(1, 1, 2, 1<<24, 1), by)
		s.within(collect(s, singles.Mean64()), []float64{1<<23 + 0.5, 4.0 / 3}, 1e-14, 0)
	}
}

func groupByRecords(s *suite) {
	trades, keys := s.trades(keyedRows), s.sparseKeys(keyedRows, 700)
	g, groups := flow.GroupBy(of(s, trades...), of(s, keys...)), groupingOf(keys, cmp.Compare)
	reduced := func(op func(a, b trade) trade) []trade {
		return eachGroup(groups, trades, func(members []trade) trade { return lastOf(running(members, op)) })
	}
	same(s, "Min", collect(s, g.Min()), reduced(func(a, b trade) trade {
		return trade{
			min(a.Side, b.Side), min(a.Time, b.Time), a.Open && b.Open, min(a.Price, b.Price), min(a.Size, b.Size),
		}
	}))
	same(s, "Last", collect(s, g.Last()), eachGroup(groups, trades, lastOf))
	same(s, "the dearest", collect(s, g.Reduce("select(a, b, b.Price > a.Price)")), reduced(func(a, b trade) trade {
		return []trade{a, b}[flag(b.Price > a.Price)]
	}))
	anyOpen := func(members []trade) bool { return slices.ContainsFunc(members, func(t trade) bool { return t.Open }) }
	same(s, "one field of Max", collect(s, flow.MapTo[bool](g.Max(), "x.Open")), eachGroup(groups, trades, anyOpen))

	// Of a single row that many passes read, some fields are stored in the pass that would read the others.
	const capped = "trade(min(x.Side, k), min(x.Time, k), x.Open, min(x.Price, k), min(x.Size, k))"
	lone := of(s, trade{1, 9, true, 2, 7}).Sort().Map(capped, flow.Vars{"k": 3})
	same(s, "a lone row", collect(s, flow.GroupBy(lone, lone).Max()), []trade{{1, 3, true, 2, 3}})

	type amounts struct {
		Time  int64
		Price float32 // in quarters, which add up exactly
		Size  uint16
	}
	values := flow.MapTo[amounts](of(s, trades...), "amounts(x.Time, x.Price, x.Size)")
	want := eachGroup(groups, trades, func(members []trade) (sum amounts) {
		for _, t := range members {
			sum = amounts{sum.Time + t.Time, sum.Price + t.Price, sum.Size + t.Size}
		}
		return sum
	})
	same(s, "Sum", collect(s, flow.GroupBy(values, of(s, keys...)).Sum()), want)
}

// groupByOverflow has sums that pass their type on the way, and some that end there.
func groupByOverflow(s *suite) {
	const most = math.MaxInt64
	by := of[int64](s, 1<<40, 1<<40, 1<<40, 0, 0)
	cancelling := flow.GroupBy(of[int64](s, most, most, -most, -most, -1), by)
	same(s, "Sum", collect(s, cancelling.Sum()), []int64{-most - 1, most})
	fails(s, flow.GroupBy(of[int64](s, most, 1, 0, 0, 0), by).Sum(), flow.ErrOverflow)
	fails(s, flow.GroupBy(of[int64](s, 0, 0, 0, -most, -2), by).Sum(), flow.ErrOverflow)
	fails(s, flow.GroupBy(of[uint32](s, 0, 0, 0, 1<<31, 1<<31), by).Sum(), flow.ErrOverflow)
	gives(s, flow.GroupBy(of[int8](s, 127, 127, -127, -128, 0), by).Sum(), -128, 127)
	fails(s, flow.GroupBy(of[int8](s, 127, 1, 0, 0, 0), by).Sum(), flow.ErrOverflow)
}
