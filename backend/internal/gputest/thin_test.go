package gputest

import (
	"math/rand/v2"
	"testing"

	"github.com/millrace-go/millrace/flow"
)

func TestThinPairs(t *testing.T) { onEachDriver(t, testThinPairs) }

func testThinPairs(t *testing.T, open opener) {
	const lines, depth, others = 16_501, 37, 9
	random, xs := rand.New(rand.NewPCG(4, 2)), make([]float64, lines*depth)
	for i := range xs {
		xs[i] = float64(random.IntN(1000))
	}
	few := xs[5:][:others*depth]
	for _, options := range []Options{{}, {BaselineLimits: true}} {
		b := open(options)
		on := func(xs []float64) flow.Rows[float32] { return flow.Convert[float32](xs).On(b).Rows(depth) }
		expect := func(f flow.Flow[float32], want []float64) {
			t.Helper()
			narrowed := make([]float32, len(want))
			for i, x := range want {
				narrowed[i] = float32(x)
			}
			expectShader(t, b, "summing thin pairs", f, narrowed)
		}
		const term = "abs(x - y)"
		expect(flow.Pairs(on(few), on(xs), term).Flat(), gaps(few, xs, depth))
		expect(flow.Pairs(on(xs), on(few), term).Min(), leastOfEachRow(gaps(xs, few, depth), others, 1))
		least, _ := flow.Pairs(on(few), on(xs), term).Smallest(3)
		expect(least.Flat(), leastOfEachRow(gaps(few, xs, depth), lines, 3))

		columns, err := on(xs).Transpose().Keep(t.Context())
		must(t, err)
		expect(flow.Pairs(columns.Transpose(), on(few), term).Flat(), gaps(xs, few, depth))
		must(t, columns.Close())
	}
}
