package conformance

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

var orderTests = []test{
	{"SortLongKeys", sortLongKeys}, {"SortRowsOfEachWidth", sortRowsOfEachWidth}, {"BestOfMany", bestOfMany},
}

// longKeys differ in their high words, or only in their low ones, or not at all.
func (s *suite) longKeys(n int) []int64 {
	xs, few := whole[int64](s, n, -1<<61, 1<<61), []int64{math.MinInt64, -1, 0, 1 << 32, math.MaxInt64 - 3}
	for range n / 2 {
		xs[s.random.IntN(n)] = few[s.random.IntN(len(few))] + s.random.Int64N(4)
	}
	return xs
}

// rowRankings returns the first k places of each row in ascending order, and the elements there.
func rowRankings[T flow.Scalar](xs []T, cols, k int) (order []uint32, values []T) {
	for row := range slices.Chunk(xs, cols) {
		first := ranking(row, 1)[:k]
		order, values = append(order, first...), append(values, picked(row, first)...)
	}
	return order, values
}

func sortLongKeys(s *suite) {
	for _, xs := range [][]int64{s.longKeys(3), whole[int64](s, 2049, -500, 500), s.longKeys(110_001)} {
		order, values := rowRankings(xs, len(xs), len(xs))
		same(s, fmt.Sprint(len(xs), " values"), collect(s, of(s, xs...).Sort()), values)
		same(s, fmt.Sprint(len(xs), " places"), collect(s, of(s, xs...).ArgSort()), order)
	}
	pairs := generate(3000, func(int) [2]int32 { return [2]int32{s.random.Int32N(9) - 4, int32(s.random.Uint32())} })
	byFields := func(a, b [2]int32) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) }
	same(s, "records", collect(s, of(s, pairs...).Sort()), slices.SortedFunc(slices.Values(pairs), byFields))
}

func sortRowsOfEachWidth(s *suite) {
	for _, shape := range [][2]int{{700, 2}, {301, 19}, {9, 300}, {3, 2048}, {2, 9001}} {
		n, cols := shape[0]*shape[1], shape[1]
		xs := s.longKeys(n)
		_, values := rowRankings(xs, cols, cols)
		same(s, fmt.Sprint(shape), collect(s, of(s, xs...).Rows(cols).Sort().Flat()), values)
		checkRowBest(s, s.tied(n), cols, cols*2/3+1)
	}
}

func checkRowBest[T flow.Scalar](s *suite, xs []T, cols, k int) {
	s.Helper()
	order, want := rowRankings(xs, cols, k)
	values, places := of(s, xs...).Rows(cols).Smallest(k)
	gives(s, places.Flat(), order...)
	gives(s, values.Flat(), want...)
}

// bestOfMany has a k that a workgroup selects, and one that goes by blocks on any GPU.
// A row can end within a block, and its best can lie there.
func bestOfMany(s *suite) {
	checkRowBest(s, s.tied(3*4003), 4003, 300)
	const cols, k = 140_003, 2049
	checkRowBest(s, s.longKeys(cols), cols, k)
	checkRowBest(s, generate(2*cols, func(i int) uint32 { return uint32(-i / 7) }), cols, k)
}
