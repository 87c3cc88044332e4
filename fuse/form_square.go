package fuse

import (
	"maps"
	"math"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// quadratic holds the coefficient of each product of powers of the two sides.
type quadratic map[powers]float64

type powers struct{ left, right int }

// expansion multiplies out an expression of constants and of one value from each side.
type expansion struct {
	expression
	values map[dependence]ir.Ref // by side
	known  map[ir.Ref]quadratic
	failed bool
}

// completingSquare returns e with c × (left ± right)² in place of a sum that is this, multiplied out.
func (e expression) completingSquare(sum ir.Ref) (expression, bool) {
	x := expansion{expression: e, values: map[dependence]ir.Ref{}, known: map[ir.Ref]quadratic{}}
	q := x.expand(sum)
	c, cross := q[powers{left: 2}], q[powers{left: 1, right: 1}]
	isSquare := len(q) == 3 && q[powers{right: 2}] == c && math.Abs(cross) == math.Abs(2*c)
	if x.failed || !isSquare || max(math.Abs(c), 1/math.Abs(c)) > mostStretch {
		return e, false
	}
	op, t := ir.FSub, e.resultType()
	if cross == 2*c {
		op = ir.FAdd
	}
	return e.replacing([]ir.Ref{sum}, func(b *ir.Builder, _ ir.Ref) ir.Ref {
		d := b.Op(op, e.copyTo(b, x.values[withRows]), e.copyTo(b, x.values[withColumns]))
		return b.Op(ir.FMul, b.Op(ir.FMul, d, b.Const(t, t.Bits(c))), d)
	}), true
}

func (x *expansion) expand(r ir.Ref) quadratic {
	q, ok := x.known[r]
	if !ok {
		q = x.compute(r)
		x.known[r] = q
	}
	return q
}

func (x *expansion) compute(r ir.Ref) quadratic {
	n, isMixed := &x.Nodes[r], x.dependence[r].isMixed()
	switch {
	case n.Op == ir.Const:
		return quadratic{{}: n.Type.Value(n.Imm)}
	case n.Op == ir.FNeg:
		return quadratic{}.plus(-1, x.expand(n.Args[0]))
	case n.Op == ir.FMul:
		return x.times(x.expand(n.Args[0]), x.expand(n.Args[1]))
	case n.Op == ir.FAdd && isMixed:
		return x.expand(n.Args[0]).plus(1, x.expand(n.Args[1]))
	case n.Op == ir.FSub && isMixed:
		return x.expand(n.Args[0]).plus(-1, x.expand(n.Args[1]))
	}
	side := x.dependence[r] & withBoth
	if _, isTaken := x.values[side]; isTaken || isMixed || side == 0 {
		x.failed = true
	}
	if x.values[side] = r; side == withRows {
		return quadratic{{left: 1}: 1}
	}
	return quadratic{{right: 1}: 1}
}

// plus returns q + factor × other.
func (q quadratic) plus(factor float64, other quadratic) quadratic {
	sum := quadratic{}
	maps.Copy(sum, q)
	for p, c := range other {
		sum[p] += factor * c
	}
	maps.DeleteFunc(sum, func(_ powers, c float64) bool { return c == 0 })
	return sum
}

func (x *expansion) times(a, b quadratic) quadratic {
	q := quadratic{}
	for p, c := range a {
		for other, d := range b {
			q[powers{p.left + other.left, p.right + other.right}] += c * d
			x.failed = x.failed || p.left+other.left+p.right+other.right > 2
		}
	}
	if x.failed { // so that powers of powers do not grow
		return nil
	}
	return q
}
