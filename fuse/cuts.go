package fuse

import (
	"cmp"
	"slices"
)

// Where fusion must stop, whatever the kernel. The decisions are made on the
// graph before anything is inlined, so that every kernel agrees on them.

const (
	// maxStencils is how many steps that read a computed array at several offsets are fused. Each multiplies the work.
	maxStencils = 2
	// maxTableReads is how many reads of one expression can each recompute a table.
	maxTableReads = 16
	// maxForks is how many steps in a row can each feed several kernels, all of which compute
	// them anew. Without a bound, a chain with a reduction in each step takes quadratic time.
	maxForks = 8
	// maxSmallForks is that bound for up to smallLen elements, which cost less to store than to compute.
	maxSmallForks = 2
	smallLen      = 1 << 17
	// maxAwaitedTurns is the most loop turns at a point of a leaf that later leaves wait for.
	maxAwaitedTurns = 64
	// Up to maxStoredSums of a Pairs are stored, to be read again, if each has more than cheapDepth terms.
	maxStoredSums, cheapDepth = 1 << 27, 8
)

// The reasons for materialising a node.
const (
	whyBudget  = "the kernel would pass the node budget"
	whyBuffers = "the kernel would pass the limit on buffers"
	whyStencil = "it is read at several offsets"
	whyRepeats = "each element is read many times"
	whyTable   = "it is read as a table"
	whyLayout  = "its layout does not match the pass that reads it"
	whyPairs   = "this pass cannot run inside the pairs' loop"
	whyMask    = "several passes must agree on the condition"
	whyLoops   = "later leaves would wait for its loops"
	whyTwice   = "a later pass would add up the pairs again"
	whyForks   = "many passes would compute it again"
)

// cuts divides the graph into segments of at most the node budget. A kernel
// fuses only the nodes of one segment.
type cuts struct {
	// order holds each node after its inputs.
	order []*Node
	notes map[*Node]*nodeNotes
	// forced holds nodes that no kernel fuses, with the reason.
	forced map[*Node]string

	budget        int
	segment, size int // of the segment that is being filled
}

type nodeNotes struct {
	segment, users int
	// reader stands for the kernels that compute the node. It is the node itself where their ways part.
	reader           *Node
	isFork, isResult bool
	// stencils and forks count those in a row that would be fused into the node.
	stencils, forks int
	// turns is the most loop turns along one way into the node.
	turns int
	// pairs is the Pairs whose sums the node maps, and reduced one that it needs a reduction of.
	pairs, reduced *Node
}

// noSegment is that of the nodes that planning adds.
const noSegment = -1

func newCuts(budget int, results []*Node) *cuts {
	c := &cuts{budget: budget, notes: map[*Node]*nodeNotes{}, forced: map[*Node]string{}}
	var together []*Node
	for _, n := range results {
		if c.size > budget/2 {
			c.segment, c.size = c.segment+1, 0
		}
		notes := c.place(n)
		if together != nil && !c.mayShareAKernel(together, n) {
			together = nil
		}
		together = append(together, n)
		notes.reader, notes.isResult = together[0], true
	}
	c.findForks()
	for _, n := range c.order {
		c.sumPairsOnce(n)
		if n.op != opSink {
			c.limitStencils(n)
			c.limitForks(n)
		}
	}
	return c
}

// mayShareAKernel reports whether a result is likely to be stored beside some others, as the variables of a loop are.
// What only they read is then computed once.
func (c *cuts) mayShareAKernel(others []*Node, n *Node) bool {
	const most = 8
	first := others[0]
	areMaps := first.op != opSink && n.op != opSink && first.op != opPack && n.op != opPack
	return areMaps && len(others) < most && first.Len == n.Len && c.segmentOf(first) == c.segmentOf(n)
}

func (c *cuts) segmentOf(n *Node) int {
	if notes := c.notes[n]; notes != nil {
		return notes.segment
	}
	return noSegment
}

// hasOneUse reports whether n is the input of one node, and no result.
func (c *cuts) hasOneUse(n *Node) bool {
	notes := c.notes[n]
	return notes != nil && notes.users == 1 && !notes.isResult
}

// isOnlyAResult reports whether n is the input of no node.
func (c *cuts) isOnlyAResult(n *Node) bool {
	notes := c.notes[n]
	return notes != nil && notes.users == 0
}

func (c *cuts) place(n *Node) *nodeNotes {
	if notes := c.notes[n]; notes != nil {
		return notes
	}
	segment := noSegment
	for _, in := range n.in {
		input := c.place(in)
		input.users++
		if !in.isInMemory() && in.op != opScalar {
			segment = max(segment, input.segment)
		}
	}
	if n.fn != nil {
		size := max(n.fn.operations, 1)
		if c.size > 0 && c.size+size > c.budget {
			c.segment, c.size = c.segment+1, 0
		}
		c.size += size
	}
	if n.fn != nil || segment == noSegment { // what computes nothing stays with what it takes
		segment = c.segment
	}
	c.notes[n] = &nodeNotes{segment: segment}
	c.order = append(c.order, n)
	return c.notes[n]
}

func (c *cuts) findForks() {
	for _, n := range slices.Backward(c.order) {
		reader := c.notes[n].reader
		if n.op == opSink {
			reader = n
		}
		for _, in := range n.in {
			switch notes := c.notes[in]; notes.reader {
			case nil, reader:
				notes.reader = reader
			default:
				notes.reader, notes.isFork = in, true
			}
		}
	}
}

func (c *cuts) limitStencils(n *Node) {
	own := c.notes[n]
	for k, in := range n.in {
		input := c.notes[in]
		isTable := n.fn != nil && k >= n.operands
		isShifted := n.op == opView && input.users > 1 || isTable
		switch {
		case c.forced[in] != "":
		case !isShifted || in.op == opSource:
			own.stencils = max(own.stencils, input.stencils)
		case input.stencils >= maxStencils || isTable && n.fn.gathers > maxTableReads && in.fn != nil:
			c.forced[in] = whyStencil
		default:
			own.stencils = max(own.stencils, input.stencils+1)
		}
	}
}

func (c *cuts) limitForks(n *Node) {
	own := c.notes[n]
	for _, in := range n.in {
		if c.forced[in] == "" && !n.isBroadcast() {
			own.forks = max(own.forks, c.notes[in].forks)
		}
	}
	if own.isFork && n.fn != nil {
		own.forks++
	}
	if own.forks >= maxForks || own.isFork && own.forks >= maxSmallForks && !n.Len.Exceeds(smallLen) {
		c.forced[n] = whyForks
	}
}

// sumPairsOnce stores the sums of a Pairs that meet their own reduction, as in a softmax, unless they are
// very many or cheap.
func (c *cuts) sumPairsOnce(n *Node) {
	own := c.notes[n]
	for _, in := range n.in {
		input := c.notes[in]
		own.pairs, own.reduced = cmp.Or(own.pairs, input.pairs), cmp.Or(input.reduced, own.reduced)
	}
	switch sums := own.pairs; {
	case n.op == opPairs:
		own.pairs, own.reduced = n, nil
	case sums == nil:
	case n.op == opSink:
		own.pairs, own.reduced = nil, sums
	case sums == own.reduced && sums.depth.Exceeds(cheapDepth) && !sums.Len.Exceeds(maxStoredSums):
		c.forced[sums] = whyTwice
	}
}

// limitWaits keeps long loops out of a scan in one pass. Each of its leaves waits for those before
// it, and computes again any that is late.
func (c *cuts) limitWaits() {
	for _, n := range c.order {
		own := c.notes[n]
		for k, in := range n.in {
			turns := c.notes[in].turns
			isAwaited := n.trail > 0 && k < n.operands
			switch {
			case c.forced[in] != "" || in.op == opSink:
			case isAwaited && turns > maxAwaitedTurns:
				c.forced[in] = whyLoops
			default:
				own.turns = max(own.turns, turns)
			}
		}
		if n.fn != nil {
			own.turns += n.fn.turns
		}
	}
}
