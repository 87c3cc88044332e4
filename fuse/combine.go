package fuse

import (
	"slices"

	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// NoGroup stands in the item of a Combine for a group that has met nothing.
const NoGroup = 1<<32 - 1

// Combine returns the table of one row, which is not empty: see the sink. An element is a key and a state of r.
func (g *Graph) Combine(r *Reducer, cols slot.Int, groups int, e Elements) *Node {
	a := attributes{sink: Combine, reducer: r, Domain: Line(cols), operands: len(e.Operands), items: groups}
	return g.sink(slot.Const(groups), slices.Concat(oneWord, r.State()), a, e.inputs())
}

// IsAtomic is [IsAtomic] for a reducer that knows its identity.
func (r *Reducer) IsAtomic() bool { return r.Commutes && IsAtomic(r.Merge.f) }

// ofItems returns the reducer for the items that some tables have for one group. r has no extras.
func (r *Reducer) ofItems() *Reducer {
	var b ir.Builder
	item := slices.Concat(oneWord, r.State())
	earlier, later := b.Params(0, item), b.Params(len(item), item)
	state := b.Call(r.Merge.f, slices.Concat(earlier[1:], later[1:])...)
	merge := NewFn(b.Func(append([]ir.Ref{b.Op(ir.UMin, earlier[0], later[0])}, state...)...), 0)
	return &Reducer{
		Identity: append([]uint64{NoGroup}, r.Identity...), Step: merge, Merge: merge,
		Commutes: true, Rounds: r.Rounds, takesStates: true,
	}
}

// combine merges the leaves' tables. Without an identity, their items are taken as elements again.
func (p *planner) combine(n *Node) home {
	t, d := p.sinkTask(n, wholeOf(n))
	g, leaves := p.graph, t.leaves()
	tables := p.writeRows(t, d, leaves.Scaled(n.items))
	if leaves == slot.One {
		return p.homes[tables]
	}
	g.Site = n.site
	if !n.reducer.Commutes {
		elements := Elements{Operands: []*Node{tables}, Arguments: n.in[n.operands:]}
		return p.combine(g.Combine(n.reducer, tables.Len, n.items, elements))
	}
	byGroup := Elements{Operands: []*Node{g.Transpose(tables, leaves, n.Len)}}
	return p.homeOf(g.Fold(n.reducer.ofItems(), Domain{Rows: n.Len, Cols: leaves}, byGroup), "")
}
