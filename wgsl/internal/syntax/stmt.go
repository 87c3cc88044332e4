package syntax

import "strings"

const (
	noBindings = "bindings are not supported: " +
		"pass an array as a ptr<storage, array<T>>, and a number as an argument or an override"
	noEntryPoints = "entry points are not supported: write a plain fn and call it from an expression"
	onlyCompute   = "only compute shaders are supported"
)

var (
	refusedInLibraries = map[string]string{
		"@group": noBindings, "@binding": noBindings,
		"@compute": noEntryPoints, "@vertex": noEntryPoints, "@fragment": noEntryPoints,
		"@workgroup_size": noEntryPoints,
		"var<storage>":    noBindings, "var<uniform>": noBindings, "var<push_constant>": noBindings,
		"var<workgroup>": "workgroups are not supported: a function sees one element; use var<private>",
		"var":            "outside a function, write var<private>",
	}
	refusedInShaders = map[string]string{
		"@vertex": onlyCompute, "@fragment": onlyCompute,
		"var": "outside a function, write var<storage>, var<uniform>, var<workgroup> or var<private>; " +
			"textures and samplers are not supported",
	}

	knownAttributes = setOf(`align binding blend_src builtin compute diagnostic group id interpolate invariant
		location must_use rolled size workgroup_size`)
	moduleSpaces = setOf("private workgroup uniform storage push_constant")
)

var compoundAssignments = setOf("+= -= *= /= %= &= |= ^= <<= >>=")

// directive takes a directive, if one is next.
func (p *parser) directive() bool {
	switch {
	case p.accept("enable"):
		p.list(";", func() { p.enabled = append(p.enabled, p.typeName()) })
	case p.accept("requires"):
		p.list(";", func() { p.name() })
	case p.accept("diagnostic"):
		p.arguments()
		p.expect(";")
	default:
		return false
	}
	return true
}

func (p *parser) arguments() (args []*Expr) {
	p.expect("(")
	p.list(")", func() { args = append(args, p.expr()) })
	return args
}

func (p *parser) declaration() *Stmt {
	attributes := p.attributes()
	s := p.bareDeclaration()
	s.Attributes = attributes
	return s
}

func (p *parser) bareDeclaration() *Stmt {
	s := &Stmt{Pos: p.pos}
	switch {
	case p.accept("fn"):
		p.function(s)
		return s
	case p.accept("struct"):
		s.Kind, s.Pos = Struct, p.pos
		s.Name = p.name()
		p.expect("{")
		p.list("}", func() { s.Params = append(s.Params, p.typedName()) })
		return s
	case p.accept("alias"):
		s.Kind, s.Pos = Alias, p.pos
		s.Name = p.name()
		p.expect("=")
		s.Type = p.typeName()
	case p.is("const"):
		s = p.variable()
	case p.accept("var"):
		space := p.addressSpace(s.Pos)
		s = p.named(Var)
		s.Space = space
	case p.accept("override"):
		s = p.named(Override)
	case p.accept("const_assert"):
		s.Kind, s.Value = Assert, p.expr()
	case p.is("let"):
		p.pos.Fail("let belongs in a function: use const here")
	default:
		p.pos.Fail("expected fn, const, override, var<private>, struct or alias, found %s", p.token)
	}
	p.expect(";")
	return s
}

// addressSpace takes the angle brackets of the module's variable at pos.
func (p *parser) addressSpace(pos Pos) (space []*Expr) {
	if !p.accept("<") || !moduleSpaces[p.text] {
		pos.Fail("%s", p.refused["var"])
	}
	p.refuse("var<"+p.text+">", pos)
	p.list(">", func() { space = append(space, p.typeName()) })
	return space
}

func (p *parser) refuse(what string, pos Pos) {
	if reason, isRefused := p.refused[what]; isRefused {
		pos.Fail("%s", reason)
	}
}

func (p *parser) function(s *Stmt) {
	s.Kind, s.Pos = Func, p.pos
	s.Name = p.name()
	p.expect("(")
	p.list(")", func() { s.Params = append(s.Params, p.typedName()) })
	if p.accept("->") {
		p.attributes()
		s.Type = p.typeName()
	}
	s.Body = p.block()
}

func (p *parser) attributes() (all []*Expr) {
	for pos := p.pos; p.accept("@"); pos = p.pos {
		a := &Expr{Kind: Call, Pos: pos, Text: p.advance().text}
		p.refuse("@"+a.Text, pos)
		if !knownAttributes[a.Text] {
			pos.Fail("unknown attribute `@%s`; if it is meant for a preprocessor, run that first", a.Text)
		}
		if p.is("(") {
			a.Args = p.arguments()
		}
		all = append(all, a)
	}
	return all
}

func (p *parser) typedName() *Stmt {
	attributes := p.attributes()
	s := &Stmt{Kind: Let, Pos: p.pos, Attributes: attributes}
	s.Name = p.name()
	p.expect(":")
	s.Type = p.typeName()
	return s
}

var variableKinds = map[string]StmtKind{"let": Let, "var": Var, "const": Const}

func (p *parser) variable() *Stmt {
	kind := variableKinds[p.advance().text]
	if kind == Var && p.accept("<") {
		p.expect("function")
		p.expect(">")
	}
	return p.named(kind)
}

// named parses a name with a type, a value or both.
func (p *parser) named(kind StmtKind) *Stmt {
	s := &Stmt{Kind: kind, Pos: p.pos}
	s.Name = p.name()
	if p.accept(":") {
		s.Type = p.typeName()
	}
	if kind == Let || kind == Const || s.Type == nil || p.is("=") {
		p.expect("=")
		s.Value = p.expr()
	}
	return s
}

// openBrace takes the brace of a body, which attributes can precede.
func (p *parser) openBrace() {
	p.attributes()
	p.expect("{")
}

func (p *parser) block() []*Stmt {
	p.openBrace()
	stmts := p.statements()
	p.expect("}")
	return stmts
}

func (p *parser) statements() (stmts []*Stmt) {
	defer p.nest()()
	for p.kind != end && !p.is("}") && !p.is("continuing") {
		if !p.accept(";") {
			stmts = append(stmts, p.statement())
		}
	}
	return stmts
}

func (p *parser) statement() *Stmt {
	attributes := p.attributes()
	switch pos := p.pos; {
	case p.is("{"):
		return &Stmt{Kind: Block, Pos: pos, Body: p.block()}
	case p.is("if"):
		return p.ifStatement()
	case p.accept("switch"):
		return p.switchStatement(pos)
	case p.accept("loop"):
		return p.loop(pos)
	case p.accept("for"):
		return p.forLoop(pos, attributes)
	case p.accept("while"):
		cond := p.expr()
		return whileLoop(pos, cond, p.block(), nil)
	}
	s := p.jumpOrSimple()
	p.expect(";")
	return s
}

func (p *parser) jumpOrSimple() *Stmt {
	s := &Stmt{Pos: p.pos}
	switch {
	case p.accept("break"):
		s.Kind = Break
		if p.accept("if") {
			return &Stmt{Kind: If, Pos: s.Pos, Value: p.expr(), Body: []*Stmt{s}}
		}
	case p.accept("continue"):
		s.Kind = Continue
	case p.accept("return"):
		s.Kind = Return
		if !p.is(";") {
			s.Value = p.expr()
		}
	case p.accept("const_assert"):
		s.Kind, s.Value = Assert, p.expr()
	case p.is("discard"):
		p.pos.Fail("discard belongs to fragment shaders; to drop elements, use Filter")
	default:
		return p.simple()
	}
	return s
}

// simple parses what can stand in the head of a for loop.
func (p *parser) simple() *Stmt {
	if p.is("let") || p.is("var") || p.is("const") {
		return p.variable()
	}
	if pos := p.pos; p.accept("_") {
		p.expect("=")
		return &Stmt{Kind: Evaluate, Pos: pos, Value: p.expr()}
	}
	target := p.unary()
	s := &Stmt{Kind: Assign, Pos: p.pos, Target: target}
	switch {
	case p.is("=") || compoundAssignments[p.text]:
		s.Name = strings.TrimSuffix(p.advance().text, "=")
		s.Value = p.expr()
	case p.is("++") || p.is("--"):
		s.Name = p.advance().text[:1]
		s.Value = &Expr{Kind: Number, Pos: s.Pos, Text: "1"}
	case target.Kind == Call:
		return &Stmt{Kind: Evaluate, Pos: target.Pos, Value: target}
	case target.Kind == Name && p.kind == word:
		target.Pos.Fail("WGSL declares a name with let or var, as in `var %s: f32 = 0.0;`", p.text)
	default:
		p.unexpected("an assignment or a call")
	}
	return s
}

func (p *parser) ifStatement() *Stmt {
	s := &Stmt{Kind: If, Pos: p.advance().pos}
	s.Value = p.expr()
	s.Body = p.block()
	switch {
	case !p.accept("else"):
	case p.is("if"):
		defer p.nest()()
		s.Else = []*Stmt{p.ifStatement()}
	default:
		s.Else = p.block()
	}
	return s
}

func (p *parser) switchStatement(pos Pos) *Stmt {
	s := &Stmt{Kind: Switch, Pos: pos, Value: p.expr()}
	p.openBrace()
	for !p.accept("}") {
		p.attributes()
		clause := &Stmt{Kind: Case, Pos: p.pos}
		if !p.is("default") {
			p.expect("case")
		}
		for more := true; more; more = p.accept(",") && !p.is(":") && !p.is("{") && !p.is("@") {
			var label *Expr
			if !p.accept("default") {
				label = p.expr()
			}
			clause.Labels = append(clause.Labels, label)
		}
		p.accept(":")
		clause.Body = p.block()
		s.Body = append(s.Body, clause)
	}
	return s
}

func (p *parser) loop(pos Pos) *Stmt {
	p.openBrace()
	s := &Stmt{Kind: Loop, Pos: pos, Body: p.statements()}
	if p.accept("continuing") {
		s.Else = p.block()
	}
	p.expect("}")
	return s
}

func (p *parser) forLoop(pos Pos, attributes []*Expr) *Stmt {
	var start, update []*Stmt
	var cond *Expr
	p.expect("(")
	if !p.is(";") {
		start = append(start, p.simple())
	}
	p.expect(";")
	if !p.is(";") {
		cond = p.expr()
	}
	p.expect(";")
	if !p.is(")") {
		update = append(update, p.simple())
	}
	p.expect(")")
	loop := whileLoop(pos, cond, p.block(), update)
	loop.Attributes = attributes
	return &Stmt{Kind: Block, Pos: pos, Body: append(start, loop)}
}

func whileLoop(pos Pos, cond *Expr, body, update []*Stmt) *Stmt {
	s := &Stmt{Kind: Loop, Pos: pos, Else: update}
	if cond != nil {
		s.Body = append(s.Body, &Stmt{Kind: If, Pos: pos, Value: cond, Else: []*Stmt{{Kind: Break, Pos: pos}}})
	}
	s.Body = append(s.Body, &Stmt{Kind: Block, Pos: pos, Body: body})
	return s
}
