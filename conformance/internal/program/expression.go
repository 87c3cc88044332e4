package program

import (
	"fmt"
	"slices"
)

// expression gives the bits of an integer, a bool as 0 or 1, or a float as the whole number that it holds.
type expression interface {
	fmt.Stringer
	value(m *machine) uint64
}

// literal is a u32.
type literal uint32

func (l literal) String() string        { return fmt.Sprintf("%du", uint32(l)) }
func (l literal) value(*machine) uint64 { return uint64(l) }

// operator is a pure function, with a verb in its form for each operand. A unary one ignores b.
type operator struct {
	form  string
	apply func(a, b uint64) uint64
}

func (op operator) of(operands ...expression) expression { return operation{op, operands} }

type operation struct {
	operator
	operands []expression
}

func (o operation) String() string {
	texts := make([]any, len(o.operands))
	for k, operand := range o.operands {
		texts[k] = operand
	}
	return fmt.Sprintf(o.form, texts...)
}

func (o operation) value(m *machine) uint64 {
	var values [2]uint64
	for k, operand := range o.operands {
		values[k] = operand.value(m)
	}
	return o.apply(values[0], values[1])
}

// shortCircuit is && or ||.
type shortCircuit struct {
	left  expression
	op    string
	right expression
}

func (s shortCircuit) String() string { return fmt.Sprintf("(%s %s %s)", s.left, s.op, s.right) }

func (s shortCircuit) value(m *machine) uint64 {
	if left := s.left.value(m); left == truth[uint64](s.op == "||") {
		return left
	}
	return s.right.value(m)
}

// selection is a call of select. Unless an operand writes, it guards the arm that is not taken.
type selection struct {
	no, yes, condition expression
	writes             bool
}

func (s selection) String() string {
	return fmt.Sprintf("select(%s, %s, %s)", s.no, s.yes, s.condition)
}

func (s selection) value(m *machine) uint64 {
	if !s.writes {
		return []expression{s.no, s.yes}[s.condition.value(m)].value(m)
	}
	arms := []uint64{s.no.value(m), s.yes.value(m)}
	return arms[s.condition.value(m)]
}

type call struct {
	callee   *function
	pointee  *place // or nil
	argument expression
}

func (c call) String() string {
	arguments := c.argument.String()
	if c.pointee != nil {
		arguments = fmt.Sprintf("&%s, %s", c.pointee, arguments)
	}
	if c.callee.takesData {
		arguments = "data, " + arguments
	}
	return fmt.Sprintf("%s(%s)", c.callee.name, arguments)
}

func (c call) value(m *machine) uint64 {
	var pointee []uint64
	if c.pointee != nil {
		pointee = c.pointee.cells(m)
	}
	return c.callee.run(m, pointee, c.argument.value(m))
}

// spin is a call of the function in spinSource.
type spin struct{ argument expression }

func (s spin) String() string { return fmt.Sprintf("spin(%s)", s.argument) }

func (s spin) value(m *machine) uint64 {
	if n := s.argument.value(m); n%2 == 0 {
		return n
	}
	return m.fault()
}

// dataElement is an element of the array in storage, written in some form.
type dataElement struct {
	form  string
	index expression
}

func (d dataElement) String() string { return fmt.Sprintf(d.form, d.index) }

func (d dataElement) value(m *machine) uint64 {
	if at := d.index.value(m); at < uint64(len(m.data)) {
		return m.data[at]
	}
	return m.data[m.fault()]
}

type dataLength struct{}

func (dataLength) String() string          { return "arrayLength(data)" }
func (dataLength) value(m *machine) uint64 { return uint64(len(m.data)) }

// shape is a type: a scalar, or arrays of it with the given lengths, the outermost first.
type shape struct {
	scalar  string
	lengths []int
}

func (s shape) element() shape { return shape{s.scalar, s.lengths[1:]} }

func (s shape) size() int {
	if len(s.lengths) == 0 {
		return 1
	}
	return s.lengths[0] * s.element().size()
}

// holds reports whether part is s, or what some indices pick from it.
func (s shape) holds(part shape) bool {
	indices := len(s.lengths) - len(part.lengths)
	return s.scalar == part.scalar && indices >= 0 && slices.Equal(s.lengths[indices:], part.lengths)
}

func (s shape) String() string {
	if len(s.lengths) == 0 {
		return s.scalar
	}
	return fmt.Sprintf("array<%s, %d>", s.element(), s.lengths[0])
}

// variable is a var, a let or a parameter.
type variable struct {
	name      string
	shape     shape // for a pointer, of what it points to
	isPointer bool
	writable  bool
}

// place is a variable or a part of one. As an expression it is a scalar.
type place struct {
	*variable
	indices []expression
}

func (p place) String() string {
	text := p.name
	if p.isPointer {
		text = "(*" + text + ")"
	}
	for _, index := range p.indices {
		text += fmt.Sprintf("[%s]", index)
	}
	return text
}

func (p place) cells(m *machine) []uint64 {
	cells, outer := m.memory[p.variable], p.shape
	for _, index := range p.indices {
		at, length := index.value(m), uint64(outer.lengths[0])
		if at >= length {
			at = m.fault() % length
		}
		outer = outer.element()
		cells = cells[int(at)*outer.size():][:outer.size()]
	}
	return cells
}

func (p place) value(m *machine) uint64 { return p.cells(m)[0] }
