package shader

import (
	"fmt"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// tiler writes a tiled program. A thread's rows are numbered r and its columns c. Its
// sums are vectors of four columns, named sum<result>_<r>_<c/4>.
type tiler struct {
	*writer
	shape tiles
	loads []int
	types []string
}

func (w *writer) tiles() {
	t := tiler{w, tiles{w.options[0], w.options[1], w.options[2], w.options[3], w.options[4] != 0}, termLoads(w.Kernel), sumTypes(w.Kernel)}
	isBest := w.Sinks[0].Kind == fuse.Best
	w.declare(len(w.Sinks))
	for _, k := range t.loads {
		w.line("var<workgroup> block%d: array<array<array<vec4u, %d>, %d>, 2>;", k, side*t.shape.quads+t.shape.pad, t.shape.block)
	}
	if hasFold(w.Kernel) {
		w.declareExchange(t.shape.exchanged())
	}
	if isBest {
		w.include("order", "heap")
		w.line("const TILE = %du;\nconst QUEUE = %du;", t.shape.size(), queueLength)
		w.include("queues")
	}
	w.main(func() {
		t.locate()
		t.eachRow(func(r int) {
			w.eachFold(func(n int, _ *fuse.Accumulator) { w.line("var total%d_%d = start%[1]d();", n, r) })
		})
		if isBest {
			w.line("let keeps = thread < %du && top + thread < u.rows;\nlet heap = heap_of(top + thread, leaf);", t.shape.size())
			w.line("var bar = vec2u();\nif keeps { bar = start_heap(heap); }\nif thread < TILE { bars[thread] = bar.x; }")
			w.line("var overflows_seen = 0u;")
		}
		t.fetch("left", "first_depth")
		t.stash("0u")
		w.line("workgroupBarrier();\nvar half = 0u;")
		w.block(fmt.Sprintf("for (; left < end; left += %du)", t.shape.size()), func() {
			t.sumTile()
			if isBest {
				t.offerTile()
			} else {
				t.useTile()
			}
		})
		w.eachFold(func(n int, _ *fuse.Accumulator) { t.mergeRows(n) })
		if isBest {
			w.line("if keeps { sort_heap(heap); }")
		}
	})
}

// locate numbers the workgroups down the rows first, so that those which run together read the same columns.
func (t tiler) locate() {
	t.line("let top = group %% u.args.x * %du;\nlet leaf = group / u.args.x %% u.args.y;", t.shape.size())
	t.line("depth_part = group / u.args.x / u.args.y;")
	t.line("let first_depth = depth_part * u.depth_leaf;\nlet end_depth = min(first_depth + u.depth_leaf, u.depth);")
	t.line("var left = leaf * u.args.z;\nlet end = min(left + u.args.z, u.cols);")
	// Any 32 threads in a row cover 4 × 8 places, which needs the fewest reads of workgroup memory.
	t.line("let down = (thread >> 6u) * 4u + ((thread >> 3u) & 3u);\nlet across = ((thread >> 5u) & 1u) * 8u + (thread & 7u);")

}

func (t tiler) eachRow(visit func(r int)) {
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

func (t tiler) followsRows(k int) bool { return t.Inputs[k].Col == fuse.Still }

// A block is moved in patches of four rows or columns by four steps of the depth, one for each thread.
// patches is how many a block of one load has, and each load has threads of its own as far as they go.
func (t tiler) patches() int { return side * t.shape.quads * t.shape.block / 4 }

func (t tiler) rounds() int { return ceilDiv(len(t.loads)*t.patches(), threads) }

// eachPatch visits each load where the thread moves a patch of it, and declares the patch's place in the block.
func (t tiler) eachPatch(visit func(k int, registers string)) {
	quads, deep := side*t.shape.quads, t.shape.block/4
	for n, k := range t.loads {
		first := n * t.patches()
		t.block(fmt.Sprintf("if thread / %du == %du", t.patches(), first%threads/t.patches()), func() {
			// Neighbouring threads read neighbouring memory.
			if t.Inputs[k].Depth == fuse.Unit {
				t.line("let quad = thread %% %du / %du;\nlet step = thread %% %[2]du * 4u;", t.patches(), deep)
			} else {
				t.line("let quad = thread %% %du;\nlet step = thread %% %du / %[1]du * 4u;", quads, t.patches())
			}
			visit(k, fmt.Sprint("patch", first/threads))
		})
	}
}

// fetch reads a block into registers, and stash puts it into one half of workgroup memory.
func (t tiler) fetch(left, firstDepth string) {
	for round := range t.rounds() {
		t.line("var patch%d: array<vec4u, 4>;", round)
	}
	t.eachPatch(func(k int, patch string) {
		start, limit, place := left, "u.cols", "0u, %s, %s"
		if t.followsRows(k) {
			start, limit, place = "top", "u.rows", "%s, 0u, %s"
		}
		t.line("let line = %s + quad * 4u;\nlet deep = %s + step;", start, firstDepth)
		read := func(function string, line, deep string) string {
			return fmt.Sprintf("%s%d("+place+")", function, k, line, deep)
		}
		line := func(j int) string { return fmt.Sprintf("min(line + %du, %s - 1u)", j, limit) }
		deep := func(j int) string { return fmt.Sprintf("min(deep + %du, end_depth - 1u)", j) }
		for j := range 4 {
			switch {
			case !t.loadsVectors(k):
				t.line("%s[%d] = vec4u(%s, %s, %s, %s);", patch, j,
					read("input", line(0), deep(j)), read("input", line(1), deep(j)), read("input", line(2), deep(j)), read("input", line(3), deep(j)))
			case t.Inputs[k].Depth == fuse.Unit:
				t.line("%s[%d] = %s;", patch, j, read("vector", line(j), "min(deep, end_depth - 4u)"))
			default:
				t.line("%s[%d] = %s;", patch, j, read("vector", "min(line, "+limit+" - 4u)", deep(j)))
			}
		}
	})
}

func (t tiler) stash(half string) {
	t.eachPatch(func(k int, patch string) {
		for j := range 4 {
			vector := fmt.Sprintf("%s[%d]", patch, j)
			if t.loadsVectors(k) && t.Inputs[k].Depth == fuse.Unit {
				vector = fmt.Sprintf("vec4u(%s[0][%d], %[1]s[1][%[2]d], %[1]s[2][%[2]d], %[1]s[3][%[2]d])", patch, j)
			}
			t.line("block%d[%s][step + %du][quad] = %s;", k, half, j, vector)
		}
	})
}

// sumTile fetches the next block, of this tile or the next, while it adds up the present one.
func (t tiler) sumTile() {
	t.eachRow(func(r int) {
		for q := range t.shape.quads {
			for n, typeName := range t.types {
				t.line("var sum%d_%d_%d = vec4<%s>();", n, r, q, typeName)
			}
		}
	})
	t.block(fmt.Sprintf("for (var depth = first_depth; depth < end_depth; depth += %du)", t.shape.block), func() {
		t.line("let is_last = depth + %du >= end_depth;", t.shape.block)
		t.line("let next_left = select(left, left + %du, is_last);\nlet next_depth = select(depth + %du, first_depth, is_last);", t.shape.size(), t.shape.block)
		t.fetch("next_left", "next_depth")
		rolled := func() {
			t.block(fmt.Sprintf("for (var k = 0u; k < min(end_depth - depth, %du); k++)", t.shape.block), func() { t.addTerms("k") })
		}
		const worthUnrolling = 6
		if t.TermCost > worthUnrolling {
			rolled()
		} else if t.shape.even {
			for k := range t.shape.block {
				t.block("", func() { t.addTerms(fmt.Sprint(k, "u")) })
			}
		} else {
			t.block(fmt.Sprintf("if depth + %du <= end_depth", t.shape.block), func() {
				for k := range t.shape.block {
					t.block("", func() { t.addTerms(fmt.Sprint(k, "u")) })
				}
			})
			t.block("else", rolled)
		}
		t.line("half ^= 1u;")
		t.stash("half")
		t.line("workgroupBarrier();")
	})
}

func (t tiler) addTerms(k string) {
	for _, load := range t.loads {
		for q := range t.shape.quads {
			thread := map[bool]string{true: "down", false: "across"}[t.followsRows(load)]
			t.line("let quad%d_%d = block%[1]d[half][%[3]s][%s + %du];", load, q, k, thread, q*side)
		}
	}
	t.eachRow(func(r int) {
		for q := range t.shape.quads {
			for j := range 4 {
				c := 4*q + j
				t.line("let terms%d_%d = term(%s, %s, depth + %s%s);", r, c, t.termPlace(clampedRow(r)), t.termPlace(clampedCol(c)), k, t.arguments(t.loads, func(load int) string {
					n := map[bool]int{true: r, false: c}[t.followsRows(load)]
					return fmt.Sprintf("quad%d_%d[%d]", load, n/4, n%4)
				}))
			}
			for n, typeName := range t.types {
				t.line("sum%[1]d_%[2]d_%[3]d += bitcast<vec4<%[4]s>>(vec4u(terms%[2]d_%[5]d[%[1]d], terms%[2]d_%[6]d[%[1]d], terms%[2]d_%[7]d[%[1]d], terms%[2]d_%[8]d[%[1]d]));",
					n, r, q, typeName, 4*q, 4*q+1, 4*q+2, 4*q+3)
			}
		}
	})
}

// termPlace leaves out a row or column that the term does not read, which saves the compiler much time.
func (t tiler) termPlace(place string) string {
	for _, n := range t.Term.Nodes {
		if n.Op == ir.Input && t.Inputs[n.Imm].Kind == fuse.Index {
			return place
		}
	}
	return "0u"
}

// evaluate declares `values` for one of the thread's points.
func (t tiler) evaluate(r, c int) {
	t.line("let values = point(%s, %s%s);", clampedRow(r), clampedCol(c), t.arguments(t.handed(), func(k int) string {
		return fmt.Sprintf("bitcast<u32>(sum%d_%d_%d[%d])", t.Inputs[k].From, r, c/4, c%4)
	}))
}

// useTile stores and folds. A fold of the whole tile, the common case, needs no test of each column.
func (t tiler) useTile() {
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

func (t tiler) useRow(r int, guarded bool) {
	state := func(n int, acc *fuse.Accumulator) string {
		if acc.Rounds {
			return fmt.Sprint("chain", n)
		}
		return fmt.Sprintf("total%d_%d", n, r)
	}
	t.line("let row = top + %s;", within("down", r))
	t.eachFold(func(n int, acc *fuse.Accumulator) { t.line("var chain%d = start%[1]d();", n) })
	for q := range t.shape.quads {
		t.block("", func() {
			t.line("let col = left + %s;", within("across", 4*q))
			t.eachStore(func(n int) { t.line("let first%d = %s;\nvar out%[1]d: vec4u;", n, t.itemAt(n, "row", "col")) })
			for j := range 4 {
				t.block(map[bool]string{true: fmt.Sprintf("if col + %du < end", j)}[guarded], func() {
					t.evaluate(r, 4*q+j)
					t.eachStore(func(n int) { t.block("if row < u.rows", func() { t.storeValues(n, j) }) })
					t.eachFold(func(n int, acc *fuse.Accumulator) { t.line("%s = step%d(%[1]s, values);", state(n, acc), n) })
				})
			}
			t.block("if row < u.rows", t.storeQuads)
		})
	}
	t.eachFold(func(n int, acc *fuse.Accumulator) {
		if acc.Rounds {
			t.line("total%d_%d = merge%[1]d(total%[1]d_%[2]d, chain%[1]d);", n, r)
		}
	})
}

// slot returns where a thread puts what it has of its row r.
func (t tiler) slot(r int) string {
	return fmt.Sprintf("(%du + down) * %du + across", r%t.shape.slots*side, side+t.shape.pad)
}

// mergeRows has one thread merge the states that the threads of a row hold.
func (t tiler) mergeRows(n int) {
	for first := 0; first < 4*t.shape.quads; first += t.shape.slots {
		for r := first; r < first+t.shape.slots; r++ {
			t.line("put%d(%s, total%[1]d_%[3]d);", n, t.slot(r), r)
		}
		t.line("workgroupBarrier();")
		t.block(fmt.Sprintf("if thread < %du", t.shape.slots*side), func() {
			t.line("let r = %du + thread / 16u;\nlet row = top + r / 4u * %du + thread %% 16u * 4u + r %% 4u;", first, 4*side)
			t.line("let line = thread * %du;\nvar state = get%d(line);", side+t.shape.pad, n)
			t.line("for (var k = 1u; k < %du; k++) { state = merge%d(state, get%[2]d(line + k)); }", side, n)
			t.block("if row < u.rows", func() { t.writeState(n, "row", "leaf", "state") })
		})
		t.line("workgroupBarrier();")
	}
}

// offerTile queues the points that may beat the bar of their row, for the one thread that keeps its heap.
// Those that find the queue full wait for another round.
func (t tiler) offerTile() {
	n := 4 * t.shape.quads
	t.line("var waiting = vec2u(NONE); // a bit for each of the thread's points")
	t.block("loop", func() {
		t.eachRow(func(r int) {
			t.block("", func() {
				t.line("let line = %s;\nlet limit = bars[line];", within("down", r))
				for c := range n {
					word, bit := (r*n+c)/32, uint32(1)<<((r*n+c)%32)
					t.block("", func() {
						t.evaluate(r, c)
						t.line("let item = %s;", t.candidate())
						t.block("if item.x <= limit", func() {
							t.block(fmt.Sprintf("if (waiting[%d] & %du) != 0u && left + %s < end", word, bit, within("across", c)), func() {
								t.line("if enqueue(line, item) { waiting[%d] ^= %du; }", word, bit)
							})
						})
					})
				}
			})
		})
		t.line("let overflows_now = overflows_so_far(thread);\nif thread < TILE { bar = drain(thread, heap, bar, keeps); }\nworkgroupBarrier();")
		t.line("if overflows_now == overflows_seen { break; }\noverflows_seen = overflows_now;")
	})
}
