package fake

import (
	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/graph"
)

// runJoined starts each row at a word, as the CPU backend needs, and then closes the gaps.
func (q *queue) runJoined(k *fuse.Kernel, w *backend.Window) error {
	sink := k.Sinks[0]
	sink.Span = fuse.AlongRows
	rowBytes := w.Cols * sink.Bytes
	rowWords := (rowBytes + 3) / 4
	apart := make([]uint32, w.Rows*rowWords)
	if err := q.runSink(k, w, sink, backend.Output{View: viewOf(apart), Row: rowWords}, nil); err != nil {
		return err
	}
	joined := graph.Recast[byte](wordsOf(w.Outputs[0].View))
	for row := range w.Rows {
		copy(joined[row*rowBytes:][:rowBytes], graph.Recast[byte](apart[row*rowWords:]))
	}
	return nil
}
