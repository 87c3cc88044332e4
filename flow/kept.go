package flow

import (
	"context"

	"github.com/millrace-go/millrace/internal/exec"
	"github.com/millrace-go/millrace/internal/graph"
)

// Kept is a flow whose elements stay in the memory of its backend. It is safe for
// concurrent use. One that is dropped without Close is freed by the collector in the end.
type Kept[T Scalar] struct {
	Flow[T]
	handle *exec.Kept
}

// KeptRows is [Kept] for a matrix.
type KeptRows[T Scalar] struct {
	Rows[T]
	handle *exec.Kept
}

// Close frees the data, as soon as the runs that use it have ended. Later runs give [ErrClosed].
// It does not wait, so it can be called from within such a run. It can be called twice.
func (k *Kept[T]) Close() error {
	if k != nil {
		k.handle.Close()
	}
	return nil
}

// Close is as [Kept.Close].
func (k *KeptRows[T]) Close() error {
	if k != nil {
		k.handle.Close()
	}
	return nil
}

// setter is a destination for which an allocation does not matter.
type setter func(got exec.Output, named graph.Backend)

func (s setter) set(got exec.Output, named graph.Backend) { s(got, named) }

// keptNode returns the node for an output that has been kept.
func keptNode(got *exec.Output, named graph.Backend) *graph.Node {
	form := graph.Form{Op: graph.Source, Type: got.Node.Type}
	return &graph.Node{Form: form, Rows: got.Rows, Cols: got.Cols, Data: got.Kept, Backend: named}
}

// KeepTo names the variable that [Run] sets to the kept flow. What it held before is not closed.
func (f Flow[T]) KeepTo(dst **Kept[T]) Output {
	if dst == nil {
		return nowhere
	}
	deliver := func(got exec.Output, named graph.Backend) { *dst = &Kept[T]{Flow[T]{keptNode(&got, named)}, got.Kept} }
	return Output{exec.Output{Node: f.node(), Want: graph.ToKeep}, setter(deliver)}
}

// KeepTo is as [Flow.KeepTo].
func (r Rows[T]) KeepTo(dst **KeptRows[T]) Output {
	if dst == nil {
		return nowhere
	}
	deliver := func(got exec.Output, named graph.Backend) {
		*dst = &KeptRows[T]{Rows[T]{n: keptNode(&got, named)}, got.Kept}
	}
	return Output{exec.Output{Node: r.node(), Want: graph.ToKeep}, setter(deliver)}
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
