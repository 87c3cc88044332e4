package wgsl

import (
	"fmt"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// typ is a type inside the checker. There is one typ for each scalar and each struct.
type typ struct {
	kind   typeKind
	name   string // of a scalar or a struct
	elem   *typ   // a component, a column, an element, or what is pointed to
	count  int    // of parts
	fields []field
	// predeclared marks what frexp or modf gives. Each call makes a typ of its own.
	predeclared bool
}

type field struct {
	name string
	t    *typ
}

type typeKind uint8

const (
	scalarKind typeKind = iota
	vectorKind
	matrixKind
	arrayKind
	structKind
	pointerKind
)

var (
	f32     = &typ{name: "f32"}
	i32     = &typ{name: "i32"}
	u32     = &typ{name: "u32"}
	boolean = &typ{name: "bool"}

	abstractInt   = &typ{name: "a whole number"}
	abstractFloat = &typ{name: "a float literal"}
	// untyped is known only at run time and waits for its context to give it a type.
	untyped = &typ{name: "a Go integer"}

	scalarTypes = map[string]*typ{"f32": f32, "i32": i32, "u32": u32, "bool": boolean}
)

func vectorOf(elem *typ, count int) *typ { return &typ{kind: vectorKind, elem: elem, count: count} }

func (t *typ) String() string {
	switch t.kind {
	case vectorKind:
		return fmt.Sprintf("vec%d<%s>", t.count, t.elem.concrete())
	case matrixKind:
		return fmt.Sprintf("mat%dx%d<f32>", t.count, t.elem.count)
	case arrayKind:
		return fmt.Sprintf("array<%s, %d>", t.elem.concrete(), t.count)
	case pointerKind:
		return fmt.Sprintf("ptr<function, %s>", t.elem)
	}
	return t.name
}

func (t *typ) isScalar() bool   { return t.kind == scalarKind }
func (t *typ) isAbstract() bool { return t == abstractInt || t == abstractFloat }
func (t *typ) isInteger() bool  { return t == i32 || t == u32 || t == abstractInt || t == untyped }
func (t *typ) isFloat() bool    { return t == f32 || t == abstractFloat }

// hasComponents reports whether operators and builtins apply to t.
func (t *typ) hasComponents() bool { return t.kind <= vectorKind }

func (t *typ) ir() ir.Type {
	switch t {
	case f32:
		return ir.Float
	case boolean:
		return ir.Bool
	}
	return ir.Word
}

func (t *typ) part(k int) *typ {
	if t.kind == structKind {
		return t.fields[k].t
	}
	return t.elem
}

// leaf returns the scalar or struct that t is made of.
func (t *typ) leaf() *typ {
	for t.elem != nil && t.kind != pointerKind {
		t = t.elem
	}
	return t
}

// withLeaf returns the type that has the shape of t and is made of leaf.
func (t *typ) withLeaf(leaf *typ) *typ {
	if t.elem == nil || t.kind == pointerKind {
		return leaf
	}
	return &typ{kind: t.kind, elem: t.elem.withLeaf(leaf), count: t.count}
}

// concrete returns the type that t takes where nothing asks for another.
func (t *typ) concrete() *typ {
	switch t.leaf() {
	case abstractInt, untyped:
		return t.withLeaf(i32)
	case abstractFloat:
		return t.withLeaf(f32)
	}
	return t
}

func (t *typ) scalars() int {
	switch t.kind {
	case scalarKind, pointerKind:
		return 1
	case structKind:
		total := 0
		for _, f := range t.fields {
			total += f.t.scalars()
		}
		return total
	}
	return t.count * t.elem.scalars()
}

// converts reports whether a value of one type becomes the other by itself.
func converts(from, to *typ) bool {
	switch {
	case from == to:
		return true
	case from.kind != to.kind || from.count != to.count:
		return false
	case from.predeclared:
		return from.name == to.name && converts(from.fields[0].t, to.fields[0].t)
	case from.elem != nil:
		return converts(from.elem, to.elem)
	case from == abstractInt:
		return to != boolean
	case from == untyped:
		return to == i32 || to == u32 || to == f32
	}
	return from == abstractFloat && to == f32
}

// common returns the type that both a and b convert to, or nil.
func common(a, b *typ) *typ {
	switch {
	case converts(a, b):
		return b
	case converts(b, a):
		return a
	case converts(a, f32) && converts(b, f32): // a Go integer and a float literal
		return f32
	}
	return nil
}
