package cpu

import (
	"github.com/millrace-go/millrace/backend/cpu/internal/sorting"
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
)

// A short row ends before a shortlist has a bar to go by. So a block of such rows is sorted, side by side.

// sortsForBest is also true for longer rows of which much is wanted.
func (j *job) sortsForBest() bool {
	const shortRow, colsPerWinner = 96, 3
	return j.leaves == 1 && j.Cols <= min(max(shortRow, colsPerWinner*j.Items), j.stintPoints())
}

func bestOfShortRows[Key sorting.Key](j *job) {
	rows := j.stintPoints() / j.Cols
	perTask := max(j.taskPoints()/j.stintPoints(), 1) * rows
	j.parallel(ceilDiv(j.Rows, perTask), func(w *worker, task int) {
		for first, end := task*perTask, min((task+1)*perTask, w.Rows); first < end; first += rows {
			bestOfBlock[Key](w, first, min(rows, end-first))
		}
	})
}

func bestOfBlock[Key sorting.Key](w *worker, first, rows int) {
	b, points := w.evaluateRows(first, rows), rows*w.Cols
	keys, payloads := tile.As[Key](b[0])[:points], b[1]
	room := staged(&w.ordering, 3*points+2*w.Cols+1)
	order, long := room[:points], asWide[uint64](room[points:], points+w.Cols)
	sorting.Order(w.alone(), order, keys, long[:points], long[points:], w.Cols)
	if w.Stopped() {
		return
	}
	for row := range rows {
		start := row * w.Cols
		writeWinners(w, first+row, 0, keys[start:], payloads[start:], order[start:][:min(w.Items, w.Cols)])
	}
}

// evaluateRows returns the items for some whole rows, which are at most a stint.
func (w *worker) evaluateRows(first, rows int) block {
	if w.mayFlatten(alongCols) {
		s, st := w.sweeper(values, flattened), w.stintAt(alongCols, first*w.Cols, rows*w.Cols)
		s.spreadHoisted(&st) // first, since it borrows the memory of the block
		b := w.aimScatteredBlock(s, st.tiles)
		s.runStint(&st)
		return b
	}
	s := w.sweeper(values, alongCols)
	b := w.aimBlock(s, rows*w.Cols)
	for row := range rows {
		for k, item := range w.stored {
			s.aimLine(item.First, b[k][row*w.Cols*item.Bytes/4:])
		}
		s.line(point{row: first + row}, w.Cols)
	}
	return b
}
