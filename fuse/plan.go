package fuse

import (
	"encoding/binary"

	"github.com/millrace-go/millrace/internal/cache"
)

// Plan is the passes that compute some nodes. It is immutable, and names sources
// and scalars by their position among the leaves that [Graph.Plan] returns.
type Plan struct {
	Buffers []Buffer
	Passes  []Pass
	// Results holds the buffer of each node that was asked for. No two are the same, and none is a source.
	Results []int
}

// Buffer is an array of words.
type Buffer struct {
	Words int
	// Leaf is the source that the buffer stands for, or -1 if passes write it.
	Leaf int
	// Readers counts the passes that read it, and LastUse is the last that reads or writes it.
	Readers, LastUse int
}

// Pass is a kernel with its domain and its data.
type Pass struct {
	Kernel *Kernel
	// These are as in a backend's window, for the whole domain.
	Rows, Cols, Leaf, Depth, DepthLeaf, Items int

	Reads   []Read   // for each of the kernel's buffers
	Inputs  []Access // for each of its inputs
	Writes  []Write  // for each of its sinks
	Carries Write

	// Merges says that the pass only combines or finishes the results of a reduction.
	Merges bool
	// Why says why the pass stores what could have been fused, if it does.
	Why string
}

// Read is a buffer that a pass reads.
type Read struct {
	Buffer int
	// A table is read anywhere in Words words from Offset. For the buffer of loads, Words is 0.
	Offset, Words int
}

// Access is the address of a Load, the number of an Index, or the value of a Uniform.
type Access struct {
	Offset, Row, Col, Depth int
	// Leaf is the scalar of which a Uniform is word number Offset. If it is -1, Offset is the value.
	Leaf int
}

// Write says where a sink's items go: those of a row start at Offset + row*Row + depthLeaf*Depth.
type Write struct{ Buffer, Offset, Row, Depth int }

// plans is bounded by the size of its kernels, to some tens of megabytes.
var plans = cache.New[*Plan](1 << 18)

// Plan returns the plan for some nodes, none of them empty, and the sources and
// scalars that it names. Those are valid until the next call.
func (g *Graph) Plan(limits *Limits, results ...*Node) (plan *Plan, leaves []*Node) {
	g.visit = int(definitions.Add(1))
	g.leaves = g.leaves[:0]
	g.key = append(g.key[:0], limits.Name...)
	g.write(limits.Buffers, limits.Nodes)
	count := 0
	for _, n := range results {
		g.describe(n, &count)
		g.write(endOfResult, n.number)
	}
	plan, ok := plans.GetBytes(g.key)
	if !ok {
		plan = newPlanner(limits, g.leaves).plan(results)
		plans.Put(string(g.key), plan, plan.weight()+len(g.key)/32)
	}
	return plan, g.leaves
}

// These marks in a key are no op.
const (
	endOfResult = 100 + iota
	flagged
)

// describe adds the structure of n to the key, and numbers its nodes in that order.
func (g *Graph) describe(n *Node, count *int) {
	if n.visit == g.visit {
		return
	}
	for _, in := range n.in {
		g.describe(in, count)
	}
	n.visit, n.number = g.visit, *count
	*count++

	g.write(int(n.op), n.Len, len(n.in), len(n.Types))
	for _, in := range n.in {
		g.write(in.number)
	}
	if n.op == opSource || n.op == opScalar {
		g.leaves = append(g.leaves, n)
		for _, t := range n.Types {
			g.write(int(t))
		}
		return
	}
	g.write(int(n.definition()), int(n.sink), n.operands, n.rows, n.cols, n.items)
	g.write(n.offset, n.rowStride, n.colStride, n.depth, n.depthLeaf)
	for _, w := range n.walks {
		g.write(w.Row, w.Col, w.Depth)
	}
	if n.flag {
		g.write(flagged)
	}
}

func (g *Graph) write(numbers ...int) {
	for _, n := range numbers {
		if uint(n) < 0x80 {
			g.key = append(g.key, byte(n))
		} else {
			g.key = binary.AppendUvarint(g.key, uint64(n))
		}
	}
}

func (p *Plan) weight() int {
	const perPlan, perPass = 128, 32
	weight := perPlan
	for i := range p.Passes {
		weight += perPass + len(p.Passes[i].Kernel.Body.Nodes)
	}
	return weight
}

// countUses fills in when each buffer is needed.
func (p *Plan) countUses() {
	for k := range p.Passes {
		pass := &p.Passes[k]
		read := map[int]bool{}
		for _, r := range pass.Reads {
			read[r.Buffer] = true
		}
		if pass.Kernel.Sinks[0].Carried {
			read[pass.Carries.Buffer] = true
		}
		for buffer := range read {
			p.Buffers[buffer].Readers++
			p.Buffers[buffer].LastUse = k
		}
		for _, w := range pass.Writes {
			p.Buffers[w.Buffer].LastUse = k
		}
	}
}

// Leaves is the number of leaves in a row.
func (p *Pass) Leaves() int { return ceilDiv(p.Cols, p.Leaf) }

// ItemsFor returns how many items a sink writes for the first cols columns of a row.
func (p *Pass) ItemsFor(s *Sink, cols int) int {
	switch s.Kind {
	case Fold:
		return ceilDiv(cols, p.Leaf)
	case Tally, Best:
		return ceilDiv(cols, p.Leaf) * p.Items
	}
	return cols
}
