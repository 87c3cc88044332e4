package fuse

import (
	"slices"

	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Putting the values of elements together and taking them apart costs nothing, and each undoes the other.

// Zip returns the elements that have the values of each of in. The first has the full length.
func (g *Graph) Zip(in ...*Node) *Node {
	var operands []*Node
	var types []ir.Type
	var words []slot.Int
	for _, n := range in {
		types, words = append(types, n.Types...), append(words, n.words...)
		if last := len(operands) - 1; last >= 0 && n.continues(operands[last]) {
			before := operands[last]
			operands[last] = g.Project(n.in[0], before.first, len(before.Types)+len(n.Types))
		} else {
			operands = append(operands, n)
		}
	}
	switch {
	case len(operands) == 1:
		return operands[0]
	case len(words) == ir.Words(types):
		return g.Scalar(types, words...)
	}
	a := attributes{op: opZip, operands: len(operands)}
	return g.intern(&Node{Len: in[0].Len, Types: types, attributes: a, in: operands})
}

// continues reports whether n takes the values of a node that follow those which before takes.
func (n *Node) continues(before *Node) bool {
	areParts := n.op == opProject && before.op == opProject && n.in[0] == before.in[0]
	return areParts && n.first == before.first+len(before.Types)
}

// Project returns count values of each element, from the first on.
func (g *Graph) Project(in *Node, first, count int) *Node {
	types := slices.Clip(in.Types[first : first+count])
	switch {
	case count == len(in.Types):
		return in
	case in.op == opScalar:
		return g.Scalar(types, in.words[ir.Words(in.Types[:first]):]...)
	case in.op == opProject:
		return g.Project(in.in[0], in.first+first, count)
	case in.op == opZip:
		return g.projectZip(in, first, count)
	}
	a := attributes{op: opProject, operands: 1, first: first}
	return g.intern(&Node{Len: in.Len, Types: types, attributes: a, in: []*Node{in}})
}

func (g *Graph) projectZip(zip *Node, first, count int) *Node {
	var parts []*Node
	for _, operand := range zip.in {
		if from, to := max(first, 0), min(first+count, len(operand.Types)); from < to {
			parts = append(parts, g.Project(operand, from, to-from))
		}
		first -= len(operand.Types)
	}
	if !parts[0].Len.Is(zip.Len) {
		parts[0] = g.Repeat(parts[0], zip.Len)
	}
	return g.Zip(parts...)
}

// Split returns a node for each value of an element.
func (g *Graph) Split(in *Node) []*Node {
	values := make([]*Node, len(in.Types))
	for k := range values {
		values[k] = g.Project(in, k, 1)
	}
	return values
}
