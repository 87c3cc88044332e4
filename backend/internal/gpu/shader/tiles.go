package shader

import (
	"fmt"
	"strings"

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
	// sink is the kind that the sums go to.
	sink  fuse.SinkKind
	slots exchange
}

func (w *writer) newTiler() *tiler {
	t := &tiler{writer: w, shape: w.tileShape, loads: termLoads(w.Kernel), types: w.Term.ResultTypes(), sink: w.Kind()}
	if w.schedule == summing {
		t.sink = fuse.Store
	}
	return t
}

func (w *writer) tiles() {
	t := w.newTiler()
	if w.schedule == summing {
		w.declare(0)
		w.declareSums(true)
	} else {
		w.declare(len(w.Sinks))
	}
	for _, k := range t.loads {
		w.line("var<workgroup> block%d: array<array<array<vec4<%s>, %d>, %d>, 2>;",
			k, w.inputCell(k), t.shape.pitch(t.sideOf(k)), t.shape.block)
	}
	t.declarePreparations()
	t.declareSinks()
	if t.sink == fuse.Store {
		t.declarePassed()
	}
	if t.takesOpen() {
		w.storage("open_points", "vec4u", false)
		w.include("take_open")
	}
	w.main(func() {
		t.locate()
		if t.takesOpen() {
			w.line("if !take_open(thread, top, piece) { return; }")
		}
		t.fetch("left", "first_depth", "true")
		t.stash("0u", "true")
		w.line("var half = 0u;\nworkgroupBarrier();")
		if t.sink == fuse.Store {
			t.sumTile()
			t.storeTile()
		} else {
			t.eachTile(t.sumTile)
		}
	})
}

func (t *tiler) sideOf(load int) tileSide { return t.shape.side(t.Inputs[load]) }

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
	t.line("const HEIGHT = %du;\nconst WIDTH = %du;", t.shape.rows.lines(), t.shape.cols.lines())
	t.line("const PIECES_IN_BAND = 8u;")
	if t.sink == fuse.Fold {
		t.slots = t.declareExchange(t.shape.exchanged(), t.device.WorkgroupBytes)
	}
	if t.sink == fuse.Best {
		t.line("const QUEUE = %du;", queueLength)
		t.include("order", "heap", "queues")
	}
}

// eachTile feeds a reduction with the tiles of the piece. sumTile declares the thread's sums.
func (t *tiler) eachTile(sumTile func()) {
	isBest := t.sink == fuse.Best
	t.eachRow(func(r int) {
		t.eachFold(func(n int, _ *fuse.Accumulator) { t.line("var total%d_%d = start%[1]d();", n, r) })
	})
	if isBest {
		t.line("let keeps = thread < HEIGHT && %s;", t.isWanted("top + thread"))
		t.line("let heap = heap_of(top + thread, leaf);")
		t.line("var bar = %s();\nif keeps { bar = start_heap(heap); }", t.bestType())
		t.line("if thread < HEIGHT { start_queue(thread, bar); }\nvar overflows_seen = 0u;")
	}
	t.line("workgroupBarrier();")
	t.block("for (; left < end; left += WIDTH)", func() {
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
	// Compilers take depth_part to differ between threads, so the bounds of loops with barriers do not come from it.
	t.line("let part = group / (u.pieces_down * u.pieces_across);\ndepth_part = part;")
	t.line("let in_part = group - part * u.pieces_down * u.pieces_across;")
	t.line("let above = in_part / (PIECES_IN_BAND * u.pieces_across) * PIECES_IN_BAND;")
	t.line("let in_band = in_part - above * u.pieces_across;")
	t.line("let height = min(u.pieces_down - above, PIECES_IN_BAND);")
	t.line("let leaf = in_band / height;\nlet top = (above + in_band - leaf * height) * HEIGHT;")
	t.line("let piece = part * u.pieces_across + leaf;")
	t.line("let first_depth = part * u.depth_leaf;\nlet end_depth = min(first_depth + u.depth_leaf, u.depth);")
	t.line("var left = leaf * u.span;\nlet end = min(left + u.span, u.cols);")
	t.placeThread()
}

// placeThread deals the bits of a thread's number to the columns and the rows in turn. Neighbours then
// read the same quads, which halves the time that workgroup memory takes.
func (t *tiler) placeThread() {
	s := t.shape
	down, across := []string{"0u"}, []string{"0u"}
	for bit := range log2(s.spots()) {
		side := &down
		if len(down) > log2(s.rows.threads) || len(across) <= min(len(down), log2(s.cols.threads)) {
			side = &across
		}
		place := len(*side) - 1
		*side = append(*side, fmt.Sprintf("((thread >> %du) & %du)", bit-place, 1<<place))
	}
	t.line("let down = %s;\nlet across = %s;", strings.Join(down, " | "), strings.Join(across, " | "))
	if s.spots() == s.threads {
		t.line("let slice = 0u;")
	} else {
		t.line("let slice = thread / %du;", s.spots())
	}
}

func (t *tiler) eachRow(visit func(r int)) {
	for r := range 4 * t.shape.rows.quads {
		visit(r)
	}
}

// within returns the place in the tile of a thread's row or column number n.
func (s tileSide) within(thread string, n int) string {
	return fmt.Sprintf("(%s * 4u + %du)", thread, n/4*4*s.threads+n%4)
}

func (t *tiler) rowIn(r int) string { return t.shape.rows.within("down", r) }
func (t *tiler) colIn(c int) string { return t.shape.cols.within("across", c) }

// Past the edge, rows and columns repeat the last, so that they raise no new fault.
func (t *tiler) clampedRow(r int) string { return "min(top + " + t.rowIn(r) + ", u.rows - 1u)" }
func (t *tiler) clampedCol(c int) string { return "min(left + " + t.colIn(c) + ", u.cols - 1u)" }

// evaluate declares `values` for one of the thread's points.
func (t *tiler) evaluate(r, c int) {
	t.evaluateAt(t.clampedRow(r), t.clampedCol(c), func(n int) string {
		return fmt.Sprintf("sum%d_%d_%d[%d]", n, r, c/4, c%4)
	})
}

func (t *tiler) evaluateAt(row, col string, sum func(n int) string) {
	t.line("let values = point(%s, %s%s);", row, col, t.arguments(t.handed(), func(k int) string {
		n := t.Inputs[k].From
		return emit.ToCell(t.types[n], sum(n))
	}))
}

// useTile folds, and stores what else the kernel does.
func (t *tiler) useTile() {
	rows := func(guarded bool) func() {
		return func() { t.eachRow(func(r int) { t.block("", func() { t.useRow(r, guarded) }) }) }
	}
	if !t.shape.hasWholeTiles {
		rows(true)()
		return
	}
	t.block("if left + WIDTH <= end", rows(false))
	t.block("else", rows(true))
}

func (t *tiler) useRow(r int, guarded bool) {
	state := func(n int, acc *fuse.Accumulator) string {
		if acc.Rounds {
			return fmt.Sprint("chain", n)
		}
		return fmt.Sprintf("total%d_%d", n, r)
	}
	t.line("let row = top + %s;", t.rowIn(r))
	t.eachFold(func(n int, _ *fuse.Accumulator) { t.line("var chain%d = start%[1]d();", n) })
	for q := range t.shape.cols.quads {
		t.block("", func() {
			t.line("let col = left + %s;", t.colIn(4*q))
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

// mergeRows has one thread merge the states that the threads of a row hold. The tiling has room for whole states.
func (t *tiler) mergeRows(n int) {
	s, whole := t.shape, t.slots.parts(n)[0]
	atOnce, pitch := s.passed/s.rows.threads, s.cols.threads+s.pad
	for first := 0; first < 4*s.rows.quads; first += atOnce {
		for r := range atOnce {
			slot := fmt.Sprintf("(%du + down) * %du + across", r*s.rows.threads, pitch)
			t.slots.put(whole, slot, fmt.Sprintf("total%d_%d", n, first+r))
		}
		t.line("workgroupBarrier();")
		t.block(fmt.Sprintf("if thread < %du", s.passed), func() {
			t.line("let r = %du + thread / %du;", first, s.rows.threads)
			t.line("let row = top + (r / 4u * %du + thread %% %[1]du) * 4u + r %% 4u;", s.rows.threads)
			t.line("let line = thread * %du;\nvar state: %s;\nvar other: %[2]s;", pitch, stateType(n))
			t.slots.get(whole, "line", "state")
			t.block(fmt.Sprintf("for (var k = 1u; k < %du + zero(); k++)", s.cols.threads), func() {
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
	t.line("var inside = 0u;")
	for c := range 4 * t.shape.cols.quads {
		t.line("inside |= u32(left + %s < end) << %du;", t.colIn(c), c)
	}
	t.line("var waiting = vec2u(inside * 0x01010101u); // a byte for each of the thread's rows, and a bit for a point")
	t.block("loop", func() {
		t.eachRow(func(r int) { t.block("", func() { t.offerRow(r) }) })
		t.line("let overflows_now = overflows_so_far(thread);")
		t.line("if thread < HEIGHT { bar = drain(thread, heap, bar, keeps); }\nworkgroupBarrier();")
		t.line("if overflows_now == overflows_seen { break; }\noverflows_seen = overflows_now;")
	})
}

func (t *tiler) offerRow(r int) {
	points, word, shift := 4*t.shape.cols.quads, r/4, r%4*8
	t.line("let line = %s;\nlet limit = bars[line].x;\nvar hopeful = 0u;", t.rowIn(r))
	for c := range points {
		t.line("var item%d: %s;", c, t.bestType())
		t.block("", func() {
			t.evaluate(r, c)
			t.line("item%d = %s;\nif item%[1]d.x <= limit { hopeful |= %[3]du; }", c, t.candidate(), 1<<c)
		})
	}
	loop := fmt.Sprintf("for (hopeful &= waiting[%d] >> %du; hopeful != 0u; hopeful &= hopeful - 1u)", word, shift)
	t.block(loop, func() {
		t.line("let c = firstTrailingBit(hopeful);\nvar item = item0;")
		for c := 1; c < points; c++ {
			t.line("item = select(item, item%d, c == %[1]du);", c)
		}
		t.line("if !enqueue(line, item) { break; }\nwaiting[%d] ^= %du << c;", word, 1<<shift)
	})
}
