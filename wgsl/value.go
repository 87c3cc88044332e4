package wgsl

import (
	"math"

	"github.com/millrace-go/millrace/wgsl/internal/code"
	"github.com/millrace-go/millrace/wgsl/internal/syntax"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// value is what an expression gives. It is immutable. Its type says which field is in use.
type value struct {
	t *typ
	// fixed marks a leaf that is made of literals and consts alone. Only such values raise const errors.
	fixed bool

	ref     ir.Ref
	node    *code.Instruction // in place of ref, for what a shader computes at run time
	whole   int64             // abstractInt
	real    float64           // abstractFloat
	typed   func(*typ) *value // untyped, untypedF32
	formula *formula          // untyped, unless it is a name or a literal
	traits  trait             // untyped
	isName  bool              // of a Go number by itself
	parts   []*value
	pointee place
	target  *value // of a pointer into storage
	table   *table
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

func (l *lowerer) constant(t *typ, bits uint64) *value {
	if t.isWide() {
		return compose(t, func(k int) *value { return l.constant(u32, uint64(uint32(bits>>(32*k)))) })
	}
	return &value{t: t, ref: l.b.Const(t.ir(), bits), fixed: true}
}

func (l *lowerer) truth(holds bool) *value {
	return &value{t: boolean, ref: l.b.Bool(holds), fixed: true}
}

// holds reports whether a constant bool is true.
func (l *lowerer) holds(cond *value) bool { return cond.ref == l.b.Bool(true) }

func (l *lowerer) zero(t *typ) *value {
	return build(t, func(leaf *typ) *value {
		if leaf.isCooperative() {
			return l.shader.filled(leaf, l.zero(leaf.elem))
		}
		return l.constant(leaf, 0)
	})
}

// build makes a value of type t from its leaves, in order: scalars, words of wide integers and cooperative matrices.
func build(t *typ, leaf func(*typ) *value) *value {
	if t.isScalar() && !t.isWide() || t.isCooperative() {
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

// components returns those of a vector, or a scalar itself.
func (v *value) components() []*value {
	if v.t.isScalar() {
		return []*value{v}
	}
	return v.parts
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

// mapLeaves returns v with each leaf replaced by another of its type.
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
		if !leaf.fixed {
			return leaf
		}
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
		if leaf.fixed || leaf.node != nil {
			return leaf
		}
		bits, known := l.b.Constant(leaf.ref)
		if !known {
			return leaf
		}
		if leaf.t.isFloat() && !l.inPrelude {
			checkFinite(leaf.t.ir().Value(bits), pos)
		}
		return l.constant(leaf.t, bits)
	})
}

// constantInteger returns the number in v, if v is a constant integer. A u64 wraps.
func (l *lowerer) constantInteger(v *value) (n int64, ok bool) {
	if !v.t.isInteger() || !allFixed(v) {
		return 0, false
	}
	if v.t == abstractInt {
		return v.whole, true
	}
	var bits uint64
	for k, ref := range v.refs() {
		word, _ := l.b.Constant(ref)
		bits |= word << (32 * k)
	}
	if v.t == i32 {
		return int64(int32(bits)), true
	}
	return int64(bits), true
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
			if !arg.t.isScalar() {
				components[n] = arg.parts[k]
			}
		}
		results[k] = f(components)
	}
	return vector(results)
}

// zipLeaves combines the leaves in which two values of one type differ.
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
