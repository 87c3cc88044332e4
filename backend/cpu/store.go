package cpu

import (
	"unsafe"

	"github.com/millrace-go/millrace/fuse"
)

// streamedWords is the size from which an output is written past the caches, which saves reading it first.
const streamedWords = 1 << 23

// store writes the values of all sinks as items: along lines where rows are long and
// contiguous, and otherwise in strips that are one tile wide.
func (j *job) store() {
	switch {
	case j.Term != nil || j.Rows > 1 && (j.Cols < 4*j.lanes || j.across):
		j.storeStrips()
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

func (j *job) storeStrips() {
	a, breadth, length := alongCols, j.Cols, j.Rows
	if j.Cols < j.lanes/2 && j.Rows > j.Cols {
		a, breadth, length = alongRows, j.Rows, j.Cols
	}
	strips := ceilDiv(breadth, j.lanes)
	height := ceilDiv(j.stripHeight(strips, length), stagedTiles) * stagedTiles
	blocks := ceilDiv(length, height)
	j.parallel(strips*blocks*ceilDiv(max(j.Depth, 1), max(j.DepthLeaf, 1)), func(w *worker, task int) {
		strip, block, depthLeaf := task%strips, task/strips%blocks, task/strips/blocks
		if w.Term != nil {
			strip, block = task/blocks%strips, task%blocks
		}
		sw := w.strip(a, strip, breadth, block*height, min(height, length-block*height))
		sw.origin.depth = depthLeaf * w.DepthLeaf
		s := w.sweeper(values, a)
		s.aimStores(sw.origin, sw.laneStep, sw.tileStep)
		s.run(&sw)
	})
}

// stripHeight is how far a task goes along a strip. A task of pairs should be long, to repay
// packing the strip. There are then few, so they are cut to give each thread as many.
func (j *job) stripHeight(strips, length int) int {
	const longest = 48 * stagedTiles
	if j.Term == nil {
		return j.taskPoints() / j.lanes
	}
	threads := j.threads(strips * ceilDiv(length, 4*stagedTiles))
	tasks := ceilDiv(strips*ceilDiv(length, longest), threads) * threads
	return ceilDiv(length, tasks/strips)
}

// strip returns the sweep over tile number k of the breadth along a, for n steps from start on the other axis.
func (j *job) strip(a axis, k, breadth, start, n int) sweep {
	sw := sweep{laneStep: nextCol, tileStep: nextRow, lanes: min(j.lanes, breadth-k*j.lanes), tiles: n}
	if a == alongRows {
		sw.laneStep, sw.tileStep = nextRow, nextCol
	}
	sw.origin = point{}.plus(sw.laneStep, k*j.lanes).plus(sw.tileStep, start)
	return sw
}

// storeLine lets tiles overlap, since a store can be done twice. So the ends of a line
// need no staging, and the middle of a long one can be aligned.
func (w *worker) storeLine(at point, n int) {
	const cacheLine, worthAligning = 16, 1 << 11
	s := w.sweeper(values, alongCols)
	if n < w.lanes {
		s.storeTiles(at, n, 1)
		return
	}
	head, middle := 0, s
	if w.Rows*w.Cols >= streamedWords && w.Sinks[0].Kind == fuse.Store && n >= 2*w.lanes {
		middle = w.sweeper(streamedValues, alongCols)
	}
	if n >= worthAligning || middle != s {
		head = -int(uintptr(unsafe.Pointer(&w.output(0, at.row)[at.col]))/4) & (cacheLine - 1)
	}
	if head > 0 {
		s.storeTiles(at, w.lanes, 1)
	}
	middle.storeTiles(at.plus(nextCol, head), w.lanes, (n-head)/w.lanes)
	if (n-head)%w.lanes > 0 {
		s.storeTiles(at.plus(nextCol, n-w.lanes), w.lanes, 1)
	}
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
	for _, o := range w.stored {
		out, words := &w.Outputs[o.sink], w.Sinks[o.sink].Words
		stride := func(step point) int { return step.row*out.Row + step.col*words }
		start := stride(origin) + o.word
		if origin.depth > 0 {
			start += origin.depth / w.DepthLeaf * out.Depth
		}
		t := &s.targets[o.output]
		t.words, t.laneStride, t.tileStride = wordsOf(out.View)[start:], stride(laneStep), stride(tileStep)
	}
}

// blockPoints is how many values a sink that works in Go takes at a time.
const blockPoints = 1 << 11

// eachBlock hands visit the values of the kernel's one sink for n columns of a row, a block at a time.
func (w *worker) eachBlock(at point, n int, visit func(first, second []uint32)) {
	s, block := w.sweeper(values, alongCols), w.scratch(2*blockPoints)
	for k := range w.Sinks[0].Values {
		s.targets[k] = target{block[k*blockPoints:], 1, w.lanes}
	}
	for done := 0; done < n && !w.Stopped(); done += blockPoints {
		count := min(blockPoints, n-done)
		s.line(at.plus(nextCol, done), count)
		visit(block[:count], block[blockPoints:][:count])
	}
}

// eachStep is eachBlock for a strip along the rows. visit is given the lanes of one column at a time.
func (w *worker) eachStep(sw sweep, visit func(first, second []uint32)) {
	size := stagedTiles * w.lanes
	s, block := w.sweeper(values, alongRows), w.scratch(2*size)
	for k := range w.Sinks[0].Values {
		s.targets[k] = target{block[k*size:], 1, w.lanes}
	}
	for end := sw.origin.col + sw.tiles; sw.origin.col < end && !w.Stopped(); sw.origin.col += stagedTiles {
		sw.tiles = min(stagedTiles, end-sw.origin.col)
		s.run(&sw)
		for t := range sw.tiles {
			visit(block[t*w.lanes:][:sw.lanes], block[size+t*w.lanes:][:sw.lanes])
		}
	}
}
