package fuse

import "github.com/millrace-go/millrace/wgsl/ir"

// grain is what is known of how few bits a value has.
type grain uint8

const (
	anyValue grain = iota
	unsignedByte
	signedByte
	narrowFloat // a half, a bfloat16 or a byte
)

// grain looks through the maps that decode elements, which may have been stored before a term reads them.
func (n *Node) grain() grain {
	switch {
	case len(n.Types) != 1:
	case n.op == opSource && n.column.Size == 1:
		return unsignedByte
	case n.op == opView:
		return n.in[0].grain()
	case n.op == opMap && n.operands == 1:
		return grainOf(n.fn.f, n.fn.f.Results[0], func(int) grain { return n.in[0].grain() })
	}
	return anyValue
}

// isDecoding reports whether n does no more than widen a half or a byte.
func (n *Node) isDecoding() bool {
	const mostOperations = 2
	return n.op == opMap && n.fn.operations <= mostOperations && n.grain() != anyValue
}

// grainsOf gives that of each input.
func grainsOf(inputs []input) func(k int) grain {
	return func(k int) grain {
		if inputs[k].kind != Load {
			return anyValue
		}
		return inputs[k].node.grain()
	}
}

// grainOf returns that of a node of f, given that of each parameter or input.
func grainOf(f *ir.Func, r ir.Ref, given func(k int) grain) grain {
	n := &f.Nodes[r]
	operand := func() grain { return grainOf(f, n.Args[0], given) }
	switch n.Op {
	case ir.Param, ir.Input:
		return given(int(n.Imm))
	case ir.FNeg, ir.FAbs, ir.Pin:
		return operand()
	case ir.FromHalf:
		return narrowFloat
	case ir.FromBits:
		if shifts(f, n.Args[0], ir.Shl, 16) {
			return narrowFloat
		}
	case ir.SShr:
		if shifts(f, r, ir.SShr, 24) {
			return signedByte
		}
	case ir.UToF, ir.SToF:
		if g := operand(); g == unsignedByte || g == signedByte && n.Op == ir.SToF {
			return narrowFloat
		}
	}
	return anyValue
}

func shifts(f *ir.Func, r ir.Ref, op ir.Op, bits uint64) bool {
	n := &f.Nodes[r]
	return n.Op == op && f.Nodes[n.Args[1]].Op == ir.Const && f.Nodes[n.Args[1]].Imm == bits
}
