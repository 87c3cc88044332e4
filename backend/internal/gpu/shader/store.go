package shader

import "github.com/millrace-go/millrace/fuse"

// spread returns the launch that gives each thread one run of adjacent columns.
func (p *planner) spread(s schedule) launch {
	l := launch{schedule: s}
	p.spreadOver(&l)
	return l
}

func (p *planner) spreadOver(l *launch) {
	perRow, sums := ceilDiv(p.w.Cols, p.run), 1
	if p.Term != nil {
		sums = p.depthParts()
	}
	l.variant.hasLines, l.groups = p.w.Rows*sums > 1, ceilDiv(perRow*p.w.Rows*sums, threads)
	l.args.runsPerLine, l.args.depthParts = perRow, sums
}

// eachSpread declares row, col and end for the thread, and runs body if it has work.
func (w *writer) eachSpread(body func()) {
	w.line("let run = group * THREADS + thread;\nlet end = u.cols;")
	if !w.hasLines {
		w.line("let line = u32(run >= u.runs_per_line);\nlet row = 0u;\nlet col = run * %du;", w.run)
	} else {
		w.line("let line = run / u.runs_per_line;\nlet col = (run - line * u.runs_per_line) * %du;", w.run)
		if w.Term != nil {
			w.line("depth_part = line / u.rows;\nlet row = line %% u.rows;")
		} else {
			w.line("let row = line;")
		}
	}
	w.block("if line < u.rows * u.depth_parts", body)
}

func (p *planner) planStore() {
	p.widenRun()
	p.shortenRun()
	if p.planMap() {
		return
	}
	l := launch{schedule: storing}
	if p.Sinks[0].Span == fuse.Joined {
		l = p.joinRows(storing)
	}
	p.spreadOver(&l)
	p.launchKernel(l, p.w.Outputs...)
}

func (w *writer) store() {
	w.declare(len(w.Sinks))
	w.main(func() { w.eachSpread(func() { w.columnsWithStores(func(spot) {}) }) })
}

// columnsWithStores is columns that also writes the items of every sink without an accumulator.
func (w *writer) columnsWithStores(use func(spot)) {
	w.eachStore(func(n int) { w.startRun(n, "row") })
	w.columns(func(at spot) {
		w.storeValues(at.col)
		use(at)
	})
	w.eachStore(w.endRun)
}

// storeValues hands `values` to those sinks, for column j of the run.
func (w *writer) storeValues(j int) {
	w.eachStore(func(n int) { w.addToRun(n, j, results(w.Sinks[n].Values)) })
}

func (w *writer) eachStore(visit func(n int)) {
	for n, sink := range w.Sinks {
		if sink.Kind == fuse.Store || sink.Kind == fuse.Sort {
			visit(n)
		}
	}
}
