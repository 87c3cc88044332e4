package shader

import (
	"fmt"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// A Combine is a tally whose entries hold each value of the state as a code. The code of the identity is 0,
// and one atomic on codes does what the op does on values. See tally_states.wgsl.

// coding names the functions for one value.
type coding struct{ update, encode, decode string }

func codingOf(op ir.Op) coding {
	switch op {
	case ir.Add:
		return coding{"add_code", "integer_code", "integer_code"}
	case ir.Xor:
		return coding{"flip_code", "integer_code", "integer_code"}
	case ir.And, ir.Or:
		return coding{"join_code", "integer_code", "integer_code"}
	case ir.FMin, ir.FMax:
		return coding{"raise_code", "float_code", "float_of_code"}
	}
	return coding{"raise_code", "integer_code", "integer_code"}
}

// declareStateEntries writes the phase.
func (w *writer) declareStateEntries() {
	acc := w.Sinks[0].Acc
	values := len(acc.Identity)
	params := listOf(values, func(k int) string { return fmt.Sprintf("value%d: u32", k) })
	w.block("fn add_state(entry: u32, "+params+")", func() {
		w.line("var shows = false;")
		for k, update := range fuse.UpdatesOf(acc.Step) {
			c := codingOf(update.Op)
			code := fmt.Sprintf("%s(value%d, %#xu)", c.encode, k, acc.Identity[k])
			w.line("shows |= %s(entry * ENTRY_WORDS + %du, %s);", c.update, k, code)
		}
		w.line("if !shows { _ = raise_code(entry * ENTRY_WORDS + %du, 1u); }", values)
	})
}

// stateCellOf returns the expression for a cell of a group's item.
func (w *writer) stateCellOf(group, entry string, cell int) string {
	if cell == 0 {
		return fmt.Sprintf("select(NONE, %s, is_met(%s))", group, entry)
	}
	acc, k := w.Sinks[0].Acc, cell-1
	decode := codingOf(fuse.UpdatesOf(acc.Step)[k].Op).decode
	return fmt.Sprintf("%s(word_of(%s, %du), %#xu)", decode, entry, k, acc.Identity[k])
}
