package shader

import (
	"fmt"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/emit"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// A block is moved in patches of four rows or columns by four steps of the depth, one for each thread.
// patches is how many a block of one load has, and each load has threads of its own as far as they go.
func (t *tiler) patches() int { return side * t.shape.quads * t.shape.block / 4 }

// eachPatch visits each load where the thread moves a patch of it, and declares the patch's place in the block.
func (t *tiler) eachPatch(visit func(k int, registers string)) {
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
			visit(k, t.patchOf(n))
		})
	}
}

// patchOf names the registers for load n. Those that different threads move can share them.
func (t *tiler) patchOf(n int) string {
	return fmt.Sprintf("patch%d_%s", n*t.patches()/threads, t.inputCell(t.loads[n]))
}

// fetch reads a block into registers, and stash puts it into one half of workgroup memory.
func (t *tiler) fetch(left, firstDepth string) {
	isDeclared := map[string]bool{}
	for n, k := range t.loads {
		if patch := t.patchOf(n); !isDeclared[patch] {
			isDeclared[patch] = true
			t.line("var %s: array<vec4<%s>, 4>;", patch, t.inputCell(k))
		}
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
				cells := vectorOf(t.inputCell(k), func(n int) string { return read("input", line(n), deep(j)) })
				t.line("%s[%d] = %s;", patch, j, cells)
			case t.Inputs[k].Depth == fuse.Unit:
				t.line("%s[%d] = %s;", patch, j, read("vector", line(j), "min(deep, end_depth - 4u)"))
			default:
				t.line("%s[%d] = %s;", patch, j, read("vector", "min(line, "+limit+" - 4u)", deep(j)))
			}
		}
	})
}

func (t *tiler) stash(half string) {
	t.eachPatch(func(k int, patch string) {
		for j := range 4 {
			vector := fmt.Sprintf("%s[%d]", patch, j)
			if t.loadsVectors(k) && t.Inputs[k].Depth == fuse.Unit {
				vector = fmt.Sprintf("vec4u(%s[0][%d], %[1]s[1][%[2]d], %[1]s[2][%[2]d], %[1]s[3][%[2]d])", patch, j)
			}
			t.line("block%d[%s][step + %du][quad] = %s;", k, half, j, t.prepared(k, vector))
		}
	})
}

// sumTile fetches the next block, of this tile or the next, while it adds up the present one.
func (t *tiler) sumTile() {
	t.eachRow(func(r int) {
		for q := range t.shape.quads {
			for n, sum := range t.types {
				t.line("var sum%d_%d_%d = vec4<%s>();", n, r, q, emit.TypeName(sum))
			}
		}
	})
	t.block(fmt.Sprintf("for (var depth = first_depth; depth < end_depth; depth += %du)", t.shape.block), func() {
		t.line("let is_last = depth + %du >= end_depth;", t.shape.block)
		t.line("let next_left = select(left, left + %du, is_last);", t.shape.size())
		t.line("let next_depth = select(depth + %du, first_depth, is_last);", t.shape.block)
		t.fetch("next_left", "next_depth")
		rolled := func() {
			loop := fmt.Sprintf("for (var k = 0u; k < min(end_depth - depth, %du); k++)", t.shape.block)
			t.block(loop, func() { t.addTerms("k") })
		}
		unrolled := func() {
			for k := range t.shape.block {
				t.block("", func() { t.addTerms(fmt.Sprint(k, "u")) })
			}
		}
		const worthUnrolling = 6
		switch {
		case tiledTermCost(t.Kernel) > worthUnrolling:
			rolled()
		case t.shape.even:
			unrolled()
		default:
			t.block(fmt.Sprintf("if depth + %du <= end_depth", t.shape.block), unrolled)
			t.block("else", rolled)
		}
		t.line("half ^= 1u;")
		t.stash("half")
		t.line("workgroupBarrier();")
	})
}

func (t *tiler) addTerms(k string) {
	for _, load := range t.loads {
		thread := "across"
		if t.followsRows(load) {
			thread = "down"
		}
		for q := range t.shape.quads {
			t.line("let quad%d_%d = block%[1]d[half][%[3]s][%s + %du];", load, q, k, thread, q*side)
		}
	}
	t.eachRow(func(r int) {
		for q := range t.shape.quads {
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
	row, col := t.termPlace(clampedRow(r)), t.termPlace(clampedCol(c))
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
