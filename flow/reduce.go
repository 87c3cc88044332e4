package flow

import (
	"context"

	"github.com/millrace-go/millrace/internal/array"
	"github.com/millrace-go/millrace/internal/step"
	"github.com/millrace-go/millrace/wgsl"
)

// Value is a lazy scalar. It can be an argument of later steps, in [Vars].
type Value[T any] struct {
	s *step.Step
	// t is its type in an expression. A wide one is a 64-bit integer.
	t      wgsl.Type
	isWide bool
}

func (v Value[T]) step() *step.Step { return orUnset(v.s) }

func (v Value[T]) asGiven() given {
	return given{shape: lazyScalar, t: v.t, isInteger: v.isWide, step: v.step()}
}

// Err returns the first error in the chain so far. Running can find more.
func (v Value[T]) Err() error { return v.step().Err }

// Get computes the value. To share passes with other results, use [Run].
func (v Value[T]) Get(ctx context.Context) (T, error) {
	var result T
	err := Run(ctx, v.To(&result))
	return result, err
}

// Explain describes how Get would run: see [Explain].
func (v Value[T]) Explain() string { return Explain(v.To(new(T))) }

func reduce(s *array.Summary, rows int, in ...*step.Step) *step.Step {
	for _, other := range in {
		if err := step.CheckLengths(in[0].Rows, other.Rows); err != nil {
			return step.Failed(err)
		}
	}
	return step.New(step.Reduce{Summary: s}, rows, 1, len(in), in...)
}

func valueOf[U, T Scalar](f Flow[T], by array.ByType) Value[U] {
	return Value[U]{s: reduce(by[typeOf[T]()], 1, f.step()), t: typeOf[U]()}
}

func wide[N int | int64](s *array.Summary, in *step.Step) Value[N] {
	return Value[N]{s: reduce(s, 1, in), isWide: true}
}

// Reduce combines all elements with op, whose operands are a and b. The op must be
// associative and need not commute. With no elements the result is [ErrEmpty].
func (f Flow[T]) Reduce(op string, args ...Arg) Value[T] {
	t := typeOf[T]()
	b, err := compile(opForm, f.step(), t, t, op, args)
	if err != nil {
		return Value[T]{s: step.Failed(err)}
	}
	return Value[T]{s: b.step(step.Reduce{Summary: b.Reduce(t)}, 1, 1), t: t}
}

// Sum adds the elements, and is 0 for none. A float sum is within 1e-6 of the sum of
// their magnitudes at any length, and passes NaN and ±Inf on. An integer sum is exact,
// or [ErrOverflow] if the final result does not fit: see [Sum64].
func (f Flow[T]) Sum() Value[T] { return valueOf[T](f, array.Sum) }

// Sum64 adds integers exactly, in 64 bits. It is 0 for none.
func Sum64[T ~int32 | ~uint32](f Flow[T]) Value[int64] {
	return wide[int64](array.Sum64[typeOf[T]()], f.step())
}

// Product multiplies the elements, and is 1 for none. An integer product is exact, or [ErrOverflow].
func (f Flow[T]) Product() Value[T] { return valueOf[T](f, array.Product) }

// Min is the least element: NaN if any is, and [ErrEmpty] for none.
func (f Flow[T]) Min() Value[T] { return valueOf[T](f, array.Min) }

// Max is the greatest element: NaN if any is, and [ErrEmpty] for none.
func (f Flow[T]) Max() Value[T] { return valueOf[T](f, array.Max) }

// Mean is the average, also where the sum would overflow. It passes NaN and ±Inf on, and is [ErrEmpty] for none.
func (f Flow[T]) Mean() Value[float32] { return valueOf[float32](f, array.Mean) }

// Variance is the sample variance, over n-1, within 1e-4 however large the offset of the
// data. It is NaN for one element or if any is not finite, and [ErrEmpty] for none.
func (f Flow[T]) Variance() Value[float32] { return valueOf[float32](f, array.Variance) }

// StdDev is the square root of [Flow.Variance].
func (f Flow[T]) StdDev() Value[float32] { return valueOf[float32](f, array.StdDev) }

// Count is the number of elements.
func (f Flow[T]) Count() Value[int] { return wide[int](array.Count, f.step()) }

// ArgMin is the index of the first NaN or else of the first least element. It is [ErrEmpty] for none.
func (f Flow[T]) ArgMin() Value[int] { return wide[int](array.ArgMin[typeOf[T]()], f.step()) }

// ArgMax is the index of the first NaN or else of the first greatest element. It is [ErrEmpty] for none.
func (f Flow[T]) ArgMax() Value[int] { return wide[int](array.ArgMax[typeOf[T]()], f.step()) }

// Any reports whether cond holds for some element, and stops soon after one. It is false for none.
func (f Flow[T]) Any(cond string, args ...Arg) Value[bool] {
	return Value[bool]{s: reduce(array.Any, 1, f.evaluate(wgsl.Bool, cond, args)), t: wgsl.Bool}
}

// All reports whether cond holds for every element, and stops soon after one that fails. It is true for none.
func (f Flow[T]) All(cond string, args ...Arg) Value[bool] {
	return Value[bool]{s: reduce(array.All, 1, f.evaluate(wgsl.Bool, cond, args)), t: wgsl.Bool}
}

// Find is the first index at which cond holds, or -1. It stops soon after that element.
func (f Flow[T]) Find(cond string, args ...Arg) Value[int] {
	return wide[int](array.Find, f.evaluate(wgsl.Bool, cond, args))
}
