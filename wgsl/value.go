package wgsl

import (
	"math"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// value is what an expression gives. It is immutable. Its type says which field is in use.
type value struct {
	t       *typ
	ref     ir.Ref
	whole   int64             // abstractInt
	real    float64           // abstractFloat
	typed   func(*typ) *value // untyped
	formula *formula          // untyped, unless it is a name or a literal
	parts   []*value
	pointee place

	// fixed marks a scalar that is made of literals and consts alone. Only such values raise const errors.
	fixed bool
}

func scalar(t *typ, ref ir.Ref) *value { return &value{t: t, ref: ref} }
func wholeValue(n int64) *value        { return &value{t: abstractInt, whole: n, fixed: true} }

func realValue(x float64, pos syntax.Pos) *value {
	checkFinite(x, pos)
	return &value{t: abstractFloat, real: x, fixed: true}
}

func checkFinite(x float64, pos syntax.Pos) {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		pos.Fail("this constant is %v; constants must be finite, so pass it in Vars if you mean it", x)
	}
}

func (l *lowerer) constant(t *typ, bits uint32) *value {
	return &value{t: t, ref: l.b.Const(t.ir(), uint64(bits)), fixed: true}
}

func (l *lowerer) truth(holds bool) *value {
	return &value{t: boolean, ref: l.b.Bool(holds), fixed: true}
}

func (l *lowerer) zero(t *typ) *value {
	return build(t, func(leaf *typ) *value { return l.constant(leaf, 0) })
}

// build makes a value of type t from its scalars, in order.
func build(t *typ, leaf func(*typ) *value) *value {
	if t.isScalar() {
		return leaf(t)
	}
	return compose(t, func(k int) *value { return build(t.part(k), leaf) })
}

func compose(t *typ, part func(k int) *value) *value {
	v := &value{t: t, parts: make([]*value, t.count)}
	for k := range v.parts {
		v.parts[k] = part(k)
	}
	return v
}

func vector(components []*value) *value {
	return &value{t: vectorOf(components[0].t, len(components)), parts: components}
}

func (v *value) leaves() []*value {
	if v.parts == nil {
		return []*value{v}
	}
	var all []*value
	for _, part := range v.parts {
		all = append(all, part.leaves()...)
	}
	return all
}

func (v *value) refs() (refs []ir.Ref) {
	for _, leaf := range v.leaves() {
		refs = append(refs, leaf.ref)
	}
	return refs
}

// mapLeaves returns v with each scalar replaced by another of its type.
func (v *value) mapLeaves(f func(*value) *value) *value {
	if v.parts == nil {
		return f(v)
	}
	return compose(v.t, func(k int) *value { return v.parts[k].mapLeaves(f) })
}

func allFixed(values ...*value) bool {
	for _, v := range values {
		if v.parts == nil && !v.fixed || !allFixed(v.parts...) {
			return false
		}
	}
	return true
}

// unfixed returns v as a run-time value. Its constants still fold.
func unfixed(v *value) *value {
	return v.mapLeaves(func(leaf *value) *value {
		plain := *leaf
		plain.fixed = false
		return &plain
	})
}

// derived marks result as a constant if its operands are.
func (l *lowerer) derived(result *value, pos syntax.Pos, operands ...*value) *value {
	if !allFixed(operands...) {
		return result
	}
	return result.mapLeaves(func(leaf *value) *value {
		if leaf.fixed {
			return leaf
		}
		bits, known := l.b.Constant(leaf.ref)
		if !known {
			return leaf
		}
		if leaf.t == f32 && !l.inPrelude {
			checkFinite(ir.Float.Value(bits), pos)
		}
		return l.constant(leaf.t, uint32(bits))
	})
}

// constantInteger returns the number in v, if v is a constant integer.
func (l *lowerer) constantInteger(v *value) (n int64, ok bool) {
	if !v.fixed || !v.t.isInteger() {
		return 0, false
	}
	if v.t == abstractInt {
		return v.whole, true
	}
	bits, _ := l.b.Constant(v.ref)
	if v.t == i32 {
		return int64(int32(bits)), true
	}
	return int64(bits), true
}

// convert applies the conversions that WGSL makes by itself.
func (l *lowerer) convert(v *value, to *typ, pos syntax.Pos) *value {
	switch {
	case !converts(v.t, to):
		pos.Fail("expected %s, found %s%s", to, v.t, conversionAdvice(v.t, to))
	case v.t.leaf() == to.leaf() || to.kind == pointerKind || to.leaf().predeclared:
		return v
	case v.parts != nil:
		return compose(to, func(k int) *value { return l.convert(v.parts[k], to.elem, pos) })
	case v.t == untyped:
		return v.typed(to)
	case to == untyped:
		return &value{t: untyped, typed: func(t *typ) *value { return l.convert(v, t, pos) }}
	case to == abstractFloat:
		return realValue(float64(v.whole), pos)
	case to == f32:
		x := l.convert(v, abstractFloat, pos).real
		if math.IsInf(float64(float32(x)), 0) {
			pos.Fail("%g does not fit in f32", x)
		}
		return l.constant(f32, math.Float32bits(float32(x)))
	case to == i32 && v.whole != int64(int32(v.whole)), to == u32 && v.whole != int64(uint32(v.whole)):
		pos.Fail("%d does not fit in %s", v.whole, to)
	}
	return l.constant(to, uint32(v.whole))
}

func conversionAdvice(from, to *typ) string {
	if from.isScalar() && to.isScalar() {
		return "; convert it with " + to.concrete().name + "(...)"
	}
	return ""
}

func (l *lowerer) concrete(v *value, pos syntax.Pos) *value { return l.convert(v, v.t.concrete(), pos) }

// unify converts the scalars of all values to one type.
func (l *lowerer) unify(what string, pos syntax.Pos, values ...*value) []*value {
	leaf := values[0].t.leaf()
	for _, v := range values {
		next := common(leaf, v.t.leaf())
		if next == nil {
			pos.Fail("`%s` cannot mix %s and %s%s", what, leaf, v.t.leaf(), mixingAdvice(leaf, v.t.leaf()))
		}
		leaf = next
	}
	unified := make([]*value, len(values))
	for k, v := range values {
		if leaf == untyped && !v.t.isScalar() {
			return l.unify(what, pos, append(values[:len(values):len(values)], l.zero(i32))...)[:len(values)]
		}
		unified[k] = l.convert(v, v.t.withLeaf(leaf), pos)
	}
	return unified
}

func mixingAdvice(a, b *typ) string {
	switch {
	case !a.isScalar() || !b.isScalar():
		return ""
	case a == abstractFloat && b.isInteger(), b == abstractFloat && a.isInteger():
		return "; write the number without its point, or convert the integer with f32(...)"
	}
	return "; convert one of them with f32(...), i32(...) or u32(...)"
}

// each applies f to scalars, or to the components of vectors. A scalar among vectors stands for all components.
func each(what string, pos syntax.Pos, args []*value, f func(args []*value) *value) *value {
	var shape *typ
	for _, arg := range args {
		switch {
		case !arg.t.hasComponents():
			pos.Fail("`%s` does not take %s", what, arg.t)
		case arg.t.isScalar():
		case shape != nil && shape.count != arg.t.count:
			pos.Fail("`%s` cannot mix %s and %s", what, shape, arg.t)
		default:
			shape = arg.t
		}
	}
	if shape == nil {
		return f(args)
	}
	results := make([]*value, shape.count)
	for k := range results {
		components := make([]*value, len(args))
		for n, arg := range args {
			components[n] = arg
			if arg.parts != nil {
				components[n] = arg.parts[k]
			}
		}
		results[k] = f(components)
	}
	return vector(results)
}

// zipLeaves combines the scalars in which two values of one type differ.
func zipLeaves(a, b *value, f func(a, b *value) *value) *value {
	switch {
	case a == b:
		return a
	case a.parts == nil:
		return f(a, b)
	}
	return compose(a.t, func(k int) *value { return zipLeaves(a.parts[k], b.parts[k], f) })
}

func (l *lowerer) choose(cond ir.Ref, yes, no *value) *value {
	return zipLeaves(yes, no, func(a, b *value) *value { return scalar(a.t, l.b.Select(cond, a.ref, b.ref)) })
}
