package wgsl

import (
	"github.com/millrace-go/millrace/wgsl/internal/syntax"
	"github.com/millrace-go/millrace/wgsl/ir"
)

var comparisons = map[string]bool{"==": true, "!=": true, "<": true, "<=": true, ">": true, ">=": true}

func isShift(op string) bool { return op == "<<" || op == ">>" }

func (l *lowerer) infix(e *syntax.Expr) *value {
	a, b := l.expr(e.Args[0]), l.expr(e.Args[1])
	if !isShift(e.Text) {
		checkMix(e, a, b)
	}
	return l.binary(e.Text, a, b, e.Pos)
}

func (l *lowerer) unary(e *syntax.Expr) *value {
	switch e.Text {
	case "&":
		return l.address(e.Args[0])
	case "*":
		return l.read(l.access(e), e.Pos)
	}
	return each(e.Text, e.Pos, []*value{l.expr(e.Args[0])}, func(args []*value) *value {
		return l.scalarUnary(e.Text, args[0], e.Pos)
	})
}

func (l *lowerer) scalarUnary(op string, v *value, pos syntax.Pos) *value {
	switch {
	case v.t == untyped && op != "!":
		apply := func(args []*value) *value { return l.scalarUnary(op, args[0], pos) }
		return l.deferred(&formula{op: op, operands: []*value{v}, apply: apply}, pos)
	case op == "!" && v.t == boolean:
		return l.derived(l.target.concreteUnary(op, v), pos, v)
	case op == "-" && v.t == abstractFloat:
		return realValue(-v.real, pos)
	case op == "-" && v.t == untypedF32, op != "!" && v.t == untypedI32:
		return l.byContext(v.t, pos, []*value{v}, func(t *typ) *value {
			return l.scalarUnary(op, l.convert(v, t, pos), pos)
		})
	case op == "-" && v.t.isFloat():
		return l.derived(l.target.concreteUnary(op, v), pos, v)
	case op == "-" && v.t.isUnsigned():
		pos.Fail("%s has no negative; convert it with %s(...), or write 0 - x to wrap", v.t, signedLike(v.t))
	case op == "-" && v.t.isInteger():
		return l.binary("-", wholeValue(0), v, pos)
	case op == "~" && v.t.isUnsigned():
		return l.binary("^", v, build(v.t, func(word *typ) *value { return l.constant(word, ir.True) }), pos)
	case op == "~" && v.t.isInteger():
		return l.binary("^", v, wholeValue(-1), pos)
	}
	pos.Fail("`%s` does not take %s", op, v.t)
	return nil
}

func (l *lowerer) binary(op string, a, b *value, pos syntax.Pos) *value {
	switch {
	case isShift(op):
		return each(op, pos, []*value{a, b}, func(args []*value) *value { return l.shift(op, args[0], args[1], pos) })
	case a.t.isCooperative() || b.t.isCooperative():
		return l.shader.cooperativeBinary(op, a, b, pos)
	case a.t.kind == matrixKind || b.t.kind == matrixKind:
		return l.matrixBinary(op, a, b, pos)
	case comparisons[op] && (a.t == untyped || b.t == untyped) && a.t.waits() && b.t.waits():
		return l.compareUntyped(op, a, b, pos)
	case op == "&" || op == "|" || op == "^":
		a, b = asMask(a, b.t), asMask(b, a.t)
	}
	return each(op, pos, l.unify(op, pos, a, b), func(args []*value) *value {
		return l.scalarBinary(op, args[0], args[1], pos)
	})
}

// asMask lets a Go integer that is made of shifts reach the sign bit of an i32, as in x & (1 << n).
func asMask(v *value, beside *typ) *value {
	if v.t == untyped && beside.leaf() == i32 && !v.has(calculates|holdsU64) {
		return v.typed(i32)
	}
	return v
}

// scalarBinary takes operands of one type.
func (l *lowerer) scalarBinary(op string, a, b *value, pos syntax.Pos) *value {
	switch {
	case a.t == untypedF32 && comparisons[op]:
		a, b = l.convert(a, l.defaultFloat(), pos), l.convert(b, l.defaultFloat(), pos)
	case a.t == untypedI32 && comparisons[op]:
		a, b = l.concrete(a, pos), l.concrete(b, pos)
	case a.t == untyped:
		apply := func(args []*value) *value { return l.scalarBinary(op, args[0], args[1], pos) }
		return l.deferred(&formula{op: op, operands: []*value{a, b}, apply: apply}, pos)
	case a.t == untypedF32 && realOperators[op] != nil, a.t == untypedI32:
		return l.byContext(a.t, pos, []*value{a, b}, func(t *typ) *value {
			return l.scalarBinary(op, l.convert(a, t, pos), l.convert(b, t, pos), pos)
		})
	}
	l.checkDivisor(op, b, pos)
	switch {
	case op == "^" && a.t.isFloat():
		pos.Fail("`^` is exclusive or, for integers; for a power, write pow(a, b)")
	case !operatorTakes(op, a.t):
		pos.Fail("`%s` does not take %s", op, a.t)
	case a.t.isAbstract():
		return l.abstractBinary(op, a, b, pos)
	}
	return l.derived(l.target.concreteBinary(op, a, b, pos), pos, a, b)
}

func (l *lowerer) checkDivisor(op string, divisor *value, pos syntax.Pos) {
	if n, known := l.constantInteger(divisor); known && n == 0 && (op == "/" || op == "%") {
		pos.Fail("division by a constant zero")
	}
}

// operatorTakes reports whether op, which is no shift, applies to two scalars of type t.
func operatorTakes(op string, t *typ) bool {
	switch {
	case t == boolean:
		return op == "&" || op == "|" || op == "==" || op == "!="
	case t.isFloat():
		return comparisons[op] || realOperators[op] != nil
	}
	return true
}

func (l *lowerer) shift(op string, v, count *value, pos syntax.Pos) *value {
	if !v.t.isInteger() {
		pos.Fail("`%s` does not take %s", op, v.t)
	}
	isOfGo := v.t == untyped || count.t == untyped && converts(v.t, untyped)
	count = l.convert(count, u32, pos)
	if isOfGo {
		apply := func(args []*value) *value { return l.shift(op, args[0], count, pos) }
		return l.deferred(&formula{op: op, operands: []*value{v}, control: count, apply: apply}, pos)
	}
	n, known := l.constantInteger(count)
	if v.t == abstractInt && known {
		return abstractShift(op, v.whole, n, pos)
	}
	if converts(v.t, untypedI32) {
		return l.byContext(untypedI32, pos, []*value{v, count}, func(t *typ) *value {
			return l.shift(op, l.convert(v, t, pos), count, pos)
		})
	}
	if width := int64(32 * len(v.leaves())); known && n >= width {
		pos.Fail("a constant shift must be by less than %d, not %d", width, n)
	}
	return l.derived(l.target.concreteBinary(op, v, count, pos), pos, v, count)
}

func (l *lowerer) matrixBinary(op string, a, b *value, pos syntax.Pos) *value {
	at, bt := a.t, b.t
	byColumn := func(m *value, column func(k int) *value) *value {
		product := compose(m.t, column)
		product.t = &typ{kind: matrixKind, count: m.t.count, elem: product.parts[0].t}
		return product
	}
	switch {
	case (op == "+" || op == "-") && converts(at, bt):
		return byColumn(a, func(k int) *value { return l.binary(op, a.parts[k], b.parts[k], pos) })
	case op != "*":
	case bt.isScalar():
		return byColumn(a, func(k int) *value { return l.binary(op, a.parts[k], b, pos) })
	case at.isScalar(), at.kind == matrixKind && bt.kind == matrixKind && at.count == bt.elem.count:
		return byColumn(b, func(k int) *value { return l.binary(op, a, b.parts[k], pos) })
	case bt.kind == vectorKind && at.count == bt.count:
		return l.sumOfProducts(a, b, pos)
	case at.kind == vectorKind && at.count == bt.elem.count:
		row := vectorOf(bt.leaf(), bt.count)
		return compose(row, func(k int) *value { return l.sumOfProducts(a, b.parts[k], pos) })
	}
	pos.Fail("`%s` does not take %s and %s", op, at, bt)
	return nil
}

func (l *lowerer) sumOfProducts(a, b *value, pos syntax.Pos) *value {
	sum := l.binary("*", a.parts[0], b.parts[0], pos)
	for k := 1; k < len(a.parts); k++ {
		sum = l.binary("+", sum, l.binary("*", a.parts[k], b.parts[k], pos), pos)
	}
	return sum
}
