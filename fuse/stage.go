package fuse

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// RowStage is a part of a kernel that holds whole rows. For each row the stages run one after another, and each can
// read what earlier ones have made of that row. So the row comes from memory once, as in a softmax.
//
// A stage does what a kernel with just its sinks would do, on the domain that its Span gives.
type RowStage struct {
	Span Span
	// Sinks are positions in [Kernel.AllSinks]. They are Stores and Folds, and have the stage's Span.
	Sinks []int
	// Faults is the position of the stage's faults in the results of Body, or [NoFaults].
	Faults int
}

// NoFaults is the Faults of a stage that cannot fail.
const NoFaults = -1

// Span says how the domain of a stage lies in that of its kernel.
type Span uint8

// The spans.
const (
	// AlongRows is the kernel's own domain.
	AlongRows Span = iota
	// OncePerRow is one row, with a column for each row of the kernel. It has only Stores.
	OncePerRow
	// AcrossRows is the transpose of the kernel's domain. It has only Folds that commute, whose leaf is the RowLeaf.
	AcrossRows
	// Joined is one row with all points of the kernel. It is for no stage, but for the only sink of a kernel: a Store
	// of items whose rows end within a word. Its leaf is the whole row, and its RowLeaf ends at a word.
	Joined
)

// Extent returns the rows and columns of a stage, given those of its kernel.
func (s Span) Extent(rows, cols int) (int, int) {
	switch s {
	case OncePerRow:
		return 1, rows
	case AcrossRows:
		return cols, rows
	case Joined:
		return 1, rows * cols
	}
	return rows, cols
}

// AllSinks returns Sinks and then Unwritten.
func (k *Kernel) AllSinks() []Sink { return slices.Concat(k.Sinks, k.Unwritten) }

// Body returns that of k, with zeros for the results of other stages.
func (s *RowStage) Body(k *Kernel) *ir.Func {
	sinks, isOwn := k.AllSinks(), map[int]bool{s.Faults: true}
	for _, n := range s.Sinks {
		for _, position := range sinks[n].Values {
			isOwn[position] = true
		}
	}
	var b ir.Builder
	results := b.Copy(k.Body, k.Body.Results, ir.Env{})
	for position, r := range results {
		if !isOwn[position] {
			results[position] = b.Const(b.Node(r).Type, 0)
		}
	}
	return b.Func(results...)
}

// HeldWords returns how many words a kernel with stages holds for each column: those of the row, and
// the states of the folds across rows.
func (k *Kernel) HeldWords() (words int) {
	for _, in := range k.Inputs {
		if in.Kind == Load && in.Row != Still && in.Col != Still {
			words += in.Type.Words()
		}
	}
	for _, s := range k.Sinks {
		if s.Span == AcrossRows {
			words += ir.Words(s.Acc.State())
		}
	}
	return words
}
