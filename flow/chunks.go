package flow

import (
	"context"
	"errors"
	"iter"

	"github.com/millrace-go/millrace/internal/exec"
	"github.com/millrace-go/millrace/internal/graph"
)

// Chunks computes the elements a few megabytes at a time, and stops when the caller does.
// No chunk is empty, and each lasts until the next. An error ends the sequence.
// The elements have the bits that [Flow.Collect] gives.
func (f Flow[T]) Chunks(ctx context.Context) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		n := f.node()
		err := refusal(ctx, n)
		if err == nil {
			handOut := func(memory []byte) bool { return yield(graph.Recast[T](memory), nil) }
			err = exec.Chunks(ctx, orDefault(n.Backend), n, handOut)
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// ForEach calls visit for each element, in order and in bounded memory.
// It stops at visit's first error, and returns it.
func (f Flow[T]) ForEach(ctx context.Context, visit func(T) error) error {
	if visit == nil {
		return errors.New("the function given to ForEach is nil")
	}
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
func Fold[T, A any](ctx context.Context, f Flow[T], start A, combine func(A, T) A) (A, error) {
	if combine == nil {
		return *new(A), errors.New("the function given to Fold is nil")
	}
	err := f.ForEach(ctx, func(x T) error {
		start = combine(start, x)
		return nil
	})
	if err != nil {
		return *new(A), err
	}
	return start, nil
}
