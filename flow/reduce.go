package flow

import (
	"reflect"

	"github.com/millrace-go/millrace/internal/graph"
)

// Value is a lazy scalar. It can be an argument of later steps, in [Vars].
type Value[T any] struct{ n *graph.Node }

func (v Value[T]) node() *graph.Node { return orUnset(v.n) }

func (v Value[T]) asGiven() given {
	g := given{shape: lazyScalar, node: v.node()}
	switch any(*new(T)).(type) {
	case int, int64:
		g.isInteger = true
	case bool:
		g.t = graph.Bool.WGSL()
	default:
		g.t = elementTypes[reflect.TypeFor[T]().Kind()].WGSL()
	}
	return g
}

// Err returns the first error in the chain so far. Running can find more.
func (v Value[T]) Err() error { return v.node().Err() }

// Explain describes how Get would run: see [Explain].
func (v Value[T]) Explain() string { return Explain(v.To(new(T))) }

// reduction returns a Reduce of some inputs that is yet to be completed, and gives one result.
func reduction(r graph.Reduction, result graph.Scalar, inStep int32) *graph.Node {
	form := graph.Form{Op: graph.Reduce, Reduction: r, Type: result.Type(), InStep: inStep}
	return &graph.Node{Form: form, Rows: 1, Cols: 1}
}

func valueOf[U any](r graph.Reduction, result graph.Scalar, in *graph.Node) Value[U] {
	return Value[U]{reduction(r, result, 1).Of(in)}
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

// Sum adds the elements, and is 0 for none. A float sum is within 1e-6 of the sum of
// their magnitudes at any length, and passes NaN and ±Inf on. An integer sum is exact,
// or [ErrOverflow] if the final result does not fit: see [Sum64].
func (f Flow[T]) Sum() Value[T] { return valueOf[T](graph.Sum, typeOf[T](), f.node()) }

// Sum64 adds integers exactly, in 64 bits. It is 0 for none.
func Sum64[T ~int32 | ~uint32](f Flow[T]) Value[int64] {
	return valueOf[int64](graph.Sum, graph.I64, f.node())
}

// Product multiplies the elements, and is 1 for none. A float product is within 1e-7, and 1e-13 more
// for each element. No partial product overflows or underflows. An integer product is exact, or [ErrOverflow].
func (f Flow[T]) Product() Value[T] { return valueOf[T](graph.Product, typeOf[T](), f.node()) }

// Min is the least element: NaN if any is, and [ErrEmpty] for none.
func (f Flow[T]) Min() Value[T] { return valueOf[T](graph.Min, typeOf[T](), f.node()) }

// Max is the greatest element: NaN if any is, and [ErrEmpty] for none.
func (f Flow[T]) Max() Value[T] { return valueOf[T](graph.Max, typeOf[T](), f.node()) }

// Mean is the average, which lies within the range of the elements whatever their scale. Integers are
// added exactly. It passes NaN and ±Inf on, and is [ErrEmpty] for none.
func (f Flow[T]) Mean() Value[float32] { return valueOf[float32](graph.Mean, graph.F32, f.node()) }

// Variance is the sample variance, over n-1, within 1e-4 whatever the scale and offset of the
// data. It is NaN for one element or if any is not finite, and [ErrEmpty] for none.
func (f Flow[T]) Variance() Value[float32] {
	return valueOf[float32](graph.Variance, graph.F32, f.node())
}

// StdDev is the square root of [Flow.Variance], also where that is too large or small for a float32.
func (f Flow[T]) StdDev() Value[float32] { return valueOf[float32](graph.StdDev, graph.F32, f.node()) }

// Count is the number of elements.
func (f Flow[T]) Count() Value[int] { return valueOf[int](graph.Count, graph.I64, f.node()) }

// ArgMin is the index of the first NaN or else of the first least element. It is [ErrEmpty] for none.
func (f Flow[T]) ArgMin() Value[int] { return valueOf[int](graph.ArgMin, graph.I64, f.node()) }

// ArgMax is the index of the first NaN or else of the first greatest element. It is [ErrEmpty] for none.
func (f Flow[T]) ArgMax() Value[int] { return valueOf[int](graph.ArgMax, graph.I64, f.node()) }

// Any reports whether cond holds for some element, and stops soon after one. It is false for none.
func (f Flow[T]) Any(cond string, args ...Arg) Value[bool] {
	return valueOf[bool](graph.Any, graph.Bool, evaluate(f.node(), graph.Bool, cond, args))
}

// All reports whether cond holds for every element, and stops soon after one that fails. It is true for none.
func (f Flow[T]) All(cond string, args ...Arg) Value[bool] {
	return valueOf[bool](graph.Every, graph.Bool, evaluate(f.node(), graph.Bool, cond, args))
}

// Find is the first index at which cond holds, or -1. It stops soon after that element.
func (f Flow[T]) Find(cond string, args ...Arg) Value[int] {
	return valueOf[int](graph.Find, graph.I64, evaluate(f.node(), graph.Bool, cond, args))
}
