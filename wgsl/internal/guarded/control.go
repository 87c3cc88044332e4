package guarded

import (
	"fmt"
	"slices"
	"strings"

	"github.com/millrace-go/millrace/wgsl/internal/code"
)

// isInStep reports whether a shader has barriers, and all of a workgroup go through a loop or a function together.
func (p *printer) isInStep(id int) bool { return p.diverges != nil && !p.diverges[id] }

func (p *printer) function(f *code.Function) {
	head := fmt.Sprintf("fn run%d(%s)", f.ID, strings.Join(p.parameters(f), ", "))
	if f.Result != nil {
		head += " -> " + p.typeName(f.Result)
	}
	p.current, p.counted = f, countedLoops(f)
	p.braces(head, func() {
		p.declareConstants(f)
		for _, v := range f.Locals {
			p.line("var x%d: %s;", v.ID, p.typeName(v.Type))
		}
		p.block(f.Body)
	})
}

func (p *printer) parameters(f *code.Function) (params []string) {
	if f == p.module.Entry() {
		for _, v := range p.variablesIn(code.Input) {
			params = append(params, fmt.Sprintf("x%d: %s", v.ID, p.typeName(v.Type)))
		}
	}
	for _, param := range f.Params {
		if v := param.Var; v != nil {
			params = append(params, fmt.Sprintf("x%d: ptr<function, %s>", v.ID, p.typeName(v.Type)))
		} else {
			params = append(params, fmt.Sprintf("%s: %s", name(param), p.typeName(param.Type)))
		}
	}
	if p.isInStep(f.ID) {
		params = append(params, "left: ptr<function, i32>")
	}
	return params
}

// declareConstants makes each a let. Compilers refuse, in constants, much that is defined at run time.
func (p *printer) declareConstants(f *code.Function) {
	isDeclared := map[*code.Instruction]bool{}
	f.Body.Walk(func(in *code.Instruction) {
		for _, c := range in.Args {
			if c.Op == code.Constant && !isDeclared[c] {
				isDeclared[c] = true
				p.line("let %s = %s;", name(c), p.literal(c))
			}
		}
	})
}

func (p *printer) block(b code.Block) {
	for k, in := range b {
		if in.Op < code.If {
			p.instruction(in)
		}
		p.followMisses(in)
		switch in.Op {
		case code.If:
			p.braces("if "+name(in.Args[0]), func() { p.block(in.Blocks[0]) })
			if len(in.Blocks[1]) > 0 {
				p.braces("else", func() { p.block(in.Blocks[1]) })
			}
		case code.Switch:
			p.switchOn(in)
		case code.Loop:
			p.loop(in)
		case code.BreakIf:
			p.line("break if %s;", name(in.Args[0]))
		case code.Break:
			p.line("break;")
		case code.Continue:
			p.line("continue;")
		case code.Return:
			p.line("return %s;", names(in.Args))
		case code.Unreachable:
			if b[k-1].Op == code.Loop { // which can run out of fuel
				p.returnZero()
			}
		}
	}
}

func (p *printer) returnZero() {
	if p.current.Result == nil {
		p.line("return;")
	} else {
		p.line("return %s();", p.typeName(p.current.Result))
	}
}

func (p *printer) switchOn(in *code.Instruction) {
	p.braces("switch "+name(in.Args[0]), func() {
		for k, labels := range in.Labels {
			head := "case " + listOf(len(labels), func(n int) string { return p.literal(labels[n]) })
			if k == len(in.Labels)-1 {
				head = "default"
			}
			p.braces(head, func() { p.block(in.Blocks[k]) })
		}
	})
}

// loop pays for each turn, or for all at once if it is sure to take them.
func (p *printer) loop(in *code.Instruction) {
	isSpent := func(turns int) string {
		if p.isInStep(in.ID) {
			return fmt.Sprintf("is_spent_in_step(left, %d)", turns)
		}
		return fmt.Sprintf("is_spent(%d)", turns)
	}
	turn := func() {
		p.block(in.Blocks[0])
		p.braces("continuing", func() { p.block(in.Blocks[1]) })
	}
	if turns := p.counted[in]; turns > 0 && !leavesEarly(in) {
		p.braces("if !"+isSpent(turns), func() { p.braces("loop", turn) })
		return
	}
	p.braces("loop", func() {
		p.line("if %s { break; }", isSpent(1))
		turn()
	})
}

func (p *printer) call(in *code.Instruction) string {
	args := make([]string, len(in.Args))
	for k, arg := range in.Args {
		args[k] = name(arg)
		if arg.Op == code.Address {
			args[k] = "&" + p.variableName(arg.Var)
		}
	}
	if p.isInStep(in.Callee.ID) {
		args = append(args, "left")
	}
	return fmt.Sprintf("run%d(%s)", in.Callee.ID, strings.Join(args, ", "))
}

func (p *printer) variableName(v *code.Variable) string {
	if slices.ContainsFunc(p.current.Params, func(param *code.Instruction) bool { return param.Var == v }) {
		return fmt.Sprintf("(*x%d)", v.ID)
	}
	return fmt.Sprint("x", v.ID)
}
