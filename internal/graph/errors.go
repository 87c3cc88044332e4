package graph

import (
	"errors"
	"fmt"
	"math"
)

// The errors that package flow exports. Some are found while a graph is built, and all while it runs.
var (
	ErrShape    = errors.New("wrong shape")
	ErrIndex    = errors.New("index out of range")
	ErrLoop     = errors.New("a loop ran out of turns")
	ErrEmpty    = errors.New("no elements")
	ErrOverflow = errors.New("overflow")

	ErrNotAssociative = errors.New("the op is not associative")
)

// ErrTwoPasses means that a stream which can be read only once is needed twice.
var ErrTwoPasses = errors.New("this needs two passes over a stream, which is read only once; " +
	"Collect or Keep the stream first, or Read from a file")

// NeedsWhole is the error for something that cannot be done to a stream, which it names.
type NeedsWhole string

func (what NeedsWhole) Error() string {
	return string(what) + " needs all of its input at once, which a stream does not give; " +
		"Collect or Keep the stream first"
}

// Rule returns an error unless two dimensions go together. An Unknown one goes with any other.
// Building applies each rule to what it knows, and running applies it again.
type Rule func(a, b int) error

func differ(a, b int) bool { return a != b && a != Unknown && b != Unknown }

// SameLength is the [Rule] for the rows of inputs that are read in step.
func SameLength(a, b int) error {
	if differ(a, b) {
		return fmt.Errorf("%w: inputs that are read in step have the lengths %d and %d", ErrShape, a, b)
	}
	return nil
}

// SameWidth is the [Rule] for the columns of matrices that are read in step.
func SameWidth(a, b int) error {
	if differ(a, b) {
		return fmt.Errorf("%w: Rows that are read in step have %d and %d columns", ErrShape, a, b)
	}
	return nil
}

// SameDepth is the [Rule] for the columns of the matrices of Pairs.
func SameDepth(a, b int) error {
	if differ(a, b) {
		return fmt.Errorf("%w: the rows of Pairs have %d and %d elements", ErrShape, a, b)
	}
	return nil
}

// SameShape is the [Rule] for a dimension before and after a turn of Iterate.
func SameShape(before, after int) error {
	if differ(before, after) {
		return fmt.Errorf("%w: a turn of Iterate changes a length from %d to %d", ErrShape, before, after)
	}
	return nil
}

// FillsRows is the [Rule] for a number of elements that are cut into rows.
func FillsRows(elements, width int) error {
	if elements != Unknown && elements%width != 0 {
		return fmt.Errorf("%w: rows of %d leave %d elements over", ErrShape, width, elements%width)
	}
	return nil
}

// HasColumns is the [Rule] for the end of a range of columns.
func HasColumns(end, cols int) error {
	if cols != Unknown && end > cols {
		return fmt.Errorf("%w: columns up to %d of %d", ErrShape, end, cols)
	}
	return nil
}

// HasPlaces is the [Rule] that there are elements, if some are to be written.
func HasPlaces(elements, writes int) error {
	if elements == 0 && writes > 0 {
		return fmt.Errorf("%w: there is no element to replace", ErrIndex)
	}
	return nil
}

// Indexable is the [Rule] that a uint32 can index some elements, which follow others.
func Indexable(before, n int) error {
	if total := int64(before) + int64(n); total > math.MaxUint32+1 {
		return fmt.Errorf("%w: a u32 index cannot count %d elements", ErrOverflow, total)
	}
	return nil
}

// MaxLen is the most elements in a node. It keeps the arithmetic of addresses from overflowing.
const MaxLen = 1 << lenBits

const lenBits = 30 + 20*(^uint(0)>>63)

// Fits is the [Rule] for the dimensions of a matrix.
func Fits(rows, cols int) error {
	if rows > 0 && cols > MaxLen/rows {
		return fmt.Errorf("%w: a flow or a matrix can have 2^%d elements, not %d × %d", ErrShape, lenBits, rows, cols)
	}
	return nil
}
