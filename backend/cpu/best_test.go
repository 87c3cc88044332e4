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

func TestTheBestOfShortRows(t *testing.T) {
	const rows, cols, k, period = 5000, 37, 5, 1009
	key := func(row, col int) int { return (row%period + 1) * (col + 3) % 23 }
	var want []uint32
	for row := range period {
		order := make([]uint32, cols)
		for col := range order {
			order[col] = uint32(col)
		}
		slices.SortStableFunc(order, func(a, b uint32) int { return key(row, int(a)) - key(row, int(b)) })
		want = append(want, order[:k]...)
	}
	want = slices.Repeat(want, rows/period+1)[:rows*k]

	const keys = "(x % period + 1u) * (y + 3u) % 23u"
	vars := flow.Vars{"period": period}
	_, ofWords := flow.Cross[uint32](flow.Range(rows), flow.Range(cols), keys, vars).Smallest(k)
	_, ofDoubles := flow.Cross[float64](flow.Range(rows), flow.Range(cols), "-f64("+keys+")", vars).Largest(k)
	looped := flow.MustDefine("fn less(x: u32) -> u32 { var a = x; while a >= 23u { a -= 23u; } return a; }")
	loopedKeys := "less(" + keys + " + 23u)"
	_, ofLoops := flow.Cross[uint32](flow.Range(rows), flow.Range(cols), loopedKeys, vars, looped).Smallest(k)
	for name, indices := range map[string]flow.Rows[uint32]{"words": ofWords, "doubles": ofDoubles, "loops": ofLoops} {
		if got, err := indices.Collect(t.Context()); err != nil || !slices.Equal(got, want) {
			t.Errorf("the best %s are at the wrong indices (%v)", name, err)
		}
	}
}

func TestTheBestOfAVastCrossAreNotSorted(t *testing.T) {
	_, nearest := flow.Cross[float32](flow.Range(1<<22), flow.Range(200), "abs(f32(x) - f32(y))").Smallest(3)
	if plan := nearest.Explain(); strings.Contains(plan, "sort") {
		t.Errorf("this is the plan:\n%s", plan)
	}
}
