package shader

import "fmt"

// planBest gives a short leaf to one thread, which keeps a heap, and a long one to a workgroup.
func (p *planner) planBest() {
	const short = 256
	if length := min(p.w.Leaf, p.w.Cols); length <= short && length*(p.Turns+p.w.Depth/4) <= 2*safeTurns {
		p.launchKernel(team{size: 1}.launch(p, heaping), p.w.Outputs...)
		return
	}
	p.launchKernel(team{size: threads}.launch(p, selecting), p.w.Outputs...)
}

// candidate is the expression for the item of a point.
func (w *writer) candidate() string {
	values := w.Sinks[0].Values
	return fmt.Sprintf("vec2u(values[%d], values[%d])", values[0], values[1])
}

func (w *writer) heap() {
	w.declare(1)
	w.include("team", "order", "heap")
	w.main(func() {
		w.line("let place = place_of(group, thread);\nlet row = place.row;\nlet end = place.end;")
		w.block("if place.start < end", func() {
			w.line("let heap = heap_of(row, place.leaf);\nvar bar = start_heap(heap);")
			w.block(fmt.Sprintf("for (var col = place.start; col < end; col += %du)", width(w.Kernel)), func() {
				w.columns(func(int) { w.line("bar = offer(heap, bar, %s);", w.candidate()) })
			})
			w.line("sort_heap(heap);")
		})
	})
}

func (w *writer) selectBest() {
	run := width(w.Kernel)
	runs := (run + 1) / 2 // between barriers
	w.declare(1)
	w.include("team", "order", "select")
	w.main(func() {
		// All threads are one team. Asking for the place of the first lets compilers tell that they loop together.
		w.line("let place = place_of(group, 0u);\nlet row = place.row;\nlet end = place.end;")
		w.line("var bar = vec2u(NONE);\nstart_gathering(thread);")
		w.block(fmt.Sprintf("for (var first = place.start; first < end; first += THREADS * %du)", run*runs), func() {
			w.line("var found: array<vec2u, %d>;\nvar waiting = 0u;", run*runs)
			for k := range runs {
				w.block("", func() {
					w.line("let col = first + (%du * THREADS + thread) * %du;", k, run)
					w.columns(func(j int) {
						w.line("found[%d] = %s;", k*run+j, w.candidate())
						w.line("waiting |= u32(precedes(found[%d], bar)) << %[1]du;", k*run+j)
					})
				})
			}
			w.block("loop", func() {
				w.block("if waiting != 0u", func() {
					for k := range run * runs {
						// The shader compiler evaluates both sides of &&.
						w.line("if (waiting & %du) != 0u { if admit(found[%d], bar) { waiting ^= %[1]du; } }",
							1<<k, k)
					}
				})
				w.line("if !overflowed(thread) { break; }\nbar = trim(thread);")
			})
		})
		w.line("_ = trim(thread);\nwrite_best(thread, row0(row) + place.leaf * u.items * 2u);")
	})
}
