package cpu

import (
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
)

// streamedBytes is the size from which an output is written past the caches, which saves reading it first.
const streamedBytes = 1 << 25

// store writes the values of all sinks as items: along lines where rows are contiguous
// and fill a tile, and otherwise flattened, or in strips that are one tile wide.
func (j *job) store() {
	switch {
	case j.storesFlat():
		j.storeFlat()
	case j.Rows > 1 && (j.Cols < j.lanes || j.across || j.transposes):
		j.storeStrips()
	case j.Rows > 1 && j.Cols < j.longestShortLine():
		j.storeShortLines()
	case j.Rows == 1 && j.Cols <= leastTaskPoints:
		j.caller.storeLine(point{}, j.Cols)
	default:
		j.storeLines()
	}
}

func (j *job) storeLines() {
	width := min(j.taskPoints(), j.Cols)
	across, height := ceilDiv(j.Cols, width), max(j.taskPoints()/width, 1)
	j.parallel(across*ceilDiv(j.Rows, height), func(w *worker, task int) {
		first, col := task/across*height, task%across*width
		for row := first; row < min(first+height, w.Rows); row++ {
			w.storeLine(point{row: row, col: col}, min(width, w.Cols-col))
		}
	})
}

// streams reports whether the items are too many for the caches.
func (j *job) streams() bool { return product(j.AllRows, j.RowCols) >= streamedBytes/j.stored[0].Bytes }

// longestShortLine is less where a call for each row can write past the caches.
func (j *job) longestShortLine() int {
	if j.streams() {
		return 4 * j.lanes
	}
	return 16 * j.lanes
}

// storeShortLines goes down a few rows in each call, since a call takes as long as some tiles do.
// The last tile of a row overlaps the one before.
func (j *job) storeShortLines() {
	height := ceilDiv(j.taskPoints(), j.Cols)
	j.parallel(ceilDiv(j.Rows, height), func(w *worker, task int) {
		end := min((task+1)*height, w.Rows)
		sw := sweep{laneStep: nextCol, tileStep: nextRow, lanes: w.lanes}
		for row := task * height; row < end; row += sw.tiles {
			sw.tiles = min(stagedTiles, end-row)
			for col := 0; col < w.Cols; col += w.lanes {
				sw.origin = point{row: row, col: min(col, w.Cols-w.lanes)}
				w.storeStrip(alongCols, &sw)
			}
		}
	})
}

// stripAxis is that along which the lanes of a Store's strips lie.
func (j *job) stripAxis() axis {
	if j.Cols < j.lanes/2 && j.Rows > j.Cols {
		return alongRows
	}
	return alongCols
}

func (j *job) storeStrips() {
	a := j.stripAxis()
	breadth, length := j.extent(a), j.extent(a.other())
	strips, height := ceilDiv(breadth, j.lanes), ceilDiv(j.taskPoints()/j.lanes, j.staged())*j.staged()
	j.parallel(strips*ceilDiv(length, height), func(w *worker, task int) {
		first := task / strips * height
		sw := w.strip(a, task%strips, breadth, first, min(height, length-first))
		w.storeStrip(a, &sw)
	})
}

func (w *worker) storeStrip(a axis, sw *sweep) {
	r := values
	if w.transposes && a == alongCols && sw.lanes == w.lanes && w.Rows*w.Cols >= streamedBytes/w.stored[0].Bytes {
		r = streamedValues
	}
	s := w.sweeper(r, a)
	s.aimStores(sw.origin, sw.laneStep, sw.tileStep)
	s.run(sw)
}

// strip returns the sweep over tile number k of the breadth along a, for n steps from start on the other axis.
func (j *job) strip(a axis, k, breadth, start, n int) sweep {
	sw := sweep{laneStep: a.step(), tileStep: a.other().step(), lanes: min(j.lanes, breadth-k*j.lanes), tiles: n}
	sw.origin = point{}.plus(sw.laneStep, k*j.lanes).plus(sw.tileStep, start)
	return sw
}

// storeLine lets tiles overlap, since a store can be done twice. So the ends of a line
// need no staging, and the middle of a long one can be aligned.
func (w *worker) storeLine(at point, n int) {
	const worthAligning = 1 << 11
	s := w.sweeper(values, alongCols)
	if n < w.lanes {
		s.storeTiles(at, n, 1)
		return
	}
	head, middle, itemBytes := 0, s, w.stored[0].Bytes
	if w.streams() && w.Sinks[0].Kind == fuse.Store && n >= 2*w.lanes {
		middle = w.sweeper(streamedValues, alongCols)
	}
	if n >= worthAligning || middle != s {
		head = itemsToLine(&tile.As[byte](w.output(0, at.row))[at.col*itemBytes], itemBytes, w.lanes)
	}
	if head > 0 {
		s.storeTiles(at, w.lanes, 1)
	}
	middle.storeTiles(at.plus(nextCol, head), w.lanes, (n-head)/w.lanes)
	if (n-head)%w.lanes > 0 {
		s.storeTiles(at.plus(nextCol, n-w.lanes), w.lanes, 1)
	}
}

// itemsToLine returns how many items come before one that starts a cache line, or 0 if that is not below limit.
func itemsToLine(first *byte, itemBytes, limit int) int {
	for items := range min(limit, tile.CacheLine) {
		if (uintptr(unsafe.Pointer(first))+uintptr(items*itemBytes))%tile.CacheLine == 0 {
			return items
		}
	}
	return 0
}

// storeTiles stores tiles that follow each other along a row.
func (s *sweeper) storeTiles(origin point, lanes, tiles int) {
	sw := &sweep{origin: origin, laneStep: nextCol, tileStep: point{col: s.w.lanes}, lanes: lanes, tiles: tiles}
	s.aimStores(origin, nextCol, sw.tileStep)
	s.run(sw)
}

// aimStores points the outputs of sinks without an accumulator at the items for a sweep.
func (s *sweeper) aimStores(origin, laneStep, tileStep point) {
	w := s.w
	for k := range w.stored {
		item := &w.stored[k]
		out := &w.Outputs[item.sink]
		stride := func(step point) int { return step.row*4*out.Row + step.col*item.Bytes }
		start := stride(origin)
		if origin.depth > 0 {
			start += origin.depth / w.DepthLeaf * 4 * out.Depth
		}
		t := &s.targets[item.First]
		t.bytes, t.laneStride, t.tileStride = bytesOf(out.View)[start:], stride(laneStep), stride(tileStep)
	}
}
