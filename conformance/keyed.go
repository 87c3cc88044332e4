package conformance

import (
	"fmt"
	"math"

	"github.com/millrace-go/millrace/flow"
)

var keyedTests = []test{
	{"GroupsKeepOrder", groupsKeepOrder}, {"GroupsOfEachOp", groupsOfEachOp}, {"GroupsDoNotDrift", groupsDoNotDrift},
	{"OpsThatCommute", opsThatCommute}, {"GroupsOfEachNumber", groupsOfEachNumber},
}

// skewedKeys are 0 half of the time, and otherwise anything.
func (s *suite) skewedKeys(n, groups int) []uint32 {
	keys := whole[uint32](s, n, 0, int64(groups))
	for i := range keys {
		keys[i] *= s.random.Uint32N(2)
	}
	return keys
}

func reducedBy[T any](xs []T, keys []uint32, groups int, op func(a, b T) T, whenEmpty T) []T {
	results, has := make([]T, groups), make([]bool, groups)
	for group := range results {
		results[group] = whenEmpty
	}
	for i, key := range keys {
		if has[key] {
			results[key] = op(results[key], xs[i])
		} else {
			results[key], has[key] = xs[i], true
		}
	}
	return results
}

func groupsKeepOrder(s *suite) {
	// The floats add up exactly. They are there because an op that can round is grouped in another way.
	type tagged struct {
		Map   uint32
		Count float32
	}
	op := func(a, b tagged) tagged { return tagged{composed(a.Map, b.Map), a.Count + b.Count} }
	const text = "tagged((((a.Map >> 16u) * (b.Map >> 16u)) << 16u) | " +
		"(((a.Map & 0xffffu) * (b.Map >> 16u) + (b.Map & 0xffffu)) & 0xffffu), a.Count + b.Count)"
	for _, c := range []struct{ n, groups int }{{1, 3}, {2049, 1}, {150001, 7}, {150001, 30000}} {
		keys, xs := s.skewedKeys(c.n, c.groups), make([]tagged, c.n)
		var kept []tagged
		var keptKeys []uint32
		for i, m := range s.affineMaps(c.n) {
			if xs[i] = (tagged{m, 1}); keys[i]%3 != 1 {
				kept, keptKeys = append(kept, xs[i]), append(keptKeys, keys[i])
			}
		}
		what, x, by := fmt.Sprint(c), flow.From(xs).On(s.backend), of(s, keys...)
		got := collect(s, x.ReduceBy(by, c.groups, text, tagged{}))
		same(s, what, got, reducedBy(xs, keys, c.groups, op, tagged{}))

		x = x.Filter("key % 3u != 1u", flow.Vars{"key": by})
		got = collect(s, x.ReduceBy(by.Filter("x % 3u != 1u"), c.groups, text, tagged{}))
		same(s, what+", filtered", got, reducedBy(kept, keptKeys, c.groups, op, tagged{}))
	}
}

func checkReduceBy[T flow.Scalar](s *suite, xs []T, text string, op func(a, b T) T) {
	s.Helper()
	checkReduceInto(s, 900, xs, text, op)
}

func checkReduceInto[T flow.Scalar](s *suite, groups int, xs []T, text string, op func(a, b T) T) {
	s.Helper()
	keys := s.skewedKeys(len(xs), groups)
	got := collect(s, of(s, xs...).ReduceBy(of(s, keys...), groups, text, 7))
	s.equal(text, got, reducedBy(xs, keys, groups, op, 7))
}

func checkExtremesBy[T flow.Scalar](s *suite, xs []T) {
	s.Helper()
	checkReduceBy(s, xs, "min(a, b)", func(a, b T) T { return min(a, b) })
	checkReduceBy(s, xs, "max(a, b)", func(a, b T) T { return max(a, b) })
}

func groupsOfEachOp(s *suite) {
	const n = 5000
	floats, words := s.uniform(n, -1, 1), whole[uint32](s, n, 0, 1<<32)
	for i := 0; i < n; i += 97 {
		floats[i] = []float32{nan, inf, -inf}[i%3]
	}
	checkExtremesBy(s, floats)
	checkExtremesBy(s, words)
	checkExtremesBy(s, whole[int32](s, n, -1<<31, 1<<31))
	checkExtremesBy(s, whole[int64](s, n, -1<<60, 1<<60))
	checkExtremesBy(s, whole[int32](s, n, -1<<31, -1<<31+2)) // many groups have just the identity
	checkExtremesBy(s, s.longKeys(n))
	const many = 70_001
	checkReduceInto(s, many, floats, "min(a, b)", func(a, b float32) float32 { return min(a, b) })
	checkReduceInto(s, many, floats, "max(a, b)", func(a, b float32) float32 { return max(a, b) })
	checkReduceInto(s, many, whole[int8](s, n, -128, -126), "max(a, b)", func(a, b int8) int8 { return max(a, b) })
	checkReduceInto(s, many, whole[uint32](s, n, -1, 2), "min(a, b)", func(a, b uint32) uint32 { return min(a, b) })
	checkReduceBy(s, words, "a & b", func(a, b uint32) uint32 { return a & b })
	checkReduceBy(s, whole[uint32](s, n, -1, 2), "a + b", func(a, b uint32) uint32 { return a + b })
	checkReduceBy(s, words, "a | b", func(a, b uint32) uint32 { return a | b })
	checkReduceBy(s, words, "a ^ b", func(a, b uint32) uint32 { return a ^ b })
	checkReduceBy(s, words, "a", func(a, _ uint32) uint32 { return a })
	if s.backend.Limits().Float64 {
		doubles := make([]float64, n)
		for i, x := range floats {
			doubles[i] = float64(x) * math.Pi
		}
		checkExtremesBy(s, doubles)
		checkReduceBy(s, doubles, "b", func(_, b float64) float64 { return b })
	}

	table, by := flow.Vars{"t": []uint32{0, 1, 2}}, of[uint32](s, 0, 1, 0)
	gives(s, of[uint32](s, 1, 9, 2).ReduceBy(by, 3, "t[max(a, b)]", 5, table), 2, 9, 5)
	fails(s, of[uint32](s, 1, 0, 9).ReduceBy(by, 3, "t[max(a, b)]", 5, table), flow.ErrIndex)
}

// groupsOfEachNumber has tables that fit a workgroup, and some that are far larger.
func groupsOfEachNumber(s *suite) {
	const n = 100_001
	xs, longs := whole[int32](s, n, -1<<31, 1<<31), whole[int64](s, n, -1<<44, 1<<44)
	x, long := of(s, xs...), of(s, longs...)
	for _, groups := range []int{5, 70_001} {
		keys := s.skewedKeys(n, groups)
		by, what := of(s, keys...), fmt.Sprint(groups, " groups")
		largest, last := func(a, b int32) int32 { return max(a, b) }, func(_, b int32) int32 { return b }
		same(s, what, collect(s, x.ReduceBy(by, groups, "max(a, b)", 7)), reducedBy(xs, keys, groups, largest, 7))
		same(s, what, collect(s, x.ReduceBy(by, groups, "b", 7)), reducedBy(xs, keys, groups, last, 7))
		sums := reducedBy(longs, keys, groups, func(a, b int64) int64 { return a + b }, 0)
		same(s, what, collect(s, long.SumBy(by, groups)), sums)
	}
}

func groupsDoNotDrift(s *suite) {
	s.needsTime()
	const n, groups, tenth = 1 << 21, 1 << 18, float32(0.1)
	index, want := s.count(n), make([]float64, groups)
	want[0], want[1] = n/1024*1023*float64(tenth), n/1024*float64(tenth)
	keys := flow.MapTo[uint32](index, "u32(x % 1024 == 0)")
	s.nearAll(flow.MapTo[float32](index, "0.1").ReduceBy(keys, groups, "a + b", 0), want, 2e-6, 0)
}

func opsThatCommute(s *suite) {
	for _, n := range []int{1, 37, 1000, 70001} {
		xs := s.uniform(n, -2, 1)
		want, wantPositive := xs[0], float32(0.5)
		for i, x := range xs {
			if i > 0 {
				want = max(want, -want, x, -x)
			}
			wantPositive = max(wantPositive, x)
		}
		const largerSize = "max(abs(a), abs(b))"
		gives(s, s.floats(xs...).Rows(n).Reduce(largerSize), want)
		returns(s, "all", s.floats(xs...).Reduce(largerSize).Get, want)
		returns(s, "some", s.floats(append(xs, 0.5)...).Filter("x > 0.0").Reduce(largerSize).Get, wantPositive)
	}
}
