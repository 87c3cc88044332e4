package fuse

import "github.com/millrace-go/millrace/wgsl/ir"

// Fn is a function of elements. Its parameters are the values of its operands, in
// order. Its Gather nodes read tables, and need not check their index.
type Fn struct {
	f     *ir.Func
	types []ir.Type
	// operations counts its nodes but for constants and parameters.
	operations, gathers, tables int
	// unchecked says that every index is known to be in range.
	unchecked bool
	hasGuards bool
	// turns is the most loop turns in one call.
	turns int
	// prefers is set if it gives the key of a Float.
	prefers Preference
}

// Preference says which Floats win a selection. Among equals the lower column does.
type Preference int8

// The preferences. The zero value is that of what does not select.
const (
	Least    Preference = 1
	Greatest Preference = -1
)

// NewFn wraps a program that reads the given number of tables. Nodes are equal only if they share a Fn.
func NewFn(f *ir.Func, tables int) *Fn {
	fn := &Fn{f: f, types: f.ResultTypes(), tables: tables, hasGuards: f.Has(ir.Guard)}
	if f.Has(ir.Loop) {
		fn.turns = f.Turns(f.Schedule())
	}
	for _, n := range f.Nodes {
		if n.Op == ir.Gather {
			fn.gathers++
		}
		if !n.Op.IsLeaf() {
			fn.operations++
		}
	}
	return fn
}

// Unchecked says that a new fn reads its tables only within their range, and returns it.
func (fn *Fn) Unchecked() *Fn {
	fn.unchecked = true
	return fn
}

// Preferring says that a new fn gives keys for [Graph.Best] by which such Floats win, and returns it.
func (fn *Fn) Preferring(p Preference) *Fn {
	fn.prefers = p
	return fn
}

func (fn *Fn) isIdentity() bool {
	return len(fn.f.Nodes) == 1 && len(fn.types) == 1 && fn.f.Nodes[0].Op == ir.Param && fn.f.Nodes[0].Imm == 0
}

// Reducer is an [Accumulator] before it is part of a kernel. After their usual
// parameters, its functions take extras: operands of one element.
type Reducer struct {
	Identity         []uint64
	Step, Merge      *Fn
	Commutes, Rounds bool
	// Faults says that the last value of the state gathers the faults of Step and Merge.
	Faults bool
	// Prefers is set if the state is just the element whose first value, a Float, wins.
	Prefers Preference
	// Seeks and Readings are as in an [Accumulator].
	Seeks    ir.Op
	Readings []Reading

	takesStates bool
}

// Merging returns the reducer whose elements are the states of r.
func (r *Reducer) Merging() *Reducer {
	merging := *r
	merging.Step, merging.takesStates, merging.Seeks, merging.Readings = r.Merge, true, 0, nil
	return &merging
}

// State returns the types of the state.
func (r *Reducer) State() []ir.Type { return r.Merge.types }
