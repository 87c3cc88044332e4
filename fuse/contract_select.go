package fuse

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// Following a sum through the body to sinks that select. Two sums must stay apart all the way, so each step
// is charged what it can take from the gap between them. Gaps are relative, and count units of 2^-24.
const (
	promisedGap    = 16 // see Contraction.Direction
	multiplyingGap = 2  // half a unit in the last place, of either value
	dividingGap    = 8  // two such units, as for a square root
)

// selection returns the gain from the sum to the sinks, if they all select. Its sign is 1 if they prefer small sums.
func (k *Kernel) selection(f form, b *numbers, group []*task) (all gain, ok bool) {
	if k.Faults || f.isRegrouped() {
		return all, false
	}
	path := bodyPath{newExpression(k.Body, k.dependences()), k.Inputs, f.kind, f.gain(b)}
	for n, t := range group {
		value, prefers := path.selected(t.node, &k.Sinks[n])
		if prefers == 0 {
			return all, false
		}
		g, gap := path.follow(value)
		if gap < 0 {
			return all, false
		}
		g.sign = b.Op(ir.FMul, g.sign, b.number(float64(prefers)))
		if n > 0 {
			g.sign = b.orZero(b.Op(ir.FEq, g.sign, all.sign), g.sign)
			g.stretch = b.Op(ir.FMax, g.stretch, all.stretch)
		}
		all = g
	}
	return all, true
}

// bodyPath is a body, with what is known of the sum that it starts from.
type bodyPath struct {
	expression
	inputs []Input
	kind   ContractionKind
	start  gain
}

// selected returns the Float by which a sink selects, and how.
func (p bodyPath) selected(n *Node, s *Sink) (ir.Ref, Preference) {
	first := p.Results[s.Values[0]]
	switch {
	case s.Kind == Fold:
		return first, n.reducer.Prefers
	case s.Kind != Best || len(s.Values) != 2 || n.in[0].op != opMap || n.in[0].fn.prefers == 0:
		return 0, 0
	}
	// Equal nodes are one, so the Float is that whose key is the sink's.
	var b ir.Builder
	key, keyOf := p.copyTo(&b, first), n.in[0].fn
	for r, node := range slices.Backward(p.Nodes[:first]) {
		if node.Type == ir.Float && p.dependence[r].isMixed() {
			if b.Call(keyOf.f, p.copyTo(&b, ir.Ref(r)))[0] == key {
				return ir.Ref(r), keyOf.prefers
			}
			break
		}
	}
	return 0, 0
}

// follow returns the gain from the sum to a value, and what is left of the gap. That is negative if order may be lost.
func (p bodyPath) follow(r ir.Ref) (g gain, gap float64) {
	n := &p.Nodes[r]
	if s, ok := p.scalingOf(r); ok {
		g, gap = p.follow(s.operand)
		if n.Op == ir.FDiv {
			gap -= dividingGap
		} else if s.rounds {
			gap -= multiplyingGap
		}
		return g.by(p.expression, s.negates, s.scales), gap
	}
	switch {
	case n.Op == ir.Input && p.inputs[n.Imm].Kind == TermSum:
		return p.start, promisedGap
	case n.Op == ir.Pin:
		return p.follow(n.Args[0])
	case p.kind != SquaredDifference: // the rest keep order only among values of one sign
	case n.Op == ir.FAbs:
		g, gap = p.follow(n.Args[0])
		g.sign = g.b.Op(ir.FAbs, g.sign)
		return g, gap
	case n.Op == ir.FMax && p.isZero(n.Args[1]):
		g, gap = p.follow(n.Args[0])
		return g.ifPositive(), gap
	case n.Op == ir.FSqrt:
		g, gap = p.follow(n.Args[0])
		return g.ifPositive(), gap/2 - dividingGap
	}
	return p.start, -1
}

func (g gain) ifPositive() gain {
	g.sign = g.b.Op(ir.FMax, g.sign, g.b.number(0))
	return g
}
