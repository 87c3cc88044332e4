package fuse

import (
	"slices"

	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// A sink that summarises gives one summary for each leaf. Where a row has several,
// they are the input of another sink, and so on until one is left.

func (p *planner) sinkHome(n *Node) home {
	switch {
	case n.sink == Fold && n.leaf == 0:
		return p.fold(n, nil)
	case n.sink == Roll:
		return p.roll(n, nil)
	case n.sink == Tally:
		return p.tally(n)
	case n.sink == Combine:
		return p.combine(n)
	case n.sink == Best:
		return p.best(n)
	}
	t, d := p.sinkTask(n, wholeOf(n))
	if n.sink == Scan && n.Rows.Exceeds(1) && d.across() { // it takes a row at a time, and a store transposes tiles
		for _, in := range n.in[:n.operands] {
			p.cuts.forced[in] = whyLayout
		}
		d = p.draftAlone(t)
	}
	if n.carried {
		h := p.homeOf(n.in[len(n.in)-1], "")
		t.carries = Write[slot.Int]{Buffer: h.buffer, Offset: h.offset}
		if n.Rows != slot.One {
			t.carries.Row = n.Cols.CeilOver(t.leaf).Scaled(h.stride)
		}
	}
	switch {
	case n.sink == Fold:
		return p.homes[p.writeRows(t, d, n.Cols.CeilOver(t.leaf))]
	case n.writesTrail:
		return p.homes[p.writeRows(t, d, n.Len)]
	}
	return p.homes[p.writeRows(t, d, n.Cols)]
}

// sinkTask makes a task for a part of the domain of n, and chooses its leaf.
func (p *planner) sinkTask(n *Node, part piece) (*task, *draft) {
	t := p.newTask(n.sink, n, part)
	t.sink = Sink{
		Kind: n.sink, Words: n.width(),
		Carried: n.carried, Exclusive: n.exclusive, Signed: n.signed, Greatest: n.greatest, Order: n.order,
		Trail: n.trail, WritesTrail: n.writesTrail, KeyBits: n.keyBits,
	}
	t.Whole, t.items = n.Whole, n.items
	t.merges = t.segment == noSegment || n.reducer != nil && n.reducer.takesStates
	d := p.draftAlone(t)
	switch {
	case n.leaf > 0:
		t.leaf = slot.Const(n.leaf)
	case n.sink == Sort || n.sink == Compact:
		t.leaf = t.Cols
	default:
		t.leaf = slot.Const(p.chooseLeaf(t, d))
	}
	return t, d
}

func (p *planner) chooseLeaf(t *task, d *draft) int {
	reducer, rule := t.node.reducer, p.limits.Leaf
	known := Shape{
		Sink: t.sink.Kind, Items: t.items, Across: d.across(),
		Commutes: reducer == nil || reducer.Commutes, Turns: d.kernel.Turns, IsStage: p.isStageAcross(t, d),
	}
	known.IsExact = reducer != nil && !reducer.Rounds
	known.SumsDoubles = d.kernel.Term != nil && d.kernel.Term.ResultTypes()[0] == ir.Double
	leaf := func(rows, cols, depth int) int {
		shape := known
		shape.Rows, shape.Cols, shape.Depth = rows, cols, depth
		return rule(shape)
	}
	whole := t.whole()
	return slot.Apply(leaf, whole.Rows, whole.Cols, d.depth).Fix()
}

// whole returns the extent that the schedule of t is chosen for.
func (t *task) whole() Extent {
	if t.Whole != (Extent{}) {
		return t.Whole
	}
	return Extent{t.Rows, t.Cols}
}

// leaves returns the number of leaves in a row: the constant 1 if there is no more.
func (t *task) leaves() slot.Int {
	if !t.leaf.Less(t.Cols) {
		return slot.One
	}
	return t.Cols.CeilOver(t.leaf)
}

// writeRows files t, which writes the given number of items for each row, and returns a node for them.
func (p *planner) writeRows(t *task, d *draft, items slot.Int) *Node {
	length := t.Rows.Times(items)
	h := p.newBuffer(length, t.node.width())
	t.write = Write[slot.Int]{Buffer: h.buffer, Row: items.Scaled(h.stride)}
	p.add(t, d)
	return p.nodeAt(h, length, t.node.Types)
}

// fold returns the home of the state of n or, if finish is not nil, the home of that.
func (p *planner) fold(n, finish *Node) home {
	pieces := []piece{wholeOf(n)}
	if n.Whole == (Extent{}) && n.Rows.Is(slot.One) {
		pieces = p.commonPieces(n.Cols, n.in[:n.operands])
	}
	h, states := p.newBuffer(slot.Zero, n.width()), slot.Zero
	for _, part := range pieces {
		t, d := p.sinkTask(n, part)
		if finish != nil && len(pieces) == 1 && t.Rows.Times(t.leaves()).Is(n.Rows) {
			h.stride = finish.width()
			t.finish, t.sink.Words, p.buffers[h.buffer].width = finish, h.stride, h.stride
		}
		t.write = Write[slot.Int]{Buffer: h.buffer, Offset: states.Scaled(h.stride), Row: t.leaves().Scaled(h.stride)}
		states = states.Plus(t.Rows.Times(t.leaves()))
		p.add(t, d)
	}
	p.plan.Buffers[h.buffer].Words = states.Scaled(h.stride)
	if states.Is(n.Rows) || p.ctx.Err() != nil {
		return h
	}

	merged := Domain{Rows: n.Rows, Cols: states.Over(n.Rows)}
	if n.Whole != (Extent{}) {
		merged.Whole = Extent{n.Whole.Rows, merged.Cols}
	}
	elements := Elements{Operands: []*Node{p.nodeAt(h, states, n.Types)}, Arguments: slices.Clone(n.in[n.operands:])}
	p.graph.Site = n.site
	return p.fold(p.graph.Fold(n.reducer.Merging(), merged, elements), finish)
}

func (p *planner) tally(n *Node) home {
	t, d := p.sinkTask(n, wholeOf(n))
	leaves, groups := t.leaves(), slot.Const(n.items)
	tables := p.writeRows(t, d, leaves.Times(groups))
	if leaves == slot.One {
		return p.homes[tables]
	}
	g, cells := p.graph, n.Rows.Times(groups)
	byLeaf := g.Transpose(tables, n.Rows, leaves.Times(groups))
	byCell := g.View(byLeaf, cells, leaves, Strides{Row: slot.One, Col: cells})
	sums := g.Fold(n.reducer.Merging(), Domain{Rows: cells, Cols: leaves}, Elements{Operands: []*Node{byCell}})
	return p.homeOf(g.Transpose(sums, groups, n.Rows), "")
}

func (p *planner) best(n *Node) home {
	t, d := p.sinkTask(n, wholeOf(n))
	candidates := t.leaves().Scaled(n.items)
	winners := p.writeRows(t, d, candidates)
	if t.leaves() == slot.One {
		return p.homes[winners]
	}
	return p.best(p.graph.Best(Domain{Rows: n.Rows, Cols: candidates}, n.items, winners))
}
