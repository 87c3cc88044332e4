package cpu_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/flow"
)

// checkSeeking puts the extreme in some places, of which the first must win.
func checkSeeking[T flow.Scalar](t *testing.T, b *cpu.Backend, usual, least, most T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{255, 256, 257, 8192 + 3, 3*8192 + 300, 1<<17 + 1<<16 + 5} {
		near := func(place int) int { return min(max(place+random.IntN(7)-3, 0), n-1) }
		for _, first := range []int{0, near(256), near(8192), near(n - 256), random.IntN(n), near(n), n - 1} {
			for _, isMax := range []bool{false, true} {
				xs := slices.Repeat([]T{usual}, n)
				extreme, index := least, flow.From(xs).On(b).ArgMin()
				if isMax {
					extreme, index = most, flow.From(xs).On(b).ArgMax()
				}
				xs[first], xs[first+random.IntN(n-first)] = extreme, extreme
				want := first
				if extreme == usual {
					want = 0
				}
				if got, err := index.Get(t.Context()); got != want || err != nil {
					t.Fatalf("on %s, %v among %d times %v is at %d (%v), want %d",
						b.Name(), extreme, n, usual, got, err, want)
				}
			}
		}
	}
}

func TestTheFirstExtremeIsFoundAnywhere(t *testing.T) {
	for _, isa := range cpu.ISAs() {
		if isa == "go" && len(cpu.ISAs()) > 1 {
			continue // which is slow
		}
		b := cpu.New(cpu.Options{ISA: isa})
		checkSeeking[float32](t, b, 1, -2, 3)
		checkSeeking(t, b, float32(math.Inf(-1)), float32(math.NaN()), float32(math.Inf(-1)))
		checkSeeking(t, b, 0, math.Copysign(0, -1), math.NaN())
		checkSeeking[int32](t, b, math.MinInt32, math.MinInt32, -5)
		checkSeeking[uint32](t, b, 1<<31, 7, math.MaxUint32)
	}
}
