package fuse

import (
	"errors"
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Checks of what one step of planning hands to the next. They look at the values that the
// plan was made for, and assume nothing of them.

// ErrInvalid means that millrace has made a graph or a plan that breaks its own rules.
var ErrInvalid = errors.New("a fault in millrace itself; please report it")

func liesWithin(a Access[slot.Int], points [3]slot.Int, length int) bool {
	last := a.Offset.Peek()
	for axis, step := range [3]slot.Int{a.Row, a.Col, a.Depth} {
		if step.Peek() < 0 {
			return false
		}
		last += step.Peek() * max(points[axis].Peek()-1, 0)
	}
	return a.Offset.Peek() >= 0 && last < length
}

// Verify checks that a plan keeps the rules of [Kernel] and the limits, that each pass stays within
// its buffers, and that it reads only what is complete. Its error is [ErrInvalid].
func Verify(p *Plan, limits *Limits) error {
	lastWrite := make([]int, len(p.Buffers)) // counted from 1
	for k := range p.Passes {
		for _, w := range p.Passes[k].Writes {
			lastWrite[w.Buffer] = k + 1
		}
	}
	isReady := func(buffer, pass int) bool {
		if p.Buffers[buffer].Register != Written {
			return lastWrite[buffer] == 0
		}
		return lastWrite[buffer] > 0 && lastWrite[buffer] <= pass
	}
	for k := range p.Passes {
		pass := &p.Passes[k]
		problems := []string{
			pass.Kernel.problem(limits), p.readProblem(pass), p.writeProblem(pass),
			pass.finishProblem(limits), pass.stageProblem(limits),
		}
		if slices.ContainsFunc(pass.Reads, func(r Read[slot.Int]) bool { return !isReady(r.Buffer, k) }) ||
			pass.Kernel.IsCarried() && !isReady(pass.Carries.Buffer, k) {
			problems = append(problems, "it reads a buffer that is not complete")
		}
		if problem := slices.Max(problems); problem != "" {
			return fmt.Errorf("%w: in pass %d of a plan, %s", ErrInvalid, k+1, problem)
		}
	}
	for k, buffer := range p.Results {
		if lastWrite[buffer] == 0 {
			return fmt.Errorf("%w: no pass writes result %d of a plan", ErrInvalid, k+1)
		}
	}
	return nil
}

func (k *Kernel) problem(limits *Limits) string {
	kind, buffers := k.Kind(), k.Buffers+len(k.Sinks)
	if kind == Compact || k.IsCarried() {
		buffers++
	}
	for _, s := range k.Sinks {
		switch {
		case s.Kind != kind && (kind != Fold || s.Kind != Store):
			return fmt.Sprintf("a %v shares a kernel with a %v", s.Kind, kind)
		case (s.Acc != nil) != s.Kind.accumulates():
			return fmt.Sprintf("a %v has or lacks an accumulator", s.Kind)
		case k.Term != nil && s.Kind != Store && s.Kind != Best && (s.Kind != Fold || !s.Acc.Commutes):
			return fmt.Sprintf("a %v has a term", s.Kind)
		case s.Bytes > 0 && (kind != Store && k.Stages == nil || k.Term != nil):
			return "a store of part words is beside a fold or a term"
		case s.Span == Joined && (!limits.Joins || len(k.Sinks) > 1 || len(k.Inputs) > MaxJoinedInputs):
			return "the backend cannot join the rows"
		}
	}
	mayShare := kind == Store || kind == Fold || kind == Compact || kind == Tally && limits.SharesTallies
	switch {
	case len(k.Sinks) > 1 && !mayShare && k.Sinks[0].Trail == 0:
		return fmt.Sprintf("a %v is not alone", kind)
	case kind == Combine && !limits.Combines && !IsAtomic(k.Sinks[0].Acc.Step):
		return "the backend cannot combine by that op"
	case buffers > limits.Buffers:
		return fmt.Sprintf("the kernel has %d buffers, and the limit is %d", buffers, limits.Buffers)
	case k.Body.Has(ir.Guard) || k.Body.Has(ir.Param):
		return "the body has a guard or a parameter"
	case k.Contraction != nil:
		return k.contractionProblem()
	}
	return ""
}

func (k *Kernel) contractionProblem() string {
	c, given := k.Contraction, k.dependences()
	if k.Term == nil || len(k.Term.Results) != 1 {
		return "a contraction has no term of one value"
	}
	types := k.Term.ResultTypes()
	if c.Kind == ByteProduct {
		types = []ir.Type{ir.Float}
	}
	staysWithin := func(f *ir.Func, allowed dependence) bool {
		hasType := f != nil && slices.Equal(f.ResultTypes(), types)
		return hasType && newExpression(f, given).dependence[f.Results[0]]&^allowed == 0
	}
	switch {
	case k.Term.ResultTypes()[0].IsFloat() == (c.Kind == ByteProduct):
		return "the term of a contraction has the wrong type"
	case c.Direction != nil && k.Term.ResultTypes()[0] == ir.Double:
		return "a contraction of doubles selects"
	case !staysWithin(c.Left.Value, withData|withRows) || !staysWithin(c.Right.Value, withData|withColumns):
		return "a side of a contraction is no float of that side alone"
	case !staysWithin(c.Factor, uniform) || c.Direction != nil && !staysWithin(c.Direction, uniform):
		return "the factor or the direction of a contraction is no uniform float"
	case c.Direction != nil && (k.Faults || slices.ContainsFunc(k.Sinks, func(s Sink) bool { return s.Kind == Store })):
		return "a contraction selects, and yet each of its points counts"
	}
	return ""
}

func (p *Pass) finishProblem(limits *Limits) string {
	for _, s := range p.Kernel.AllSinks() {
		leaves := ceilDiv(p.Cols.Peek(), p.Leaf.Peek())
		if s.Span == AcrossRows {
			leaves = ceilDiv(p.Rows.Peek(), p.RowLeaf.Peek())
		}
		switch {
		case s.Acc == nil || s.Acc.Finish == nil || s.Kind == Roll:
		case !limits.Finishes:
			return "the backend cannot apply a finish"
		case s.Kind != Fold || leaves > 1:
			return "a finish is not given the state of a whole row"
		case ir.Words(s.Acc.Item()) != s.Words || s.Acc.Finish.Has(ir.Guard):
			return "a finish has a guard, or does not give an item"
		}
	}
	return ""
}

func (p *Plan) readProblem(pass *Pass) string {
	for _, r := range pass.Reads {
		if r.Offset.Peek() < 0 || r.Offset.Peek()+r.Words.Peek() > p.Buffers[r.Buffer].Words.Peek() {
			return "a table reaches outside its buffer"
		}
	}
	for k, in := range pass.Kernel.Inputs {
		if in.Kind != Load {
			continue
		}
		units := 4 * p.Buffers[pass.Reads[in.From].Buffer].Words.Peek() / pass.Kernel.Units[in.From]
		cols := slot.Const(pass.Cols.Peek() + beyond(pass.Kernel.Kind(), pass.Items))
		if !liesWithin(pass.Inputs[k], [3]slot.Int{pass.Rows, cols, pass.Depth}, units) {
			return "a load reaches outside its buffer"
		}
	}
	return ""
}

func (p *Plan) writeProblem(pass *Pass) string {
	b := Bound{Leaf: pass.Leaf.Peek(), Items: pass.Items, Depth: pass.Depth.Peek(), DepthLeaf: pass.DepthLeaf.Peek()}
	b.RowLeaf = pass.RowLeaf.Peek()
	for k, w := range pass.Writes {
		sink := &pass.Kernel.Sinks[k]
		rows, cols := sink.Span.Extent(pass.Rows.Peek(), pass.Cols.Peek())
		rowWords := b.WordsFor(sink, cols)
		at := Access[slot.Int]{Offset: w.Offset, Row: w.Row, Col: slot.One, Depth: w.Depth}
		points := [3]slot.Int{slot.Const(rows), slot.Const(rowWords), slot.Const(b.DepthLeaves())}
		if !liesWithin(at, points, p.Buffers[w.Buffer].Words.Peek()) {
			return "a sink writes outside its buffer"
		}
	}
	return ""
}
