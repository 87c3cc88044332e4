package fuse

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/ir"
)

func (p *Pass) stageProblem(limits *Limits) string {
	k := p.Kernel
	switch isHeld := func(in Input) bool { return in.Kind == Held }; {
	case k.Stages == nil && (len(k.Unwritten) > 0 || slices.ContainsFunc(k.Inputs, isHeld)):
		return "a kernel without stages holds an item"
	case k.Stages == nil:
		return ""
	case k.Term != nil || k.Turns > 0:
		return "a kernel with stages has a loop"
	case p.Leaf.Peek() < p.Cols.Peek() || p.RowLeaf.Peek() < 1:
		return "stages are not given whole rows"
	case p.Cols.Peek()*k.HeldWords() > limits.HeldWords:
		return "a row is too wide to hold"
	}
	sinks, isDone := k.AllSinks(), map[int]bool{}
	for _, stage := range k.Stages {
		if !k.holdsAllFor(&stage, isDone) {
			return "a stage reads what no earlier one has given for its row"
		}
		for _, n := range stage.Sinks {
			if isDone[n] || !sinks[n].suits(stage.Span) {
				return "a sink does not suit its stage"
			}
			isDone[n] = true
		}
	}
	if len(isDone) < len(sinks) {
		return "a sink is in no stage"
	}
	return ""
}

func (s *Sink) suits(span Span) bool {
	if s.Kind == Store {
		return s.Span == span && span != AcrossRows
	}
	return s.Kind == Fold && s.Span == span && (span == AlongRows || span == AcrossRows && s.Acc.Commutes)
}

func (k *Kernel) holdsAllFor(stage *RowStage, isDone map[int]bool) bool {
	sinks := k.AllSinks()
	return !slices.ContainsFunc(stage.Body(k).Nodes, func(n ir.Node) bool {
		if n.Op != ir.Input || k.Inputs[n.Imm].Kind != Held {
			return false
		}
		in := &k.Inputs[n.Imm]
		from := &sinks[in.From]
		isPerRow := from.Span == OncePerRow || from.Span == AlongRows && from.Kind == Fold
		return !isDone[in.From] || !isPerRow || in.Word+in.Type.Words() > from.Words
	})
}
