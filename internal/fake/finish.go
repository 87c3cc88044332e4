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
		if sink.Kind == fuse.Fold && sink.Acc.Finish != nil {
			size := ir.Words(sink.Acc.State())
			states[n], unfinished.Sinks[n].Words = make([]uint32, w.Rows*size), size
			aside.Outputs[n] = backend.Output{View: viewOf(states[n]), Row: size}
		}
	}
	if err := q.runOnHost(&unfinished, &aside); err != nil {
		return err
	}
	faults, err := q.host.Wait()
	if q.faults |= faults; err != nil || faults != 0 { // the host has then skipped some work
		return err
	}
	for n, all := range states {
		acc := k.Sinks[n].Acc
		finish, out, size := evaluatorAt(k, w, acc.Finish, point{}), w.Outputs[n], unfinished.Sinks[n].Words
		for row := range w.Rows {
			item := finish.Eval(valuesOf(all[row*size:], acc.State())...)
			copy(wordsOf(out.View)[row*out.Row:], ir.AppendWords(nil, acc.Item(), item))
			if acc.FinishFaults {
				q.faults |= ir.Fault(item[len(item)-1])
			}
		}
	}
	return nil
}

// valuesOf undoes [ir.AppendWords].
func valuesOf(words []uint32, types []ir.Type) (values []uint64) {
	for _, t := range types {
		bits := uint64(words[0])
		if t == ir.Double {
			bits |= uint64(words[1]) << 32
		}
		values, words = append(values, bits), words[t.Words():]
	}
	return values
}
