package shader

import (
	"fmt"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// A Roll gives each thread a block. Where the whole blocks of a window are few, the threads of a workgroup pass each
// other their totals, and all is one dispatch. Otherwise the totals are stored, and a level above rolls over those.
//
// Of the uniforms, count is the windows or the totals to write, and span the whole blocks in the middle of a window.
// In the one temporary the elements lie at start, the results at row_stride, and the middles at blocks_per_row.

// rollShape is what a program of a Roll fixes.
type rollShape struct {
	// rest is by how much the width passes whole blocks.
	rest int
	// ofStates says that the elements are the totals of the level beneath, and that the results stay states.
	ofStates bool
	// isWide says that the middles are stored.
	isWide bool
}

// rollLevel is some windows, with the places of its elements and its results if those are states.
type rollLevel struct {
	windows, width    int
	ofStates          bool
	elements, results int
}

func (p *planner) planRoll() {
	reached := *p.w
	reached.Cols += p.w.Items - 1
	first := rollLevel{windows: p.w.Cols, width: p.w.Items}
	p.w, p.run = &reached, usualRun

	states := 0
	for l := first; p.rollDoublings(l) < 0; l = l.above(0) {
		states = l.above(states).end()
	}
	var own []Binding
	if states > 0 {
		own = []Binding{writing(p.scratch(states * sizeOfState(p.Sinks[0].Acc).bytes() / 4))}
	}
	p.planRollLevel(first, 0, own)
}

func (l rollLevel) blocks() int { return ceilDiv(l.windows, fuse.RollBlock) }
func (l rollLevel) middle() int { return l.width/fuse.RollBlock - 1 }
func (l rollLevel) end() int    { return l.results + l.windows }

// above returns the level that gives l its middles. Its states lie from some place on.
func (l rollLevel) above(free int) rollLevel {
	totals := l.blocks() + l.middle() - 1
	return rollLevel{windows: l.blocks(), width: l.middle(), ofStates: true, elements: free, results: free + totals}
}

// rollDoublings returns the size of a workgroup in which few threads only give their totals, or -1 if there is none.
func (p *planner) rollDoublings(l rollLevel) int {
	const lightBytes = 8 // of a state that leaves registers for the largest workgroup
	most := min(p.Threads, 2*threads)
	if sizeOfState(p.Sinks[0].Acc).bytes() <= lightBytes {
		most = min(p.Threads, 4*threads)
	}
	most = floorPow2(most)
	if 2*l.middle() > most {
		return -1
	}
	return log2(min(max(ceilPow2(4*l.middle()), threads), most) / threads)
}

func (p *planner) planRollLevel(l rollLevel, free int, own []Binding) {
	add := func(d launch) {
		outputs := p.w.Outputs
		if l.ofStates || d.schedule == totallingBlocks {
			outputs = nil
		}
		d.variant.rollShape.ofStates, d.args.start = l.ofStates, l.elements
		if d.variant.rollShape.isWide || outputs == nil {
			d.own = own
		}
		p.launchKernel(d, outputs...).Work = float64(l.windows+l.width) * p.Cost
	}
	d := launch{schedule: rolling, args: args{count: l.windows, span: l.middle(), rowStride: l.results}}
	d.variant.rollShape.rest = l.width % fuse.RollBlock
	if doublings := p.rollDoublings(l); doublings >= 0 {
		d.variant.doublings, d.groups = doublings, ceilDiv(l.blocks(), threads<<doublings-l.middle())
		add(d)
		return
	}
	above := l.above(free)
	totals := above.results - above.elements
	add(launch{
		schedule: totallingBlocks, groups: ceilDiv(totals, threads),
		args: args{count: totals, rowStride: above.elements},
	})
	p.planRollLevel(above, above.end(), own)
	d.variant.rollShape.isWide, d.groups, d.args.blocksPerRow = true, ceilDiv(l.blocks(), threads), above.results
	add(d)
}

// roller writes the programs.
type roller struct {
	*writer
	rollShape
}

// declareRoll writes take, which adds an element to a state, and for a program with states their load and store.
func (w *writer) declareRoll(outputs int) roller {
	r := roller{w, w.rollShape}
	w.declare(outputs)
	if r.ofStates {
		w.line("fn take(a: State0, b: State0) -> State0 { return merge0(a, b); }")
	} else {
		w.line("fn take(a: State0, b: Values) -> State0 { return step0(a, b); }")
	}
	if outputs == 0 || r.isWide {
		r.declareStates()
	}
	return r
}

func (r roller) declareStates() {
	acc := r.Sinks[0].Acc
	states := array{name: "states", cell: stateCell(acc)}
	cells := sizeOfState(acc).bytes() / bytesOf(states.cell)
	r.storage(states.name, states.element(), true)
	r.line("fn load_state(k: u32) -> State0 { return %s; }", r.readState(0, states, fmt.Sprintf("k * %du", cells)))
	r.block("fn store_state(k: u32, state: State0)", func() {
		var values []string
		for k, t := range acc.State() {
			if value := member("state", k); t == ir.Double && states.cell == ir.Word {
				values = append(values, "words_of("+value+").x", "words_of("+value+").y")
			} else {
				values = append(values, value)
			}
		}
		for c, value := range values {
			r.line("states[k * %du + %du] = %s;", cells, c, value)
		}
	})
}

// load declares an array, and fills it with n elements from the start of a block, as far as they lie before end.
func (r roller) load(name, block string, n int) {
	element := "Values"
	if r.ofStates {
		element = stateType(0)
	}
	r.line("var %s: array<%s, %d>;", name, element, ceilDiv(n, r.run)*r.run)
	for first := 0; first < n; first += r.run {
		r.block("", func() {
			r.line("let col = (%s) * %du + %du;", block, fuse.RollBlock, first)
			if !r.ofStates {
				for j := 0; j < r.run && r.Turns > 0; j++ { // lest a loop go on for what is no element
					r.line("%s[%d] = at(row, end - 1u);", name, first+j)
				}
				r.columns(func(at spot) { r.line("%s[%d] = values;", name, first+at.col) })
				return
			}
			for j := range r.run {
				r.line("%s[%d] = load_state(u.start + min(col + %du, end - 1u));", name, first+j, j)
			}
		})
	}
}

// totalBlocks writes the total of each block but the first.
func (w *writer) totalBlocks() {
	r := w.declareRoll(0)
	w.main(func() {
		w.line("let row = 0u;\nlet block = group * THREADS + thread;\nlet end = (u.count + 1u) * %du;", fuse.RollBlock)
		w.block("if block < u.count", func() {
			r.load("own", "block + 1u", fuse.RollBlock)
			w.line("var total = start0();")
			for t := range fuse.RollBlock {
				w.line("total = take(total, own[%d]);", t)
			}
			w.line("store_state(u.row_stride + block, total);")
		})
	})
}

func (w *writer) roll() {
	r := w.declareRoll(bit(!w.rollShape.ofStates))
	var slots exchange
	if !r.isWide {
		slots = w.declareExchange(w.groupSize(), w.device.WorkgroupBytes)
	}
	w.main(func() {
		w.line("let row = 0u;\nlet writers = THREADS - %du * u.span;", bit(!r.isWide))
		w.line("let block = group * writers + thread;")
		w.line("let end = u.count + (u.span + 1u) * %du + %du - 1u;", fuse.RollBlock, r.rest)
		r.load("own", "block", fuse.RollBlock)
		r.suffixes()
		w.line("var prefix = start0();")
		if !r.isWide {
			r.mergeMiddle(slots)
		}
		w.block(fmt.Sprintf("if thread < writers && block * %du < u.count", fuse.RollBlock), func() {
			if r.isWide {
				w.line("prefix = load_state(u.blocks_per_row + block);")
			}
			r.load("later", "block + u.span + 1u", r.rest+fuse.RollBlock-1)
			for t := range r.rest {
				w.line("prefix = take(prefix, later[%d]);", t)
			}
			for first := 0; first < fuse.RollBlock; first += w.run {
				w.block("", func() { r.writeRun(first) })
			}
		})
	})
}

func (r roller) suffixes() {
	const last = fuse.RollBlock - 1
	format := "let suffix%d = merge0(take(start0(), own[%[1]d]), suffix%d);"
	if r.Sinks[0].Acc.StepsBackward() {
		format = "let suffix%d = take(suffix%[2]d, own[%[1]d]);"
	}
	r.line("let suffix%d = take(start0(), own[%[1]d]);", last)
	for t := last - 1; t >= 0; t-- {
		r.line(format, t, t+1)
	}
}

// mergeMiddle adds to prefix the totals of the next threads. Each turn doubles how many a slot covers.
func (r roller) mergeMiddle(slots exchange) {
	r.line("var covered = suffix0;\nvar next = thread + 1u;")
	r.block("for (var size = 1u; size <= u.span; size *= 2u)", func() {
		r.line("var due: State0;\nvar adjacent: State0;")
		slots.pass(0, func(p part) { slots.put(p, "thread", "covered") }, func(p part, _ bool) {
			slots.get(p, "min(next, THREADS - 1u)", "due")
			slots.get(p, "min(thread + size, THREADS - 1u)", "adjacent")
		})
		r.line("if (u.span & size) != 0u { prefix = merge0(prefix, due); next += size; }")
		r.line("if 2u * size <= u.span { covered = merge0(covered, adjacent); workgroupBarrier(); }")
	})
}

// writeRun writes the results for a run of the block, from its first window on.
func (r roller) writeRun(first int) {
	r.line("let col = block * %du + %du;\nlet end = u.count;", fuse.RollBlock, first)
	if !r.ofStates {
		r.startRun(0, "0u")
	}
	for j := range r.run {
		if t := first + j; t > 0 {
			r.line("prefix = take(prefix, later[%d]);", r.rest+t-1)
		}
		r.block(fmt.Sprintf("if col + %du < end", j), func() {
			r.line("let state = merge0(suffix%d, prefix);", first+j)
			if r.ofStates {
				r.line("store_state(u.row_stride + col + %du, state);", j)
			} else {
				r.addToRun(0, j, r.finished(0, "state"))
			}
		})
	}
	if !r.ofStates {
		r.endRun(0)
	}
}
