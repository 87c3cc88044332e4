package shader

import "fmt"

// A scan has a workgroup for each leaf, which is some rounds. In each, a thread takes usualRun adjacent columns,
// so that neighbouring threads read and write neighbouring memory.
const roundCols = threads * usualRun

// The most rounds in a leaf. In a scan of one pass a workgroup is idle
// while it looks back, and repays that only if it holds much data.
const (
	shortRounds = 4
	longRounds  = 16
)

// scansInOnePass reports whether the device has subgroups, and room for the totals of long rounds.
// Any other takes its carries from earlier kernels.
func (d Device) scansInOnePass() bool {
	return d.SubgroupSize > 0 && d.WorkgroupBytes >= 2*longRounds*threads*4
}

// scanRounds is the length of a leaf, for a state of so many words.
func (d Device) scanRounds(words int) int {
	most, held := shortRounds, 2*shortRounds
	switch {
	case d.Software: // which has few loop turns to give
		most = 2
	case d.scansInOnePass():
		most, held = longRounds, longRounds
	}
	return min(max(held/ceilPow2(words), 1), most)
}

func (p *planner) planScan() {
	const worthCompiling = 1 << 16 // columns, for long rounds to be written out
	sink, w := &p.Sinks[0], p.w
	l := launch{schedule: scanning, variant: variant{rounds: w.Leaf / roundCols}, groups: p.leaves}
	l.variant.isLarge = l.variant.rounds <= shortRounds || w.Cols > worthCompiling
	if sink.Trail > 0 {
		p.planOnePass(l)
		return
	}
	if sink.Carried {
		carries, start := p.bind(w.Carries.View)
		l.own, l.args.start = []Binding{carries}, start/stateCell(sink.Acc).Words()
	}
	p.launchKernel(l, w.Outputs...)
}

func (p *planner) planOnePass(l launch) {
	w := p.w
	isContinued, writesTrail := w.Trail.Buffer != nil, p.Sinks[0].WritesTrail
	p.openLedger(&l, isContinued || writesTrail)
	if w.LeavesBefore > 0 {
		p.moveTrail(readingTrail, l, w.Carries.View)
	}
	if writesTrail {
		p.launchKernel(l)
		p.moveTrail(writingTrail, l, w.Outputs[0].View)
	} else {
		p.launchKernel(l, w.Outputs...)
	}
	if isContinued {
		p.moveTrail(writingTrail, l, w.Trail)
	}
}

// scan has each thread scan its own runs, and then merge in what comes before them: the `carry` of the leaf,
// and the earlier `runs` within it.
func (w *writer) scan() {
	sink := &w.Sinks[0]
	w.declare(bit(!sink.WritesTrail))
	w.declarePrefixes()
	scanLeaf := w.scanFromCarries
	if sink.Trail > 0 {
		w.declareLedger()
		scanLeaf = w.scanAndLookBack
	} else if sink.Carried {
		w.storage(w.carries().name, w.carries().element(), false)
	}
	w.main(func() {
		w.line("let row = 0u;\nlet end = u.cols;\nvar runs: Runs;\nvar running: array<State0, %d>;", w.rounds*usualRun)
		scanLeaf()
		if !sink.WritesTrail {
			w.eachScanRound(w.writeRunning)
		}
	})
}

func (w *writer) carries() array { return array{name: "carries", cell: stateCell(w.Sinks[0].Acc)} }

func (w *writer) scanFromCarries() {
	w.line("let leaf = group;\nvar carry = start0();")
	if sink := &w.Sinks[0]; sink.Carried {
		w.line("let carry_at = u.start + leaf * %du;", sizeOfState(sink.Acc).bytes()/bytesOf(w.carries().cell))
		w.line("carry = %s;", w.readState(0, w.carries(), "carry_at"))
	}
	w.scanRuns()
}

// scanAndLookBack does any leaf that the workgroup has to stand in for, and its own last.
func (w *writer) scanAndLookBack() {
	w.line("let own = take_leaf(thread);\nvar leaf = own;")
	w.block("loop", func() {
		w.line("running = array<State0, %d>();", w.rounds*usualRun) // so that it takes no registers during the loads
		w.scanRuns()
		w.line("let late = look_back(thread, leaf, runs.total);")
		w.line("if late == NONE && leaf == own { break; }\nleaf = select(late, own, late == NONE);")
	})
}

// running returns the state within a round at a column, of the run that starts at some place in that.
func running(round, place string, col int) string {
	return fmt.Sprintf("running[%s * %du + %s + %du]", round, usualRun, place, col)
}

// scanRuns sets `running` and `runs` for `leaf`.
func (w *writer) scanRuns() {
	w.line("var totals: array<State0, %d>;", w.rounds)
	evaluate := func(_ string, use func(spot)) { w.columns(use) }
	if w.areRoundsWrittenOut() { // so that all loads are in flight together
		for n := range w.rounds {
			round := fmt.Sprint(n, "u")
			w.loadRun("loaded"+round, w.withinEnd(w.firstOfRound(round)))
		}
		evaluate = func(round string, use func(spot)) { w.loadedColumns("loaded"+round, use) }
	}
	w.eachScanRound(func(round string) {
		w.line("var total = start0();")
		w.eachRunOf(round, func(place string) {
			evaluate(round, func(at spot) {
				first, second := "total = step0(total, values);", running(round, place, at.col)+" = total;"
				if w.Sinks[0].Exclusive {
					first, second = second, first
				}
				w.line("%s\n%s", first, second)
			})
		})
		w.line("totals[%s] = total;", round)
	})
	w.line("runs = scan_runs(thread, totals);")
}

func (w *writer) writeRunning(round string) {
	w.line("let before = merge0(carry, runs.before[%s]);", round)
	w.eachRunOf(round, func(place string) {
		w.startRun(0, "0u")
		for j := range w.run {
			guard := fmt.Sprintf("if col + %du < end", j)
			if w.gathersRun(0) {
				guard = ""
			}
			w.block(guard, func() {
				w.line("let state = merge0(before, %s);", running(round, place, j))
				w.addToRun(0, j, members("state"))
			})
		}
		w.endRun(0)
	})
}

// firstOfRound returns the expression for the first column that the thread has in a round of `leaf`.
func (w *writer) firstOfRound(round string) string {
	return fmt.Sprintf("((leaf * %du + %s) * THREADS + thread) * %du", w.rounds, round, usualRun)
}

// areRoundsWrittenOut reports whether that is cheap to compile. It keeps arrays in registers.
func (w *writer) areRoundsWrittenOut() bool {
	const mostOperations = 4096
	return w.isLarge && isLight(w.Kernel) && w.Cost*float64(w.rounds*usualRun) <= mostOperations
}

func (w *writer) eachScanRound(body func(round string)) {
	w.repeatAs(w.areRoundsWrittenOut(), "round", w.rounds, body)
}

// eachRunOf declares col for each run of a round, and gives body the expression for its place in the round.
func (w *writer) eachRunOf(round string, body func(place string)) {
	w.repeat("run", usualRun/w.run, func(run string) {
		w.line("let col = %s + %s;", w.firstOfRound(round), run)
		body(run)
	})
}
