package wgsl

import (
	"math"
	"slices"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// available returns a scalar type, unless the text cannot use it.
func (l *lowerer) available(t *typ, pos syntax.Pos) *typ {
	switch {
	case t != f16:
	case l.shader == nil:
		pos.Fail("f16 is not supported; use f32")
	default:
		l.shader.require("f16", "f16", pos)
	}
	return t
}

func isHalf(v *value) bool { return v.t.leaf() == f16 }

// nearestHalf rounds x to an f16, which may be infinite.
func nearestHalf(x float64) float64 {
	const digits, leastExponent, largest = 11, -13, 65504
	_, exponent := math.Frexp(x)
	unit := math.Ldexp(1, max(exponent, leastExponent)-digits)
	if x = math.RoundToEven(x/unit) * unit; math.Abs(x) > largest {
		return x * math.Inf(1)
	}
	return x
}

func (l *lowerer) half(x float64) *value { return l.constant(f16, ir.Float.Bits(nearestHalf(x))) }

// byWayOfF32 applies a builtin. If its arguments are f16, it works in f32 and rounds the result.
func (l *lowerer) byWayOfF32(name string, args []*value, pos syntax.Pos, apply func([]*value) *value) *value {
	if !slices.ContainsFunc(args, isHalf) {
		return apply(args)
	}
	castAll := func(v *value, to *typ) *value {
		return each(name, pos, []*value{v}, func(args []*value) *value { return l.cast(args[0], to, pos) })
	}
	wide := slices.Clone(args)
	for k, arg := range args {
		if leaf := arg.t.leaf(); leaf == f32 || leaf == f64 {
			pos.Fail("`%s` cannot mix f16 and %s", name, leaf)
		}
		if isHalf(arg) {
			wide[k] = castAll(arg, f32)
		}
	}
	result := apply(wide)
	if result.t.leaf().isFloat() {
		return castAll(result, f16)
	}
	return result
}
