package shader

import (
	"fmt"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/emit"
)

func (w *writer) buffer(b int) array {
	a := array{name: fmt.Sprint("buffer", b), cell: cellOfUnit(w.Units[b])}
	for k, in := range w.Inputs {
		a.isVectors = a.isVectors || w.loadsVectors(k) && in.From == b
	}
	return a
}

func (w *writer) inputCell(k int) string { return emit.Cell(w.Inputs[k].Type) }

// declareBuffer writes read_b(address) and table_b(index). The buffer's uniforms are the address at which
// its view starts, the last index in the view, and the last cell of the binding.
func (w *writer) declareBuffer(b int) {
	a, unit := w.buffer(b), w.Units[b]
	cell := emit.Cell(a.cell)
	w.storage(a.name, a.element(), false)
	if unit >= 4 {
		w.line("fn read%d(at: u32) -> %s { return %s; }", b, cell, a.at("at"))
		w.line("fn table%d(index: u32) -> %s { return read%[1]d(u.buffer%[1]d.x + min(index, u.buffer%[1]d.y)); }",
			b, cell)
		return
	}
	word := a.at(fmt.Sprintf("at / %du", 4/unit))
	w.line("fn read%d(at: u32) -> u32 { return (%s >> %s) & %s; }", b, word, shiftOf("at", unit), maskOf(unit))
}

// shiftOf returns the bit of its word at which a narrow unit starts.
func shiftOf(address string, unit int) string {
	return fmt.Sprintf("((%s & %du) * %du)", address, 4/unit-1, 8*unit)
}

func maskOf(unit int) string { return fmt.Sprintf("%#xu", 1<<(8*unit)-1) }

// address returns the expression for where input k is at row, col and depth.
func (w *writer) address(k int) string {
	in, address := w.Inputs[k], fmt.Sprintf("u.input%d.x", k)
	if w.wraps(k) {
		in.Row, address = fuse.Still, address+" + "+leaps(k)
	}
	for axis, stride := range []fuse.Stride{in.Row, in.Col, in.Depth} {
		switch name := []string{"row", "col", "depth"}[axis]; stride {
		case fuse.Unit:
			address += " + " + name
		case fuse.Strided:
			address += fmt.Sprintf(" + %s * u.input%d[%d]", name, k, axis+1)
		}
	}
	return address
}

// declareInput writes input_k(row, col, depth), and perhaps a function for several adjacent ones.
func (w *writer) declareInput(k int) {
	const params = "row: u32, col: u32, depth: u32"
	in, value := w.Inputs[k], w.address(k)
	if in.Kind == fuse.Load {
		value = fmt.Sprintf("read%d(%s)", in.From, value)
	}
	if w.isInPatch(k) {
		value = w.declarePatch(k, value)
	}
	w.line("fn input%d(%s) -> %s { return %s; }", k, params, w.inputCell(k), value)
	switch {
	case w.isLoadedAhead(k):
		w.declareRun(k)
	case w.loadsVectors(k):
		w.line("fn vector%d(%s) -> vec4u { return buffer%d[(%s) >> 2u]; }", k, params, in.From, w.address(k))
	}
}

// isLoadedAhead reports whether an input is loaded for a whole run before any column is computed.
func (w *writer) isLoadedAhead(k int) bool {
	return w.countsInRuns(k) || w.Inputs[k].Kind == fuse.Load && w.Inputs[k].Col != fuse.Still && isLight(w.Kernel)
}

// countsInRuns reports whether an input is an index whose runs are aligned, in a kernel that only computes. The
// compiler is then shown its low bits, so that neighbours can share what follows from the others.
func (w *writer) countsInRuns(k int) bool { return w.Inputs[k].Kind == fuse.Index && w.loadsVectors(k) }

// declareRun writes run_k(row, col), which loads a run of columns. Those past the last get any value.
func (w *writer) declareRun(k int) {
	in := w.Inputs[k]
	result := fmt.Sprintf("array<%s, %d>", w.inputCell(k), w.run)
	w.block(fmt.Sprintf("fn run%d(row: u32, col: u32) -> %s", k, result), func() {
		column := func(j int) string { return fmt.Sprintf("input%d(row, min(col + %du, u.cols - 1u), 0u)", k, j) }
		switch {
		case w.countsInRuns(k):
			column = func(j int) string { return fmt.Sprintf("(input%d(row, col + %du, 0u) | %du)", k, j&^3, j&3) }
		case w.isBroken(k): // each column is loaded by itself
		case in.Line != 0:
			column = w.loadFromLine(k)
		case w.loadsVectors(k):
			column = unpacked(w.Units[in.From], w.loadVectors(k))
		case in.Col == fuse.Unit && w.Units[in.From] < 4 && w.run*w.Units[in.From] >= 4:
			column = unpacked(w.Units[in.From], w.loadShiftedWords(k))
		}
		w.line("return %s(%s);", result, listOf(w.run, column))
	})
}

// loadVectors loads a run that starts at a vector, and returns the expressions for its cells.
func (w *writer) loadVectors(k int) func(cell int) string {
	b := w.Inputs[k].From
	perVector, unit := w.buffer(b).perElement(), w.Units[b]
	w.line("let first = (%s) >> %du;\nlet v0 = buffer%d[first];", w.address(k), log2(vectorBytes/unit), b)
	for v := 1; v < w.run*unit/vectorBytes; v++ {
		w.line("let v%d = buffer%d[min(first + %[1]du, u.buffer%[2]d.z / %du)];", v, b, perVector)
	}
	return func(cell int) string { return fmt.Sprintf("v%d[%d]", cell/perVector, cell%perVector) }
}

// loadShiftedWords loads a run of narrow units that starts anywhere, and returns the expressions for its words.
func (w *writer) loadShiftedWords(k int) func(word int) string {
	b := w.Inputs[k].From
	unit := w.Units[b]
	w.line("let address = %s;\nlet shift = %s;", w.address(k), shiftOf("address", unit))
	for n := range w.run*unit/4 + 1 {
		w.line("let w%d = %s;", n, w.buffer(b).at(fmt.Sprintf("min(address / %du + %du, u.buffer%d.z)", 4/unit, n, b)))
		if n > 0 { // a shift by 32 would be none
			w.line("let shifted%d = (w%[1]d >> shift) | ((w%d << 1u) << (31u - shift));", n-1, n)
		}
	}
	return func(word int) string { return fmt.Sprint("shifted", word) }
}

// unpacked returns the expressions for the units in some cells.
func unpacked(unit int, cell func(n int) string) func(j int) string {
	if unit >= 4 {
		return cell
	}
	return func(j int) string { return fmt.Sprintf("(%s >> %du) & %s", cell(j*unit/4), j*unit%4*8, maskOf(unit)) }
}
