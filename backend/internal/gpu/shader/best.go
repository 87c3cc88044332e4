package shader

import (
	"fmt"

	"github.com/millrace-go/millrace/fuse"
)

// planBest gives a short leaf to one thread, which keeps a heap, and a long one to a workgroup.
func (p *planner) planBest() {
	const short = 256
	l := team{size: threads}.launch(p, selecting)
	if length := min(p.w.Leaf, p.w.Cols); length <= short && length*(p.Turns+p.w.Depth/4) <= 2*safeTurns {
		l = team{size: 1}.launch(p, heaping)
	}
	l.variant.bestWords, l.variant.bestRoom = p.Sinks[0].Words, 4*threads
	if l.variant.bestRoom*bestBytes(p.Kernel) >= p.WorkgroupBytes {
		l.variant.bestRoom /= 2
	}
	p.launchKernel(l, p.w.Outputs...)
}

// bestBytes is the size in workgroup memory of an item of a Best, which is a vector.
func bestBytes(k *fuse.Kernel) int { return 4 * ceilPow2(k.Sinks[0].Words) }

func (w *writer) bestType() string { return fmt.Sprint("vec", w.bestWords, "u") }

// candidate is the expression for the item of a point.
func (w *writer) candidate() string {
	return fmt.Sprintf("%s(%s)", w.bestType(), listOf(w.bestWords, results(w.Sinks[0].Values)))
}

func (w *writer) heap() {
	w.declare(1)
	w.include("team", "order", "heap")
	w.main(func() {
		w.line("let place = place_of(group, thread);\nlet row = place.row;\nlet end = place.end;")
		w.block("if place.start < end", func() {
			w.line("let heap = heap_of(row, place.leaf);\nvar bar = start_heap(heap);")
			w.block(fmt.Sprintf("for (var col = place.start; col < end; col += %du)", w.run), func() {
				w.columns(func(spot) { w.line("bar = offer(heap, bar, %s);", w.candidate()) })
			})
			w.line("sort_heap(heap);")
		})
	})
}

func (w *writer) selectBest() {
	run := w.run
	runs := (run + 1) / 2 // between barriers
	w.declare(1)
	w.include("team", "order", "select")
	w.main(func() {
		// All threads are one team. Asking for the place of the first lets compilers tell that they loop together.
		w.line("let place = place_of(group, 0u);\nlet row = place.row;\nlet end = place.end;")
		w.line("var bar = %s(NONE);\nstart_gathering(thread);", w.bestType())
		w.block(fmt.Sprintf("for (var first = place.start; first < end; first += THREADS * %du)", run*runs), func() {
			w.line("var found: array<%s, %d>;\nvar waiting = 0u;", w.bestType(), run*runs)
			for k := range runs {
				w.block("", func() {
					w.line("let col = first + (%du * THREADS + thread) * %du;", k, run)
					w.columns(func(at spot) {
						w.line("found[%d] = %s;", k*run+at.col, w.candidate())
						w.line("waiting |= u32(precedes(found[%d], bar)) << %[1]du;", k*run+at.col)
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
		w.line("_ = trim(thread);\nwrite_best(thread, row0(row) + place.leaf * u.items * ITEM_WORDS);")
	})
}
