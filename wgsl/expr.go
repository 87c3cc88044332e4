package wgsl

import (
	"math"
	"strconv"
	"strings"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
	"github.com/millrace-go/millrace/wgsl/ir"
)

func (l *lowerer) expr(e *syntax.Expr) *value {
	v := l.exprOrNothing(e)
	if v == nil {
		e.Pos.Fail("`%s` returns no value", e.Text)
	}
	return v
}

func (l *lowerer) exprOrNothing(e *syntax.Expr) *value {
	l.spend(1, e.Pos)
	switch e.Kind {
	case syntax.Number:
		return l.number(e)
	case syntax.Name:
		return l.name(e)
	case syntax.Unary:
		return l.unary(e)
	case syntax.Binary:
		if e.Text == "&&" || e.Text == "||" {
			return l.shortCircuit(e)
		}
		return l.binary(e.Text, l.expr(e.Args[0]), l.expr(e.Args[1]), e.Pos)
	case syntax.Call:
		return l.call(e)
	case syntax.Index:
		return l.index(e)
	}
	return l.member(e)
}

func (l *lowerer) number(e *syntax.Expr) *value {
	text := strings.ToLower(e.Text)
	isHex := strings.HasPrefix(text, "0x")
	isFloat := strings.ContainsAny(text, ".p") || !isHex && strings.ContainsAny(text, "efh")
	digits, suffix := text, ""
	if last := text[len(text)-1:]; last > "9" && (last > "f" || !isHex || strings.Contains(text, "p")) {
		digits, suffix = text[:len(text)-1], last
	}
	if isFloat && isHex && !strings.Contains(digits, "p") {
		digits += "p0"
	}

	v := wholeValue(0)
	var err error
	if isFloat {
		v.t = abstractFloat
		v.real, err = strconv.ParseFloat(digits, 64)
	} else {
		v.whole, err = strconv.ParseInt(digits, 0, 64)
	}
	switch {
	case err != nil:
		e.Pos.Fail("%s is too large", e.Text)
	case suffix == "h":
		e.Pos.Fail("f16 is not supported; use f32")
	case suffix != "":
		return l.convert(v, suffixTypes[suffix], e.Pos)
	}
	return v
}

func (l *lowerer) name(e *syntax.Expr) *value {
	b, found := l.scope.find(e.Text)
	d := l.module[e.Text]
	switch {
	case found && b.value == nil:
		return l.givenValue(b.given, e.Pos)
	case found && b.isVar:
		return l.load(b.value.pointee)
	case found:
		return b.value
	case d != nil && d.Kind == syntax.Const:
		return l.declared(d)
	case e.Text == "true" || e.Text == "false":
		return l.truth(e.Text == "true")
	case d == nil && e.Text == "pi":
		return realValue(math.Pi, e.Pos)
	case d != nil:
		e.Pos.Fail("`%s` is not a value; did you mean to call it?", e.Text)
	}
	l.failUnknownName(e)
	return nil
}

func (l *lowerer) failUnknownName(e *syntax.Expr) {
	if guess := nearest(e.Text, l.visibleNames()); guess != "" {
		e.Pos.Fail("unknown name `%s`; did you mean `%s`?", e.Text, guess)
	}
	if l.given != nil && l.function == nil {
		e.Pos.Fail("unknown name `%s`; give it a value with Vars{%[1]q: ...}", e.Text)
	}
	e.Pos.Fail("unknown name `%s`; a library sees only its own declarations and parameters", e.Text)
}

func (l *lowerer) condition(e *syntax.Expr) *value {
	v := l.expr(e)
	if v.t != boolean {
		e.Pos.Fail("expected bool, found %s", v.t)
	}
	return v
}

func (l *lowerer) shortCircuit(e *syntax.Expr) *value {
	left := l.condition(e.Args[0])
	op, needed := ir.Both, left.ref
	if e.Text == "||" {
		op, needed = ir.Either, l.b.Op(ir.Not, left.ref)
	}
	var right *value
	l.branch(needed, func() { right = l.condition(e.Args[1]) }, func() {})
	return l.derived(scalar(boolean, l.b.Op(op, left.ref, right.ref)), e.Pos, left, right)
}

// container returns the value that e, an Index or a Member, picks a part of.
func (l *lowerer) container(e *syntax.Expr) *value {
	v := l.expr(e.Args[0])
	if v.t.kind == pointerKind {
		return l.load(v.pointee)
	}
	return v
}

func (l *lowerer) index(e *syntax.Expr) *value {
	if b, found := l.scope.find(e.Args[0].Text); found && b.value == nil && e.Args[0].Kind == syntax.Name {
		if name := l.given.names[b.given]; name.Kind == Array || name.Kind == ValueOrArray {
			table := ir.Position(&l.given.tables, b.given)
			return scalar(name.Type.typ(), l.b.Gather(name.Type.IR(), table, l.subscript(e.Args[1]).ref))
		}
	}
	v := l.container(e)
	at := l.subscriptOf(v.t, e)
	if !at.fixed {
		v = l.concrete(v, e.Pos)
		l.spend(v.t.scalars(), e.Pos)
	}
	return l.element(v, at)
}

func (l *lowerer) subscript(e *syntax.Expr) *value {
	at := l.expr(e)
	if !at.t.isInteger() {
		e.Pos.Fail("an index must be i32 or u32, not %s", at.t)
	}
	if n, known := l.constantInteger(at); known && n < 0 {
		e.Pos.Fail("index %d is negative", n)
	}
	if at.t == abstractInt {
		return l.convert(at, u32, e.Pos)
	}
	return l.concrete(at, e.Pos)
}

// subscriptOf returns the index in e, which picks from a value of type t.
func (l *lowerer) subscriptOf(t *typ, e *syntax.Expr) *value {
	if t.isScalar() || t.kind == structKind {
		e.Pos.Fail("%s cannot be indexed", t)
	}
	at := l.subscript(e.Args[1])
	if n, known := l.constantInteger(at); known && n >= int64(t.count) {
		e.Args[1].Pos.Fail("index %d is out of range for %s", n, t)
	}
	return at
}

func (l *lowerer) member(e *syntax.Expr) *value {
	v := l.container(e)
	var picked []*value
	for _, k := range members(v.t, e) {
		picked = append(picked, v.parts[k])
	}
	if len(picked) == 1 {
		return picked[0]
	}
	return vector(picked)
}

// members returns the parts of a t that e names: one field, or the components of a swizzle.
func members(t *typ, e *syntax.Expr) []int {
	if k := t.fieldIndex(e.Text); k >= 0 {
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
	e.Pos.Fail("%s has no member `%s`", t, e.Text)
	return nil
}
