package fuse

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// A finish is a map of the state of a fold, which the fold's last kernel applies as it writes.

// isFinish reports whether n is one: it alone reads the state, needs only scalars beside it, and cannot fail.
func (p *planner) isFinish(n *Node) bool {
	if !p.limits.Finishes || n.op != opMap || n.operands == 0 {
		return false
	}
	state := n.in[0]
	isFold := state.op == opSink && state.sink == Fold && state.leaf == 0
	if !isFold || state.Len != n.Len || !p.cuts.hasOneUse(state) || p.cuts.segmentOf(state) != p.cuts.segmentOf(n) {
		return false
	}
	if n.width() > state.width() {
		return false // its readers may want only some words, and it would write all
	}
	isArray := func(in *Node) bool { return in.op != opScalar }
	return !slices.ContainsFunc(n.in[1:], isArray) && n.fn.tables == 0 && !n.fn.hasGuards && !n.fn.f.Has(ir.Loop)
}

// finish binds the scalars of n into its function. The state is pinned, so that it rounds as if it had been stored.
func (l *inliner) finish(n *Node) *ir.Func {
	args := l.b.Params(0, n.in[0].Types)
	for k, t := range n.in[0].Types {
		if t.IsFloat() {
			args[k] = l.b.Op(ir.Pin, args[k])
		}
	}
	for _, scalar := range n.in[1:] {
		args = append(args, l.scalar(scalar)...)
	}
	item := l.call(n, n.fn, args, nil)
	for k, r := range item {
		item[k] = l.storable(r)
	}
	return l.b.Func(item...)
}
