package shader

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// Tiles prepare a load once, on its way into workgroup memory, and their term takes the prepared value in its place.

// declarePreparations writes prepare_k for the loads that have any, and prepared_term.
func (t *tiler) declarePreparations() {
	rest := *t.Term
	rest.Nodes = slices.Clone(rest.Nodes)
	for _, load := range t.TermLoads {
		if k, last := load.Input, load.Prepared; load.Operations > 0 {
			var b ir.Builder
			env := ir.Env{Input: func(ir.Type, int) ir.Ref { return b.Param(ir.Word, 0) }}
			prepare := b.Func(b.Copy(t.Term, []ir.Ref{last}, env)...)
			t.function(prepare, signature{
				name: fmt.Sprint("prepare", k), params: []string{"load: u32"},
				param: func(int) string { return "load" },
			})
			rest.Nodes[last] = ir.Node{Op: ir.Input, Type: rest.Nodes[last].Type, Imm: uint64(k)}
		}
	}
	var b ir.Builder
	t.declareTermAs("prepared_term", b.Func(b.Copy(&rest, rest.Results, ir.Env{})...))
}

// prepared returns the expression for a vector of load k, as the term takes it.
func (t *tiler) prepared(k int, vector string) string {
	if t.TermLoads[slices.Index(t.loads, k)].Operations == 0 {
		return vector
	}
	return vectorOf("u32", func(j int) string { return fmt.Sprintf("prepare%d(%s[%d]).m0", k, vector, j) })
}
