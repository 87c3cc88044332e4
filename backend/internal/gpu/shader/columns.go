package shader

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/fuse"
)

// A thread takes a run of adjacent columns at a time, in each row of its band. Most bands are one row.

const (
	// usualRun is a vector of words, and also fills whole words with items of any size.
	usualRun = 4
	// bulkRuns is how many runs a small kernel loads before it computes any.
	bulkRuns = 4
	// bulkCost is the most operations in a run of such a kernel.
	bulkCost = 256
)

func isStrided(in fuse.Input) bool { return in.Kind == fuse.Load && in.Col == fuse.Strided }

// isLight reports whether the body is small enough to be written out many times, and so to be fed by vector loads.
func isLight(k *fuse.Kernel) bool {
	const mostOperations = 160
	// Where columns lie apart, a thread with several would spread its neighbours' loads over more cache lines.
	isSpread := slices.ContainsFunc(k.Inputs, isStrided) && !k.IsAcross() && !isCross(k)
	if k.Stages != nil { // the planner has seen to it
		return true
	}
	return k.Term == nil && k.Turns == 0 && k.Cost <= mostOperations && !isSpread && len(k.Inputs) <= 64
}

// shortestRun is the run of a schedule that chooses none.
func shortestRun(k *fuse.Kernel) int {
	if isLight(k) || itemsShareWords(k) {
		return usualRun
	}
	return 1
}

func itemsShareWords(k *fuse.Kernel) bool {
	return slices.ContainsFunc(k.Sinks, func(s fuse.Sink) bool { return s.Bytes != 0 })
}

// widenRun makes the run a whole vector, where all that a small kernel moves for each column is narrow.
func (p *planner) widenRun() {
	const longRow = 256
	mostOperations, isLine := bulkCost, p.w.AllRows == 1
	if p.Kind() == fuse.Store { // which has no bulk
		mostOperations, isLine = 2*bulkCost, p.canJoinRows()
	}
	if slices.ContainsFunc(p.Inputs, isStrided) {
		return
	}
	widest := p.widestMove()
	if widest > 0 && widest < 4 && isLight(p.Kernel) && (isLine || p.w.RowCols >= longRow) {
		p.run = max(min(vectorBytes/widest, floorPow2(mostOperations/int(p.Cost+1))), usualRun)
	}
}

// widestMove returns the bytes in the widest thing that is loaded or stored for each column.
func (p *planner) widestMove() (widest int) {
	for _, in := range p.Inputs {
		if in.Kind == fuse.Load && in.Col == fuse.Unit {
			widest = max(widest, p.Units[in.From])
		}
	}
	for n := range p.Sinks {
		if sink := &p.Sinks[n]; sink.Kind == fuse.Store && sink.Span != fuse.OncePerRow {
			widest = max(widest, ceilPow2(itemBytes(sink)))
		}
	}
	return widest
}

// shortenRun makes the run one vector of wide items. Neighbouring threads then write neighbouring memory.
func (p *planner) shortenRun() {
	narrowest := vectorBytes
	for n := range p.Sinks {
		size := itemBytes(&p.Sinks[n])
		if p.Sinks[n].Bytes != 0 || size != ceilPow2(size) {
			return
		}
		narrowest = min(narrowest, size)
	}
	p.run = min(p.run, vectorBytes/narrowest)
}

// spot is a point of a thread: a row of its band, and a column of its run.
type spot struct{ row, col int }

// bandRow returns the expression for a row of the thread's band.
func (w *writer) bandRow(r int) string {
	if w.band > 1 {
		return fmt.Sprint("line", r)
	}
	return "row"
}

// column evaluates one in each row of the band, from loads that have been made. Then use finds `values`.
func (w *writer) column(col string, j int, loaded func(k int) string, use func(spot)) {
	for r := range w.band {
		w.block("", func() {
			w.line("let values = point(%s, %s%s);", w.bandRow(r), col, w.arguments(w.handed(), func(k int) string {
				if w.isHeld(k) {
					return heldLoad(k, r)
				}
				return loaded(k)
			}))
			use(spot{r, j})
		})
	}
}

func (w *writer) loadRun(name, col string) {
	for k := range w.Inputs {
		if w.isLoadedAhead(k) {
			w.line("let %s_%d = run%[2]d(row, %s);", name, k, col)
		}
	}
}

// columns evaluates those of the run from col that lie before end. For each point, use finds `values`.
func (w *writer) columns(use func(spot)) {
	if !isLight(w.Kernel) {
		w.heavyColumns(use)
		return
	}
	w.loadRun("loaded", w.withinEnd("col"))
	w.loadedColumns("loaded", true, use)
}

// withinEnd returns the expression for the first column of a run, or of the last run if that lies past end.
func (w *writer) withinEnd(col string) string {
	return fmt.Sprintf("min(%s, (end - 1u) & ~%du)", col, w.run-1)
}

// loadedColumns is columns for a run that has been loaded under a name. It can leave out the test of each against end.
func (w *writer) loadedColumns(name string, testsEnd bool, use func(spot)) {
	for j := range w.run {
		test := ""
		if testsEnd {
			test = fmt.Sprintf("if col + %du < end", j)
		}
		w.block(test, func() {
			loaded := func(k int) string { return fmt.Sprintf("%s_%d[%d]", name, k, j) }
			w.column(fmt.Sprintf("col + %du", j), j, loaded, use)
		})
	}
}

// heavyColumns has the body once, in a loop if need be.
func (w *writer) heavyColumns(use func(spot)) {
	values := func(int) string { return "at(row, col)" }
	if w.run > 1 {
		w.line("var evaluated: array<Values, %d>;", w.run)
		w.line("for (var j = 0u; j < %du && col + j < end; j++) { evaluated[j] = at(row, col + j); }", w.run)
		values = func(j int) string { return fmt.Sprintf("evaluated[%d]", j) }
	}
	for j := range w.run {
		w.block(fmt.Sprintf("if col + %du < end", j), func() {
			w.line("let values = %s;", values(j))
			use(spot{col: j})
		})
	}
}

// hasBulk reports whether a schedule has a loop for runs that lie wholly before end, ahead of that for any runs.
func (w *writer) hasBulk() bool {
	return w.isLarge && isLight(w.Kernel) && (w.Cost*float64(w.run) <= bulkCost || w.Buffers == 0)
}

// areWhole returns the condition that bulkRuns runs from col, which are stride apart, lie before end.
func (w *writer) areWhole() string {
	return fmt.Sprintf("col + %du * stride + %du < end", bulkRuns-1, w.run-1)
}

// bulk takes such runs. It issues all their loads first, and tests no column. The
// body is given a function that evaluates one of their columns.
func (w *writer) bulk(use func(spot), body func(column func(n int))) {
	for run := range bulkRuns {
		w.loadRun(fmt.Sprint("loaded", run), fmt.Sprintf("col + %du * stride", run))
	}
	body(func(n int) {
		run, j := n/w.run, n%w.run
		loaded := func(k int) string { return fmt.Sprintf("loaded%d_%d[%d]", run, k, j) }
		w.column(fmt.Sprintf("col + %du * stride + %du", run, j), j, loaded, use)
	})
	w.line("col += %du * stride;", bulkRuns)
}

// repeat writes body n times with `name` counting: written out for a light kernel, so that arrays stay in registers.
func (w *writer) repeat(name string, n int, body func(counter string)) {
	if !isLight(w.Kernel) {
		w.block(fmt.Sprintf("for (var %s = 0u; %[1]s < %du; %[1]s++)", name, n), func() { body(name) })
		return
	}
	for k := range n {
		w.block("", func() { body(fmt.Sprint(k, "u")) })
	}
}
