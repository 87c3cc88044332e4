package cpu

import (
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
)

// Readings take a few rows at a time, which stay in the cache meanwhile. Short rows are flattened: the machine writes
// the operands, and routines fold them line by line. Longer ones it folds itself, into a state for each row.

// leafRows is one leaf of some rows.
type leafRows struct{ row, rows, leaf int }

// paysToRead is false where the body would cost more in the later readings than stepping does.
func (k *kernel) paysToRead() bool {
	const worthRepeating = 64 // nodes
	return k.readingCount > 0 && k.Turns == 0 && (k.readingCount == 1 || len(k.Body.Nodes) <= worthRepeating)
}

// fewestRead is how many rows repay taking them together.
const fewestRead = 4

// readsFlat leaves to strips the rows that are too short for their computed folds, each of which costs a vector.
func (j *job) readsFlat() bool {
	const colsPerFold = 3
	fits := j.AllRows >= fewestRead && j.RowCols <= min(j.Leaf, j.longestWeighed())
	if !fits || !j.mayFlatten(alongCols) || !j.paysToRead() {
		return false
	}
	computed := j.computedFolds()
	if computed == 0 && j.RowCols*len(j.readings().each[0].folds) <= j.longestWeighed() {
		return true
	}
	return colsPerFold*computed <= j.RowCols*j.laneWords && j.RowCols < 2*j.lanes
}

// readsLines leaves long rows to [worker.foldLine] and [worker.seek], where those do no more work.
func (j *job) readsLines() bool {
	hasOwn := slices.ContainsFunc(j.Sinks, func(s fuse.Sink) bool { return s.Acc != nil && s.Acc.Readings != nil })
	isShort := j.AllRows >= fewestRead && j.RowCols <= j.stintPoints()
	fits := !j.across && min(j.Leaf, j.RowCols) <= fuse.LongestReading
	return (hasOwn && !j.seeks() || isShort) && fits && j.paysToRead()
}

// read shares out the leaves of so many rows at a time. fold does one reading of them.
func (j *job) read(rows int, fold func(w *worker, turn int, at leafRows)) {
	blocks := ceilDiv(j.Rows, rows) * j.leaves
	perTask := max(j.taskPoints()/(rows*min(j.Leaf, j.Cols)), 1)
	j.parallel(ceilDiv(blocks, perTask), func(w *worker, task int) {
		for k := task * perTask; k < min((task+1)*perTask, blocks); k++ {
			row := k / w.leaves * rows
			w.readRows(leafRows{row: row, rows: min(rows, w.Rows-row), leaf: k % w.leaves}, fold)
		}
	})
}

func (j *job) readFlat() {
	rows := max(j.stintPoints()/j.Cols, 1)
	if rows > j.vectorLanes() {
		rows -= rows % j.vectorLanes()
	}
	j.read(rows, (*worker).foldFlat)
}

func (j *job) readLines() {
	const cachedStints = 4
	rows := 1
	if j.leaves == 1 {
		rows = max(min(cachedStints*j.stintPoints()/j.Cols, stagedTiles), 1)
	}
	j.read(rows, (*worker).foldLines)
}

func (w *worker) readRows(at leafRows, fold func(w *worker, turn int, at leafRows)) {
	all := w.readings()
	if w.listed == nil {
		w.listed = make([][]uint32, len(all.facts))
	}
	for fact := range w.listed {
		staged(&w.listed[fact], (at.rows+2*w.lanes)*w.laneWords)
	}
	col, n := w.leafSpan(at.leaf)
	if counts := w.listed[0]; counts[0] != uint32(n) || counts[at.rows-1] != uint32(n) {
		tile.Fill(counts, uint32(n))
	}
	if !w.isStage {
		w.askAfter(point{row: at.row, col: col}, at.rows, n)
	}
	turn := 0
	for ; turn < w.readingCount || turn < len(all.each) && w.isInDoubt(at.rows); turn++ {
		fold(w, turn, at)
		if len(all.each[turn].end.Results) > 0 {
			w.conclude(turn, at.rows)
		}
	}
	for k, fact := range all.each[turn-1].states {
		v := &w.state[k]
		items := w.output(v.sink, at.row)[at.leaf*w.Sinks[v.sink].Words+v.word:]
		copyValues(items, w.Outputs[v.sink].Row, w.listed[fact][:at.rows*v.words], v.words, v.words)
	}
}

func (w *worker) isInDoubt(rows int) bool {
	isRaised := func(fact int) bool { return slices.Max(w.listed[fact][:rows]) != 0 }
	return slices.ContainsFunc(w.readings().doubts, isRaised)
}

func (w *worker) foldFlat(turn int, at leafRows) {
	all, s := w.readings(), w.sweeper(reading+role(turn), flattened)
	st := w.stintAt(alongCols, at.row*w.Cols, at.rows*w.Cols)
	size := st.tiles*w.tileWords + cacheLineWords
	operands := w.scratch(s.Outputs() * size)
	for _, fact := range s.facts {
		s.spreadFact(fact, w.listed[fact], all.facts[fact].Words(), &st)
	}
	for k := range s.Outputs() {
		s.SetOutput(k, tile.As[byte](operands[k*size:]), 4*w.tileWords, st.tiles)
	}
	if s.Outputs() > 0 {
		s.runStint(&st)
	}
	for _, fold := range all.each[turn].folds {
		lines := tile.Folded{
			Op: fold.op, Type: all.facts[fold.fact], LaneWords: w.laneWords,
			Words: operands, Lines: at.rows, Length: w.Cols, LineStep: w.Cols,
		}
		if fold.load < 0 {
			operands = operands[size:]
		} else {
			lines.Words = tile.As[uint32](w.loadedAt(fold.load, point{row: at.row}))
			lines.LineStep = int(w.Accesses[fold.load].Row)
		}
		w.packer.FoldLines(w.listed[fold.fact], &lines)
	}
}

// foldLines runs along each row or, if that takes fewer calls, down each stretch of them. The bits are the same.
func (w *worker) foldLines(turn int, at leafRows) {
	all, s := w.readings(), w.sweeper(reading+role(turn), alongCols)
	folds, size := all.each[turn].folds, s.FoldWords()
	states := w.scratch(len(folds) * at.rows * size)
	statesOf := func(fold int) []uint32 { return states[fold*at.rows*size:][:at.rows*size] }
	for k, fold := range folds {
		t := all.facts[fold.fact]
		tile.FillPairs(statesOf(k), tile.PairOf(tile.Identity(fold.op, t), t.Words()))
	}
	// aim points a program at some rows, of which each tile takes the next unless there is one.
	aim := func(s *sweeper, row, rows int) {
		step := min(rows-1, 1)
		for _, fact := range s.facts {
			bytes := 4 * all.facts[fact].Words()
			s.SetScalars(s.own+fact, tile.As[byte](w.listed[fact])[row*bytes:], bytes, step*bytes, rows)
		}
		for k := range folds {
			s.SetFolds(k, statesOf(k)[row*size:], step*size, rows)
		}
	}

	col, n := w.leafSpan(at.leaf)
	whole, rest, counts := w.cutLine(point{row: at.row, col: col}, n)
	if whole.tiles >= at.rows {
		for row := range at.rows {
			aim(s, row, 1)
			whole.origin.row = at.row + row
			s.run(&whole)
		}
	} else {
		aim(s, 0, at.rows)
		whole.tileStep = nextRow
		for k := range whole.tiles {
			whole.origin.col = col + k*w.lanes
			s.runOnce(&whole, 0, at.rows)
		}
	}
	if rest.tiles > 0 {
		tail := w.sweeper(readingTail+role(turn), alongCols)
		aim(tail, 0, at.rows)
		tail.SetTiles(tail.own+len(all.facts), counts, 0, 1)
		rest.tileStep = nextRow
		tail.runOnce(&rest, 0, at.rows)
	}
	for k, fold := range folds {
		w.packer.EndFolds(w.listed[fold.fact], s.Program, k, statesOf(k), at.rows)
	}
}

// conclude finds the facts that follow from a reading.
func (w *worker) conclude(turn, rows int) {
	listed, s := w.listed, w.sweeper(concluding+role(turn), scattered)
	tiles := ceilDiv(rows, w.lanes)
	for _, fact := range s.facts {
		if s.Param(s.own+fact) == tile.Picked {
			words := tile.Layout{Size: 4, Stride: 4}
			s.SetPicked(s.own+fact, tile.As[byte](listed[fact]), words, 4*w.lanes, tiles, tile.Share{})
		} else {
			s.SetTiles(s.own+fact, listed[fact], w.tileWords, tiles)
		}
	}
	for k, ended := range listed[w.readings().each[turn].firstEnded:][:s.Outputs()] {
		s.SetOutput(k, tile.As[byte](ended), w.lanes*s.ItemBytes(k), tiles)
	}
	s.Run(tiles, w.job)
}
