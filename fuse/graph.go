package fuse

import (
	"slices"

	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Graph makes nodes, and makes equal ones only once. The zero Graph is ready for use, by one goroutine.
//
// An operand has one element for each point of the operation, or one element that stands for all.
type Graph struct {
	// Site is given to the nodes that are made from now on, if they can fail.
	Site Site

	interned map[signature][]*Node
	chains   map[chain]*Fn
	seams    map[*Node][]slot.Int
	made     int
}

// signature is the same for equal nodes, and seldom for others.
type signature struct {
	attributes
	length, firstWord slot.Int
	inputs            uint64
}

var oneWord = []ir.Type{ir.Word}

// Empty returns no elements.
func Empty(types []ir.Type) *Node { return &Node{Types: types} }

// Source returns the n elements that lie in a register of the run.
func (g *Graph) Source(types []ir.Type, n slot.Int, register int) *Node {
	return g.intern(&Node{Len: n, Types: types, attributes: attributes{op: opSource, register: register}})
}

// Column says where one value of each element lies in a register. All its numbers count bytes, and are multiples of
// Size, which is 1, 2, 4 or 8. The columns of one register have one Stride and one Size.
type Column struct{ Offset, Stride, Size int }

// Column returns one value of each of the n elements in a register. Less than a word is filled with zeros.
func (g *Graph) Column(t ir.Type, n slot.Int, register int, at Column) *Node {
	if at.Stride == 4*t.Words() && at.Size == at.Stride {
		at = Column{}
	}
	a := attributes{op: opSource, register: register, column: at}
	return g.intern(&Node{Len: n, Types: []ir.Type{t}, attributes: a})
}

// Pack returns the words in which the first bytes of each element of in follow each other. Its other bytes are 0.
// It can only be the result of a plan.
func (g *Graph) Pack(in *Node, bytes int) *Node {
	if bytes == 4*in.width() {
		return in
	}
	a := attributes{op: opPack, bytes: bytes}
	return g.intern(&Node{Len: wordsFor(in.Len, bytes), Types: oneWord, attributes: a, in: []*Node{in}})
}

// wordsFor returns how many words hold n elements of some bytes.
func wordsFor(n slot.Int, bytes int) slot.Int {
	if bytes%4 == 0 {
		return n.Scaled(bytes / 4)
	}
	return n.Scaled(bytes).CeilOver(slot.Const(4))
}

// Scalar returns one element that is passed as an argument, so that its value never changes a kernel.
// Words that are left out are 0.
func (g *Graph) Scalar(types []ir.Type, words ...slot.Int) *Node {
	n := &Node{Len: slot.One, Types: types, attributes: attributes{op: opScalar}}
	n.words = make([]slot.Int, n.width())
	copy(n.words, words)
	return g.intern(n)
}

// Constant is Scalar for values that no run changes.
func (g *Graph) Constant(types []ir.Type, values ...uint64) *Node {
	var constants []slot.Int
	for _, word := range ir.AppendWords(nil, types, values) {
		constants = append(constants, slot.Const(int(word)))
	}
	return g.Scalar(types, constants...)
}

// Iota returns n numbers from first on, mod 2^32.
func (g *Graph) Iota(first, n slot.Int) *Node {
	return g.intern(&Node{Len: n, Types: oneWord, attributes: attributes{op: opIota, offset: first}})
}

// Map applies fn at each of n points. Its inputs are the operands, then the tables.
func (g *Graph) Map(fn *Fn, n slot.Int, in ...*Node) *Node {
	return g.MapRows(fn, n, RowTables{}, in...)
}

// RowTables says that the first Count tables have a row of Cols elements for each point.
type RowTables struct{ Count, Cols int }

// MapRows is Map with tables that are indexed within the row of the point.
func (g *Graph) MapRows(fn *Fn, n slot.Int, rows RowTables, in ...*Node) *Node {
	if fn.isIdentity() && len(in[0].Types) == 1 && in[0].Len.Is(n) {
		return in[0]
	}
	a := attributes{op: opMap, fn: fn, operands: len(in) - fn.tables, items: rows.Cols, rowTables: rows.Count}
	return g.intern(&Node{Len: n, Types: fn.types, attributes: a, in: slices.Clone(in)})
}

// Strides says where the elements of a matrix lie: (r, c) is at Offset + r*Row + c*Col.
type Strides struct{ Offset, Row, Col slot.Int }

// View returns the rows × cols matrix of the elements of in that lie at the given places.
func (g *Graph) View(in *Node, rows, cols slot.Int, at Strides) *Node {
	switch {
	case rows.Is(slot.Zero) || cols.Is(slot.Zero):
		return Empty(in.Types)
	case rows.Is(slot.One):
		rows, at.Row = slot.One, slot.Zero
	case cols.Is(slot.One):
		rows, cols, at.Row, at.Col = slot.One, rows, slot.Zero, at.Row
	case at.Row.Is(cols.Times(at.Col)):
		rows, cols, at.Row = slot.One, rows.Times(cols), slot.Zero
	}
	switch {
	case rows == slot.One && cols.Is(in.Len) && at.Offset.Is(slot.Zero) && (at.Col.Is(slot.One) || cols.Is(slot.One)):
		return in
	case in.isLinearView() && (rows == slot.One || !in.isSmallPart()):
		step := in.colStride
		beneath := Strides{in.offset.Plus(at.Offset.Times(step)), at.Row.Times(step), at.Col.Times(step)}
		return g.View(in.in[0], rows, cols, beneath)
	}
	a := attributes{op: opView, Domain: Domain{Rows: rows, Cols: cols}}
	a.offset, a.rowStride, a.colStride = at.Offset, at.Row, at.Col
	return g.intern(&Node{Len: rows.Times(cols), Types: in.Types, attributes: a, in: []*Node{in}})
}

// Slice returns n elements from start on.
func (g *Graph) Slice(in *Node, start, n slot.Int) *Node {
	return g.View(in, slot.One, n, Strides{Offset: start, Col: slot.One})
}

// Repeat returns the first element of in, n times.
func (g *Graph) Repeat(in *Node, n slot.Int) *Node { return g.View(in, slot.One, n, Strides{}) }

// Transpose returns the cols × rows transpose of a rows × cols matrix.
func (g *Graph) Transpose(in *Node, rows, cols slot.Int) *Node {
	if in.op == opView && !in.isLinearView() && in.Rows.Is(rows) && in.Cols.Is(cols) {
		return g.View(in.in[0], cols, rows, Strides{Offset: in.offset, Row: in.colStride, Col: in.rowStride})
	}
	return g.View(in, cols, rows, Strides{Row: slot.One, Col: cols})
}

// Concat returns the parts one after another. There is at least one.
func (g *Graph) Concat(parts ...*Node) *Node {
	n := &Node{Types: parts[0].Types, attributes: attributes{op: opConcat}}
	for _, part := range parts {
		if !part.IsEmpty() {
			n.Len = n.Len.Plus(part.Len)
			n.in, n.ends = append(n.in, part), append(n.ends, n.Len)
		}
	}
	if len(n.in) == 1 {
		return n.in[0]
	}
	return g.intern(n)
}

// Pairs returns, for each run of depthLeaf terms, the matrix of the sums of fn over that
// run. Each operand has a walk. The tables follow the operands. The depth is not 0.
func (g *Graph) Pairs(fn *Fn, d Domain, depth, depthLeaf slot.Int, walks []Walk, in ...*Node) *Node {
	a := attributes{op: opPairs, fn: fn, operands: len(walks), Domain: d, depth: depth, depthLeaf: depthLeaf}
	length := d.points()
	if depthLeaf.Less(depth) {
		length = depth.CeilOver(depthLeaf).Times(length)
	}
	return g.intern(&Node{Len: length, Types: fn.types, attributes: a, in: slices.Clone(in), walks: walks})
}

func (g *Graph) intern(n *Node) *Node {
	if n.Len.Is(slot.Zero) {
		return Empty(n.Types)
	}
	if n.mayFail() {
		n.site = g.Site
	}
	s := signature{attributes: n.attributes, length: n.Len}
	for _, in := range n.in {
		const odd = 0x9e3779b97f4a7c15
		s.inputs = (s.inputs + uint64(in.id)) * odd
	}
	if n.words != nil {
		s.firstWord = n.words[0]
	}
	for _, known := range g.interned[s] {
		if known.equals(n) {
			return known
		}
	}
	if g.interned == nil {
		g.interned = map[signature][]*Node{}
	}
	g.made++
	n.id = g.made
	n.isOfPairs = n.op == opPairs || n.op != opSink && slices.ContainsFunc(n.in, (*Node).IsOfPairs)
	g.interned[s] = append(g.interned[s], n)
	return n
}

// equals is for nodes with the same signature.
func (n *Node) equals(other *Node) bool {
	return slices.Equal(n.in, other.in) && slices.Equal(n.Types, other.Types) &&
		slices.Equal(n.walks, other.walks) && slices.Equal(n.words, other.words)
}
