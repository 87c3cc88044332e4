package fake

import (
	"slices"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// runAndFinish does what the CPU backend does not: it takes the states of folds aside, and writes their finishes.
func (q *queue) runAndFinish(k *fuse.Kernel, w *backend.Window) error {
	unfinished, aside := *k, *w
	unfinished.Sinks, aside.Outputs = slices.Clone(k.Sinks), slices.Clone(w.Outputs)
	states := map[int][]uint32{}
	for n, sink := range k.Sinks {
		if sink.Acc != nil && sink.Acc.Finish != nil {
			size := len(sink.Acc.Identity)
			states[n], unfinished.Sinks[n].Words = make([]uint32, w.Rows*size), size
			view := backend.View{Buffer: &buffer{words: states[n]}, Len: w.Rows * size}
			aside.Outputs[n] = backend.Output{View: view, Row: size}
		}
	}
	if err := q.runOnHost(&unfinished, &aside); err != nil {
		return err
	}
	for n, all := range states {
		finish, out, size := ir.NewEvaluator(k.Sinks[n].Acc.Finish), w.Outputs[n], unfinished.Sinks[n].Words
		for _, access := range w.Accesses {
			finish.Inputs = append(finish.Inputs, access.Offset)
		}
		for row := range w.Rows {
			copy(wordsOf(out.View)[row*out.Row:], finish.Eval(all[row*size:][:size]...))
		}
	}
	return nil
}
