package fuse

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// findings is what takes a walk through the body to learn, and a backend asks for each window.
type findings struct {
	rowsShareKeys  bool
	conditionBytes int
}

// RowsShareKeys reports whether all rows of a Tally or a Combine have the same keys.
func (k *Kernel) RowsShareKeys() bool { return k.findings.rowsShareKeys }

// ConditionBytes returns how many the condition of a Compact loads at each point, or 0 if the values need more.
func (k *Kernel) ConditionBytes() int { return k.findings.conditionBytes }

func (k *Kernel) examine() {
	switch k.Kind() {
	case Tally, Combine:
		k.findings.rowsShareKeys = !k.keysMoveWithRows()
	case Compact:
		k.findings.conditionBytes = k.bytesOfCondition()
	}
}

func (k *Kernel) keysMoveWithRows() bool {
	var b ir.Builder
	key := b.Func(b.Copy(k.Body, []ir.Ref{k.Body.Results[k.Sinks[0].Values[0]]}, ir.Env{})...)
	moves := func(n ir.Node) bool { return n.Op == ir.Input && k.Inputs[n.Imm].Row != Still }
	return slices.ContainsFunc(key.Nodes, moves)
}

func (k *Kernel) bytesOfCondition() (bytes int) {
	isNeeded := make([]bool, len(k.Body.Nodes))
	isNeeded[k.Body.Results[k.Sinks[0].Values[0]]] = true
	for r, n := range slices.Backward(k.Body.Nodes) {
		isLoad := n.Op == ir.Input && k.Inputs[n.Imm].Kind == Load
		if !isNeeded[r] && (isLoad || n.Op == ir.Gather) {
			return 0
		}
		if isNeeded[r] {
			k.Body.Uses(ir.Ref(r), func(used ir.Ref) { isNeeded[used] = true })
		}
		if isLoad {
			bytes += k.Units[k.Inputs[n.Imm].From]
		}
	}
	return bytes
}
