package fake

import (
	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
)

// runStages runs each stage on the whole window, so that its finishes can be applied.
func (q *queue) runStages(k *fuse.Kernel, w *backend.Window) error {
	block := backend.Block{Kernel: k, Whole: w, Rows: w.Rows}
	for _, sink := range k.Unwritten {
		items := make([]uint32, w.Rows*sink.Words)
		spoil(items)
		block.Held = append(block.Held, viewOf(items))
	}
	for n := range k.Stages {
		alone, own := k.Alone(n), new(backend.Window)
		block.SetWindow(own, &k.Stages[n], alone)
		if err := q.runAndFinish(alone, own); err != nil {
			return err
		}
	}
	return nil
}
