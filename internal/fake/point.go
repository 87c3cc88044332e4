package fake

import (
	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// point is a place in a window.
type point struct{ row, col, depth uint32 }

// evaluatorAt gives a function of a kernel the inputs and tables that it reads at a point.
func evaluatorAt(k *fuse.Kernel, w *backend.Window, f *ir.Func, at point) *ir.Evaluator {
	e := ir.NewEvaluator(f)
	e.Inputs, e.Tables = make([]uint64, len(k.Inputs)), make([][]uint64, k.Buffers)
	for n, in := range k.Inputs {
		a := w.Accesses[n]
		address := a.Offset + at.row*a.Row + at.col*a.Col + at.depth*a.Depth
		if e.Inputs[n] = uint64(address); in.Kind == fuse.Load {
			e.Inputs[n] = unitAt(w.Views[in.From], k.Units[in.From], int(address))
		}
	}
	for _, n := range f.Nodes {
		if n.Op == ir.Gather {
			e.Tables[n.Imm] = unitsOf(w.Views[n.Imm], k.Units[n.Imm])
		}
	}
	return e
}

func unitAt(v backend.View, unit, address int) uint64 {
	words := wordsOf(v)[address*unit/4:]
	if unit == 8 {
		return uint64(words[0]) | uint64(words[1])<<32
	}
	return uint64(words[0]) >> (8 * (address * unit % 4)) & (1<<(8*unit) - 1)
}

// unitsOf returns the bits at each address of a view.
func unitsOf(v backend.View, unit int) []uint64 {
	units := make([]uint64, 4*v.Len/unit)
	for address := range units {
		units[address] = unitAt(v, unit, address)
	}
	return units
}
