package wgsl

import (
	"math"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// construct is a call of the type t.
func (l *lowerer) construct(t *typ, args []*value, pos syntax.Pos) *value {
	if t.leaf() == inferred {
		t = l.infer(t, args, pos)
	}
	l.spend(t.scalars(), pos)
	switch {
	case t.kind == pointerKind:
		pos.Fail("a pointer is made with `&`")
	case len(args) == 0:
		return l.convert(l.zeroOrAbstract(t), t, pos)
	case t.isScalar() && len(args) == 1 && args[0].t.isScalar():
		return l.cast(args[0], t, pos)
	case t.kind == vectorKind:
		return l.constructVector(t, args, pos)
	case t.kind == matrixKind && len(args) == 1:
		return l.convert(args[0], t, pos)
	case t.kind == matrixKind && len(args) == t.scalars():
		rows := t.elem.count
		return compose(t, func(k int) *value { return l.constructVector(t.elem, args[k*rows:][:rows], pos) })
	case t.isScalar():
		pos.Fail("%s(...) takes one scalar", t)
	case len(args) != t.count:
		pos.Fail("%s takes %d values, not %d", t, t.count, len(args))
	}
	return compose(t, func(k int) *value { return l.convert(args[k], t.part(k), pos) })
}

func (l *lowerer) zeroOrAbstract(t *typ) *value {
	if t.leaf() == abstractInt {
		return build(t, func(*typ) *value { return wholeValue(0) })
	}
	return l.zero(t)
}

// infer completes a vector or array type from its arguments.
func (l *lowerer) infer(t *typ, args []*value, pos syntax.Pos) *typ {
	switch {
	case len(args) == 0 && t.kind == vectorKind:
		return t.withLeaf(abstractInt)
	case len(args) == 0:
		pos.Fail("an empty array needs its type, as in array<f32, 4>()")
	}
	first := l.unify(map[typeKind]string{vectorKind: "vec", arrayKind: "array"}[t.kind], pos, args...)[0].t
	if first == untyped {
		first = i32
	}
	switch {
	case first.kind == pointerKind, t.kind == vectorKind && !first.hasComponents():
		pos.Fail("this cannot hold %s", first)
	case t.kind == vectorKind:
		return t.withLeaf(first.leaf())
	}
	return checkSize(&typ{kind: arrayKind, elem: first, count: len(args)}, pos)
}

func (l *lowerer) constructVector(t *typ, args []*value, pos syntax.Pos) *value {
	var components []*value
	for _, arg := range args {
		if !arg.t.hasComponents() {
			pos.Fail("%s cannot hold %s", t, arg.t)
		}
		components = append(components, arg.leaves()...)
	}
	switch {
	case len(components) == 1:
		all := l.convert(components[0], t.elem, pos)
		return compose(t, func(int) *value { return all })
	case len(components) != t.count:
		pos.Fail("%s takes %d components, not %d", t, t.count, len(components))
	case len(args) == 1:
		return compose(t, func(k int) *value { return l.cast(components[k], t.elem, pos) })
	}
	return compose(t, func(k int) *value { return l.convert(components[k], t.elem, pos) })
}

// cast converts a scalar on request, as in f32(n).
func (l *lowerer) cast(v *value, to *typ, pos syntax.Pos) *value {
	switch {
	case v.formula != nil:
		return l.castFormula(v, to, pos)
	case converts(v.t, to):
		return l.convert(v, to, pos)
	case to == boolean:
		return l.binary("!=", v, wholeValue(0), pos)
	case v.t == abstractFloat:
		bounds := map[*typ][2]float64{i32: {math.MinInt32, math.MaxInt32}, u32: {0, math.MaxUint32}}[to]
		return l.convert(wholeValue(int64(min(max(v.real, bounds[0]), bounds[1]))), to, pos)
	}
	return l.derived(l.concreteCast(v, to, pos), pos, v)
}

func (l *lowerer) concreteCast(v *value, to *typ, pos syntax.Pos) *value {
	switch {
	case v.t == boolean:
		return l.choose(v.ref, l.convert(wholeValue(1), to, pos), l.zero(to))
	case v.t == f32:
		return l.helper("truncate", to, pos, v)
	case to == f32 && v.t == i32:
		return scalar(f32, l.b.Op(ir.SToF, v.ref))
	case to == f32:
		return scalar(f32, l.b.Op(ir.UToF, v.ref))
	}
	return scalar(to, v.ref)
}

func (l *lowerer) bitcast(e *syntax.Expr, args []*value) *value {
	if len(e.Template) != 1 || len(args) != 1 {
		e.Pos.Fail("write bitcast<T>(value)")
	}
	to, v := l.valueType(e.Template[0]), args[0]
	if v.t == abstractInt && v.whole > 0 {
		v = l.convert(v, u32, e.Pos)
	}
	v = l.concrete(v, e.Pos)
	if !to.hasComponents() || to.count != v.t.count || to.leaf() == boolean || v.t.leaf() == boolean {
		e.Pos.Fail("bitcast cannot turn %s into %s", v.t, to)
	}
	return each("bitcast", e.Pos, []*value{v}, func(args []*value) *value {
		bits := args[0].ref
		if args[0].t == f32 {
			bits = l.b.Op(ir.Bits, bits)
		}
		if to.leaf() == f32 {
			bits = l.b.Op(ir.FromBits, bits)
		}
		return l.derived(scalar(to.leaf(), bits), e.Pos, v)
	})
}
