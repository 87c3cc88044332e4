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
	op       string // an operator, a builtin or named
	operands []*value
	control  *value // the condition of a select, or the count of a shift
	apply    func(operands []*value) *value

	// Lets can share a formula many times over, so it is worked out once in each way.
	exact exact
	grown map[*typ]grown
}

// named is the op of a let, which leaves its operand as it is.
const named = "let"

// trait is a set of facts about the operations and the names in a formula.
type trait uint8

const (
	outgrows      trait = 1 << iota // a result can leave the range of the operands
	calculates                      // as outgrows, but by more than a shift
	mixes                           // as a hash does, whose user wants the low bits
	divides                         // so floats give another result than integers
	dependsOnSign                   // signed and unsigned integers give different bits
	isSigned                        // a cast takes it as signed, although the bits would be the same
	holdsU64                        // a name can be too large for an i64
)

// traits holds those of each operation. Any other has dependsOnSign.
var traits = map[string]trait{
	"+": outgrows | calculates, "-": outgrows | calculates, "*": outgrows | calculates | mixes,
	"/": outgrows | calculates | divides | dependsOnSign, "abs": outgrows | calculates | dependsOnSign,
	"<<": outgrows | mixes | isSigned, named: isSigned, "&": 0, "|": 0, "^": 0, "~": 0, "select": 0,
}

func (v *value) has(t trait) bool { return v.traits&t != 0 }

var (
	// growing operations move a result far when it wraps.
	growing = []string{"+", "-", "*"}
	// approximable operations give a good result from rounded operands.
	approximable = []string{"+", "-", "*", "/", "abs", "clamp", "max", "min", "select", "sign", named}
)

// deferralWork is what an operation that is put off counts for, so that there are no more of them than of nodes.
const deferralWork = maxWork / MaxNodes

// untypedForms holds the type of what is computed at run time from numbers without a type.
var untypedForms = map[*typ]*typ{
	abstractInt: untypedI32, untypedI32: untypedI32, abstractFloat: untypedF32, untypedF32: untypedF32,
}

// byContext puts off an operation until its result has a type.
func (l *lowerer) byContext(result *typ, pos syntax.Pos, operands []*value, as func(t *typ) *value) *value {
	l.spend(deferralWork, pos)
	return &value{t: result, fixed: allFixed(operands...), typed: oncePerType(as)}
}

func oncePerType(as func(t *typ) *value) func(t *typ) *value {
	results := map[*typ]*value{}
	return func(t *typ) *value {
		if results[t] == nil {
			results[t] = as(t)
		}
		return results[t]
	}
}

// deferred puts off an operation on Go integers. Its field typed gives a result that wraps.
func (l *lowerer) deferred(f *formula, pos syntax.Pos) *value {
	all, isListed := traits[f.op]
	if !isListed {
		all = dependsOnSign
	}
	f.operands, f.grown = slices.Clone(f.operands), map[*typ]grown{}
	for k, operand := range f.operands {
		f.operands[k] = l.convert(operand, untyped, pos)
		all |= f.operands[k].traits
	}
	v := l.byContext(untyped, pos, f.operands, func(t *typ) *value {
		typed := make([]*value, len(f.operands))
		for k, operand := range f.operands {
			typed[k] = operand.typed(t)
		}
		return f.apply(typed)
	})
	v.formula, v.traits = f, all
	return v
}

// defaultFloat returns the type of a float that is compared or cast with nothing to give it one.
func (l *lowerer) defaultFloat() *typ {
	if l.inExpression() && l.given.hasF64 {
		return f64
	}
	return f32
}

// castFormula converts the result of a formula, which is worked out on integers.
func (l *lowerer) castFormula(v *value, to *typ, pos syntax.Pos) *value {
	switch {
	case to.isFloat() && v.formula.op == named:
		return l.cast(v.formula.operands[0], to, pos)
	case to.isFloat():
		return l.grownValue(v, to, pos).rounded
	case to.isUnsigned() && !v.has(dependsOnSign|isSigned):
		return l.convert(v, to, pos)
	case to == u32 && v.has(mixes) && !v.has(dependsOnSign):
		return l.cast(v.typed(i32), to, pos)
	}
	return l.fitted(v, to, pos)
}

// signedLike returns the signed integer that is as wide as t.
func signedLike(t *typ) *typ {
	if t == f64 || t.isWide() {
		return i64
	}
	return i32
}

// grown is an integer that may have outgrown its type, as the product in f32(rows * columns) can.
type grown struct {
	wrapped, rounded *value
	fits             ir.Ref // where wrapped is the integer itself
}

func (l *lowerer) grownValue(v *value, float *typ, pos syntax.Pos) grown {
	f := v.formula
	if f == nil || !slices.Contains(approximable, f.op) {
		whole := l.fitted(v, signedLike(float), pos)
		return grown{whole, l.cast(whole, float, pos), l.b.Bool(true)}
	}
	if _, known := f.grown[float]; !known {
		f.grown[float] = l.grownResult(f, float, pos)
	}
	return f.grown[float]
}

func (l *lowerer) grownResult(f *formula, float *typ, pos syntax.Pos) grown {
	fits := l.b.Bool(true)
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
