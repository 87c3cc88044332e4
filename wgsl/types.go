package wgsl

import (
	"fmt"
	"strings"

	"github.com/millrace-go/millrace/wgsl/internal/code"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// typ is a type inside the checker. There is one typ for each scalar, struct and cooperative matrix.
type typ struct {
	kind   typeKind
	name   string // of a scalar, a struct or a cooperative matrix
	elem   *typ   // a component, a column, an element, or what is pointed to
	count  int    // of parts
	fields []field
	space  code.Space // that a pointer to a variable points into
	shape  code.Shape // of a cooperative matrix
	// total is the number of scalars in a declared struct.
	total int
	// isMemoryOnly marks a struct with an atomic or an array without a size in it, which no value can be.
	isMemoryOnly bool
	// predeclared marks what frexp or modf gives. Each call makes a typ of its own.
	predeclared bool
	// fromGo marks an array or a struct of Go's, which matches any other by the types of its parts.
	fromGo bool
}

type field struct {
	name string
	t    *typ
	// isEmbedded marks a struct in one of Go's, whose fields are promoted.
	isEmbedded bool
}

type typeKind uint8

const (
	scalarKind typeKind = iota
	vectorKind
	matrixKind
	arrayKind
	structKind
	pointerKind // to a variable
	storageKind // a pointer into storage
	tableKind   // an array in storage
	atomicKind
	cooperativeKind
)

var (
	f32     = &typ{name: "f32"}
	i32     = &typ{name: "i32"}
	u32     = &typ{name: "u32"}
	boolean = &typ{name: "bool"}
	f64     = &typ{name: "f64"}
	// f16 is for shaders alone. A constant is held as an f32.
	f16 = &typ{name: "f16"}

	// The wide integers are scalars with two parts, which only the prelude can see.
	i64        = &typ{name: "i64", count: 2, fields: wideFields}
	u64        = &typ{name: "u64", count: 2, fields: wideFields}
	wideFields = []field{{name: "low", t: u32}, {name: "high", t: u32}}

	abstractInt   = &typ{name: "a whole number"}
	abstractFloat = &typ{name: "a float literal"}
	// untyped is known only at run time and waits for its context to give it a type.
	untyped = &typ{name: "a Go integer"}
	// untypedF32 is an f32, unless its context asks for f64.
	untypedF32 = &typ{name: "f32"}
	// untypedI32 is an i32, unless its context asks for another integer. So is 1 << n, or select(0, 1, c).
	untypedI32 = &typ{name: "i32"}

	scalarTypes = map[string]*typ{
		"f32": f32, "i32": i32, "u32": u32, "bool": boolean, "f64": f64, "i64": i64, "u64": u64, "f16": f16,
	}
)

func vectorOf(elem *typ, count int) *typ { return &typ{kind: vectorKind, elem: elem, count: count} }

func (t *typ) String() string {
	switch t.kind {
	case vectorKind:
		return fmt.Sprintf("vec%d<%s>", t.count, t.elem.concrete())
	case matrixKind:
		return fmt.Sprintf("mat%dx%d<%s>", t.count, t.elem.count, t.leaf())
	case arrayKind:
		return fmt.Sprintf("array<%s, %d>", t.elem.concrete(), t.count)
	case pointerKind:
		return fmt.Sprintf("ptr<%s, %s>", t.space, t.elem)
	case atomicKind:
		return fmt.Sprintf("atomic<%s>", t.elem)
	case storageKind:
		return fmt.Sprintf("ptr<storage, %s>", t.elem)
	case tableKind:
		return fmt.Sprintf("array<%s>", t.elem)
	}
	if t.name == "" {
		return "a struct of " + t.fieldTypes()
	}
	return t.name
}

func (t *typ) fieldTypes() string {
	var names []string
	for _, f := range t.fields {
		names = append(names, f.t.String())
	}
	return "(" + strings.Join(names, ", ") + ")"
}

func (t *typ) isScalar() bool   { return t.kind == scalarKind }
func (t *typ) isAbstract() bool { return t == abstractInt || t == abstractFloat }
func (t *typ) isFloat() bool {
	return t == f32 || t == f64 || t == f16 || t == abstractFloat || t == untypedF32
}
func (t *typ) isWide() bool     { return t == i64 || t == u64 }
func (t *typ) isUnsigned() bool { return t == u32 || t == u64 }
func (t *typ) isPointer() bool  { return t.kind == pointerKind || t.kind == storageKind }
func (t *typ) isList() bool {
	return t.kind == vectorKind || t.kind == matrixKind || t.kind == arrayKind
}

func (t *typ) isInteger() bool {
	return t.isUnsigned() || t == i64 || t.isScalar() && t.concrete() == i32
}

// waits reports whether t is a scalar whose type the context decides.
func (t *typ) waits() bool { return t.isScalar() && t.concrete() != t }

// takesEitherFloat reports whether t is made of floats whose width the context decides.
func (t *typ) takesEitherFloat() bool { return t.leaf() == abstractFloat || t.leaf() == untypedF32 }

// hasComponents reports whether operators and builtins apply to t.
func (t *typ) hasComponents() bool { return t.kind <= vectorKind }

func (t *typ) ir() ir.Type {
	switch t {
	case f32, f16:
		return ir.Float
	case f64:
		return ir.Double
	case boolean:
		return ir.Bool
	}
	return ir.Word
}

// bytes is the size of a concrete number, or of the components of a vector.
func (t *typ) bytes() int { return t.scalars() * codeScalars[t.leaf()].Size }

// canBeValue reports whether t is more than a type of memory.
func (t *typ) canBeValue() bool {
	leaf := t.leaf()
	return leaf.kind != tableKind && leaf.kind != atomicKind && !leaf.isMemoryOnly
}

func (t *typ) part(k int) *typ {
	if t.fields != nil {
		return t.fields[k].t
	}
	return t.elem
}

// leaf returns the scalar, struct or cooperative matrix that t is made of.
func (t *typ) leaf() *typ {
	for t.isList() {
		t = t.elem
	}
	return t
}

// withLeaf returns the type that has the shape of t and is made of leaf.
func (t *typ) withLeaf(leaf *typ) *typ {
	if !t.isList() {
		return leaf
	}
	return &typ{kind: t.kind, elem: t.elem.withLeaf(leaf), count: t.count}
}

// concrete returns the type that t takes where nothing asks for another.
func (t *typ) concrete() *typ {
	switch t.leaf() {
	case abstractInt, untyped, untypedI32:
		return t.withLeaf(i32)
	case abstractFloat, untypedF32:
		return t.withLeaf(f32)
	}
	return t
}

func (t *typ) scalars() int {
	switch t.kind {
	case scalarKind, pointerKind, storageKind, cooperativeKind:
		return 1
	case structKind:
		if t.total > 0 {
			return t.total
		}
		total := 0
		for _, f := range t.fields {
			total += f.t.scalars()
		}
		return total
	}
	return t.count * t.elem.scalars()
}
