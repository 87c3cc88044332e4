package fuse

// Where fusion must stop, whatever the kernel. The decisions are made on the
// graph before anything is lowered, so that every kernel agrees on them.

const (
	// maxStencils is how many steps that read a computed array at several offsets are fused. Each multiplies the work.
	maxStencils = 2
	// maxTaps is how many reads of one expression can each recompute a table.
	maxTaps = 16
)

// The reasons for storing a node.
const (
	whyBudget  = "the kernel would pass the node budget"
	whyBuffers = "the kernel would pass the limit on buffers"
	whyStencil = "it is read at several offsets"
	whyRepeats = "each element is read many times"
	whyTable   = "it is read as a table"
	whyLayout  = "its layout does not match the pass that reads it"
	whyPairs   = "this pass cannot run inside the pairs' loop"
	whyMask    = "several passes must agree on the condition"
)

// cutter divides the graph into segments of at most the node budget. A kernel
// fuses only the nodes of one segment.
type cutter struct {
	budget   int
	segments map[*Node]int
	// forced holds nodes that no kernel fuses, with the reason.
	forced map[*Node]string

	order         []*Node
	users         map[*Node]int
	current, size int
}

func newCutter(budget int, results []*Node) *cutter {
	c := &cutter{budget: budget, segments: map[*Node]int{}, forced: map[*Node]string{}, users: map[*Node]int{}}
	for _, n := range results {
		if c.size > budget/2 {
			c.current, c.size = c.current+1, 0
		}
		c.place(n)
	}
	c.limitStencils()
	return c
}

func (c *cutter) place(n *Node) {
	if _, placed := c.segments[n]; placed {
		return
	}
	for _, in := range n.in {
		c.users[in]++
		c.place(in)
	}
	if n.fn != nil {
		size := n.fn.size()
		if c.size > 0 && c.size+size > c.budget {
			c.current, c.size = c.current+1, 0
		}
		c.size += size
	}
	c.segments[n] = c.current
	c.order = append(c.order, n)
}

// size counts the operations of fn.
func (fn *Fn) size() int {
	size := 0
	for i := range fn.f.Nodes {
		if !fn.f.Nodes[i].Op.IsLeaf() {
			size++
		}
	}
	return max(size, 1)
}

func (c *cutter) limitStencils() {
	depth := map[*Node]int{} // of the stencils that would be fused into a node
	for _, n := range c.order {
		for k, in := range n.in {
			isTable := n.fn != nil && k >= n.operands
			isShifted := n.op == opView && c.users[in] > 1 || isTable
			switch {
			case n.op == opSink || c.forced[in] != "":
			case !isShifted || in.op == opSource:
				depth[n] = max(depth[n], depth[in])
			case depth[in] >= maxStencils || isTable && n.fn.gathers > maxTaps && in.fn != nil:
				c.forced[in] = whyStencil
			default:
				depth[n] = max(depth[n], depth[in]+1)
			}
		}
	}
}
