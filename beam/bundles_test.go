package flowbeam

import (
	"slices"
	"testing"

	"github.com/millrace-go/millrace/flow"
)

// Prism neither retries a bundle nor lets a test choose the bundles, so these tests call the DoFns as a runner would.

func TestBatchesOfSeveralBundlesNeverCollide(t *testing.T) {
	var names []string
	var blocks []Block
	var bundles []bundle
	emit := func(name string, b Block) { names, blocks = append(names, name), append(blocks, b) }
	emitBundle := func(b bundle) { bundles = append(bundles, b) }
	batch := &batchFn{Type: "int32", BlockLen: 2}
	feed := func(values ...int32) {
		batch.StartBundle(emit, emitBundle)
		for _, x := range values {
			if err := batch.ProcessElement(x, emit, emitBundle); err != nil {
				t.Fatal(err)
			}
		}
	}
	feed(1) // a bundle that fails, and is tried again
	for _, values := range [][]int32{{1, 2, 3}, {}, {4}, {5, 6, 7, 8}} {
		feed(values...)
		batch.FinishBundle(emit, emitBundle)
	}

	placed := make([]int32, 8)
	for k, b := range blocks {
		slices.Reverse(bundles) // each worker can see them in another order
		left := bundles
		next := func(b *bundle) bool {
			if len(left) == 0 {
				return false
			}
			*b, left = left[0], left[1:]
			return true
		}
		err := new(placeFn).ProcessElement(names[k], b, next, func(b Block) {
			values, _ := Values[int32](b) // a failure leaves zeros
			copy(placed[b.First:], values)
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(slices.Sorted(slices.Values(placed)), []int32{1, 2, 3, 4, 5, 6, 7, 8}) {
		t.Fatalf("the positions hold %v", placed)
	}
	if at := slices.Index(placed, 5); !slices.Equal(placed[at:][:4], []int32{5, 6, 7, 8}) {
		t.Errorf("a bundle is not consecutive in %v", placed)
	}
}

var retried = RegisterReduction("retried", func(x flow.Flow[int32], sum *int32) []flow.Output {
	return []flow.Output{x.Sum().To(sum)}
})

func TestARetriedBlockCountsOnce(t *testing.T) {
	reduce := &partialFn{Name: retried.name, Parameter: retried.parameter}
	merge, finish := &mergeFn{Name: retried.name}, &finishFn{Name: retried.name}
	for attempt := range 2 {
		var merged partial
		for _, b := range []Block{NewBlock(0, []int32{1, 2}), NewBlock(2, []int32{4})} {
			_, next, err := reduce.ProcessElement(t.Context(), 0, b)
			if err == nil {
				merged, err = merge.MergeAccumulators(t.Context(), merged, next)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		if _, sum, err := finish.ProcessElement(t.Context(), 0, merged); sum != int32(7) || err != nil {
			t.Errorf("attempt %d gives %v and %v", attempt, sum, err)
		}
	}
}
