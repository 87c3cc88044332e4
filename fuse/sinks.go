package fuse

import "slices"

// A sink that summarises gives one summary for each leaf. Where a row has several,
// they are the input of another sink, and so on until one is left.

func (p *planner) sinkHome(n *Node) home {
	switch n.sink {
	case Fold:
		return p.fold(n)
	case Scan:
		return p.scan(n)
	case Tally:
		return p.tally(n)
	case Best:
		return p.best(n)
	}
	t, d := p.sinkTask(n, n.sink, whole(n))
	t.sink.Order = n.flag
	return p.homes[p.writeAll(n, t, d, n.cols)]
}

func whole(n *Node) piece { return piece{0, n.rows * n.cols, n.cols} }

// sinkTask makes a task for a part of the domain of n, and chooses its leaf.
func (p *planner) sinkTask(n *Node, kind SinkKind, part piece) (*task, *draft) {
	t := p.newTask(kind, n, part)
	t.sink.Words, t.items, t.merges = len(n.Types), n.items, t.segment < 0
	d := p.trial(t)
	t.leaf = t.cols
	if n.sink != Sort && n.sink != Compact {
		t.leaf = p.limits.Leaf(Shape{
			Sink: n.sink, Rows: t.rows, Cols: t.cols, Depth: d.depth, Items: n.items,
			Across: d.across(), Commutes: n.reducer == nil || n.reducer.Commutes, Turns: d.kernel.Turns,
		})
	}
	return t, d
}

func (t *task) leaves() int { return ceilDiv(t.cols, t.leaf) }

// writeAll files t, which writes the given number of items for each row, and returns a node for them.
func (p *planner) writeAll(n *Node, t *task, d *draft, items int) *Node {
	node, h := p.stored(t.rows*items, n.Types)
	t.write = Write{Buffer: h.buffer, Row: items * h.stride}
	p.add(t, d)
	return node
}

func (p *planner) fold(n *Node) home {
	pieces := []piece{whole(n)}
	if n.rows == 1 {
		pieces = p.commonPieces(n.cols, n.in[:n.operands])
	}
	states, h := p.stored(0, n.Types)
	for _, part := range pieces {
		t, d := p.sinkTask(n, Fold, part)
		t.write = Write{Buffer: h.buffer, Offset: states.Len * h.stride, Row: t.leaves() * h.stride}
		states.Len += t.rows * t.leaves()
		p.add(t, d)
	}
	p.out.Buffers[h.buffer].Words = states.Len * h.stride
	if states.Len == n.rows {
		return h
	}
	return p.fold(p.graph.Fold(n.reducer.merging(), n.rows, states.Len/n.rows, 1, withExtras(states, n)...))
}

func withExtras(states, n *Node) []*Node { return slices.Concat([]*Node{states}, n.in[n.operands:]) }

// scan starts each leaf from the scan of the totals of the leaves before it.
func (p *planner) scan(n *Node) home {
	t, d := p.sinkTask(n, Scan, whole(n))
	t.sink.Exclusive = n.flag
	if t.leaves() > 1 {
		state := &Node{Types: n.reducer.Merge.types}
		summing, sumDraft := p.sinkTask(n, Fold, whole(n))
		summing.leaf, summing.sink.Words = t.leaf, len(state.Types)
		totals := p.writeAll(state, summing, sumDraft, t.leaves())

		carries := p.graph.Scan(n.reducer.merging(), len(state.Types), 1, withExtras(totals, n)...)
		carries.flag = true
		t.sink.Carried, t.carries = true, Write{Buffer: p.scan(carries).buffer}
	}
	return p.homes[p.writeAll(n, t, d, n.cols)]
}

func (p *planner) tally(n *Node) home {
	t, d := p.sinkTask(n, Tally, whole(n))
	t.sink.Signed = n.flag
	leaves := t.leaves()
	tables := p.writeAll(n, t, d, leaves*n.items)
	if leaves == 1 {
		return p.homes[tables]
	}
	g, cells := &p.graph, n.rows*n.items
	byLeaf := g.Transpose(tables, n.rows, leaves*n.items)
	sums := g.Fold(n.reducer.merging(), cells, leaves, 1, g.Transpose(byLeaf, leaves, cells))
	return p.homeOf(g.Transpose(sums, n.items, n.rows), "")
}

func (p *planner) best(n *Node) home {
	t, d := p.sinkTask(n, Best, whole(n))
	candidates := t.leaves() * n.items
	winners := p.writeAll(n, t, d, candidates)
	if t.leaves() == 1 {
		return p.homes[winners]
	}
	return p.best(p.graph.Best(n.rows, candidates, n.items, winners))
}
