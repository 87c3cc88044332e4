package syntax

import "strings"

var (
	prefixes    = setOf("- ! ~ * &")
	products    = setOf("* / %")
	sums        = setOf("+ -")
	shifts      = setOf("<< >>")
	comparisons = setOf("< <= > >= == !=")
	bitwise     = setOf("& | ^")
	logical     = setOf("&& ||")

	// templated names take `<` as a bracket. After any other it compares.
	templated = setOf(`array atomic bitcast ptr vec2 vec3 vec4 matrix_left matrix_right matrix_result
		mat2x2 mat2x3 mat2x4 mat3x2 mat3x3 mat3x4 mat4x2 mat4x3 mat4x4`)
)

func isOperator(text string) bool {
	return products[text] || sums[text] || shifts[text] || comparisons[text] || bitwise[text] || logical[text]
}

// expr follows WGSL, where bitwise and logical operators chain only with themselves.
func (p *parser) expr() *Expr {
	defer p.nest()()
	e := p.unary()
	if bitwise[p.text] {
		for op := p.text; p.is(op); {
			e = p.binary(e, p.unary)
		}
	} else {
		e = p.comparison(e)
		for op := p.text; logical[op] && p.is(op); {
			e = p.binary(e, func() *Expr { return p.comparison(p.unary()) })
		}
	}
	switch {
	case comparisons[p.text] && comparisons[e.Text]:
		p.pos.Fail("comparisons do not chain; write a < b && b < c, or add parentheses")
	case isOperator(p.text):
		p.pos.Fail("%s needs parentheses when it is mixed with `%s`", p.token, e.Text)
	}
	return e
}

func (p *parser) binary(left *Expr, right func() *Expr) *Expr {
	op := p.advance()
	if op.text == "*" && p.is("*") && p.pos.Offset == op.pos.Offset+1 && !p.dereferences() {
		op.pos.Fail("WGSL has no `**`; write pow(a, b)")
	}
	return &Expr{Kind: Binary, Pos: op.pos, Text: op.text, Args: []*Expr{left, right()}}
}

// dereferences reports whether the `*` in hand touches what could be a pointer, as in `2**p`.
func (p *parser) dereferences() bool {
	rest := p.rest()
	return nameLength(rest) > 0 && !isDigit(rest[0]) || strings.IndexAny(rest, "(&") == 0
}

// comparison and the levels below it are given the unary expression that they start with.
func (p *parser) comparison(first *Expr) *Expr {
	e := p.shift(first)
	if comparisons[p.text] {
		return p.binary(e, func() *Expr { return p.shift(p.unary()) })
	}
	return e
}

func (p *parser) shift(first *Expr) *Expr {
	if shifts[p.text] {
		return p.binary(first, p.unary)
	}
	return p.sum(first)
}

func (p *parser) sum(first *Expr) *Expr {
	e := p.product(first)
	for p.splitDecrement(); sums[p.text]; p.splitDecrement() {
		e = p.binary(e, func() *Expr { return p.product(p.unary()) })
	}
	return e
}

// splitDecrement reads `--` as two signs, which is all that it can be inside an expression.
func (p *parser) splitDecrement() {
	if p.is("--") {
		p.split("-")
	}
}

func (p *parser) product(e *Expr) *Expr {
	for products[p.text] {
		e = p.binary(e, p.unary)
	}
	return e
}

func (p *parser) unary() *Expr {
	p.splitDecrement()
	if !prefixes[p.text] {
		return p.postfix(p.primary())
	}
	defer p.nest()()
	op := p.advance()
	return &Expr{Kind: Unary, Pos: op.pos, Text: op.text, Args: []*Expr{p.unary()}}
}

func (p *parser) postfix(e *Expr) *Expr {
	for {
		switch pos := p.pos; {
		case p.accept("["):
			e = &Expr{Kind: Index, Pos: pos, Args: []*Expr{e, p.expr()}}
			p.expect("]")
		case p.accept("."):
			e = &Expr{Kind: Member, Pos: p.pos, Args: []*Expr{e}}
			e.Text = p.name()
		default:
			return e
		}
	}
}

func (p *parser) primary() *Expr {
	switch pos := p.pos; {
	case p.kind == number:
		return &Expr{Kind: Number, Pos: pos, Text: p.advance().text}
	case p.is("true") || p.is("false"):
		return &Expr{Kind: Name, Pos: pos, Text: p.advance().text}
	case p.accept("("):
		e := p.expr()
		p.expect(")")
		return e
	case p.is("+"):
		pos.Fail("WGSL has no unary `+`; leave it out")
	case p.kind != word || keywords[p.text]:
		p.unexpected("a value")
	}
	e := p.typeName()
	if p.accept("(") {
		e.Kind = Call
		p.list(")", func() { e.Args = append(e.Args, p.expr()) })
	}
	return e
}

func (p *parser) typeName() *Expr {
	e := &Expr{Kind: Name, Pos: p.pos}
	e.Text = p.name()
	takesTemplate := templated[e.Text] || strings.HasPrefix(e.Text, "texture_")
	if !takesTemplate || !p.opensTemplate() {
		return e
	}
	p.advance()
	defer p.nest()()
	for more := true; more; more = p.accept(",") && !strings.HasPrefix(p.text, ">") {
		e.Template = append(e.Template, p.templateArgument())
	}
	p.split(">")
	p.expect(">")
	return e
}

// opensTemplate reports whether a `<` is in hand that a `>` closes. In `ptr < 3`, ptr is a variable.
func (p *parser) opensTemplate() bool {
	if !p.is("<") {
		return false
	}
	const farthest = 256
	ahead, depth := p.lexer, 0
	for range farthest {
		switch t := ahead.next(); {
		case t.text == "(" || t.text == "[":
			depth++
		case t.text == ")" || t.text == "]":
			depth--
		case depth == 0 && strings.HasPrefix(t.text, ">"):
			return true
		case t.kind == end || t.text == ";" || t.text == "{" || depth == 0 && logical[t.text]:
			return false
		}
		if depth < 0 {
			return false
		}
	}
	return true
}

// templateArgument is an expression without an operator that starts with `>`, or that gives a bool.
func (p *parser) templateArgument() *Expr {
	e := p.unary()
	if !bitwise[p.text] && !p.is("<<") {
		return p.sum(e)
	}
	for op := p.text; p.is(op); {
		e = p.binary(e, p.unary)
	}
	return e
}
