package wgsl

import (
	"math"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Where wrapping would be a silent error, a formula is worked out as the prelude's Exact.

// exactOperations holds the prelude's function for each operation that does not depend on the width of an integer.
var exactOperations = map[string]string{
	"+": "exactSum", "-": "exactDifference", "*": "exactProduct", "/": "exactQuotient", "%": "exactRemainder",
	"&": "exactAnd", "|": "exactOr", "^": "exactXor", "<<": "exactShiftLeft", ">>": "exactShiftRight",
	"abs": "exactAbs", "clamp": "exactClamp", "max": "exactMax", "min": "exactMin", "select": "exactSelect",
	"sign": "exactSign", "~": "exactComplement",
}

// exact is a value of the prelude's struct Exact.
type exact struct{ *value }

func (x exact) bits() *value { return x.parts[0] }
func (x exact) fits() ir.Ref { return x.parts[2].ref }

func (l *lowerer) callPrelude(name string, pos syntax.Pos, args ...*value) *value {
	return l.invoke(prelude(), prelude()[name], nil, args, pos)
}

// exactValue works out an integer that has no type yet.
func (l *lowerer) exactValue(v *value, pos syntax.Pos) exact {
	f := v.formula
	switch {
	case f == nil && v.has(holdsU64):
		return l.exactOf(l.convert(v, u64, pos), pos)
	case f == nil:
		return l.exactOf(l.convert(v, i64, pos), pos)
	case f.exact.value == nil:
		l.spend(1, pos)
		f.exact = l.exactResult(f, pos)
	}
	return f.exact
}

// exactOf takes an i64 or a u64.
func (l *lowerer) exactOf(v *value, pos syntax.Pos) exact {
	return exact{l.helper("exactOf", v.t, pos, v)}
}

func (l *lowerer) exactResult(f *formula, pos syntax.Pos) exact {
	if f.op == named {
		return l.exactValue(f.operands[0], pos)
	}
	args := make([]*value, len(f.operands))
	if exactOperations[f.op] == "" { // such as countLeadingZeros, which has no context here
		for k, operand := range f.operands {
			args[k] = l.convert(operand, i32, pos)
		}
		return l.exactOf(l.cast(f.apply(args), i64, pos), pos)
	}
	if last := f.operands[len(args)-1]; last.formula == nil && !last.isName {
		l.checkDivisor(f.op, l.convert(last, i64, pos), pos)
	}
	for k, operand := range f.operands {
		args[k] = l.exactValue(operand, pos).value
	}
	switch {
	case f.control != nil:
		args = append(args, f.control)
	case f.op == "-" && len(args) == 1:
		args = []*value{l.exactValue(wholeValue(0), pos).value, args[0]}
	}
	return exact{l.callPrelude(exactOperations[f.op], pos, args...)}
}

// fitted gives a Go integer the type t, with a fault in place of a result that has wrapped.
// As in a cast, an unsigned t takes the bits of a negative number of its width.
func (l *lowerer) fitted(v *value, t *typ, pos syntax.Pos) *value {
	mayPassI64 := v.has(holdsU64) && (v.formula != nil || t.isUnsigned())
	if !v.has(outgrows) && !mayPassI64 {
		return l.cast(v.typed(signedLike(t)), t, pos)
	}
	width := 8 * t.bytes()
	lowest, highest := int64(math.MinInt64)>>(64-width), uint64(math.MaxUint64)>>(64-width)
	if !t.isUnsigned() {
		highest /= 2
	}
	x := l.exactValue(v, pos)
	fits := l.callPrelude("exactFits", pos, x.value, wholeValue(lowest), l.constant(u64, highest))
	return l.requireFit(l.cast(x.bits(), t, pos), fits.ref)
}

func (l *lowerer) requireFit(v *value, fits ir.Ref) *value {
	l.given.mayOverflow = l.given.mayOverflow || fits != l.b.Bool(true)
	return v.mapLeaves(func(leaf *value) *value {
		return scalar(leaf.t, l.b.Require(leaf.ref, fits, ir.FaultOverflow))
	})
}

func (l *lowerer) compareExact(op string, a, b exact, pos syntax.Pos) *value {
	return l.binary(op, l.callPrelude("exactOrder", pos, a.value, b.value), wholeValue(0), pos)
}

// compareUntyped compares a Go integer with another number that has no type yet.
func (l *lowerer) compareUntyped(op string, a, b *value, pos syntax.Pos) *value {
	if common(a.t, b.t) == untyped {
		x, y := l.exactValue(a, pos), l.exactValue(b, pos)
		return l.requireFit(l.compareExact(op, x, y, pos), l.b.Op(ir.Both, x.fits(), y.fits()))
	}
	if b.t == untyped {
		return l.compareUntyped(mirrored[op], b, a, pos)
	}
	float := l.defaultFloat()
	limit := l.convert(b, float, pos)
	rounded := l.binary(op, l.convert(a, float, pos), limit, pos)
	if isRounded := float == f32 && b.t != abstractFloat && !b.isName; isRounded || a.has(divides) {
		return rounded
	}
	// An integer is compared with the whole part of the float, and only if those are equal does the rest decide.
	whole := l.cast(b, i64, pos)
	if b.t == abstractFloat {
		limit = l.convert(b, f64, pos) // a constant, which needs no f64 at run time
	}
	byRest := l.binary(op, l.cast(whole, limit.t, pos), limit, pos)
	x, y := l.exactValue(a, pos), l.exactOf(whole, pos)
	result := l.choose(l.compareExact("==", x, y, pos).ref, byRest, l.compareExact(op, x, y, pos))
	isInRange := l.binary("<", l.scalarBuiltin("abs", []*value{limit}, pos), realValue(0x1p63, pos), pos)
	return l.choose(l.b.Op(ir.Both, x.fits(), isInRange.ref), result, rounded)
}

// mirrored holds the comparison that takes its operands the other way round.
var mirrored = map[string]string{"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
