package fuse

import (
	"cmp"
	"slices"
)

// maxSinks bounds the state that a kernel holds in registers.
const maxSinks = 32

// kinship is what tasks must agree in to share a kernel.
type kinship struct {
	domain
	level, segment, depth int
	mask                  *Node // of a compaction
	alone                 *task
}

func (p *planner) kinshipOf(t *task) kinship {
	k := kinship{domain: t.domain, level: t.level, segment: t.segment, depth: t.depth}
	switch kind := t.sink.Kind; {
	case kind == Compact && p.forced[t.node.in[0]] == "":
		return kinship{mask: t.node.in[0]}
	case kind == Compact:
		k.mask = t.node.in[0]
	case kind != Store && kind != Fold, t.splitsDepth():
		k.alone = t
	}
	return k
}

func (t *task) splitsDepth() bool { return t.node.op == opPairs && t.node.depth > t.node.depthLeaf }

// groups returns the tasks of each pass, in an order in which they can run.
func (p *planner) groups() [][]*task {
	var groups [][]*task
	open := map[kinship][]int{}
	for _, t := range p.tasks {
		kin := p.kinshipOf(t)
		at := slices.IndexFunc(open[kin], func(g int) bool { return p.mayJoin(groups[g], t) })
		if at < 0 {
			const worthTrying = 4
			open[kin] = append([]int{len(groups)}, open[kin][:min(len(open[kin]), worthTrying)]...)
			groups, at = append(groups, nil), 0
		}
		groups[open[kin][at]] = append(groups[open[kin][at]], t)
	}
	// Nothing reads a compaction, so it can wait for the last of its columns.
	level := func(group []*task) int {
		return slices.MaxFunc(group, func(a, b *task) int { return cmp.Compare(a.level, b.level) }).level
	}
	slices.SortStableFunc(groups, func(a, b []*task) int { return cmp.Compare(level(a), level(b)) })
	return groups
}

func (p *planner) mayJoin(group []*task, t *task) bool {
	if t.sink.Kind == Compact {
		return len(group) < p.maxColumns()
	}
	for _, other := range group {
		if other.write.Buffer == t.write.Buffer || t.leaf != other.leaf && t.sink.Kind == Fold && other.sink.Kind == Fold {
			return false
		}
	}
	return len(group) < min(maxSinks, p.limits.Buffers-1)
}

// emit adds the pass for a group. One that needs too many buffers is split, or has what it reads packed.
func (p *planner) emit(group []*task) {
	d := p.lower(group)
	room := p.limits.Buffers - len(group)
	if sink := group[0].sink; sink.Carried || sink.Kind == Compact {
		room--
	}
	pass := p.bind(d, group, nearby)
	if len(pass.Reads) > room && len(group) > 1 && group[0].sink.Kind != Compact {
		group[len(group)/2].why = whyBuffers
		p.emit(group[:len(group)/2])
		p.emit(group[len(group)/2:])
		return
	}
	for len(pass.Reads) > room {
		if !p.pack(d) {
			pass = p.bind(d, group, anywhere)
			break
		}
		pass = p.bind(d, group, nearby)
	}
	p.out.Passes = append(p.out.Passes, pass)
}
