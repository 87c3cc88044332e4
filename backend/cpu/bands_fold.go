package cpu

import (
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// bandStates holds a tile for each band, for each value of the states.
type bandStates struct {
	words []uint32
	size  int // of one value's tiles, and one to spare
}

func (b *bandStates) of(value int) []uint32 { return b.words[value*b.size:][:b.size] }

func (b *bandStates) resize(w *worker, tiles int) {
	b.size = (tiles + 2) * w.tileWords
	staged(&b.words, len(w.state)*b.size)
}

func (b *bandStates) start(w *worker, tiles int) {
	identity := w.states.identities(w)
	for k := range w.state {
		for t := range tiles {
			copy(b.of(k)[t*w.tileWords:], identity[k*w.tileWords:][:w.tileWords])
		}
	}
}

// foldBands folds whole rows. Each lane takes a column of each stretch, in chains, and then the lanes are merged.
func (w *worker) foldBands(sw sweep) {
	total, chain, spare := &w.bandStates[0], &w.bandStates[1], &w.bandStates[2]
	for k := range w.bandStates {
		w.bandStates[k].resize(w, sw.tiles)
	}
	stretches := ceilDiv(w.Cols, w.vectorLanes())
	length := stretches
	if w.rounds {
		length = fuse.MaxChain
	}
	w.stepBands(&sw, total, 0, min(length, stretches))
	for first := length; first < stretches; first += length {
		w.stepBands(&sw, chain, first, min(first+length, stretches))
		w.mergeBands(spare, total, chain, sw.tiles)
		total, spare = spare, total
	}
	for lanes, tiles := w.vectorLanes(), sw.tiles; lanes > 1; lanes /= 2 {
		tiles = ceilDiv(tiles, 2)
		w.mergeNeighbours(spare, total, tiles)
		total, spare = spare, total
	}

	rows, spacing := w.lines(&sw)
	for k, v := range w.state {
		items, stride := w.output(v.sink, sw.origin.row)[v.word:], w.Outputs[v.sink].Row
		if spacing == 1 {
			copyValues(items, stride, total.of(k)[:rows*w.laneWords], w.laneWords, v.words)
			continue
		}
		for row := range rows {
			copy(items[row*stride:][:v.words], total.of(k)[row*spacing*w.laneWords:])
		}
	}
}

// stepBands sets states to those of the stretches from first to end.
func (w *worker) stepBands(sw *sweep, states *bandStates, first, end int) {
	states.start(w, sw.tiles)
	for k := first; k < end; k++ {
		s := w.sweeper(stepping, banded)
		if seen := k*w.vectorLanes() - w.stretch(k, w.Cols); seen > 0 {
			s = w.sweeper(steppingTail, banded)
			s.SetTiles(s.own+len(w.state), w.withoutFirst(seen), 0, 1)
		}
		for v := range w.state {
			s.SetTiles(s.own+v, states.of(v), w.tileWords, sw.tiles)
		}
		s.runStretch(sw, k)
	}
}

// withoutFirst returns a tile that is true but for some lanes at the start of each vector.
func (w *worker) withoutFirst(lanes int) []uint32 {
	mask := w.scratch(w.tileWords)
	for k := range w.isa.VectorWords {
		if mask[k] = ir.True; k < lanes*w.laneWords {
			mask[k] = 0
		}
	}
	for done := w.isa.VectorWords; done < len(mask); done *= 2 {
		copy(mask[done:], mask[:done])
	}
	return mask
}

func (w *worker) mergeBands(into, earlier, later *bandStates, tiles int) {
	m := w.sweeper(merging, alongCols)
	for v := range w.state {
		m.SetTiles(m.own+v, earlier.of(v), w.tileWords, tiles)
		m.SetTiles(m.own+len(w.state)+v, later.of(v), w.tileWords, tiles)
		m.SetOutput(v, tile.As[byte](into.of(v)), 4*w.tileWords, tiles)
	}
	m.Run(tiles, w.job)
}

// mergeNeighbours fills some tiles with the merges of each even lane and the next.
func (w *worker) mergeNeighbours(into, from *bandStates, tiles int) {
	m, size := w.sweeper(merging, banded), 4*w.laneWords
	everyOther := tile.Layout{Size: size, Stride: 2 * size}
	for v := range w.state {
		lanes := tile.As[byte](from.of(v))
		m.SetPicked(m.own+v, lanes, everyOther, 8*w.tileWords, tiles, tile.Share{})
		m.SetPicked(m.own+len(w.state)+v, lanes[size:], everyOther, 8*w.tileWords, tiles, tile.Share{})
		m.SetOutput(v, tile.As[byte](into.of(v)), 4*w.tileWords, tiles)
	}
	m.Run(tiles, w.job)
}
