package fuse

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// TermLoad is a Load that a Term reads and that moves. The Term may start by preparing it with no other data, as when
// it decodes a half. A backend that uses the value many times can do that once.
type TermLoad struct {
	Input int
	// Prepared is the node of the Term that ends the preparation, which has so many Operations.
	Prepared   ir.Ref
	Operations int
}

// PreparedCost is the TermCost without the preparations.
func (k *Kernel) PreparedCost() float64 {
	cost := k.TermCost
	for _, load := range k.TermLoads {
		cost -= float64(load.Operations)
	}
	return cost
}

// findTermLoads sets those of a kernel whose inputs are bound.
func (k *Kernel) findTermLoads() {
	if k.Term == nil {
		return
	}
	for r, n := range k.Term.Nodes {
		if n.Op != ir.Input {
			continue
		}
		if in := k.Inputs[n.Imm]; in.Kind == Load && in.Row|in.Col|in.Depth != Still {
			last, operations := preparation(k.Term, ir.Ref(r))
			k.TermLoads = append(k.TermLoads, TermLoad{Input: int(n.Imm), Prepared: last, Operations: operations})
		}
	}
	slices.SortFunc(k.TermLoads, func(a, b TermLoad) int { return a.Input - b.Input })
}

// preparation returns the last node in the chain that alone uses a load, and the number of its operations.
func preparation(term *ir.Func, load ir.Ref) (last ir.Ref, operations int) {
	last = load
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
