package fuse

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// Update says that a value of a state becomes Op of itself and Operand, a node that does not depend on the state.
type Update struct {
	Op      ir.Op
	Operand ir.Ref
}

// UpdatesOf returns how a Step updates each value of its state, or nil unless each is such an Update
// by a primitive that commutes. The operands of many elements can then be combined before they meet the state.
func UpdatesOf(step *ir.Func) []Update {
	words := len(step.Results)
	needsState := make([]bool, len(step.Nodes))
	for r, n := range step.Nodes {
		needsState[r] = n.Op == ir.Param && int(n.Imm) < words || n.Op == ir.Var
		step.Uses(ir.Ref(r), func(used ir.Ref) { needsState[r] = needsState[r] || needsState[used] })
	}
	updates := make([]Update, words)
	for k, r := range step.Results {
		n := &step.Nodes[r]
		if p := n.Op.Primitive(); p == nil || !p.Commutes || p.In != p.Out {
			return nil
		}
		state, operand := n.Args[0], n.Args[1]
		if needsState[operand] {
			state, operand = operand, state
		}
		if word := step.Nodes[state]; word.Op != ir.Param || int(word.Imm) != k || needsState[operand] {
			return nil
		}
		updates[k] = Update{n.Op, operand}
	}
	return updates
}

var atomicOps = []ir.Op{ir.Add, ir.And, ir.Or, ir.Xor, ir.UMin, ir.UMax, ir.SMin, ir.SMax, ir.FMin, ir.FMax}

// IsAtomic reports whether atomics on words can take the place of a Merge, in any order and with the same bits.
func IsAtomic(merge *ir.Func) bool {
	updates := UpdatesOf(merge)
	for k, u := range updates {
		operand := &merge.Nodes[u.Operand]
		isOwnValue := operand.Op == ir.Param && int(operand.Imm) == len(updates)+k
		if !isOwnValue || operand.Type == ir.Double || !slices.Contains(atomicOps, u.Op) {
			return false
		}
	}
	return updates != nil
}
