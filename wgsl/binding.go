package wgsl

import (
	"github.com/millrace-go/millrace/wgsl/internal/code"
	"github.com/millrace-go/millrace/wgsl/internal/syntax"
)

// Binding is a variable of a shader that the host gives. A struct that holds only an array without
// a size counts as that array.
type Binding struct {
	Name string
	// Declared is its type, for messages.
	Declared string
	// IsUniform says that it is a var<uniform>, and IsWritten that the shader stores to it or uses its atomics.
	IsUniform, IsWritten bool
	IsArray              bool
	// Count is the number of its elements: 1 unless it is an array, and 0 if a launch decides.
	Count int
	// Type is that of an element. An atomic counts as its integer, and an f16 as an f32.
	Type Type
	// Stride is the distance in bytes between elements.
	Stride int
	// Parts places each of Type.Parts() in an element.
	Parts []Placement

	variable *code.Variable
}

// Placement is where a part lies in an element.
type Placement struct {
	Offset int // in bytes
	// IsHalf says that it is an f16 there.
	IsHalf bool
}

// Matches reports whether the elements can be of a Go type. Structs match by the order and types of their fields.
func (b *Binding) Matches(element Type) bool { return converts(element.typ(), b.Type.typ()) }

// appendBinding adds the module's variable d, if it is one.
func (s *structured) appendBinding(bindings []Binding, d *syntax.Stmt) []Binding {
	declared, _ := s.privates.find(d.Name)
	v, t := s.roots[declared.value.pointee.variable], declared.value.t.elem
	switch {
	case v.Space == code.PushConstant:
		d.Pos.Fail("push constants are not supported; declare a var<uniform>")
	case v.Type.Holds(func(inner *code.Type) bool { return inner.Kind == code.AtomicOf && inner.Size == 8 }):
		d.Pos.Fail("an atomic holds a u32 or an i32")
	case !v.Space.IsShared():
		return bindings
	case t.kind == structKind && v.Type.IsUnsized() && t.count > 1:
		d.Pos.Fail("no Go type is like %s, which ends in an array without a size; give that a binding of its own", t)
	}
	b := Binding{Name: d.Name, Declared: t.String(), IsUniform: v.Space == code.Uniform, Count: 1, variable: v}
	s.out.Walk(func(in *code.Instruction) {
		b.IsWritten = b.IsWritten || in.Var == v && (in.Op == code.Store || in.Op == code.Atomic)
	})
	if t.kind == structKind && v.Type.IsUnsized() {
		t = t.part(0)
	}
	if b.IsArray = t.kind == arrayKind || t.kind == tableKind; b.IsArray {
		b.Count, t = t.count, t.elem
	}
	if t.scalars() > MaxScalars {
		d.Pos.Fail("an element can hold at most %d scalars, and %s has %d", MaxScalars, t, t.scalars())
	}
	laid := s.typeOf(t)
	b.Type, b.Stride, b.Parts = elementType(t), code.RoundUp(laid.Size, laid.Align), appendPlacements(nil, laid, 0)
	return append(bindings, b)
}

// elementType returns the type that Go gives for a t.
func elementType(t *typ) Type {
	switch {
	case t == f16:
		return F32
	case t.isScalar():
		return scalarType(t)
	case t.kind == atomicKind:
		return scalarType(t.elem)
	case t.isList():
		return ArrayOf(elementType(t.elem), t.count)
	}
	fields := make([]Field, t.count)
	for k, f := range t.fields {
		fields[k] = Field{Name: f.name, Type: elementType(f.t)}
	}
	return StructOf("", fields)
}

func appendPlacements(parts []Placement, t *code.Type, offset int) []Placement {
	switch {
	case t == code.I64 || t == code.U64:
		return append(parts, Placement{Offset: offset}, Placement{Offset: offset + 4})
	case t.IsScalar():
		return append(parts, Placement{Offset: offset, IsHalf: t == code.F16})
	}
	for k := range t.Count {
		parts = appendPlacements(parts, t.Part(k), offset+t.OffsetOf(k))
	}
	return parts
}
