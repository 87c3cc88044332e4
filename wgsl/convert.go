package wgsl

import (
	"fmt"
	"math"
	"slices"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
)

// converts reports whether a value of one type becomes the other by itself.
func converts(from, to *typ) bool {
	switch {
	case from == to:
		return true
	case from.isScalar() && to.isScalar():
		return scalarConverts(from, to)
	case from.count != to.count || from.space != to.space || from.isCooperative():
		return false
	case from.kind == structKind && to.kind == structKind:
		fieldConverts := func(a, b field) bool { return converts(a.t, b.t) }
		return structsMayMatch(from, to) && slices.EqualFunc(from.fields, to.fields, fieldConverts) &&
			misplacedField(from, to) == ""
	case from.kind == to.kind, from.isList() && to.isList() && (from.fromGo || to.fromGo):
		return converts(from.elem, to.elem)
	}
	return false
}

func scalarConverts(from, to *typ) bool {
	switch from {
	case abstractInt:
		return to != boolean
	case untyped:
		return to != boolean && to != untypedI32 && !to.isAbstract()
	case untypedI32:
		return to == i32 || to == u32 || to.isWide() || to == untyped
	case abstractFloat, untypedF32:
		return to.isFloat() && !to.isAbstract()
	}
	return false
}

// structsMayMatch reports whether two structs are the same if their fields have the same types.
func structsMayMatch(a, b *typ) bool {
	switch {
	case a.predeclared || b.predeclared:
		return a.name == b.name
	case a.fromGo && b.fromGo:
		return a.name == "" || b.name == ""
	}
	return a.fromGo || b.fromGo
}

// common returns the type that both a and b convert to, or nil.
func common(a, b *typ) *typ {
	switch {
	case converts(a, b):
		return b
	case converts(b, a):
		return a
	case converts(a, untypedF32) && converts(b, untypedF32): // a Go integer and a float literal
		return untypedF32
	}
	return nil
}

// convert applies the conversions that WGSL makes by itself.
func (l *lowerer) convert(v *value, to *typ, pos syntax.Pos) *value {
	switch {
	case !converts(v.t, to):
		pos.Fail("expected %s, found %s%s", to, v.t, conversionAdvice(v.t, to))
	case v.t == to || to.kind == pointerKind:
		return v
	case to.kind == storageKind:
		return storagePointer(l.convert(v.target, to.elem, pos))
	case to.kind == tableKind:
		return &value{t: to, table: v.table}
	case v.t.leaf() == to.leaf() && !v.t.fromGo && !to.fromGo:
		return v
	case v.parts != nil:
		return compose(to, func(k int) *value { return l.convert(v.parts[k], to.part(k), pos) })
	case to == untyped || to == untypedF32 || to == untypedI32:
		typed := func(t *typ) *value { return l.convert(v, t, pos) }
		waiting := &value{t: to, typed: typed, fixed: v.fixed && to == untypedF32}
		if v.t == untypedI32 {
			waiting.traits = isSigned | mixes // as a shift, which it may be
		}
		return waiting
	case v.t == untypedF32 && to == f16:
		return l.cast(l.convert(v, f32, pos), f16, pos)
	case v.t == untypedF32 && !v.fixed:
		return unfixed(v.typed(to))
	case v.t == untyped && to == i32:
		return l.fitted(v, to, pos)
	case v.typed != nil:
		return v.typed(to)
	}
	return l.literalAs(v, to, pos)
}

// literalAs converts an abstract number.
func (l *lowerer) literalAs(v *value, to *typ, pos syntax.Pos) *value {
	n, x := v.whole, v.real
	switch {
	case to == f32 && v.t == abstractInt:
		x = float64(float32(n)) // by way of a float64 it would be rounded twice
	case v.t == abstractInt:
		x = float64(n)
	}
	switch {
	case to == abstractFloat:
		return realValue(x, pos)
	case to == f32 && math.IsInf(float64(float32(x)), 0):
		pos.Fail("%g does not fit in f32", x)
	case to == f16 && math.IsInf(nearestHalf(x), 0):
		pos.Fail("%g does not fit in f16", x)
	case to == f16:
		return l.half(x)
	case to.isFloat():
		return l.constant(to, to.ir().Bits(x))
	case to == i32 && n != int64(int32(n)):
		pos.Fail("%d does not fit in i32; as an i64 it is %[1]dli", n)
	case to == u32 && n != int64(uint32(n)), to == u64 && n < 0:
		pos.Fail("%d does not fit in %s", n, to)
	case !to.isWide():
		return l.constant(to, uint64(uint32(n)))
	}
	return l.constant(to, uint64(n))
}

// widens reports whether a cast comes too late for a result that has outgrown its type.
func widens(from, to *typ) bool {
	from, to = from.leaf().concrete(), to.leaf().concrete()
	return (from == i32 || from == u32) && (to.isWide() || to.isFloat()) || from == f32 && to == f64
}

// wrapWarning follows the advice to cast a value that may be the result of arithmetic.
func wrapWarning(from, to *typ) string {
	if from.leaf().isInteger() && widens(from, to) {
		return ", operand by operand where arithmetic could wrap"
	}
	return ""
}

func conversionAdvice(from, to *typ) string {
	if advice := orderAdvice(from, to); advice != "" {
		return advice
	}
	switch {
	case from.kind == storageKind && to.kind == storageKind && from.elem.kind == tableKind && to.elem.kind == tableKind:
		if from.elem.elem.isScalar() && to.elem.elem.isScalar() {
			return "; convert the elements with flow.As, or change the type of the parameter"
		}
		return "; convert the elements with flow.MapTo, or change the type of the parameter"
	case from.hasComponents() && from.kind == to.kind && (from.isScalar() || from.count == to.count):
		return fmt.Sprintf("; convert it with %s(...)%s", to.concrete(), wrapWarning(from, to))
	case to.kind == storageKind && !from.isPointer():
		return "; pass a slice or a flow from Vars as &name"
	case from.kind != structKind || to.kind != structKind:
		return ""
	case structsMayMatch(from, to):
		return fmt.Sprintf("; the fields must be %s, not %s", to.fieldTypes(), from.fieldTypes())
	}
	return "; they are different structs, so construct one from the fields of the other"
}

func (l *lowerer) concrete(v *value, pos syntax.Pos) *value { return l.convert(v, v.t.concrete(), pos) }

// unify converts the scalars of all values to one type.
func (l *lowerer) unify(what string, pos syntax.Pos, values ...*value) []*value {
	leaf := values[0].t.leaf()
	for _, v := range values {
		next := common(leaf, v.t.leaf())
		if next == nil {
			failMix(what, pos, mixed{v.t.withLeaf(leaf), unspelled}, mixed{v.t, unspelled})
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

// mixed is an operand whose type does not go with that of another.
type mixed struct {
	t    *typ
	text string
}

// checkMix refuses the values of the operands of e unless they have a type in common.
func checkMix(e *syntax.Expr, values ...*value) {
	for k, b := range values {
		for n, a := range values[:k] {
			if common(a.t.leaf(), b.t.leaf()) == nil {
				failMix(e.Text, e.Pos, mixed{a.t, spelled(e.Args[n])}, mixed{b.t, spelled(e.Args[k])})
			}
		}
	}
}

// castOrder lists the scalars so that it is the earlier of two that is best cast to the later.
var castOrder = []*typ{
	boolean, abstractInt, untyped, u32, untypedI32, i32, u64, i64, abstractFloat, untypedF32, f16, f32, f64,
}

func failMix(what string, pos syntax.Pos, a, b mixed) {
	message := fmt.Sprintf("`%s` cannot mix %s and %s", what, a.t.leaf(), b.t.leaf())
	if slices.Index(castOrder, a.t.leaf()) > slices.Index(castOrder, b.t.leaf()) {
		a, b = b, a
	}
	to := b.t.leaf().concrete()
	if a.t.leaf().isWide() && b.t.leaf() != f32 && to == f32 { // nothing asks for f32, which would lose digits
		to = f64
	}
	cast := fmt.Sprintf("%s(%s)", a.t.withLeaf(to), a.text)
	switch {
	case !a.t.hasComponents() || !b.t.hasComponents():
		pos.Fail("%s", message)
	case b.t.leaf() == abstractFloat && a.t.leaf().isInteger():
		pos.Fail("%s; write the number without its point, or write %s", message, cast)
	case a.text == unspelled:
		pos.Fail("%s; convert the %s with %s%s", message, a.t, cast, wrapWarning(a.t, to))
	}
	pos.Fail("%s; write %s", message, cast)
}

const unspelled = "..."

// spelled returns the text of e, if it is a name or picks a part of one.
func spelled(e *syntax.Expr) string {
	const mostPicks = 8
	picks := ""
	for range mostPicks {
		switch e.Kind {
		case syntax.Name, syntax.Number:
			return e.Text + picks
		case syntax.Member:
			picks = "." + e.Text + picks
		case syntax.Index:
			picks = "[" + spelled(e.Args[1]) + "]" + picks
		default:
			return unspelled
		}
		e = e.Args[0]
	}
	return unspelled
}
