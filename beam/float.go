package flowbeam

import (
	"fmt"
	"math"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

// Float is the type of the points of [KMeans] and [Nearest]. Workers know of just these.
type Float interface{ float32 | float64 }

func wgslName[T Float]() string { return fmt.Sprint("f", 8*sizeOf[T]()) }

func isFinite[T Float](x T) bool { return math.Abs(float64(x)) <= math.MaxFloat64 }

func areFinite[T Float](values []T) bool {
	return !slices.ContainsFunc(values, func(x T) bool { return !isFinite(x) })
}

// checkMatrix refuses an option that is not some finite rows.
func checkMatrix[T Float](name string, values []T, cols int) error {
	if cols < 1 || len(values) == 0 || len(values)%cols != 0 {
		const text = "%w: %s needs one or more rows of Cols elements, but it has %d elements and Cols is %d"
		return fmt.Errorf(text, flow.ErrShape, name, len(values), cols)
	}
	if !areFinite(values) {
		return fmt.Errorf("%s has NaN or infinity", name)
	}
	return nil
}
