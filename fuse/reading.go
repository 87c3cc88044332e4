package fuse

import "github.com/millrace-go/millrace/wgsl/ir"

// Reading is one of a few times that a backend may go through a leaf which it has at hand, in place of stepping an
// [Accumulator]. Each only folds by primitives, and hands on what is then known. After the last that is the state.
type Reading struct {
	// Step takes some totals, what is known, and an element. It gives the next totals, each by an [Update].
	// They start as the identities of those primitives.
	Step *ir.Func
	// End takes the totals, what was known and the number of elements, and gives what is now known. It has no branch.
	End *ir.Func
	// IsRare marks a last reading that is seldom needed. What is known before it is then the state, and a Word.
	// Where that is 0, End gives the state as it was.
	IsRare bool
}

const (
	// MaxReadings is the most that an accumulator has, beside a rare one.
	MaxReadings = 3
	// LongestReading is the most elements that one takes.
	LongestReading = 1 << 17
)
