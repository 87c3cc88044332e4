package fuse

import (
	"hash/maphash"
	"slices"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// Graph makes nodes, and makes equal ones only once. The zero Graph is ready for use.
//
// An operand has one element for each point of the operation, or one element that stands for all.
type Graph struct {
	interned map[uint64]*Node
	visit    int
	key      []byte
	leaves   []*Node

	// The first nodes of a run, and their lists of inputs, need no allocation.
	nodes        [16]Node
	inputs       [32]*Node
	made, listed int
}

var (
	oneWord  = []ir.Type{ir.Word}
	twoWords = []ir.Type{ir.Word, ir.Word}
	seed     = maphash.MakeSeed()
)

// Forget drops what the graph remembers. Its nodes stay valid.
func (g *Graph) Forget() {
	const worthKeeping = 256
	if len(g.interned) > worthKeeping {
		g.interned, g.key, g.leaves = nil, nil, nil
	}
	clear(g.interned)
	clear(g.leaves[:cap(g.leaves)])
}

// Reserve makes room for some nodes in an empty graph.
func (g *Graph) Reserve(nodes int) {
	const keyBytes = 24
	g.interned, g.key = make(map[uint64]*Node, nodes), make([]byte, 0, keyBytes*nodes)
}

// Reset is Forget for a graph whose nodes are no longer used.
func (g *Graph) Reset() {
	g.Forget()
	clear(g.nodes[:g.made])
	clear(g.inputs[:g.listed])
	g.made, g.listed = 0, 0
}

// place returns a copy of n with the given inputs.
func (g *Graph) place(n *Node, in []*Node) (placed *Node) {
	if g.made < len(g.nodes) {
		placed, g.made = &g.nodes[g.made], g.made+1
	} else {
		placed = new(Node)
	}
	*placed = *n
	if g.listed+len(in) <= len(g.inputs) {
		placed.in, g.listed = g.inputs[g.listed:g.listed:g.listed+len(in)], g.listed+len(in)
	}
	placed.in = append(placed.in, in...)
	return placed
}

// Source returns n elements that lie in memory.
func (g *Graph) Source(types []ir.Type, n int, data Data) *Node {
	return g.intern(&Node{Len: n, Types: types, data: data, hash: maphash.Comparable(seed, data)})
}

// Scalar returns one element that is passed as an argument, so that its value never changes a plan.
func (g *Graph) Scalar(types []ir.Type, words ...uint32) *Node {
	n := g.place(&Node{Len: 1, Types: types, form: form{op: opScalar}}, nil)
	for k, w := range words {
		n.words[k] = w
		n.hash = mix(n.hash, uint64(w))
	}
	return n
}

// Iota returns 0 to n-1, mod 2^32.
func (g *Graph) Iota(n int) *Node {
	return g.intern(&Node{Len: n, Types: oneWord, form: form{op: opIota}})
}

// Map applies fn at each of n points. Its inputs are the operands, then the tables.
func (g *Graph) Map(fn *Fn, n int, in ...*Node) *Node { return g.MapRows(fn, n, 0, in...) }

// MapRows is Map whose first table has a row of cols elements for each point, and is indexed within that row.
func (g *Graph) MapRows(fn *Fn, n, cols int, in ...*Node) *Node {
	if fn.isIdentity() && in[0].Len == n && len(in[0].Types) == 1 {
		return in[0]
	}
	return g.intern(&Node{Len: n, Types: fn.types, form: form{op: opMap, fn: fn, operands: len(in) - fn.tables, cols: cols}}, in...)
}

// View returns the rows × cols matrix whose element (r, c) is in[offset + r*rowStride + c*colStride].
func (g *Graph) View(in *Node, rows, cols, offset, rowStride, colStride int) *Node {
	if cols == 1 {
		colStride = rowStride
	}
	if rows <= 1 || cols <= 1 || rowStride == cols*colStride {
		rows, cols, rowStride = 1, rows*cols, 0
	}
	switch {
	case cols == 0:
		return g.Source(in.Types, 0, noData{})
	case rows == 1 && cols == in.Len && offset == 0 && (colStride == 1 || cols == 1):
		return in
	case in.isLinearView():
		step := in.colStride
		return g.View(in.in[0], rows, cols, in.offset+offset*step, rowStride*step, colStride*step)
	}
	shape := form{op: opView, rows: rows, cols: cols, offset: offset, rowStride: rowStride, colStride: colStride}
	return g.intern(&Node{Len: rows * cols, Types: in.Types, form: shape}, in)
}

func (n *Node) isLinearView() bool { return n.op == opView && n.rows == 1 }

// Slice returns n elements from start on.
func (g *Graph) Slice(in *Node, start, n int) *Node { return g.View(in, 1, n, start, 0, 1) }

// Repeat returns the one element of in, n times.
func (g *Graph) Repeat(in *Node, n int) *Node { return g.View(in, 1, n, 0, 0, 0) }

// Transpose returns the cols × rows transpose of a rows × cols matrix.
func (g *Graph) Transpose(in *Node, rows, cols int) *Node {
	undoes := in.form == form{op: opView, rows: rows, cols: cols, rowStride: 1, colStride: rows}
	if undoes && in.in[0].Len == in.Len {
		return in.in[0]
	}
	return g.View(in, cols, rows, 0, 1, cols)
}

// Concat returns the parts one after another. There is at least one.
func (g *Graph) Concat(parts ...*Node) *Node {
	n := &Node{Types: parts[0].Types, form: form{op: opConcat}}
	var filled []*Node
	for _, part := range parts {
		if part.Len > 0 {
			n.Len += part.Len
			filled, n.ends = append(filled, part), append(n.ends, n.Len)
		}
	}
	switch len(filled) {
	case 0:
		return parts[0]
	case 1:
		return filled[0]
	}
	return g.intern(n, filled...)
}

// Pairs returns, for each run of depthLeaf terms, the rows × cols matrix of the sums of fn
// over that run. Each operand has a walk. The tables follow the operands. The depth is not 0.
func (g *Graph) Pairs(fn *Fn, rows, cols, depth, depthLeaf int, walks []Walk, in ...*Node) *Node {
	shape := form{op: opPairs, fn: fn, operands: len(walks), rows: rows, cols: cols, depth: depth, depthLeaf: depthLeaf}
	return g.intern(&Node{Len: ceilDiv(depth, depthLeaf) * rows * cols, Types: fn.types, walks: walks, form: shape}, in...)
}

// Fold returns the state of r for each row. The first operands inputs make an element. Extras and tables follow.
func (g *Graph) Fold(r *Reducer, rows, cols, operands int, in ...*Node) *Node {
	if cols == 0 {
		return g.Repeat(g.Scalar(r.Merge.types, r.Identity...), rows)
	}
	return g.sink(rows, r.Merge.types, in, form{sink: Fold, reducer: r, rows: rows, cols: cols, operands: operands})
}

// Scan returns the first words of the state of r after each element. Its inputs are as for Fold.
func (g *Graph) Scan(r *Reducer, words, operands int, in ...*Node) *Node {
	n := in[0].Len
	return g.sink(n, r.Merge.types[:words], in, form{sink: Scan, reducer: r, rows: 1, cols: n, operands: operands})
}

// Tally returns a table of groups for each row: see the sink. Its inputs are the key and
// perhaps a value. The tables of leaves are added up by the Merge of sum.
func (g *Graph) Tally(sum *Reducer, rows, cols, groups int, signed bool, in ...*Node) *Node {
	if cols == 0 {
		return g.Repeat(g.Scalar(sum.Merge.types), rows*groups)
	}
	shape := form{sink: Tally, reducer: sum, rows: rows, cols: cols, operands: len(in), items: groups, flag: signed}
	return g.sink(rows*groups, sum.Merge.types, in, shape)
}

// Best returns the k smallest keys of each row, each with its payload. The inputs have two words in all. k is at most cols and [MaxBest].
func (g *Graph) Best(rows, cols, k int, in ...*Node) *Node {
	return g.sink(rows*k, twoWords, in, form{sink: Best, rows: rows, cols: cols, operands: len(in), items: k})
}

// Sort returns the keys of each row in order or, with order set, the columns that they came from.
func (g *Graph) Sort(keys *Node, rows, cols int, order bool) *Node {
	return g.sink(rows*cols, oneWord, []*Node{keys}, form{sink: Sort, rows: rows, cols: cols, operands: 1, flag: order})
}

// Compact returns the values, of one word each, where mask holds. It can only be the result of a plan.
func (g *Graph) Compact(mask, values *Node) *Node {
	return g.sink(mask.Len, values.Types, []*Node{mask, values}, form{sink: Compact, rows: 1, cols: mask.Len, operands: 2})
}

func (g *Graph) sink(n int, types []ir.Type, in []*Node, shape form) *Node {
	shape.op = opSink
	return g.intern(&Node{Len: n, Types: types, form: shape}, in...)
}

func (g *Graph) intern(n *Node, inputs ...*Node) *Node {
	if n.Len == 0 {
		return &Node{Types: n.Types}
	}
	n.hash = mix(mix(n.hash, uint64(n.op)<<8|uint64(n.sink)), uint64(n.Len))
	n.hash = mix(mix(n.hash, uint64(n.offset)^uint64(n.items)<<32^uint64(n.cols)<<16), n.definition())
	for _, in := range inputs {
		n.hash = mix(n.hash, in.hash)
	}
	if g.interned == nil {
		g.interned = map[uint64]*Node{}
	}
	for slot := n.hash; ; slot++ {
		switch known := g.interned[slot]; {
		case known == nil:
			known = g.place(n, inputs)
			g.interned[slot] = known
			return known
		case known.equals(n, inputs):
			return known
		}
	}
}

// definition identifies the function or reducer of n.
func (n *Node) definition() uint64 {
	switch {
	case n.fn != nil:
		return n.fn.id
	case n.reducer != nil:
		return n.reducer.Step.id
	}
	return 0
}

// equals compares scalars by value. They are not interned themselves, or two
// arguments that happened to be equal would make a new kernel.
func (n *Node) equals(other *Node, inputs []*Node) bool {
	sameInput := func(a, b *Node) bool {
		return a == b || a.op == opScalar && b.op == opScalar && a.words == b.words
	}
	return n.form == other.form && n.Len == other.Len && n.data == other.data && slices.Equal(n.Types, other.Types) &&
		slices.EqualFunc(n.in, inputs, sameInput) && slices.Equal(n.walks, other.walks)
}

func mix(hash, next uint64) uint64 {
	hash = (hash ^ next) * 0x9e3779b97f4a7c15
	return hash ^ hash>>29
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
