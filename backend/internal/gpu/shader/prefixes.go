package shader

import "fmt"

// prefixer writes the functions that scan a State0 across a workgroup.
type prefixer struct {
	exchange
	// A device without subgroups has one of a single lane for each thread.
	lanes, subgroups int
}

// banks is how many slots of runs lie between two gaps, which keep threads out of each other's banks of memory.
const banks = 32

// declarePrefixes writes scan_runs, and returns the exchange that it has.
func (w *writer) declarePrefixes() exchange {
	p := prefixer{lanes: w.device.lanes(), subgroups: threads / w.device.lanes()}
	slots := 2 * p.subgroups
	if w.rounds > 1 {
		slots += w.rounds * (threads + threads/banks)
	}
	besides := 8*len(w.Sinks[0].Acc.Identity) + 32 // the carry, however it is padded, and a few words
	p.exchange = w.declareExchange(slots, w.device.WorkgroupBytes-besides)
	p.declareScanThreads()
	p.declareScanRuns()
	return p.exchange
}

// declareScanThreads writes scan_threads, which merges the states of the earlier threads of a leaf.
func (p prefixer) declareScanThreads() {
	p.block("fn scan_threads(thread: u32, own: State0) -> State0", func() {
		p.line("let lane = %s %% %du;\nlet subgroup = %[1]s / %[2]du;", p.placeInLeaf(), p.lanes)
		p.line("var total = own;\nvar prefix = start0();")
		if p.lanes > 1 {
			p.scanLanes()
		}
		p.scanSubgroups()
		p.line("return prefix;")
	})
}

func (p prefixer) scanLanes() {
	p.repeat("doubling", log2(p.lanes), func(doubling string) {
		p.line("let gap = 1u << %s;\nlet earlier = %s;", doubling, p.shuffled(0, "total", "Up", "gap"))
		p.line("if lane >= gap { total = merge0(earlier, total); }")
	})
	p.line("let neighbour = %s;\nif lane > 0u { prefix = neighbour; }", p.shuffled(0, "total", "Up", "1u"))
}

// scanSubgroups widens what a subgroup's last lane has merged fourfold in each turn.
// Each uses the other half of the slots, so one barrier is enough.
func (p prefixer) scanSubgroups() {
	const others = 3
	turns, isLastLane := ceilDiv(log2(p.subgroups), 2), fmt.Sprintf("if lane == %du", p.lanes-1)
	put := func(values part) { p.block(isLastLane, func() { p.put(values, "own_slot", "total") }) }
	get := func(values part, isLast bool) {
		for back := 1; back <= others; back++ {
			p.block(fmt.Sprintf("if subgroup >= %du * gap", back), func() {
				p.get(values, fmt.Sprintf("own_slot - %du * gap", back), fmt.Sprint("earlier", back))
				if isLast {
					p.line("%s { total = merge0(earlier%d, total); }", isLastLane, back)
					p.line("prefix = merge0(earlier%d, prefix);", back)
				}
			})
		}
	}
	p.repeat("turn", turns, func(turn string) {
		p.line("let gap = 1u << (2u * %s);\nlet own_slot = %[1]s %% 2u * %du + thread / %du;",
			turn, p.subgroups, p.lanes)
		for back := 1; back <= others; back++ {
			p.line("var earlier%d: State0;", back)
		}
		p.pass(0, put, get)
	})
	if turns%2 == 1 { // the next call starts with the same half
		p.line("workgroupBarrier();")
	}
}

// declareScanRuns writes scan_runs, which is scan_threads for the runs of all rounds. The last thread gets
// their total. The runs are dealt out anew, so that each thread has adjacent ones to merge by itself.
func (p prefixer) declareScanRuns() {
	states := fmt.Sprintf("array<State0, %d>", p.rounds)
	byRound := func(k int) string { return fmt.Sprintf("slot_of(%du + thread)", k*threads) }
	adjacent := func(k int) string { return fmt.Sprintf("slot_of(thread * %du + %du)", p.rounds, k) }
	p.line("fn slot_of(run: u32) -> u32 { return %du + run + run / %du; }", 2*p.subgroups, banks)
	p.line("struct Runs { before: %s, total: State0 }", states)
	p.block("fn scan_runs(thread: u32, totals: "+states+") -> Runs", func() {
		p.line("var states = totals;")
		p.deal(byRound, adjacent)
		p.line("let own0 = states[0];")
		for k := 1; k < p.rounds; k++ {
			p.line("let own%d = merge0(own%d, states[%[1]d]);", k, k-1)
		}
		p.line("let prefix = scan_threads(thread, own%d);\nstates[0] = prefix;", p.rounds-1)
		for k := 1; k < p.rounds; k++ {
			p.line("states[%d] = merge0(prefix, own%d);", k, k-1)
		}
		p.deal(adjacent, byRound)
		p.line("return Runs(states, merge0(prefix, own%d));", p.rounds-1)
	})
}

// deal puts `states` in some slots, and takes them from others.
func (p prefixer) deal(to, from func(k int) string) {
	if p.rounds == 1 {
		return
	}
	each := func(move func(values part, slot, state string), values part, slot func(k int) string) {
		for k := range p.rounds {
			move(values, slot(k), fmt.Sprintf("states[%d]", k))
		}
	}
	put := func(values part) { each(p.put, values, to) }
	p.pass(0, put, func(values part, _ bool) { each(p.get, values, from) })
}
