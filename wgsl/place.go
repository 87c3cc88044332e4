package wgsl

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// place is a variable, or a part of one that a path of indices leads to.
type place struct {
	variable int
	path     []*value
}

// newVariable returns a pointer to a new variable.
func (l *lowerer) newVariable(v *value) *value {
	l.variables = append(l.variables, unfixed(v))
	return pointerTo(v.t, place{variable: len(l.variables) - 1})
}

func pointerTo(t *typ, p place) *value {
	return &value{t: &typ{kind: pointerKind, elem: t}, pointee: p}
}

// address returns a pointer to what e names.
func (l *lowerer) address(e *syntax.Expr) *value {
	o := l.accessArray(e)
	if o.inStorage {
		return storagePointer(o.value)
	}
	if _, name := l.givenName(e); name.Name != "" {
		e.Pos.Fail("`%s` is one value here, and `&` takes an array: a slice or a flow from Vars", name.Name)
	}
	return l.changeable(o, e)
}

// changeable returns the pointer in o, which e gave.
func (l *lowerer) changeable(o operand, e *syntax.Expr) *value {
	if o.isReference {
		return o.value
	}
	if o.inStorage {
		root(e).Pos.Fail(readOnly)
	}
	if name := root(e); name.Kind == syntax.Name && l.rootVariable(name) == noVariable {
		name.Pos.Fail("`%s` cannot be changed; declare it with var", name.Text)
	}
	e.Pos.Fail("this is not a variable or a part of one")
	return nil
}

func (l *lowerer) pointer(e *syntax.Expr) *value {
	v := l.expr(e)
	if !v.t.isPointer() {
		e.Pos.Fail("`*` needs a pointer, not %s; for a power, write pow(a, b)", v.t)
	}
	return v
}

func (l *lowerer) memberAddress(outer *value, k int) *value {
	return partAddress(outer, outer.t.elem.part(k), l.constant(u32, uint64(k)))
}

func partAddress(outer *value, t *typ, at *value) *value {
	return pointerTo(t, place{outer.pointee.variable, append(slices.Clip(outer.pointee.path), at)})
}

func (l *lowerer) load(p place) *value {
	v := l.variables[p.variable]
	for _, at := range p.path {
		v = l.element(v, at)
	}
	return v
}

func (l *lowerer) store(p place, v *value) {
	l.variables[p.variable] = l.replaced(l.variables[p.variable], p.path, unfixed(v))
}

// element returns a part of v. An index that is not known picks it by a tree of selects, bit by bit.
func (l *lowerer) element(v, at *value) *value {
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

func (l *lowerer) inRange(v, at *value, count int) *value {
	ok := l.b.Op(ir.ULt, at.ref, l.b.Word(uint32(count)))
	return v.mapLeaves(func(leaf *value) *value { return scalar(leaf.t, l.b.Require(leaf.ref, ok, ir.FaultIndex)) })
}

// replaced returns outer with v at the end of path.
func (l *lowerer) replaced(outer *value, path []*value, v *value) *value {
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

// root returns what e picks a part of, points into or is.
func root(e *syntax.Expr) *syntax.Expr {
	for e.Kind == syntax.Index || e.Kind == syntax.Member || e.Kind == syntax.Unary {
		e = e.Args[0]
	}
	return e
}
