package cpu

import (
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
)

// Short rows that must be stepped would leave most of a tile empty. So each vector lies in another row: the tile
// covers a band of rows, and a stretch of their columns. One call takes that stretch through many bands. The last
// stretch overlaps the one before, and rows that fill no band are each taken as a band of equal rows.

// vectorLanes is the length of a stretch, and vectors the number of rows in a band.
func (k *kernel) vectorLanes() int { return k.isa.VectorWords / k.laneWords }
func (k *kernel) vectors() int     { return k.tileWords / k.isa.VectorWords }

// foldsInBands leaves to strips the rows that are too short to repay merging their lanes, and to lines those that
// fill tiles. Where a line's lanes are merged by a program, that takes many more.
func (j *job) foldsInBands() bool {
	shortest, longest := min(len(j.state)*j.vectorLanes(), j.lanes/2), 2*j.lanes-1
	if j.steps {
		longest = fuse.MaxChain * fuse.MaxChain * j.vectorLanes()
	}
	fits := shortest <= j.RowCols && j.RowCols <= min(j.Leaf, longest)
	areMany := j.AllRows >= 4*j.vectors() && j.RowCols >= j.vectorLanes()
	return areMany && fits && j.Turns == 0 && !j.across && j.onlyFolds && j.commutes && !j.paysToRead()
}

// fetchesAhead reports whether the job reads more than a cache holds, and is the one to ask for that.
func (j *job) fetchesAhead() bool { return !j.isCached && product(j.AllRows, j.RowCols) > heldWords }

// eachBandGroup shares out the rows, and calls do for sweeps over the first stretch of as many as a cache holds.
func (j *job) eachBandGroup(do func(w *worker, sw sweep)) {
	const mostBands = 32
	rows := min(max(blockRows(j.Cols), j.vectors()), mostBands*j.vectors())
	j.parallel(ceilDiv(j.Rows, rows), func(w *worker, task int) {
		first := task * rows
		whole, rest := w.bands(first, min(rows, w.Rows-first))
		for _, sw := range []sweep{whole, rest} {
			if sw.tiles > 0 {
				do(w, sw)
			}
		}
	})
}

// bands returns the sweeps over a stretch of some rows: that for whole bands, and that for the rest.
func (j *job) bands(first, rows int) (whole, rest sweep) {
	left := rows % j.vectors()
	whole = sweep{origin: point{row: first}, laneStep: nextCol, vectorStep: nextRow, lanes: j.lanes}
	whole.tileStep, whole.tiles = point{row: j.vectors()}, rows/j.vectors()
	rest = sweep{origin: point{row: first + rows - left}, laneStep: nextCol, tileStep: nextRow, lanes: j.lanes}
	rest.tiles = left
	return whole, rest
}

// lines returns how many a sweep of bands covers, and the vectors from one to the next.
func (j *job) lines(sw *sweep) (count, spacing int) {
	if sw.vectorStep == (point{}) {
		return sw.tiles, j.vectors()
	}
	return sw.tiles * j.vectors(), 1
}

// stretch returns where one starts in a line of some length.
func (j *job) stretch(k, length int) int { return min(k*j.vectorLanes(), length-j.vectorLanes()) }

// bindBands is bind for a load.
func (s *sweeper) bindBands(in *input, sw *sweep, origin point, tiles int) {
	w := s.w
	a := &w.Accesses[in.number]
	layout := tile.Layout{
		Size: in.unit, Stride: distance(a, sw.laneStep) * in.unit,
		IsBand: true, VectorStride: distance(a, sw.vectorStep) * in.unit,
	}
	step, src := distance(a, sw.tileStep)*in.unit, w.loadedAt(in.number, origin)
	const lastWord = 4 // bytes of a view, which may not all be the user's
	span := step*(tiles-1) + s.Span(layout)
	if over := s.Overshoot(layout); over > 0 && span+over > len(src)-lastWord {
		src, layout, step = s.copyBands(in, src, layout, step, tiles)
	}
	s.SetPicked(in.number, src, layout, step, tiles, tile.Share{})
	if s.ahead.lines > 0 && layout.Stride > 0 && layout.VectorStride > 0 {
		// Each stretch asks for its share of the memory of a later band.
		share := ceilDiv(w.vectors()*min(layout.VectorStride, s.ahead.length*layout.Stride), s.ahead.stretches)
		from := s.ahead.lines*layout.VectorStride + s.ahead.stretch*share
		from -= w.stretch(s.ahead.stretch, s.ahead.length) * layout.Stride
		s.FetchAhead(in.number, from, from+share)
	}
}

// ahead says what a sweep of bands fetches for later: the lines so many further on, if that is not 0.
type ahead struct{ lines, length, stretch, stretches int }

// copyBands is for values at the end of a view, since only whole vectors can be read.
func (s *sweeper) copyBands(in *input, src []byte, l tile.Layout, step, tiles int) ([]byte, tile.Layout, int) {
	const worthSkipping = 256 // bytes between vectors
	w := s.w
	if span := step*(tiles-1) + s.Span(l); l.VectorStride < worthSkipping && step < worthSkipping*w.vectors() {
		stage := tile.As[byte](staged(&in.stage, ceilDiv(span+s.Overshoot(l), 4)))
		copy(stage, src[:span])
		return stage, l, step
	}
	size, span := 4*w.isa.VectorWords, (w.vectorLanes()-1)*l.Stride+l.Size
	stage := tile.As[byte](staged(&in.stage, tiles*w.tileWords))
	for k := range tiles * w.vectors() {
		copy(stage[k*size:], src[k/w.vectors()*step+k%w.vectors()*l.VectorStride:][:span])
	}
	l.VectorStride = size
	return stage, l, 4 * w.tileWords
}

// fillBand is fill for a tile of bands.
func (r *ramp) fillBand(w *worker, stride, vectorStride int) []uint32 {
	if r.stride != stride || r.vectorStride != vectorStride || r.lanes == 0 {
		r.stride, r.vectorStride, r.lanes = stride, vectorStride, w.lanes
		for k := range r.words {
			r.words[k] = uint32(k%w.isa.VectorWords/w.laneWords*stride + k/w.isa.VectorWords*vectorStride)
		}
	}
	return r.words
}

// runStretch runs a sweep over one stretch of some rows, in one call.
func (s *sweeper) runStretch(sw *sweep, k int) {
	w := s.w
	s.ahead = ahead{length: w.Cols, stretch: k, stretches: ceilDiv(w.Cols, w.vectorLanes())}
	if w.fetchesAhead() {
		s.ahead.lines, _ = w.lines(sw)
	}
	sw.origin.col = w.stretch(k, w.Cols)
	s.runOnce(sw, 0, sw.tiles)
}
