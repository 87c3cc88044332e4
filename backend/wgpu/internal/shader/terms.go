package shader

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// termLoads returns the loads that the term reads and that move.
func termLoads(k *fuse.Kernel) (loads []int) {
	for _, n := range k.Term.Nodes {
		if n.Op != ir.Input {
			continue
		}
		if in := k.Inputs[n.Imm]; in.Kind == fuse.Load && in.Row|in.Col|in.Depth != fuse.Still {
			loads = append(loads, int(n.Imm))
		}
	}
	slices.Sort(loads)
	return loads
}

// followsRows reports whether a load of the term is the same for all columns.
func (w *writer) followsRows(k int) bool { return w.Inputs[k].Col == fuse.Still }

// sumTypes returns the WGSL type of each sum.
func sumTypes(k *fuse.Kernel) (types []string) {
	for _, t := range k.Term.ResultTypes() {
		types = append(types, map[ir.Type]string{ir.Float: "f32", ir.Word: "u32"}[t])
	}
	return types
}

// declareTerm writes term, and sum_terms, with which one thread adds up one point by itself.
func (w *writer) declareTerm() {
	loads, types := termLoads(w.Kernel), sumTypes(w.Kernel)
	w.line("var<private> depth_part: u32; // which run of u.depth_leaf terms is added up")
	w.function(w.Term, "term", []string{"row: u32", "col: u32", "depth: u32"}, loads, "row, col, depth", nil)
	add := func() {
		w.block("", func() {
			load := func(k int) string { return fmt.Sprintf("input%d(row, col, depth)", k) }
			w.line("let terms = term(row, col, depth%s);", w.arguments(loads, load))
			for n, t := range types {
				w.line("sum%d += bitcast<%s>(terms[%[1]d]);", n, t)
			}
			w.line("depth++;")
		})
	}
	w.block(fmt.Sprintf("fn sum_terms(row: u32, col: u32) -> %s", wordArray(len(types))), func() {
		w.line("var depth = depth_part * u.depth_leaf;\nlet end = min(depth + u.depth_leaf, u.depth);")
		w.line("var sums: %s;", wordArray(len(types)))
		for n, t := range types {
			w.line("var sum%d = %s(0);", n, t)
		}
		const unrolled, smallTerm = 4, 40
		if w.TermCost <= smallTerm {
			w.block(fmt.Sprintf("while depth + %du <= end", unrolled), func() {
				for range unrolled {
					add()
				}
			})
		}
		w.block("while depth < end", add)
		for n := range types {
			w.line("sums[%d] = bitcast<u32>(sum%[1]d);", n)
		}
		w.line("return sums;")
	})
}
