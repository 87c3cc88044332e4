package code

import "slices"

// Prune drops the instructions that have no effect and whose values are not used, and then the
// variables outside functions that are not accessed.
func (m *Module) Prune() {
	used := make([]bool, m.IDs)
	for _, f := range m.Functions {
		f.Body = f.Body.pruned(used)
	}
	m.Variables = slices.DeleteFunc(m.Variables, func(v *Variable) bool { return !used[v.ID] })
}

// pruned goes backwards, so that it meets the uses of a value first.
func (b Block) pruned(used []bool) Block {
	first := len(b)
	for _, in := range slices.Backward(b) {
		if in.Op <= Subgroup && !used[in.ID] {
			continue
		}
		for k, inner := range slices.Backward(in.Blocks) {
			in.Blocks[k] = inner.pruned(used)
		}
		for _, arg := range in.Args {
			used[arg.ID] = true
		}
		for _, index := range in.Path {
			used[index.ID] = true
		}
		if in.Var != nil {
			used[in.Var.ID] = true
		}
		first--
		b[first] = in
	}
	return b[first:]
}
