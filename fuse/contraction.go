package fuse

import "github.com/millrace-go/millrace/wgsl/ir"

// Contraction is what the planner has recognised in a Term with one result. It lets a backend
// work by matrix products. The Term stays the definition, and a backend is free to run just that.
//
// For a Double, the sides and Factor give Doubles too, and there is no Direction.
type Contraction struct {
	Kind ContractionKind
	// Left stands still along the columns, and Right along the rows.
	Left, Right Side
	// Factor gives a Float from Uniform inputs. It is 0 where the Term's constant factors, with those between the sum
	// and sinks that select, could together scale by more than 2^32 up or down. Only the Term can then be run.
	Factor *ir.Func
	// Direction is nil unless the sinks select: each is the least or greatest value of a row, with or without its
	// column, or a Best. It gives a Float from Uniform inputs: 1 if they prefer small sums of the contraction
	// without its Factor, -1 if large ones, and 0 if that is not known or Factor is 0.
	//
	// The sinks then tell apart sums that differ by 2^-20 of their size and by 2^-90, and are below 2^90. A backend may
	// leave out a point that k others of its row and window beat, where k is 1 for a Fold. It may also write all that
	// is left for the window's first leaf, and treat the other leaves as empty.
	Direction *ir.Func
}

// ContractionKind is the form of a Term. The Term's value is within four roundings of that form's, beside those
// that make Factor. A division counts as one.
type ContractionKind uint8

// The kinds of contraction.
const (
	DotProduct        ContractionKind = iota // Factor × Left × Right
	SquaredDifference                        // Factor × (Left − Right)²
	// ByteProduct is Left × Right for a Term that gives a Word. The sides are bytes, as Floats. Factor is 1,
	// there is no Direction, and the sum must be exact.
	ByteProduct
)

func (k ContractionKind) String() string {
	return [...]string{"dot product", "squared difference", "product of bytes"}[k]
}

// Side is an operand of a contraction.
type Side struct {
	// Value gives a Float from the kernel's inputs. It has no loop.
	Value *ir.Func
	// IsNarrow says that the value is a half or a byte as it was stored, and so has at most 11 significant bits.
	IsNarrow bool
}
