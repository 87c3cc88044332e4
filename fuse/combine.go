package fuse

import (
	"slices"

	"github.com/millrace-go/millrace/fuse/slot"
)

// NoGroup stands in the item of a Combine for a group that has met nothing.
const NoGroup = 1<<32 - 1

// Combine returns the table of one row, which is not empty: see the sink. An element is a key and a state of r.
func (g *Graph) Combine(r *Reducer, cols slot.Int, groups int, e Elements) *Node {
	a := attributes{sink: Combine, reducer: r, Domain: Line(cols), operands: len(e.Operands), items: groups}
	return g.sink(slot.Const(groups), slices.Concat(oneWord, r.State()), a, e.inputs())
}

// combine takes the items of the leaves' tables as elements again, until one table is left.
func (p *planner) combine(n *Node) home {
	t, d := p.sinkTask(n, wholeOf(n))
	tables := p.writeRows(t, d, t.leaves().Scaled(n.items))
	if t.leaves() == slot.One {
		return p.homes[tables]
	}
	elements := Elements{Operands: []*Node{tables}, Arguments: n.in[n.operands:]}
	p.graph.Site = n.site
	return p.combine(p.graph.Combine(n.reducer, tables.Len, n.items, elements))
}
