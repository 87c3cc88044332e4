package conformance

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

var shardTests = []test{
	{"ShardsOfFloats", shardsOfFloats}, {"ShardsOfIntegers", shardsOfIntegers}, {"ShardsOfRows", shardsOfRows},
	{"ShardsOfGroups", shardsOfGroups}, {"ShardsWithoutElements", shardsWithoutElements},
}

// inShards cuts the values at random, and merges the partial results in several orders, which must all agree.
// The first shard is a stream.
func inShards[T, R any](s *suite, values []T, unit int, build func(flow.Flow[T], *R) []flow.Output) R {
	s.Helper()
	sharded, err := flow.Shard(build)
	s.check(err)
	cuts := sorted(append(whole[int](s, 9, 0, int64(len(values)/unit+1)), 0, 0, len(values)/unit))
	var partials [][]byte
	for k := range len(cuts) - 1 {
		part := values[cuts[k]*unit : cuts[k+1]*unit]
		shard := of(s, part...)
		if k == 1 {
			shard = streamOf(s, part, 100)
		}
		partial, err := sharded.Partial(s.Context(), int64(cuts[k]*unit), shard)
		s.check(err)
		partials = append(partials, partial)
	}
	result, err := sharded.Finish(s.Context(), partials...)
	s.check(err)
	for range 3 {
		left := slices.Clone(partials)
		for len(left) > 1 {
			s.random.Shuffle(len(left), func(a, b int) { left[a], left[b] = left[b], left[a] })
			some := 2 + s.random.IntN(min(len(left)-1, 2))
			merged, err := sharded.Merge(s.Context(), left[:some]...)
			s.check(err)
			left = append(left[some:], merged)
		}
		again, err := sharded.Finish(s.Context(), left...)
		s.check(err)
		s.equal("the result in another order", again, result)
	}
	return result
}

func shardsOfFloats(s *suite) {
	type statistics struct {
		Sum, Mean, Variance, Min, Product, Spread, OwnSum float32
		Count, ArgMax, Found, Missing                     int
		Any, All                                          bool
		Bins, Places                                      []uint32
		Best                                              []float32
	}
	xs := s.uniform(5000, 0, 100)
	got := inShards(s, xs, 1, func(x flow.Flow[float32], r *statistics) []flow.Output {
		large := x.Filter("x > 50.0")
		best, places := large.Largest(7)
		spread := flow.From([]float32{0}).Map("high - low", flow.Vars{"high": x.Max(), "low": x.Min()}).Sum()
		return []flow.Output{
			x.Sum().To(&r.Sum), large.Mean().To(&r.Mean), x.Variance().To(&r.Variance), large.Min().To(&r.Min),
			x.Map("1.0 + x * 1e-5").Product().To(&r.Product), spread.To(&r.Spread), x.Reduce("a + b").To(&r.OwnSum),
			large.Count().To(&r.Count), large.ArgMax().To(&r.ArgMax),
			x.Find("x > 99.95").To(&r.Found), x.Find("x < 0.0").To(&r.Missing),
			x.Any("x > 99.95").To(&r.Any), x.All("x < 99.95").To(&r.All),
			x.Histogram(4, 0, 128).To(&r.Bins), best.To(&r.Best), places.To(&r.Places),
		}
	})

	large := kept(xs, func(x float32) bool { return x > 50 })
	all, _ := sum(widen(xs))
	ofLarge, _ := sum(widen(large))
	product, bins := 1.0, make([]uint32, 4)
	for _, x := range xs {
		product *= 1 + float64(x)*1e-5
		bins[int(x/32)]++
	}
	s.near("the sum", got.Sum, all, 1e-6*all)
	s.near("the sum by an op", got.OwnSum, all, 1e-6*all)
	s.near("the mean", got.Mean, ofLarge/float64(len(large)), 1e-4)
	s.near("the variance", got.Variance, variance(widen(xs)), 0.1)
	s.near("the product", got.Product, product, 1e-4*product)
	found, places := slices.IndexFunc(xs, func(x float32) bool { return x > 99.95 }), ranking(large, -1)[:7]
	want := got
	want.Min, want.Spread, want.Count = slices.Min(large), slices.Max(xs)-slices.Min(xs), len(large)
	want.ArgMax, want.Found, want.Missing, want.Any, want.All = int(places[0]), found, -1, found >= 0, found < 0
	want.Bins, want.Places, want.Best = bins, places, picked(large, places)
	s.equal("the exact results", got, want)
}

func shardsOfIntegers(s *suite) {
	type totals struct {
		Sum                   int64
		Composed              uint32
		Counts, Sums, Chained []uint32
	}
	const groups = 5
	xs := s.affineMaps(3000)
	got := inShards(s, xs, 1, func(x flow.Flow[uint32], r *totals) []flow.Output {
		keys := x.Map("x % 4u")
		return []flow.Output{
			flow.Sum64(x).To(&r.Sum), x.Reduce(affine).To(&r.Composed), flow.Bincount(keys, groups).To(&r.Counts),
			x.Map("x >> 20u").SumBy(keys, groups).To(&r.Sums), x.ReduceBy(keys, groups, affine, 7).To(&r.Chained),
		}
	})
	keys := generate(len(xs), func(i int) uint32 { return xs[i] % 4 })
	want := totals{Composed: composedAll(xs), Counts: make([]uint32, groups), Sums: make([]uint32, groups)}
	want.Chained = reducedBy(xs, keys, groups, composed, 7)
	for i, x := range xs {
		want.Sum += int64(x)
		want.Counts[keys[i]]++
		want.Sums[keys[i]] += x >> 20
	}
	s.equal("the totals", got, want)
}

func shardsOfRows(s *suite) {
	type columns struct {
		Sums, ByLargest []float32
		Peaks           []uint32
		Loss            float32
	}
	const rows, cols = 700, 3
	xs := whole[float32](s, rows*cols, -999, 999)
	got := inShards(s, xs, cols, func(x flow.Flow[float32], r *columns) []flow.Output {
		m := x.Rows(cols)
		return []flow.Output{
			m.Transpose().Sum().To(&r.Sums), m.Transpose().ArgMax().To(&r.Peaks),
			m.SumBy(m.ArgMax(), cols).To(&r.ByLargest),
			m.Map("x - least[i]", flow.Vars{"least": m.Min()}).Flat().Sum().To(&r.Loss),
		}
	})
	largestOf := func(line []float32) uint32 { return ranking(line, -1)[0] }
	byColumn := transposed(xs, cols)
	want := columns{Sums: eachRow(byColumn, rows, total), Peaks: eachRow(byColumn, rows, largestOf)}
	want.ByLargest = make([]float32, cols*cols)
	for row := range slices.Chunk(xs, cols) {
		for j, x := range row {
			want.ByLargest[int(largestOf(row))*cols+j] += x
			want.Loss += x - slices.Min(row)
		}
	}
	s.equal("the columns", got, want)
}

func shardsOfGroups(s *suite) {
	type amounts struct {
		Price float32
		Time  int64
	}
	type table struct {
		Keys        []uint16
		Counts      []int64
		Sums        []amounts
		Means, Lows []float32
		Lasts       []trade
		Sides       []int8
	}
	trades := s.trades(2000)
	for i := range trades {
		trades[i].Size += uint16(i / 100) // so that the shards differ in their keys
	}
	got := inShards(s, trades, 1, func(x flow.Flow[trade], r *table) []flow.Output {
		open := x.Filter("x.Open")
		keys := flow.MapTo[uint16](open, "x.Size")
		prices := flow.GroupBy(flow.MapTo[float32](open, "x.Price"), keys)
		return []flow.Output{
			prices.Keys().To(&r.Keys), prices.Count().To(&r.Counts),
			prices.Mean().To(&r.Means), prices.Min().To(&r.Lows),
			flow.GroupBy(flow.MapTo[amounts](open, "amounts(x.Price, x.Time)"), keys).Sum().To(&r.Sums),
			flow.GroupBy(open, keys).Last().To(&r.Lasts), flow.MapTo[int8](x, "x.Side").Unique().To(&r.Sides),
		}
	})
	groups := map[uint16][]trade{}
	for _, t := range kept(trades, func(t trade) bool { return t.Open }) {
		groups[t.Size] = append(groups[t.Size], t)
	}
	want := table{Keys: slices.Sorted(maps.Keys(groups)), Means: got.Means, Sides: []int8{-1, 0, 1}}
	var means []float64
	for _, key := range want.Keys {
		group, sums := groups[key], amounts{}
		for _, t := range group {
			sums = amounts{sums.Price + t.Price, sums.Time + t.Time}
		}
		cheapest := slices.MinFunc(group, func(a, b trade) int { return cmp.Compare(a.Price, b.Price) })
		want.Counts, want.Sums = append(want.Counts, int64(len(group))), append(want.Sums, sums)
		want.Lows, want.Lasts = append(want.Lows, cheapest.Price), append(want.Lasts, group[len(group)-1])
		means = append(means, float64(sums.Price)/float64(len(group)))
	}
	s.equal("the table", got, want)
	s.within(widen(got.Means), means, 1e-5, 0)
}

func shardsWithoutElements(s *suite) {
	type results struct {
		Sum          float32
		Count, First int
		Keys, Best   []float32
	}
	for _, xs := range [][]float32{nil, s.uniform(99, -2, -1)} {
		got := inShards(s, xs, 1, func(x flow.Flow[float32], r *results) []flow.Output {
			none := x.Filter("x > 0.0")
			best, _ := none.Smallest(3)
			return []flow.Output{
				none.Sum().To(&r.Sum), none.Count().To(&r.Count), none.Find("true").To(&r.First),
				flow.GroupBy(none, none).Sum().To(&r.Keys), best.To(&r.Best),
			}
		})
		s.equal(fmt.Sprint("none of ", len(xs)), got, results{First: -1})
	}

	// The state of no elements has an infinity, which must not win.
	xs := append(slices.Repeat([]float32{0}, 900), inf, inf)
	leastOfPositive := func(x flow.Flow[float32], at *int) []flow.Output {
		return []flow.Output{x.Filter("x > 0.0").ArgMin().To(at)}
	}
	s.equal("the first infinity", inShards(s, xs, 1, leastOfPositive), 0)
	sharded, err := flow.Shard(leastOfPositive)
	s.check(err)
	partial, err := sharded.Partial(s.Context(), math.MaxInt32, s.floats(-1))
	s.check(err)
	if _, err := sharded.Finish(s.Context(), partial); !errors.Is(err, flow.ErrEmpty) {
		s.Errorf("the least of none gives the error %v", err)
	}
}
