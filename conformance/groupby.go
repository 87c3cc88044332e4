package conformance

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

// These tests vary the keys, which choose how the groups are found.
var groupKeyTests = []test{
	{"GroupByKeyPatterns", groupByKeyPatterns}, {"GroupByKeyTypes", groupByKeyTypes},
	{"GroupByFloatKeys", groupByFloatKeys}, {"GroupByRecordKeys", groupByRecordKeys},
	{"GroupByFilters", groupByFilters}, {"GroupByComputedKeys", groupByComputedKeys}, {"GroupByMisuse", groupByMisuse},
}

// grouping holds the rows of each group, in the order of the keys.
type grouping [][]uint32

func groupingOf[K any](keys []K, compare func(a, b K) int) (groups grouping) {
	order := upTo(len(keys))
	slices.SortFunc(order, func(a, b uint32) int { return cmp.Or(compare(keys[a], keys[b]), cmp.Compare(a, b)) })
	start := 0
	for end := 1; end <= len(order); end++ {
		if end == len(order) || compare(keys[order[start]], keys[order[end]]) != 0 {
			groups, start = append(groups, order[start:end]), end
		}
	}
	return groups
}

func eachGroup[T, R any](groups grouping, values []T, f func(members []T) R) []R {
	return generate(len(groups), func(g int) R { return f(picked(values, groups[g])) })
}

func firstOf[T any](members []T) T     { return members[0] }
func lastOf[T any](members []T) T      { return members[len(members)-1] }
func countOf[T any](members []T) int64 { return int64(len(members)) }

// sameKeys is [same] for keys that can be equal in other ways than by ==.
func sameKeys[K any](s *suite, what string, got, want []K, compare func(a, b K) int) {
	s.Helper()
	if !slices.EqualFunc(got, want, func(a, b K) bool { return compare(a, b) == 0 }) {
		s.Errorf("%s gives the %d keys %.300s, want the %d %.300s",
			what, len(got), fmt.Sprint(got), len(want), fmt.Sprint(want))
	}
}

// checkGroups checks the keys, and by a sum that each row has reached its group.
func checkGroups[K any](
	s *suite, what string, g flow.Groups[uint32, K], xs []uint32, keys []K, compare func(a, b K) int,
) {
	s.Helper()
	var distinct []K
	var counts []int64
	var sums []uint32
	if err := flow.Run(s.Context(), g.Keys().To(&distinct), g.Count().To(&counts), g.Sum().To(&sums)); err != nil {
		s.Errorf("%s: %v", what, err)
		return
	}
	groups := groupingOf(keys, compare)
	sameKeys(s, what, distinct, eachGroup(groups, keys, firstOf), compare)
	same(s, "the counts of "+what, counts, eachGroup(groups, xs, countOf))
	same(s, "the sums of "+what, sums, eachGroup(groups, xs, total))
}

func groupsBy[K any](s *suite, what string, keys []K, compare func(a, b K) int) {
	s.Helper()
	xs := whole[uint32](s, len(keys), 0, 1000)
	checkGroups(s, what, flow.GroupBy(of(s, xs...), of(s, keys...)), xs, keys, compare)
}

func checkUnique[K any](s *suite, what string, f flow.Flow[K], keys []K, compare func(a, b K) int) {
	s.Helper()
	want := eachGroup(groupingOf(keys, compare), keys, firstOf)
	sameKeys(s, "Unique of "+what, collect(s, f.Unique()), want, compare)
}

// drawnFrom returns n of the choices, picked at random.
func drawnFrom[T any](s *suite, n int, choices ...T) []T {
	return generate(n, func(int) T { return choices[s.random.IntN(len(choices))] })
}

// sparseKeys are drawn from some that lie all over int64.
func (s *suite) sparseKeys(n, groups int) []int64 {
	return drawnFrom(s, n, generate(groups, func(int) int64 { return int64(s.random.Uint64()) })...)
}

// withRare puts each of the rare keys in one random place, where a sample is likely to miss it.
func withRare[K any](s *suite, keys []K, rare ...K) []K {
	for _, key := range rare {
		keys[s.random.IntN(len(keys))] = key
	}
	return keys
}

var extremeKeys = []int64{
	math.MinInt64, math.MinInt64 + 1, -1 << 32, -1, 0, 1, 1<<32 - 1, 1 << 32, math.MaxInt64 - 1, math.MaxInt64,
}

// keyPatterns returns n keys of each kind.
func (s *suite) keyPatterns(n int) map[string][]int64 {
	const spread = 0x1e3779b97f4a7c15
	skewed := func(int) int64 { return int64(math.Pow(float64(n), s.random.Float64())) * spread }
	above := func(least int64) []int64 {
		return generate(n, func(int) int64 { return least + s.random.Int64N(9) })
	}
	return map[string][]int64{
		"one key":               slices.Repeat([]int64{-7}, n),
		"a small range":         whole[int64](s, n, 0, 6),
		"a range around 0":      whole[int64](s, n, -300, 300),
		"a range across a word": above(1<<32 - 4),
		"the lowest range":      above(math.MinInt64),
		"the highest range":     above(math.MaxInt64 - 8),
		"a range with gaps":     withRare(s, drawnFrom[int64](s, n, 10, 20, 90), 3, 50, 99),
		"a range as the rows":   whole[int64](s, n, 0, int64(n)),
		"a range and a stray":   withRare(s, whole[int64](s, n, 0, 6), 1<<40),
		"few sparse keys":       s.sparseKeys(n, 100),
		"many sparse keys":      s.sparseKeys(n, n/8+1),
		"skewed keys":           generate(n, skewed),
		"rare keys":             withRare(s, s.sparseKeys(n, 5), extremeKeys...),
		"extreme keys":          drawnFrom(s, n, extremeKeys...),
		"high words alone":      generate(n, func(int) int64 { return s.random.Int64N(50) << 32 }),
		"distinct keys":         generate(n, func(i int) int64 { return int64(i) * spread }),
		"ascending runs":        generate(n, func(i int) int64 { return int64(i/37) << 20 }),
		"descending keys":       generate(n, func(i int) int64 { return int64(-i) }),
		"a period of 1024":      generate(n, func(i int) int64 { return int64(i%1024) * spread }),
		"few and then many":     slices.Concat(s.sparseKeys(n/2, 3), s.sparseKeys(n-n/2, n)),
	}
}

func groupByKeyPatterns(s *suite) {
	groupsBy(s, "no keys", []int64{}, cmp.Compare)
	gives(s, of[int64](s).Unique())
	for _, n := range []int{1, 300, 40_001} {
		for pattern, keys := range s.keyPatterns(n) {
			what := fmt.Sprintf("%s in %d rows", pattern, n)
			groupsBy(s, what, keys, cmp.Compare)
			checkUnique(s, what, of(s, keys...), keys, cmp.Compare)
		}
	}
}

const keyedRows = 5003

// groupsByIntegers has keys from the whole range of a type, with its least and its greatest.
func groupsByIntegers[K int8 | uint16 | int32 | uint32 | uint64](s *suite, least, greatest K) {
	s.Helper()
	choices := append(generate(40, func(int) K { return K(s.random.Uint64()) }), least, greatest, 0)
	groupsBy(s, fmt.Sprintf("%T", least), drawnFrom(s, keyedRows, choices...), cmp.Compare)
}

func compareBools(a, b bool) int { return cmp.Compare(flag(a), flag(b)) }

func groupByKeyTypes(s *suite) {
	groupsByIntegers[int8](s, math.MinInt8, math.MaxInt8)
	groupsByIntegers[uint16](s, 0, math.MaxUint16)
	groupsByIntegers[int32](s, math.MinInt32, math.MaxInt32)
	groupsByIntegers[uint32](s, 0, math.MaxUint32)
	groupsByIntegers[uint64](s, 0, math.MaxUint64)
	groupsBy(s, "the highest words", whole[uint32](s, keyedRows, 1<<32-3, 1<<32), cmp.Compare)
	groupsBy(s, "bools", drawnFrom(s, keyedRows, true, false), compareBools)
	groupsBy(s, "only true", drawnFrom(s, keyedRows, true), compareBools)
}

func compareHalves(a, b flow.Float16) int {
	return byValue[float64](1)(shortFloat(uint16(a), 10), shortFloat(uint16(b), 10))
}

func groupByFloatKeys(s *suite) {
	minusZero, otherNaN := float32(math.Copysign(0, -1)), math.Float32frombits(0xffc12345)
	specials := []float32{nan, otherNaN, inf, -inf, 0, minusZero, 1, 1 + 0x1p-23, math.MaxFloat32, -smallestNormal}
	for what, keys := range map[string][]float32{
		"a few rows":     specials,
		"special floats": drawnFrom(s, keyedRows, specials...),
		"many floats":    s.tied(keyedRows),
		"zeros":          drawnFrom(s, keyedRows, 0, minusZero),
		"NaNs":           drawnFrom(s, keyedRows, nan, otherNaN),
		"neighbours":     drawnFrom[float32](s, keyedRows, -1, -1-0x1p-23, -1-0x1p-21),
	} {
		groupsBy(s, what, keys, byValue[float32](1))
	}
	s.equal("the bits of a zero", math.Float32bits(collect(s, s.floats(minusZero).Unique())[0]), uint32(0))

	halves := []flow.Float16{0x7e00, 0xfe01, 0x7c00, 0xfc00, 0, 0x8000, 1, 0x8001, 0x3c00, 0x7bff}
	groupsBy(s, "halves", drawnFrom(s, keyedRows, halves...), compareHalves)
	if s.backend.Limits().Float64 {
		doubles := append(widen(specials), 1+0x1p-52, -math.MaxFloat64, 0x1p-1000)
		groupsBy(s, "float64", drawnFrom(s, keyedRows, doubles...), byValue[float64](1))
	}
}

func groupByRecordKeys(s *suite) {
	letters := generate(keyedRows, func(int) [3]uint8 { return [3]uint8(drawnFrom[uint8](s, 3, 'A', 'F', 'N', 'R')) })
	groupsBy(s, "bytes", letters, func(a, b [3]uint8) int { return slices.Compare(a[:], b[:]) })
	groupsBy(s, "mixed fields", drawnFrom(s, keyedRows, s.trades(200)...), compareTrades)

	points := generate(keyedRows, func(int) [2]float32 { return [2]float32(drawnFrom(s, 2, nan, -nan, -2, 0, inf)) })
	groupsBy(s, "floats", points, func(a, b [2]float32) int {
		return slices.CompareFunc(a[:], b[:], byValue[float32](1))
	})
	if s.backend.Limits().Shared { // a GPU takes long to compile so many words
		type wide = [20]int32
		oneHot := generate(60, func(k int) (key wide) {
			key[k%len(key)] = int32(k/len(key) - 1)
			return key
		})
		groupsBy(s, "20 words", drawnFrom(s, keyedRows, oneHot...), func(a, b wide) int {
			return slices.Compare(a[:], b[:])
		})
	}
}

func groupByFilters(s *suite) {
	const n = 20_011
	xs := whole[uint32](s, n, 0, 10_000)
	patterns := s.keyPatterns(n)
	for _, pattern := range []string{"a range around 0", "few sparse keys", "distinct keys"} {
		for _, limit := range []uint32{0, 3, 5000} {
			rows := kept(upTo(n), func(i uint32) bool { return xs[i] < limit })
			keys, by := patterns[pattern], flow.Vars{"y": of(s, xs...), "limit": limit}
			g := flow.GroupBy(of(s, xs...).Filter("y < limit", by), of(s, keys...).Filter("y < limit", by))
			what := fmt.Sprintf("%s in %d of the rows", pattern, len(rows))
			checkGroups(s, what, g, picked(xs, rows), picked(keys, rows), cmp.Compare)
		}
	}

	// A row that is dropped raises no error, and makes no group.
	table := flow.Vars{"t": []uint32{7, 9, 7}}
	small := of(s, xs...).Filter("x < 3u")
	want := kept(xs, func(x uint32) bool { return x < 3 })
	g := flow.GroupBy(small, small.Map("t[x]", table))
	checkGroups(s, "a guarded gather", g, want, picked([]uint32{7, 9, 7}, want), cmp.Compare)

	g = flow.GroupBy(of[uint32](s, 1, 0, 2, 3).Filter("x > 0u"), of[uint32](s, 5, 4, 9, 5).Filter("x < 9u"))
	checkGroups(s, "two filters", g, []uint32{1, 2, 3}, []uint32{5, 4, 5}, cmp.Compare)
}

func groupByComputedKeys(s *suite) {
	xs, maps := whole[uint32](s, keyedRows, 0, 1000), s.affineMaps(keyedRows)
	x := of(s, xs...)
	rising := running(xs, func(a, b uint32) uint32 { return max(a, b) })
	checkGroups(s, "a scan", flow.GroupBy(x, x.Scan("max(a, b)")), xs, rising, cmp.Compare)

	// Results are flows like any other: here they are grouped again, and joined to their rows.
	g, groups := flow.GroupBy(of(s, maps...), x), groupingOf(xs, cmp.Compare)
	distinct, sizes := eachGroup(groups, xs, firstOf), eachGroup(groups, xs, countOf)
	checkGroups(s, "the sizes of groups", flow.GroupBy(g.Keys(), g.Count()), distinct, sizes, cmp.Compare)
	lasts := eachGroup(groups, maps, lastOf)
	joined := generate(len(xs), func(i int) uint32 {
		group, _ := slices.BinarySearch(distinct, xs[i])
		return lasts[group]
	})
	gives(s, g.Keys().SearchSorted(x).Map("last[x]", flow.Vars{"last": g.Last()}), joined...)

	// Each turn has fewer groups: an element becomes its third, plus the size of that third's group.
	want := slices.Clone(xs)
	for range 4 {
		for _, rows := range groupingOf(want, func(a, b uint32) int { return cmp.Compare(a/3, b/3) }) {
			for _, i := range rows {
				want[i] = want[i]/3 + uint32(len(rows))
			}
		}
	}
	gives(s, flow.Iterate(x, 4, func(a words) words {
		thirds := a.Map("x / 3u")
		g := flow.GroupBy(a, thirds)
		return thirds.Map("x + u32(size[group])", flow.Vars{"size": g.Count(), "group": g.Keys().SearchSorted(thirds)})
	}), want...)
}

func groupByMisuse(s *suite) {
	x, short := of[uint32](s, 1, 2, 3), of[uint32](s, 1, 2)
	for what, g := range map[string]flow.Groups[uint32, uint32]{
		"fewer keys": flow.GroupBy(x, short), "fewer values": flow.GroupBy(short, x),
		"filtered keys": flow.GroupBy(x, x.Filter("x > 1u")), "filtered values": flow.GroupBy(x.Filter("x > 1u"), x),
		"a short stream": flow.GroupBy(x, streamOf(s, []uint32{1, 2}, 1)),
	} {
		refuses(s, what, g.Sum().Collect, flow.ErrShape)
		refuses(s, what, g.Last().Collect, flow.ErrShape)
		refuses(s, what, g.Keys().Collect, flow.ErrShape)
		refuses(s, what, g.Count().Collect, flow.ErrShape)
	}
	fails(s, flow.GroupBy(x, x.Map("t[x]", flow.Vars{"t": short})).Sum(), flow.ErrIndex)
	fails(s, flow.GroupBy(x, x).Reduce("a - b"), flow.ErrNotAssociative)
	complains(s, "a bad op", flow.GroupBy(x, x).Reduce("a + nothing").Collect, "nothing")
	complains(s, "bad values", flow.GroupBy(x.Map("nothing"), x).Keys().Collect, "nothing")
	complains(s, "bad keys", flow.GroupBy(x, x.Map("nothing")).Min().Collect, "nothing")
	complains(s, "keys of text", flow.GroupBy(x, of(s, "a", "b", "c")).Count().Collect, "string")
	complains(s, "a sum of bools", flow.GroupBy(of(s, true, false), short).Sum().Collect, "bool")
	complains(s, "a mean of records", flow.GroupBy(of(s, s.trades(3)...), x).Mean().Collect, "trade")
	var zero flow.Groups[uint32, uint32]
	for _, f := range []words{zero.Keys(), zero.Sum(), zero.Min(), zero.First(), flow.GroupBy(x, words{}).Max()} {
		complains(s, "a zero value", f.Collect, "zero")
	}
}
