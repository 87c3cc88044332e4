package fake

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// scanWithTrail folds the leaves, and scans each from its carry. Its trail is the number of leaves and their state.
// That is one long chain, so sums of floats drift more than a real backend's may.
func (q *queue) scanWithTrail(k *fuse.Kernel, w *backend.Window) error {
	sink := k.Sinks[0]
	types, state := sink.Acc.State(), sink.Acc.Identity
	if w.LeavesBefore > 0 {
		trail := wordsOf(w.Carries.View)
		if trail[0] != uint32(w.LeavesBefore) {
			return fmt.Errorf("a scan follows %d leaves, and its trail is that of %d", w.LeavesBefore, trail[0])
		}
		state = valuesOf(trail[1:], types)
	}
	size, leaves := ir.Words(types), (w.Cols+w.Leaf-1)/w.Leaf
	totals := backend.Output{View: viewOf(make([]uint32, leaves*size))}
	fold := fuse.Sink{Kind: fuse.Fold, Values: sink.Values, Acc: sink.Acc, Words: size}
	if err := q.runSink(k, w, fold, totals, nil); err != nil {
		return err
	}

	merge, carries := evaluatorAt(k, w, sink.Acc.Merge, point{}), []uint32(nil)
	for total := range slices.Chunk(wordsOf(totals.View), size) {
		carries = ir.AppendWords(carries, types, state)
		state = slices.Clone(merge.Eval(slices.Concat(state, valuesOf(total, types))...))
	}
	trail := ir.AppendWords([]uint32{uint32(w.LeavesBefore + leaves)}, types, state)
	if w.Trail.Buffer != nil {
		copy(wordsOf(w.Trail), trail)
	}
	if sink.WritesTrail {
		copy(wordsOf(w.Outputs[0].View), trail)
		return nil
	}
	states := make([]uint32, w.Cols*size)
	sink.Trail, sink.Carried, sink.First, sink.Words = 0, true, 0, size
	if err := q.runSink(k, w, sink, backend.Output{View: viewOf(states)}, carries); err != nil {
		return err
	}
	for n, column := range k.Sinks {
		items, first := wordsOf(w.Outputs[n].View), ir.Words(types[:column.First])
		for col := range w.Cols {
			copy(items[col*column.Words:][:column.Words], states[col*size+first:])
		}
	}
	return nil
}

// runSink runs the body of k for another sink.
func (q *queue) runSink(k *fuse.Kernel, w *backend.Window, s fuse.Sink, out backend.Output, carries []uint32) error {
	kernel, window := *k, *w
	kernel.Key, kernel.Sinks = k.Key+s.Kind.String(), []fuse.Sink{s}
	window.Outputs, window.Carries = []backend.Output{out}, backend.Output{}
	if carries != nil {
		window.Carries.View = viewOf(carries)
	}
	return q.runOnHost(&kernel, &window)
}

func viewOf(words []uint32) backend.View {
	return backend.View{Buffer: &buffer{words: words}, Len: len(words)}
}
