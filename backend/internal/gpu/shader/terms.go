package shader

import (
	"fmt"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/emit"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// termLoads returns the inputs of [fuse.Kernel.TermLoads].
func termLoads(k *fuse.Kernel) (loads []int) {
	for _, load := range k.TermLoads {
		loads = append(loads, load.Input)
	}
	return loads
}

// followsRows reports whether a load of the term is the same for all columns.
func (w *writer) followsRows(k int) bool { return w.Inputs[k].Col == fuse.Still }

// termBytes is the size of those loads at one place.
func termBytes(k *fuse.Kernel) (bytes int) {
	for _, load := range k.TermLoads {
		bytes += bytesOf(k.Inputs[load.Input].Type)
	}
	return bytes
}

// declareTerm writes term, and sum_terms, with which one thread adds up one point by itself.
func (w *writer) declareTerm() {
	types := w.Term.ResultTypes()
	w.line("var<private> depth_part: u32; // which run of u.depth_leaf terms is added up")
	w.line("%s", emit.Struct("Terms", types))
	w.declareTermAs("term", w.Term)
	add := func() {
		w.addTerm("depth", func(k int) string { return fmt.Sprintf("input%d(row, col, depth)", k) })
		w.line("depth++;")
	}
	w.block("fn sum_terms(row: u32, col: u32) -> Terms", func() {
		w.line("var depth = depth_part * u.depth_leaf;\nlet end = min(depth + u.depth_leaf, u.depth);")
		w.startSums()
		const unrolled, smallTerm = 4, 40
		if w.TermCost <= smallTerm {
			w.block(fmt.Sprintf("while depth + %du <= end", unrolled), func() {
				for range unrolled {
					add()
				}
			})
		}
		w.block("while depth < end", add)
		w.line("return Terms(%s);", listOf(len(types), w.sumCell))
	})
}

func (w *writer) declareTermAs(name string, term *ir.Func) {
	w.function(term, signature{
		name: name, params: []string{"row: u32", "col: u32", "depth: u32"}, results: "Terms",
		handed: termLoads(w.Kernel), place: "row, col, depth",
	})
}

// addTerm adds the term at a depth of row and col to the sums, given the expression for each load.
func (w *writer) addTerm(depth string, load func(k int) string) {
	w.block("", func() {
		w.line("let terms = term(row, col, %s%s);", depth, w.arguments(termLoads(w.Kernel), load))
		w.addToSums("terms")
	})
}

// startSums declares sum_n for each result of the term.
func (w *writer) startSums() {
	for n, t := range w.Term.ResultTypes() {
		w.line("var sum%d = %s();", n, emit.TypeName(t))
	}
}

func (w *writer) addToSums(terms string) {
	for n, t := range w.Term.ResultTypes() {
		w.line("sum%d += %s;", n, emit.FromCell(t, member(terms, n)))
	}
}

func (w *writer) sumCell(n int) string {
	return emit.ToCell(resultType(w.Term, n), fmt.Sprint("sum", n))
}
