package flow

import (
	"context"

	"github.com/millrace-go/millrace/internal/exec"
	"github.com/millrace-go/millrace/internal/graph"
)

// Kept is a flow whose elements stay in the memory of its backend. It is safe for
// concurrent use. One that is dropped without Close is freed by the collector in the end.
type Kept[T any] struct {
	Flow[T]
	handles handles
}

// KeptRows is [Kept] for a matrix.
type KeptRows[T any] struct {
	Rows[T]
	handles handles
}

// Close frees the data, as soon as the runs that use it have ended. Later runs give [ErrClosed].
// It does not wait, so it can be called from within such a run. It can be called twice.
func (k *Kept[T]) Close() error {
	if k != nil {
		k.handles.close()
	}
	return nil
}

// Close is as [Kept.Close].
func (k *KeptRows[T]) Close() error {
	if k != nil {
		k.handles.close()
	}
	return nil
}

// handles holds one for each part of an element, which is kept as a column of its own.
type handles []*exec.Kept

func (h handles) close() {
	for _, handle := range h {
		handle.Close()
	}
}

// appendColumns adds the outputs that keep a node.
func appendColumns(wants []exec.Output, n *graph.Node) []exec.Output {
	for _, column := range n.Columns() {
		wants = append(wants, exec.Output{Node: column, Want: graph.ToKeep})
	}
	return wants
}

// keep returns the node for the columns of a type that have been kept.
func keep(t *graph.Type, got []exec.Output, named graph.Backend) (*graph.Node, handles) {
	var columns []*graph.Node
	var kept handles
	for _, column := range got {
		form := graph.Form{Op: graph.Source, Type: column.Node.Type}
		n := &graph.Node{Form: form, Rows: column.Rows, Cols: column.Cols, Data: column.Kept, Backend: named}
		columns, kept = append(columns, n), append(kept, column.Kept)
	}
	if columns[0].Type == t {
		return columns[0], kept
	}
	return zip(t, got[0].Rows, got[0].Cols, columns), kept
}

// KeepTo names the variable that [Run] sets to the kept flow. What it held before is not closed.
func (f Flow[T]) KeepTo(dst **Kept[T]) Output {
	if dst == nil {
		return nowhere
	}
	deliver := func(n *graph.Node, h handles) { *dst = &Kept[T]{Flow[T]{n}, h} }
	return Output{want: exec.Output{Node: f.node()}, keeper: deliver}
}

// KeepTo is as [Flow.KeepTo].
func (r Rows[T]) KeepTo(dst **KeptRows[T]) Output {
	if dst == nil {
		return nowhere
	}
	deliver := func(n *graph.Node, h handles) { *dst = &KeptRows[T]{Rows[T]{n: n}, h} }
	return Output{want: exec.Output{Node: r.node()}, keeper: deliver}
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
