package cpu_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/flow"
)

func TestDealtOpsKeepTheirOrder(t *testing.T) {
	add := func(a, b float64) float64 { return a + b }
	checkDealtOp(t, "a + b", add) // the values add up exactly
	checkDealtOp(t, "min(a, b)", func(a, b float64) float64 { return min(a, b) })
	checkDealtOp(t, "max(a, b)", func(a, b int32) int32 { return max(a, b) })
	checkDealtOp(t, "select(a, b, b / 100 > a / 100)", func(a, b int32) int32 {
		if b/100 > a/100 {
			return b
		}
		return a
	})
}

func checkDealtOp[T int32 | float64](t *testing.T, op string, twin func(a, b T) T) {
	const n, whenEmpty = 70_001, -1
	for _, groups := range []int{9_000, 300_001} {
		r := rand.New(rand.NewPCG(1, uint64(groups)))
		values, keys, want := make([]T, n), make([]uint32, n), slices.Repeat([]T{whenEmpty}, groups)
		for k := range values {
			values[k], keys[k] = T(r.IntN(1000)), uint32(r.IntN(1+r.IntN(1+r.IntN(groups))))
			switch held := &want[keys[k]]; {
			case keys[k]%7 == 1:
			case *held == whenEmpty:
				*held = values[k]
			default:
				*held = twin(*held, values[k])
			}
		}
		for _, workers := range []int{1, 16} {
			const isKept = "key % 7 != 1"
			x, byKey := flow.From(values).On(cpu.New(cpu.Options{Workers: workers})), flow.Vars{"key": keys}
			reduced := x.Filter(isKept, byKey).ReduceBy(flow.From(keys).Filter(isKept, byKey), groups, op, whenEmpty)
			if got, err := reduced.Collect(t.Context()); err != nil || !slices.Equal(got, want) {
				t.Errorf("%d workers give wrong results of %s in %d groups, or the error %v", workers, op, groups, err)
			}
		}
	}
}
