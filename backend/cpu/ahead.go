package cpu

import (
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
)

// Stages and readings go through a block several times, and only the first would use the memory's bandwidth. So their
// programs all ask for the next block, a little at a time.

// askAfter names as much memory as some rows of some columns take, right after them, in the first load that has such.
func (w *worker) askAfter(first point, rows, cols int) {
	*w.asked = tile.Ahead{}
	if !w.fetchesAhead() {
		return
	}
	for k := range w.Inputs {
		in, a := &w.Inputs[k], &w.Accesses[k]
		if in.Kind != fuse.Load || a.Col == 0 || rows > 1 && int(a.Row) > 2*cols*int(a.Col) ||
			w.Rows > 1 && a.Row == 0 {
			continue
		}
		start := uintptr(unsafe.Pointer(&w.loadedAt(k, first)[0]))
		size := uintptr(distance(a, point{row: rows - 1, col: cols}) * w.Units[in.From])
		*w.asked = tile.Ahead{At: start + size, End: start + 2*size}
		return
	}
}
