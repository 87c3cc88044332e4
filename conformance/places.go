package conformance

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

// These tests are of the steps that find places in a flow, and that write to them.
var placeTests = []test{
	{"SearchSorted", searchSorted}, {"SearchSortedTypes", searchSortedTypes},
	{"SearchSortedInputs", searchSortedInputs}, {"SearchSortedManyQueries", searchSortedManyQueries},
	{"Scatter", scatter}, {"ScatterInputs", scatterInputs}, {"ScatterErrors", scatterErrors},
}

func placesIn[T any](table, queries []T, compare func(a, b T) int) []uint32 {
	return generate(len(queries), func(i int) uint32 {
		place, _ := slices.BinarySearchFunc(table, queries[i], compare)
		return uint32(place)
	})
}

// checkSearch sorts the table, and looks for its own elements too.
func checkSearch[T any](s *suite, table, queries []T, compare func(a, b T) int) {
	s.Helper()
	table, queries = slices.SortedFunc(slices.Values(table), compare), slices.Concat(queries, table)
	got := collect(s, of(s, table...).SearchSorted(of(s, queries...)))
	same(s, fmt.Sprintf("a search in %d of %T", len(table), table), got, placesIn(table, queries, compare))
}

func searchSorted(s *suite) {
	for _, n := range []int{0, 1, 2, 3, 255, 256, 257, 70_001} {
		queries := append(whole[int32](s, 1000, -int64(n)-2, int64(n)+2), math.MinInt32, math.MaxInt32)
		checkSearch(s, whole[int32](s, n, -int64(n)/2, int64(n)/2+1), queries, cmp.Compare)
	}
	checkSearch(s, slices.Repeat([]int32{7}, 200), []int32{6, 8}, cmp.Compare)
	gives(s, of[int32](s, 1, 2).SearchSorted(of[int32](s)))

	unsorted := of(s, whole[int32](s, 200, 0, 99)...)
	is(s, unsorted.SearchSorted(unsorted).All("x <= 200u"), true)
}

func searchSortedTypes(s *suite) {
	const n = 500
	checkSearch(s, s.tied(n), s.tied(n), byValue[float32](1))
	checkSearch(s, s.longKeys(n), append(s.longKeys(n), extremeKeys...), cmp.Compare)
	checkSearch(s, whole[uint8](s, n, 9, 200), whole[uint8](s, n, 0, 256), cmp.Compare)
	checkSearch(s, whole[flow.Float16](s, n, 0, 1<<16), whole[flow.Float16](s, n, 0, 1<<16), compareHalves)
	checkSearch(s, s.trades(n), s.trades(n), compareTrades)
	checkSearch(s, []bool{true, false, false}, nil, compareBools)
	if s.backend.Limits().Float64 {
		checkSearch(s, widen(s.tied(n)), plus64(widen(s.tied(n)), 1e-12), byValue[float64](1))
	}
}

// searchSortedManyQueries has enough of them for a guide, and tables that spread over its buckets in every way.
func searchSortedManyQueries(s *suite) {
	const n, queries = 1500, 140_001
	long := append(s.longKeys(queries), extremeKeys...)
	checkSearch(s, s.longKeys(n), long, cmp.Compare)
	crowded := append(whole[int64](s, n, -99, 99), extremeKeys...)
	checkSearch(s, crowded, whole[int64](s, queries, -101, 101), cmp.Compare)
	checkSearch(s, whole[int64](s, n, -1<<33, 1<<33), whole[int64](s, queries, -1<<34, 1<<34), cmp.Compare)
	checkSearch(s, slices.Repeat([]int64{7}, n), whole[int64](s, queries, 6, 9), cmp.Compare)
	checkSearch(s, s.tied(n), s.tied(queries), byValue[float32](1))
	checkSearch(s, s.uniform(n, -1, 1), s.uniform(queries, -2, 2), cmp.Compare)
	checkSearch(s, s.trades(n), s.trades(queries), compareTrades)

	unsorted := of(s, s.longKeys(n)...)
	is(s, unsorted.SearchSorted(of(s, long...)).All("x <= n", flow.Vars{"n": n}), true)
}

func searchSortedInputs(s *suite) {
	xs, queries := whole[uint32](s, 900, 0, 5000), whole[uint32](s, 20_011, 0, 5000)
	isEven := func(x uint32) bool { return x%2 == 0 }
	table, want := of(s, xs...).Sort(), placesIn(sorted(xs), queries, cmp.Compare)
	gives(s, table.SearchSorted(streamOf(s, queries, 777)), want...)
	same(s, "chunks", inChunks(s, table.SearchSorted(of(s, queries...))), want)

	evens := placesIn(sorted(kept(xs, isEven)), kept(queries, isEven), cmp.Compare)
	found := table.Filter("x % 2u == 0u").SearchSorted(of(s, queries...).Filter("x % 2u == 0u"))
	gives(s, found, evens...)
	is(s, found.Sum(), total(evens))
	gives(s, table.Filter("x > 5000u").SearchSorted(of[uint32](s, 0, 9999)), 0, 0)
	s.isOnePass(of(s, sorted(xs)...).SearchSorted(of(s, queries...).Map("x + 1u")).Max().To(new(uint32)))
	complains(s, "a table that streams", streamOf(s, xs, 9).SearchSorted(table).Collect, "searchsorted needs")
}

func scattered[T any](base []T, index []uint32, values []T) []T {
	result := slices.Clone(base)
	for k, place := range index {
		result[place] = values[k]
	}
	return result
}

func checkScatter[T comparable](s *suite, base []T, index []uint32, values []T) {
	s.Helper()
	what, before := fmt.Sprintf("%d writes to %d of %T", len(index), len(base), base), slices.Clone(base)
	got := collect(s, of(s, base...).Scatter(of(s, index...), of(s, values...)))
	same(s, what, got, scattered(before, index, values))
	same(s, "the input of "+what, base, before)
}

func scatter(s *suite) {
	for _, c := range [][2]int{{0, 0}, {5, 0}, {1, 1}, {1, 3000}, {7, 70_001}, {70_001, 9}, {70_001, 140_001}} {
		n, writes := c[0], c[1]
		checkScatter(s, whole[int32](s, n, -99, 0), s.skewedKeys(writes, n), whole[int32](s, writes, 0, 1<<31))
	}
	const n = 1001
	index := s.skewedKeys(n, n)
	checkScatter(s, s.trades(n), index, s.trades(n))
	checkScatter(s, whole[uint8](s, n, 0, 256), index, whole[uint8](s, n, 0, 256))
	gives(s, s.floats(1, nan, 3, inf).Scatter(of[uint32](s, 0, 1), s.floats(nan, 2)), nan, 2, 3, inf)
}

func scatterInputs(s *suite) {
	const n = 5003
	xs, index := whole[uint32](s, n, 0, 1000), whole[uint32](s, n, 0, n)
	x, at := of(s, xs...), of(s, index...)
	gives(s, x.Scatter(x.ArgSort(), s.count(n)), scattered(xs, ranking(xs, 1), upTo(n))...)

	// A write that is dropped can be out of range.
	rows := kept(upTo(n), func(i uint32) bool { return index[i] < 100 })
	near := flow.Vars{"place": at}
	written := x.Take(100).Scatter(at.Filter("place < 100u", near), x.Filter("place < 100u", near))
	want := scattered(xs[:100], picked(index, rows), picked(xs, rows))
	gives(s, written, want...)
	is(s, written.Skip(3).Sum(), total(want[3:]))

	want = scattered(xs, index, xs)
	same(s, "chunks", inChunks(s, x.Scatter(at, x).Concat(x).Take(2*n)), slices.Concat(want, xs))
	is(s, x.Scatter(at, x).Find("x > 1000u"), -1)
	gives(s, streamOf(s, want, 999).Map("x - y", flow.Vars{"y": x.Scatter(at, x)}), make([]uint32, n)...)
	for range 2 {
		want = scattered(want, index, want)
	}
	gives(s, flow.Iterate(x, 3, func(a words) words { return a.Scatter(at, a) }), want...)

	want = scattered(xs, index, xs)
	s.check(flow.Run(s.Context(), x.Scatter(at, x).To(&xs)))
	same(s, "in place", xs, want)
}

func scatterErrors(s *suite) {
	x, pair := of[uint32](s, 1, 2, 3), of[uint32](s, 0, 1)
	for _, bad := range []uint32{3, 1 << 31, math.MaxUint32} {
		fails(s, x.Scatter(of(s, 0, bad), pair), flow.ErrIndex)
	}
	fails(s, x.Take(0).Scatter(pair, pair), flow.ErrIndex)
	fails(s, x.Scatter(pair, x), flow.ErrShape)
	fails(s, x.Scatter(pair.Filter("x > 0u"), pair), flow.ErrShape)
	fails(s, x.Scatter(pair.Filter("x > 9u"), pair), flow.ErrShape)
	stream := streamOf(s, []uint32{0, 1}, 1)
	for _, f := range []words{stream.Scatter(pair, pair), x.Scatter(stream, pair), x.Scatter(pair, stream)} {
		complains(s, "a stream", f.Collect, "scatter needs")
	}
}
