package shader

import "fmt"

// A workgroup takes the leaf of a scan or a sieve in some rounds. In each, a thread takes usualRun adjacent
// columns, so that neighbouring threads read and write neighbouring memory.
const roundCols = threads * usualRun

// forEachColumn returns the type of an array with an element for each column that a thread has in a leaf.
func (w *writer) forEachColumn(element string) string {
	return fmt.Sprintf("array<%s, %d>", element, w.rounds*usualRun)
}

// evaluateRounds calls body for each round of `leaf`, with a function that evaluates the thread's columns in it.
// For each, use finds `values`. Where no fault comes of it, those past the end are evaluated too, and give anything.
func (w *writer) evaluateRounds(body func(round string, columns func(use func(column string)))) {
	evaluate := func(_ string, use func(spot)) { w.columns(use) }
	if isLight(w.Kernel) { // so that all loads are in flight together
		for n := range w.rounds {
			round := fmt.Sprint(n, "u")
			w.loadRun("loaded"+round, w.withinEnd(w.firstOfRound("leaf", round)))
		}
		evaluate = func(round string, use func(spot)) { w.loadedColumns("loaded"+round, w.Faults, use) }
	}
	w.eachRound(func(round string) {
		body(round, func(use func(column string)) {
			w.eachRunOf("leaf", round, func(column func(j int) string) {
				evaluate(round, func(at spot) { use(column(at.col)) })
			})
		})
	})
}

// firstOfRound returns the expression for the first column that the thread has in a round.
func (w *writer) firstOfRound(leaf, round string) string {
	return fmt.Sprintf("((%s * %du + %s) * THREADS + %s) * %du", leaf, w.rounds, round, w.placeInLeaf(), usualRun)
}

// placeInLeaf returns the expression for the thread's number among those that share its leaf.
func (w *writer) placeInLeaf() string {
	if !w.hasLedger { // the leaves are then given to teams
		return "(thread & (team_size() - 1u))"
	}
	return "thread"
}

func (w *writer) eachRound(body func(round string)) { w.repeat("round", w.rounds, body) }

// eachRunOf declares col for each run of a round. Body is told the place of each column among the thread's.
func (w *writer) eachRunOf(leaf, round string, body func(column func(j int) string)) {
	w.repeat("run", usualRun/w.run, func(run string) {
		w.line("let col = %s + %s;", w.firstOfRound(leaf, round), run)
		body(func(j int) string { return fmt.Sprintf("%s * %du + %s + %du", round, usualRun, run, j) })
	})
}
