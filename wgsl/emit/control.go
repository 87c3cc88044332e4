package emit

import (
	"fmt"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// maxNesting is how many controls are printed inside each other, other than loops. Compilers have
// limits, and lavapipe silently miscompiles what lies more than 80 deep.
const maxNesting = 24

// guard is the expression for where a block is needed. Its steps are harmless elsewhere.
type guard string

const everywhere guard = ""

func (g guard) and(cond string) string {
	if g == everywhere {
		return cond
	}
	return string(g) + " && " + cond
}

// nestsDeeper reports whether steps hold more than depth controls inside each other.
func (p *printer) nestsDeeper(steps ir.Block, depth int) bool {
	for _, step := range steps {
		if op := p.Nodes[step.Ref].Op; op != ir.If && op != ir.Loop {
			continue
		}
		if depth == 0 {
			return true
		}
		for _, inner := range []ir.Block{step.Head, step.Then, step.Else} {
			if p.nestsDeeper(inner, depth-1) {
				return true
			}
		}
	}
	return false
}

func (p *printer) block(steps ir.Block, needed guard) {
	for _, step := range steps {
		switch n := &p.Nodes[step.Ref]; {
		case n.Op == ir.Loop:
			p.loop(step, &p.Controls[n.Imm], needed)
		case n.Op != ir.If:
			p.define(step.Ref, p.value(n))
		case p.frame.Software && p.isStraight(step):
			p.straightBranch(step, &p.Controls[n.Imm])
		case needed == everywhere && !p.nestsDeeper(ir.Block{step}, maxNesting):
			p.branch(step, &p.Controls[n.Imm])
		default:
			p.flatBranch(step, &p.Controls[n.Imm], needed)
		}
	}
}

func (p *printer) branch(step ir.Step, c *ir.Control) {
	p.declare(c.Results)
	p.open("if %s {", p.operand(c.Cond))
	p.block(step.Then, everywhere)
	p.choose(c, c.Then)
	p.close("} else {")
	p.indent++
	p.block(step.Else, everywhere)
	p.choose(c, c.Else)
	p.close("}")
}

// flatBranch prints one arm after the other. An arm that nests too deeply is not put in a block:
// it hands its condition on to the controls in it.
func (p *printer) flatBranch(step ir.Step, c *ir.Control, needed guard) {
	arm := func(name, cond string, steps ir.Block, values []ir.Ref) {
		taken := guard(fmt.Sprint(name, step.Ref))
		p.line("let %s = %s;", taken, needed.and(cond))
		if p.nestsDeeper(steps, maxNesting-1) {
			p.block(steps, taken)
			steps = nil
		}
		p.open("if %s {", taken)
		p.block(steps, everywhere)
		p.choose(c, values)
		p.close("}")
	}
	p.declare(c.Results)
	arm("then", p.operand(c.Cond), step.Then, c.Then)
	arm("otherwise", "!"+p.operand(c.Cond), step.Else, c.Else)
}

// choose sets the results of a branch to the values of one arm.
func (p *printer) choose(c *ir.Control, values []ir.Ref) {
	for k, r := range c.Results {
		p.line("v%d = %s;", r, p.arm(values[k], c.Cond))
	}
}

func (p *printer) loop(step ir.Step, c *ir.Control, needed guard) {
	p.declare(c.Results)
	p.assign("var next", c.Vars, c.Init)
	p.open("loop {")
	if needed != everywhere {
		p.line("if !%s { break; }", needed)
	}
	for _, r := range c.Vars {
		p.define(r, fmt.Sprintf("next%d", r))
	}
	p.block(step.Head, everywhere)
	p.addSecondExit(step, c)
	p.open("if %s {", p.operand(c.Cond))
	p.block(step.Then, everywhere)
	p.assign("v", c.Results, c.Then)
	p.line("break;")
	p.close("}")
	p.block(step.Else, everywhere)
	p.assign("next", c.Vars, c.Else)
	p.pinNextValues(step, c)
	p.close("}")
	p.pinResults(step, c)
}

func (p *printer) declare(results []ir.Ref) {
	for _, r := range results {
		p.line("var v%d = %s();", r, typeNames[p.Nodes[r].Type])
	}
}

func (p *printer) assign(prefix string, targets, values []ir.Ref) {
	for k, r := range targets {
		p.line("%s%d = %s;", prefix, r, p.operand(values[k]))
	}
}
