package cpu

import (
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// An accumulator that does not commute folds along a line if its rows are this long, and fewer than this.
const leastOrderedCols, fewRows = 1 << 10, 256

func (j *job) fold() {
	if length := j.partLength(); length < j.Leaf {
		j.foldInParts(length)
	} else {
		j.foldLeaves()
	}
}

// foldLeaves prefers the schedules that fold by primitives: weighted sums and readings. The others step the
// accumulators. Along a line, the lanes share a leaf and are merged at its end. In a strip each lane has a leaf to
// itself, which keeps the order. In bands each vector has.
//
// The choice depends on the kernel and on the row's length alone, never on how
// many rows or leaves a window has, since it decides how floats are rounded.
func (j *job) foldLeaves() {
	manyShortRows := j.RowCols < 2*j.lanes && j.AllRows >= j.lanes/8 && !j.loopsByRow()
	stripped := manyShortRows || j.across && j.AllRows >= j.lanes/2
	switch {
	case j.foldsAcrossFlat():
		j.parallel(j.leaves, (*worker).foldAcrossFlat)
	case j.weighs():
		j.weigh()
	case j.readsFlat():
		j.readFlat()
	case j.readsLines() && !stripped:
		j.readLines()
	case j.foldsInBands():
		j.eachBandGroup((*worker).foldBands)
	case j.seeks() && !stripped:
		j.eachLeaf((*worker).seek)
	case j.skims():
		j.eachLeaf((*worker).skimOrFold)
	case !j.commutes && j.RowCols >= leastOrderedCols && j.AllRows < fewRows:
		j.eachLeaf((*worker).foldInOrder)
	case j.commutes && !stripped:
		j.eachLeaf((*worker).foldLine)
	case j.Rows >= min(j.leaves, j.lanes/2):
		strips := ceilDiv(j.Rows, j.lanes)
		perTask := max(j.taskPoints()/j.lanes/min(j.Leaf, j.Cols), 1)
		j.parallel(ceilDiv(strips*j.leaves, perTask), func(w *worker, task int) {
			for k := task * perTask; k < min((task+1)*perTask, strips*w.leaves); k++ {
				col, n := w.leafSpan(k / strips)
				w.foldStrip(alongRows, w.strip(alongRows, k%strips, w.Rows, col, n))
			}
		})
	default:
		whole := j.Cols / j.Leaf
		strips := ceilDiv(whole, j.lanes) + j.leaves - whole
		j.parallel(j.Rows*strips, func(w *worker, task int) {
			first := min(task%strips*w.lanes, whole)
			col, n := w.leafSpan(first)
			lanes := max(min(w.lanes, whole-first), 1)
			w.foldStrip(alongCols, sweep{
				origin: point{row: task / strips, col: col}, laneStep: point{col: w.Leaf}, tileStep: nextCol,
				lanes: lanes, tiles: n,
			})
		})
	}
}

// loopsByRow reports whether each row decides how long the loops take. In a strip, all would wait for the slowest.
func (j *job) loopsByRow() bool {
	const fewestCols = 8
	return j.Turns >= ir.MaxTurns && j.commutes && j.RowCols >= fewestCols &&
		j.program(gathering, alongCols).LoopsTogether() && !j.program(stepping, alongRows).LoopsTogether()
}

func (w *worker) foldStrip(a axis, sw sweep) {
	w.states.start(w)
	w.selectFrom(sw, folding(a))
	states := w.states.total(w)
	leaf, leafStep := sw.origin.col/w.Leaf, sw.laneStep.col/w.Leaf
	for k, v := range w.state {
		words := w.Sinks[v.sink].Words
		items := w.output(v.sink, sw.origin.row)[leaf*words+v.word:]
		stride := sw.laneStep.row*w.Outputs[v.sink].Row + leafStep*words
		copyValues(items, stride, states[k*w.tileWords:][:sw.lanes*w.laneWords], w.laneWords, v.words)
	}
}

// folding is the selector of Fold sinks, for a strip whose lanes lie along an axis.
type folding axis

func (a folding) takeColumns(w *worker, sw sweep) {
	s := w.sweeper(stepping, axis(a))
	s.aimStores(sw.origin, sw.laneStep, sw.tileStep)
	w.accumulate(s, &sw, w.rounds)
}

// takeCandidates gives each the lane of its row. The other lanes do not count.
func (folding) takeCandidates(w *worker, found []candidate) {
	s, counts := w.sweeper(stepping, scattered), w.scratch(w.lanes)
	s.bindCandidates()
	s.setStates(0, w.states.newest())
	s.SetTiles(s.own+len(w.state), counts, 0, 1)
	for len(found) > 0 {
		clear(counts)
		n := 0
		for ; n < len(found) && counts[found[n].lane] == 0; n++ {
			counts[found[n].lane] = ir.True
		}
		s.setLanes(w.search.strip.origin.row, found[:n], true)
		found = found[n:]
		s.Run(1, w.job)
	}
}

// accumulate steps the newest states through a sweep. If they round, it starts afresh after each short chain.
func (w *worker) accumulate(s *sweeper, sw *sweep, rounds bool) {
	chain := sw.tiles
	if rounds {
		chain = min(fuse.MaxChain, stagedTiles)
	}
	for done := 0; done < sw.tiles && (done == 0 || !w.Stopped()); done += chain {
		if done > 0 {
			w.states.push(w)
		}
		s.setStates(0, w.states.newest())
		s.runTiles(sw, done, min(done+chain, sw.tiles))
	}
}

func (w *worker) foldLine(row, leaf int) {
	col, n := w.leafSpan(leaf)
	if w.steps {
		w.states.start(w)
	}
	var last *sweeper
	whole, rest, counts := w.cutLine(point{row: row, col: col}, n)
	if whole.tiles > 0 {
		last = w.sweeper(gathering, alongCols)
		w.startFolds(last)
		w.foldTiles(last, &whole)
	}
	if rest.tiles > 0 {
		tail := w.sweeper(gatheringTail, alongCols)
		tail.SetTiles(tail.own+len(w.state), counts, 0, 1)
		if last == nil {
			w.startFolds(tail)
		} else {
			tail.TakeFolds(last.Machine)
		}
		w.foldTiles(tail, &rest)
		last = tail
	}

	if w.steps {
		states := w.states.acrossGroups(w, min(n, w.lanes), 1)
		for k := range w.state {
			w.writeState(&w.state[k], row, leaf, tile.PairAt(states[k*w.tileWords:][:w.laneWords]))
		}
	}
	for k := range w.updated {
		v := &w.updated[k]
		w.writeState(v, row, leaf, tile.PairOf(last.Folded(v.output), v.words))
	}
}

// cutLine returns the sweeps over the whole tiles of n points and over the rest, and which lanes of that count.
// Where it can, the last tile overlaps the one before, so that it need not be staged.
func (j *job) cutLine(first point, n int) (whole, rest sweep, counts []uint32) {
	whole.origin = first
	whole.laneStep.col, whole.tileStep.col, whole.lanes, whole.tiles = 1, j.lanes, j.lanes, n/j.lanes
	if left := n & (j.lanes - 1); left > 0 {
		rest.laneStep.col, rest.tileStep.col, rest.lanes, rest.tiles = 1, j.lanes, min(n, j.lanes), 1
		rest.origin.row, rest.origin.col = first.row, first.col+n-rest.lanes
		counts = wordMask((rest.lanes-left)*j.laneWords, rest.lanes*j.laneWords)
	}
	return whole, rest, counts
}

// foldInOrder gives each lane a run of adjacent points. Those that are left over come first, and start lane 0.
func (w *worker) foldInOrder(row, leaf int) {
	col, n := w.leafSpan(leaf)
	each, rest := n/w.lanes, n%w.lanes
	w.states.start(w)
	if rest > 0 {
		sw := sweep{origin: point{row: row, col: col}, laneStep: nextCol, tileStep: nextCol, lanes: rest, tiles: 1}
		folding(alongCols).takeColumns(w, sw)
		w.states.mergeNeighbours(w, rest)
	}
	if each > 0 {
		first := point{row: row, col: col + rest}
		sw := sweep{origin: first, laneStep: point{col: each}, tileStep: nextCol, lanes: w.lanes, tiles: each}
		folding(alongCols).takeColumns(w, sw)
		w.states.mergeNeighbours(w, w.lanes)
	}
	for k := range w.state {
		w.writeState(&w.state[k], row, leaf, tile.PairAt(w.states.newest()[k*w.tileWords:][:w.laneWords]))
	}
}

func (w *worker) writeState(v *stateValue, row, leaf int, value tile.Pair) {
	words := w.output(v.sink, row)[leaf*w.Sinks[v.sink].Words+v.word:]
	words[0], words[v.words-1] = value[0], value[1]
}

func (w *worker) startFolds(s *sweeper) {
	for k := range w.updated {
		s.StartFold(w.updated[k].output, w.updated[k].identity)
	}
}

// foldTiles folds tiles that follow each other along a row.
func (w *worker) foldTiles(s *sweeper, sw *sweep) {
	if len(w.stored) > 0 {
		s.aimStores(sw.origin, sw.laneStep, sw.tileStep)
	}
	if w.steps {
		w.accumulate(s, sw, w.stepsRound)
	} else {
		s.runTiles(sw, 0, sw.tiles)
	}
}

// wordMasks is true in its middle third.
var wordMasks = slices.Concat(
	make([]uint32, tile.MaxTileWords),
	slices.Repeat([]uint32{ir.True}, tile.MaxTileWords),
	make([]uint32, tile.MaxTileWords),
)

// wordMask returns a tile that is true from one word up to another. They must include the first word or the last.
func wordMask(from, to int) []uint32 {
	if from == 0 {
		return wordMasks[2*tile.MaxTileWords-to:]
	}
	return wordMasks[tile.MaxTileWords-from:]
}
