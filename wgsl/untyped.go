package wgsl

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Work on Go integers waits until the context gives them a type. A cast is no such context.

// formula is how a Go integer is computed from others.
type formula struct {
	op       string // an operator or a builtin
	operands []*value
	apply    func(operands []*value) *value
}

var (
	// signless operations give the same bits in i32 and in u32.
	signless = []string{"+", "-", "*", "&", "|", "^", "~", "select"}
	// growing operations can leave the range of their operands.
	growing = []string{"+", "-", "*"}
	// approximable operations give a good result from rounded operands.
	approximable = []string{"+", "-", "*", "/", "abs", "clamp", "max", "min", "select", "sign"}
)

// deferred puts off an operation on Go integers.
func (l *lowerer) deferred(op string, pos syntax.Pos, operands []*value, apply func([]*value) *value) *value {
	return &value{t: untyped, formula: &formula{op, operands, apply}, typed: func(t *typ) *value {
		typed := make([]*value, len(operands))
		for k, operand := range operands {
			typed[k] = l.convert(operand, t, pos)
		}
		return apply(typed)
	}}
}

// castFormula converts the result of a formula, which is worked out on signed integers.
func (l *lowerer) castFormula(v *value, to *typ, pos syntax.Pos) *value {
	switch {
	case to == f32:
		return l.wideValue(v, pos).rounded
	case to == u32 && !dependsOnSign(v):
		return l.convert(v, u32, pos)
	}
	return l.cast(l.convert(v, i32, pos), to, pos)
}

func dependsOnSign(v *value) bool {
	f := v.formula
	return f != nil && (!slices.Contains(signless, f.op) || slices.ContainsFunc(f.operands, dependsOnSign))
}

// wide is an integer that may have outgrown i32, as the product in f32(rows * columns) can.
type wide struct {
	wrapped, rounded *value
	fits             ir.Ref // where wrapped is the integer itself
}

func (l *lowerer) wideValue(v *value, pos syntax.Pos) wide {
	f, fits := v.formula, l.b.Bool(true)
	if f == nil || !slices.Contains(approximable, f.op) {
		exact := l.convert(v, i32, pos)
		return wide{exact, l.cast(exact, f32, pos), fits}
	}
	var wrapped, rounded []*value
	for _, operand := range f.operands {
		w := l.wideValue(operand, pos)
		wrapped, rounded, fits = append(wrapped, w.wrapped), append(rounded, w.rounded), l.b.Op(ir.Both, fits, w.fits)
	}
	result, estimate := f.apply(wrapped), f.apply(rounded)
	converted := l.cast(result, f32, pos)
	if slices.Contains(growing, f.op) { // wrapping moves a result by 2^32 or more
		distance := l.b.Op(ir.FAbs, l.b.Op(ir.FSub, estimate.ref, converted.ref))
		fits = l.b.Op(ir.Both, fits, l.b.Op(ir.FLt, distance, l.b.Float(1<<31)))
	}
	if f.op == "/" {
		estimate = l.scalarBuiltin("trunc", []*value{estimate}, pos)
	}
	return wide{result, l.choose(fits, converted, estimate), fits}
}
