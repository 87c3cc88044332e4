package flow

import (
	"context"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/internal/exec"
	"github.com/millrace-go/millrace/internal/step"
)

// Kept is a flow whose elements stay in the memory of its backend. It is safe for
// concurrent use. One that is dropped without Close is freed by the collector in the end.
type Kept[T Scalar] struct {
	Flow[T]
	held *exec.Held
}

// KeptRows is [Kept] for a matrix.
type KeptRows[T Scalar] struct {
	Rows[T]
	held *exec.Held
}

// Close waits for the runs that use the data, and frees it. Later runs give [ErrClosed]. It can be called twice.
func (k *Kept[T]) Close() error {
	if k != nil {
		k.held.Close()
	}
	return nil
}

// Close is as [Kept.Close].
func (k *KeptRows[T]) Close() error {
	if k != nil {
		k.held.Close()
	}
	return nil
}

// keep returns an output that hands the step for the kept data to deliver.
func keep[T Scalar](s *step.Step, deliver func(*step.Step, *exec.Held)) Output {
	return Output{step.Output{Step: s, Keep: true}, func(got step.Output, named backend.Backend) {
		if got.Held == nil {
			got.Held = exec.HoldNothing()
		}
		kept := step.New(&step.Source{Type: typeOf[T](), Data: got.Held}, got.Rows, got.Cols, 0)
		kept.Backend = named
		deliver(kept, got.Held)
	}}
}

// KeepTo names the variable that [Run] sets to the kept flow. What it held before is not closed.
func (f Flow[T]) KeepTo(dst **Kept[T]) Output {
	if dst == nil {
		return nowhere
	}
	return keep[T](f.step(), func(s *step.Step, held *exec.Held) { *dst = &Kept[T]{Flow[T]{s}, held} })
}

// KeepTo is as [Flow.KeepTo].
func (r Rows[T]) KeepTo(dst **KeptRows[T]) Output {
	if dst == nil {
		return nowhere
	}
	return keep[T](r.step(), func(s *step.Step, held *exec.Held) { *dst = &KeptRows[T]{Rows[T]{s: s}, held} })
}

// Keep computes the elements and leaves them with the backend. Data that is kept already
// is shared, not copied. More than the backend holds is [ErrMemory].
func (f Flow[T]) Keep(ctx context.Context) (*Kept[T], error) {
	var kept *Kept[T]
	err := Run(ctx, f.KeepTo(&kept))
	return kept, err
}

// Keep is as [Flow.Keep].
func (r Rows[T]) Keep(ctx context.Context) (*KeptRows[T], error) {
	var kept *KeptRows[T]
	err := Run(ctx, r.KeepTo(&kept))
	return kept, err
}
