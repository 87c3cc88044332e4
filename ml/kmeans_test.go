package ml_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/ml"
)

// The answers of this package are tested on every backend, by the shared suite.

func TestKMeansDoesNotDependOnWorkers(t *testing.T) {
	var models []*ml.KMeansModel
	for _, workers := range []int{1, 2, 8} {
		x := flow.MapTo[float32](flow.Range(16*100000).On(cpu.New(cpu.Options{Workers: workers})), "sin(f32(x * x))").Rows(16)
		model, err := ml.KMeans(t.Context(), x, ml.KMeansOptions{K: 12, MaxIter: 3, Seed: 5})
		if err != nil {
			t.Fatal(err)
		}
		if models = append(models, model); !cmp.Equal(model, models[0]) {
			t.Errorf("%d workers give the inertia %v, and 1 gives %v", workers, model.Inertia, models[0].Inertia)
		}
	}
}
