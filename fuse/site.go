package fuse

import "github.com/millrace-go/millrace/wgsl/ir"

// Site numbers a place at which faults arise, so that an error can say where. That of a node
// is followed by one for each of its tables.
type Site int

// ofTable returns the site of the indices into a table.
func (s Site) ofTable(table int) Site { return s + 1 + Site(table) }

// Mark returns the bit that a kernel raises beside a fault at s. Sites that lie far apart can share one.
func (s Site) Mark() ir.Fault {
	const first, marks = faultKinds + 1, 27 // so that a word of faults fits any int
	return first << (s % marks)
}

func (n *Node) mayFail() bool {
	fn := n.fn
	if n.reducer != nil {
		fn = n.reducer.Step
	}
	return fn != nil && (fn.hasGuards || fn.gathers > 0 && !fn.unchecked)
}
