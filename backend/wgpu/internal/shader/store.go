package shader

import (
	"fmt"

	"github.com/millrace-go/millrace/fuse"
)

// spread returns the launch that gives each thread one run of adjacent columns.
func (p *planner) spread(s schedule) launch {
	perRow, sums := ceilDiv(p.w.Cols, width(p.Kernel)), 1
	if p.Term != nil {
		sums = ceilDiv(p.w.Depth, p.w.DepthLeaf)
	}
	return launch{
		schedule: s,
		variant:  variant{hasLines: p.w.Rows*sums > 1},
		groups:   ceilDiv(perRow*p.w.Rows*sums, threads),
		args:     args{runsPerLine: perRow, depthParts: sums},
	}
}

// eachSpread declares row, col and end for the thread, and runs body if it has work.
func (w *writer) eachSpread(body func()) {
	w.line("let run = group * THREADS + thread;\nlet end = u.cols;")
	if !w.hasLines {
		w.line("let line = u32(run >= u.runs_per_line);\nlet row = 0u;\nlet col = run * %du;", width(w.Kernel))
	} else {
		w.line("let line = run / u.runs_per_line;\nlet col = (run - line * u.runs_per_line) * %du;", width(w.Kernel))
		if w.Term != nil {
			w.line("depth_part = line / u.rows;\nlet row = line %% u.rows;")
		} else {
			w.line("let row = line;")
		}
	}
	w.block("if line < u.rows * u.depth_parts", body)
}

func (p *planner) planStore() { p.launchKernel(p.spread(storing), p.w.Outputs...) }

func (w *writer) store() {
	w.declare(len(w.Sinks))
	w.main(func() { w.eachSpread(func() { w.columnsWithStores(func(int) {}) }) })
}

// columnsWithStores is columns that also writes the items of every sink without an accumulator.
func (w *writer) columnsWithStores(use func(j int)) {
	w.eachStore(func(n int) {
		w.line("let first%d = %s;", n, w.itemAt(n, "row", "col"))
		if w.storesVectors(n) {
			w.line("var out%d: vec4u;", n)
		}
	})
	w.columns(func(j int) {
		w.eachStore(func(n int) { w.storeValues(n, j) })
		use(j)
	})
	w.storeQuads()
}

// storeValues writes the item for column j of a run, or adds it to the vector that storeQuads writes.
func (w *writer) storeValues(n, j int) {
	for word, value := range w.Sinks[n].Values {
		if w.storesVectors(n) {
			w.line("out%d[%d] = values[%d];", n, j, value)
		} else {
			w.line("write%d(first%[1]d + %du, values[%d]);", n, j*w.Sinks[n].Words+word, value)
		}
	}
}

func (w *writer) storeQuads() {
	w.eachStore(func(n int) {
		if w.storesVectors(n) {
			w.writeQuad(n, fmt.Sprint("first", n), fmt.Sprint("out", n))
		}
	})
}

func (w *writer) eachStore(visit func(n int)) {
	for n, sink := range w.Sinks {
		if sink.Kind == fuse.Store || sink.Kind == fuse.Sort {
			visit(n)
		}
	}
}

// itemAt returns the address of the item of a Store.
func (w *writer) itemAt(n int, row, col string) string {
	at := fmt.Sprintf("row%d(%s) + (%s) * %du", n, row, col, w.Sinks[n].Words)
	if w.Term != nil {
		at += fmt.Sprintf(" + depth_part * u.output%d.z", n)
	}
	return at
}

// writeQuad writes the words of a vector for the columns from col that lie before end.
func (w *writer) writeQuad(n int, at, vector string) {
	w.line("if col + 3u < end { output%d[(%s) >> 2u] = %s; } else {", n, at, vector)
	for j := range 3 {
		w.line("if col + %du < end { write%d(%s + %[1]du, %[4]s[%[1]d]); }", j, n, at, vector)
	}
	w.line("}")
}
