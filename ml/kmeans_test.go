package ml_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/fake"
	"github.com/millrace-go/millrace/ml"
)

// The answers of this package are tested on every backend, by the shared suite.

func TestKMeansDoesNotDependOnWorkers(t *testing.T) {
	var models []*ml.KMeansModel
	for _, workers := range []int{1, 2, 8} {
		places := flow.Range(16 * 100000).On(cpu.New(cpu.Options{Workers: workers}))
		x := flow.MapTo[float32](places, "sin(f32(x * x))").Rows(16)
		model, err := ml.KMeans(t.Context(), x, ml.KMeansOptions{K: 12, MaxIter: 3, Seed: 5})
		if err != nil {
			t.Fatal(err)
		}
		if models = append(models, model); !cmp.Equal(model, models[0]) {
			t.Errorf("%d workers give the inertia %v, and 1 gives %v", workers, model.Inertia, models[0].Inertia)
		}
	}
}

func uniform(n int) []float32 {
	random, xs := rand.New(rand.NewPCG(1, 2)), make([]float32, n)
	for i := range xs {
		xs[i] = random.Float32()
	}
	return xs
}

func cluster(t *testing.T, x ml.M, o ml.KMeansOptions) *ml.KMeansModel {
	t.Helper()
	model, err := ml.KMeans(t.Context(), x, o)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// countingPairs returns a device, and the number of kernels with a term that it has run.
func countingPairs(t *testing.T) (*fake.Device, *int) {
	passes := new(int)
	return fake.New(t, fake.Options{OnLaunch: func(k *fuse.Kernel, _ *backend.Window) {
		if k.Term != nil {
			*passes++
		}
	}}), passes
}

func TestSeedingNeverWaitsAndReadsOnceForEachCentroid(t *testing.T) {
	xs, waits := uniform(1000*4), map[int]bool{}
	for _, k := range []int{2, 30, 450} {
		device, passes := countingPairs(t)
		cluster(t, flow.From(xs).On(device).Rows(4), ml.KMeansOptions{K: k, MaxIter: 1})
		const assignments = 2 // of the iteration, and of the model
		if *passes != k+assignments {
			t.Errorf("%d centroids take %d passes", k, *passes)
		}
		waits[device.TakeCounts().Waits] = true
	}
	if len(waits) != 1 {
		t.Errorf("the numbers of waits differ: %v", waits)
	}
}

func TestNearestSearchesOrdinaryDataOnce(t *testing.T) {
	device, passes := countingPairs(t)
	x := flow.From(uniform(100 * 4)).On(device).Rows(4)
	for _, queries := range []ml.M{x.Take(20), x.Skip(50)} {
		_, index := ml.Nearest(queries, x.Take(50), 3)
		*passes = 0
		_, err := index.Collect(t.Context())
		if waits := device.TakeCounts().Waits; err != nil || *passes != 1 || waits != 2 {
			t.Errorf("there are %d searches and %d waits, and the error is %v", *passes, waits, err)
		}
	}
}

func TestKMeansDoesNotDependOnRoom(t *testing.T) {
	const rows, cols, k = 20000, 6, 5
	xs := uniform(rows * cols)
	farAway := slices.Concat(xs[:2*cols], slices.Repeat([]float32{100}, (k-2)*cols))
	for _, o := range []ml.KMeansOptions{{K: k, MaxIter: 3}, {K: k, MaxIter: 3, Init: farAway}} {
		want := cluster(t, flow.From(xs).On(fake.New(t, fake.Options{})).Rows(cols), o)
		for name, limits := range map[string]fake.Options{
			"no room for the data":   {MemoryWords: len(xs) / 2, StagedWords: 1 << 13},
			"no room for its labels": {MemoryWords: len(xs) + rows*3/4, StagedWords: 1 << 12},
			"short bindings":         {ViewWords: rows / 2},
		} {
			if got := cluster(t, flow.From(xs).On(fake.New(t, limits)).Rows(cols), o); !cmp.Equal(got, want) {
				t.Errorf("with %s the inertia is %v, not %v", name, got.Inertia, want.Inertia)
			}
		}
	}
}
