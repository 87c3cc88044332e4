package fuse

import (
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// faultKinds are the bits of a fault that are no marks.
const faultKinds = ir.FaultEmpty<<1 - 1

// fault returns bits as an argument, so that steps at different sites share a kernel.
func (l *inliner) fault(bits ir.Fault) ir.Ref {
	word := l.uniform(ir.Word, slot.Const(int(bits)))
	l.faults[word] = bits
	return word
}

// marked adds the marks of some sites to faults, if there are any.
func (l *inliner) marked(faults ir.Ref, marks ir.Fault) ir.Ref {
	bits, isConstant := l.b.Constant(faults)
	switch n := l.b.Node(faults); {
	case isConstant && bits == 0:
		return faults
	case isConstant:
		return l.fault(ir.Fault(bits) | marks)
	case n.Op == ir.Select && l.b.Node(n.Args[1]).Op.IsLeaf() && l.b.Node(n.Args[2]).Op.IsLeaf(): // as most checks are
		return l.b.Select(n.Args[0], l.marked(n.Args[1], marks), l.marked(n.Args[2], marks))
	}
	return l.b.Select(l.b.Op(ir.Eq, faults, l.b.Word(0)), faults, l.b.Op(ir.Or, faults, l.fault(marks)))
}

// possible returns the bits that a word of faults can have.
func (l *inliner) possible(faults ir.Ref) ir.Fault {
	bits, isKnown := l.faults[faults]
	constant, isConstant := l.b.Constant(faults)
	switch n := l.b.Node(faults); {
	case isKnown:
	case isConstant:
		bits = ir.Fault(constant)
	case n.Op == ir.Select:
		bits = l.possible(n.Args[1]) | l.possible(n.Args[2])
	case n.Op == ir.Or:
		bits = l.possible(n.Args[0]) | l.possible(n.Args[1])
	default:
		bits = faultKinds
	}
	l.faults[faults] = bits
	return bits
}

// anyOf returns the faults of any term. Terms can only be added up, so each kind is counted.
func (l *inliner) anyOf(n *Node, faults ir.Ref) ir.Ref {
	all, possible := l.b.Word(0), l.possible(faults)
	for kind := ir.Fault(1); kind < faultKinds; kind <<= 1 {
		if possible&kind != 0 {
			bit := l.b.Word(uint32(kind))
			none := l.b.Op(ir.Eq, l.sum(l.b.Op(ir.And, faults, bit)), l.b.Word(0))
			all = l.b.Op(ir.Or, all, l.b.Select(none, l.b.Word(0), bit))
		}
	}
	marks := possible&^faultKinds | n.site.Mark()
	for table := range n.fn.tables {
		marks |= n.site.ofTable(table).Mark()
	}
	return l.marked(all, marks)
}
