package shader

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/fuse"
)

// Pairs of many narrow rows need no tiles. A thread keeps a few whole rows in registers and sweeps
// them along a leaf, whose columns pass through workgroup memory. Nothing is left to merge.

const (
	sweptRows     = 4
	maxSweptDepth = 16
	// sweptBlock is how many columns are in workgroup memory at once: one vector for each thread.
	sweptBlock = threads / (maxSweptDepth / 4)
)

// suitsSweep leaves accumulators that round to the tiles, since a sweep is one long chain.
func (p *planner) suitsSweep() bool {
	const mostTermCost, mostCost, mostLoads, fewestThreads = 24, 100, 3, 1 << 13
	if p.Term == nil || p.w.Depth > maxSweptDepth || p.Turns > 0 || p.TermCost > mostTermCost || p.Cost > mostCost {
		return false
	}
	isUnfit := func(s fuse.Sink) bool { return s.Kind != fuse.Fold || s.Acc.Rounds }
	busyThreads := p.w.AllRows / sweptRows * ceilDiv(p.w.RowCols, p.w.Leaf)
	if p.w.AllRows < sweptRows*threads || busyThreads < fewestThreads {
		return false
	}
	fits := termBytes(p.Kernel)*sweptBlock*maxSweptDepth <= Guaranteed.WorkgroupBytes
	return fits && len(p.TermLoads) <= mostLoads && !slices.ContainsFunc(p.Sinks, isUnfit)
}

func (p *planner) planSweep() bool {
	if !p.suitsSweep() {
		return false
	}
	down := ceilDiv(p.w.Rows, sweptRows*threads)
	p.launchKernel(launch{
		schedule: sweeping,
		variant:  variant{sweptDepth: p.w.Depth},
		groups:   down * p.leaves,
		args:     args{piecesDown: down},
	}, p.w.Outputs...)
	return true
}

// sweeper writes a sweep. The thread's rows are numbered r.
type sweeper struct {
	*writer
	depth, quads int
	// own are the term's loads that follow the rows, and shared those that follow the columns.
	own, shared []int
}

func (w *writer) sweep() {
	s := sweeper{writer: w, depth: w.sweptDepth, quads: ceilDiv(w.sweptDepth, 4)}
	w.declare(len(w.Sinks))
	for _, k := range termLoads(w.Kernel) {
		if w.followsRows(k) {
			s.own = append(s.own, k)
			continue
		}
		s.shared = append(s.shared, k)
		w.line("var<workgroup> block%d: array<array<vec4<%s>, %d>, %d>;", k, w.inputCell(k), s.quads, sweptBlock)
	}
	w.main(func() {
		w.line("let top = group %% u.pieces_down * %du + thread;\nlet leaf = group / u.pieces_down;", sweptRows*threads)
		w.line("let end = min((leaf + 1u) * u.leaf, u.cols);")
		for r := range sweptRows {
			s.startRow(r)
		}
		w.block(fmt.Sprintf("for (var left = leaf * u.leaf; left < end; left += %du)", sweptBlock), func() {
			s.stashBlock()
			w.line("workgroupBarrier();")
			w.block(fmt.Sprintf("for (var c = 0u; c < min(end - left, %du); c++)", sweptBlock), s.useColumn)
			w.line("workgroupBarrier();")
		})
		for r := range sweptRows {
			w.block(fmt.Sprintf("if top + %du < u.rows", r*threads), func() {
				w.eachFold(func(n int, _ *fuse.Accumulator) {
					w.writeState(n, fmt.Sprint("line", r), "leaf", fmt.Sprintf("total%d_%d", n, r))
				})
			})
		}
	})
}

// startRow repeats the last row past the edge, so that no new fault is raised.
func (s sweeper) startRow(r int) {
	s.line("let line%d = min(top + %du, u.rows - 1u);", r, r*threads)
	s.eachFold(func(n int, _ *fuse.Accumulator) { s.line("var total%d_%d = start%[1]d();", n, r) })
	for _, k := range s.own {
		for d := range s.depth {
			s.line("let own%d_%d_%d = input%[1]d(line%[2]d, 0u, %[3]du);", k, r, d)
		}
	}
}

func (s sweeper) stashBlock() {
	s.line("let place = thread / %du;\nlet quad = thread %% %[1]du;", s.quads)
	s.block(fmt.Sprintf("if place < %du && left + place < end", sweptBlock), func() {
		s.line("let col = left + place;\nlet deep = min(quad * 4u + vec4u(0, 1, 2, 3), vec4u(%du));", s.depth-1)
		for _, k := range s.shared {
			s.line("block%d[place][quad] = %s;", k, vectorOf(s.inputCell(k), func(j int) string {
				return fmt.Sprintf("input%d(0u, col, deep[%d])", k, j)
			}))
		}
	})
}

func (s sweeper) useColumn() {
	for _, k := range s.shared {
		s.line("let column%d = block%[1]d[c];", k)
	}
	for r := range sweptRows {
		s.block("", func() {
			s.sumRow(r)
			s.line("let values = point(line%d, left + c%s);", r, s.arguments(s.handed(), func(k int) string {
				return s.sumCell(s.Inputs[k].From)
			}))
			s.eachFold(func(n int, _ *fuse.Accumulator) {
				s.line("total%d_%d = step%[1]d(total%[1]d_%[2]d, values);", n, r)
			})
		})
	}
}

func (s sweeper) sumRow(r int) {
	s.startSums()
	for d := range s.depth {
		loads := s.arguments(termLoads(s.Kernel), func(k int) string {
			if s.followsRows(k) {
				return fmt.Sprintf("own%d_%d_%d", k, r, d)
			}
			return fmt.Sprintf("column%d[%d][%d]", k, d/4, d%4)
		})
		s.line("let terms%d = term(line%d, left + c, %[1]du%[3]s);", d, r, loads)
		s.addToSums(fmt.Sprint("terms", d))
	}
}
