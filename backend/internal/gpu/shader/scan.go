package shader

import "fmt"

// scanPerThread is one vector, so that neighbouring threads read and write neighbouring memory.
const scanPerThread = 4

// planScan has a workgroup for a few leaves. No workgroup waits for another: the carries come from earlier kernels.
func (p *planner) planScan() {
	together := 1
	if isLight(p.Kernel) && len(p.Sinks[0].Acc.Identity) == 1 && p.w.RowCols > smallDomain {
		together = 2 // so that more loads are in flight
	}
	l := launch{schedule: scanning, variant: variant{leavesPerGroup: together}, groups: ceilDiv(p.leaves, together)}
	if p.Sinks[0].Carried {
		carries, start := p.bind(p.w.Carries.View)
		l.own, l.args.start = []Binding{carries}, start/stateCell(p.Sinks[0].Acc).Words()
	}
	p.launchKernel(l, p.w.Outputs...)
}

// scan numbers the workgroup's leaves n. In each, a thread scans its own columns,
// and then merges in what comes before them.
func (w *writer) scan() {
	together := w.leavesPerGroup
	w.declare(1)
	slots := w.declareExchange(2 * together * threads)
	if w.Sinks[0].Carried {
		w.storage(w.carries().name, w.carries().element(), false)
	}
	w.main(func() {
		w.line("let row = 0u;\nlet end = u.cols;")
		for n := range together {
			w.line("let leaf%d = group * %du + %[1]du;", n, together)
			w.line("let first%d = (leaf%[1]d * THREADS + thread) * %du;", n, scanPerThread)
			w.scanOwnColumns(n)
		}
		w.scanThreads(slots, together)
		for n := range together {
			w.writeRunning(n)
		}
	})
}

func (w *writer) carries() array { return array{name: "carries", cell: stateCell(w.Sinks[0].Acc)} }

func (w *writer) scanOwnColumns(n int) {
	sink, run := w.Sinks[0], w.run
	w.line("var carry%d = start0();\nvar total%[1]d = start0();\nvar prefix%[1]d = start0();", n)
	if sink.Carried {
		cells := sizeOfState(sink.Acc).bytes() / bytesOf(w.carries().cell)
		w.line("let carry_at%d = u.start + min(leaf%[1]d, u.leaves - 1u) * %du;", n, cells)
		w.line("carry%d = %s;", n, w.readState(0, w.carries(), fmt.Sprint("carry_at", n)))
	}
	w.line("var running%d: array<%s, %d>;", n, stateType(0), scanPerThread)
	w.repeat("run", scanPerThread/run, func(counter string) {
		w.line("let col = first%d + %s * %du;", n, counter, run)
		w.columns(func(at spot) {
			step := fmt.Sprintf("total%d = step0(total%[1]d, values);", n)
			note := fmt.Sprintf("running%d[%s * %du + %du] = total%[1]d;", n, counter, run, at.col)
			if sink.Exclusive {
				w.line("%s\n%s", note, step)
			} else {
				w.line("%s\n%s", step, note)
			}
		})
	})
}

// scanThreads widens what a thread has merged fourfold in each round.
// Each uses the other half of the exchange, so one barrier is enough.
func (w *writer) scanThreads(slots exchange, together int) {
	const rounds, others = 4, 3
	slot := func(n int) string { return fmt.Sprintf("own_slot + %du", n*threads) }
	earlier := func(n, back int) string { return fmt.Sprintf("earlier%d_%d", n, back) }
	eachEarlier := func(visit func(n, back int)) {
		for back := 1; back <= others; back++ {
			w.block(fmt.Sprintf("if thread >= %du * gap", back), func() {
				for n := range together {
					visit(n, back)
				}
			})
		}
	}
	put := func(p part) {
		for n := range together {
			slots.put(p, slot(n), fmt.Sprint("total", n))
		}
	}
	get := func(p part, isLast bool) {
		eachEarlier(func(n, back int) {
			slots.get(p, fmt.Sprintf("%s - %du * gap", slot(n), back), earlier(n, back))
			if isLast {
				w.line("total%d = merge0(%s, total%[1]d);", n, earlier(n, back))
				w.line("prefix%d = merge0(%s, prefix%[1]d);", n, earlier(n, back))
			}
		})
	}
	w.repeat("round", rounds, func(round string) {
		w.line("let gap = 1u << (2u * %s);\nlet own_slot = %[1]s %% 2u * %du + thread;", round, together*threads)
		for n := range together {
			for back := 1; back <= others; back++ {
				w.line("var %s: %s;", earlier(n, back), stateType(0))
			}
		}
		slots.pass(0, put, get)
	})
}

func (w *writer) writeRunning(n int) {
	w.line("let before%d = merge0(carry%[1]d, prefix%[1]d);", n)
	w.repeat("run", scanPerThread/w.run, func(counter string) {
		w.line("let col = first%d + %s * %du;", n, counter, w.run)
		w.startRun(0, "0u")
		for j := range w.run {
			guard := fmt.Sprintf("if col + %du < end", j)
			if w.gathersRun(0) {
				guard = ""
			}
			w.block(guard, func() {
				w.line("let state = merge0(before%d, running%[1]d[%s * %du + %du]);", n, counter, w.run, j)
				w.addToRun(0, j, members("state"))
			})
		}
		w.endRun(0)
	})
}
