package wgsl

import (
	"github.com/millrace-go/millrace/wgsl/internal/code"
	"github.com/millrace-go/millrace/wgsl/internal/syntax"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Nothing writes to storage, so a pointer into it simply holds the value that it points to.

const readOnly = "arrays in storage are read-only, since elements are computed in any order and perhaps twice; " +
	"return the new value"

// table is an array in storage, whose length is known only at run time.
type table struct {
	element func(index ir.Ref) *value
	length  func() ir.Ref
}

func storagePointer(target *value) *value {
	return &value{t: &typ{kind: storageKind, elem: target.t}, target: target}
}

// givenTable returns the given array that e names, or nil.
func (l *lowerer) givenTable(e *syntax.Expr) *value {
	k, name := l.givenName(e)
	if name.Kind != Array && name.Kind != ValueOrArray {
		return nil
	}
	return &value{t: &typ{kind: tableKind, elem: name.Type.typ()}, table: &table{
		element: func(index ir.Ref) *value { return l.gather(k, index) },
		length:  func() ir.Ref { return l.b.Param(ir.Word, l.given.params.of(Param{k, U32, Length})) },
	}}
}

func (l *lowerer) tableElement(v, at *value, pos syntax.Pos) *value {
	l.spend(v.t.elem.scalars(), pos)
	return l.convert(v.table.element(at.ref), v.t.elem, pos)
}

func (l *lowerer) arrayLength(e *syntax.Expr) *value {
	checkCount(e.Text, 1, len(e.Args), e.Pos)
	array := l.givenTable(e.Args[0])
	if array == nil {
		pointer := l.expr(e.Args[0])
		if pointer.t.kind == pointerKind && pointer.t.elem.kind == tableKind {
			return l.shader.length(pointer.pointee)
		}
		if array = pointer.target; array == nil || array.table == nil {
			e.Args[0].Pos.Fail("`arrayLength` takes a ptr<storage, array<T>>, not %s", pointer.t)
		}
	}
	return scalar(u32, array.table.length())
}

// pointerType resolves ptr<space, T> and ptr<space, T, access>.
func (l *lowerer) pointerType(e *syntax.Expr) *typ {
	if len(e.Template) < 2 || len(e.Template) > 3 {
		e.Pos.Fail("write a pointer as ptr<function, T>, ptr<private, T> or ptr<storage, T>")
	}
	space, target := e.Template[0], e.Template[1]
	switch {
	case l.shader != nil:
		return l.shaderPointerType(e)
	case space.Text == "function" || space.Text == "private":
		return &typ{kind: pointerKind, space: code.Local, elem: l.valueType(target)}
	case space.Text != "storage":
		space.Pos.Fail("a pointer points into function, private or storage; pass an array as ptr<storage, array<T>>")
	case len(e.Template) == 3 && e.Template[2].Text != "read":
		e.Template[2].Pos.Fail("the access must be `read`: %s", readOnly)
	}
	t := l.completeType(target)
	refusePointer(t, target.Pos)
	return &typ{kind: storageKind, elem: t}
}
