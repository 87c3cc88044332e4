package exec_test

import (
	"slices"
	"testing"

	"github.com/millrace-go/millrace/flow"
)

type words = flow.Flow[uint32]

func run(t *testing.T, outs ...flow.Output) {
	t.Helper()
	if err := flow.Run(t.Context(), outs...); err != nil {
		t.Fatal(err)
	}
}

func generate(n int, at func(i uint32) uint32) []uint32 {
	values := make([]uint32, n)
	for i := range values {
		values[i] = at(uint32(i))
	}
	return values
}

// scrambled returns n different numbers, in no order.
func scrambled(n int) []uint32 { return generate(n, func(i uint32) uint32 { return i * 2654435761 }) }

// where returns the values for which keep holds.
func where(values []uint32, keep func(uint32) bool) []uint32 {
	return slices.DeleteFunc(slices.Clone(values), func(x uint32) bool { return !keep(x) })
}

func streamOf(values []uint32) words {
	return flow.Stream(func(yield func([]uint32, error) bool) { yield(values, nil) })
}

func gives(t *testing.T, f words, want []uint32) {
	t.Helper()
	var got []uint32
	run(t, f.To(&got))
	if len(got) != len(want) {
		t.Fatalf("got %d elements, want %d", len(got), len(want))
	}
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("element %d of %d is %d, want %d", i, len(want), got[i], want[i])
		}
	}
}

// keep keeps f until the test ends.
func keep(t *testing.T, f words) words {
	t.Helper()
	var kept *flow.Kept[uint32]
	run(t, f.KeepTo(&kept))
	t.Cleanup(func() { _ = kept.Close() })
	return kept.Flow
}
