package ml_test

import (
	"errors"
	"math"
	"testing"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/internal/fake"
	"github.com/millrace-go/millrace/ml"
)

// errorsWithoutFloat64 runs each function for data of type T on a device that lacks float64.
func errorsWithoutFloat64[T ml.Float](t *testing.T) map[string]error {
	t.Helper()
	values := make([]T, 100)
	for i := range values {
		values[i] = T(1e-20 * math.Sin(float64(i*i)))
	}
	x := flow.From(values).On(fake.New(t, fake.Options{LacksFloat64: true})).Rows(2)
	distances, _ := ml.Mahalanobis(t.Context(), x, x) // the flow holds the error too
	failures := map[string]error{}
	for name, f := range map[string]flow.Flow[T]{
		"MatMul": ml.MatMul(x, x.Transpose()).Flat(), "Covariance": ml.Covariance(x).Flat(), "Mahalanobis": distances,
		"OutlierScore": ml.OutlierScore(x, 3), "KernelDensity": ml.KernelDensity(x, x, 1e-20),
	} {
		_, failures[name] = f.Collect(t.Context())
	}
	_, failures["KMeans"] = ml.KMeans(t.Context(), x, ml.KMeansOptions{K: 3, Tol: 1e-3})
	return failures
}

func TestOnlyFloat64DataNeedsFloat64(t *testing.T) {
	for name, err := range errorsWithoutFloat64[float32](t) {
		if err != nil {
			t.Errorf("%s of float32: %v", name, err)
		}
	}
	for name, err := range errorsWithoutFloat64[float64](t) {
		if !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%s of float64 gives the error %v", name, err)
		}
	}
}
