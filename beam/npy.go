package flowbeam

import (
	"cmp"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/interop/npy"
)

// ReadNpy is [ReadRaw] for NumPy's .npy files. A block holds whole rows, which are the indices of the first axis,
// and all files must have rows of one length. They must be little-endian, in C order, and of the type T: to
// convert, use [flow.As] in the flow.
func ReadNpy[T flow.Scalar](s beam.Scope, pattern string, o Options) (beam.PCollection, error) {
	return transform(s, "ReadNpy", func(s beam.Scope) (beam.PCollection, error) {
		if err := cmp.Or(o.check(), checkElement[T]()); err != nil {
			return beam.PCollection{}, err
		}
		return read[T](s, pattern, o, npyLayout[T])
	})
}

func npyLayout[T flow.Scalar](f File) (layout, error) {
	array, err := npy.Open(f.Path)
	if err != nil {
		return layout{}, err
	}
	offset, err := npy.Offset[T](array)
	if err != nil {
		return layout{}, err
	}
	rows := npy.Rows[T](array)
	if err := rows.Err(); err != nil {
		return layout{}, err
	}
	_, cols := rows.Dims()
	l := layout{offset: offset, elements: 1, cols: int64(cols)}
	for _, length := range array.Shape() {
		l.elements *= int64(length)
	}
	return l, nil
}
