package emit

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// Lavapipe 22 goes on computing the results of a loop with one exit in lanes that have left it. They come out the
// same again only if nothing that the last turn did before the exit has taken the register of another value.
// Straight code takes one only to hand a value on to a variable, of this loop or a later one, so there such values are
// pinned: made anew after the exit. Any other loop gets a second exit, which is slower.

// isStraight reports whether a step can be printed without a branch, a loop or a load, and cheaply.
func (p *printer) isStraight(step ir.Step) bool {
	const cheap, shallow = 32, 4
	switch p.Nodes[step.Ref].Op {
	case ir.Loop, ir.Gather:
		return false
	case ir.If:
		whole := ir.Block{step}
		return !p.nestsDeeper(whole, shallow) && p.Cost(whole, 1) <= cheap && p.areStraight(step.Then, step.Else)
	}
	return true
}

func (p *printer) areStraight(first, second ir.Block) bool {
	return !slices.ContainsFunc(slices.Concat(first, second), func(step ir.Step) bool { return !p.isStraight(step) })
}

// straightBranch computes both arms, and selects.
func (p *printer) straightBranch(step ir.Step, c *ir.Control) {
	p.block(step.Then, everywhere)
	p.block(step.Else, everywhere)
	for k, r := range c.Results {
		p.define(r, p.value(&ir.Node{Op: ir.Select, Args: [3]ir.Ref{c.Cond, c.Then[k], c.Else[k]}}))
	}
}

// addSecondExit prints an exit that is never taken, so that each lane stores its results as it leaves. If the test
// were of zero alone, lavapipe would compile the shader again for that value, and drop the exit.
func (p *printer) addSecondExit(loop ir.Step, c *ir.Control) {
	if p.frame.Software && !p.areStraight(loop.Head, loop.Then) {
		p.line("if u32(%s) < zero() { break; }", p.operand(c.Cond))
	}
}

func (p *printer) needsPins(loop ir.Step) bool {
	return p.frame.Software && p.areStraight(loop.Head, loop.Then)
}

func (p *printer) pinNextValues(loop ir.Step, c *ir.Control) {
	if !p.needsPins(loop) {
		return
	}
	for k, v := range c.Vars {
		if p.mayCompute(loop.Head, v, c.Else[k]) {
			p.pinVariable("next", v)
		}
	}
}

func (p *printer) pinResults(loop ir.Step, c *ir.Control) {
	if !p.needsPins(loop) {
		return
	}
	for _, r := range c.Results {
		p.pinVariable("v", r)
	}
}

var pinned = [...]string{
	ir.Word: "%s + zero()", ir.Float: "pin_f32(%s)", ir.Double: "pin_f64(%s)", ir.Bool: "u32(%s) > zero()",
}

func (p *printer) pinVariable(prefix string, r ir.Ref) {
	name := fmt.Sprint(prefix, r)
	p.line("%s = %s;", name, fmt.Sprintf(pinned[p.Nodes[r].Type], name))
}

// mayCompute reports whether a compiler could find the next value of the variable v among those of steps.
// It rules out what it can, since a loop whose counter is pinned is not unrolled.
func (p *printer) mayCompute(steps ir.Block, v, next ir.Ref) bool {
	isSumWith := func(r, operand ir.Ref) bool {
		n := &p.Nodes[r]
		return (n.Op == ir.Add || n.Op == ir.Sub) && slices.Contains(n.Operands(), operand)
	}
	isBool := p.Nodes[v].Type == ir.Bool
	isCounter := isSumWith(next, v) && p.Nodes[p.Nodes[next].Args[1]].Op == ir.Const
	return slices.ContainsFunc(steps, func(step ir.Step) bool {
		switch n := &p.Nodes[step.Ref]; {
		case n.Op == ir.If:
			return !isCounter || p.mayCompute(slices.Concat(step.Then, step.Else), v, next)
		case isCounter:
			return isSumWith(step.Ref, v)
		default:
			return isBool || n.Type != ir.Bool
		}
	})
}
