package shader

import (
	"fmt"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/emit"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// tiler writes a tiled program. A thread's rows are numbered r and its columns c. Its
// sums are vectors of four columns, named sum<result>_<r>_<c/4>.
type tiler struct {
	*writer
	shape tileShape
	loads []int
	types []ir.Type
	slots exchange
}

func (w *writer) newTiler() *tiler {
	return &tiler{writer: w, shape: w.tileShape, loads: termLoads(w.Kernel), types: w.Term.ResultTypes()}
}

func (w *writer) tiles() {
	t := w.newTiler()
	w.declare(len(w.Sinks))
	for _, k := range t.loads {
		w.line("var<workgroup> block%d: array<array<array<vec4<%s>, %d>, %d>, 2>;",
			k, w.inputCell(k), side*t.shape.quads+t.shape.pad, t.shape.block)
	}
	t.declarePreparations()
	t.declareSinks()
	if t.takesOpen() {
		w.storage("open_points", "vec4u", false)
		w.include("take_open")
	}
	w.main(func() {
		t.locate()
		if t.takesOpen() {
			w.line("if !take_open(thread, top, piece) { return; }")
		}
		t.fetch("left", "first_depth")
		t.stash("0u")
		w.line("var half = 0u;")
		t.eachTile(t.sumTile)
	})
}

func (t *tiler) takesOpen() bool { return t.schedule == tilingOpen }

// isWanted returns the condition on which the summaries of a row are written.
func (t *tiler) isWanted(row string) string {
	if t.takesOpen() {
		return "is_open(" + row + ")"
	}
	return row + " < u.rows"
}

// isWantedAt is the same for what is stored at a point.
func (t *tiler) isWantedAt(row, col string) string {
	if t.takesOpen() {
		return fmt.Sprintf("is_open_at(%s, %s)", row, col)
	}
	return t.isWanted(row)
}

func (t *tiler) declareSinks() {
	t.line("const TILE = %du;\nconst PIECES_IN_BAND = 8u;", t.shape.size())
	if hasFold(t.Kernel) {
		t.slots = t.declareExchange(t.shape.exchanged(), t.device.WorkgroupBytes)
	}
	if t.Kind() == fuse.Best {
		t.line("const QUEUE = %du;", queueLength)
		t.include("order", "heap", "queues")
	}
}

// eachTile feeds the sinks with the tiles of the piece. sumTile declares the thread's sums.
func (t *tiler) eachTile(sumTile func()) {
	isBest := t.Kind() == fuse.Best
	t.eachRow(func(r int) {
		t.eachFold(func(n int, _ *fuse.Accumulator) { t.line("var total%d_%d = start%[1]d();", n, r) })
	})
	if isBest {
		t.line("let keeps = thread < TILE && %s;", t.isWanted("top + thread"))
		t.line("let heap = heap_of(top + thread, leaf);")
		t.line("var bar = %s();\nif keeps { bar = start_heap(heap); }", t.bestType())
		t.line("if thread < TILE { start_queue(thread, bar); }\nvar overflows_seen = 0u;")
	}
	t.line("workgroupBarrier();")
	t.block("for (; left < end; left += TILE)", func() {
		sumTile()
		if isBest {
			t.offerTile()
		} else {
			t.useTile()
		}
	})
	t.eachFold(func(n int, _ *fuse.Accumulator) { t.mergeRows(n) })
	if isBest {
		t.line("if keeps { sort_heap(heap); }")
	}
}

// locate numbers the workgroups down a band of rows first, so that those which run together share rows and columns.
func (t *tiler) locate() {
	t.line("let in_part = group %% (u.pieces_down * u.pieces_across);")
	t.line("let above = in_part / (PIECES_IN_BAND * u.pieces_across) * PIECES_IN_BAND;")
	t.line("let in_band = in_part - above * u.pieces_across;")
	t.line("let height = min(u.pieces_down - above, PIECES_IN_BAND);")
	t.line("let top = (above + in_band %% height) * TILE;\nlet leaf = in_band / height;")
	// Compilers take depth_part to differ between threads, so the bounds of loops with barriers do not come from it.
	t.line("let part = group / u.pieces_down / u.pieces_across;\ndepth_part = part;")
	t.line("let piece = part * u.pieces_across + leaf;")
	t.line("let first_depth = part * u.depth_leaf;\nlet end_depth = min(first_depth + u.depth_leaf, u.depth);")
	t.line("var left = leaf * u.span;\nlet end = min(left + u.span, u.cols);")
	// Any 32 threads in a row cover 4 × 8 places, which needs the fewest reads of workgroup memory.
	t.line("let down = (thread >> 6u) * 4u + ((thread >> 3u) & 3u);")
	t.line("let across = ((thread >> 5u) & 1u) * 8u + (thread & 7u);")
}

func (t *tiler) eachRow(visit func(r int)) {
	for r := range 4 * t.shape.quads {
		visit(r)
	}
}

// within returns the place in the tile of a thread's row or column number n.
func within(thread string, n int) string {
	return fmt.Sprintf("(%s * 4u + %du)", thread, n/4*4*side+n%4)
}

// Past the edge, rows and columns repeat the last, so that they raise no new fault.
func clampedRow(r int) string { return "min(top + " + within("down", r) + ", u.rows - 1u)" }
func clampedCol(c int) string { return "min(left + " + within("across", c) + ", u.cols - 1u)" }

// evaluate declares `values` for one of the thread's points.
func (t *tiler) evaluate(r, c int) {
	t.line("let values = point(%s, %s%s);", clampedRow(r), clampedCol(c), t.arguments(t.handed(), func(k int) string {
		n := t.Inputs[k].From
		return emit.ToCell(t.types[n], fmt.Sprintf("sum%d_%d_%d[%d]", n, r, c/4, c%4))
	}))
}

// useTile stores and folds. A fold of the whole tile, the common case, needs no test of each column.
func (t *tiler) useTile() {
	rows := func(guarded bool) func() {
		return func() { t.eachRow(func(r int) { t.block("", func() { t.useRow(r, guarded) }) }) }
	}
	if !hasFold(t.Kernel) {
		rows(true)()
		return
	}
	t.block(fmt.Sprintf("if left + %du <= end", t.shape.size()), rows(false))
	t.block("else", rows(true))
}

func (t *tiler) useRow(r int, guarded bool) {
	state := func(n int, acc *fuse.Accumulator) string {
		if acc.Rounds {
			return fmt.Sprint("chain", n)
		}
		return fmt.Sprintf("total%d_%d", n, r)
	}
	t.line("let row = top + %s;", within("down", r))
	t.eachFold(func(n int, _ *fuse.Accumulator) { t.line("var chain%d = start%[1]d();", n) })
	for q := range t.shape.quads {
		t.block("", func() {
			t.line("let col = left + %s;", within("across", 4*q))
			t.eachStore(func(n int) { t.startRun(n, "row") })
			for j := range 4 {
				guard := ""
				if guarded {
					guard = fmt.Sprintf("if col + %du < end", j)
				}
				t.block(guard, func() {
					t.evaluate(r, 4*q+j)
					t.block("if "+t.isWantedAt("row", fmt.Sprintf("col + %du", j)), func() { t.storeValues(j) })
					t.eachFold(func(n int, acc *fuse.Accumulator) {
						t.line("%s = step%d(%[1]s, values);", state(n, acc), n)
					})
				})
			}
			t.block("if row < u.rows", func() { t.eachStore(t.endRun) })
		})
	}
	t.eachFold(func(n int, acc *fuse.Accumulator) {
		if acc.Rounds {
			t.line("total%d_%d = merge%[1]d(total%[1]d_%[2]d, chain%[1]d);", n, r)
		}
	})
}

// slot returns where a thread puts what it has of its row r.
func (t *tiler) slot(r int) string {
	return fmt.Sprintf("(%du + down) * %du + across", r%t.shape.slots*side, side+t.shape.pad)
}

// mergeRows has one thread merge the states that the threads of a row hold. The tiling has room for whole states.
func (t *tiler) mergeRows(n int) {
	whole := t.slots.parts(n)[0]
	for first := 0; first < 4*t.shape.quads; first += t.shape.slots {
		for r := first; r < first+t.shape.slots; r++ {
			t.slots.put(whole, t.slot(r), fmt.Sprintf("total%d_%d", n, r))
		}
		t.line("workgroupBarrier();")
		t.block(fmt.Sprintf("if thread < %du", t.shape.slots*side), func() {
			t.line("let r = %du + thread / 16u;", first)
			t.line("let row = top + r / 4u * %du + thread %% 16u * 4u + r %% 4u;", 4*side)
			t.line("let line = thread * %du;\nvar state: %s;\nvar other: %[2]s;", side+t.shape.pad, stateType(n))
			t.slots.get(whole, "line", "state")
			t.block(fmt.Sprintf("for (var k = 1u; k < %du; k++)", side), func() {
				t.slots.get(whole, "line + k", "other")
				t.line("state = merge%d(state, other);", n)
			})
			t.block("if "+t.isWanted("row"), func() { t.writeState(n, "row", "leaf", "state") })
		})
		t.line("workgroupBarrier();")
	}
}

// offerTile queues the points that may beat the bar of their row, for the one thread that keeps its heap.
// Those that find the queue full wait for another round.
func (t *tiler) offerTile() {
	n := 4 * t.shape.quads
	t.line("var waiting = vec2u(NONE); // a bit for each of the thread's points")
	t.block("loop", func() {
		t.eachRow(func(r int) {
			t.block("", func() {
				t.line("let line = %s;\nlet limit = bars[line].x;", within("down", r))
				for c := range n {
					t.block("", func() { t.offerPoint(r, c) })
				}
			})
		})
		t.line("let overflows_now = overflows_so_far(thread);")
		t.line("if thread < TILE { bar = drain(thread, heap, bar, keeps); }\nworkgroupBarrier();")
		t.line("if overflows_now == overflows_seen { break; }\noverflows_seen = overflows_now;")
	})
}

func (t *tiler) offerPoint(r, c int) {
	point := r*4*t.shape.quads + c
	word, mask := point/32, uint32(1)<<(point%32)
	t.evaluate(r, c)
	t.line("let item = %s;", t.candidate())
	t.block("if item.x <= limit", func() {
		isWaiting := fmt.Sprintf("(waiting[%d] & %du) != 0u", word, mask)
		t.block(fmt.Sprintf("if %s && left + %s < end", isWaiting, within("across", c)), func() {
			t.line("if enqueue(line, item) { waiting[%d] ^= %du; }", word, mask)
		})
	})
}
