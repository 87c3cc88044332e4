package gputest

import (
	"slices"
	"sync"
	"testing"

	"github.com/millrace-go/millrace/backend/internal/gpu"
	"github.com/millrace-go/millrace/flow"
)

func TestRunsThatFitAloneWaitTheirTurn(t *testing.T) {
	onEachDriver(t, testRunsThatFitAloneWaitTheirTurn)
}

func testRunsThatFitAloneWaitTheirTurn(t *testing.T, open opener) {
	xs := uniform(100_000)
	x, want := flow.From(xs).On(open(Options{MemoryBudget: gpu.MinMemoryBudget})), slices.Sorted(slices.Values(xs))
	kinds := []flow.Flow[float32]{x.Sort(), x.Filter("x >= 0.0").Sort(), flow.Iterate(x, 2, flow.Flow[float32].Sort)}
	for _, mix := range [][]flow.Flow[float32]{kinds[:1], kinds} {
		var runs sync.WaitGroup
		for k := range 16 {
			runs.Go(func() {
				if got, err := mix[k%len(mix)].Collect(t.Context()); err != nil || !slices.Equal(got, want) {
					t.Errorf("run %d of %d kinds gives the error %v, or a wrong order", k, len(mix), err)
				}
			})
		}
		runs.Wait()
	}
}
