package conformance

import (
	"cmp"
	"errors"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

var groupStreamTests = []test{
	{"GroupByStreams", groupByStreams}, {"GroupByReadsOnce", groupByReadsOnce},
	{"GroupByCutsChangeNothing", groupByCuts}, {"GroupByMemoryFollowsGroups", groupByMemory},
}

// streamedRows of int64 keys fill more than two chunks.
const streamedRows = 1_100_003

func groupByStreams(s *suite) {
	s.needsTime()
	const n, half = streamedRows, streamedRows / 2
	xs := whole[uint32](s, n, 0, 1000)
	for what, keys := range map[string][]int64{
		"a range that widens":   generate(n, func(i int) int64 { return int64(i%3-1) * int64(i/100_000) }),
		"sparse keys come late": slices.Concat(whole[int64](s, n-len(extremeKeys), 0, 5), extremeKeys),
		"many and then few":     slices.Concat(s.sparseKeys(half, n/10), s.sparseKeys(n-half, 3)),
	} {
		checkGroups(s, what, flow.GroupBy(streamOf(s, xs, 5000), streamOf(s, keys, 777)), xs, keys, cmp.Compare)
	}

	keys := generate(n, func(i int) int64 { return int64(-i/9000) << 33 })
	checkGroups(s, "keys in a slice", flow.GroupBy(streamOf(s, xs, 5000), of(s, keys...)), xs, keys, cmp.Compare)
	checkGroups(s, "values in a slice", flow.GroupBy(of(s, xs...), streamOf(s, keys, 5000)), xs, keys, cmp.Compare)
	checkUnique(s, "a stream", streamOf(s, keys, 5000), keys, cmp.Compare)

	// The filter leaves nothing of the first chunk, or nothing at all.
	for _, first := range []int{n - 20_000, n} {
		late := flow.Vars{"first": first}
		by := streamOf(s, keys, 5000).Filter("i >= first", late)
		g := flow.GroupBy(flow.MapTo[uint32](by, "1u"), by)
		checkGroups(s, "a filtered stream", g, slices.Repeat([]uint32{1}, n-first), keys[first:], cmp.Compare)
	}
}

func groupByReadsOnce(s *suite) {
	for _, n := range []int{0, 700, streamedRows} {
		if n == streamedRows {
			s.needsTime()
		}
		// New keys keep coming, below and above those before.
		keys := generate(n, func(i int) int64 { return (s.random.Int64N(int64(i/2000+9)) - int64(i/5000)) << 30 })
		xs, readings := whole[uint32](s, n, 0, 1000), 0
		by := flow.Stream(func(yield func([]int64, error) bool) {
			readings++
			yield(keys, nil)
		})
		checkAggregates(s, "a stream", streamOf(s, xs, 4096), by, xs, keys)
		s.equal("readings", readings, 1)
	}
}

func groupByCuts(s *suite) {
	s.needsTime()
	xs, keys := s.uniform(streamedRows, 0, 1), s.sparseKeys(streamedRows, 50)
	sums := func(sizes ...int) []float32 {
		return collect(s, flow.GroupBy(cutInto(s, xs, sizes...), cutInto(s, keys, sizes[0]+1)).Sum())
	}
	uncut := sums(streamedRows)
	s.within(widen(uncut), eachGroup(groupingOf(keys, cmp.Compare), widen(xs), total), 1e-5, 0)
	same(s, "small cuts", sums(333), uncut)
	same(s, "uneven cuts", sums(65536, 1, 0, 300_000), uncut)

	broken := errors.New("broken")
	fails(s, flow.Stream(func(yield func([]int64, error) bool) {
		_ = yield(keys, nil) && yield(nil, broken)
	}).On(s.backend).Unique(), broken)
	x := streamOf(s, keys, 5000)
	complains(s, "a join to the stream", x.Unique().SearchSorted(x).Collect, "two passes")
}

func groupByMemory(s *suite) {
	s.needsTime()
	const groups, repeats = 1 << 10, 64
	chunks := 384 // 192 MiB
	if !s.backend.Limits().Shared {
		chunks = 192
	}
	chunk := generate(groups*repeats, func(i int) int64 { return int64(i%groups) << 40 })
	keys := flow.Stream(func(yield func([]int64, error) bool) {
		for k := 0; k < chunks && yield(chunk, nil); {
			k++
		}
	}).On(s.backend)
	s.fitsIn("counting a long stream", 64, func() {
		gives(s, flow.GroupBy(keys, keys).Count(), slices.Repeat([]int64{int64(chunks * repeats)}, groups)...)
	})
}
