package cpu

import (
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
)

// terms adds up the inner loop of pairs for a strip. What varies from lane to lane is
// packed once, and serves every step along the strip.
type terms struct {
	// sums holds a tile for each step of the sweep in hand, for each result of the term.
	sums [][]uint32

	// packed is the sweep along the depth whose values are in panels, or in inputs if the term has no blocks.
	packed sweep
	panels panels
	inputs [][]uint32
	// steps is the side that varies along the strip, from stepsDepth on. It may lie in stepsRoom.
	steps      lines
	stepsDepth int
	stepsRoom  []uint32
}

// packedSteps is how many steps along a strip are packed at a time, where they cannot be read in place.
const packedSteps = 4 * stagedTiles

func (t *terms) leaveWindow() { t.packed, t.steps = sweep{}, lines{} }

// sumTerms sets w.terms.sums for at most stagedTiles tiles.
func (w *worker) sumTerms(a axis, sw sweep) {
	t := &w.terms
	if t.sums == nil {
		t.inputs = make([][]uint32, len(w.Inputs))
		for range w.Term.Results {
			t.sums = append(t.sums, tile.Aligned(stagedTiles*w.tileWords))
		}
	}
	deep := w.deepSweep(a, a.position(sw.origin), sw.lanes, sw.origin.depth)
	isPacked := t.packed == deep
	t.packed = deep
	if !w.hasBlocks() || w.multipliesBytes() && deep.tiles > exactByteTerms {
		w.sumAny(w.sweeper(summing, a), sw, deep, isPacked)
		return
	}
	if !isPacked {
		w.packPanels(&t.panels, a, deep)
	}
	position := a.other().position(sw.origin)
	w.findSteps(a.other(), position, sw.tiles, sw.origin.depth)
	pairs := t.steps.pairs(position, sw.tiles, deep.tiles)
	w.sumPanels(&pairs, &t.panels, tile.Matrix{Words: t.sums[0], Stride: w.tileWords})
	if w.pads {
		w.padLanes(t.sums[0], &sw, w.lanes)
	}
}

// deepSweep returns that through a leaf of the depth, whose lanes are some rows or columns from the first on.
func (j *job) deepSweep(a axis, first, lanes, depth int) sweep {
	origin := point{depth: depth}.plus(a.step(), first)
	steps := min(j.DepthLeaf, j.Depth-depth)
	return sweep{origin: origin, laneStep: a.step(), tileStep: point{depth: 1}, lanes: lanes, tiles: steps}
}

// findSteps makes w.terms.steps hold n lines from the first on.
func (w *worker) findSteps(a axis, first, n, depth int) {
	t := &w.terms
	if t.stepsDepth == depth && t.steps.first <= first && first+n <= t.steps.first+t.steps.count {
		return
	}
	t.steps, t.stepsDepth = w.storedLines(a, depth), depth
	if !t.steps.isHandy(w.Depth) {
		t.steps = w.packLines(&t.stepsRoom, a, w.deepSweep(a, first, min(packedSteps, w.extent(a)-first), depth))
	}
}

// sumAny runs the term on the tile machine, with one tile for each step of the depth.
func (w *worker) sumAny(s *sweeper, sw, deep sweep, isPacked bool) {
	t := &w.terms
	isWide := func(in *input) bool { return in.Kind == fuse.Load && in.param == tile.Lanes }
	for k := range s.inputs {
		if in := &s.inputs[k]; isWide(in) && !isPacked {
			w.packInput(staged(&t.inputs[in.number], deep.tiles*w.tileWords), in.number, &deep, w.lanes)
			w.padLanes(t.inputs[in.number], &deep, w.lanes)
		}
	}
	for step := range sw.tiles {
		deep.origin = sw.origin.plus(sw.tileStep, step)
		for k := range s.inputs {
			if in := &s.inputs[k]; isWide(in) {
				s.SetTiles(in.number, t.inputs[in.number], w.tileWords, deep.tiles)
			} else {
				s.bind(in, &deep, deep.origin, deep.tiles)
			}
		}
		for n, sums := range t.sums {
			clear(sums[step*w.tileWords:][:w.tileWords])
			s.SetTiles(s.own+n, sums[step*w.tileWords:], 0, 1)
		}
		s.Run(deep.tiles, w.job)
	}
}
