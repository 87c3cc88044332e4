package shader

import (
	"fmt"

	"github.com/millrace-go/millrace/backend/internal/screen"
	"github.com/millrace-go/millrace/fuse"
)

// listRoom is the most candidates of a workgroup.
const listRoom = 2048

// halves is the precision of halve.wgsl and cells.wgsl.
var halves = screen.Precision{Relative: 0x1.01p-11, Absolute: 0x1p-25, Mark: 0x1p-15}

// pick adds the dispatch that computes the candidates of a batch, and writes the rows that it does not leave open.
func (p *planner) pick(s *screening) {
	// A candidate costs about 15 points of a tile, so a list that is filled in vain adds a quarter to the exact route.
	const pointsForCandidate = 64
	const threadsForItem, busyThreads, fewestThreads = 3, 1 << 16, 2
	rows, quads, items := s.rows.fragments*p.MatrixSize, s.spans*p.MatrixSize/4, max(p.w.Items, 1)
	wanted := max(quads/4, min(quads, busyThreads/rows), threadsForItem*(items-1), fewestThreads)
	team := min(ceilPow2(wanted), threads)
	teams := threads / team
	budget := min(teams*(2*items+p.w.Cols/pointsForCandidate), listRoom)

	l := launch{
		schedule: picking,
		variant:  variant{bestRoom: listRoom, scoreShape: scoreShape{kept: s.shape.kept}},
		groups:   ceilDiv(rows, teams),
		args:     args{teamShift: log2(team), piecesAcross: s.spans, span: s.span, count: budget},
		own:      []Binding{s.frame, s.largestNorm, s.rows.notes, s.lowest, s.runnersUp, writing(s.open)},
	}
	if p.Kind() == fuse.Best {
		l.variant.bestWords = p.Sinks[0].Words
	}
	d := p.launchPacked(l, &s.packing, p.w.Outputs...)
	p.loadTermVectors(d)
}

func (w *writer) pick() {
	w.declarePacked(len(w.Sinks))
	w.storage("frame", "f32", false)
	w.storage("largest_norm", "u32", false)
	w.storage("row_notes", "f32", false)
	w.storage("lowest", "vec4f", false)
	w.storage("runners_up", "f32", false)
	w.storage("open_points", "vec4u", true)
	w.line("%s", halves.Source())
	w.declareSumTogether()
	w.include("frame", "cells", "pick")
	sum := w.arguments(w.handed(), func(int) string { return "sums[entry]" })
	w.line("fn values_of(row: u32, entry: u32) -> Values { return point(row, column_of(entry)%s); }", sum)
	if w.Kind() == fuse.Best {
		w.block("fn item_of(row: u32, entry: u32) -> "+w.bestType(), func() {
			w.line("let values = values_of(row, entry);\nreturn %s;", w.candidate())
		})
		w.include("order", "heap", "pick_best")
	}
	w.main(func() {
		w.line("list_candidates(group, thread);\nsum_candidates(group, thread);")
		if w.Kind() == fuse.Best {
			w.line("write_best(group, thread);")
			return
		}
		w.block("if thread < (THREADS >> u.team_shift) && starts[thread] != NONE", func() {
			w.line("let row = window_row(group, thread);\nlet end = starts[thread] + atomicLoad(&counts[thread]);")
			w.eachFold(func(n int, _ *fuse.Accumulator) { w.foldCandidates(n) })
		})
	})
}

// declareSumTogether writes sum_terms for four lanes that share a point, and so read whole lines of the cache.
// Each takes four terms in turn and hands the sum on, which keeps the order of the additions.
func (w *writer) declareSumTogether() {
	const lanes, each, mostRounds = 4, 4, 4
	loads := termLoads(w.Kernel)
	loop := func(rounds int) {
		w.block(fmt.Sprintf("for (; first + %du <= u.depth; first += %[1]du)", rounds*lanes*each), func() {
			for r := range rounds {
				w.line("let depth%d = first + %du + lane %% 4u * 4u;", r, r*lanes*each)
				for _, k := range loads {
					w.line("let quad%d_%d = %s;", k, r, w.quadAlongDepth(k, fmt.Sprint("depth", r)))
				}
			}
			for r := range rounds {
				for turn := range lanes {
					for j := range each {
						w.addTerm(fmt.Sprintf("depth%d + %du", r, j), func(k int) string {
							return fmt.Sprintf("quad%d_%d[%d]", k, r, j)
						})
					}
					w.line("sum0 = subgroupShuffle(sum0, lane / 4u * 4u + %du);", turn)
				}
			}
		})
	}
	w.block("fn sum_together(row: u32, col: u32, lane: u32) -> u32", func() {
		w.line("var first = 0u;")
		w.startSums()
		loop(mostRounds)
		loop(1)
		w.block("for (; first < u.depth; first++)", func() {
			w.addTerm("first", func(k int) string { return fmt.Sprintf("input%d(row, col, first)", k) })
		})
		w.line("return %s;", w.sumCell(0))
	})
}

// quadAlongDepth returns the expression for four values of load k, from a depth on.
func (w *writer) quadAlongDepth(k int, depth string) string {
	if w.loadsVectors(k) && w.Inputs[k].Depth == fuse.Unit {
		return fmt.Sprintf("vector%d(row, col, %s)", k, depth)
	}
	cell := func(j int) string { return fmt.Sprintf("input%d(row, col, %s + %du)", k, depth, j) }
	return vectorOf(w.inputCell(k), cell)
}

// foldCandidates merges where others step, since the list is in no order.
func (w *writer) foldCandidates(n int) {
	w.line("var total%d = start%[1]d();", n)
	w.block("for (var entry = starts[thread]; entry < end; entry++)", func() {
		w.line("total%d = merge%[1]d(total%[1]d, step%[1]d(start%[1]d(), values_of(row, entry)));", n)
	})
	w.block("for (var leaf = 0u; leaf < u.leaves; leaf++)", func() {
		w.writeState(n, "row", "leaf", fmt.Sprint("total", n))
		w.line("total%d = start%[1]d();", n)
	})
}
