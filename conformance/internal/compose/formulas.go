package compose

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/millrace-go/millrace/flow"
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

func drawExpression[T flow.Scalar](d *dice, from []formula) expression {
	e := expression{oneOf(d.steady, from...), d.number()}
	e.text = withCasts[T](e.text)
	return e
}

func withCasts[T flow.Scalar](text string) string {
	return strings.ReplaceAll(text, "T(", reflect.TypeFor[T]().Name()[:1]+"32(")
}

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

// lookup is an index into a table of n elements.
type lookup struct {
	text  string
	index func(x, i, n int64) int64
}

var lookups = []lookup{
	{"u32(abs(x)) % n", func(x, _, n int64) int64 { return remainder(abs(x), n) }},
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
	{"max(x, y) + T((i + j + k) % 3u)", func(x, y, indices int64) int64 { return max(x, y) + indices%3 }},
}
