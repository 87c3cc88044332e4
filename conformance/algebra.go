package conformance

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/millrace-go/millrace/flow"
)

var algebraTests = []test{
	{"Filter", filter}, {"Views", views}, {"Gathers", gathers}, {"Scan", scan}, {"Histogram", histogram},
	{"Groups", groups}, {"Sort", sortFlows}, {"Best", best}, {"Quantile", quantile},
}

func kept[T any](values []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(values), func(x T) bool { return !keep(x) })
}

func filter(s *suite) {
	for _, n := range append(lengths, 2500001) {
		xs := s.uniform(n, 0, 1)
		for _, cut := range []float32{-1, 0.5, 0.999} {
			want := kept(xs, func(x float32) bool { return x > cut })
			x := s.floats(xs...).Filter("x > cut", flow.Vars{"cut": cut})
			gives(s, x, want...)
			gives(s, keep(s, x), want...)
			total, _ := sum(widen(want))
			s.near("sum", get(s, x.Sum()), total, 1e-6*total)
			is(s, x.Count(), len(want))
		}
	}
	x, keys := s.floats(5, nan, 7, 1, 9), flow.Vars{"key": []uint32{1, 0, 1, 1, 1}}
	some := x.Filter("key == 1u", keys).Filter("x > 2.0")
	gives(s, some.Map("x + f32(i)"), 5, 8, 11)
	gives(s, some.Map("x + y", flow.Vars{"y": []float32{1, 2, 3}}), 6, 9, 12)
	places := s.count(5).Filter("key == 1u", keys)
	gives(s, x.Filter("key == 1u", keys).Map("x * f32(y)", flow.Vars{"y": places}), 0, 14, 3, 36)
	fails(s, some.Map("x + y", flow.Vars{"y": x}), flow.ErrShape)
	is(s, some.ArgMax(), 2)
	is(s, some.Min(), 5)
	is(s, some.Mean(), 7)
	is(s, some.Variance(), 4)
	gives(s, some.Sort().Concat(some.Skip(2)), 5, 7, 9, 9)
}

func views(s *suite) {
	xs := whole[uint32](s, 3000, 0, 1000)
	computed := of(s, xs...).Map("x + 1u").Map("x - 1u")
	for _, x := range []flow.Flow[uint32]{of(s, xs...), keep(s, of(s, xs...)), computed} {
		gives(s, x.Skip(1).Take(2001), xs[1:2002]...)
		gives(s, x.Skip(5000))
		gives(s, x.Take(5000), xs...)
		joined, want := x.Skip(7).Concat(x.Take(3), s.count(2), x), slices.Concat(xs[7:], xs[:3], []uint32{0, 1}, xs)
		shifted := generate(20, func(i int) uint32 { return want[2990+i] + uint32(i) })
		gives(s, joined.Skip(2990).Map("x + i").Take(20), shifted...)
		gives(s, joined.Scan("a + b"), running(want, func(a, b uint32) uint32 { return a + b })...)
		is(s, joined.ArgMax(), slices.Index(want, slices.Max(want)))
		gives(s, x.Windows(3).Sum(), generate(2998, func(i int) uint32 { return xs[i] + xs[i+1] + xs[i+2] })...)
		gives(s, x.Windows(3001).Flat())
	}
}

func gathers(s *suite) {
	table := s.uniform(5000, 0, 1)
	at := whole[uint32](s, 70001, 0, 5000)
	want := generate(len(at), func(i int) float32 { return table[at[i]] })
	computed := s.floats(table...).Map("-x").Map("-x * one", flow.Vars{"one": 1})
	skipped := s.floats(append([]float32{9}, table...)...).Skip(1)
	for _, t := range []any{table, keep(s, s.floats(table...)), computed, skipped} {
		gives(s, flow.MapTo[float32](of(s, at...), "t[x]", flow.Vars{"t": t}), want...)
	}
	x, t := of[int32](s, 0, 2, 3, -1), flow.Vars{"t": []int32{10, 20, 30}, "none": []int32{}}
	fails(s, x.Take(3).Map("t[x]", t), flow.ErrIndex)
	fails(s, x.Skip(3).Map("t[x]", t).Sum(), flow.ErrIndex)
	fails(s, x.Map("t[i]", t), flow.ErrIndex)
	fails(s, x.Map("none[x]", t), flow.ErrIndex)
	gives(s, x.Filter("x >= 0 && x < 3").Map("t[x]", t), 10, 30)
	gives(s, x.Map("select(7, t[x], u32(x) < 3u)", t), 10, 30, 7, 7)
	gives(s, x.Filter("u32(x) < 3u && t[x] > 10", t), 2)
	gives(s, x.Filter("u32(x) > 2u || t[x] > 10", t), 2, 3, -1)
	gives(s, x.Map("select(t[i - 1u], 0, i == 0u)", t), 0, 10, 20, 30)
}

func scan(s *suite) {
	for _, n := range append(lengths, 5000003) {
		xs := s.uniform(n, 0, 1)
		sums := running(widen(xs), func(a, b float64) float64 { return a + b })
		s.nearAll(s.floats(xs...).Scan("a + b"), sums, 1e-5, 0)
		words := whole[int32](s, n, -1e9, 1e9)
		gives(s, of(s, words...).Scan("min(a, b)"), running(words, func(a, b int32) int32 { return min(a, b) })...)
	}
	gives(s, s.floats(nan, 1, nan, nan, 3, nan).Scan("select(b, a, isNan(b))"), nan, 1, 1, 1, 3, 3)
	gives(s, s.floats(1, inf, 2, nan, 3).Scan("a + b"), 1, inf, inf, nan, nan)
	gives(s, s.floats(2, 3, 4).Scan("a * b"), 2, 6, 24)
}

// binned counts as NumPy does, whose edges have the type of the elements if that is float32.
func binned[T flow.Scalar](values []T, bins int, lo, hi float64) []uint32 {
	_, isFloat := any(values).([]float32)
	asEdge := func(edge float64) float64 {
		if isFloat && math.Abs(edge) <= math.MaxFloat32 {
			return float64(float32(edge))
		}
		return edge
	}
	step := (hi - lo) / float64(bins)
	edges := generate(bins, func(k int) float64 { return asEdge(float64(float64(k)*step) + lo) })
	counts := make([]uint32, bins)
	for _, x := range widen(values) {
		if x >= edges[0] && x <= asEdge(hi) {
			counts[sort.Search(bins, func(k int) bool { return edges[k] > x })-1]++
		}
	}
	return counts
}

func histogram(s *suite) {
	gives(s, s.floats(0, 41, 82).Histogram(2, 0, 82), 1, 2)
	gives(s, s.floats(nan, inf, -inf, -1e-30, 1.0000001, 0.5).Histogram(2, 0, 1), 0, 1)
	gives(s, s.floats(0.1, 0.9, 0.8).Filter("x > 0.5").Histogram(2, 0, 1), 0, 2)
	for _, c := range []struct {
		bins   int
		lo, hi float64
	}{{1, 0, 1}, {10, 0, 1}, {256, -3.3, 7.1}, {4096, 0, 1}, {1000, 1e6, 1e6 + 10}, {100000, -1, 1}, {7, -1e39, 1e39}} {
		xs := s.uniform(50000, max(c.lo-0.1, -3e38), min(c.hi+0.1, 3e38))
		for power := range 120 { // outliers, at which the arithmetic of a guess wraps or overflows
			far := (c.hi - c.lo) / float64(c.bins) * math.Ldexp(3, power)
			xs = append(xs, float32(c.lo-far), float32(c.lo+far))
		}
		for k := range c.bins + 1 {
			edge := float32(c.lo + (c.hi-c.lo)*float64(k)/float64(c.bins))
			if edge != 0 { // whose neighbours are subnormal
				xs = append(xs, edge, math.Nextafter32(edge, inf), math.Nextafter32(edge, -inf))
			}
		}
		gives(s, s.floats(xs...).Histogram(c.bins, c.lo, c.hi), binned(xs, c.bins, c.lo, c.hi)...)
	}
	small, large := whole[int32](s, 300000, -20, 300), whole[uint32](s, 5000, 1<<32-1000, 1<<32)
	gives(s, of(s, small...).Histogram(256, 0, 256), binned(small, 256, 0, 256)...)
	gives(s, of(s, large...).Histogram(7, 1<<32-900, 1<<32+50), binned(large, 7, 1<<32-900, 1<<32+50)...)
}

func groups(s *suite) {
	for _, c := range []struct{ n, groups, used int }{
		{5, 2, 2}, {300001, 2, 2}, {300001, 1000, 1}, {70000, 5000, 5000}, {50000, 1 << 20, 1 << 20},
	} {
		keys, xs := whole[uint32](s, c.n, 0, int64(c.used)), s.uniform(c.n, 0, 1)
		words, maps := whole[int32](s, c.n, -9000, 7000), s.affineMaps(c.n)
		counts, sums := make([]uint32, c.groups), make([]float64, c.groups)
		exact, chained := make([]int32, c.groups), make([]uint32, c.groups)
		for i, key := range keys {
			xs[i] *= float32(math.Pow(10, float64(key%40)-20))
			chained[key] = []uint32{composed(chained[key], maps[i]), maps[i]}[flag(counts[key] == 0)]
			counts[key], sums[key], exact[key] = counts[key]+1, sums[key]+float64(xs[i]), exact[key]+words[i]
		}
		by := of(s, keys...)
		gives(s, flow.Bincount(by, c.groups), counts...)
		s.nearAll(s.floats(xs...).SumBy(by, c.groups), sums, 1e-5, 0)
		gives(s, s.floats(xs...).SumBy(by, c.groups), collect(s, s.floats(xs...).SumBy(by, c.groups))...)
		gives(s, of(s, words...).SumBy(by, c.groups), exact...)
		gives(s, of(s, maps...).ReduceBy(by, c.groups, affine, 0), chained...)
	}
	s.checkRowSums(1<<13, 65, 5000)
	by := of[uint32](s, 0, 0, 1, 1, 2, 2, 4)
	gives(s, s.floats(inf, 1, inf, -inf, nan, 1, -inf).SumBy(by, 5), inf, nan, nan, 0, -inf)
	gives(s, s.floats(1, 2, 4, 3, 5, 5, 6).ReduceBy(by, 5, "max(a, b)", -1), 2, 4, 5, -1, 6)
	gives(s, by.Filter("x < 2u").ReduceBy(by.Filter("x < 2u"), 2, "a + b", 9), 0, 2)
	gives(s, flow.Bincount(by.Filter("x < 2u"), 2), 2, 2)
	fails(s, flow.Bincount(by, 4), flow.ErrIndex)
	fails(s, by.SumBy(by, 4), flow.ErrIndex)
	fails(s, by.ReduceBy(by, 4, "a + b", 0), flow.ErrIndex)
	fails(s, by.Map("0x80000000u").SumBy(by, 5), flow.ErrOverflow)
}

func (s *suite) checkRowSums(rows, cols, groups int) {
	s.Helper()
	keys, xs := whole[uint32](s, rows, 0, 100), s.uniform(rows*cols, 0, 1)
	sums := make([]float64, groups*cols)
	for n, x := range xs {
		sums[int(keys[n/cols])*cols+n%cols] += float64(x)
	}
	s.nearAll(s.floats(xs...).Rows(cols).SumBy(of(s, keys...), groups).Flat(), sums, 1e-5, 0)
}

// byValue orders with NaN last. A sign of -1 puts the greatest first.
func byValue[T flow.Scalar](sign int) func(a, b T) int {
	return func(a, b T) int {
		missing := func(x T) uint32 { return flag(math.IsNaN(float64(x))) }
		return cmp.Or(cmp.Compare(missing(a), missing(b)), sign*cmp.Compare(a, b))
	}
}

func sorted[T flow.Scalar](values []T) []T {
	return slices.SortedFunc(slices.Values(values), byValue[T](1))
}

func ranking[T flow.Scalar](values []T, sign int) []uint32 {
	order, compare := generate(len(values), func(i int) uint32 { return uint32(i) }), byValue[T](sign)
	slices.SortFunc(order, func(a, b uint32) int { return cmp.Or(compare(values[a], values[b]), cmp.Compare(a, b)) })
	return order
}

func picked[T any](values []T, at []uint32) []T {
	return generate(len(at), func(i int) T { return values[at[i]] })
}

// tied returns floats with many equal ones, both zeros, infinities and NaNs of both signs.
func (s *suite) tied(n int) []float32 {
	xs := s.uniform(n, -1000, 1000)
	specials := []float32{nan, -nan, inf, -inf, 0, float32(math.Copysign(0, -1)), 1, 1, 1, 1}
	for range n / 8 {
		xs[s.random.IntN(n)] = specials[s.random.IntN(len(specials))]
	}
	return xs
}

func sortFlows(s *suite) {
	for _, n := range append(lengths, 300001) {
		xs := s.tied(n)
		order := ranking(xs, 1)
		gives(s, s.floats(xs...).Sort(), picked(xs, order)...)
		gives(s, s.floats(xs...).ArgSort(), order...)
	}
	signed, unsigned := whole[int32](s, 9000, math.MinInt32, math.MaxInt32), whole[uint32](s, 9000, 1<<32-5, 1<<32)
	gives(s, of(s, signed...).Sort(), sorted(signed)...)
	gives(s, of(s, unsigned...).ArgSort(), ranking(unsigned, 1)...)
}

func checkBest[T flow.Scalar](s *suite, xs []T, ks ...int) {
	s.Helper()
	bySign := map[int]func(int) (flow.Flow[T], flow.Flow[uint32]){1: of(s, xs...).Smallest, -1: of(s, xs...).Largest}
	for sign, take := range bySign {
		order := ranking(xs, sign)
		for _, k := range ks {
			values, indices := take(k)
			gives(s, indices, order[:min(k, len(xs))]...)
			gives(s, values, picked(xs, order[:min(k, len(xs))])...)
		}
	}
}

func best(s *suite) {
	for _, n := range []int{1, 40, 1000, 300001} {
		checkBest(s, s.tied(n), 0, 1, 10, 256, 300)
	}
	checkBest(s, []float32{nan, nan}, 1, 2)
	checkBest(s, []float32{nan, inf}, 1, 2)
	checkBest(s, generate(150000, func(i int) uint32 { return uint32(i / 3) }), 1, 100)
	checkBest(s, slices.Repeat([]uint32{math.MaxUint32}, 140001), 1, 5)
	checkBest(s, whole[int32](s, 5000, -50, 50), 1, 7)
}

func quantile(s *suite) {
	for _, xs := range [][]float32{{3}, {1, 2}, s.uniform(1001, -5, 5), whole[float32](s, 140001, -3, 3)} {
		ordered := widen(sorted(xs))
		for _, q := range []float64{0, 0.1, 0.5, 0.999, 1} {
			rank, share := math.Modf(q * float64(len(xs)-1))
			low, high := ordered[int(rank)], ordered[min(int(rank)+1, len(xs)-1)]
			s.near("quantile", get(s, s.floats(xs...).Quantile(q)), low+(high-low)*share, 1e-6)
		}
	}
	is(s, of[int32](s, 7, -3, 100, 2).Quantile(0.5), 4.5)
	is(s, s.floats(1, 2, inf).Quantile(0.5), 2)
}
