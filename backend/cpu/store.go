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
	if j.Term == nil && (j.Rows == 1 || j.Cols >= 4*j.lanes && !j.IsAcross()) {
		width := min(j.taskPoints(), j.Cols)
		across, height := ceilDiv(j.Cols, width), max(j.taskPoints()/width, 1)
		j.parallel(across*ceilDiv(j.Rows, height), func(w *worker, task int) {
			first, col := task/across*height, task%across*width
			for row := first; row < min(first+height, w.Rows); row++ {
				w.storeLine(point{row: row, col: col}, min(width, w.Cols-col))
			}
		})
		return
	}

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
		s.aimStores(sw)
		s.run(sw, 0)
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

func (w *worker) storeLine(at point, n int) {
	s := w.sweeper(values, alongCols)
	line := func(s *sweeper, start, n int) {
		s.aimStores(sweep{origin: at.plus(nextCol, start), laneStep: nextCol, tileStep: point{col: w.lanes}})
		s.line(at.plus(nextCol, start), n)
	}
	if n < 2*w.lanes {
		line(s, 0, n)
		return
	}
	// Tiles may overlap, since a store can be done twice. So the ends need no staging, and the rest can be aligned.
	const cacheLine = 16
	head, middle := -int(uintptr(unsafe.Pointer(&w.output(0, at.row)[at.col]))/4)&(cacheLine-1), s
	if w.Rows*w.Cols >= streamedWords && w.Sinks[0].Kind == fuse.Store {
		middle = w.sweeper(streamedValues, alongCols)
	}
	if head > 0 {
		line(s, 0, w.lanes)
	}
	line(middle, head, (n-head)/w.lanes*w.lanes)
	if (n-head)%w.lanes > 0 {
		line(s, n-w.lanes, w.lanes)
	}
}

// aimStores points the outputs of sinks without an accumulator at the items for a sweep.
func (s *sweeper) aimStores(sw sweep) {
	w, k := s.w, 0
	for n, sink := range w.Sinks {
		if sink.Acc != nil {
			k += len(sink.Acc.Identity)
			continue
		}
		out := &w.Outputs[n]
		stride := func(step point) int { return step.row*out.Row + step.col*sink.Words }
		items := wordsOf(out.View)[stride(sw.origin)+sw.origin.depth/max(w.DepthLeaf, 1)*out.Depth:]
		for word := range sink.Values {
			s.targets[k] = target{items[word:], stride(sw.laneStep), stride(sw.tileStep)}
			k++
		}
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
	for done := 0; done < n; done += blockPoints {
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
		s.run(sw, 0)
		for t := range sw.tiles {
			visit(block[t*w.lanes:][:sw.lanes], block[size+t*w.lanes:][:sw.lanes])
		}
	}
}
