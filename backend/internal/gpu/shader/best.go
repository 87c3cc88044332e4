package shader

import (
	"fmt"

	"github.com/millrace-go/millrace/fuse"
)

// planBest gives each leaf to a workgroup, or else to one thread.
func (p *planner) planBest() {
	const leastKept, leastRoom = 32, 1024
	l, words := team{size: threads}.launch(p, selecting), p.Sinks[0].Words
	if p.suitsHeaps() {
		l = team{size: 1}.launch(p, heaping)
	}
	l.args.span = ceilPow2(max(p.w.Items, leastKept))
	l.variant.bestWords, l.variant.bestRoom = words, min(max(4*l.args.span, leastRoom), p.mostGathered(words))
	p.launchKernel(l, p.w.Outputs...)
}

// suitsHeaps asks for short leaves and small heaps. A thread is slow, so they are tiny unless there are many.
func (p *planner) suitsHeaps() bool {
	const short, fewItems, tiny, manyLeaves = 256, 16, 512, 4096
	length := min(p.w.Leaf, p.w.Cols)
	isSmall := length <= short && p.w.Items <= fewItems && length*(p.Turns+p.w.Depth/4) <= 2*safeTurns
	return isSmall && (length*p.w.Items <= tiny || p.w.Rows*p.leaves >= manyLeaves)
}

// mostGathered is how many items of a Best fit a workgroup.
func (d Device) mostGathered(itemWords int) int {
	const besides = 3 << 10
	return min((min(d.WorkgroupBytes, 48<<10)-besides)/4/itemWords/threads*threads, 16*threads)
}

// longBest leaves room to gather half as many items again.
func (d Device) longBest() int {
	const longestItem = 3
	return floorPow2(d.mostGathered(longestItem) * 2 / 3)
}

// bestBytes is the size in workgroup memory of an item of a Best, which is a vector.
func bestBytes(k *fuse.Kernel) int { return 4 * ceilPow2(k.Sinks[0].Words) }

func (w *writer) bestType() string {
	if w.bestWords == 1 {
		return "array<u32, 1>"
	}
	return fmt.Sprint("vec", w.bestWords, "u")
}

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
	w.include("team", "order", "network", "block_scan", "select")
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
		w.line("write_best(thread, row0(row) + place.leaf * u.items * ITEM_WORDS);")
	})
}
