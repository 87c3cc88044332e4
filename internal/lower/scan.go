package lower

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// A scan folds each leaf, scans those totals, and then scans each leaf from its carry. The totals
// are the items of the next level, and so on. Leaves lie at fixed positions and their schedule does
// not depend on the length, so a running result has the same bits however much follows it, and
// wherever chunks end. A loop carries, for each level, the items of the leaf that is not yet full.
//
// A backend that scans in one pass keeps the upper levels itself, as a trail. A loop then carries that.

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
	if o.Is(graph.InRows) {
		return o.scanRows(c.in[0])
	}
	var pending []queue
	if o.carry != nil {
		pending = o.carry.pending
	}
	return matrixOf(o.g, o.asElements(o.runningOp(o.opKey(), o.operands(c.in[0]), pending)), c.rows(), slot.One)
}

func (o *operation) scanRows(x array) array {
	s, key := scanner{l: o.l, arguments: o.opArguments()}, o.opKey()
	r := o.l.opReducer(key)
	running := s.inRows(0, r, o.operands(x), o.fullRows(x.rows), fuse.Running{Values: key.scannedValues(r)})
	return matrixOf(o.g, o.asElements(o.carriedValues(running)), x.rows, x.cols)
}

// scannedValues returns how many values of the states of an op's reducer are of use.
func (k opKey) scannedValues(r *fuse.Reducer) int {
	if r.Faults {
		return len(r.Identity)
	}
	return len(k.valueTypes())
}

// runningOp returns the running value of the user's op, as it is carried. The operands are the columns of items.
func (o *operation) runningOp(key opKey, items array, pending []queue) *fuse.Node {
	s, r := scanner{l: o.l, arguments: o.opArguments(), pending: pending}, o.l.opReducer(key)
	return o.carriedValues(s.running(r, items, key.scannedValues(r)))
}

// running returns the first few values of the running states at the items.
func (s scanner) running(r *fuse.Reducer, items array, values int) *fuse.Node {
	if s.l.limits.Trail > 0 {
		return s.inOnePass(r, items, values)
	}
	return s.level(0, r, items, items.rows, fuse.Running{Values: values})
}

// schedule returns the domain that a level is scheduled for, and its leaf.
func (s scanner) schedule(level int, r *fuse.Reducer) (whole fuse.Extent, leaf int) {
	shape := fuse.Shape{
		Sink: fuse.Scan, Rows: 1, Cols: scannedElements, Items: ir.Words(r.State()), Commutes: r.Commutes,
	}
	if level > 0 {
		shape.Cols = scannedTotals
	}
	return fuse.Extent{Rows: slot.One, Cols: slot.Const(shape.Cols)}, s.l.limits.Leaf(shape)
}

// inOnePass returns some values of the running states at the items.
func (s scanner) inOnePass(r *fuse.Reducer, items array, values int) *fuse.Node {
	l := s.l
	if items.rows.Is(slot.Zero) {
		return fuse.Empty(r.State()[:values])
	}
	whole, leaf := s.schedule(0, r)
	over := func(a array) (fuse.Domain, fuse.Elements) {
		domain := fuse.Domain{Rows: slot.One, Cols: a.rows, Whole: whole}
		return domain, fuse.Elements{Operands: a.parts, Arguments: s.arguments}
	}
	all, from := items, fuse.Trail{States: l.limits.Trail}
	if s.pending != nil {
		q, register := s.pending[0], s.pending[1].registers[0]
		all = l.behind(q, items)
		if from.Leaves = l.slot(q.dropped).Over(slot.Const(leaf)); from.Leaves.Exceeds(0) {
			from.Node = l.g.Source(r.State(), slot.Const(from.States), register)
		}
		inFullLeaves := all.rows.Over(slot.Const(leaf)).Scaled(leaf)
		if inFullLeaves.Exceeds(0) {
			domain, e := over(all.head(l.g, inFullLeaves))
			l.result(l.g.TrailAfter(r, domain, leaf, e, from), Replace, register)
		}
		l.advance(q, items, inFullLeaves)
	}
	domain, e := over(all)
	return l.g.Slice(l.g.ScanRow(r, domain, leaf, e, from, values), all.rows.Minus(items.rows), items.rows)
}

// level returns the running states at some items. Those past the first few that are final are
// totals of leaves that are not full, which later turns give again.
func (s scanner) level(level int, r *fuse.Reducer, items array, final slot.Int, want fuse.Running) *fuse.Node {
	l := s.l
	if items.rows.Is(slot.Zero) {
		return fuse.Empty(r.State()[:want.Values])
	}
	whole, leaf := s.schedule(level, r)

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

// inRows is level for each row of a matrix, all of which is at hand. It is scheduled for the full rows.
func (s scanner) inRows(level int, r *fuse.Reducer, items array, full slot.Int, want fuse.Running) *fuse.Node {
	g := s.l.g
	_, leaf := s.schedule(level, r)
	domain := fuse.Domain{Rows: items.rows, Cols: items.cols, Whole: fuse.Extent{Rows: full, Cols: items.cols}}
	e := fuse.Elements{Operands: items.parts, Arguments: s.arguments}
	if items.cols.Exceeds(leaf) {
		folded := g.FoldLeaves(r, domain, leaf, e)
		totals := array{[]*fuse.Node{folded}, items.rows, items.cols.CeilOver(slot.Const(leaf))}
		before := fuse.Running{Values: len(r.Identity), Exclusive: true}
		want.Carries = s.inRows(level+1, r.Merging(), totals, full, before)
	}
	return g.ScanLeaves(r, domain, leaf, e, want)
}
