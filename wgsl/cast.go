package wgsl

import (
	"github.com/millrace-go/millrace/wgsl/internal/syntax"
)

// cast converts a scalar on request, as in f32(n).
func (l *lowerer) cast(v *value, to *typ, pos syntax.Pos) *value {
	switch {
	case to == boolean && v.t != boolean:
		return l.binary("!=", v, wholeValue(0), pos)
	case v.formula != nil && to != untypedF32:
		return l.castFormula(v, to, pos)
	case v.t == untypedI32 && to != untypedI32:
		return l.cast(l.convert(v, signedLike(to), pos), to, pos)
	case converts(v.t, to):
		return l.convert(v, to, pos)
	case v.t == boolean:
		return l.derived(l.target.selectBetween(v, l.convert(wholeValue(1), to, pos), l.zero(to)), pos, v)
	case v.t == abstractFloat:
		v = l.convert(v, f64, pos)
	case v.t == untypedF32 && v.isName && to.isWide():
		return v.typed(to)
	case v.t == untypedF32:
		v = l.convert(v, l.defaultFloat(), pos)
	}
	v = l.concrete(v, pos)
	return l.derived(l.target.concreteCast(v, to, pos), pos, v)
}

func (l *lowerer) bitcast(e *syntax.Expr, args []*value) *value {
	if len(e.Template) != 1 || len(args) != 1 {
		e.Pos.Fail("write bitcast<T>(value)")
	}
	to, v := l.valueType(e.Template[0]), args[0]
	isNumeric := func(t *typ) bool { return t.hasComponents() && t.leaf() != boolean }
	switch isDoubleWord := isNumeric(to) && to.bytes() == 8; {
	case isDoubleWord && v.t == untyped:
		v = l.fitted(v, u64, e.Pos)
	case isDoubleWord && converts(v.t, i64):
		v = l.convert(v, i64, e.Pos)
	case isDoubleWord && converts(v.t, f64):
		v = l.convert(v, f64, e.Pos)
	case v.t == abstractInt && v.whole > 0:
		v = l.convert(v, u32, e.Pos)
	}
	v = l.concrete(v, e.Pos)
	if !isNumeric(to) || !isNumeric(v.t) || v.t.bytes() != to.bytes() {
		e.Pos.Fail("bitcast cannot turn %s into %s", v.t, to)
	}
	return l.derived(l.target.reinterpret(v, to), e.Pos, v)
}
