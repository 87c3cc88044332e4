package cpu_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/flow"
)

func TestManySmallest(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	patterns := map[string]func(i int) int64{
		"random":  func(int) int64 { return int64(r.Uint64()) },
		"ties":    func(int) int64 { return r.Int64N(3) },
		"falling": func(i int) int64 { return int64(-i / 7) },
	}
	for name, pattern := range patterns {
		const n = 2<<16 + 100 // the last leaf is shorter than k
		xs, order := make([]int64, n), make([]uint32, n)
		for i := range xs {
			xs[i], order[i] = pattern(i), uint32(i)
		}
		slices.SortFunc(order, func(a, b uint32) int { return cmp.Or(cmp.Compare(xs[a], xs[b]), cmp.Compare(a, b)) })
		for _, k := range []int{2, 300, 5000} {
			_, indices := flow.From(xs).On(cpu.New(cpu.Options{})).Smallest(k)
			got, err := indices.Collect(t.Context())
			if err != nil || !slices.Equal(got, order[:k]) {
				t.Errorf("the %d smallest of %s values are at the wrong indices (%v)", k, name, err)
			}
		}
	}
}

func TestTheBestOfAVastCrossAreNotSorted(t *testing.T) {
	for rows, isSorted := range map[int]bool{1 << 10: true, 1 << 22: false} {
		_, nearest := flow.Cross[float32](flow.Range(rows), flow.Range(200), "abs(f32(x) - f32(y))").Smallest(3)
		if plan := nearest.Explain(); strings.Contains(plan, "sort") != isSorted {
			t.Errorf("%d rows have this plan:\n%s", rows, plan)
		}
	}
}
