package flow

import (
	"errors"
	"reflect"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/internal/array"
	"github.com/millrace-go/millrace/internal/step"
	"github.com/millrace-go/millrace/wgsl"
)

// Flow is a lazy array. It is immutable, owns nothing, and is safe to share between goroutines.
type Flow[T Scalar] struct{ s *step.Step }

func (f Flow[T]) step() *step.Step { return orUnset(f.s) }

func (f Flow[T]) asGiven() given { return given{shape: lazyFlow, t: typeOf[T](), step: f.step()} }

// Len returns the number of elements, or -1 where only running tells.
func (f Flow[T]) Len() int { return f.step().Rows }

// Err returns the first error in the chain so far. Running can find more.
func (f Flow[T]) Err() error { return f.step().Err }

// Backend returns the backend that the flow or one of its inputs names, or nil.
func (f Flow[T]) Backend() backend.Backend { return f.step().Backend }

// On names the backend for the whole computation: inputs that name none follow it,
// and two different ones are an error. Without On, a flow runs on the CPU.
func (f Flow[T]) On(b backend.Backend) Flow[T] { return Flow[T]{on(f.step(), b)} }

func on(s *step.Step, b backend.Backend) *step.Step {
	if v := reflect.ValueOf(b); b == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return step.Failed(errors.New("the backend given to On is nil"))
	}
	return s.On(b)
}

// Map evaluates expr for each element x, at index i. An expression may start with
// lets: "let d = x - y; d * d". NaN and infinities pass through as IEEE 754 has them.
func (f Flow[T]) Map(expr string, args ...Arg) Flow[T] { return MapTo[T](f, expr, args...) }

// MapTo is [Flow.Map] with another element type for the result.
func MapTo[U, T Scalar](f Flow[T], expr string, args ...Arg) Flow[U] {
	return Flow[U]{f.evaluate(typeOf[U](), expr, args)}
}

func (f Flow[T]) evaluate(result wgsl.Type, expr string, args []Arg) *step.Step {
	b, err := compile(flowForm, f.step(), typeOf[T](), result, expr, args)
	if err != nil {
		return step.Failed(err)
	}
	return b.local(step.Local{Build: b.Map}, b.rows, 1)
}

// Filter keeps the elements for which cond holds, in order. What it drops raises no error in later steps.
// Before a reduction it costs no pass of its own, and flows that are filtered by one condition stay fused.
func (f Flow[T]) Filter(cond string, args ...Arg) Flow[T] {
	b, err := compile(flowForm, f.step(), typeOf[T](), wgsl.Bool, cond, args)
	if err != nil {
		return Fail[T](err)
	}
	return Flow[T]{b.local(step.Local{Build: b.Filter, Masks: true}, step.Unknown, 1)}
}

// Scan gives, for each element, op over all elements up to and including it. The
// operands are a and b. The op must be associative and need not commute.
func (f Flow[T]) Scan(op string, args ...Arg) Flow[T] {
	b, err := compile(opForm, f.step(), typeOf[T](), typeOf[T](), op, args)
	if err != nil {
		return Fail[T](err)
	}
	return Flow[T]{b.step(&step.Scan{Call: &b.Call}, f.Len(), 1)}
}

// Take is a view of the first n elements, or of all if there are fewer.
func (f Flow[T]) Take(n int) Flow[T] { return Flow[T]{slice(f.step(), 0, n)} }

// Skip is a view without the first n elements. It is empty if there are no more.
func (f Flow[T]) Skip(n int) Flow[T] { return Flow[T]{slice(f.step(), n, step.All)} }

func slice(s *step.Step, skip, take int) *step.Step {
	if s.Err == nil && min(skip, take) < 0 {
		return shapeError("Take or Skip of %d", min(skip, take))
	}
	rows := s.Rows
	if rows != step.Unknown {
		rows = min(max(rows-skip, 0), take)
	}
	return step.New(&step.Slice{Skip: skip, Take: take}, rows, s.Cols, 1, s)
}

// Concat is a view of f followed by more.
func (f Flow[T]) Concat(more ...Flow[T]) Flow[T] {
	parts, total := []*step.Step{f.step()}, f.Len()
	for _, part := range more {
		parts = append(parts, part.step())
		total = known(total+part.Len(), total, part.Len())
	}
	if total > maxLen {
		return Flow[T]{shapeError("a flow can have 2^%d elements", lenBits)}
	}
	return Flow[T]{step.New(step.Concat{}, total, 1, len(parts), parts...)}
}

// maxLen keeps the arithmetic of addresses from overflowing.
const (
	lenBits = 30 + 20*(^uint(0)>>63)
	maxLen  = 1 << lenBits
)

// known returns n, unless one of the dimensions that it comes from is unknown.
func known(n int, from ...int) int {
	for _, dim := range from {
		if dim == step.Unknown {
			return step.Unknown
		}
	}
	return n
}

// Rows is a view of f as a row-major matrix. Elements that fill no row are [ErrShape].
func (f Flow[T]) Rows(cols int) Rows[T] { return f.regroup(&step.Regroup{Width: cols, Stride: cols}) }

// Windows is a view whose row i holds the elements i to i+w-1. It has no rows if f is shorter than w.
func (f Flow[T]) Windows(w int) Rows[T] { return f.regroup(&step.Regroup{Width: w, Stride: 1}) }

func (f Flow[T]) regroup(op *step.Regroup) Rows[T] {
	switch n := f.Len(); {
	case f.Err() != nil:
		return Rows[T]{s: f.step()}
	case op.Width < 1 || op.Width > MaxCols:
		return Rows[T]{s: shapeError("a row has from 1 to %d elements, not %d", MaxCols, op.Width)}
	case op.CheckLeft(max(n, 0)) != nil:
		return Rows[T]{s: step.Failed(op.CheckLeft(n))}
	default:
		return matrix[T](step.New(op, known(op.RowsIn(n), n), op.Width, 1, f.step()))
	}
}

// local returns a step that has one input and takes no mask.
func local(in *step.Step, rows, cols int, build func(in array.Chunk) array.Array) *step.Step {
	return step.New(&step.Local{Build: build, Dense: true}, rows, cols, 1, in)
}
