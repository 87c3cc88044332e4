package program

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

const (
	longestArray = 4
	mostTurns    = 4
	mostLoops    = 5 // with calls inlined; compilers are slow on more
)

var (
	word    = shape{scalar: "u32"}
	boolean = shape{scalar: "bool"}
	float   = shape{scalar: "f32"}
	triple  = shape{"u32", []int{3}}
	arrays  = []shape{triple, {"u32", []int{2}}, {"u32", []int{longestArray}}, {"u32", []int{2, 3}}}
)

// generator makes one program.
type generator struct {
	random  *rand.Rand
	program Program
	globals []*variable
	visible []*variable
	names   int
	writes  int               // calls so far that could change a variable of their caller
	loops   int               // in the present function, with calls inlined
	loopsIn map[*function]int // the same for the finished ones
}

// Generate returns the program of a seed. That of an even seed also has 64-bit types, an array in storage,
// overrides and private variables.
func Generate(seed uint64) *Program {
	g := &generator{random: rand.New(rand.NewPCG(seed, 0)), loopsIn: map[*function]int{}}
	g.program.Call, g.program.MaySpin = "f(x)", g.oneIn(16)
	if seed%2 == 0 {
		g.surround()
	}
	for range g.random.IntN(3) {
		helper := &function{name: g.name("g"), parameter: &variable{name: "x", shape: word}}
		if !g.oneIn(4) {
			helper.pointer = &variable{name: "p", shape: pick(g, word, triple), isPointer: true, writable: true}
		}
		g.complete(helper, 1, 1+g.random.IntN(2))
	}
	g.complete(&function{name: "f", parameter: &variable{name: "x", shape: word}}, 3, 3)
	return &g.program
}

func (g *generator) oneIn(n int) bool { return g.random.IntN(n) == 0 }

func pick[T any](g *generator, choices ...T) T { return choices[g.random.IntN(len(choices))] }

// literal returns a number from lo to hi.
func (g *generator) literal(lo, hi int) literal { return literal(lo + g.random.IntN(hi-lo+1)) }

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// complete gives f a body and adds it to the program. Its last result depends on all variables.
func (g *generator) complete(f *function, variables, depth int) {
	g.visible, g.loops = append([]*variable{f.parameter}, g.globals...), 0
	f.takesData = g.isWide()
	if f.pointer != nil {
		g.visible = append(g.visible, f.pointer)
	}
	f.body = block{g.declare("var", word)}
	for range variables - 1 {
		f.body = append(f.body, g.declare("var", pick(g, word, boolean, pick(g, arrays...), triple)))
	}
	f.body = append(f.body, g.statements(variables+g.random.IntN(2), depth, []jump{returning})...)
	f.body = append(f.body, returnOf{g.digest()})
	g.program.functions, g.loopsIn[f] = append(g.program.functions, f), g.loops
}

// digest mixes a scalar of each visible variable.
func (g *generator) digest() expression {
	all := g.read(g.visible[0])
	for _, v := range g.visible[1:] {
		all = mix.of(all, g.read(v))
	}
	return all
}

// statements leaves what it declares visible. It can take the given jumps.
func (g *generator) statements(count, depth int, jumps []jump) (list block) {
	for range count {
		list = append(list, g.statement(depth, jumps))
	}
	return list
}

// scope hides what is declared from now on, once the returned function is called.
func (g *generator) scope() (leave func()) {
	count := len(g.visible)
	return func() { g.visible = g.visible[:count] }
}

func (g *generator) block(depth int, jumps []jump) block {
	defer g.scope()()
	list := g.statements(1+g.random.IntN(2), depth, jumps)
	if len(jumps) > 0 && g.oneIn(6) {
		list = append(list, g.jump(jumps))
	}
	return list
}

func (g *generator) jump(jumps []jump) statement {
	if chosen := pick(g, jumps...); chosen != returning {
		return chosen
	}
	return returnOf{g.number(1)}
}

func (g *generator) statement(depth int, jumps []jump) statement {
	switch {
	case g.isWide() && g.oneIn(5):
		return g.wideStatement()
	case depth > 0 && g.loops < mostLoops && g.oneIn(3):
		return g.loop(depth-1, jumps)
	case depth > 0 && g.oneIn(4):
		return g.branch(depth-1, jumps)
	case depth > 0 && g.oneIn(8):
		return g.switchOn(depth-1, jumps)
	case len(jumps) > 0 && g.oneIn(5):
		return branch{condition: g.condition(1), yes: block{g.jump(jumps)}}
	case g.oneIn(6):
		return g.declare(pick(g, "var", "let"), pick(g, word, word, boolean, float, pick(g, arrays...)))
	case g.oneIn(10):
		pointee, _ := g.writablePlace(word)
		pointer := &variable{name: g.name("p"), shape: word, isPointer: true, writable: true}
		g.visible = append(g.visible, pointer)
		return pointerDeclaration{pointer, pointee}
	}
	return g.assignment()
}

func (g *generator) declare(keyword string, of shape) declaration {
	d := declaration{keyword: keyword, variable: &variable{name: g.name("v"), shape: of, writable: keyword == "var"}}
	if keyword == "let" || !g.oneIn(4) {
		for range of.size() {
			d.values = append(d.values, g.scalar(of.scalar, 1/of.size()))
		}
	}
	g.visible = append(g.visible, d.variable)
	return d
}

func (g *generator) assignment() statement {
	if target, ok := g.writablePlace(pick(g, boolean, float)); ok && g.oneIn(3) {
		return assignment{target, "=", g.scalar(target.shape.scalar, 1)}
	}
	target, _ := g.writablePlace(word)
	return assignment{target, pick(g, "=", "+="), g.scalar("u32", 2)}
}

func (g *generator) branch(depth int, jumps []jump) statement {
	b := branch{condition: g.condition(2), yes: g.block(depth, jumps)}
	if g.oneIn(2) {
		b.no = g.block(depth, jumps)
	}
	return b
}

func (g *generator) switchOn(depth int, jumps []jump) statement {
	const labels = 6
	s := switchOn{selector: remainder.of(g.number(1), literal(labels+1)), cases: make([]switchCase, 1+g.random.IntN(3))}
	s.defaultAt = g.random.IntN(len(s.cases))
	for k, label := range g.random.Perm(labels)[:len(s.cases)+g.random.IntN(3)] {
		c := &s.cases[k%len(s.cases)]
		c.labels = append(c.labels, literal(label))
	}
	for k := range s.cases {
		s.cases[k].body = g.block(depth, append(slices.Clip(jumps), breaking))
	}
	return s
}

// loop makes a loop that ends by a counter, which nothing else writes.
func (g *generator) loop(depth int, outerJumps []jump) statement {
	defer g.scope()()
	g.loops++
	counter := place{variable: &variable{name: g.name("k"), shape: word}}
	g.visible = append(g.visible, counter.variable)
	count := assignment{counter, "+=", literal(1)}
	more := g.bound(counter)
	exits := []jump{breaking}
	if slices.Contains(outerJumps, returning) {
		exits = append(exits, returning)
	}
	jumps := append(slices.Clip(exits), continuing)

	l := loop{keyword: pick(g, "for", "while", "loop", "loop"), start: declaration{"var", counter.variable, nil}}
	switch {
	case l.keyword == "for":
		l.while, l.body, l.update = more, g.block(depth, jumps), block{count}
	case l.keyword == "while":
		l.while, l.body = more, append(block{count}, g.block(depth, jumps)...)
	case g.oneIn(2):
		l.body = block{g.declare("let", word)} // it comes first, so no continue can skip it
		l.body = append(l.body, g.block(depth, jumps)...)
		l.update = append(g.statements(g.random.IntN(2), depth, nil), count)
		l.breakIf = not.of(more)
	default:
		l.body = g.statements(1+g.random.IntN(3), depth, exits)
		l.body = append(l.body, count, branch{condition: not.of(more), yes: block{breaking}})
		l.body = append(l.body, g.statements(g.random.IntN(2), depth, jumps)...)
	}
	return l
}

// bound returns a condition that does not hold once the counter is at mostTurns.
func (g *generator) bound(counter place) expression {
	constant, computed := g.literal(0, mostTurns), remainder.of(g.number(1), literal(mostTurns+1))
	more := less.of(counter, pick(g, expression(constant), computed))
	if g.oneIn(4) {
		return shortCircuit{more, "&&", g.condition(1)}
	}
	return more
}
