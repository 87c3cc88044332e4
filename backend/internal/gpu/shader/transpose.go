package shader

import (
	"fmt"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/emit"
)

// A Store whose loads find their neighbours in memory in the next row gives each workgroup a patch of the domain.
// That reads those loads down the rows into workgroup memory, and then evaluates and writes along the columns.
//
// A patch has 2^team_shift columns, and a row of patches has pieces_across.

const (
	// largestPatch gives each thread several loads to wait for at once.
	largestPatch = 8 * threads
	// usualPatchRows makes each load of a subgroup a whole cache line.
	usualPatchRows = 32
)

// patchRoom returns the cells that a patch of some points takes. Each column has one more, to keep threads
// out of each other's banks, and at least two rows.
func patchRoom(points int) int { return points + points/2 }

// planTranspose reports false if the kernel has no such loads, or too many.
func (p *planner) planTranspose() bool {
	if p.Sinks[0].Span == fuse.Joined {
		return false
	}
	v, bytes := variant{patchPoints: largestPatch}, 0
	for k, in := range p.Inputs {
		a := &p.w.Accesses[k]
		if in.Kind == fuse.Load && in.Row != fuse.Still && in.Col == fuse.Strided && a.Row < a.Col && k < 64 {
			v.patchLoads |= 1 << k
			bytes += bytesOf(cellOf(in.Type))
		}
	}
	for patchRoom(v.patchPoints)*bytes > p.WorkgroupBytes {
		v.patchPoints /= 2
	}
	if bytes == 0 || p.Term != nil || p.Turns > 0 || v.patchPoints < threads*usualRun {
		return false
	}
	p.run = p.patchRun()
	rows := min(max(ceilPow2(p.w.Rows), 2), max(usualPatchRows, v.patchPoints/max(ceilPow2(p.w.Cols), p.run)))
	cols := v.patchPoints / rows
	across := ceilDiv(p.w.Cols, cols)
	l := launch{schedule: transposing, variant: v, groups: across * ceilDiv(p.w.Rows, rows)}
	l.args = args{teamShift: log2(cols), piecesAcross: across}
	p.launchKernel(l, p.w.Outputs...)
	return true
}

// patchRun is one column, unless items share words. Neighbouring threads then write neighbouring items.
func (p *planner) patchRun() int {
	if itemsShareWords(p.Kernel) {
		return usualRun
	}
	return 1
}

func (w *writer) isInPatch(input int) bool { return w.patchLoads>>input&1 != 0 }

// declarePatch writes fetch_k, which reads a value, and returns the expression for its copy in workgroup memory.
func (w *writer) declarePatch(k int, value string) string {
	w.line("var<workgroup> patch%d: array<%s, %d>;", k, emit.Cell(w.Inputs[k].Type), patchRoom(w.patchPoints))
	w.line("fn fetch%d(row: u32, col: u32) -> %s { return %s; }", k, w.inputCell(k), value)
	return fmt.Sprintf("patch%d[in_patch(row, col)]", k)
}

func (w *writer) transpose() {
	w.declare(len(w.Sinks))
	w.line("fn row_shift() -> u32 { return %du - u.team_shift; }", log2(w.patchPoints))
	w.block("fn in_patch(row: u32, col: u32) -> u32", func() {
		w.line("let rows = 1u << row_shift();")
		w.line("return (col & ((1u << u.team_shift) - 1u)) * (rows + 1u) + (row & (rows - 1u));")
	})
	w.main(func() {
		w.line("let top = (group / u.pieces_across) << row_shift();")
		w.line("let left = (group %% u.pieces_across) << u.team_shift;\nlet end = u.cols;")
		w.fillPatches()
		w.line("workgroupBarrier();")
		w.repeat("turn", w.patchPoints/threads/w.run, func(turn string) {
			w.line("let place = (%s * THREADS + thread) * %du;", turn, w.run)
			w.line("let row = top + (place >> u.team_shift);\nlet col = left + (place & ((1u << u.team_shift) - 1u));")
			w.block("if row < u.rows && col < end", func() { w.columnsWithStores(func(spot) {}) })
		})
	})
}

// fillPatches issues all loads before it waits for one.
func (w *writer) fillPatches() {
	eachLoad := func(format string) {
		for turn := range w.patchPoints / threads {
			for k := range w.Inputs {
				if w.isInPatch(k) {
					w.line(format, turn, k)
				}
			}
		}
	}
	for turn := range w.patchPoints / threads {
		w.line("let down%d = top + ((%du + thread) & ((1u << row_shift()) - 1u));", turn, turn*threads)
		w.line("let along%d = left + ((%du + thread) >> row_shift());", turn, turn*threads)
	}
	eachLoad("let fetched%d_%d = fetch%[2]d(min(down%[1]d, u.rows - 1u), min(along%[1]d, end - 1u));")
	eachLoad("patch%[2]d[in_patch(down%[1]d, along%[1]d)] = fetched%[1]d_%[2]d;")
}
