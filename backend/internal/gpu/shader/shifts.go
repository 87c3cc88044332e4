package shader

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/fuse"
)

// The loads of a line overlap. Each is written in terms of one of them, so that the compiler finds what they share.

// loadFromLine loads the run of an input that is on a line, and returns the expressions for its columns.
func (w *writer) loadFromLine(k int) func(j int) string {
	in := w.Inputs[k]
	b, unit := in.From, w.Units[in.From]
	for aligned, other := range w.Inputs {
		if other.Line != in.Line || !w.loadsVectors(aligned) {
			continue
		}
		perVector, cells, distance := vectorBytes/unit, w.buffer(b).perElement(), in.Shift-other.Shift
		skipped := distance & (perVector - 1)
		shift := log2(perVector)
		w.line("let first = u32(i32((%s) >> %du) + %d);", w.address(aligned), shift, distance>>shift)
		for v := range ceilDiv(skipped+w.run, perVector) {
			w.line("let v%d = buffer%d[min(first + %[1]du, u.buffer%[2]d.z / %du)];", v, b, cells)
		}
		column := unpacked(unit, func(cell int) string { return fmt.Sprintf("v%d[%d]", cell/cells, cell%cells) })
		return func(j int) string { return column(skipped + j) }
	}
	if unit < 4 && w.run*unit >= 4 {
		return unpacked(unit, w.loadShiftedWords(k))
	}
	isFirst := func(other fuse.Input) bool { return other.Line == in.Line && other.Shift == 0 }
	first := slices.IndexFunc(w.Inputs, isFirst)
	w.line("let first = %s;\nlet last = u.buffer%d.x + u.buffer%[2]d.y;", w.address(first), b)
	return func(j int) string { return fmt.Sprintf("read%d(min(first + %du, last))", b, in.Shift+j) }
}
