package wgsl

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/internal/code"
	"github.com/millrace-go/millrace/wgsl/internal/syntax"
)

// place is a variable, or a part of one that a path of indices leads to.
type place struct {
	variable int
	path     []*value
}

func pointerTo(space code.Space, t *typ, p place) *value {
	return &value{t: &typ{kind: pointerKind, space: space, elem: t}, pointee: p}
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
	return pointerTo(outer.t.space, t, place{outer.pointee.variable, append(slices.Clip(outer.pointee.path), at)})
}

// root returns what e picks a part of, points into or is.
func root(e *syntax.Expr) *syntax.Expr {
	for e.Kind == syntax.Index || e.Kind == syntax.Member || e.Kind == syntax.Unary {
		e = e.Args[0]
	}
	return e
}
