package shader

import (
	"fmt"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/emit"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// item gives the expression for each value of an item.
type item func(j int) string

// results returns the item that is made of some of `values`.
func results(positions []int) item {
	return func(j int) string { return member("values", positions[j]) }
}

// members returns the item that is made of the first members of a struct.
func members(of string) item { return func(j int) string { return member(of, j) } }

// itemWords is the size of what a program with the body writes for a sink. For a sort that is the values.
func itemWords(sink *fuse.Sink) int {
	if sink.Kind == fuse.Sort {
		return len(sink.Values)
	}
	return sink.Words
}

func itemBytes(sink *fuse.Sink) int {
	if sink.Bytes != 0 {
		return sink.Bytes
	}
	return 4 * itemWords(sink)
}

func (w *writer) output(n int) array {
	return array{name: fmt.Sprint("output", n), cell: outputCell(w.Kernel, n), isVectors: w.storesVectors(n)}
}

// declareOutput writes write_n(at, cell), and row_n(row), which is where that starts. Both count in cells.
func (w *writer) declareOutput(n int) {
	a := w.output(n)
	w.storage(a.name, a.element(), true)
	w.line("fn write%d(at: u32, value: %s) { %s = value; }", n, emit.Cell(a.cell), a.at("at"))
	w.line("fn row%d(row: u32) -> u32 { return u.output%[1]d.x + row * u.output%[1]d.y; }", n)
}

// itemAt returns the cell at which an item of sink n starts. One of bytes must be the first of a run.
func (w *writer) itemAt(n int, row, number string) string {
	sink := &w.Sinks[n]
	at := fmt.Sprintf("row%d(%s) + (%s) * %du", n, row, number, itemWords(sink)/outputCell(w.Kernel, n).Words())
	if sink.Bytes != 0 {
		at = fmt.Sprintf("row%d(%s) + (%s) / 4u * %du", n, row, number, sink.Bytes)
	}
	if w.Term != nil && sink.Kind == fuse.Store {
		at += fmt.Sprintf(" + depth_part * u.output%d.z", n)
	}
	return at
}

// cells returns the expressions for the cells of an item of sink n.
func (w *writer) cells(n int, values item) (cells []string) {
	sink, cell := &w.Sinks[n], outputCell(w.Kernel, n)
	for j := 0; len(cells)*bytesOf(cell) < itemBytes(sink); j++ {
		if cellOf(itemType(w.Kernel, sink, j)) == cell {
			cells = append(cells, values(j))
		} else {
			cells = append(cells, "words_of("+values(j)+").x", "words_of("+values(j)+").y")
		}
	}
	return cells
}

func (w *writer) writeItem(n int, at string, values item) {
	w.block("", func() {
		w.line("let place_of_item = %s;", at)
		for c, cell := range w.cells(n, values) {
			w.line("write%d(place_of_item + %du, %s);", n, c, cell)
		}
	})
}

// writeState writes a state of a Fold, or its finish.
func (w *writer) writeState(n int, row, leaf, state string) {
	w.writeItem(n, w.itemAt(n, row, leaf), w.finished(n, state))
}

// finished returns the item that sink n writes for a state.
func (w *writer) finished(n int, state string) item {
	if w.Sinks[n].Acc.Finish != nil {
		w.line("let finished%d = finish%[1]d(%s);", n, state)
		state = fmt.Sprint("finished", n)
	}
	if acc := w.Sinks[n].Acc; acc.FinishFaults {
		w.line("raise(%s);", members(state)(len(acc.Item())))
	}
	return members(state)
}

// readState returns the expression for a state of sink n that a Fold has written to an array, from a cell on.
func (w *writer) readState(n int, from array, at string) string {
	types, read := w.Sinks[n].Acc.State(), 0
	next := func() string {
		read++
		return from.at(fmt.Sprintf("%s + %du", at, read-1))
	}
	return fmt.Sprintf("%s(%s)", stateType(n), listOf(len(types), func(k int) string {
		if types[k] == ir.Double && from.cell == ir.Word {
			return fmt.Sprintf("join(%s, %s)", next(), next())
		}
		return next()
	}))
}

// The items of a run of columns from col are written between startRun and endRun. Where they make
// whole vectors, or share words, they are gathered first.

func (w *writer) gathersRun(n int) bool { return w.storesVectors(n) || w.Sinks[n].Bytes != 0 }

func (w *writer) cellsInRun(n int) int {
	return w.run * itemBytes(&w.Sinks[n]) / bytesOf(outputCell(w.Kernel, n))
}

// gathered returns the variable for a cell of the run. Each is an element of the output.
func (w *writer) gathered(n, cell int) string {
	if a := w.output(n); a.isVectors {
		return fmt.Sprintf("out%d_%d[%d]", n, cell/a.perElement(), cell%a.perElement())
	}
	return fmt.Sprintf("out%d_%d", n, cell)
}

func (w *writer) startRun(n int, row string) {
	w.line("let first_cell%d = %s;", n, w.itemAt(n, row, "col"))
	for k := 0; w.gathersRun(n) && k < w.cellsInRun(n)/w.output(n).perElement(); k++ {
		w.line("var out%d_%d: %s;", n, k, w.output(n).element())
	}
}

// addToRun takes the item for column j of the run.
func (w *writer) addToRun(n, j int, values item) {
	cells, size := w.cells(n, values), w.Sinks[n].Bytes
	for c, cell := range cells {
		switch {
		case size != 0:
			word, shift := j*size/4+c, j*size%4*8
			w.line("%s |= %s << %du;", w.gathered(n, word), cell, shift)
			if shift != 0 && 4*(word+1) < (j+1)*size {
				w.line("%s |= %s >> %du;", w.gathered(n, word+1), cell, 32-shift)
			}
		case w.gathersRun(n):
			w.line("%s = %s;", w.gathered(n, j*len(cells)+c), cell)
		default:
			w.line("write%d(first_cell%[1]d + %du, %s);", n, j*len(cells)+c, cell)
		}
	}
}

// endRun writes each gathered cell that starts in a column before end.
func (w *writer) endRun(n int) {
	if !w.gathersRun(n) {
		return
	}
	a, cells := w.output(n), w.cellsInRun(n)
	oneByOne := func(columns int) {
		for c := 0; c*w.run/cells < columns; c++ {
			w.block(fmt.Sprintf("if col + %du < end", c*w.run/cells), func() {
				w.line("write%d(first_cell%[1]d + %du, %s);", n, c, w.gathered(n, c))
			})
		}
	}
	if !a.isVectors {
		oneByOne(w.run)
		return
	}
	w.block(fmt.Sprintf("if col + %du < end", w.run-1), func() {
		for v := range cells / a.perElement() {
			w.line("%s[(first_cell%d >> %du) + %du] = out%[2]d_%[4]d;", a.name, n, log2(a.perElement()), v)
		}
	})
	w.block("else", func() { oneByOne(w.run - 1) })
}
