package workload

import (
	"math"
	"testing"
)

func TestAReferenceSumLosesNoDigits(t *testing.T) {
	const n = 1 << 20
	if got := summed(n, exactly, func(int) float64 { return 0.1 }).Probes[0].Want; got != n*float64(0.1) {
		t.Errorf("the sum of tenths is %v", got)
	}
	if got := summed(n, exactly, func(int) float64 { return math.Inf(1) }).Probes[0].Want; !math.IsInf(got, 1) {
		t.Errorf("the sum of infinities is %v", got)
	}
}
