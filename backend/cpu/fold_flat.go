package cpu

import "github.com/millrace-go/millrace/fuse"

// The columns of a narrow matrix are rows that lie side by side in memory. Flattened, each tile starts a whole number
// of lines after the one before, so that a lane stays with its row. The lanes of each row are merged at the end.

func (j *job) foldsAcrossFlat() bool {
	const fewestLines = 64
	isNarrow := j.AllRows <= j.lanes && j.RowCols >= fewestLines
	if j.weighs() {
		isNarrow = isNarrow && j.AllRows < 2*j.vectorLanes()
	}
	return isNarrow && j.mayFlatten(alongRows) && j.onlyFolds && j.commutes
}

func (w *worker) foldAcrossFlat(leaf int) {
	col, n := w.leafSpan(leaf)
	perTile := w.lanes / w.AllRows // lines
	perChain := perTile * fuse.MaxChain
	w.states.start(w)
	for done := 0; done < n && !w.Stopped(); done += perChain {
		if done > 0 && w.rounds {
			w.states.push(w)
		}
		lines := min(perChain, n-done)
		whole := lines - lines%perTile
		w.stepFlat(stepping, col+done, whole, perTile)
		w.stepFlat(steppingTail, col+done+whole, lines-whole, perTile)
	}
	states := w.states.acrossGroups(w, perTile, w.Rows)
	for k, v := range w.state {
		items := w.output(v.sink, 0)[leaf*w.Sinks[v.sink].Words+v.word:]
		copyValues(items, w.Outputs[v.sink].Row, states[k*w.tileWords:][:w.Rows*w.laneWords], w.laneWords, v.words)
	}
}

// stepFlat steps the newest states through some lines, so many to a tile.
func (w *worker) stepFlat(r role, first, lines, perTile int) {
	if lines == 0 {
		return
	}
	st := stint{
		along: alongRows, length: w.Rows, firstLine: first, lines: lines, points: lines * w.Rows,
		tiles: ceilDiv(lines, perTile), perTile: perTile * w.Rows,
	}
	s := w.sweeper(r, flattened)
	s.setStates(0, w.states.newest())
	if r == steppingTail {
		s.SetTiles(s.own+len(w.state), w.counted(&st), 0, 1)
	}
	s.runStint(&st)
}
