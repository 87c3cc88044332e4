package shader

import (
	"fmt"
	"strings"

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
	t := tiler{w, tiles{w.options[0], w.options[1], w.options[2], w.options[3]}, termLoads(w.Kernel), sumTypes(w.Kernel)}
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
		w.line("var<workgroup> candidates: array<vec2u, %d>;", t.shape.exchanged())
	}
	w.main(func() {
		t.locate()
		t.eachRow(func(r int) {
			w.eachFold(func(n int, _ *fuse.Accumulator) { w.line("var total%d_%d = start%[1]d();", n, r) })
		})
		if isBest {
			w.line("let keeps = thread < %du && top + thread < u.rows;\nlet heap = heap_of(top + thread, leaf);", t.shape.size())
			w.line("var bar = vec2u();\nif keeps { bar = start_heap(heap); }")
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
	t.line("let down = thread / %du;\nlet across = thread %% %[1]du;", side)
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

// eachShare visits the vectors that a thread moves of a block, with their place in it. Neighbouring threads read neighbouring memory.
func (t tiler) eachShare(visit func(k int, name, depth, quad string)) {
	quads := side * t.shape.quads
	for _, k := range t.loads {
		for share := range ceilDiv(quads*t.shape.block, threads) {
			number := fmt.Sprintf("((thread + %du) %% %du)", share*threads, quads*t.shape.block)
			depth, quad := fmt.Sprintf("%s / %du", number, quads), fmt.Sprintf("%s %% %du", number, quads)
			if t.Inputs[k].Depth == fuse.Unit {
				depth, quad = fmt.Sprintf("%s %% %du", number, t.shape.block), fmt.Sprintf("%s / %du", number, t.shape.block)
			}
			visit(k, fmt.Sprintf("next%d_%d", k, share), depth, quad)
		}
	}
}

// fetch reads a block into registers, and stash puts it into one half of workgroup memory.
func (t tiler) fetch(left, firstDepth string) {
	t.eachShare(func(k int, name, depth, quad string) {
		var four []string
		for j := range 4 {
			place := fmt.Sprintf("0u, min(%s + %s * 4u + %du, u.cols - 1u)", left, quad, j)
			if t.followsRows(k) {
				place = fmt.Sprintf("min(top + %s * 4u + %du, u.rows - 1u), 0u", quad, j)
			}
			four = append(four, fmt.Sprintf("input%d(%s, min(%s + %s, end_depth - 1u))", k, place, firstDepth, depth))
		}
		t.line("let %s = vec4u(%s);", name, strings.Join(four, ", "))
	})
}

func (t tiler) stash(half string) {
	t.eachShare(func(k int, name, depth, quad string) { t.line("block%d[%s][%s][%s] = %s;", k, half, depth, quad, name) })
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
			t.line("let r = %du + down;\nlet row = top + r / 4u * %du + across * 4u + r %% 4u;", first, 4*side)
			t.line("let line = thread * %du;\nvar state = get%d(line);", side+t.shape.pad, n)
			t.line("for (var k = 1u; k < %du; k++) { state = merge%d(state, get%[2]d(line + k)); }", side, n)
			t.block("if row < u.rows", func() { t.writeState(n, "row", "leaf", "state") })
		})
		t.line("workgroupBarrier();")
	}
}

// offerTile shows the candidates of each row to the one thread that keeps its heap, a column of each thread at a time.
func (t tiler) offerTile() {
	for c := range 4 * t.shape.quads {
		t.eachRow(func(r int) {
			t.block("", func() {
				t.evaluate(r, c)
				t.line("candidates[%s * %du + across] = select(vec2u(NONE), %s, left + %s < end);", within("down", r), side+t.shape.pad, t.candidate(), within("across", c))
			})
		})
		t.line("workgroupBarrier();")
		t.line("for (var k = 0u; k < %du && keeps; k++) { bar = offer(heap, bar, candidates[thread * %du + k]); }", side, side+t.shape.pad)
		t.line("workgroupBarrier();")
	}
}
