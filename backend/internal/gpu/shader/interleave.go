package shader

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/backend"
)

// Where an output does not start at a vector, as with the later parts of a Concat, a run of adjacent columns
// would be written word by word with gaps between the threads. So a thread takes columns a workgroup apart.

// planInterleaved reports false unless that is so.
func (p *planner) planInterleaved() bool {
	isMisaligned := slices.ContainsFunc(p.w.Outputs, func(out backend.Output) bool { return out.Offset%Granule != 0 })
	if !isMisaligned || itemsShareWords(p.Kernel) || p.w.Rows > 1 || !isLight(p.Kernel) || !p.isLarge() {
		return false
	}
	p.run = 1
	p.launchKernel(launch{schedule: interleaving, groups: ceilDiv(p.w.Cols, bulkRuns*threads)}, p.w.Outputs...)
	return true
}

func (w *writer) interleave() {
	w.declare(len(w.Sinks))
	w.main(func() {
		w.line("let row = 0u;\nlet end = u.cols;\nlet first = group * %du * THREADS + thread;", bulkRuns)
		col := func(run int) string { return fmt.Sprintf("first + %du * THREADS", run) }
		for run := range bulkRuns {
			w.loadRun(fmt.Sprint("loaded", run), w.withinEnd(col(run)))
		}
		for run := range bulkRuns {
			w.block("", func() {
				w.line("let col = %s;", col(run))
				w.eachStore(func(n int) { w.startRun(n, "row") })
				w.loadedColumns(fmt.Sprint("loaded", run), true, func(at spot) { w.storeValues(at.col) })
				w.eachStore(w.endRun)
			})
		}
	})
}
