package wgsl

import (
	"fmt"
	"math/bits"

	"github.com/millrace-go/millrace/wgsl/internal/code"
	"github.com/millrace-go/millrace/wgsl/internal/syntax"
)

var codeScalars = map[*typ]*code.Type{
	boolean: code.Bool, u32: code.U32, i32: code.I32, u64: code.U64, i64: code.I64,
	f16: code.F16, f32: code.F32, f64: code.F64,
}

// typeCache holds the one [code.Type] for each type of a shader.
type typeCache struct {
	lists map[listKey]*code.Type
	// named holds the structs and the cooperative matrices.
	named map[*typ]*code.Type
	// layouts holds the structs by the types and offsets of their fields.
	layouts map[string]*code.Type
	// cooperatives holds the one typ for each cooperative matrix.
	cooperatives map[code.Shape]*typ
}

type listKey struct {
	kind  code.Kind
	elem  *code.Type
	count int
}

func newTypeCache() typeCache {
	return typeCache{
		lists: map[listKey]*code.Type{}, named: map[*typ]*code.Type{}, layouts: map[string]*code.Type{},
		cooperatives: map[code.Shape]*typ{},
	}
}

// typeOf takes a concrete type that is no pointer.
func (s *structured) typeOf(t *typ) *code.Type {
	switch t.kind {
	case scalarKind:
		return codeScalars[t]
	case vectorKind:
		return s.listType(listKey{code.Vector, s.typeOf(t.elem), t.count})
	case atomicKind:
		return s.listType(listKey{code.AtomicOf, s.typeOf(t.elem), 1})
	case structKind:
		if s.named[t] == nil {
			s.layOut(t, nil)
		}
		return s.named[t]
	case cooperativeKind:
		if elem := s.typeOf(t.elem); s.named[t] == nil { // an invocation has at least one element
			s.named[t] = &code.Type{Kind: code.Matrix, Elem: elem, Shape: t.shape, Size: elem.Size, Align: elem.Align}
		}
		return s.named[t]
	}
	return s.listType(listKey{code.Array, s.typeOf(t.elem), t.count})
}

func (s *structured) wordPair() *code.Type { return s.listType(listKey{code.Vector, code.U32, 2}) }

func (s *structured) listType(key listKey) *code.Type {
	t := s.lists[key]
	if t == nil {
		t = &code.Type{Kind: key.kind, Elem: key.elem, Count: key.count, Align: key.elem.Align}
		t.Size = key.count * t.Stride()
		if key.kind == code.Vector {
			t.Align *= code.RoundUp(key.count, 2)
		}
		s.lists[key] = t
	}
	return t
}

// layOut places the fields of a struct. One that is predeclared has no declarations of them.
func (s *structured) layOut(t *typ, declared []*syntax.Stmt) {
	laid := &code.Type{Kind: code.Struct, Count: t.count, Align: 1}
	var key []byte
	for k, f := range t.fields {
		held := s.typeOf(f.t)
		align, size := held.Align, held.Size
		if declared != nil {
			align, size = s.alignment(declared[k], held), s.paddedSize(declared[k], held)
		}
		offset := code.RoundUp(laid.Size, align)
		laid.Fields = append(laid.Fields, code.Field{Type: held, Offset: offset})
		laid.Size, laid.Align = offset+size, max(laid.Align, align)
		key = fmt.Appendf(key, "%p %d %d,", held, align, size)
	}
	laid.Size = code.RoundUp(laid.Size, laid.Align)
	if s.layouts[string(key)] == nil {
		s.layouts[string(key)] = laid
	}
	s.named[t] = s.layouts[string(key)]
}

func (s *structured) alignment(field *syntax.Stmt, t *code.Type) int {
	a := field.Attribute("align")
	if a == nil {
		return t.Align
	}
	n := s.attributeNumber(a)
	if n < t.Align || bits.OnesCount(uint(n)) != 1 {
		a.Pos.Fail("this @align must be a power of two, and at least %d", t.Align)
	}
	return n
}

func (s *structured) paddedSize(field *syntax.Stmt, t *code.Type) int {
	a := field.Attribute("size")
	if a == nil {
		return t.Size
	}
	n := s.attributeNumber(a)
	switch {
	case t.IsUnsized():
		a.Pos.Fail("an array without a size takes no @size")
	case n < t.Size:
		a.Pos.Fail("this @size must be at least %d", t.Size)
	}
	return n
}

// attributeNumber returns the one argument of an attribute.
func (l *lowerer) attributeNumber(a *syntax.Expr) int {
	checkCount("@"+a.Text, 1, len(a.Args), a.Pos)
	return l.constantInRange(a.Args[0], 0, maxShaderBytes)
}

func (l *lowerer) constantInRange(e *syntax.Expr, least, most int) int {
	n, known := l.constantInteger(l.expr(e))
	if !known || n < int64(least) || n > int64(most) {
		e.Pos.Fail("this must be a constant whole number from %d to %d", least, most)
	}
	return int(n)
}

// atomicType returns nil outside a shader.
func (l *lowerer) atomicType(e *syntax.Expr) *typ {
	if l.shader == nil {
		return nil
	}
	if len(e.Template) != 1 || !l.valueType(e.Template[0]).isInteger() {
		e.Pos.Fail("an atomic holds an integer, as in atomic<u32>")
	}
	return &typ{kind: atomicKind, elem: l.valueType(e.Template[0]), count: 1}
}

func (l *lowerer) shaderPointerType(e *syntax.Expr) *typ {
	space, target := code.Space(e.Template[0].Text), e.Template[1]
	if space != code.Local && space != code.Private && space != code.Workgroup && !space.IsShared() {
		e.Template[0].Pos.Fail("a pointer points into function, private, workgroup, uniform or storage")
	}
	isReadOnly(space, e.Template[2:])
	t := l.completeType(target)
	l.checkLiesIn(space, t, target.Pos)
	return &typ{kind: pointerKind, space: space, elem: t}
}

// isReadOnly checks the access that follows a space, if any does.
func isReadOnly(space code.Space, access []*syntax.Expr) bool {
	switch {
	case len(access) == 0:
		return space.IsShared()
	case space != code.Storage || len(access) > 1 || access[0].Text != "read" && access[0].Text != "read_write":
		access[0].Pos.Fail("only storage takes an access, which is `read` or `read_write`")
	}
	return access[0].Text == "read"
}

// checkLiesIn refuses a type that cannot lie in a space.
func (l *lowerer) checkLiesIn(space code.Space, t *typ, pos syntax.Pos) {
	refusePointer(t, pos)
	if space != code.Local {
		refuseCooperative(t, pos)
	}
	switch laid := l.shader.typeOf(t); {
	case space == code.Local || space == code.Private:
		l.refuseMemoryOnly(t, pos)
	case space != code.Storage && laid.IsUnsized():
		pos.Fail("only storage can hold an array without a size; give it one, as in array<f32, 64>")
	case space == code.Workgroup:
	case space != code.Storage && !t.canBeValue():
		pos.Fail("atomics lie in storage or workgroup memory")
	case laid.Holds(func(inner *code.Type) bool { return inner == code.Bool }):
		pos.Fail("a bool has no layout, so %s cannot hold one; use u32", space)
	}
}
