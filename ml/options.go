package ml

import (
	"errors"
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

// KMeansOptions are options for data of any type. Only their Init is float32.
type KMeansOptions = KMeansOptionsOf[float32]

// KMeansOptionsOf configures [KMeans]. But for K, zero is a good default.
type KMeansOptionsOf[T Float] struct {
	// K is the number of clusters.
	K int
	// MaxIter is the most iterations of one start. The default is 300.
	MaxIter int
	// Restarts is the number of starts, of which the best is kept. The default is 1.
	Restarts int
	// Tol ends a start once the centroids move, in squared distance and all together, by no more
	// than Tol times the mean variance of the columns. With 0 it runs until they stand still.
	Tol float64
	// Seed decides the random choices of k-means++.
	Seed uint64
	// Init, if not nil, holds K rows to start from in place of k-means++. There is then one start.
	Init []T
	// Progress, if not nil, is called after each iteration, on the caller's goroutine.
	// A GPU is then waited for each time.
	Progress func(Progress)
}

// Progress describes an iteration of [KMeans].
type Progress struct {
	// Restart counts from 0, and Iteration from 1.
	Restart, Iteration int
	// Shift is the sum of the squared distances that the centroids moved.
	Shift float64
}

// optionsFor converts Init to the type of the data.
func optionsFor[T, I Float](o KMeansOptionsOf[I]) KMeansOptionsOf[T] {
	var init []T
	if o.Init != nil {
		init = make([]T, len(o.Init))
	}
	for k, x := range o.Init {
		init[k] = T(x)
	}
	return KMeansOptionsOf[T]{o.K, o.MaxIter, o.Restarts, o.Tol, o.Seed, init, o.Progress}
}

func (o *KMeansOptionsOf[T]) check() error {
	if o.K < 1 || o.K > flow.MaxGroups || o.MaxIter < 0 || o.Restarts < 0 || !(o.Tol >= 0) {
		const rule = "K lies from 1 to %d and MaxIter, Restarts and Tol are not negative"
		return fmt.Errorf("ml: "+rule+", but they are %d, %d, %d and %v",
			flow.MaxGroups, o.K, o.MaxIter, o.Restarts, o.Tol)
	}
	return nil
}

// checkAgainst refuses options that do not suit the shape of the data.
func (o *KMeansOptionsOf[T]) checkAgainst(rows, cols int) error {
	switch {
	case rows < 0 || cols < 0:
		return errUnknownRows
	case rows < o.K || cols == 0:
		return fmt.Errorf("%w: %d clusters need as many points, and the data is %d × %d",
			flow.ErrShape, o.K, rows, cols)
	case o.Init != nil && len(o.Init) != o.K*cols:
		return fmt.Errorf("%w: Init has %d numbers, not %d × %d", flow.ErrShape, len(o.Init), o.K, cols)
	case slices.ContainsFunc(o.Init, func(x T) bool { return !isFinite(x) }):
		return errors.New("ml: Init has NaN or infinity")
	}
	return nil
}
