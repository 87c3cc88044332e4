package wgsl

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// In data flow an operation on scalars is a primitive, or a function of the prelude.

// operators holds the primitive behind each operator, by operand type. The other
// comparisons are made of these, and the rest is in the prelude.
var operators = map[string]map[*typ]ir.Op{
	"+":  {f32: ir.FAdd, f64: ir.FAdd, i32: ir.Add, u32: ir.Add},
	"-":  {f32: ir.FSub, f64: ir.FSub, i32: ir.Sub, u32: ir.Sub},
	"*":  {f32: ir.FMul, f64: ir.FMul, i32: ir.Mul, u32: ir.Mul},
	"/":  {f32: ir.FDiv, f64: ir.FDiv},
	"&":  {i32: ir.And, u32: ir.And, boolean: ir.Both},
	"|":  {i32: ir.Or, u32: ir.Or, boolean: ir.Either},
	"^":  {i32: ir.Xor, u32: ir.Xor},
	"<<": {i32: ir.Shl, u32: ir.Shl},
	">>": {i32: ir.SShr, u32: ir.UShr},
	"==": {f32: ir.FEq, f64: ir.FEq, i32: ir.Eq, u32: ir.Eq},
	"<":  {f32: ir.FLt, f64: ir.FLt, i32: ir.SLt, u32: ir.ULt},
	"<=": {f32: ir.FLe, f64: ir.FLe},
}

// operatorHelpers holds what the prelude calls each operator.
var operatorHelpers = map[string]string{
	"+": "sum", "-": "difference", "*": "product", "/": "quotient", "%": "remainder",
	"&": "and", "|": "or", "^": "xor", "<<": "shiftLeft", ">>": "shiftRight", "==": "equal", "<": "less",
}

func (l dataFlow) not(v *value) *value { return scalar(boolean, l.b.Op(ir.Not, v.ref)) }

func (l dataFlow) concreteUnary(op string, v *value) *value {
	if op == "!" {
		return l.not(v)
	}
	return scalar(v.t, l.b.Op(ir.FNeg, v.ref))
}

func (l dataFlow) concreteBinary(op string, a, b *value, pos syntax.Pos) *value {
	if primitive, ok := operators[op][a.t]; ok {
		t := a.t
		if comparisons[op] {
			t = boolean
		}
		return scalar(t, l.b.Op(primitive, a.ref, b.ref))
	}
	switch {
	case op == "!=":
		return l.not(l.concreteBinary("==", a, b, pos))
	case op == "==" && a.t == boolean:
		return l.choose(a.ref, b, l.not(b))
	case op == "<=":
		return l.not(l.concreteBinary("<", b, a, pos))
	case op == ">" || op == ">=":
		return l.concreteBinary("<"+op[1:], b, a, pos)
	case op == "%" && a.t.isFloat() && allFixed(a, b):
		return l.convert(l.abstractBinary(op, l.widened(a), l.widened(b), pos), a.t, pos)
	}
	return l.helper(operatorHelpers[op], a.t, pos, a, b)
}

func (l dataFlow) selectBetween(cond, yes, no *value) *value { return l.choose(cond.ref, yes, no) }

type conversion struct{ from, to *typ }

// primitiveCasts holds the conversions to floats that are one primitive. The others are in the prelude.
var primitiveCasts = map[conversion]ir.Op{
	{i32, f32}: ir.SToF, {u32, f32}: ir.UToF, {f64, f32}: ir.Narrow,
	{i32, f64}: ir.SToD, {u32, f64}: ir.UToD, {f32, f64}: ir.Widen,
}

func (l dataFlow) concreteCast(v *value, to *typ, pos syntax.Pos) *value {
	if op, ok := primitiveCasts[conversion{v.t, to}]; ok {
		return scalar(to, l.b.Op(op, v.ref))
	}
	if v.t.isFloat() || to.isFloat() {
		return l.helper(to.name+"Of", v.t, pos, v)
	}
	words := v.refs()
	switch {
	case v.t == i32 && to.isWide():
		words = append(words, l.b.Op(ir.SShr, v.ref, l.b.Word(31)))
	case v.t == u32 && to.isWide():
		words = append(words, l.b.Word(0))
	}
	return l.fromWords(to, words)
}

func (l dataFlow) reinterpret(v *value, to *typ) *value { return l.fromWords(to, l.words(v)) }

// words returns the bits of some numbers as they would lie in memory.
func (l dataFlow) words(v *value) (words []ir.Ref) {
	for _, leaf := range v.leaves() {
		switch leaf.t {
		case f32:
			words = append(words, l.b.Op(ir.Bits, leaf.ref))
		case f64:
			words = append(words, l.b.Op(ir.Low, leaf.ref), l.b.Op(ir.High, leaf.ref))
		default:
			words = append(words, leaf.ref)
		}
	}
	return words
}

// fromWords undoes words. It takes as many as a t needs.
func (l dataFlow) fromWords(t *typ, words []ir.Ref) *value {
	return build(t, func(leaf *typ) *value {
		taken := words[:leaf.ir().Words()]
		words = words[len(taken):]
		switch leaf {
		case f32:
			return scalar(f32, l.b.Op(ir.FromBits, taken...))
		case f64:
			return scalar(f64, l.b.Op(ir.Join, taken...))
		}
		return scalar(leaf, taken[0])
	})
}

// primitiveResults holds the type that the prelude sees for each result of a primitive.
var primitiveResults = map[ir.Type]*typ{ir.Float: f32, ir.Double: f64, ir.Word: u32, ir.Bool: boolean}

// intrinsic is the prelude's way to a primitive. op_known says whether its argument is a constant.
func (l dataFlow) intrinsic(name string, args []*value, pos syntax.Pos) *value {
	var refs []ir.Ref
	for _, arg := range args {
		refs = append(refs, l.concrete(arg, pos).refs()...)
	}
	if name == "known" {
		return l.truth(!slices.ContainsFunc(refs, func(r ir.Ref) bool { return l.b.Node(r).Op != ir.Const }))
	}
	for op := range ir.NumOps {
		if op.Primitive() != nil && op.String() == name {
			result := l.b.Op(op, refs...)
			return scalar(primitiveResults[l.b.Node(result).Type], result)
		}
	}
	panic("wgsl: the prelude calls the unknown function " + name)
}
