package cpu

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
)

func TestQuicksortThatRunsOutOfPartitions(t *testing.T) {
	isa := tile.ISAs()[0]
	if !isa.Sorts() {
		t.Skip("the processor has no quicksort")
	}
	r, keys := rand.New(rand.NewPCG(1, 2)), make([]uint32, 5000)
	for i := range keys {
		keys[i] = r.Uint32()
	}
	want := slices.Sorted(slices.Values(keys))
	j := &job{kernel: &kernel{isa: isa}}
	j.quicksort(func(q *quicksorter) { q.sortWithin(keys, keys, make([]uint32, len(keys)), 2) })
	if !slices.Equal(keys, want) {
		t.Error("the keys are not in order")
	}
}
