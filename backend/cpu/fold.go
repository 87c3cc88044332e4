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
	stripped := j.Term != nil || j.RowCols < 2*j.lanes && j.AllRows >= j.lanes/8 || j.IsAcross() && j.AllRows >= j.lanes/2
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
	s.aimStores(sw)
	w.states.start(w)
	w.accumulate(s, sw, 0, w.rounds)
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
func (w *worker) accumulate(s *sweeper, sw sweep, first int, rounds bool) {
	chain := sw.tiles
	if rounds {
		chain = min(fuse.MaxChain, stagedTiles)
	}
	for done := 0; done < sw.tiles && (done == 0 || !w.Stopped()); done += chain {
		if done > 0 {
			w.states.push(w)
		}
		s.setStates(0, w.states.newest())
		part := sw
		part.origin, part.tiles = sw.origin.plus(sw.tileStep, done), min(chain, sw.tiles-done)
		s.run(part, first+done)
	}
}

func (w *worker) foldLine(row, leaf int) {
	col, n := w.leafSpan(leaf)
	hasStates, rounds := false, false
	for k, sink := range w.Sinks {
		if sink.Acc != nil && w.updates[k] == nil {
			hasStates, rounds = true, rounds || sink.Acc.Rounds
		}
	}
	if hasStates {
		w.states.start(w)
	}
	line := sweep{point{row: row, col: col}, nextCol, point{col: w.lanes}, w.lanes, n / w.lanes}
	run := func(s *sweeper, sw sweep, first int) {
		s.aimStores(line)
		if hasStates {
			w.accumulate(s, sw, first, rounds)
		} else {
			s.run(sw, first)
		}
	}

	body := w.sweeper(gathering, alongCols)
	w.eachUpdate(func(output, _, word int) { body.StartFold(output, w.identity[word]) })
	run(body, line, 0)
	last := body
	if rest := n % w.lanes; rest > 0 {
		last = w.sweeper(gatheringTail, alongCols)
		last.SetParam(last.own+len(w.identity), laneMasks[len(laneMasks)/2-rest:], 0, 1)
		last.TakeFolds(body.Machine)
		run(last, sweep{line.origin.plus(nextCol, n-rest), nextCol, point{}, rest, 1}, line.tiles)
	}

	if hasStates {
		states := w.states.acrossLanes(w, min(n, w.lanes))
		for k, sink := range w.Sinks {
			for word := 0; sink.Acc != nil && word < sink.Words; word++ {
				w.output(k, row)[leaf*sink.Words+word] = states[(w.stateAt[k]+word)*w.lanes]
			}
		}
	}
	w.eachUpdate(func(output, sink, word int) {
		w.output(sink, row)[leaf*w.Sinks[sink].Words+word-w.stateAt[sink]] = last.Folded(output)
	})
}

// laneMasks is true in its first half, so that a part of it is true in any number of leading lanes.
var laneMasks = slices.Concat(slices.Repeat([]uint32{ir.True}, tile.MaxLanes), make([]uint32, tile.MaxLanes))

// eachUpdate visits each word of the states that has an Update, with its output.
func (k *kernel) eachUpdate(visit func(output, sink, word int)) {
	output := 0
	for n := range k.Sinks {
		for word := range k.updates[n] {
			visit(output+word, n, k.stateAt[n]+word)
		}
		if acc := k.Sinks[n].Acc; acc != nil {
			output += len(acc.Identity)
		} else {
			output += len(k.Sinks[n].Values)
		}
	}
}
