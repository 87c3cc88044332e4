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
	}
	return l.read(l.access(e))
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
