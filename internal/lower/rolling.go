package lower

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
)

// rolls reports whether s reduces the windows of a flow, each of which has Items elements.
func (s *step) rolls() bool { return s.Op == graph.Reduce && s.Is(graph.Slides) }

// roll is reduce for such a step. A loop moves on by whole periods, and computes again the windows since the
// last of those. So each window has the same place in its period, and the same bits, wherever chunks end.
func (o *operation) roll(a aggregate) array {
	extra, given := slot.Const(o.Items-1), slot.Zero
	if o.carry != nil {
		given = o.l.slot(o.carry.seen)
	}
	period := slot.Const(fuse.RollPeriod(o.Items))
	again := given.Mod(period)
	s := o.elementSupply(again.Plus(extra))
	windows := s.rows.Minus(extra).Max(slot.Zero)
	again = again.Min(windows)
	fresh := windows.Minus(again)
	o.take(0, s, windows.Over(period).Times(period))
	o.endsIf(s.ended)
	if o.carry != nil {
		o.l.set(o.carry.seen, given.Plus(fresh))
	}

	n := knownCount(o.g, slot.Const(o.Items))
	var parts []*fuse.Node
	for start := slot.Zero; parts == nil || start.Less(windows); start = start.Plus(slot.Const(defaultMaxRows)) {
		count := windows.Minus(start).Min(slot.Const(defaultMaxRows))
		line := s.slice(o.g, start, count.Plus(extra).Times(count.Any()))
		parts = append(parts, a.finished(a.update(columns{chunk: chunk{in: []array{line}}, width: o.Items}), n))
	}
	return array{o.resultParts(o.g.Concat(parts...)), windows, slot.One}.slice(o.g, again, fresh)
}
