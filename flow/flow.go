package flow

import (
	"errors"
	"reflect"
	"slices"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/internal/graph"
)

// Flow is a lazy array. It is immutable, owns nothing, and is safe to share between goroutines.
type Flow[T any] struct{ n *graph.Node }

func (f Flow[T]) node() *graph.Node { return orUnset(f.n) }

func (f Flow[T]) asGiven() given { return given{shape: lazyFlow, t: typeOf[T](), node: f.node()} }

// Len returns the number of elements, or -1 where only running tells.
func (f Flow[T]) Len() int { return f.node().Rows }

// Err returns the first error in the chain so far. Running can find more.
func (f Flow[T]) Err() error { return f.node().Err() }

// Backend returns the backend that the flow or one of its inputs names, or nil.
func (f Flow[T]) Backend() backend.Backend { return asBackend(f.node().Backend) }

func asBackend(named graph.Backend) backend.Backend {
	b, _ := named.(backend.Backend)
	return b
}

// On names the backend for the whole computation: inputs that name none follow it,
// and two different ones are an error. Without On, a flow runs on the CPU.
func (f Flow[T]) On(b backend.Backend) Flow[T] { return Flow[T]{on(f.node(), b)} }

func on(n *graph.Node, b backend.Backend) *graph.Node {
	if v := reflect.ValueOf(b); b == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return graph.Fail(errors.New("the backend given to On is nil"))
	}
	return n.On(b)
}

// newNode returns a node that has the element type of its first input, and reads all inputs in step.
func newNode(op graph.Op, traits graph.Traits, rows, cols int, in ...*graph.Node) *graph.Node {
	form := graph.Form{Op: op, Traits: traits, Type: in[0].Type, InStep: int32(len(in))}
	return (&graph.Node{Form: form, Rows: rows, Cols: cols}).Of(in...)
}

// Map evaluates expr for each element x, at index i. An expression may start with
// lets: "let d = x - y; d * d". NaN and infinities pass through as IEEE 754 has them.
// A result that does not fit a type of less than 32 bits is [ErrOverflow].
func (f Flow[T]) Map(expr string, args ...Arg) Flow[T] { return MapTo[T](f, expr, args...) }

// MapTo is [Flow.Map] with another element type for the result. For a record that is one kernel,
// which leaves out the fields that no result needs.
func MapTo[U, T any](f Flow[T], expr string, args ...Arg) Flow[U] {
	return Flow[U]{evaluate(f.node(), typeOf[U](), expr, args)}
}

func evaluate(in *graph.Node, result *graph.Type, expr string, args []Arg) *graph.Node {
	c := &call{kind: inFlow, result: result, text: expr, args: args}
	return c.bind(&graph.Node{Form: graph.Form{Op: graph.Map}, Cols: 1}, in)
}

// Filter keeps the elements for which cond holds, in order. What it drops raises no error in later steps.
// Before a reduction it costs no pass of its own, and flows that are filtered by one condition stay fused.
func (f Flow[T]) Filter(cond string, args ...Arg) Flow[T] {
	mask := independent(evaluate(f.node(), graph.Bool.Type(), cond, args))
	return Flow[T]{newNode(graph.Filter, 0, graph.Unknown, 1, f.node(), mask)}
}

// independent frees a condition from the element if it does not use that, so that several flows can share it.
func independent(cond *graph.Node) *graph.Node {
	if cond.Op == graph.Failed || cond.Expr.Uses(graph.FromElement) {
		return cond
	}
	inputs := slices.Clone(cond.In)
	switch {
	case cond.InStep > 1:
		inputs[0] = inputs[1]
	case cond.Rows != graph.Unknown && !cond.Is(graph.Streams):
		inputs[0] = counting(cond.Rows)
	}
	n := &graph.Node{Form: cond.Form, Rows: inputs[0].Rows, Cols: 1, Data: cond.Data}
	n.Traits &^= graph.Streams
	return n.Of(inputs...)
}

// Scan gives, for each element, op over all elements up to and including it. The
// operands are a and b. The op is as that of [Flow.Reduce].
func (f Flow[T]) Scan(op string, args ...Arg) Flow[T] {
	c := call{kind: inOp, result: typeOf[T](), text: op, args: args}
	return Flow[T]{c.bind(&graph.Node{Form: graph.Form{Op: graph.Scan}, Cols: 1}, f.node())}
}

// Scatter gives f with element index[k] replaced by values[k], for each k. Where an index repeats, the last wins.
// One past the end of f is [ErrIndex], and an index and values of different lengths are [ErrShape].
func (f Flow[T]) Scatter(index Flow[uint32], values Flow[T]) Flow[T] {
	n := &graph.Node{Form: graph.Form{Op: graph.Scatter, Type: typeOf[T]()}, Rows: f.Len(), Cols: 1}
	n = n.Of(indexable("Scatter", f.node()), indexable("Scatter", index.node()), whole("Scatter", values.node()))
	return Flow[T]{unless(graph.SameLength(index.Len(), values.Len()), n)}
}

// Take is a view of the first n elements, or of all if there are fewer.
func (f Flow[T]) Take(n int) Flow[T] { return Flow[T]{slice(f.node(), 0, n)} }

// Skip is a view without the first n elements. It is empty if there are no more.
func (f Flow[T]) Skip(n int) Flow[T] { return Flow[T]{slice(f.node(), n, graph.All)} }

func slice(in *graph.Node, skip, take int) *graph.Node {
	if min(skip, take) < 0 {
		return unless(shapeError("Take or Skip of %d", min(skip, take)), in)
	}
	form := graph.Form{Op: graph.Slice, Type: in.Type, InStep: 1}
	rows := known(min(max(in.Rows-skip, 0), take), in.Rows)
	return (&graph.Node{Form: form, Rows: rows, Cols: in.Cols, Data: graph.Span{Offset: skip, Count: take}}).Of(in)
}

// Concat is a view of f followed by more.
func (f Flow[T]) Concat(more ...Flow[T]) Flow[T] {
	parts, total := []*graph.Node{f.node()}, f.Len()
	for _, part := range more {
		parts = append(parts, part.node())
		total = known(min(total+part.Len(), graph.MaxLen+1), total, part.Len())
	}
	return Flow[T]{unless(graph.Fits(total, 1), newNode(graph.Concat, 0, total, 1, parts...))}
}

// known returns n, unless one of the dimensions that it comes from is unknown.
func known(n int, from ...int) int {
	if slices.Contains(from, graph.Unknown) {
		return graph.Unknown
	}
	return n
}

// Rows is a view of f as a row-major matrix. Elements that fill no row are [ErrShape].
func (f Flow[T]) Rows(cols int) Rows[T] { return Rows[T]{n: reshape(f.node(), cols, cols)} }

// Windows is a view whose row i holds the elements i to i+w-1. It has no rows if f is shorter than w.
// A reduction of each row to one value takes a time that does not grow with w.
func (f Flow[T]) Windows(w int) Rows[T] { return Rows[T]{n: reshape(f.node(), w, 1)} }

// reshape starts a row of width elements at every stride elements, which is width or 1.
func reshape(in *graph.Node, width, stride int) *graph.Node {
	if width < 1 || width > MaxCols {
		return unless(shapeError("a row or a window has from 1 to %d elements, not %d", MaxCols, width), in)
	}
	elements, rows := known(in.Rows*in.Cols, in.Rows, in.Cols), 0
	if elements >= width {
		rows = (elements-width)/stride + 1
	}
	form := graph.Form{Op: graph.Reshape, Type: in.Type, InStep: 1}
	err := graph.FillsRows(elements, width)
	if stride != width {
		form.Traits, err = graph.Slides, graph.Fits(rows, width)
	}
	return unless(err, (&graph.Node{Form: form, Rows: known(rows, elements), Cols: width}).Of(in))
}
