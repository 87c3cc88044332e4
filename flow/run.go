package flow

import (
	"context"
	"errors"
	"iter"
	"sync"
	"unsafe"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/internal/step"
)

// Output is a result with the place where [Run] puts it. To and KeepTo make one.
type Output struct {
	want step.Output
	// deliver is given what was computed, and the backend that the run named.
	deliver func(step.Output, backend.Backend)
}

var defaultBackend = sync.OnceValue(func() backend.Backend { return cpu.New(cpu.Options{}) })

func orDefault(b backend.Backend) backend.Backend {
	if b == nil {
		return defaultBackend()
	}
	return b
}

var (
	errNilContext = errors.New("the context is nil")
	nowhere       = Output{want: step.Output{Step: step.Failed(errors.New("the destination of To or KeepTo is nil"))}}
)

func wantsOf(outs []Output) ([]step.Output, backend.Backend, error) {
	wants := make([]step.Output, len(outs))
	for k, out := range outs {
		wants[k] = out.want
		wants[k].Step = orUnset(out.want.Step)
	}
	named, err := step.BackendOf(wants)
	return wants, named, err
}

// Run computes several results, in passes that they share:
//
//	err := flow.Run(ctx, x.Min().To(&lo), y.To(&slice), z.KeepTo(&kept))
//
// After an error no destination has been assigned, and no input has changed.
func Run(ctx context.Context, outs ...Output) error {
	if ctx == nil {
		return errNilContext
	}
	wants, named, err := wantsOf(outs)
	if err == nil {
		err = step.Run(ctx, orDefault(named), wants)
	}
	if err != nil {
		return err
	}
	for k, out := range outs {
		out.deliver(wants[k], named)
	}
	return nil
}

// Explain describes how [Run] would compute outs, without reading any data: the number
// of kernels, the backend, the bytes moved, why a pass was split, and the WGSL of each.
// Passes that only merge or finish the results of a reduction are listed but not counted. It takes a
// Filter to keep everything, and a stream to be one chunk. The text is for people.
func Explain(outs ...Output) string {
	wants, named, err := wantsOf(outs)
	if err != nil {
		return "error: " + err.Error()
	}
	return step.Explain(orDefault(named), wants)
}

// To names the variable that [Run] sets.
func (v Value[T]) To(dst *T) Output {
	if dst == nil {
		return nowhere
	}
	return Output{step.Output{Step: v.step()}, func(got step.Output, _ backend.Backend) {
		switch dst := any(dst).(type) {
		case *bool:
			*dst = got.Words[0] != 0
		case *int:
			*dst = int(joinWords(got.Words))
		case *int64:
			*dst = joinWords(got.Words)
		}
		if !v.isWide && unsafe.Sizeof(*dst) == unsafe.Sizeof(got.Words[0]) {
			*dst = *(*T)(unsafe.Pointer(&got.Words[0]))
		}
	}}
}

func joinWords(words []uint32) int64 { return int64(words[1])<<32 | int64(words[0]) }

// To names the slice that [Run] sets. Its capacity is reused, and after an error its
// elements are unspecified. It may be an input: every read sees the data as it was,
// and after an error an input is untouched.
func (f Flow[T]) To(dst *[]T) Output {
	if dst == nil {
		return nowhere
	}
	return Output{step.Output{Step: f.step(), Words: recast[uint32](*dst)}, func(got step.Output, _ backend.Backend) {
		if *dst = recast[T](got.Words); *dst == nil {
			*dst = []T{}
		}
	}}
}

// To is [Flow.To] for the elements, row after row.
func (r Rows[T]) To(dst *[]T) Output { return Flow[T]{r.step()}.To(dst) }

// Collect computes the elements into a new slice.
func (f Flow[T]) Collect(ctx context.Context) ([]T, error) {
	var elements []T
	err := Run(ctx, f.To(&elements))
	return elements, err
}

// Collect computes the elements into a new slice, row after row.
func (r Rows[T]) Collect(ctx context.Context) ([]T, error) { return Flow[T]{r.step()}.Collect(ctx) }

// Explain describes how Collect would run: see [Explain].
func (f Flow[T]) Explain() string { return Explain(f.To(new([]T))) }

// Explain describes how Collect would run: see [Explain].
func (r Rows[T]) Explain() string { return Explain(r.To(new([]T))) }

// Chunks computes the elements a few megabytes at a time, and stops when the caller does.
// No chunk is empty, and each lasts until the next. An error ends the sequence.
func (f Flow[T]) Chunks(ctx context.Context) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		s, err := f.step(), f.Err()
		if ctx == nil {
			err = errNilContext
		}
		if err == nil {
			err = step.Chunks(ctx, orDefault(s.Backend), s, func(words []uint32) bool { return yield(recast[T](words), nil) })
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// ForEach calls visit for each element, in order and in bounded memory. It stops at visit's first error, and returns it.
func (f Flow[T]) ForEach(ctx context.Context, visit func(T) error) error {
	for chunk, err := range f.Chunks(ctx) {
		for k := 0; err == nil && k < len(chunk); k++ {
			err = visit(chunk[k])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Fold combines the elements in Go, in order and in bounded memory. It gives start for none.
func Fold[T Scalar, A any](ctx context.Context, f Flow[T], start A, combine func(A, T) A) (A, error) {
	err := f.ForEach(ctx, func(x T) error {
		start = combine(start, x)
		return nil
	})
	if err != nil {
		return *new(A), err
	}
	return start, nil
}
