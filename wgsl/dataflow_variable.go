package wgsl

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/internal/code"
	"github.com/millrace-go/millrace/wgsl/internal/syntax"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// In data flow a variable is its present value, and a store makes a new one.

// newVariable returns a pointer to a new variable.
func (l dataFlow) newVariable(v *value) *value {
	l.variables = append(l.variables, unfixed(v))
	return pointerTo(code.Local, v.t, place{variable: len(l.variables) - 1})
}

func (l dataFlow) load(p place, _ syntax.Pos) *value {
	v := l.variables[p.variable]
	for _, at := range p.path {
		v = l.element(v, at)
	}
	return v
}

func (l dataFlow) store(p place, v *value, _ syntax.Pos) {
	l.variables[p.variable] = l.replaced(l.variables[p.variable], p.path, unfixed(v))
}

// element returns a part of v. An index that is not known picks it by a tree of selects, bit by bit.
func (l dataFlow) element(v, at *value) *value {
	if k, known := l.b.Constant(at.ref); known && int64(k) < int64(len(v.parts)) {
		if at.fixed {
			return v.parts[k]
		}
		return unfixed(v.parts[k])
	}
	candidates := v.parts
	for bit := uint32(1); len(candidates) > 1; bit *= 2 {
		even := l.b.Op(ir.Eq, l.b.Op(ir.And, at.ref, l.b.Word(bit)), l.b.Word(0))
		var winners []*value
		for pair := range slices.Chunk(candidates, 2) {
			winners = append(winners, l.choose(even, pair[0], pair[len(pair)-1]))
		}
		candidates = winners
	}
	return l.inRange(candidates[0], at, len(v.parts))
}

func (l dataFlow) inRange(v, at *value, count int) *value {
	ok := l.b.Op(ir.ULt, at.ref, l.b.Word(uint32(count)))
	return v.mapLeaves(func(leaf *value) *value { return scalar(leaf.t, l.b.Require(leaf.ref, ok, ir.FaultIndex)) })
}

// replaced returns outer with v at the end of path.
func (l dataFlow) replaced(outer *value, path []*value, v *value) *value {
	if len(path) == 0 {
		return v
	}
	at := path[0]
	l.work += len(outer.parts)
	if k, known := l.b.Constant(at.ref); known && int64(k) < int64(len(outer.parts)) {
		parts := slices.Clone(outer.parts)
		parts[k] = l.replaced(parts[k], path[1:], v)
		return &value{t: outer.t, parts: parts}
	}
	updated := compose(outer.t, func(k int) *value {
		here := l.b.Op(ir.Eq, at.ref, l.b.Word(uint32(k)))
		return l.choose(here, l.replaced(outer.parts[k], path[1:], v), outer.parts[k])
	})
	return l.inRange(updated, at, len(outer.parts))
}

const noVariable = -1

// pointsTo returns the variable in scope that e is a pointer into, going by its syntax alone.
func (l *lowerer) pointsTo(e *syntax.Expr) int {
	l.work++
	if b, _ := l.scope.find(e.Text); e.Kind == syntax.Name && !b.isVar || e.Kind == syntax.Unary && e.Text == "&" {
		return l.rootVariable(e)
	}
	return noVariable
}

// rootVariable returns the variable in scope that e is a part of or points into.
func (l *lowerer) rootVariable(e *syntax.Expr) int {
	if b, _ := l.scope.find(root(e).Text); b.value != nil && b.value.t.kind == pointerKind {
		return b.value.pointee.variable
	}
	return noVariable
}
