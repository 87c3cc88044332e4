package fuse

import (
	"cmp"
	"slices"

	"github.com/millrace-go/millrace/fuse/slot"
)

// maxSinks bounds the state that a kernel holds in registers.
const maxSinks = 32

// groupKey is what tasks must agree in to share a kernel.
type groupKey struct {
	rows, cols, depth slot.Int
	level, segment    int
	mask              *Node // of a compaction
	scan              *Node // whose columns are written
	keys              *Node // of tallies, which also have the same items and leaf
	items             int
	leaf              slot.Int
	alone             *task
	// These are zero for a task that is no stage.
	relay relayKey
	stage int
	span  Span
}

func (p *planner) groupKeyOf(t *task) groupKey {
	key := groupKey{rows: t.Rows, cols: t.Cols, depth: t.depth, level: t.level, segment: t.segment}
	if t.relay != (relayKey{}) {
		key.relay, key.stage, key.span = t.relay, t.stage, t.span
	}
	switch kind := t.sink.Kind; {
	case kind == Compact && p.cuts.forced[t.node.in[0]] == "":
		return groupKey{mask: t.node.in[0]}
	case kind == Compact:
		key.mask = t.node.in[0]
	case kind == Scan:
		key.scan = t.node
	case kind == Tally && p.limits.SharesTallies && t.Rows == slot.One:
		key.keys, key.items, key.leaf = t.node.in[0], t.items, t.leaf
	case t.sink.Span == Joined:
		key.alone = t
	case kind == Store && t.node.splitsDepth(), kind == Fold && t.node.leaf > 0, kind != Store && kind != Fold:
		key.alone = t
	}
	return key
}

// groups returns the tasks of each pass, in an order in which they can run.
func (p *planner) groups() [][]*task {
	var groups [][]*task
	open := map[groupKey][]int{}
	for _, t := range p.tasks {
		key := p.groupKeyOf(t)
		at := slices.IndexFunc(open[key], func(g int) bool { return p.mayJoin(groups[g], t) })
		if at < 0 {
			const worthTrying = 4
			open[key] = append([]int{len(groups)}, open[key][:min(len(open[key]), worthTrying)]...)
			groups, at = append(groups, nil), 0
		}
		groups[open[key][at]] = append(groups[open[key][at]], t)
	}
	// Nothing reads a compaction, so it can wait for the last of its columns.
	level := func(group []*task) int {
		return slices.MaxFunc(group, func(a, b *task) int { return cmp.Compare(a.level, b.level) }).level
	}
	slices.SortStableFunc(groups, func(a, b []*task) int {
		return cmp.Or(cmp.Compare(level(a), level(b)), cmp.Compare(a[0].stage, b[0].stage))
	})
	return groups
}

func (p *planner) mayJoin(group []*task, t *task) bool {
	if t.sink.Kind == Compact {
		return len(group) < p.maxColumns()
	}
	for _, other := range group {
		bothFold := t.sink.Kind == Fold && other.sink.Kind == Fold
		packsBesideFold := t.sink.Kind != other.sink.Kind && t.sink.Bytes+other.sink.Bytes > 0
		if other.write.Buffer == t.write.Buffer || bothFold && t.leaf != other.leaf || packsBesideFold {
			return false
		}
	}
	return len(group) < min(maxSinks, p.limits.Buffers-1)
}
