package guarded

import (
	"fmt"
	"strings"

	"github.com/millrace-go/millrace/wgsl/internal/code"
)

// access returns the expression or the statement for an instruction that works on a place. It may print some itself.
func (p *printer) access(in *code.Instruction) string {
	if in.Var.Space.IsShared() {
		return p.accessBinding(in)
	}
	place, t := p.variableName(in.Var), in.Var.Type
	for _, index := range in.Path {
		if index.Op == code.Constant && index.Bits < uint64(t.Count) {
			place += part(t, index.Bits)
		} else {
			place += "[" + p.clamped(index, fmt.Sprintf("%du", t.Count)) + "]"
		}
		t = t.Part(int(index.Bits))
	}
	switch in.Op {
	case code.Load:
		return place
	case code.Store:
		return place + " = " + name(in.Args[0])
	case code.UniformLoad:
		return in.Name + "(&" + place + ")"
	}
	return p.atomic(in, place, in.Place().Elem)
}

// atomic applies in to a place that holds a cell, whose sign may not be that of the operation.
func (p *printer) atomic(in *code.Instruction, place string, cell *code.Type) string {
	t, args := in.Place().Elem, []string{"&" + place}
	for _, arg := range in.Args {
		args = append(args, p.bitcast(t, cell, name(arg)))
	}
	call := in.Name + "(" + strings.Join(args, ", ") + ")"
	switch {
	case in.Name == "atomicStore":
		return call
	case in.Name == "atomicCompareExchangeWeak":
		p.line("let result%d = %s;", in.ID, call)
		old := p.bitcast(cell, t, fmt.Sprintf("result%d.old_value", in.ID))
		return fmt.Sprintf("%s(%s, result%d.exchanged)", p.typeName(in.Type), old, in.ID)
	case t != cell && (in.Name == "atomicMin" || in.Name == "atomicMax"):
		return p.signedExtreme(in, place)
	}
	return p.bitcast(cell, t, call)
}

// signedExtreme is atomicMin or atomicMax of an i32, in a binding whose cells must be unsigned.
func (p *printer) signedExtreme(in *code.Instruction, place string) string {
	old, extreme := fmt.Sprint("old", in.ID), strings.ToLower(strings.TrimPrefix(in.Name, "atomic"))
	p.line("var %s = atomicLoad(&%s);", old, place)
	p.braces("loop", func() {
		p.line("let wanted = bitcast<u32>(%s(bitcast<i32>(%s), %s));", extreme, old, name(in.Args[0]))
		p.line("if wanted == %s { break; }", old)
		p.line("let result = atomicCompareExchangeWeak(&%s, %s, wanted);", place, old)
		p.line("if result.exchanged { break; }")
		p.line("%s = result.old_value;", old)
	})
	return "bitcast<i32>(" + old + ")"
}
