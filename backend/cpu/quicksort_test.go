package cpu_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/flow"
)

func TestSortOnEachISA(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	patterns := map[string]func(i int) uint32{
		"random":     func(int) uint32 { return r.Uint32() },
		"few":        func(int) uint32 { return r.Uint32N(5) - 2 },
		"largest":    func(int) uint32 { return math.MaxUint32 },
		"descending": func(i int) uint32 { return -uint32(i) },
		"skewed":     func(int) uint32 { return r.Uint32() >> r.UintN(32) },
	}
	shapes := []struct{ rows, cols int }{{40, 1}, {35, 2}, {17, 31}, {33, 128}, {9, 129}, {3, 5001}, {1, 1<<18 + 77}}
	for name, pattern := range patterns {
		for _, shape := range shapes {
			keys := make([]uint32, shape.rows*shape.cols)
			for i := range keys {
				keys[i] = pattern(i)
			}
			want := slices.Clone(keys)
			for row := range slices.Chunk(want, shape.cols) {
				slices.Sort(row)
			}
			for _, isa := range cpu.ISAs() {
				for _, workers := range []int{1, 4} {
					b := cpu.New(cpu.Options{ISA: isa, Workers: workers})
					got, err := flow.From(keys).On(b).Rows(shape.cols).Sort().Collect(t.Context())
					if err != nil || !slices.Equal(got, want) {
						t.Errorf("%s keys, %+v, %s, %d workers: unsorted (%v)", name, shape, isa, workers, err)
					}
				}
			}
		}
	}
}
