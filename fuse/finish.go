package fuse

import (
	"slices"

	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// A finish is a map of the state of a fold, which the fold's last kernel applies as it writes.
// For a fold with one result it can be a few maps in a row.

const longestFinish = 4

func (p *planner) isFinish(n *Node) bool { return p.finishedBy(n) != nil || p.rollFinishedBy(n) != nil }

// finishedBy returns the fold of which n is the finish, or nil. Each map alone reads what comes before, and needs only
// scalars beside that. Only a result may fail, since what reads a finish cannot leave its faults out.
func (p *planner) finishedBy(n *Node) *Node {
	if !p.limits.Finishes || n.op != opMap && n.op != opProject {
		return nil
	}
	if n.op == opProject { // a part of the state, which would take a pass to pick out
		if in := n.in[0]; in.isWholeFold() && p.cuts.hasOneUse(in) && p.cuts.isOnlyAResult(n) {
			return in
		}
		return nil
	}
	isArray := func(in *Node) bool { return in.op != opScalar }
	step := n
	for steps := 1; steps <= longestFinish && step.op == opMap && step.operands > 0; steps++ {
		in, fn := step.in[0], step.fn
		switch {
		case in.Len != n.Len || !p.cuts.hasOneUse(in) || p.cuts.segmentOf(in) != p.cuts.segmentOf(n):
			return nil
		case slices.ContainsFunc(step.in[1:], isArray) || fn.tables > 0 || fn.f.Has(ir.Loop):
			return nil
		case (steps > 1 || fn.hasGuards) && n.Len != slot.One, fn.hasGuards && !p.cuts.isOnlyAResult(n):
			return nil
		case in.isWholeFold() && n.width() <= in.width():
			return in // the readers of a wider one may want only some words, and it would write all
		}
		step = in
	}
	return nil
}

func (n *Node) isWholeFold() bool { return n.op == opSink && n.sink == Fold && n.leaf == 0 }

// finish sets that of an accumulator to the maps that end in n, with their scalars bound.
func (l *inliner) finish(acc *Accumulator, n *Node) {
	state := l.b.Params(0, acc.State())
	item := l.finished(n, state)
	for k, r := range item {
		item[k] = l.storable(r)
	}
	item, faults := l.b.CallChecked(l.b.Func(item...), state...)
	if acc.FinishFaults = faults != l.b.Word(0); acc.FinishFaults {
		item = append(item, faults)
	}
	acc.Finish = l.b.Func(item...)
}

// finished pins the state, so that it rounds as if it had been stored.
func (l *inliner) finished(n *Node, state []ir.Ref) (values []ir.Ref) {
	if n.op == opSink {
		for k, t := range n.Types {
			if values = append(values, state[k]); t.IsFloat() {
				values[k] = l.b.Op(ir.Pin, state[k])
			}
		}
		return values
	}
	args := l.finished(n.in[0], state)
	if n.op == opProject {
		return args[n.first:][:len(n.Types)]
	}
	for _, scalar := range n.in[1:] {
		args = append(args, l.scalar(scalar)...)
	}
	return l.call(n, n.fn, args, nil)
}
