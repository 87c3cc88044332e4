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

// reach is the set of things that a value changes with.
type reach uint8

const (
	uniform     reach = 0
	withData    reach = 1 << (iota - 1) // it reads memory, or moves along the depth
	withRows                            // it belongs to the left side
	withColumns                         // it belongs to the right side
	withBoth    = withRows | withColumns
)

func reachOf(movesWithRows, movesWithColumns bool) reach {
	r := withData
	if movesWithRows {
		r |= withRows
	}
	if movesWithColumns {
		r |= withColumns
	}
	return r
}

func (r reach) isMixed() bool { return r&withBoth == withBoth }

// expression is a function with the reach of each node.
type expression struct {
	*ir.Func
	reach []reach
	// given holds that of each of its parameters, or of each of its inputs.
	given []reach
}

func newExpression(f *ir.Func, given []reach) expression {
	e := expression{f, make([]reach, len(f.Nodes)), given}
	for r, n := range f.Nodes {
		switch n.Op {
		case ir.Param, ir.Input:
			e.reach[r] = given[n.Imm]
		case ir.Gather:
			e.reach[r] = withData
		case ir.Var, ir.Loop: // so that no side or factor has a loop
			e.reach[r] = withBoth
		}
		f.Uses(ir.Ref(r), func(used ir.Ref) { e.reach[r] |= e.reach[used] })
	}
	return e
}

func (e expression) resultType() ir.Type { return e.Nodes[e.Results[0]].Type }

func (e expression) copyTo(b *ir.Builder, r ir.Ref) ir.Ref {
	return b.Copy(e.Func, []ir.Ref{r}, ir.Env{})[0]
}

// replacing returns the expression with new values for the results of some primitives.
func (e expression) replacing(old []ir.Ref, by func(b *ir.Builder, old ir.Ref) ir.Ref) expression {
	var b ir.Builder
	copies := b.Copy(e.Func, old, ir.Env{})
	results := b.Copy(e.Func, e.Results, ir.Env{Op: func(op ir.Op, args ...ir.Ref) ir.Ref {
		r := b.Op(op, args...)
		if slices.Contains(copies, r) {
			return by(&b, r)
		}
		return r
	}})
	return newExpression(b.Func(results...), e.given)
}

func (e expression) constant(r ir.Ref) (value float64, ok bool) {
	n := &e.Nodes[r]
	return n.Type.Value(n.Imm), n.Op == ir.Const
}

func (e expression) isZero(r ir.Ref) bool {
	value, ok := e.constant(r)
	return ok && value == 0
}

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
	case n.Op == ir.FMul && e.reach[x] == uniform:
		x, y = y, x
	case n.Op != ir.FMul && n.Op != ir.FDiv || e.reach[y] != uniform:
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
	n, isMixed := &e.Nodes[r], e.reach[r].isMixed()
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
	case !slices.ContainsFunc(f.factors, func(r ir.Ref) bool { return term.reach[r].isMixed() }):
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
	var all reach
	for _, r := range f.factors {
		if all |= f.reach[r]; f.reach[r]&withColumns != 0 {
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

func (f form) asSquaredDifference() (form, bool) {
	first, second := f.factors[0], f.factors[1]
	areSizes := f.Nodes[first].Op == ir.FAbs && f.Nodes[second].Op == ir.FAbs
	if areSizes {
		first, second = f.Nodes[first].Args[0], f.Nodes[second].Args[0]
	}
	a, isA := f.differenceOf(first)
	b, isB := f.differenceOf(second)
	f.roundings += 2
	if !isA || !isB || a.sides != b.sides || f.roundings > mostRoundings {
		return f, false
	}
	if f.mayFuse(a.left) || f.mayFuse(a.right) {
		return formOf(f.replacing([]ir.Ref{first, second}, pinOperands))
	}
	f.kind, f.left, f.right, f.negatesRight = SquaredDifference, []ir.Ref{a.left}, []ir.Ref{a.right}, a.isSum
	if !areSizes && a.isNegative != b.isNegative {
		f.isNegative = !f.isNegative
	}
	return f, true
}

// difference is ±(left − right), or ±(left + right).
type difference struct {
	sides
	isNegative bool
}

type sides struct {
	left, right ir.Ref
	isSum       bool
}

func (e expression) differenceOf(r ir.Ref) (d difference, ok bool) {
	n := &e.Nodes[r]
	if n.Op != ir.FAdd && n.Op != ir.FSub {
		return d, false
	}
	x, xIsNegative := e.unsigned(n.Args[0], false)
	y, yIsNegative := e.unsigned(n.Args[1], n.Op == ir.FSub)
	d = difference{sides{x, y, xIsNegative == yIsNegative}, xIsNegative}
	if e.reach[y]&withRows != 0 {
		d.left, d.right, d.isNegative = y, x, yIsNegative
	}
	return d, e.reach[d.left]&withBoth == withRows && e.reach[d.right]&withBoth == withColumns
}

// unsigned moves a negation from a node to its sign.
func (e expression) unsigned(r ir.Ref, isNegative bool) (ir.Ref, bool) {
	if n := &e.Nodes[r]; n.Op == ir.FNeg {
		return n.Args[0], !isNegative
	}
	return r, isNegative
}

// settled lists the operations whose results no compiler can fuse into a subtraction.
var settled = []ir.Op{
	ir.Param, ir.Input, ir.Gather, ir.Pin,
	ir.SToF, ir.UToF, ir.FromHalf, ir.FromBits, ir.SToD, ir.UToD, ir.Widen, ir.Join,
}

func (e expression) mayFuse(r ir.Ref) bool { return !slices.Contains(settled, e.Nodes[r].Op) }

func pinOperands(b *ir.Builder, r ir.Ref) ir.Ref {
	n := b.Node(r)
	return b.Op(n.Op, pinned(b, n.Args[0]), pinned(b, n.Args[1]))
}

func pinned(b *ir.Builder, r ir.Ref) ir.Ref {
	switch n := b.Node(r); {
	case n.Op == ir.FNeg:
		return b.Op(ir.FNeg, pinned(b, n.Args[0]))
	case slices.Contains(settled, n.Op):
		return r
	}
	return b.Op(ir.Pin, r)
}
