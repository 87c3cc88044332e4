package wgsl

import (
	"github.com/millrace-go/millrace/wgsl/internal/syntax"
)

// construct is a call of the type t.
func (l *lowerer) construct(t *typ, args []*value, pos syntax.Pos) *value {
	if t.leaf() == inferred {
		t = l.infer(t, args, pos)
	}
	l.refuseMemoryOnly(t, pos)
	l.spend(t.scalars(), pos)
	switch {
	case t.isPointer():
		pos.Fail("a pointer is made with `&`")
	case len(args) == 0:
		return l.convert(l.zeroOrAbstract(t), t, pos)
	case t.isScalar() && len(args) == 1 && args[0].t.isScalar():
		return l.cast(args[0], t, pos)
	case t.isCooperative():
		checkCount(t.name, 1, len(args), pos)
		return l.shader.filled(t, l.convert(args[0], t.elem, pos))
	case t.kind == vectorKind:
		return l.constructVector(t, args, pos)
	case t.kind == matrixKind && len(args) == 1:
		return l.convert(args[0], t, pos)
	case t.kind == matrixKind && len(args) == t.scalars():
		rows := t.elem.count
		return compose(t, func(k int) *value { return l.constructVector(t.elem, args[k*rows:][:rows], pos) })
	case t.isScalar() && (!t.isWide() || !l.inPrelude):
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

// infer completes a vector, matrix or array type from its arguments.
func (l *lowerer) infer(t *typ, args []*value, pos syntax.Pos) *typ {
	switch {
	case t.kind == matrixKind:
		return t.withLeaf(floatFor(args...))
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
	case first.isPointer(), t.kind == vectorKind && !first.hasComponents():
		pos.Fail("this cannot hold %s", first)
	case t.kind == vectorKind:
		return t.withLeaf(first.leaf())
	}
	return l.checkSize(&typ{kind: arrayKind, elem: first, count: len(args)}, pos)
}

func (l *lowerer) constructVector(t *typ, args []*value, pos syntax.Pos) *value {
	var components []*value
	for _, arg := range args {
		if !arg.t.hasComponents() {
			pos.Fail("%s cannot hold %s", t, arg.t)
		}
		components = append(components, arg.components()...)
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
