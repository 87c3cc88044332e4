package fuse

import (
	"slices"

	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Elements is what a reducer is given.
type Elements struct {
	// Operands make up an element.
	Operands []*Node
	// Arguments are the reducer's extras, and then its tables.
	Arguments []*Node
}

func (e Elements) inputs() []*Node { return slices.Concat(e.Operands, e.Arguments) }

// Fold returns the state of r for each row.
func (g *Graph) Fold(r *Reducer, d Domain, e Elements) *Node {
	if d.Cols.Is(slot.Zero) {
		return g.Repeat(g.Constant(r.State(), r.Identity...), d.Rows)
	}
	a := attributes{sink: Fold, reducer: r, Domain: d, operands: len(e.Operands)}
	return g.sink(d.Rows, r.State(), a, e.inputs())
}

// FoldLeaves returns the state of r for each leaf of each row.
func (g *Graph) FoldLeaves(r *Reducer, d Domain, leaf int, e Elements) *Node {
	a := attributes{sink: Fold, reducer: r, Domain: d, operands: len(e.Operands), leaf: leaf}
	return g.sink(d.Rows.Times(d.Cols.CeilOver(slot.Const(leaf))), r.State(), a, e.inputs())
}

// Running says what [Graph.ScanLeaves] gives.
type Running struct {
	// Values is how many of the state's values are wanted.
	Values int
	// Exclusive asks for the state before each element, and not after it.
	Exclusive bool
	// Carries, if not nil, holds the state that each leaf starts from.
	Carries *Node
}

// ScanLeaves returns the running state of r within each leaf of each row.
func (g *Graph) ScanLeaves(r *Reducer, d Domain, leaf int, e Elements, want Running) *Node {
	a := attributes{sink: Scan, reducer: r, Domain: d, operands: len(e.Operands), leaf: leaf, exclusive: want.Exclusive}
	in := e.inputs()
	if want.Carries != nil {
		a.carried, in = true, append(in, want.Carries)
	}
	return g.sink(d.points(), r.State()[:want.Values], a, in)
}

// Trail is where a scan in one pass starts: see [Sink.Trail].
type Trail struct {
	// States is [Limits.Trail].
	States int
	// Leaves is how many have gone before. Unless that is 0, Node holds their trail.
	Leaves slot.Int
	Node   *Node
}

// ScanRow returns some values of the running state of r along one row.
func (g *Graph) ScanRow(r *Reducer, d Domain, leaf int, e Elements, from Trail, values int) *Node {
	a, in := from.scan(r, d, leaf, e)
	return g.sink(d.Cols, r.State()[:values], a, in)
}

// TrailAfter returns the trail that such a scan leaves. The row is whole leaves.
func (g *Graph) TrailAfter(r *Reducer, d Domain, leaf int, e Elements, from Trail) *Node {
	a, in := from.scan(r, d, leaf, e)
	a.writesTrail = true
	return g.sink(slot.Const(from.States), r.State(), a, in)
}

func (t Trail) scan(r *Reducer, d Domain, leaf int, e Elements) (attributes, []*Node) {
	a := attributes{sink: Scan, reducer: r, Domain: d, operands: len(e.Operands), leaf: leaf, trail: t.States}
	if t.Node == nil {
		return a, e.inputs()
	}
	a.carried, a.leavesBefore = true, t.Leaves
	return a, append(e.inputs(), t.Node)
}

// Tally returns a table of groups for each row: see the sink. Its inputs are the key and
// perhaps a value. The tables of leaves are added up by the Merge of sum.
func (g *Graph) Tally(sum *Reducer, d Domain, groups int, signed bool, in ...*Node) *Node {
	return g.tally(attributes{reducer: sum, Domain: d, items: groups, signed: signed}, in)
}

// Greatest is Tally for the greatest of the words with each key, along one row. The reducer is their maximum.
func (g *Graph) Greatest(maximum *Reducer, groups int, keys, words *Node) *Node {
	a := attributes{reducer: maximum, Domain: Line(keys.Len), items: groups, greatest: true}
	return g.tally(a, []*Node{keys, words})
}

func (g *Graph) tally(a attributes, in []*Node) *Node {
	length, types := a.Rows.Scaled(a.items), a.reducer.State()
	if a.Cols.Is(slot.Zero) {
		return g.Repeat(g.Scalar(types), length)
	}
	a.sink, a.operands = Tally, len(in)
	return g.sink(length, types, a, in)
}

// Best returns the k smallest keys of each row, each with its payload. The values of the inputs
// are those of the sink. k is at most the number of columns, and at most [MaxBest] or [Limits.LongBest].
func (g *Graph) Best(d Domain, k int, in ...*Node) *Node {
	return g.sink(d.Rows.Scaled(k), typesOf(in), attributes{sink: Best, Domain: d, operands: len(in), items: k}, in)
}

// Sort returns the keys of each row in order. They have one word or two, the higher first.
func (g *Graph) Sort(d Domain, keys ...*Node) *Node {
	a := attributes{sink: Sort, Domain: d, operands: len(keys), keyBits: 32 * len(keys)}
	return g.sink(d.points(), typesOf(keys), a, keys)
}

// SortBy is Sort for keys of at most 32 bits, each of which is followed by a rider.
func (g *Graph) SortBy(d Domain, keyBits int, keys, riders *Node) *Node {
	in := []*Node{keys, riders}
	return g.sink(d.points(), typesOf(in), attributes{sink: Sort, Domain: d, operands: 2, keyBits: keyBits}, in)
}

func typesOf(nodes []*Node) (types []ir.Type) {
	for _, n := range nodes {
		types = append(types, n.Types...)
	}
	return types
}

// Order returns the columns that Sort takes the keys from.
func (g *Graph) Order(d Domain, keys ...*Node) *Node {
	a := attributes{sink: Sort, Domain: d, operands: len(keys), keyBits: 32 * len(keys), order: true}
	return g.sink(d.points(), oneWord, a, keys)
}

// Compact returns the elements, of one value each, where mask holds. It can only be the result of a plan.
func (g *Graph) Compact(mask, values *Node) *Node {
	a := attributes{sink: Compact, Domain: Line(mask.Len), operands: 2}
	return g.sink(mask.Len, values.Types, a, []*Node{mask, values})
}

func (g *Graph) sink(n slot.Int, types []ir.Type, a attributes, in []*Node) *Node {
	a.op = opSink
	return g.intern(&Node{Len: n, Types: types, attributes: a, in: slices.Clone(in)})
}
