package program

import (
	"fmt"
	"slices"
	"strings"
)

type statement interface {
	fmt.Stringer
	run(m *machine) jump
}

// jump is how a statement ends. A break or a continue is a statement too.
type jump string

const (
	goOn       jump = ""
	breaking   jump = "break"
	continuing jump = "continue"
	returning  jump = "return"
)

func (j jump) String() string    { return string(j) + ";" }
func (j jump) run(*machine) jump { return j }

type returnOf struct{ result expression }

func (r returnOf) String() string { return fmt.Sprintf("return %s;", r.result) }

func (r returnOf) run(m *machine) jump {
	m.returned = r.result.value(m)
	return returning
}

type block []statement

func (b block) String() string { return braced(b.lines()) }

func (b block) lines() (lines []string) {
	for _, s := range b {
		lines = append(lines, s.String())
	}
	return lines
}

func braced(lines []string) string {
	return "{\n  " + strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n  ") + "\n}"
}

func (b block) run(m *machine) jump {
	for _, s := range b {
		if taken := s.run(m); taken != goOn {
			return taken
		}
	}
	return goOn
}

// declaration is a var, a let or an override, with a value for each cell. A var without any starts as zero.
type declaration struct {
	keyword string
	*variable
	values []expression
}

func (d declaration) String() string {
	if d.values == nil {
		return fmt.Sprintf("%s %s: %s;", d.keyword, d.name, d.shape)
	}
	return fmt.Sprintf("%s %s = %s;", d.keyword, d.name, constructor(d.shape, d.values))
}

func constructor(of shape, values []expression) string {
	if len(of.lengths) == 0 {
		return values[0].String()
	}
	var elements []string
	for element := range slices.Chunk(values, of.element().size()) {
		elements = append(elements, constructor(of.element(), element))
	}
	return "array(" + strings.Join(elements, ", ") + ")"
}

func (d declaration) run(m *machine) jump {
	cells := make([]uint64, d.shape.size())
	for k, e := range d.values {
		cells[k] = e.value(m)
	}
	m.memory[d.variable] = cells
	return goOn
}

// givenOverride is an override whose value comes from outside, whatever its declaration says.
type givenOverride struct {
	declaration
	given uint64
}

func (o givenOverride) run(m *machine) jump {
	m.memory[o.variable] = []uint64{o.given}
	return goOn
}

type pointerDeclaration struct {
	pointer *variable
	pointee place
}

func (d pointerDeclaration) String() string {
	return fmt.Sprintf("let %s = &%s;", d.pointer.name, d.pointee)
}

func (d pointerDeclaration) run(m *machine) jump {
	m.memory[d.pointer] = d.pointee.cells(m)
	return goOn
}

type assignment struct {
	target place
	op     string // =, or += for a u32
	source expression
}

func (a assignment) String() string { return fmt.Sprintf("%s %s %s;", a.target, a.op, a.source) }

func (a assignment) run(m *machine) jump {
	cells := a.target.cells(m)
	old := cells[0]
	cells[0] = a.source.value(m)
	if a.op == "+=" {
		cells[0] = plus.apply(old, cells[0])
	}
	return goOn
}

type branch struct {
	condition expression
	yes, no   block
}

func (b branch) String() string {
	if b.no == nil {
		return fmt.Sprintf("if %s %s", b.condition, b.yes)
	}
	return fmt.Sprintf("if %s %s else %s", b.condition, b.yes, b.no)
}

func (b branch) run(m *machine) jump {
	if b.condition.value(m) == 1 {
		return b.yes.run(m)
	}
	return b.no.run(m)
}

type switchOn struct {
	selector  expression
	cases     []switchCase
	defaultAt int
}

type switchCase struct {
	labels []literal
	body   block
}

func (s switchOn) String() string {
	var lines []string
	for k, c := range s.cases {
		var labels []string
		for _, label := range c.labels {
			labels = append(labels, label.String())
		}
		if k == s.defaultAt {
			labels = append(labels, "default")
		}
		lines = append(lines, fmt.Sprintf("case %s %s", strings.Join(labels, ", "), c.body))
	}
	return fmt.Sprintf("switch %s %s", s.selector, braced(lines))
}

func (s switchOn) run(m *machine) jump {
	selector, chosen := literal(s.selector.value(m)), s.cases[s.defaultAt]
	for _, c := range s.cases {
		if slices.Contains(c.labels, selector) {
			chosen = c
		}
	}
	if taken := chosen.body.run(m); taken != breaking {
		return taken
	}
	return goOn
}

// loop is a for, a while or a loop, each with the parts that it can have.
type loop struct {
	keyword        string
	start          statement
	while, breakIf expression
	body, update   block
}

func (l loop) String() string {
	switch l.keyword {
	case "for":
		update := strings.TrimSuffix(l.update[0].String(), ";")
		return fmt.Sprintf("for (%s %s; %s) %s", l.start, l.while, update, l.body)
	case "while":
		return fmt.Sprintf("%s\nwhile %s %s", l.start, l.while, l.body)
	}
	lines := l.body.lines()
	if l.breakIf != nil {
		lines = append(lines, "continuing "+braced(append(l.update.lines(), fmt.Sprintf("break if %s;", l.breakIf))))
	}
	return fmt.Sprintf("%s\nloop %s", l.start, braced(lines))
}

func (l loop) run(m *machine) jump {
	l.start.run(m)
	for l.while == nil || l.while.value(m) == 1 {
		switch l.body.run(m) {
		case returning:
			return returning
		case breaking:
			return goOn
		}
		l.update.run(m)
		if l.breakIf != nil && l.breakIf.value(m) == 1 {
			break
		}
	}
	return goOn
}
