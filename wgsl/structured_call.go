package wgsl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/millrace-go/millrace/wgsl/internal/code"
	"github.com/millrace-go/millrace/wgsl/internal/syntax"
)

// Drivers take few pointers as arguments. So a function is written once for each variable that its
// pointers lead into, and is handed the indices. Only of a local variable is it handed the address.

// specialization is a function for arguments of one form.
type specialization struct {
	d       *syntax.Stmt
	generic *typ
	form    string
}

// callee is a function that is written, or is being written.
type callee struct {
	code.Function
	resultType *typ
}

// passing is how the arguments of a call get to its callee.
type passing struct {
	form   []byte
	args   []*code.Instruction
	locals []int // the roots whose addresses are passed
}

func (s *structured) callFunction(args []*value, pos syntax.Pos) *value {
	if result := s.withoutCall(args, pos); result != nil {
		return result
	}
	var p passing
	for _, arg := range args {
		s.pass(&p, arg)
	}
	key := specialization{s.function, s.generic, string(p.form)}
	f := s.callees[key]
	if f == nil || s.copiesCallees {
		f = s.define(func() { s.functionBody(s.parameters(args)) })
		s.callees[key] = f
	}
	call := s.add(&code.Instruction{Op: code.Call, Type: f.Result, Callee: &f.Function, Args: p.args, Pos: pos})
	if f.resultType == nil {
		return nil
	}
	return s.valueOf(f.resultType, call)
}

// withoutCall returns the result of a function of the prelude, if it is a constant or one instruction.
func (s *structured) withoutCall(args []*value, pos syntax.Pos) *value {
	name, _, isBuiltin := strings.Cut(s.function.Name, "_")
	switch {
	case !s.inPrelude:
	case allFixed(args...):
		return s.folded(func(flow dataFlow) *value { return flow.callFunction(args, pos) })
	case isBuiltin && code.IsNative(name, s.typeOf(args[0].t)):
		return s.compute(code.Builtin, name, cmp.Or(s.result, args[0].t), args...)
	}
	return nil
}

// define writes a function, whose body lower adds.
func (s *structured) define(lower func()) *callee {
	caller, f := s.current, &callee{Function: code.Function{ID: s.newID()}}
	s.current = f
	f.Body = s.inBlock(lower)
	if f.resultType != nil {
		f.Result = s.typeOf(f.resultType)
	}
	s.current, s.out.Functions = caller, append(s.out.Functions, &f.Function)
	return f
}

func (s *structured) pass(p *passing, arg *value) {
	if arg.t.kind != pointerKind {
		p.args = append(p.args, s.operand(arg))
		if s.inPrelude { // a parameter may take any type
			p.form = fmt.Appendf(p.form, "%p,", s.typeOf(arg.t))
		}
		return
	}
	root := s.roots[arg.pointee.variable]
	switch k := slices.Index(p.locals, arg.pointee.variable); {
	case root.Space != code.Local:
		p.form = fmt.Appendf(p.form, "global %d", root.ID)
	case k >= 0:
		p.form = fmt.Appendf(p.form, "local %d", k)
	default:
		p.form = fmt.Appendf(p.form, "new %s", s.rootTypes[arg.pointee.variable])
		p.locals = append(p.locals, arg.pointee.variable)
		p.args = append(p.args, s.add(&code.Instruction{Op: code.Address, Var: root}))
	}
	s.walkPath(arg.pointee, func(at *value, isField bool) {
		index := s.operand(at)
		if isField {
			p.form = fmt.Appendf(p.form, ".%d", index.Bits)
		} else {
			p.form, p.args = fmt.Appendf(p.form, "[%s]", at.t), append(p.args, index)
		}
	})
	p.form = append(p.form, ',')
}

func (s *structured) walkPath(p place, visit func(at *value, isField bool)) {
	for k, at := range p.path {
		visit(at, s.typeAt(place{p.variable, p.path[:k]}).kind == structKind)
	}
}

// parameters declares a parameter for each operand that pass makes, and returns what args are in the callee.
func (s *structured) parameters(args []*value) []*value {
	params, locals := make([]*value, len(args)), map[int]int{}
	for k, arg := range args {
		if arg.t.kind != pointerKind {
			params[k] = s.parameter(arg.t)
			continue
		}
		inner := place{variable: arg.pointee.variable}
		if outer := inner.variable; s.roots[outer].Space == code.Local {
			if _, known := locals[outer]; !known {
				locals[outer] = s.addressParameter(s.rootTypes[outer])
			}
			inner.variable = locals[outer]
		}
		s.walkPath(arg.pointee, func(at *value, isField bool) {
			if !isField {
				at = s.parameter(at.t)
			}
			inner.path = append(inner.path, at)
		})
		params[k] = &value{t: arg.t, pointee: inner}
	}
	return params
}

func (s *structured) parameter(t *typ) *value {
	p := &code.Instruction{ID: s.newID(), Op: code.Param, Type: s.typeOf(t)}
	s.current.Params = append(s.current.Params, p)
	return s.valueOf(t, p)
}

// addressParameter returns the root that stands for a caller's variable.
func (s *structured) addressParameter(t *typ) int {
	p := &code.Instruction{ID: s.newID(), Op: code.Param, Var: &code.Variable{Space: code.Local}}
	s.current.Params = append(s.current.Params, p)
	return s.declare(p.Var, t).pointee.variable
}
