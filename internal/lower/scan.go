package lower

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
)

// A scan folds each leaf, scans those totals, and then scans each leaf from its carry. The totals
// are the items of the next level, and so on. Leaves lie at fixed positions and their schedule does
// not depend on the length, so a running result has the same bits however much follows it, and
// wherever chunks end. A loop carries, for each level, the items of the leaf that is not yet full.

// scanLevels is enough for any length, with leaves of 64 items or more.
const scanLevels = 11

// The lengths that schedules are chosen for: of the elements, and of totals.
const (
	scannedElements = 1 << 28
	scannedTotals   = 1 << 14
)

// scanner is one scan.
type scanner struct {
	l *lowering
	// arguments are those of the reducer.
	arguments []*fuse.Node
	// pending is nil if the scan starts and ends with the items that it is given.
	pending []queue
}

func (o *operation) scan(c chunk) array {
	var pending []queue
	if o.carry != nil {
		pending = o.carry.pending
	}
	return matrixOf(o.g, o.asElements(o.runningOp(o.opKey(), o.operands(c.in[0]), pending)), c.rows(), slot.One)
}

// runningOp returns the running value of the user's op, as it is carried. The operands are the columns of items.
func (o *operation) runningOp(key opKey, items array, pending []queue) *fuse.Node {
	r, values := o.l.opReducer(key), len(key.valueTypes())
	if r.Faults {
		values = len(r.Identity)
	}
	s := scanner{l: o.l, arguments: o.opArguments(), pending: pending}
	return o.carriedValues(s.level(0, r, items, items.rows, fuse.Running{Values: values}))
}

// level returns the running states at some items. Those past the first few that are final are
// totals of leaves that are not full, which later turns give again.
func (s scanner) level(level int, r *fuse.Reducer, items array, final slot.Int, want fuse.Running) *fuse.Node {
	l := s.l
	if items.rows.Is(slot.Zero) {
		return fuse.Empty(r.State()[:want.Values])
	}
	whole := fuse.Extent{Rows: slot.One, Cols: slot.Const(scannedElements)}
	if level > 0 {
		whole.Cols = slot.Const(scannedTotals)
	}
	leaf := l.limits.Leaf(fuse.Shape{Sink: fuse.Scan, Rows: 1, Cols: whole.Cols.Fix(), Commutes: r.Commutes})

	all, fullLeaves := items, slot.Zero
	needsCarries := items.rows.Exceeds(leaf)
	if s.pending != nil {
		q := s.pending[level]
		all = l.behind(q, items)
		fullLeaves = l.slot(q.rows).Plus(final).Over(slot.Const(leaf))
		needsCarries = l.slot(q.dropped).Plus(all.rows).Exceeds(leaf - 1)
		l.advance(q, items.head(l.g, final), fullLeaves.Scaled(leaf))
	}

	domain := fuse.Domain{Rows: slot.One, Cols: all.rows, Whole: whole}
	e := fuse.Elements{Operands: all.parts, Arguments: s.arguments}
	if needsCarries {
		totals := flowOf(l.g.FoldLeaves(r, domain, leaf, e))
		before := fuse.Running{Values: len(r.Identity), Exclusive: true}
		want.Carries = s.level(level+1, r.Merging(), totals, fullLeaves, before)
	}
	running := l.g.ScanLeaves(r, domain, leaf, e, want)
	return l.g.Slice(running, all.rows.Minus(items.rows), items.rows)
}
