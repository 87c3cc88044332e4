package shader

import "fmt"

// scorer writes the program in which each subgroup takes some rows along a span, and fills their cells. See cells.wgsl.
type scorer struct {
	multiplier
	shape scoreShape
}

func adjacent(name string, fragments int) strip {
	s := strip{name: name, pieces: 1}
	for n := range fragments {
		s.offsets = append(s.offsets, n)
	}
	return s
}

func (w *writer) score() {
	shape := w.scoreShape
	s := scorer{multiplier{writer: w, rows: adjacent("row", shape.down), cols: adjacent("col", shape.across)}, shape}
	w.declarePacked(0)
	s.declareOperands("f32")
	w.storage("lowest", "f32", true)
	w.storage("runners_up", "f32", true)
	w.include("frame", "cells")
	w.main(func() {
		w.line("let top = (group %% u.pieces_down * (THREADS / LANES) + subgroup) * %du;", shape.down)
		w.line("if top >= row_fragments() { return; }")
		w.line("let span = group / u.pieces_down;\nlet first = span * u.span;")
		w.line("let end = min(first + u.span, col_fragments());")
		for i := range shape.down {
			for rank := range shape.kept {
				w.line("var low%d_%d = Sums(2.0 * ABSENT);", rank, i)
			}
		}
		s.start(s.rows, "0u", "top", shape.slots)
		s.start(s.cols, "0u", "first", shape.slots)
		for j := range shape.across {
			w.line("var notes%d: Sums;", j)
		}
		s.loadNotes("first")
		w.block(fmt.Sprintf("@rolled for (var left = first; left < end; left += %du)", shape.across), func() {
			s.sumScores()
			s.eachSums(s.keepLowest)
		})
		for i := range shape.down {
			w.block(fmt.Sprintf("if top + %du < row_fragments()", i), func() { s.writeCells(i) })
		}
	})
}

func (s scorer) writeCells(i int) {
	s.line("let row = (top + %du) * SIDE;", i)
	s.line("matrixStore(low0_%d, &lowest, row * cells_in_row() + span * SIDE, cells_in_row(), false);", i)
	for rank := 1; rank < s.shape.kept; rank++ {
		at := fmt.Sprintf("runners_up_of(row, %du) + span * SIDE", rank)
		s.line("matrixStore(low%d_%d, &runners_up, %s, (KEPT - 1u) * cells_in_row(), false);", rank, i, at)
	}
}

// loadNotes repeats the notes of some columns for all rows.
func (s scorer) loadNotes(fragment string) {
	for j := range s.shape.across {
		s.line("matrixLoad(&notes%d, &col_notes, (%s + %[1]du) * SIDE, 0u, false);", j, fragment)
	}
}

// sumScores fills each slot again as soon as it has been used: from later steps, or else for the next columns.
func (s scorer) sumScores() {
	next := fmt.Sprintf("left + %du", s.shape.across)
	s.eachSums(func(i, j int) { s.line("var scores%d_%d = notes%[2]d;", i, j) })
	turn := func(loaded ...strip) {
		for slot := range s.shape.slots {
			s.multiply(slot, "scores")
			for _, strip := range loaded {
				s.load(strip, slot)
			}
		}
	}
	if s.shape.holdsRows {
		s.loadNotes(next)
		s.line("col_at += %du * LANES;", s.shape.across)
		turn(s.cols)
		return
	}
	loop := fmt.Sprintf("@rolled for (var step = %du; step <= steps_in_part(); step += %[1]du)", s.shape.slots)
	s.block(loop, func() {
		s.line("let is_last = step == steps_in_part();\nlet ahead = select(step, 0u, is_last);")
		s.line("row_at = ahead * %s + top * LANES + lane;", s.rows.stride())
		s.line("col_at = ahead * %s + select(left, %s, is_last) * LANES + lane;", s.cols.stride(), next)
		turn(s.rows, s.cols)
	})
	s.loadNotes(next)
}

func (s scorer) keepLowest(i, j int) {
	for k := range 8 {
		s.block("", func() {
			s.line("let score = bitcast<f32>((bitcast<u32>(scores%d_%d[%d]) & ~MARK) | (left - first + %[2]du));",
				i, j, k)
			low := func(rank int) string { return fmt.Sprintf("low%d_%d[%d]", rank, i, k) }
			for rank := s.shape.kept - 1; rank > 0; rank-- {
				s.line("%s = min(%[1]s, max(%s, score));", low(rank), low(rank-1))
			}
			s.line("%s = min(%[1]s, score);", low(0))
		})
	}
}
