package shader

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// shortChain is for sums of Doubles, which may lose fewer bits. Four equal terms add up exactly.
const shortChain = 4

// sumsDoubles leaves out statistics whose merges divide. They have more room for error, and merges that cost much.
func sumsDoubles(s fuse.Sink) bool {
	return s.Acc != nil && s.Acc.Rounds && sizeOfState(s.Acc).doubles > 0 && !s.Acc.Merge.Has(ir.FDiv)
}

// chainOf returns the most elements or states that the folds of k add one after another.
func chainOf(k *fuse.Kernel) int {
	if slices.ContainsFunc(k.Sinks, sumsDoubles) || slices.ContainsFunc(k.Unwritten, sumsDoubles) {
		return shortChain
	}
	return fuse.MaxChain
}

func (p *planner) planFold() {
	const fewGroups, fewNodes = 32, 8
	t, chain := p.teamFor(maxPerThread), chainOf(p.Kernel)
	switch {
	case p.suitsBands():
		t, p.band, chain = p.bandTeam(), bandRows, fuse.MaxChain
	case chain > shortChain:
		p.widenRun()
		if p.readsApart() {
			p.run = max(p.run, 2*usualRun)
		}
	case p.loadsSeveralDoubles(): // whose runs would take so many registers that few threads fit
		p.run = 1
	}
	isCostly := !isLight(p.Kernel)
	// One copy of the body compiles sooner than a run of them, and more threads make up for it.
	if !p.isLarge() && !isCostly && len(p.Body.Nodes) > fewNodes {
		isCostly, p.run = true, 1
		t.size = max(t.size, min(ceilPow2(p.w.RowCols), widestTeam(t.across, p.w.AllRows)))
	}
	l := t.launch(p, folding)
	l.variant.isLarge, l.variant.chain = p.isLarge(), chain
	// With so few workgroups, the time is that of one thread.
	isSparse := p.w.AllRows*ceilDiv(p.w.RowCols, p.w.Leaf) <= fewGroups && t.size == threads
	switch {
	case widestState(p.Kernel).bytes()*p.Threads > p.WorkgroupBytes:
	case isSparse && isCostly:
		p.widen(&l, t, 2)
	case p.lacksThreads(t):
		p.widen(&l, t, fuse.MaxChain)
	}
	p.launchKernel(l, p.w.Outputs...)
}

// readsApart reports whether the threads of a long fold each read a stretch of their own, to keep the order.
// A run of one vector would then use half of each sector of memory that it fetches.
func (p *planner) readsApart() bool {
	const longLine = 1 << 21
	return !commutes(p.Kernel) && isLight(p.Kernel) && p.w.AllRows == 1 && p.w.RowCols >= longLine
}

func commutes(k *fuse.Kernel) bool {
	return !slices.ContainsFunc(k.Sinks, func(s fuse.Sink) bool { return s.Kind == fuse.Fold && !s.Acc.Commutes })
}

func (p *planner) loadsSeveralDoubles() bool {
	loads := 0
	for _, in := range p.Inputs {
		loads += bit(in.Kind == fuse.Load && in.Type == ir.Double && in.Col == fuse.Unit && in.Line == 0)
	}
	return loads > 1
}

// lacksThreads reports whether a heavy fold, whose threads wait for each element, has too few for a large GPU.
func (p *planner) lacksThreads(t team) bool {
	leaves := p.w.AllRows * ceilDiv(p.w.RowCols, p.w.Leaf)
	return !isLight(p.Kernel) && t.size == threads && !t.across && leaves*threads < fillsHardware
}

func (w *writer) eachFold(visit func(n int, acc *fuse.Accumulator)) {
	for n, sink := range w.Sinks {
		if sink.Kind == fuse.Fold {
			visit(n, sink.Acc)
		}
	}
}

// folder writes a fold. An accumulator that rounds takes its elements in chains, and those in chains again.
type folder struct {
	*writer
	// depth is how many chains are open inside each other.
	depth int
}

// fold has a team for each leaf. Each member folds its share, and then the team merges as a tree.
func (w *writer) fold() {
	f := &folder{writer: w}
	w.declare(len(w.Sinks))
	w.include("team")
	slots := w.declareExchange(w.groupSize(), w.device.WorkgroupBytes)
	commutes := commutes(w.Kernel)

	w.main(func() {
		w.line("let place = place_of(group, thread);\nlet row = place.row;")
		w.startBand()
		if commutes {
			w.line("let stride = team_size() * %du;\nvar col = place.start + place.member * %[1]du;", w.run)
			w.line("let end = place.end;")
		} else {
			w.line("let stride = %du;\nlet abreast = team_size() * stride;", w.run)
			w.line("let share = (place.end - place.start + abreast - 1u) / abreast * stride;")
			w.line("var col = place.start + place.member * share;\nlet end = min(col + share, place.end);")
		}
		f.eachState(func(n, r int) { w.line("var %s = start%d();", f.state(n, r, 0), n) })
		if w.band > 1 {
			f.feed(maxPerBandThread)
		} else {
			f.feed(maxPerThread)
		}
		f.eachState(func(n, r int) { f.mergeTeam(slots, n, r, commutes) })
	})
}

// eachState visits each Fold, for each row of the band.
func (f *folder) eachState(visit func(n, r int)) {
	for r := range f.band {
		f.eachFold(func(n int, _ *fuse.Accumulator) { visit(n, r) })
	}
}

func (f *folder) state(n, r, depth int) string {
	if depth > 0 && f.Sinks[n].Acc.Rounds {
		return fmt.Sprintf("chain%d_%d_%d", n, r, depth)
	}
	return fmt.Sprintf("total%d_%d", n, r)
}

// feed writes the loops that hand the open states their next elements, at most capacity of them.
func (f *folder) feed(capacity int) {
	turns := f.chain
	rest := func() { f.inChain(func() { f.feed(capacity / f.chain) }) }
	if capacity <= f.chain {
		turns = capacity / f.run
		rest = func() {
			f.columnsWithStores(f.step)
			f.line("col += stride;")
		}
	}
	if turns == 1 {
		rest()
		return
	}
	loop := func(condition string, body func()) { f.block("while "+condition, body) }
	if f.depth > 0 {
		f.line("var turn%d = 0u;", f.depth)
		limit := fmt.Sprint(turns, "u")
		if !f.isLarge { // lest the driver take the time to write the loop out
			limit += " + zero()"
		}
		loop = func(condition string, body func()) {
			f.block(fmt.Sprintf("for (; turn%d < %s && %s; turn%[1]d++)", f.depth, limit, condition), body)
		}
	}
	size := bulkRuns * f.run
	suitsBulk := f.hasBulk() && !f.isPlainAcross() && !slices.ContainsFunc(f.Sinks, isStore)
	if suitsBulk && size < capacity && capacity <= size*f.chain {
		loop(f.areWhole(), func() {
			f.bulk(f.step, func(column func(int)) { f.feedBulk(column, 0, size, capacity) })
		})
	}
	loop("col < end", rest)
}

// isPlainAcross reports whether the fold is about as light as a column sum. Each of its runs is several loads, and
// leaves no arithmetic to hide, so more at once would only cost registers.
func (f *folder) isPlainAcross() bool {
	const mostOperations = 4
	return f.IsAcross() && f.Cost <= mostOperations && widestState(f.Kernel).bytes() == 4
}

// feedBulk is feed for the columns from first to end of a bulk, written out.
func (f *folder) feedBulk(column func(n int), first, end, capacity int) {
	each := capacity / f.chain
	for n := first; n < end; n += each {
		if each == 1 {
			column(n)
		} else {
			f.inChain(func() { f.feedBulk(column, n, n+each, each) })
		}
	}
}

// inChain gives each accumulator that rounds a fresh state for some steps, and merges that afterwards.
func (f *folder) inChain(steps func()) {
	eachChain := func(format string) {
		f.eachState(func(n, r int) {
			if f.Sinks[n].Acc.Rounds {
				f.line(format, n, f.state(n, r, f.depth), f.state(n, r, f.depth-1))
			}
		})
	}
	f.depth++
	f.block("", func() {
		eachChain("var %[2]s = start%[1]d();")
		steps()
		eachChain("%[3]s = merge%[1]d(%[3]s, %[2]s);")
	})
	f.depth--
}

func (f *folder) step(at spot) {
	f.eachFold(func(n int, _ *fuse.Accumulator) {
		f.line("%s = step%d(%[1]s, values);", f.state(n, at.row, f.depth), n)
	})
}

// mergeTeam merges neighbours, which keeps the order. Where that is of no concern
// it merges halves, which lets whole warps rest.
func (f *folder) mergeTeam(slots exchange, n, r int, commutes bool) {
	loop, position := "for (var gap = 1u; gap < team_size(); gap *= 2u)", "place.member & (2u * gap - 1u)"
	if commutes {
		loop, position = "for (var gap = team_size() / 2u; gap > 0u; gap /= 2u)", "place.member & ~(gap - 1u)"
	}
	total := f.state(n, r, 0)
	put := func(p part) { f.block("if position == gap", func() { slots.put(p, "thread", total) }) }
	get := func(p part, isLast bool) {
		f.block("if position == 0u", func() {
			slots.get(p, "thread + distance", "other")
			if isLast {
				f.line("%s = merge%d(%[1]s, other);", total, n)
			}
		})
	}
	f.block(loop, func() {
		f.line("let position = %s;\nlet distance = gap * team_spacing();", position)
		if lanes := f.device.lanes(); lanes > 1 {
			f.block(fmt.Sprintf("if distance < %du", lanes), func() {
				f.line("let other = %s;", f.shuffled(n, total, "Down", "distance"))
				f.line("if position == 0u { %s = merge%d(%[1]s, other); }\ncontinue;", total, n)
			})
		}
		f.line("var other = %s();", stateType(n))
		slots.pass(n, put, get)
	})
	f.block(fmt.Sprintf("if place.member == 0u && place.start < place.end && row + %du < u.rows", r), func() {
		f.writeState(n, f.bandRow(r), "place.leaf", total)
	})
	f.line("workgroupBarrier();")
}
