package wgsl

import (
	"math"
	"slices"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Work on Go numbers waits until the context gives them a type. For integers, a cast is no such context.

// formula is how a Go integer is computed from others.
type formula struct {
	op       string // an operator or a builtin
	operands []*value
	apply    func(operands []*value) *value
}

var (
	// signless operations give the same bits in signed and in unsigned integers.
	signless = []string{"+", "-", "*", "&", "|", "^", "~", "select"}
	// growing operations can leave the range of their operands.
	growing = []string{"+", "-", "*"}
	// approximable operations give a good result from rounded operands.
	approximable = []string{"+", "-", "*", "/", "abs", "clamp", "max", "min", "select", "sign"}
)

// deferralWork is what an operation that is put off counts for, so that there are no more of them than of nodes.
const deferralWork = maxWork / MaxNodes

// untypedForms holds the type of what is computed at run time from numbers without a type.
var untypedForms = map[*typ]*typ{
	abstractInt: untypedI32, untypedI32: untypedI32, abstractFloat: untypedF32, untypedF32: untypedF32,
}

// byContext puts off an operation whose result is an untypedF32 or an untypedI32.
func (l *lowerer) byContext(result *typ, pos syntax.Pos, operands []*value, as func(t *typ) *value) *value {
	l.spend(deferralWork, pos)
	results := map[*typ]*value{}
	return &value{t: result, fixed: allFixed(operands...), typed: func(t *typ) *value {
		if results[t] == nil {
			results[t] = as(t)
		}
		return results[t]
	}}
}

// deferred puts off an operation on Go integers.
func (l *lowerer) deferred(op string, pos syntax.Pos, operands []*value, apply func([]*value) *value) *value {
	l.spend(deferralWork, pos)
	return &value{t: untyped, formula: &formula{op, operands, apply}, typed: func(t *typ) *value {
		typed := make([]*value, len(operands))
		for k, operand := range operands {
			typed[k] = l.convert(operand, t, pos)
		}
		return apply(typed)
	}}
}

// castFormula converts the result of a formula, which is worked out on signed integers of the same width.
func (l *lowerer) castFormula(v *value, to *typ, pos syntax.Pos) *value {
	switch {
	case to.isFloat():
		return l.grownValue(v, to, pos).rounded
	case to.isUnsigned() && !dependsOnSign(v):
		return l.convert(v, to, pos)
	}
	return l.cast(l.convert(v, signedLike(to), pos), to, pos)
}

// signedLike returns the signed integer that is as wide as t.
func signedLike(t *typ) *typ {
	if t == f64 || t.isWide() {
		return i64
	}
	return i32
}

func dependsOnSign(v *value) bool {
	f := v.formula
	return f != nil && (!slices.Contains(signless, f.op) || slices.ContainsFunc(f.operands, dependsOnSign))
}

// grown is an integer that may have outgrown its type, as the product in f32(rows * columns) can.
type grown struct {
	wrapped, rounded *value
	fits             ir.Ref // where wrapped is the integer itself
}

func (l *lowerer) grownValue(v *value, float *typ, pos syntax.Pos) grown {
	f, fits := v.formula, l.b.Bool(true)
	if f == nil || !slices.Contains(approximable, f.op) {
		exact := l.convert(v, signedLike(float), pos)
		return grown{exact, l.cast(exact, float, pos), fits}
	}
	var wrapped, rounded []*value
	for _, operand := range f.operands {
		w := l.grownValue(operand, float, pos)
		wrapped, rounded, fits = append(wrapped, w.wrapped), append(rounded, w.rounded), l.b.Op(ir.Both, fits, w.fits)
	}
	result, estimate := f.apply(wrapped), f.apply(rounded)
	converted := l.cast(result, float, pos)
	if slices.Contains(growing, f.op) { // wrapping moves a result by twice the limit or more
		limit := l.b.Const(float.ir(), float.ir().Bits(math.Ldexp(1, 32*float.ir().Words()-1)))
		distance := l.b.Op(ir.FAbs, l.b.Op(ir.FSub, estimate.ref, converted.ref))
		fits = l.b.Op(ir.Both, fits, l.b.Op(ir.FLt, distance, limit))
	}
	if f.op == "/" {
		estimate = l.scalarBuiltin("trunc", []*value{estimate}, pos)
	}
	return grown{result, l.choose(fits, converted, estimate), fits}
}
