package graph

import (
	"fmt"
	"math"
)

// Border says what a Stencil finds outside its matrix.
type Border int

// The borders.
const (
	Clamp Border = iota
	Wrap
	Reflect
	Zero
)

// HasNeighbours is the [Rule] that a Stencil can number the elements of a matrix.
func HasNeighbours(rows, cols int) error {
	if max(rows, cols) > math.MaxInt32 || int64(rows)*int64(cols) > math.MaxUint32 {
		return fmt.Errorf("%w: a Stencil takes fewer than 2^32 elements and 2^31 rows or columns, not %d × %d",
			ErrShape, rows, cols)
	}
	return nil
}
