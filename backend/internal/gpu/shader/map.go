package shader

import "fmt"

// A light kernel that only stores takes its window as one line. A thread has a run in each of some rounds, which
// lie a workgroup apart. It loads for all, computes all without a branch, and then writes.

// planMap reports false if the kernel is not light, or if the rows of an output do not follow each other.
func (p *planner) planMap() bool {
	if !isLight(p.Kernel) || !p.canJoinRows() {
		return false
	}
	rounds := 1
	if p.isLarge() && p.leavesGaps() {
		p.run, rounds = 1, usualRun
	}
	l := p.joinRows(mapping)
	l.variant.rounds, l.groups = rounds, ceilDiv(p.w.Cols, rounds*threads*p.run)
	p.launchKernel(l, p.w.Outputs...)
	return true
}

// leavesGaps reports whether threads with adjacent columns would write far from each other at any one time. That is
// so where an output does not start at a vector, as with the later parts of a Concat, or has items of odd sizes.
func (p *planner) leavesGaps() bool {
	if itemsShareWords(p.Kernel) {
		return false
	}
	for n, out := range p.w.Outputs {
		if words := p.Sinks[n].Words; out.Offset%Granule != 0 || words != ceilPow2(words) {
			return true
		}
	}
	return false
}

func (w *writer) mapLine() {
	w.declare(len(w.Sinks))
	w.main(func() {
		w.line("let row = 0u;\nlet end = u.cols;\nvar met = 0u;")
		for round := range w.rounds {
			w.line("let col%d = ((group * %du + %[1]du) * THREADS + thread) * %[3]du;", round, w.rounds, w.run)
			w.loadRun(fmt.Sprint("loaded", round), w.withinEnd(fmt.Sprint("col", round)))
		}
		for round := range w.rounds {
			w.mapRun(round)
		}
		for round := range w.rounds {
			w.block("", func() { w.writeRun(round) })
		}
		if w.Faults {
			w.line("raise(met);")
		}
	})
}

// mapRun evaluates columns past the end too. Their loads give anything, so their faults do not count.
func (w *writer) mapRun(round int) {
	for j := range w.run {
		col, values := fmt.Sprintf("col%d + %du", round, j), fmt.Sprintf("values%d_%d", round, j)
		loaded := func(k int) string { return fmt.Sprintf("loaded%d_%d[%d]", round, k, j) }
		w.line("let %s = body(row, min(%s, end - 1u)%s);", values, col, w.arguments(w.handed(), loaded))
		if w.Faults {
			w.line("met |= select(0u, %s, %s < end);", member(values, len(w.Body.Results)-1), col)
		}
	}
}

func (w *writer) writeRun(round int) {
	w.line("let col = col%d;", round)
	w.eachStore(func(n int) {
		w.startRun(n, "row")
		for j := range w.run {
			w.unlessGathered(n, j, func() {
				w.line("let values = values%d_%d;", round, j)
				w.addToRun(n, j, results(w.Sinks[n].Values))
			})
		}
		w.endRun(n)
	})
}

// unlessGathered has body run for column j of a run only if that lies before end, or if endRun will see to that.
func (w *writer) unlessGathered(n, j int, body func()) {
	guard := fmt.Sprintf("if col + %du < end", j)
	if w.gathersRun(n) {
		guard = ""
	}
	w.block(guard, body)
}
