package compose

import (
	"fmt"
	"reflect"
	"strings"
)

// formula is an expression in x, y, i and a number k. In its text, T( is a cast to the element type.
type formula struct {
	text  string
	value func(x, y, i, k int64) int64
}

var (
	unaryFormulas = []formula{
		{"x + k", func(x, _, _, k int64) int64 { return x + k }},
		{"x * k + 1", func(x, _, _, k int64) int64 { return x*k + 1 }},
		{"x % (k + 4)", func(x, _, _, k int64) int64 { return x % (k + 4) }},
		{"min(x, k)", func(x, _, _, k int64) int64 { return min(x, k) }},
		{"x + T(i % 5u)", func(x, _, i, _ int64) int64 { return x + i%5 }},
		{"x + T(i)", func(x, _, i, _ int64) int64 { return x + i }},
		{"T(i % k)", func(_, _, i, k int64) int64 { return i % k }},
		{"x", func(x, _, _, _ int64) int64 { return x }},
	}
	binaryFormulas = []formula{
		{"x + y", func(x, y, _, _ int64) int64 { return x + y }},
		{"x * k + y % 5", func(x, y, _, k int64) int64 { return x*k + y%5 }},
		{"max(x, y) - min(x, y)", func(x, y, _, _ int64) int64 { return max(x, y) - min(x, y) }},
		{"x + y * T(i % 3u)", func(x, y, i, _ int64) int64 { return x + y*(i%3) }},
		{"y", func(_, y, _, _ int64) int64 { return y }},
	}
	conditions = []formula{
		{"x > k", func(x, _, _, k int64) int64 { return truth(x > k) }},
		{"x != k", func(x, _, _, k int64) int64 { return truth(x != k) }},
		{"x % k == 0", func(x, _, _, k int64) int64 { return truth(x%k == 0) }},
		{"i % 5u != k", func(_, _, i, k int64) int64 { return truth(i%5 != k) }},
		{"i % 5000u == 1000u * k", func(_, _, i, k int64) int64 { return truth(i%5000 == 1000*k) }},
		{"i < 6000u * k", func(_, _, i, k int64) int64 { return truth(i < 6000*k) }},
	}
)

// expression is a formula for one element type, with its number.
type expression struct {
	formula
	k int
}

// expression draws a formula for each field. The pairs of words replace names in it.
func (d *dice) expression(from []formula, oldNew ...string) expression {
	e := expression{oneOf(d.steady, from...), d.number()}
	e.text = d.element.spelled(strings.NewReplacer(oldNew...).Replace(e.text))
	return e
}

// condition is an expression in one field.
type condition struct {
	expression
	field int
}

func (d *dice) condition() condition {
	c := condition{expression{oneOf(d.steady, conditions...), d.number()}, d.field()}
	c.text = d.element.field(c.field).spelled(c.text)
	return c
}

// mask evaluates c for each element of x.
func (c condition) mask(o *twin) array { return c.of(o, o.whole.x[c.field], 0) }

// keying holds the arguments of the function keys.
type keying struct {
	text          string
	field, spread int
}

// keying draws keys for some groups. At times they reach too far.
func (d *dice) keying(groups int) keying {
	k := d.field()
	return keying{d.element.field(k).read("x"), k, groups + d.slip()}
}

// source returns the call as Go source.
func (k keying) source(operand string) string {
	return fmt.Sprintf("keys(%s, %q, %d)", operand, k.text, k.spread)
}

// of is the twin of the function keys.
func (k keying) of(o *twin, r record) array {
	a := r[k.field]
	return o.mapped(a, func(x, _, _ int64) int64 {
		return remainder(int64(uint32(word.cast(a.scalar, abs(x))*31)), int64(k.spread))
	})
}

// constant is one element, for an argument.
type constant[T any] struct {
	value  T
	source string
}

func drawConstant[T any](d *dice) constant[T] {
	seed, spread := d.varying.Uint64N(100), oneOf[uint64](d.steady, 9, 9, 1<<40)
	return constant[T]{numbers[T](1, seed, spread)[0], fmt.Sprintf("numbers[$T](1, %d, %d)[0]", seed, spread)}
}

// in returns the field that a twin is at.
func (c constant[T]) in(o *twin) int64 { return o.number(o.in(reflect.ValueOf(c.value))) }

// args gives the arguments of a step as Go source, with more entries for Vars.
func (e expression) args(more ...string) string { return arguments(e.text, e.k, more...) }

func arguments(text string, k int, more ...string) string {
	return fmt.Sprintf(`%q, flow.Vars{"k": %d, %s}`, text, k, strings.Join(more, ", "))
}

// of evaluates e for each element of a, with the same y for all.
func (e expression) of(o *twin, a array, y int64) array {
	return o.mapped(a, func(x, i, _ int64) int64 { return e.at(o, x, y, i) })
}

// inStep evaluates e for the elements of a and b.
func (e expression) inStep(o *twin, a, b array) array {
	return o.zipped(a, b, func(x, y, i int64) int64 { return e.at(o, x, y, i) })
}

func (e expression) at(o *twin, x, y, i int64) int64 { return o.wrap(e.value(x, y, i, int64(e.k))) }

// combiner is an associative op. Not all of them commute.
type combiner struct {
	text  string
	value func(a, b, k int64) int64
}

var combiners = []combiner{
	{"a + b", func(a, b, _ int64) int64 { return a + b }},
	{"a + b + k", func(a, b, k int64) int64 { return a + b + k }},
	{"max(a, b)", func(a, b, _ int64) int64 { return max(a, b) }},
	{"a", func(a, _, _ int64) int64 { return a }},
	{"select(a, b, b > k)", func(a, b, k int64) int64 { return a + (b-a)*truth(b > k) }},
}

// combiner draws an op for each field. The pairs of words replace names in it.
func (d *dice) combiner(oldNew ...string) combiner {
	op := oneOf(d.steady, combiners...)
	op.text = d.element.spelled(strings.NewReplacer(oldNew...).Replace(op.text))
	return op
}

// leader draws an op that keeps the whole element in which one field is greatest.
func (d *dice) leader() (field int, op string) {
	field = d.field()
	return field, "select(a, b, " + d.element.field(field).spelled("b > a") + ")"
}

// lookup is an index into a table of n elements. Its twin is given u32(abs(x)) as size.
type lookup struct {
	text  string
	index func(size, i, n int64) int64
}

var lookups = []lookup{
	{"u32(abs(x)) % n", func(size, _, n int64) int64 { return remainder(size, n) }},
	{"i % n", func(_, i, n int64) int64 { return remainder(i, n) }},
	{"(i * 7u + 3u) % n", func(_, i, n int64) int64 { return remainder(i*7+3, n) }},
	{"i", func(_, i, _ int64) int64 { return i }},
}

// term is a term of Pairs. Its indices are i + j + k.
type term struct {
	text  string
	value func(x, y, indices int64) int64
}

var terms = []term{
	{"x * y", func(x, y, _ int64) int64 { return x * y }},
	{"(x - y) * (x - y)", func(x, y, _ int64) int64 { return (x - y) * (x - y) }},
	{"2 * y * x", func(x, y, _ int64) int64 { return 2 * x * y }},
	{"let d = y + 1 - x; d * d", func(x, y, _ int64) int64 { return (y + 1 - x) * (y + 1 - x) }},
	{"(x + y) * (y + x) * 3", func(x, y, _ int64) int64 { return (x + y) * (x + y) * 3 }},
	{"x * x + y * y - 2 * x * y", func(x, y, _ int64) int64 { return (x - y) * (x - y) }},
	{"max(x, y) + T((i + j + k) % 3u)", func(x, y, indices int64) int64 { return max(x, y) + indices%3 }},
}
