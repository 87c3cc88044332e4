package syntax

import "strings"

const (
	// MaxLength is the most bytes in a text. Large shader libraries have a tenth of it.
	MaxLength = 1 << 20
	// MaxNesting is how deeply brackets, blocks and prefix operators can nest.
	MaxNesting = 256
)

// keywords cannot be names. WGSL's other reserved words can, since no name reaches a shader.
var keywords = setOf(`_ alias break case const const_assert continue continuing default discard
	else false fn for if let loop return struct switch true var while`)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for _, w := range strings.Fields(words) {
		set[w] = true
	}
	return set
}

type parser struct {
	lexer
	token
	depth int
	// refused says why the text cannot have some attributes and declarations.
	refused map[string]string
	enabled []*Expr
}

func newParser(text string) *parser {
	text = strings.TrimPrefix(text, byteOrderMark)
	p := &parser{lexer: lexer{Pos{Source: &text}}, refused: refusedInLibraries}
	p.advance()
	return p
}

// CheckLength refuses a text of more than [MaxLength] bytes, by [Pos.Fail].
func CheckLength(text string) {
	if len(text) > MaxLength {
		Pos{Source: &text}.Fail("the text has %d bytes, and the limit is %d", len(text), MaxLength)
	}
}

// Expression parses any number of lets and consts, then an expression. It reports faults by [Pos.Fail].
func Expression(text string) (lets []*Stmt, result *Expr) {
	CheckLength(text)
	p := newParser(text)
	for p.is("let") || p.is("const") {
		lets = append(lets, p.variable())
		p.expect(";")
	}
	result = p.expr()
	p.accept(";")
	if p.kind != end {
		p.unexpected("an operator or the end of the text")
	}
	return lets, result
}

// Module parses the declarations of a library. It reports faults by [Pos.Fail].
func Module(text string) []*Stmt {
	CheckLength(text)
	return newParser(text).declarations()
}

// Shader is [Module] for a compute shader of any length. It also returns the names of the extensions that it enables.
func Shader(text string) (decls []*Stmt, enabled []*Expr) {
	p := newParser(text)
	p.refused = refusedInShaders
	decls = p.declarations()
	return decls, p.enabled
}

func (p *parser) declarations() (decls []*Stmt) {
	for p.kind != end {
		if !p.accept(";") && !p.directive() {
			decls = append(decls, p.declaration())
		}
	}
	return decls
}

func (p *parser) advance() token {
	passed := p.token
	p.token = p.next()
	return passed
}

// split makes a token of the first character, if that is the given one, as in `x--y` and `array<vec2<f32>>`.
func (p *parser) split(first string) {
	if strings.HasPrefix(p.text, first) {
		p.text, p.at.Offset = first, p.pos.Offset+len(first)
	}
}

func (p *parser) is(text string) bool { return p.text == text }

func (p *parser) accept(text string) bool {
	found := p.is(text)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected("`" + text + "`")
	}
}

// advice is for tokens that belong to other languages.
var advice = map[string]string{
	"?":      "WGSL has no `c ? a : b`; write select(b, a, c)",
	"=":      "`=` assigns; to compare, write `==`",
	"and":    "write `&&` for `and`",
	"or":     "write `||` for `or`",
	"if":     "`if` is a statement; in an expression, write select(ifFalse, ifTrue, condition)",
	"return": "`return` belongs in a function; an expression gives its value without it",
	"var":    "`var` belongs in a function; in an expression, write `let`",
	"fn":     "functions are declared in a library, with Define",
}

func (p *parser) unexpected(want string) {
	if hint, ok := advice[p.text]; ok && !strings.HasPrefix(want, "`;") {
		p.pos.Fail("%s", hint)
	}
	p.pos.Fail("expected %s, found %s", want, p.token)
}

func (p *parser) name() string {
	if p.kind != word || keywords[p.text] {
		p.pos.Fail("expected a name, found %s", p.token)
	}
	return p.advance().text
}

// nest counts one more level, until the returned function is called.
func (p *parser) nest() (leave func()) {
	if p.depth++; p.depth > MaxNesting {
		p.pos.Fail("nested more than %d deep", MaxNesting)
	}
	return func() { p.depth-- }
}

// list parses items that commas separate, and the token that closes them.
func (p *parser) list(closer string, item func()) {
	for !p.is(closer) {
		item()
		if !p.accept(",") {
			break
		}
	}
	p.expect(closer)
}
