package fuse

import (
	"slices"

	"github.com/millrace-go/millrace/fuse/slot"
)

// Pass is a kernel with its domain and its data, for any run of a plan.
type Pass Layout[slot.Int]

// Bound is a pass in one run.
type Bound Layout[int]

// Layout is a [Pass] or a [Bound], whose numbers have the type N.
type Layout[N any] struct {
	Kernel *Kernel
	// These are as in a backend's window, for the whole domain.
	Rows, Cols, AllRows, RowCols, Leaf, Depth, DepthLeaf N
	Items                                                int
	// RowLeaf is for a kernel with stages or a Joined sink, and otherwise 0.
	RowLeaf N

	Reads   []Read[N]   // for each of the kernel's buffers
	Inputs  []Access[N] // for each of its inputs
	Writes  []Write[N]  // for each of its sinks
	Carries Write[N]
	// LeavesBefore is how many a Scan with a trail follows.
	LeavesBefore N

	// Merges says that the pass only combines or finishes the results of a reduction.
	Merges bool
	// Why says why the pass materialises what could have been fused, if it does.
	Why string
}

// Read is a buffer that a pass reads.
type Read[N any] struct {
	Buffer int
	// A table is read anywhere in Words words from Offset. For the buffer of loads, Words is 0.
	Offset, Words N
}

// Access is the address of a Load in its unit, the number of an Index, or in Offset the value of a Uniform.
type Access[N any] struct{ Offset, Row, Col, Depth N }

// Write says where a sink's items go: those of a row start at Offset + row*Row + depthLeaf*Depth.
type Write[N any] struct {
	Buffer             int
	Offset, Row, Depth N
}

// Bind sets b to the pass in a run, given the values of the plan's tape. It reuses the memory of b.
func (p *Pass) Bind(values []int, b *Bound) {
	b.Kernel, b.Items, b.Merges, b.Why = p.Kernel, p.Items, p.Merges, p.Why
	b.Rows, b.Cols = p.Rows.In(values), p.Cols.In(values)
	b.AllRows, b.RowCols = p.AllRows.In(values), p.RowCols.In(values)
	b.Leaf, b.Depth, b.DepthLeaf = p.Leaf.In(values), p.Depth.In(values), p.DepthLeaf.In(values)
	b.RowLeaf = p.RowLeaf.In(values)
	if len(b.Reads) != len(p.Reads) || len(b.Inputs) != len(p.Inputs) || len(b.Writes) != len(p.Writes) {
		b.Reads = slices.Grow(b.Reads[:0], len(p.Reads))[:len(p.Reads)]
		b.Inputs = slices.Grow(b.Inputs[:0], len(p.Inputs))[:len(p.Inputs)]
		b.Writes = slices.Grow(b.Writes[:0], len(p.Writes))[:len(p.Writes)]
	}
	for k := range p.Reads {
		r := &p.Reads[k]
		b.Reads[k] = Read[int]{r.Buffer, r.Offset.In(values), r.Words.In(values)}
	}
	for k := range p.Inputs {
		a := &p.Inputs[k]
		b.Inputs[k] = Access[int]{a.Offset.In(values), a.Row.In(values), a.Col.In(values), a.Depth.In(values)}
	}
	for k := range p.Writes {
		b.Writes[k] = bindWrite(&p.Writes[k], values)
	}
	b.Carries, b.LeavesBefore = bindWrite(&p.Carries, values), p.LeavesBefore.In(values)
}

func bindWrite(w *Write[slot.Int], values []int) Write[int] {
	return Write[int]{w.Buffer, w.Offset.In(values), w.Row.In(values), w.Depth.In(values)}
}

// Leaves is the number of leaves in a row.
func (b *Bound) Leaves() int { return ceilDiv(b.Cols, b.Leaf) }

// DepthLeaves is the number of sums at each point.
func (b *Bound) DepthLeaves() int {
	if b.Depth == 0 {
		return 1
	}
	return ceilDiv(b.Depth, b.DepthLeaf)
}

// WordsFor returns how many words a sink writes for the first cols columns of a row, in the domain of its Span.
func (b *Bound) WordsFor(s *Sink, cols int) int {
	switch {
	case s.Span == AcrossRows:
		return ceilDiv(cols, b.RowLeaf) * s.Words
	case s.Kind == Fold:
		return ceilDiv(cols, b.Leaf) * s.Words
	case s.Kind.hasItems():
		return ceilDiv(cols, b.Leaf) * b.Items * s.Words
	case s.WritesTrail:
		return s.Trail * s.Words
	case s.Bytes > 0:
		return ceilDiv(cols*s.Bytes, 4)
	}
	return cols * s.Words
}

// ceilDiv is for a that is not negative. It spares small runs the division.
func ceilDiv(a, b int) int {
	if a <= b {
		return min(a, 1)
	}
	return (a + b - 1) / b
}
