package fuse

import "github.com/millrace-go/millrace/fuse/slot"

// Seams returns where the parts of a Concat meet in n, if n is that or a map of it. A sink that is given one
// part at a time reads it in place.
func (g *Graph) Seams(n *Node) []slot.Int {
	seams, isKnown := g.seams[n]
	switch {
	case isKnown:
		return seams
	case n.op == opConcat:
		return n.ends[:len(n.ends)-1]
	case n.op != opMap && n.op != opZip && n.op != opProject:
		return nil
	}
	for _, operand := range n.in[:n.operands] {
		if seams == nil {
			seams = g.Seams(operand)
		}
	}
	if g.seams == nil {
		g.seams = map[*Node][]slot.Int{}
	}
	g.seams[n] = seams
	return seams
}
