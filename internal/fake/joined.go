package fake

import (
	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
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
	joined := wordsOf(w.Outputs[0].View)
	clear(joined[:(w.Rows*rowBytes+3)/4])
	for to := range w.Rows * rowBytes {
		from := to/rowBytes*4*rowWords + to%rowBytes
		joined[to/4] |= apart[from/4] >> (from % 4 * 8) & 0xff << (to % 4 * 8)
	}
	return nil
}
