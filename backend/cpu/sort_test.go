package cpu_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/flow"
)

func TestSortOnEachISA(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	patterns := map[string]func(i int) uint64{
		"random":     func(int) uint64 { return r.Uint64() },
		"few":        func(int) uint64 { return r.Uint64N(5) - 2 },
		"near":       func(int) uint64 { return r.Uint64N(99)<<57 | r.Uint64N(9) },
		"largest":    func(int) uint64 { return math.MaxUint64 },
		"descending": func(i int) uint64 { return -uint64(i) },
		"skewed":     func(int) uint64 { return r.Uint64() >> r.UintN(64) },
	}
	shapes := []struct{ rows, cols int }{{40, 1}, {35, 2}, {17, 31}, {33, 128}, {9, 129}, {5, 5001}, {1, 40_077}}
	for name, pattern := range patterns {
		for _, shape := range shapes {
			long, short := make([]uint64, shape.rows*shape.cols), make([]uint32, shape.rows*shape.cols)
			for i := range long {
				long[i] = pattern(i)
				short[i] = uint32(long[i])
			}
			t.Run(fmt.Sprint(name, shape), func(t *testing.T) {
				checkSorts(t, short, shape.cols)
				checkSorts(t, long, shape.cols)
			})
		}
	}
}

// TestSortInShortCalls has more keys than one call to a routine takes.
func TestSortInShortCalls(t *testing.T) {
	r, keys := rand.New(rand.NewPCG(1, 2)), make([]uint32, 1<<18+77)
	for i := range keys {
		keys[i] = r.Uint32()
	}
	checkSorts(t, keys, len(keys))
}

func checkSorts[K uint32 | uint64](t *testing.T, keys []K, cols int) {
	t.Helper()
	want, wantOrder := slices.Clone(keys), []uint32(nil)
	for row := range slices.Chunk(want, cols) {
		order := make([]uint32, cols)
		for col := range order {
			order[col] = uint32(col)
		}
		slices.SortFunc(order, func(a, b uint32) int { return cmp.Or(cmp.Compare(row[a], row[b]), cmp.Compare(a, b)) })
		wantOrder = append(wantOrder, order...)
		slices.Sort(row)
	}
	for _, isa := range cpu.ISAs() {
		for _, workers := range []int{1, 4} {
			rows := flow.From(keys).On(cpu.New(cpu.Options{ISA: isa, Workers: workers})).Rows(cols)
			if got, err := rows.Sort().Collect(t.Context()); err != nil || !slices.Equal(got, want) {
				t.Errorf("%T, %s, %d workers: unsorted (%v)", keys, isa, workers, err)
			}
			_, order := rows.Smallest(cols)
			if got, err := order.Collect(t.Context()); err != nil || !slices.Equal(got, wantOrder) {
				t.Errorf("%T, %s, %d workers: the wrong order (%v)", keys, isa, workers, err)
			}
		}
	}
}
