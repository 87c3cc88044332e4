package wgsl

import (
	"math"
	"strconv"
	"strings"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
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
			return l.logical(e)
		}
		return l.infix(e)
	case syntax.Call:
		return l.call(e)
	}
	return l.read(l.access(e), e.Pos)
}

func (l *lowerer) number(e *syntax.Expr) *value {
	digits, suffix := splitLiteral(strings.ToLower(e.Text))
	isHex := strings.HasPrefix(digits, "0x")
	hasExponent := strings.Contains(digits, "p") || !isHex && strings.Contains(digits, "e")
	isFloat := hasExponent || strings.Contains(digits, ".") || strings.ContainsAny(suffix, "fh")
	if isFloat && isHex && !hasExponent {
		digits += "p0"
	}

	v := wholeValue(0)
	var err error
	switch {
	case isFloat:
		v.t = abstractFloat
		v.real, err = strconv.ParseFloat(digits, 64)
	case suffix == "lu":
		var bits uint64
		bits, err = strconv.ParseUint(digits, 0, 64)
		v = l.constant(u64, bits)
	default:
		v.whole, err = strconv.ParseInt(digits, 0, 64)
	}
	switch {
	case err != nil && !isFloat && suffix == "":
		e.Pos.Fail("%s is too large; a u64 from 2^63 on needs the suffix lu", e.Text)
	case err != nil:
		e.Pos.Fail("%s is too large", e.Text)
	case suffix != "":
		return l.convert(v, l.available(suffixTypes[suffix], e.Pos), e.Pos)
	}
	return v
}

func splitLiteral(text string) (digits, suffix string) {
	letters := "fhilu"
	if strings.HasPrefix(text, "0x") && !strings.Contains(text, "p") { // f is a digit
		letters = "ilu"
	}
	digits = strings.TrimRight(text, letters)
	return digits, text[len(digits):]
}

func (l *lowerer) name(e *syntax.Expr) *value {
	b, found := l.scope.find(e.Text)
	d := l.module[e.Text]
	switch {
	case found && b.value == nil:
		return l.givenValue(b.given, e.Pos)
	case found && b.isVar:
		return l.target.load(b.value.pointee, e.Pos)
	case found:
		return b.value
	case d != nil && d.Kind == syntax.Const:
		return l.declared(d)
	case d != nil && d.Kind == syntax.Override:
		return l.override(d, e.Pos)
	case d != nil && d.Kind == syntax.Var:
		e.Pos.Fail("`%s` is a variable, which a declaration outside a function cannot read", e.Text)
	case e.Text == "true" || e.Text == "false":
		return l.truth(e.Text == "true")
	case l.inPrelude && e.Text == "isDouble":
		return l.truth(l.generic == f64)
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
	if l.inExpression() {
		e.Pos.Fail("unknown name `%s`; give it a value with Vars{%[1]q: ...}", e.Text)
	}
	if l.shader != nil {
		e.Pos.Fail("unknown name `%s`", e.Text)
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

func (l *lowerer) logical(e *syntax.Expr) *value {
	left := l.condition(e.Args[0])
	var right *value
	result := l.target.shortCircuit(e.Text, left, func() *value {
		right = l.condition(e.Args[1])
		return right
	})
	return l.derived(result, e.Pos, left, right)
}
