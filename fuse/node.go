package fuse

import (
	"sync/atomic"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// Node is a lazy array. A matrix is an array of its rows, one after another.
// A node belongs to one [Graph], and so to one goroutine.
type Node struct {
	Len int
	// Types describes the words of one element.
	Types []ir.Type

	form
	in    []*Node
	walks []Walk // of a Pairs, for each operand
	ends  []int  // of a Concat, for each part
	words [MaxWords]uint32
	data  Data

	hash          uint64
	visit, number int // see Graph.describe
}

// MaxWords is the most words in a Scalar, or in the state of a Reducer.
const MaxWords = 6

// form is what, beside its inputs, makes a node's structure.
type form struct {
	op   op
	sink SinkKind
	// operands is how many inputs are read in step. Those of a Fn or a Reducer that follow are extras, then tables.
	operands   int
	fn         *Fn
	reducer    *Reducer
	rows, cols int
	// A View's element (r, c) is offset + r*rowStride + c*colStride of its input.
	offset, rowStride, colStride int
	depth, depthLeaf             int
	items                        int
	// flag is Signed for a Tally, Order for a Sort and Exclusive for a Scan.
	flag bool
}

type op uint8

const (
	opSource op = iota
	opScalar
	opIota
	opMap
	opView
	opConcat
	opPairs
	opSink
)

// Data stands for the elements of a source. Equal values stand for the same elements.
// It is never nil, which maphash cannot take under the purego build tag.
type Data any

// noData is the data of an empty view.
type noData struct{}

// Data returns what stands for the elements of a source, and nil for any other node.
func (n *Node) Data() Data { return n.data }

// Scalar returns the words of n, if it is a Scalar.
func (n *Node) Scalar() ([]uint32, bool) { return n.words[:len(n.Types)], n.op == opScalar }

// IsCompact reports whether n is a compaction, whose Len is only a bound.
func (n *Node) IsCompact() bool { return n.op == opSink && n.sink == Compact }

// Fn is a function of elements. Its parameters are the words of its operands, in
// order. Its Gather nodes read tables, and need not check their index.
type Fn struct {
	id      uint64
	f       *ir.Func
	types   []ir.Type
	tables  int
	gathers int
	// unchecked says that every index is known to be in range.
	unchecked bool
}

var definitions atomic.Uint64

// NewFn wraps a program that reads the given number of tables. Plans are cached by the identity of the result.
func NewFn(f *ir.Func, tables int) *Fn {
	fn := &Fn{id: definitions.Add(1), f: f, types: f.ResultTypes(), tables: tables}
	for i := range f.Nodes {
		if f.Nodes[i].Op == ir.Gather {
			fn.gathers++
		}
	}
	return fn
}

// Unchecked says that a new fn reads its tables only within their range, and returns it.
func (fn *Fn) Unchecked() *Fn {
	fn.unchecked = true
	return fn
}

func (fn *Fn) isIdentity() bool {
	return len(fn.f.Nodes) == 1 && len(fn.types) == 1 && fn.f.Nodes[0].Op == ir.Param && fn.f.Nodes[0].Imm == 0
}

// Reducer is an [Accumulator] before it is part of a kernel. After their usual
// parameters, its functions take extras: operands of one element.
type Reducer struct {
	Identity         []uint32
	Step, Merge      *Fn
	Commutes, Rounds bool
	// Faults says that the last word of the state gathers the faults of Step and Merge.
	Faults bool
}

// merging returns the reducer whose elements are the states of r.
func (r *Reducer) merging() *Reducer {
	merging := *r
	merging.Step = r.Merge
	return &merging
}

// Walk says how the index of an operand of Pairs moves along each axis.
type Walk struct{ Row, Col, Depth int }

// StoredParts calls visit for the nodes that any part of n needs whole: reductions,
// scans, sorts and tables. It does not look beneath them.
func (n *Node) StoredParts(visit func(*Node)) {
	seen := map[*Node]bool{}
	var walk func(n *Node, whole bool)
	walk = func(n *Node, whole bool) {
		switch {
		case seen[n] || n.op == opSource || n.op == opScalar:
		case whole || n.op == opSink:
			seen[n] = true
			visit(n)
		default:
			seen[n] = true
			for k, in := range n.in {
				walk(in, n.fn != nil && k >= len(n.in)-n.fn.tables)
			}
		}
	}
	walk(n, false)
}

// IsSettled reports whether n takes no computing.
func (n *Node) IsSettled() bool {
	return n.op == opSource || n.op == opScalar || n.op == opView && n.in[0].IsSettled()
}

// Become turns n into a source, once its elements have been computed. A compaction learns its length so.
func (n *Node) Become(length int, data Data) {
	n.Len, n.data, n.form, n.in = length, data, form{op: opSource}, nil
}
