package flowbeam

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/millrace-go/millrace/flow"
)

func init() { beam.RegisterDoFn(reflect.TypeFor[checkColsFn]()) }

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

// withCols returns the same blocks. It fails the job if their rows are known to have another length, since they
// would be cut into other points than they hold.
func withCols(s beam.Scope, blocks beam.PCollection, cols int) (beam.PCollection, error) {
	if err := checkHolds(blocks, blockType); err != nil {
		return beam.PCollection{}, err
	}
	return beam.ParDo(s, &checkColsFn{Cols: int64(cols)}, blocks), nil
}

type checkColsFn struct{ Cols int64 }

func (fn *checkColsFn) ProcessElement(b Block) (Block, error) {
	if b.Cols > 1 && b.Cols != fn.Cols {
		return b, b.blame(fmt.Errorf("%w: its rows have %d elements, and Cols is %d", flow.ErrShape, b.Cols, fn.Cols))
	}
	return b, nil
}
