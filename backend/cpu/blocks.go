package cpu

import (
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
)

// blockPoints is how many points a sink that works in Go takes at a time.
const blockPoints = 1 << 11

// block holds what the kernel's one sink is given for some points: its first item for each, and its second if any.
type block [2][]uint32

// aimBlock points a program at scratch memory for some points.
func (w *worker) aimBlock(s *sweeper, points int) (b block) {
	const mostItemWords = 2
	room := w.scratch(len(b) * mostItemWords * points)
	for k := range w.stored {
		b[k] = room[k*mostItemWords*points:]
		s.aimLine(w.stored[k].First, b[k])
	}
	return b
}

// visitPart hands visit n points of a block, from the first on.
func (w *worker) visitPart(b *block, first, n int, visit func(first, second []uint32)) {
	var part block
	for k := range w.stored {
		words := w.stored[k].Bytes / 4
		part[k] = b[k][first*words:][:n*words]
	}
	visit(part[0], part[1])
}

// eachBlock hands visit the items for n columns of a row, a block at a time.
func (w *worker) eachBlock(at point, n int, visit func(first, second []uint32)) {
	s := w.sweeper(values, alongCols)
	b := w.aimBlock(s, blockPoints)
	for done := 0; done < n && !w.Stopped(); done += blockPoints {
		count := min(blockPoints, n-done)
		s.line(at.plus(nextCol, done), count)
		w.visitPart(&b, 0, count, visit)
	}
}

// eachStep is eachBlock for a strip along the rows. visit is given the lanes of one column at a time.
func (w *worker) eachStep(sw sweep, visit func(first, second []uint32)) {
	w.eachStage(sw, func(b block, steps int) {
		for t := range steps {
			w.visitPart(&b, t*w.lanes, sw.lanes, visit)
		}
	})
}

// eachStage is eachStep for a few columns at a time, each of which has a whole tile in the block.
func (w *worker) eachStage(sw sweep, visit func(b block, steps int)) {
	s := w.sweeper(values, alongRows)
	b := w.aimBlock(s, stagedTiles*w.lanes)
	for end := sw.origin.col + sw.tiles; sw.origin.col < end && !w.Stopped(); sw.origin.col += stagedTiles {
		sw.tiles = min(stagedTiles, end-sw.origin.col)
		s.run(&sw)
		visit(b, sw.tiles)
	}
}

// eachDenseStage is eachStage for a narrow strip, whose columns follow each other without gaps and so share tiles.
func (w *worker) eachDenseStage(sw sweep, visit func(b block, steps int)) {
	s := w.sweeper(values, scattered)
	tiles := min(stagedTiles/2, s.mostTiles)
	b, most := w.aimScatteredBlock(s, tiles), tiles*w.lanes/sw.lanes
	for end, packed := sw.origin.col+sw.tiles, 0; sw.origin.col < end && !w.Stopped(); sw.origin.col += most {
		sw.tiles = min(most, end-sw.origin.col)
		for n := range s.inputs {
			if s.inputs[n].Col != fuse.Still || packed != sw.tiles {
				s.bindDense(n, &sw)
			}
		}
		packed = sw.tiles
		s.runMachine(ceilDiv(sw.tiles*sw.lanes, w.lanes))
		visit(b, sw.tiles)
	}
}

// bindDense points input n at the points of a sweep, without gaps between its steps.
func (s *sweeper) bindDense(n int, sw *sweep) {
	w, in := s.w, &s.inputs[n]
	a, used, size := &w.Accesses[in.number], sw.tiles*sw.lanes*w.laneWords, w.packedWords(sw.tiles, sw.lanes)
	var words []uint32
	if in.unit == 4*w.laneWords && a.Row == 1 && int(a.Col) == sw.lanes && used == size {
		words = tile.As[uint32](w.loadedAt(in.number, sw.origin))
	} else {
		words = w.packedInput(n, size)
		w.packInput(words, in.number, sw, sw.lanes)
		// Spare lanes repeat the last point, lest they raise a fault.
		tile.FillPairs(words[used:size], tile.PairAt(words[used-w.laneWords:used]))
	}
	s.SetTiles(in.number, words, w.tileWords, size/w.tileWords)
}

// aimScatteredBlock is aimBlock for a program whose machine is run by hand.
func (w *worker) aimScatteredBlock(s *sweeper, tiles int) block {
	b := w.aimBlock(s, tiles*w.lanes)
	for k, item := range w.stored {
		s.SetOutput(item.First, tile.As[byte](b[k]), w.lanes*item.Bytes, tiles)
	}
	return b
}
