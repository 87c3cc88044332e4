package shader

import "fmt"

// scanPerThread is one vector, so that neighbouring threads read and write neighbouring memory.
const scanPerThread = 4

// planScan has a workgroup for a few leaves. No workgroup waits for another: the carries come from earlier kernels.
func (p *planner) planScan() {
	together := 1
	if isLight(p.Kernel) && widestState(p.Kernel) == 1 && p.w.RowCols > smallDomain {
		together = 2 // so that more loads are in flight
	}
	l := launch{schedule: scanning, variant: variant{leavesPerGroup: together}, groups: ceilDiv(p.leaves, together)}
	if p.Sinks[0].Carried {
		carries, start := p.bind(p.w.Carries.View)
		l.own, l.args.start = []Binding{carries}, start
	}
	p.launchKernel(l, p.w.Outputs...)
}

// scan numbers the workgroup's leaves n. In each, a thread scans its own columns,
// and then merges in what comes before them.
func (w *writer) scan() {
	together := w.leavesPerGroup
	w.declare(1)
	w.declareExchange(2 * together * threads)
	if w.Sinks[0].Carried {
		w.storage("carries", "u32", false)
	}
	w.main(func() {
		w.line("let row = 0u;\nlet end = u.cols;")
		for n := range together {
			w.line("let leaf%d = group * %du + %[1]du;", n, together)
			w.line("let first%d = (leaf%[1]d * THREADS + thread) * %du;", n, scanPerThread)
			w.scanOwnColumns(n)
		}
		w.scanThreads(together)
		for n := range together {
			w.writeRunning(n)
		}
	})
}

func (w *writer) scanOwnColumns(n int) {
	sink, run := w.Sinks[0], width(w.Kernel)
	w.line("var carry%d = start0();\nvar total%[1]d = start0();\nvar prefix%[1]d = start0();", n)
	for k := 0; sink.Carried && k < len(sink.Acc.Identity); k++ {
		w.line("carry%d[%d] = carries[u.start + min(leaf%[1]d, u.leaves - 1u) * %[3]du + %[2]du];",
			n, k, len(sink.Acc.Identity))
	}
	w.line("var running%d: array<%s, %d>;", n, w.stateType(0), scanPerThread)
	w.repeat("run", scanPerThread/run, func(counter string) {
		w.line("let col = first%d + %s * %du;", n, counter, run)
		w.columns(func(j int) {
			step := fmt.Sprintf("total%d = step0(total%[1]d, values);", n)
			note := fmt.Sprintf("running%d[%s * %du + %du] = total%[1]d;", n, counter, run, j)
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
func (w *writer) scanThreads(together int) {
	for round := range log2(threads) / 2 {
		half, gap := round%2*together*threads, 1<<(2*round)
		for n := range together {
			w.line("put0(%du + thread, total%d);", half+n*threads, n)
		}
		w.line("workgroupBarrier();")
		for back := gap; back < 4*gap; back += gap {
			w.block(fmt.Sprintf("if thread >= %du", back), func() {
				for n := range together {
					w.line("let earlier%d = get0(%du + thread - %du);", n, half+n*threads, back)
					w.line("total%d = merge0(earlier%[1]d, total%[1]d);", n)
					w.line("prefix%d = merge0(earlier%[1]d, prefix%[1]d);", n)
				}
			})
		}
	}
}

func (w *writer) writeRunning(n int) {
	run := width(w.Kernel)
	w.line("let before%d = merge0(carry%[1]d, prefix%[1]d);", n)
	w.repeat("run", scanPerThread/run, func(counter string) {
		w.line("let col = first%d + %s * %du;", n, counter, run)
		for j := range run {
			w.line("let state%d = merge0(before%d, running%[2]d[%s * %du + %[1]du]);", j, n, counter, run)
			if !w.storesVectors(0) {
				w.block(fmt.Sprintf("if col + %du < end", j), func() {
					w.writeState(0, "0u", fmt.Sprintf("col + %du", j), fmt.Sprint("state", j))
				})
			}
		}
		if w.storesVectors(0) {
			w.line("let out = vec4u(state0[0], state1[0], state2[0], state3[0]);")
			w.writeQuad(0, "row0(0u) + col", "out")
		}
	})
}
