package ir

import (
	"math"
	"math/bits"
)

// simplify returns a simpler node with the value of the primitive n, if there
// is one. It may swap the operands of n. No rule changes the bits of a result.
func (b *Builder) simplify(p *Primitive, n *Node) (Ref, bool) {
	x, y := n.Args[0], n.Args[p.Arity-1]
	xBits, xKnown := b.Constant(x)
	yBits, yKnown := b.Constant(y)
	switch {
	case xKnown && yKnown:
		return b.Const(p.Out, p.Eval(xBits, yBits)), true
	case p.Arity == 1:
		return b.cancel(n.Op, x)
	case x == y && (n.Op == FEq || n.Op == FLe): // shader compilers take these to be true
		return b.Op(Not, b.Op(IsNaN, x)), true
	case n.Op == Join:
		low, high := b.Node(x), b.Node(y)
		return low.Args[0], low.Op == Low && high.Op == High && low.Args[0] == high.Args[0]
	case n.Op == ULt && xKnown:
		if b.bound(y, boundDepth) <= xBits {
			return b.Bool(false), true
		}
	case yKnown:
		return b.withConstant(n.Op, x, yBits)
	case xKnown && p.Commutes:
		n.Args[0], n.Args[1] = y, x
		return b.withConstant(n.Op, y, xBits)
	case n.Op == Either:
		return b.simplifyEither(x, y)
	case n.Op == Both && b.Node(x).Op == Not && b.Node(y).Op == Not: // a Select needs no Not at all
		return b.Op(Not, b.Op(Either, b.Node(x).Args[0], b.Node(y).Args[0])), true
	}
	return 0, false
}

// simplifyEither undoes what a chain of early exits builds: a || (!a && c) is a || c.
func (b *Builder) simplifyEither(x, y Ref) (Ref, bool) {
	negates := func(p, q Ref) bool { return b.Node(p) == Node{Op: Not, Type: Bool, Args: [3]Ref{q}} }
	switch second := b.Node(y); {
	case second.Op == Both && (negates(x, second.Args[0]) || negates(second.Args[0], x)):
		return b.Op(Either, x, second.Args[1]), true
	case second.Op == Not && b.Node(second.Args[0]).Op == Either && b.Node(second.Args[0]).Args[0] == x:
		return b.Op(Either, x, b.Op(Not, b.Node(second.Args[0]).Args[1])), true
	}
	return 0, false
}

var inverse = map[Op]Op{FNeg: FNeg, Not: Not, Bits: FromBits, FromBits: Bits, Narrow: Widen, Low: Join}

func (b *Builder) cancel(op Op, x Ref) (Ref, bool) {
	undone, ok := inverse[op]
	inner := b.Node(x)
	if op == Pin && (inner.Op == Pin || inner.Op == Input) {
		return x, true
	}
	if op == ToHalf && inner.Op == FromHalf && b.Node(inner.Args[0]).Op == ToHalf {
		return inner.Args[0], true
	}
	if op == High && inner.Op == Join {
		return inner.Args[1], true
	}
	return inner.Args[0], ok && inner.Op == undone
}

// neutral holds the second operand that leaves the first as it is.
var neutral = map[Op]uint64{
	FSub: 0,
	Add:  0, Sub: 0, Mul: 1, UDiv: 1, And: True, Or: 0, Xor: 0, Shl: 0, UShr: 0, SShr: 0,
	Both: True, Either: 0,
}

// absorbing holds the second operand that is the result, whatever the first.
var absorbing = map[Op]uint64{Mul: 0, MulHigh: 0, And: 0, Both: 0, Either: True}

func (b *Builder) withConstant(op Op, x Ref, c uint64) (Ref, bool) {
	t := b.Node(x).Type
	if want, ok := neutral[op]; ok && c == want {
		return x, true
	}
	if want, ok := absorbing[op]; ok && c == want {
		return b.Const(t, c), true
	}
	switch {
	case op == UDiv && bits.OnesCount64(c) == 1:
		return b.Op(UShr, x, b.Word(uint32(bits.TrailingZeros64(c)))), true
	case op == And && c&(c+1) == 0 && b.bound(x, boundDepth) <= c:
		return x, true
	case op == FMul && t.Value(c) == 1:
		return x, true
	case op == FDiv && hasExactReciprocal(t.Value(c)):
		return b.Op(FMul, x, b.Const(t, t.Bits(1/t.Value(c)))), true
	}
	return 0, false
}

// boundDepth keeps the search for a bound short.
const boundDepth = 3

// bound returns a number that a Word does not exceed. It spares narrow results their checks.
func (b *Builder) bound(r Ref, depth int) uint64 {
	n := b.Node(r)
	switch {
	case n.Op == Const:
		return n.Imm
	case n.Op == ToHalf:
		return math.MaxUint16
	case depth == 0:
	case n.Op == And || n.Op == UMin:
		return min(b.bound(n.Args[0], depth-1), b.bound(n.Args[1], depth-1))
	case n.Op == Select:
		return max(b.bound(n.Args[1], depth-1), b.bound(n.Args[2], depth-1))
	}
	return math.MaxUint32
}

func hasExactReciprocal(c float64) bool {
	fraction, _ := math.Frexp(math.Abs(c))
	return fraction == 0.5 && math.Abs(c) >= 0x1p-126 && math.Abs(c) <= 0x1p126
}

func (b *Builder) simplifySelect(cond, yes, no Ref) (Ref, bool) {
	isBool := b.Node(yes).Type == Bool
	switch {
	case yes == no || b.is(cond, True):
		return yes, true
	case b.is(cond, 0):
		return no, true
	case b.Node(cond).Op == Not:
		return b.Select(b.Node(cond).Args[0], no, yes), true
	case isBool && b.is(no, 0):
		return b.Op(Both, cond, yes), true
	case isBool && b.is(yes, True):
		return b.Op(Either, cond, no), true
	case isBool && b.is(yes, 0):
		return b.Op(Both, b.Op(Not, cond), no), true
	}
	return 0, false
}
