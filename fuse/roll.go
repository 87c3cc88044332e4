package fuse

import (
	"math/bits"
	"slices"

	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// A Roll follows van Herk, Gil and Werman, with blocks of a fixed length. The windows that start in one block are
// its suffixes, then the same whole blocks, and then the prefixes of what follows. The whole blocks are a narrower
// window over the totals of blocks. So each element meets a few operations, whatever the width, and a state is made
// of the elements of its own window alone.

// RollBlock is the length of a block, and the least width of a Roll.
const RollBlock = 8

// mostRolledOperations bounds a function of a Roll, since backends write it out for a whole block.
const mostRolledOperations = 400

// RollPeriod returns the number of columns after which the blocks of all levels of a Roll start together.
func RollPeriod(width int) int {
	period := 1
	for period <= width/RollBlock {
		period *= RollBlock
	}
	return period
}

// Roll returns the state of r for each run of some width in a line of elements, which is empty or at least as long.
func (g *Graph) Roll(r *Reducer, width int, e Elements) *Node {
	const mostWords, mostTurns = 32, 256
	// A short chain of light steps is faster than any scheme.
	const mostChained = 96
	if e.Operands[0].IsEmpty() {
		return Empty(r.State())
	}
	windows := e.Operands[0].Len.Minus(slot.Const(width - 1))
	switch {
	case r.Merge.operations > mostRolledOperations || ir.Words(r.State()) > mostWords,
		r.Merge.turns > mostTurns && r.Merge.turns < ir.MaxTurns:
		return g.foldEachWindow(r, windows, slot.Const(width), e)
	case width < RollBlock || width <= MaxChain && width*r.Step.operations <= mostChained:
		return g.chainEachWindow(r, windows, width, e)
	}
	a := attributes{sink: Roll, reducer: r, Domain: Line(windows), operands: len(e.Operands), items: width}
	a.leaf = 1 << min(bits.Len(uint(width-1)), 30) // so that no window is mostly what lies beyond it
	return g.sink(windows, r.State(), a, e.inputs())
}

func (g *Graph) foldEachWindow(r *Reducer, windows, width slot.Int, e Elements) *Node {
	const manyRows = 1 << 20 // which the schedule is chosen for, so that no bit depends on the length
	e.Operands = slices.Clone(e.Operands)
	for k, operand := range e.Operands {
		e.Operands[k] = g.View(operand, windows, width, Strides{Row: slot.One, Col: slot.One})
	}
	return g.Fold(r, Domain{Rows: windows, Cols: width, Whole: Extent{slot.Const(manyRows), width}}, e)
}

// chainEachWindow returns a map of the line at each offset, which fuses with what follows.
func (g *Graph) chainEachWindow(r *Reducer, windows slot.Int, width int, e Elements) *Node {
	var shifted []*Node
	for offset := range width {
		for _, operand := range e.Operands {
			shifted = append(shifted, g.Slice(operand, slot.Const(offset), windows))
		}
	}
	key := chain{r, width}
	if g.chains[key] == nil {
		if g.chains == nil {
			g.chains = map[chain]*Fn{}
		}
		g.chains[key] = key.fn(typesOf(e.Operands), typesOf(e.Arguments[:len(e.Arguments)-r.Step.tables]))
	}
	return g.Map(g.chains[key], windows, append(shifted, e.Arguments...)...)
}

// chain is some steps of a reducer, from its identity.
type chain struct {
	*Reducer
	steps int
}

// fn takes the elements, and then the extras.
func (c chain) fn(element, extras []ir.Type) *Fn {
	var b ir.Builder
	var state []ir.Ref
	for k, t := range c.State() {
		state = append(state, b.Const(t, c.Identity[k]))
	}
	for step := range c.steps {
		given := slices.Concat(state, b.Params(step*len(element), element), b.Params(c.steps*len(element), extras))
		state = b.Call(c.Step.f, given...)
	}
	return NewFn(b.Func(state...), c.Step.tables)
}

// roll returns the home of the states of n or, if finish is not nil, the home of that.
func (p *planner) roll(n, finish *Node) home {
	t, d := p.sinkTask(n, wholeOf(n))
	if t.finish = finish; finish != nil {
		t.sink.Words = finish.width()
	}
	h := p.newBuffer(n.Len, t.sink.Words)
	t.write = Write[slot.Int]{Buffer: h.buffer}
	p.add(t, d)
	return h
}

// rollFinishedBy is [planner.finishedBy] for a Roll, whose finish every backend applies. Its states are as many
// as its elements, so it is worth taking more steps.
func (p *planner) rollFinishedBy(n *Node) *Node {
	isArray := func(in *Node) bool { return in.op != opScalar }
	step := n
	for steps := 1; steps <= longestFinish && (step.op == opMap && step.operands > 0 || step.op == opProject); steps++ {
		in, fn := step.in[0], step.fn
		switch {
		case in.Len != n.Len || !p.cuts.hasOneUse(in) || slices.ContainsFunc(step.in[1:], isArray):
			return nil
		case fn != nil && (fn.tables > 0 || fn.turns > 0 || fn.operations > mostRolledOperations):
			return nil
		case fn != nil && fn.hasGuards && !p.cuts.isOnlyAResult(n):
			return nil
		case in.op == opSink && in.sink == Roll:
			return in
		}
		step = in
	}
	return nil
}

// StepsBackward reports whether Step can as well take an element that comes before those of the state.
// Of the accumulators that commute, only those which break ties by position cannot.
func (a *Accumulator) StepsBackward() bool {
	return a.Commutes && (a.Rounds || UpdatesOf(a.Step) != nil)
}

// beyond returns how many columns past the last the body of a sink is evaluated at.
func beyond(kind SinkKind, items int) int {
	if kind == Roll {
		return items - 1
	}
	return 0
}

// Beyond returns how many columns past the last the loads of the pass reach.
func (b *Bound) Beyond() int { return beyond(b.Kernel.Sinks[0].Kind, b.Items) }
