package fuse

import "github.com/millrace-go/millrace/wgsl/ir"

// planner makes a task for each sink that the results need, and then groups the tasks into passes.
type planner struct {
	*cutter
	limits *Limits
	graph  Graph // for the nodes that planning adds
	leaves map[*Node]int
	pieces map[*Node][]piece

	out    Plan
	homes  map[*Node]home
	levels []int // for each buffer, how many passes in a row it takes to fill it
	widths []int // for each buffer, the words in an element
	// summaries marks the buffers that hold what a reduction has given.
	summaries map[int]bool
	tasks     []*task
}

// home is where a node is stored: word w of element i is at offset + i*stride + w.
type home struct{ buffer, offset, stride int }

// task is one sink on one domain.
type task struct {
	domain
	sink Sink
	// node is what is stored, or the sink node whose inputs are read.
	node *Node
	// start is the element of the inputs at the first point.
	start   int
	segment int

	leaf, items    int
	write, carries Write
	level          int
	depth          int // of its term
	merges         bool
	why            string
}

type domain struct{ rows, cols int }

func newPlanner(limits *Limits, leaves []*Node) *planner {
	p := &planner{limits: limits, leaves: map[*Node]int{}, pieces: map[*Node][]piece{}, homes: map[*Node]home{}, summaries: map[int]bool{}}
	for k, n := range leaves {
		p.leaves[n] = k
	}
	return p
}

func (p *planner) plan(results []*Node) *Plan {
	p.cutter = newCutter(p.limits.Nodes, results)
	p.shareMasks(results)
	claimed := map[int]bool{}
	for _, n := range results {
		h := p.homeOf(n, "")
		buffer := p.out.Buffers[h.buffer]
		if buffer.Leaf >= 0 || claimed[h.buffer] || buffer.Words != n.Len*len(n.Types) {
			h = p.again(n)
		}
		claimed[h.buffer] = true
		p.out.Results = append(p.out.Results, h.buffer)
	}
	for _, group := range p.groups() {
		p.emit(group)
	}
	p.out.countUses()
	return &p.out
}

// again plans a second copy of n.
func (p *planner) again(n *Node) home {
	if n.IsCompact() {
		return p.sinkHome(n)
	}
	return p.store(n, "")
}

func (p *planner) newBuffer(n, words int) home {
	p.out.Buffers = append(p.out.Buffers, Buffer{Words: n * words, Leaf: -1})
	p.levels, p.widths = append(p.levels, 0), append(p.widths, words)
	return home{buffer: len(p.levels) - 1, stride: words}
}

// stored returns a node for elements that tasks are about to write.
func (p *planner) stored(n int, types []ir.Type) (*Node, home) {
	node := &Node{Len: n, Types: types}
	p.homes[node] = p.newBuffer(n, len(types))
	return node, p.homes[node]
}

// homeOf returns where n lies, and plans to put it there if it is not yet stored.
func (p *planner) homeOf(n *Node, why string) home {
	h, known := p.homes[n]
	switch {
	case known:
		return h
	case n.op == opSource:
		h = p.newBuffer(n.Len, len(n.Types))
		p.out.Buffers[h.buffer].Leaf = p.leaves[n]
	case n.op == opSink:
		h = p.sinkHome(n)
	case n.isLinearView() && (n.in[0].op == opSource || n.in[0].op == opSink) && n.colStride > 0:
		h = p.homeOf(n.in[0], why)
		h = home{h.buffer, h.offset + n.offset*h.stride, n.colStride * h.stride}
	default:
		h = p.store(n, why)
	}
	p.homes[n] = h
	return h
}

// store plans to write n to a new buffer.
func (p *planner) store(n *Node, why string) home {
	h := p.newBuffer(n.Len, len(n.Types))
	pieces := p.allPiecesOf(n)
	if n.op == opPairs {
		pieces = []piece{{0, n.rows * n.cols, n.cols}}
	}
	for _, part := range pieces {
		t := p.newTask(Store, n, part)
		t.sink.Words, t.why = h.stride, why
		t.write = Write{Buffer: h.buffer, Offset: part.start * h.stride, Row: t.cols * h.stride, Depth: part.len * h.stride}
		p.add(t, p.trial(t))
	}
	return h
}

func (p *planner) newTask(kind SinkKind, n *Node, part piece) *task {
	t := &task{sink: Sink{Kind: kind}, node: n, start: part.start, segment: p.segmentOf(n)}
	t.rows, t.cols = part.dims()
	return t
}

// segmentOf returns -1 for a node that planning has added.
func (p *planner) segmentOf(n *Node) int {
	if segment, ok := p.segments[n]; ok {
		return segment
	}
	return -1
}

// trial lowers t by itself, to learn what it reads and costs.
func (p *planner) trial(t *task) *draft {
	d := p.lower([]*task{t})
	t.depth = d.depth
	return d
}

// add files t after the tasks that fill what it reads.
func (p *planner) add(t *task, d *draft) {
	needs := func(buffer int) { t.level = max(t.level, p.levels[buffer]) }
	finishes, longest := t.sink.Kind == Store, 0
	for _, in := range d.reads() {
		buffer := p.homeOf(in.node, d.why[in.node]).buffer
		needs(buffer)
		finishes, longest = finishes && p.summaries[buffer], max(longest, in.node.Len)
	}
	t.merges = t.merges || finishes && t.rows*t.cols <= max(longest, 1)
	p.summaries[t.write.Buffer] = t.merges || t.sink.Kind == Fold || t.sink.Kind == Tally || t.sink.Kind == Best
	if t.sink.Carried {
		needs(t.carries.Buffer)
	}
	p.levels[t.write.Buffer] = max(p.levels[t.write.Buffer], t.level+1)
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
		if count > p.maxColumns() || count > 1 && p.current > 0 {
			p.forced[mask] = whyMask
		}
	}
}
