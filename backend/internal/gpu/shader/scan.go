package shader

// scanRounds is the length of a leaf, for a state of so many words. It is as long as registers allow.
func (d Device) scanRounds(words int) int {
	most := 4
	if d.Software { // which has few loop turns to give
		most = 2
	}
	return min(max(8/ceilPow2(words), 1), most)
}

func (p *planner) planScan() {
	sink, w := &p.Sinks[0], p.w
	// A short row takes fewer rounds, and a shorter one only a part of the workgroup.
	length := min(w.Leaf, w.RowCols)
	l := team{size: min(ceilPow2(ceilDiv(length, usualRun)), threads)}.launch(p, scanning)
	l.variant.rounds = ceilDiv(length, roundCols)
	if sink.Carried {
		carries, start := p.bind(w.Carries.View)
		words := stateCell(sink.Acc).Words()
		l.own, l.args.start, l.args.rowStride = []Binding{carries}, start/words, w.Carries.Row/words
	}
	p.launchKernel(l, w.Outputs...)
}

func (p *planner) planOnePass() bool {
	sink, w := &p.Sinks[0], p.w
	if sink.Trail == 0 {
		return false
	}
	l := team{size: threads}.launch(p, scanning) // as it stays for a lone leaf, which needs no ledger
	l.variant.rounds = w.Leaf / roundCols
	isContinued := w.Trail.Buffer != nil
	if w.LeavesBefore+p.leaves > 1 || isContinued || sink.WritesTrail {
		p.openLedger(&l, sizeOfState(sink.Acc).bytes()/4, w.LeavesBefore)
	}
	if w.LeavesBefore > 0 {
		p.moveTrail(readingTrail, l, w.Carries.View)
	}
	if sink.WritesTrail {
		p.launchKernel(l)
		p.moveTrail(writingTrail, l, w.Outputs[0].View)
	} else {
		p.launchKernel(l, w.Outputs...)
	}
	if isContinued {
		p.moveTrail(writingTrail, l, w.Trail)
	}
	return true
}

// scan has each thread scan its own runs, and then merge in what comes before them: the `carry` of the leaf,
// and the earlier `runs` within it.
func (w *writer) scan() {
	w.declare(len(w.Sinks) - bit(w.Sinks[0].WritesTrail))
	slots := w.declarePrefixes()
	if w.hasLedger {
		slots.declareLedger()
		w.main(w.scanInRelay)
		return
	}
	if w.hasCarries() {
		w.storage(w.carries().name, w.carries().element(), false)
	}
	w.include("team")
	w.main(w.scanFromCarry)
}

func (w *writer) hasCarries() bool { return w.Sinks[0].Carried && w.Sinks[0].Trail == 0 }

func (w *writer) carries() array { return array{name: "carries", cell: stateCell(w.Sinks[0].Acc)} }

func (w *writer) scanFromCarry() {
	w.line("let place = place_of(group, thread);\nlet row = min(place.row, u.rows - 1u);")
	w.line("let end = place.end;\nlet leaf = place.leaf;\nvar carry = start0();")
	if w.hasCarries() {
		cells := sizeOfState(w.Sinks[0].Acc).bytes() / bytesOf(w.carries().cell)
		w.line("let carry_at = u.start + row * u.row_stride + leaf * %du;", cells)
		w.line("carry = %s;", w.readState(0, w.carries(), "carry_at"))
	}
	w.line("var runs: Runs;\nvar running: %s;", w.forEachColumn("State0"))
	w.scanRuns()
	w.writeRunning("leaf", "running", "runs")
}

func (w *writer) scanInRelay() {
	w.line("let row = 0u;\nlet end = u.cols;")
	w.line("var held_runs: Runs;\nvar held_running: %s;", w.forEachColumn("State0"))
	w.relay(leafSteps{
		declare: func() { w.line("var running: %s;", w.forEachColumn("State0")) },
		prepare: w.scanRuns,
		hold:    func() { w.line("held_runs = runs;\nheld_running = running;") },
		deliver: func() {
			if !w.Sinks[0].WritesTrail {
				w.writeRunning("held", "held_running", "held_runs")
			}
		},
	})
}

// scanRuns sets `running`, which has the states within each round, and `runs` for `leaf`.
func (w *writer) scanRuns() {
	w.line("var totals: array<State0, %d>;", w.rounds)
	w.evaluateRounds(func(round string, columns func(use func(column string))) {
		w.line("var total = start0();")
		columns(func(column string) {
			first, second := "total = step0(total, values);", "running["+column+"] = total;"
			if w.Sinks[0].Exclusive {
				first, second = second, first
			}
			w.line("%s\n%s", first, second)
		})
		w.line("totals[%s] = total;", round)
	})
	w.line("runs = scan_runs(thread, totals);")
}

// writeRunning writes the items of a leaf, from the variables that have its states.
func (w *writer) writeRunning(leaf, running, runs string) {
	w.eachRound(func(round string) {
		w.line("let before = merge0(carry, %s.before[%s]);", runs, round)
		w.eachRunOf(leaf, round, func(column func(j int) string) {
			for n := range w.Sinks {
				w.writeRunningRun(n, func(j int) string { return running + "[" + column(j) + "]" })
			}
		})
	})
}

// writeRunningRun writes the values that sink n takes of the states in a run, which follow `before`.
func (w *writer) writeRunningRun(n int, state func(j int) string) {
	w.startRun(n, "row")
	for j := range w.run {
		w.unlessGathered(n, j, func() {
			w.line("let state = merge0(before, %s);", state(j))
			w.addToRun(n, j, func(value int) string { return member("state", w.Sinks[n].First+value) })
		})
	}
	w.endRun(n)
}
