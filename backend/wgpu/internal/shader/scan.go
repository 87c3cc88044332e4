package shader

import "fmt"

// scanPerThread is one vector, so that neighbouring threads read and write neighbouring memory.
const scanPerThread = 4

// planScan has a workgroup for each leaf. No workgroup waits for another: the carries come from earlier kernels.
func (p *planner) planScan() {
	l := launch{schedule: scanning, groups: p.leaves}
	if p.Sinks[0].Carried {
		carries, start := p.bind(p.w.Carries.View)
		l.own, l.args[0] = []Binding{carries}, start
	}
	p.launchKernel(l, p.w.Outputs...)
}

func (w *writer) scan() {
	sink, run := w.Sinks[0], width(w.Kernel)
	w.declare(1)
	w.declareExchange(2 * threads)
	if sink.Carried {
		w.storage("carries", "u32", false)
	}
	w.main(func() {
		w.line("let row = 0u;\nlet end = u.cols;\nlet first = (group * THREADS + thread) * %du;", scanPerThread)
		w.line("var before = start0();")
		for k := 0; sink.Carried && k < len(sink.Acc.Identity); k++ {
			w.line("before[%d] = carries[u.args.x + group * %du + %[1]du];", k, len(sink.Acc.Identity))
		}
		w.line("var running: array<State0, %d>;\nvar total = start0();", scanPerThread)
		w.repeat("run", scanPerThread/run, func(counter string) {
			w.line("let col = first + %s * %du;", counter, run)
			w.columns(func(j int) {
				steps := []string{"total = step0(total, values);", fmt.Sprintf("running[%s * %du + %du] = total;", counter, run, j)}
				if sink.Exclusive {
					steps[0], steps[1] = steps[1], steps[0]
				}
				w.line("%s\n%s", steps[0], steps[1])
			})
		})

		// Each round widens what a thread has merged fourfold. It uses the other half of the exchange, so one barrier is enough.
		w.line("var prefix = start0();")
		for round := range log2(threads) / 2 {
			half, gap := round%2*threads, 1<<(2*round)
			w.line("put0(%du + thread, total);\nworkgroupBarrier();", half)
			for back := gap; back < 4*gap; back += gap {
				w.block(fmt.Sprintf("if thread >= %du", back), func() {
					w.line("let earlier = get0(%du + thread - %du);", half, back)
					w.line("total = merge0(earlier, total);\nprefix = merge0(earlier, prefix);")
				})
			}
		}
		w.line("before = merge0(before, prefix);")

		w.repeat("run", scanPerThread/run, func(counter string) {
			w.line("let col = first + %s * %du;", counter, run)
			for j := range run {
				w.line("let state%d = merge0(before, running[%s * %du + %[1]du]);", j, counter, run)
				if !w.storesVectors(0) {
					w.block(fmt.Sprintf("if col + %du < end", j), func() { w.writeState(0, "0u", fmt.Sprintf("col + %du", j), fmt.Sprint("state", j)) })
				}
			}
			if w.storesVectors(0) {
				w.line("let out = vec4u(state0[0], state1[0], state2[0], state3[0]);")
				w.writeQuad(0, "row0(0u) + col", "out")
			}
		})
	})
}
