package fuse

import (
	"math"
	"slices"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// The normal form of a term is a product, whose factors are told apart by what they change with.
// Nothing here looks inside a Pin.

// mostRoundings is how far a Term may be from its form.
const mostRoundings = 4

// scale is a uniform factor or divisor.
type scale struct {
	op ir.Op // FMul or FDiv
	by ir.Ref
}

// scaling is a node that is its operand times a uniform number.
type scaling struct {
	operand ir.Ref
	negates bool
	// scales has one element if the size changes, and else none.
	scales []scale
	rounds bool
}

func (e expression) scalingOf(r ir.Ref) (s scaling, ok bool) {
	n := &e.Nodes[r]
	x, y := n.Args[0], n.Args[1]
	switch {
	case n.Op == ir.FNeg:
		return scaling{operand: x, negates: true}, true
	case n.Op == ir.FAdd && e.isZero(y):
		return scaling{operand: x}, true
	case n.Op == ir.FSub && e.isZero(x):
		return scaling{operand: y, negates: true}, true
	case n.Op == ir.FMul && e.dependence[x] == uniform:
		x, y = y, x
	case n.Op != ir.FMul && n.Op != ir.FDiv || e.dependence[y] != uniform:
		return s, false
	}
	value, isConstant := e.constant(y)
	fraction, _ := math.Frexp(math.Abs(value))
	return scaling{operand: x, scales: []scale{{n.Op, y}}, rounds: !isConstant || fraction != 0.5}, true
}

// product is a value as a sign, times uniform scales, times factors that cannot be taken apart.
type product struct {
	isNegative bool
	scales     []scale
	factors    []ir.Ref
	roundings  int
	// keepsSides says that a value of one side is not taken apart.
	keepsSides bool
}

// multiply adds the factors of r to p. It gives up once they are too many.
func (e expression) multiply(p *product, r ir.Ref) {
	if p.roundings > mostRoundings {
		return
	}
	n, isMixed := &e.Nodes[r], e.dependence[r].isMixed()
	if s, ok := e.scalingOf(r); ok && (isMixed || !p.keepsSides) {
		p.isNegative, p.scales = p.isNegative != s.negates, append(p.scales, s.scales...)
		if s.rounds {
			p.roundings++
		}
		e.multiply(p, s.operand)
	} else if n.Op == ir.FMul && isMixed {
		p.roundings++
		e.multiply(p, n.Args[0])
		e.multiply(p, n.Args[1])
	} else {
		p.factors = append(p.factors, r)
	}
}

// form is a term as a contraction.
type form struct {
	// expression is the term as it is to be run.
	expression
	product
	kind ContractionKind
	// Each side is the product of some nodes.
	left, right []ir.Ref
	// negatesRight says that the term squares a sum.
	negatesRight bool
}

// formOf returns the form of a term, if it has one. A square that is multiplied out
// becomes that of a difference, and the sides of a difference are pinned.
func formOf(term expression) (f form, ok bool) {
	if len(term.Results) != 1 || !term.resultType().IsFloat() {
		return f, false
	}
	f.expression = term
	term.multiply(&f.product, term.Results[0])
	switch {
	case f.roundings > mostRoundings:
		return f, false
	case !slices.ContainsFunc(f.factors, func(r ir.Ref) bool { return term.dependence[r].isMixed() }):
		return f.asDotProduct()
	case len(f.factors) == 2:
		return f.asSquaredDifference()
	case len(f.factors) == 1:
		if square, ok := term.completingSquare(f.factors[0]); ok {
			return formOf(square)
		}
	}
	return f, false
}

func (f form) asDotProduct() (form, bool) {
	var all dependence
	for _, r := range f.factors {
		if all |= f.dependence[r]; f.dependence[r]&withColumns != 0 {
			f.right = append(f.right, r)
		} else {
			f.left = append(f.left, r)
		}
	}
	f.kind = DotProduct
	f.roundings += len(f.factors) - 2
	return f, all.isMixed() && f.roundings <= mostRoundings
}

// withWholeSides returns the form in which a scale stays with the side that it is applied to.
// The side then underflows and overflows just where it does in the term.
func (f form) withWholeSides() form {
	if f.kind != DotProduct {
		return f
	}
	whole := form{expression: f.expression, product: product{keepsSides: true}}
	f.multiply(&whole.product, f.Results[0])
	whole, _ = whole.asDotProduct() // it rounds no more often than f
	return whole
}

// isRegrouped reports whether the form multiplies data in another order than the term, and so leaves the
// range of floats elsewhere.
func (f form) isRegrouped() bool { return len(f.factors) > 2 }
