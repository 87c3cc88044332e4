package shader

import "fmt"

const scanPerThread = 16

// planScan has a workgroup for each leaf. No workgroup waits for another: the carries come from earlier kernels.
func (p *planner) planScan() {
	l := launch{schedule: scanning, groups: p.leaves, options: [4]int{p.w.Leaf / threads}}
	if p.Sinks[0].Carried {
		carries, start := p.bind(p.w.Carries.View)
		l.own, l.args[0] = []Binding{carries}, start
	}
	p.launchKernel(l, p.w.Outputs...)
}

func (w *writer) scan() {
	sink, run := w.Sinks[0], width(w.Kernel)
	perThread := w.options[0]
	w.declare(1)
	w.declareExchange(2 * threads)
	if sink.Carried {
		w.storage("carries", "u32", false)
	}
	w.main(func() {
		w.line("let row = 0u;\nlet end = u.cols;\nlet first = (group * THREADS + thread) * %du;", perThread)
		w.line("var running: array<State0, %d>;\nvar total = start0();", perThread)
		w.repeat("run", perThread/run, func(counter string) {
			w.line("let col = first + %s * %du;", counter, run)
			w.columns(func(j int) {
				steps := []string{"total = step0(total, values);", fmt.Sprintf("running[%s * %du + %du] = total;", counter, run, j)}
				if sink.Exclusive {
					steps[0], steps[1] = steps[1], steps[0]
				}
				w.line("%s\n%s", steps[0], steps[1])
			})
		})

		// Each round uses the other half of the exchange, so that one barrier is enough.
		for round := range log2(threads) {
			half, gap := round%2*threads, 1<<round
			w.line("put0(%du + thread, total);\nworkgroupBarrier();", half)
			w.line("if thread >= %du { total = merge0(get0(%du + thread - %[1]du), total); }", gap, half)
		}
		w.line("put0(thread, total);\nworkgroupBarrier();\nvar before = start0();")
		for k := 0; sink.Carried && k < len(sink.Acc.Identity); k++ {
			w.line("before[%d] = carries[u.args.x + group * %du + %[1]du];", k, len(sink.Acc.Identity))
		}
		w.line("if thread > 0u { before = merge0(before, get0(thread - 1u)); }")

		w.repeat("run", perThread/run, func(counter string) {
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
