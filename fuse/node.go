package fuse

import (
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Node is a lazy array. A matrix is an array of its rows, one after another. A node is immutable.
type Node struct {
	Len slot.Int
	// Types describes the values of one element.
	Types []ir.Type

	attributes
	// in holds the operands, which are read in step. Then come extras, tables and carries.
	in    []*Node
	walks []Walk     // of a Pairs, for each operand
	ends  []slot.Int // of a Concat, for each part
	words []slot.Int // of a Scalar
	id    int

	isOfPairs bool
}

// attributes are what, beside its lists, tells a node from others.
type attributes struct {
	op       op
	register int    // of a Source
	column   Column // of a Source whose elements do not fill its register
	first    int    // the first value that a Project takes
	bytes    int    // of an element of a Pack

	operands int
	fn       *Fn
	// rowTables is how many of the tables of a Map have a row of items for each point.
	rowTables int
	site      Site // if the function or the reducer can fail
	Domain

	// A View's element (r, c) is offset + r*rowStride + c*colStride of its input.
	offset, rowStride, colStride slot.Int

	depth, depthLeaf slot.Int // of a Pairs

	sink    SinkKind
	reducer *Reducer
	items   int
	// leaf, if not 0, is the length of a leaf. The planner then does not merge the leaves' results.
	leaf                              int
	signed, order, exclusive, carried bool // as in a Sink
	greatest                          bool // likewise
	keyBits                           int  // likewise
	// A Scan with a trail follows so many leaves.
	trail        int
	writesTrail  bool
	leavesBefore slot.Int
}

// Domain is the points of an operation.
type Domain struct {
	Rows, Cols slot.Int
	// Whole, if not zero, is the domain that the schedule is chosen for. A part of a larger
	// job names the whole, and then rounds its floats as the whole would.
	Whole Extent
}

// Extent is a number of rows and of columns.
type Extent struct{ Rows, Cols slot.Int }

// Line returns the domain of one row.
func Line(cols slot.Int) Domain { return Domain{Rows: slot.One, Cols: cols} }

func (d Domain) points() slot.Int { return d.Rows.Times(d.Cols) }

type op uint8

const (
	opEmpty op = iota
	opSource
	opStored // a buffer that the planner has added
	opScalar
	opIota
	opMap
	opZip
	opProject
	opPack
	opView
	opConcat
	opPairs
	opSink
)

// Walk says how the index of an operand of Pairs moves along each axis.
type Walk struct{ Row, Col, Depth slot.Int }

// Register returns the number of the array that n stands for, if it is all of a Source.
func (n *Node) Register() (int, bool) { return n.register, n.op == opSource && n.column == Column{} }

// width is the number of words in an element.
func (n *Node) width() int { return ir.Words(n.Types) }

// Words returns the words of n, if it is a Scalar or has no elements.
func (n *Node) Words() ([]slot.Int, bool) { return n.words, n.op == opScalar || n.op == opEmpty }

// IsEmpty reports whether n has no elements.
func (n *Node) IsEmpty() bool { return n.op == opEmpty }

// IsCompact reports whether n is a compaction, whose Len is only a bound.
func (n *Node) IsCompact() bool { return n.op == opSink && n.sink == Compact }

// IsOfPairs reports whether n is a Pairs, or is made from one with no sink between them.
func (n *Node) IsOfPairs() bool { return n.isOfPairs }

// isInMemory reports whether n lies in a buffer, whatever the planner decides.
func (n *Node) isInMemory() bool {
	if n.op == opProject {
		return n.in[0].isInMemory()
	}
	return n.op == opSource || n.op == opStored || n.op == opSink || n.op == opPack
}

func (n *Node) isLinearView() bool { return n.op == opView && n.Rows == slot.One }

// isBroadcast reports whether n repeats its input along an axis, so that kernels load that and do not compute it.
func (n *Node) isBroadcast() bool {
	return n.op == opView && !n.isLinearView() && (n.rowStride == slot.Zero || n.colStride == slot.Zero)
}

// AsTable returns the elements of a rows × cols matrix as a table in which each row is adjacent, and where they lie.
// That is n itself, unless it is a view whose rows overlap, and which would be many times larger than what it shows.
func (n *Node) AsTable(rows, cols slot.Int) (*Node, Strides) {
	isMatrix := n.op == opView && !n.isLinearView() && n.Rows.Is(rows) && n.Cols.Is(cols)
	if isMatrix && n.colStride.Is(slot.One) && n.rowStride.Less(cols) {
		return n.in[0], Strides{n.offset, n.rowStride, slot.One}
	}
	return n, Strides{Row: cols, Col: slot.One}
}

// isSmallPart reports whether n is a slice of at most half of something that is computed.
func (n *Node) isSmallPart() bool {
	return n.isLinearView() && !n.in[0].isInMemory() && n.colStride.Is(slot.One) && !n.in[0].Len.Less(n.Len.Scaled(2))
}

// arguments returns the inputs that the function or the reducer of n takes after its operands.
func (n *Node) arguments() (extras, tables []*Node) {
	rest := n.in[n.operands:]
	if n.carried {
		rest = rest[:len(rest)-1]
	}
	fn := n.fn
	if n.reducer != nil {
		fn = n.reducer.Step
	}
	return rest[:len(rest)-fn.tables], rest[len(rest)-fn.tables:]
}
