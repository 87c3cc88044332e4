package fuse

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/ir"
)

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
	if e.dependence[y]&withRows != 0 {
		d.left, d.right, d.isNegative = y, x, yIsNegative
	}
	return d, e.dependence[d.left]&withBoth == withRows && e.dependence[d.right]&withBoth == withColumns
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
