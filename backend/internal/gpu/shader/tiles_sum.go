package shader

import (
	"fmt"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/emit"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// A block holds quads of lines, at each step. It is moved in patches of four quads, one patch for each thread.

// mover is the threads that move a load, from first on. Those of a later turn need more registers.
type mover struct{ load, turn, first, patches int }

// movers gives each load threads of its own, as far as they go.
func (t *tiler) movers() (all []mover) {
	var m mover
	for _, k := range t.loads {
		m.first += m.patches
		m.load, m.patches = k, t.sideOf(k).cells()*t.shape.block/4
		if m.first+m.patches > t.shape.threads {
			m.turn, m.first = m.turn+1, 0
		}
		all = append(all, m)
	}
	return all
}

func (t *tiler) registersOf(m mover) string {
	return fmt.Sprintf("patch%d_%s", m.turn, t.inputCell(m.load))
}

// eachPatch visits each load where the thread moves a patch of it. It declares quad<j> and step<j>, the
// places of its quads in the block, so that neighbouring threads read neighbouring memory.
func (t *tiler) eachPatch(condition string, visit func(k int, registers string)) {
	for _, m := range t.movers() {
		k, cells, block := m.load, t.sideOf(m.load).cells(), t.shape.block
		t.block(fmt.Sprintf("if %s && thread - %du < %du", condition, m.first, m.patches), func() {
			t.line("let mover = thread - %du;", m.first)
			for j := range 4 {
				spread := fmt.Sprintf("(mover + %du)", j*m.patches)
				quad, step := fmt.Sprintf("%s %% %du", spread, cells), fmt.Sprintf("%s / %du", spread, cells)
				switch {
				case t.Inputs[k].Depth != fuse.Unit:
				case t.loadsVectors(k):
					quad, step = fmt.Sprintf("mover / %du", block/4), fmt.Sprintf("mover %% %du * 4u + %du", block/4, j)
				default:
					quad, step = fmt.Sprintf("%s / %du", spread, block), fmt.Sprintf("%s %% %du", spread, block)
				}
				t.line("let quad%d = %s;\nlet step%[1]d = %[3]s;", j, quad, step)
			}
			visit(k, t.registersOf(m))
		})
	}
}

// fetch reads a block into registers, and stash puts it into one half of workgroup memory.
func (t *tiler) fetch(left, firstDepth, condition string) {
	isDeclared := map[string]bool{}
	for _, m := range t.movers() {
		if patch := t.registersOf(m); !isDeclared[patch] {
			isDeclared[patch] = true
			t.line("var %s: array<vec4<%s>, 4>;", patch, t.inputCell(m.load))
		}
	}
	t.eachPatch(condition, func(k int, patch string) {
		start, limit, place := left, "u.cols", "0u, %s, %s"
		if t.followsRows(k) {
			start, limit, place = "top", "u.rows", "%s, 0u, %s"
		}
		read := func(function string, line, deep string) string {
			return fmt.Sprintf("%s%d("+place+")", function, k, line, deep)
		}
		// Past an edge, a load of so many lines or steps repeats the last.
		line := func(j, n, lines int) string {
			return fmt.Sprintf("min(%s + quad%d * 4u + %du, %s - %du)", start, j, n, limit, lines)
		}
		deep := func(j, steps int) string {
			return fmt.Sprintf("min(%s + step%d, end_depth - %du)", firstDepth, j, steps)
		}
		for j := range 4 {
			switch {
			case !t.loadsVectors(k):
				cell := func(n int) string { return read("input", line(j, n, 1), deep(j, 1)) }
				cells := vectorOf(t.inputCell(k), cell)
				t.line("%s[%d] = %s;", patch, j, cells)
			case t.Inputs[k].Depth == fuse.Unit:
				t.line("%s[%d] = %s;", patch, j, read("vector", line(0, j, 1), deep(0, 4)))
			default:
				t.line("%s[%d] = %s;", patch, j, read("vector", line(j, 0, 4), deep(j, 1)))
			}
		}
	})
}

func (t *tiler) stash(half, condition string) {
	t.eachPatch(condition, func(k int, patch string) {
		for j := range 4 {
			vector := fmt.Sprintf("%s[%d]", patch, j)
			if t.loadsVectors(k) && t.Inputs[k].Depth == fuse.Unit {
				vector = fmt.Sprintf("vec4u(%s[0][%d], %[1]s[1][%[2]d], %[1]s[2][%[2]d], %[1]s[3][%[2]d])", patch, j)
			}
			t.line("block%d[%s][step%d][quad%[3]d] = %s;", k, half, j, t.prepared(k, vector))
		}
	})
}

// sumTile fetches the next block, of this tile or the next, while it adds up the present one.
func (t *tiler) sumTile() {
	t.eachRow(func(r int) {
		for q := range t.shape.cols.quads {
			for n, sum := range t.types {
				t.line("var sum%d_%d_%d = vec4<%s>();", n, r, q, emit.TypeName(sum))
			}
		}
	})
	t.block(fmt.Sprintf("for (var depth = first_depth; depth < end_depth; depth += %du)", t.shape.block), func() {
		t.line("let is_last = depth + %du >= end_depth;", t.shape.block)
		t.line("let next_left = select(left, left + WIDTH, is_last);")
		t.line("let next_depth = select(depth + %du, first_depth, is_last);", t.shape.block)
		t.line("let goes_on = !is_last || next_left < end;")
		t.fetch("next_left", "next_depth", "goes_on")
		t.sumBlock()
		t.line("half ^= 1u;")
		t.stash("half", "goes_on")
		t.line("workgroupBarrier();")
	})
}

// sumBlock writes out the steps of a whole block, and has a loop for the last.
func (t *tiler) sumBlock() {
	const mostUnrolled = 16
	s := t.shape
	rolled := func() {
		t.block(fmt.Sprintf("for (var k = slice; k < steps; k += %du)", s.slices), func() { t.addTerms("k") })
	}
	// Only the threads of a small tile that is not sliced have more steps than are written out.
	stretch := min(s.block, mostUnrolled*s.slices)
	unrolled := func() {
		t.block(fmt.Sprintf("for (var first = 0u; first < %du; first += %du)", s.block, stretch), func() {
			for k := 0; k < stretch; k += s.slices {
				t.block("", func() { t.addTerms(fmt.Sprintf("first + slice + %du", k)) })
			}
		})
	}
	t.block(fmt.Sprintf("if slice < %du", s.slices), func() {
		t.line("let steps = min(end_depth - depth, %du);", s.block)
		switch {
		case t.PreparedCost() > lightTerm:
			rolled()
		case s.even:
			unrolled()
		default:
			t.block(fmt.Sprintf("if steps == %du", s.block), unrolled)
			t.block("else", rolled)
		}
	})
}

func (t *tiler) addTerms(k string) {
	for _, load := range t.loads {
		thread := "across"
		if t.followsRows(load) {
			thread = "down"
		}
		side := t.sideOf(load)
		for q := range side.quads {
			t.line("let quad%d_%d = block%[1]d[half][%[3]s][%s + %du];", load, q, k, thread, q*side.threads)
		}
	}
	t.eachRow(func(r int) {
		for q := range t.shape.cols.quads {
			for j := range 4 {
				t.evaluateTerm(r, 4*q+j, k)
			}
			for n, sum := range t.types {
				t.line("sum%d_%d_%d += %s;", n, r, q, vectorOf(emit.TypeName(sum), func(j int) string {
					return emit.FromCell(sum, member(fmt.Sprintf("terms%d_%d", r, 4*q+j), n))
				}))
			}
		}
	})
}

// evaluateTerm declares terms<r>_<c>, at step k of the block.
func (t *tiler) evaluateTerm(r, c int, k string) {
	loads := t.arguments(t.loads, func(load int) string {
		n := c
		if t.followsRows(load) {
			n = r
		}
		return fmt.Sprintf("quad%d_%d[%d]", load, n/4, n%4)
	})
	row, col := t.termPlace(t.clampedRow(r)), t.termPlace(t.clampedCol(c))
	t.line("let terms%d_%d = prepared_term(%s, %s, depth + %s%s);", r, c, row, col, k, loads)
}

// termPlace leaves out a row or column that the term does not read, which saves the compiler much time.
func (t *tiler) termPlace(place string) string {
	for _, n := range t.Term.Nodes {
		if n.Op == ir.Input && t.Inputs[n.Imm].Kind == fuse.Index {
			return place
		}
	}
	return "0u"
}
