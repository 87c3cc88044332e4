package ml

import (
	"errors"

	"github.com/millrace-go/millrace/flow"
)

// KMeansModel is the result of [KMeans] for float32 data.
type KMeansModel = KMeansModelOf[float32]

// KMeansModelOf is the result of [KMeans].
type KMeansModelOf[T Float] struct {
	// Centroids holds K rows.
	Centroids []T
	// Labels holds the nearest centroid of each point, and Sizes the number of points of each centroid.
	Labels []uint32
	Sizes  []int
	// InUse is the number of centroids that have points. It is below K if there are fewer distinct points.
	InUse int
	// Inertia is the sum of the squared distances from the points to their centroids.
	Inertia float64
	// Iterations is how many the best start took, and Converged whether it ended before MaxIter.
	Iterations int
	Converged  bool
}

// Assign gives the nearest centroid of each row. Among equals the lower wins, and a row with NaN gets 0.
func (m *KMeansModelOf[T]) Assign(x flow.Rows[T]) flow.Flow[uint32] {
	if m == nil || len(m.Sizes) == 0 {
		return flow.Fail[uint32](errors.New("ml: the model is empty; make it with KMeans"))
	}
	centroids := flow.From(m.Centroids).Rows(len(m.Centroids) / len(m.Sizes))
	if !hasExtremes(m.Centroids) {
		return SqDist(x, centroids).ArgMin()
	}
	_, index := Nearest(x, centroids, 1)
	return index.Flat()
}
