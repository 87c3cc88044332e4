package fuse

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// dependence is the set of things that a value changes with.
type dependence uint8

const (
	uniform     dependence = 0
	withData    dependence = 1 << (iota - 1) // it reads memory, or moves along the depth
	withRows                                 // it belongs to the left side
	withColumns                              // it belongs to the right side
	withBoth    = withRows | withColumns
)

func dependenceOf(movesWithRows, movesWithColumns bool) dependence {
	d := withData
	if movesWithRows {
		d |= withRows
	}
	if movesWithColumns {
		d |= withColumns
	}
	return d
}

func (d dependence) isMixed() bool { return d&withBoth == withBoth }

// expression is a function with the dependence of each node.
type expression struct {
	*ir.Func
	dependence []dependence
	// given holds that of each of its parameters, or of each of its inputs.
	given []dependence
}

func newExpression(f *ir.Func, given []dependence) expression {
	e := expression{f, make([]dependence, len(f.Nodes)), given}
	for r, n := range f.Nodes {
		switch n.Op {
		case ir.Param, ir.Input:
			e.dependence[r] = given[n.Imm]
		case ir.Gather:
			e.dependence[r] = withData
		case ir.Var, ir.Loop: // so that no side or factor has a loop
			e.dependence[r] = withBoth
		}
		f.Uses(ir.Ref(r), func(used ir.Ref) { e.dependence[r] |= e.dependence[used] })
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
