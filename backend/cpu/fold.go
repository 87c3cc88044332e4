package cpu

import (
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// fold has two schedules. Along a line, the lanes share a leaf and are merged at its
// end. In a strip each lane has a leaf to itself, which keeps the order.
//
// The choice depends on the kernel and on the row's length alone, never on how
// many rows or leaves a window has, since it decides how floats are rounded.
func (j *job) fold() {
	manyShortRows := j.RowCols < 2*j.lanes && j.AllRows >= j.lanes/8
	stripped := j.Term != nil || manyShortRows || j.across && j.AllRows >= j.lanes/2
	switch {
	case j.commutes && !stripped:
		j.eachLeaf((*worker).foldLine)
	case j.Rows >= min(j.leaves, j.lanes/2) || j.Term != nil:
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
			w.foldStrip(alongCols, sweep{point{row: task / strips, col: col}, point{col: w.Leaf}, nextCol, lanes, n})
		})
	}
}

func (w *worker) foldStrip(a axis, sw sweep) {
	s := w.sweeper(stepping, a)
	s.aimStores(sw.origin, sw.laneStep, sw.tileStep)
	w.states.start(w)
	w.accumulate(s, &sw, w.rounds)
	states := w.states.total(w)
	for n, sink := range w.Sinks {
		if sink.Acc == nil {
			continue
		}
		stride := sw.laneStep.row*w.Outputs[n].Row + sw.laneStep.col/w.Leaf*sink.Words
		items := w.output(n, sw.origin.row)[sw.origin.col/w.Leaf*sink.Words:]
		for word := range sink.Words {
			scatter(items[word:], stride, states[(w.stateAt[n]+word)*w.lanes:][:sw.lanes])
		}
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
	rest := n & (w.lanes - 1)
	var sw sweep
	sw.origin.row, sw.laneStep.col, sw.tileStep.col = row, 1, w.lanes
	if n > rest {
		last = w.sweeper(gathering, alongCols)
		w.startFolds(last)
		sw.origin.col, sw.lanes, sw.tiles = col, w.lanes, n/w.lanes
		w.foldTiles(last, &sw)
	}
	if rest > 0 {
		// Where it can, the last tile overlaps the one before, so that it need not be staged.
		tail, lanes := w.sweeper(gatheringTail, alongCols), min(n, w.lanes)
		tail.SetParam(tail.own+len(w.identity), laneMask(lanes-rest, lanes), 0, 1)
		if last == nil {
			w.startFolds(tail)
		} else {
			tail.TakeFolds(last.Machine)
		}
		sw.origin.col, sw.lanes, sw.tiles = col+n-lanes, lanes, 1
		w.foldTiles(tail, &sw)
		last = tail
	}

	if w.steps {
		states := w.states.acrossLanes(w, min(n, w.lanes))
		for k := range w.Sinks {
			for sink, word := &w.Sinks[k], 0; sink.Acc != nil && word < sink.Words; word++ {
				w.output(k, row)[leaf*sink.Words+word] = states[(w.stateAt[k]+word)*w.lanes]
			}
		}
	}
	for _, o := range w.updated {
		w.output(o.sink, row)[leaf*w.Sinks[o.sink].Words+o.word] = last.Folded(o.output)
	}
}

func (w *worker) startFolds(s *sweeper) {
	for _, o := range w.updated {
		s.StartFold(o.output, w.identity[w.stateAt[o.sink]+o.word])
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

// laneMasks is true in its middle third.
var laneMasks = slices.Concat(
	make([]uint32, tile.MaxLanes), slices.Repeat([]uint32{ir.True}, tile.MaxLanes), make([]uint32, tile.MaxLanes),
)

// laneMask returns a tile that is true from one lane up to another. They must include the first lane or the last.
func laneMask(from, to int) []uint32 {
	if from == 0 {
		return laneMasks[2*tile.MaxLanes-to:]
	}
	return laneMasks[tile.MaxLanes-from:]
}
