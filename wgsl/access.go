package wgsl

import (
	"fmt"
	"strings"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
)

// operand is a value, or what WGSL calls a reference: a place that is not read until all its indices are known.
type operand struct {
	*value      // for a reference, the pointer to its place
	isReference bool
	inStorage   bool
}

func reference(pointer *value) operand { return operand{value: pointer, isReference: true} }

// typ is the type that reading o gives.
func (o operand) typ() *typ {
	if o.isReference {
		return o.t.elem
	}
	return o.t
}

// pointedTo returns what a pointer points to.
func pointedTo(pointer *value) operand {
	if pointer.t.kind == storageKind {
		return operand{value: pointer.target, inStorage: true}
	}
	return reference(pointer)
}

// part returns v, a part of the value o.
func (o operand) part(v *value) operand { return operand{value: v, inStorage: o.inStorage} }

func (l *lowerer) read(o operand, pos syntax.Pos) *value {
	switch {
	case o.isReference:
		return l.target.load(o.pointee, pos)
	case o.t.kind == tableKind:
		pos.Fail("an array in storage cannot be read whole; read an element, or pass the pointer on")
	}
	return o.value
}

// access is expr, but it does not read a variable, or a part of one, that e names.
func (l *lowerer) access(e *syntax.Expr) operand {
	switch b, _ := l.scope.find(e.Text); {
	case e.Kind == syntax.Name && b.isVar:
		return reference(b.value)
	case e.Kind == syntax.Unary && e.Text == "*":
		return pointedTo(l.pointer(e.Args[0]))
	case e.Kind == syntax.Index:
		return l.index(e)
	case e.Kind == syntax.Member:
		return l.member(e)
	}
	return operand{value: l.expr(e)}
}

// accessArray is access where a given name that can be an array is one.
func (l *lowerer) accessArray(e *syntax.Expr) operand {
	if array := l.givenTable(e); array != nil {
		return operand{value: array, inStorage: true}
	}
	return l.access(e)
}

// container returns what e, an Index or a Member, picks a part of. It follows a pointer.
func (l *lowerer) container(e *syntax.Expr) operand {
	l.spend(1, e.Pos)
	access := l.access
	if e.Kind == syntax.Index {
		access = l.accessArray
	}
	outer := access(e.Args[0])
	if outer.t.isPointer() {
		return pointedTo(outer.value)
	}
	return outer
}

func (l *lowerer) index(e *syntax.Expr) operand {
	outer := l.container(e)
	t := outer.typ()
	if !t.isList() && t.kind != tableKind && !t.isCooperative() {
		e.Pos.Fail("%s cannot be indexed%s", t, l.indexAdvice(e.Args[0]))
	}
	at := l.subscript(e.Args[1])
	if t.kind == tableKind && !outer.isReference {
		return outer.part(l.tableElement(outer.value, at, e.Pos))
	}
	if n, known := l.constantInteger(at); known && t.isPast(n) {
		e.Args[1].Pos.Fail("index %d is out of range for %s", n, t)
	}
	if outer.isReference {
		return reference(partAddress(outer.value, t.elem, at))
	}
	if at.fixed {
		return outer.part(l.target.element(outer.value, at))
	}
	l.spend(t.scalars(), e.Pos)
	if t.elem.isScalar() && t.takesEitherFloat() {
		return operand{value: l.byContext(untypedF32, e.Pos, []*value{at}, func(float *typ) *value {
			return l.target.element(l.convert(outer.value, t.withLeaf(float), e.Pos), at)
		})}
	}
	return outer.part(l.target.element(l.concrete(outer.value, e.Pos), at))
}

// isPast reports whether an index is out of range for any t. An invocation has only some of a cooperative matrix.
func (t *typ) isPast(index int64) bool {
	if t.isCooperative() {
		return index >= int64(t.shape.Rows*t.shape.Columns)
	}
	return t.isList() && index >= int64(t.count)
}

// indexAdvice explains why e, which is indexed, is a scalar, if it comes from a given name.
func (l *lowerer) indexAdvice(e *syntax.Expr) string {
	if _, name := l.givenName(e); name.Kind == Element {
		const advice = "; `%s` is the element of its Rows at i and j; to read others, " +
			"pass the Flat() of those Rows and write %[1]s[row * columns + column]"
		return fmt.Sprintf(advice, name.Name)
	}
	if e.Kind == syntax.Index {
		if _, name := l.givenName(e.Args[0]); name.Name != "" {
			return fmt.Sprintf("; `%s` takes one index, as in %[1]s[row * columns + column]", name.Name)
		}
	}
	return ""
}

func (l *lowerer) member(e *syntax.Expr) operand {
	outer := l.container(e)
	if v := promoted(outer.value, e); v != nil {
		return outer.part(v)
	}
	positions := l.members(outer.typ(), e)
	if outer.isReference && len(positions) == 1 {
		return reference(l.memberAddress(outer.value, positions[0]))
	}
	whole := l.read(outer, e.Pos)
	var picked []*value
	for _, k := range positions {
		picked = append(picked, whole.parts[k])
	}
	if len(picked) == 1 {
		return outer.part(picked[0])
	}
	return operand{value: vector(picked)}
}

func (l *lowerer) subscript(e *syntax.Expr) *value {
	at := l.expr(e)
	if !at.t.isInteger() {
		e.Pos.Fail("an index must be an integer, not %s", at.t)
	}
	if n, known := l.constantInteger(at); known && n < 0 && at.t != u64 {
		e.Pos.Fail("index %d is negative", n)
	}
	if at.t == abstractInt {
		return l.convert(at, u32, e.Pos)
	}
	if at.t.isWide() {
		return l.derived(l.helper("index", at.t, e.Pos, at), e.Pos, at)
	}
	return l.concrete(at, e.Pos)
}

// members returns the parts of a t that e names: one field, or the components of a swizzle.
func (l *lowerer) members(t *typ, e *syntax.Expr) []int {
	if k := t.fieldIndex(e.Text); k >= 0 && (!t.isWide() || l.inPrelude) {
		return []int{k}
	}
	for _, letters := range []string{"xyzw", "rgba"} {
		if t.kind != vectorKind || len(e.Text) > 4 || strings.Trim(e.Text, letters[:t.count]) != "" {
			continue
		}
		var picked []int
		for _, letter := range e.Text {
			picked = append(picked, strings.IndexRune(letters, letter))
		}
		return picked
	}
	if t.fromGo {
		if deeper := nearestFields(t, e.Text, func(field) bool { return true }); deeper != nil {
			e.Pos.Fail("%s has no member `%s`; did you mean `%s`?", t, e.Text, deeper[0].text[1:])
		}
	}
	var names []string
	for _, f := range t.fields {
		names = append(names, f.name)
	}
	if guess := nearest(e.Text, names); guess != "" && t.kind == structKind {
		e.Pos.Fail("%s has no member `%s`; did you mean `%s`?", t, e.Text, guess)
	}
	e.Pos.Fail("%s has no member `%s`", t, e.Text)
	return nil
}
