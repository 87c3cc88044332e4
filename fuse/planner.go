package fuse

import (
	"context"

	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// planner makes a task for each sink that the results need, and then groups the tasks into passes.
type planner struct {
	ctx    context.Context
	limits *Limits
	cuts   *cuts
	graph  *Graph
	pieces map[*Node][]piece

	plan    Plan
	kernels map[string]*Kernel // by their keys
	homes   map[*Node]home
	buffers []bufferNotes // for each of the plan's
	tasks   []*task
}

// bufferNotes is what planning knows of a buffer beyond the plan.
type bufferNotes struct {
	// level is how many passes in a row it takes to fill it.
	level int
	// width is the number of words in an element.
	width int
	// isSummary says that it holds what a reduction has given.
	isSummary bool
}

// home is where a node is stored: word w of element i is at offset + i*stride + w.
type home struct {
	buffer int
	offset slot.Int
	stride int
}

// task is one sink on one domain.
type task struct {
	Domain
	sink Sink
	// node is what is stored, or the sink node whose inputs are read.
	node *Node
	// finish, if not nil, is the map that a Fold writes in place of its state.
	finish *Node
	// start is the element of the inputs at the first point.
	start   slot.Int
	segment int

	leaf           slot.Int
	items          int
	write, carries Write[slot.Int]
	level          int
	depth          slot.Int // of its term
	merges         bool
	why            string
}

// NewPlan returns the plan for some nodes of g, none of them empty. It verifies
// what it is given and what it makes, so a fault in planning is an error and no wrong result.
func NewPlan(ctx context.Context, g *Graph, limits *Limits, results []*Node) (*Plan, error) {
	p := &planner{ctx: ctx, limits: limits, graph: g}
	p.pieces, p.homes, p.kernels = map[*Node][]piece{}, map[*Node]home{}, map[string]*Kernel{}
	p.cuts = newCuts(limits.Nodes, results)
	if err := verifyNodes(p.cuts.order); err != nil {
		return nil, err
	}
	p.shareMasks(results)
	p.placeResults(results)
	for _, group := range p.groups() {
		if ctx.Err() == nil {
			p.emit(group)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	plan := p.plan
	plan.countUses()
	plan.compactLists()
	return &plan, Verify(&plan, limits)
}

// placeResults gives each result a buffer that holds just that.
func (p *planner) placeResults(results []*Node) {
	claimed := map[int]bool{}
	for _, n := range results {
		h := p.homeOf(n, "")
		buffer := p.plan.Buffers[h.buffer]
		if buffer.Register != Written || claimed[h.buffer] || !buffer.Words.Is(n.Len.Scaled(len(n.Types))) {
			h = p.secondCopy(n)
		}
		claimed[h.buffer] = true
		p.plan.Results = append(p.plan.Results, h.buffer)
	}
}

func (p *planner) secondCopy(n *Node) home {
	if n.IsCompact() {
		return p.sinkHome(n)
	}
	return p.materialise(n, "")
}

func (p *planner) newBuffer(n slot.Int, width int) home {
	p.plan.Buffers = append(p.plan.Buffers, Buffer{Words: n.Scaled(width), Register: Written})
	p.buffers = append(p.buffers, bufferNotes{width: width})
	return home{buffer: len(p.buffers) - 1, stride: width}
}

// nodeAt returns a node for n elements that tasks write.
func (p *planner) nodeAt(h home, n slot.Int, types []ir.Type) *Node {
	p.graph.made++
	node := &Node{Len: n, Types: types, attributes: attributes{op: opStored}, id: p.graph.made}
	p.homes[node] = h
	return node
}

// homeOf returns where n lies, and plans to put it there if it is not yet stored.
func (p *planner) homeOf(n *Node, why string) home {
	h, known := p.homes[n]
	switch {
	case known:
		return h
	case n.op == opSource:
		h = p.newBuffer(n.Len, len(n.Types))
		p.plan.Buffers[h.buffer].Register = n.register
	case n.op == opSink:
		h = p.sinkHome(n)
	case p.isFinish(n):
		h = p.fold(n.in[0], n)
	case n.isLinearView() && n.in[0].isInMemory() && n.colStride.Exceeds(0):
		h = p.homeOf(n.in[0], why)
		h = home{h.buffer, h.offset.Plus(n.offset.Scaled(h.stride)), n.colStride.Fix() * h.stride}
	default:
		h = p.materialise(n, why)
	}
	p.homes[n] = h
	return h
}

// materialise plans to write n to a new buffer.
func (p *planner) materialise(n *Node, why string) home {
	h := p.newBuffer(n.Len, len(n.Types))
	pieces := p.allPiecesOf(n)
	if n.op == opPairs {
		pieces = []piece{wholeOf(n)}
	}
	for _, part := range pieces {
		if p.ctx.Err() != nil {
			break
		}
		t := p.newTask(Store, n, part)
		t.sink.Words, t.why = h.stride, why
		t.write = Write[slot.Int]{
			Buffer: h.buffer, Offset: part.start.Scaled(h.stride),
			Row: t.Cols.Scaled(h.stride), Depth: part.len.Scaled(h.stride),
		}
		p.add(t, p.trial(t))
	}
	return h
}

func (p *planner) newTask(kind SinkKind, n *Node, part piece) *task {
	segment := p.cuts.segmentOf(n)
	return &task{Domain: part.domain(), sink: Sink{Kind: kind}, node: n, start: part.start, segment: segment}
}

// trial drafts t by itself, to learn what it reads and costs.
func (p *planner) trial(t *task) *draft {
	d := p.draft([]*task{t})
	t.depth = d.depth
	return d
}

// add files t after the tasks that fill what it reads.
func (p *planner) add(t *task, d *draft) {
	onlyFinishes, longest := t.sink.Kind == Store, slot.One
	for _, in := range d.reads() {
		if p.ctx.Err() != nil {
			return
		}
		buffer := p.homeOf(in.node, d.why[in.node]).buffer
		t.level = max(t.level, p.buffers[buffer].level)
		if onlyFinishes = onlyFinishes && p.buffers[buffer].isSummary; onlyFinishes {
			longest = longest.Max(in.node.Len)
		}
	}
	if t.sink.Carried {
		t.level = max(t.level, p.buffers[t.carries.Buffer].level)
	}
	t.merges = t.merges || onlyFinishes && !longest.Less(t.points())

	written := &p.buffers[t.write.Buffer]
	written.isSummary = t.merges || t.sink.Kind == Fold || t.sink.Kind == Tally || t.sink.Kind == Best
	written.level = max(written.level, t.level+1)
	p.tasks = append(p.tasks, t)
}

// maxColumns is how many compactions share a kernel. Half of its buffers are left for what it reads.
func (p *planner) maxColumns() int { return p.limits.Buffers/2 - 1 }

// shareMasks stores each condition that several kernels would otherwise evaluate, and perhaps round differently.
func (p *planner) shareMasks(results []*Node) {
	columns := map[*Node]int{}
	for _, n := range results {
		if n.IsCompact() {
			columns[n.in[0]]++
		}
	}
	for mask, count := range columns {
		if count > p.maxColumns() || count > 1 && p.cuts.segment > 0 {
			p.cuts.forced[mask] = whyMask
		}
	}
}
