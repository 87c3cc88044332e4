package flow

import (
	"golang.org/x/exp/constraints"

	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl"
)

// Value is a lazy scalar. It can be an argument of later steps, in [Vars].
type Value[T any] struct{ n *graph.Node }

func (v Value[T]) node() *graph.Node { return orUnset(v.n) }

func (v Value[T]) asGiven() given {
	g := given{shape: lazyScalar, t: typeOf[T](), node: v.node()}
	if n := g.node; n.IsSum64() || n.Op == graph.Reduce && n.Reduction.Counts() {
		g.kind = wgsl.Integer
	}
	return g
}

// Err returns the first error in the chain so far. Running can find more.
func (v Value[T]) Err() error { return v.node().Err() }

// Explain describes how Get would run: see [Explain].
func (v Value[T]) Explain() string { return Explain(v.To(new(T))) }

// reduction returns a Reduce of some inputs that is yet to be completed, and gives one result.
func reduction(r graph.Reduction, result *graph.Type, inStep int32) *graph.Node {
	form := graph.Form{Op: graph.Reduce, Reduction: r, Type: result, InStep: inStep}
	return &graph.Node{Form: form, Rows: 1, Cols: 1}
}

func valueOf[U any](r graph.Reduction, in *graph.Node) Value[U] {
	return Value[U]{reduction(r, typeOf[U](), 1).Of(suited(r, in))}
}

// indexOf is valueOf for a count or an index, which has 64 bits on any machine.
func indexOf(r graph.Reduction, in *graph.Node) Value[int] {
	return Value[int]{valueOf[int64](r, in).n}
}

// combine completes a Reduce by the user's op. Its rows are given, since they are not those of its input.
func (c *call) combine(n, in *graph.Node, rows int) *graph.Node {
	if bound := c.bind(n, in); bound != n {
		return bound
	}
	n.Rows = rows
	return n
}

// Reduce combines all elements with op, whose operands are a and b. The op must be
// associative and need not commute: see [ErrNotAssociative]. With no elements the result is [ErrEmpty].
// On floats "a * b" is as [Flow.Product], so no partial product overflows.
func (f Flow[T]) Reduce(op string, args ...Arg) Value[T] {
	c := call{kind: inOp, result: typeOf[T](), text: op, args: args}
	return Value[T]{c.combine(reduction(graph.Combine, c.result, 1), f.node(), 1)}
}

// Sum adds the elements, and is 0 for none. A float sum is within 1e-6 of the sum of their
// magnitudes at any length, or 1e-15 for float64, and passes NaN and ±Inf on. An integer sum is exact, or
// [ErrOverflow] if the final result does not fit: see [Sum64]. Records go field by field.
func (f Flow[T]) Sum() Value[T] { return valueOf[T](graph.Sum, f.node()) }

// Sum64 adds integers exactly, in 64 bits. It is 0 for none.
func Sum64[T constraints.Integer](f Flow[T]) Value[int64] {
	isInteger := func(s graph.Scalar) bool { return !s.IsFloat() }
	return valueOf[int64](graph.Sum, needing("Sum64", "integers", isInteger, f.node()))
}

// Product multiplies the elements, and is 1 for none. A float product is within 1e-7, and 1e-13 more
// for each element. No partial product overflows or underflows. An integer product is exact, or [ErrOverflow].
func (f Flow[T]) Product() Value[T] { return valueOf[T](graph.Product, f.node()) }

// Min is the least element: NaN if any is, and [ErrEmpty] for none. Records go field by field.
func (f Flow[T]) Min() Value[T] { return valueOf[T](graph.Min, f.node()) }

// Max is the greatest element: NaN if any is, and [ErrEmpty] for none. Records go field by field.
func (f Flow[T]) Max() Value[T] { return valueOf[T](graph.Max, f.node()) }

// Mean is the average, which lies within the range of the elements whatever their scale. Integers are
// added exactly. It passes NaN and ±Inf on, and is [ErrEmpty] for none.
func (f Flow[T]) Mean() Value[float32] { return valueOf[float32](graph.Mean, f.node()) }

// Variance is the sample variance, over n-1, within 1e-4 whatever the scale and offset of the
// data. It is NaN for one element or if any is not finite, and [ErrEmpty] for none.
func (f Flow[T]) Variance() Value[float32] { return valueOf[float32](graph.Variance, f.node()) }

// StdDev is the square root of [Flow.Variance], also where that is too large or small for a float32.
func (f Flow[T]) StdDev() Value[float32] { return valueOf[float32](graph.StdDev, f.node()) }

// Mean64 is [Flow.Mean] in float64.
func (f Flow[T]) Mean64() Value[float64] { return valueOf[float64](graph.Mean, f.node()) }

// Variance64 is [Flow.Variance] in float64, within 1e-13.
func (f Flow[T]) Variance64() Value[float64] { return valueOf[float64](graph.Variance, f.node()) }

// StdDev64 is [Flow.StdDev] in float64.
func (f Flow[T]) StdDev64() Value[float64] { return valueOf[float64](graph.StdDev, f.node()) }

// Count is the number of elements.
func (f Flow[T]) Count() Value[int] { return indexOf(graph.Count, f.node()) }

// ArgMin is the index of the first NaN or else of the first least element. It is [ErrEmpty] for none.
func (f Flow[T]) ArgMin() Value[int] { return indexOf(graph.ArgMin, f.node()) }

// ArgMax is the index of the first NaN or else of the first greatest element. It is [ErrEmpty] for none.
func (f Flow[T]) ArgMax() Value[int] { return indexOf(graph.ArgMax, f.node()) }

// Any reports whether cond holds for some element, and stops soon after one. It is false for none.
func (f Flow[T]) Any(cond string, args ...Arg) Value[bool] {
	return valueOf[bool](graph.Any, evaluate(f.node(), graph.Bool.Type(), cond, args))
}

// All reports whether cond holds for every element, and stops soon after one that fails. It is true for none.
func (f Flow[T]) All(cond string, args ...Arg) Value[bool] {
	return valueOf[bool](graph.Every, evaluate(f.node(), graph.Bool.Type(), cond, args))
}

// Find is the first index at which cond holds, or -1. It stops soon after that element.
func (f Flow[T]) Find(cond string, args ...Arg) Value[int] {
	return indexOf(graph.Find, evaluate(f.node(), graph.Bool.Type(), cond, args))
}
