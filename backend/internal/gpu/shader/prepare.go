package shader

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// A term may start by preparing a load with no other data, as when it decodes a half. Tiles do that once,
// on the way into workgroup memory, and their term takes the prepared values in place of the loads.

// preparation returns the last node in the chain that alone uses load k, and the number of its operations.
func preparation(term *ir.Func, k int) (last ir.Ref, operations int) {
	last = ir.Ref(slices.IndexFunc(term.Nodes, func(n ir.Node) bool { return n.Op == ir.Input && int(n.Imm) == k }))
	for !slices.Contains(term.Results, last) {
		next, ok := onlyUser(term, last)
		if !ok || !preparesOnly(term, next, last) {
			break
		}
		last, operations = next, operations+1
	}
	return last, operations
}

func onlyUser(f *ir.Func, value ir.Ref) (user ir.Ref, ok bool) {
	users := 0
	for r := range f.Nodes {
		uses := false
		f.Uses(ir.Ref(r), func(used ir.Ref) { uses = uses || used == value })
		if uses {
			user, users = ir.Ref(r), users+1
		}
	}
	return user, users == 1
}

// preparesOnly leaves out arithmetic on floats, which a compiler may fuse with what follows in another schedule.
func preparesOnly(f *ir.Func, r, value ir.Ref) bool {
	n := &f.Nodes[r]
	needsMore := func(operand ir.Ref) bool { return operand != value && f.Nodes[operand].Op != ir.Const }
	isExact := f.Nodes[value].Type == ir.Word && (n.Type == ir.Word || n.Type == ir.Float)
	return isExact && n.Op.Primitive() != nil && !slices.ContainsFunc(n.Operands(), needsMore)
}

// tiledTermCost is what is left of the term's.
func tiledTermCost(k *fuse.Kernel) float64 {
	cost := k.TermCost
	for _, load := range termLoads(k) {
		_, operations := preparation(k.Term, load)
		cost -= float64(operations)
	}
	return cost
}

// declarePreparations writes prepare_k for the loads that have any, and prepared_term.
func (t *tiler) declarePreparations() {
	rest := *t.Term
	rest.Nodes = slices.Clone(rest.Nodes)
	for _, k := range t.loads {
		if last, operations := preparation(t.Term, k); operations > 0 {
			var b ir.Builder
			load := ir.Env{Input: func(ir.Type, int) ir.Ref { return b.Param(ir.Word, 0) }}
			prepare := b.Func(b.Copy(t.Term, []ir.Ref{last}, load)...)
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
	if _, operations := preparation(t.Term, k); operations == 0 {
		return vector
	}
	return vectorOf("u32", func(j int) string { return fmt.Sprintf("prepare%d(%s[%d]).m0", k, vector, j) })
}
