package fuse

import "github.com/millrace-go/millrace/wgsl/ir"

// Accumulator is a reduction, defined once for all backends. Its state is made
// of Words, Floats and Doubles, which lie in memory one after another.
type Accumulator struct {
	// Identity holds the bits of each value of the state that has seen nothing.
	Identity []uint64
	// Step takes a state and an element, and returns the next state. One state
	// must meet its elements in ascending order of column.
	Step *ir.Func
	// Merge takes two states and returns that of all their elements.
	Merge *ir.Func
	// Finish, if not nil, takes the state of a leaf and returns the item that is written in its
	// place. A Roll can have it, and so can a Fold with one leaf in a row where [Limits.Finishes] allows.
	Finish *ir.Func
	// FinishFaults says that Finish has one more result, a Word of [ir.Fault] bits to report.
	FinishFaults bool
	// Commutes says that a state may skip columns, and that states may merge in any
	// fixed order. Otherwise each state covers adjacent columns, and Merge takes
	// neighbours, the earlier first.
	Commutes bool
	// Rounds says that error builds up along a chain of Step or Merge. A Fold then
	// keeps each chain within [MaxChain] and merges chains as a tree. A Scan keeps
	// each result within 100 roundings of every element. A state of integers rounds
	// if a longer chain of Step could overflow it.
	Rounds bool
	// Seeks, if not 0, says that an element is one value and a Word that ascends with the column. The state is
	// the first element that has what this primitive makes of all their values, unless that is the identity's.
	Seeks ir.Op
	// Readings, if not nil, is another way for a Fold to find the state of a leaf. It reads no inputs.
	Readings []Reading
}

// Item returns the types of what a Fold writes.
func (a *Accumulator) Item() []ir.Type {
	if a.Finish == nil {
		return a.State()
	}
	types := a.Finish.ResultTypes()
	if a.FinishFaults {
		return types[:len(types)-1]
	}
	return types
}

// State returns the types of the state's values.
func (a *Accumulator) State() []ir.Type { return a.Merge.ResultTypes() }

// MaxChain is the most elements or states that a Fold adds one after another, if
// its accumulator rounds. Adding 0.1 in float32 is off by 2.4e-6 after 256 terms.
const MaxChain = 16
