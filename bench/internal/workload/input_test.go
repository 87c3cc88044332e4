package workload

import (
	"testing"

	"github.com/millrace-go/millrace/flow"
)

func TestNearestHalf(t *testing.T) {
	for x, want := range map[float32]flow.Float16{
		0: 0, 0x1p-24: 1, 0x1p-14: 0x0400, 0.1: 0x2e66, 1 - 0x1p-13: 0x3c00, 65504: 0x7bff,
		1 + 0x1p-11: 0x3c00, 1 + 0x3p-11: 0x3c02, // ties go to even
	} {
		if got := nearestHalf(x); got != want {
			t.Errorf("%v gives %#x, want %#x", x, uint16(got), uint16(want))
		}
	}
}
