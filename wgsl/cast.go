package wgsl

import (
	"github.com/millrace-go/millrace/wgsl/internal/syntax"
	"github.com/millrace-go/millrace/wgsl/ir"
)

type conversion struct{ from, to *typ }

// primitiveCasts holds the conversions to floats that are one primitive. The others are in the prelude.
var primitiveCasts = map[conversion]ir.Op{
	{i32, f32}: ir.SToF, {u32, f32}: ir.UToF, {f64, f32}: ir.Narrow,
	{i32, f64}: ir.SToD, {u32, f64}: ir.UToD, {f32, f64}: ir.Widen,
}

// cast converts a scalar on request, as in f32(n).
func (l *lowerer) cast(v *value, to *typ, pos syntax.Pos) *value {
	switch {
	case v.formula != nil && to != untypedF32:
		return l.castFormula(v, to, pos)
	case v.t == untypedI32 && to != untypedI32:
		return l.cast(l.convert(v, signedLike(to), pos), to, pos)
	case converts(v.t, to):
		return l.convert(v, to, pos)
	case to == boolean:
		return l.binary("!=", v, wholeValue(0), pos)
	case v.t == abstractFloat:
		v = l.convert(v, f64, pos)
	}
	v = l.concrete(v, pos)
	return l.derived(l.concreteCast(v, to, pos), pos, v)
}

func (l *lowerer) concreteCast(v *value, to *typ, pos syntax.Pos) *value {
	if op, ok := primitiveCasts[conversion{v.t, to}]; ok {
		return scalar(to, l.b.Op(op, v.ref))
	}
	switch {
	case v.t == boolean:
		return l.choose(v.ref, l.convert(wholeValue(1), to, pos), l.zero(to))
	case v.t.isFloat() || to.isFloat():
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

func (l *lowerer) bitcast(e *syntax.Expr, args []*value) *value {
	if len(e.Template) != 1 || len(args) != 1 {
		e.Pos.Fail("write bitcast<T>(value)")
	}
	to, v := l.valueType(e.Template[0]), args[0]
	isNumeric := func(t *typ) bool { return t.hasComponents() && t.leaf() != boolean }
	switch isDoubleWord := isNumeric(to) && len(l.words(l.zero(to))) == 2; {
	case isDoubleWord && converts(v.t, i64):
		v = l.convert(v, i64, e.Pos)
	case isDoubleWord && converts(v.t, f64):
		v = l.convert(v, f64, e.Pos)
	case v.t == abstractInt && v.whole > 0:
		v = l.convert(v, u32, e.Pos)
	}
	v = l.concrete(v, e.Pos)
	if !isNumeric(to) || !isNumeric(v.t) || len(l.words(v)) != len(l.words(l.zero(to))) {
		e.Pos.Fail("bitcast cannot turn %s into %s", v.t, to)
	}
	return l.derived(l.fromWords(to, l.words(v)), e.Pos, v)
}

// words returns the bits of some numbers as they would lie in memory.
func (l *lowerer) words(v *value) (words []ir.Ref) {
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
func (l *lowerer) fromWords(t *typ, words []ir.Ref) *value {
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
