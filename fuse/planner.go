package fuse

import (
	"context"

	"github.com/millrace-go/millrace/fuse/slot"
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
	sources map[int]int   // the buffer of each register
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
	// onlyWriter is the task that fills it, unless several do. Tasks read it so many times.
	onlyWriter *task
	reads      int
}

// task is one sink on one domain.
type task struct {
	Domain
	standing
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
	p.sources = map[int]int{}
	p.cuts = newCuts(limits.Nodes, results)
	if err := verifyNodes(p.cuts.order); err != nil {
		return nil, err
	}
	p.shareMasks(results)
	p.limitShifts()
	p.cuts.limitWaits()
	p.splitScans(results)
	p.placeResults(results)
	p.findStages()
	p.emitAll(p.groups())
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
		if buffer.Register != Written || claimed[h.buffer] || !buffer.Words.Is(n.Len.Scaled(n.width())) {
			h = p.secondCopy(n)
		}
		claimed[h.buffer] = true
		p.plan.Results = append(p.plan.Results, h.buffer)
	}
}

func (p *planner) secondCopy(n *Node) home {
	switch {
	case n.IsCompact():
		return p.sinkHome(n)
	case n.op == opPack:
		return p.packedHome(n)
	}
	return p.materialise(n, "")
}

func (p *planner) newTask(kind SinkKind, n *Node, part piece) *task {
	segment := p.cuts.segmentOf(n)
	return &task{Domain: part.domain(), sink: Sink{Kind: kind}, node: n, start: part.start, segment: segment}
}

// draftAlone drafts t by itself, to learn what it reads and costs.
func (p *planner) draftAlone(t *task) *draft {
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
		p.buffers[buffer].reads++
		if onlyFinishes = onlyFinishes && p.buffers[buffer].isSummary; onlyFinishes {
			longest = longest.Max(in.node.Len)
		}
	}
	if t.sink.Carried {
		t.level = max(t.level, p.buffers[t.carries.Buffer].level)
		p.buffers[t.carries.Buffer].reads++
	}
	t.merges = t.merges || onlyFinishes && !longest.Less(t.points())

	t.standing = p.standingOf(t, d)

	written := &p.buffers[t.write.Buffer]
	if written.onlyWriter = t; written.level > 0 {
		written.onlyWriter = nil
	}
	written.isSummary = t.merges || t.sink.Kind == Fold || t.sink.Kind.hasItems()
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
