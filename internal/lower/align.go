package lower

import (
	"fmt"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// supply is the rows of an input that an operation has not taken yet.
type supply struct {
	array
	// ended is the condition that no more will come.
	ended slot.Int
	// fresh is the part that a chunked input has given in this turn.
	fresh     array
	isChunked bool
}

// maxBacklog is how many elements a stream can run ahead of an input that is read with it.
const maxBacklog = 1 << 25

// withinBacklog is a [graph.Rule].
func withinBacklog(rows, cols int) error {
	if rows*cols > maxBacklog {
		return fmt.Errorf("two branches of one stream have run over %d elements apart; "+
			"Collect or Keep the stream first, or give each branch a stream of its own", maxBacklog)
	}
	return nil
}

// endTogether is a [graph.Rule], for the condition that one input has ended and another has not.
func endTogether(rows, areApart int) error {
	if areApart != 0 {
		return fmt.Errorf("%w: of the inputs that are read in step, one ends after %d elements and another goes on",
			graph.ErrShape, rows)
	}
	return nil
}

// isIdle reports whether nothing needs the operation any more. It then drops what it is given.
func (o *operation) isIdle() bool { return o.carry != nil && o.l.slot(o.carry.isActive).Is(slot.Zero) }

// supply returns what input k has to offer.
func (o *operation) supply(k int) supply { return o.supplyOf(k, o.l.arrays[o.In[k]]) }

// supplyOf is supply for an input that is read in another shape than it has.
func (o *operation) supplyOf(k int, given array) supply {
	l, in := o.l, o.In[k]
	switch {
	case o.carry == nil:
		return supply{array: given, ended: slot.One}
	case o.isIdle():
		return supply{array: given.head(o.g, slot.Zero), ended: slot.One}
	case !l.stage.steps[in].isChunked:
		return supply{array: given.tail(o.g, l.slot(o.carry.inlets[k].taken)), ended: slot.One}
	}
	ended, ok := l.ended[in]
	if !ok { // an earlier stage of the turn has set it
		ended = l.slot(l.stage.turn.carries[in].done)
	}
	return supply{array: l.behind(o.carry.inlets[k].backlog, given), ended: ended, fresh: given, isChunked: true}
}

// take moves input k on by some rows, and returns the condition that it has no more.
func (o *operation) take(k int, s supply, rows slot.Int) (isExhausted slot.Int) {
	left := s.rows.Minus(rows)
	isExhausted = s.ended.And(left.None())
	if o.carry == nil || o.isIdle() {
		return isExhausted
	}
	inlet := o.carry.inlets[k]
	o.l.set(inlet.taken, o.l.slot(inlet.taken).Plus(rows))
	o.l.set(inlet.isExhausted, isExhausted)
	if s.isChunked {
		o.l.advance(inlet.backlog, s.fresh, rows)
	}
	if len(o.inStep()) > 1 && o.l.stage.steps[o.In[k]].Is(graph.Streams) && left != slot.Zero {
		o.l.check(withinBacklog, left, s.cols)
	}
	return isExhausted
}

// endsIf notes the condition that the operation gives its last rows in this turn.
func (o *operation) endsIf(done slot.Int) {
	if o.carry != nil {
		done = done.Or(o.l.ended[o.number])
		o.l.ended[o.number] = done
		o.l.set(o.carry.done, done)
	}
}

// behind returns the rows of a queue, followed by fresh ones.
func (l *lowering) behind(q queue, fresh array) array {
	rows := l.slot(q.rows)
	if rows.Is(slot.Zero) {
		return fresh
	}
	waiting := array{make([]*fuse.Node, len(fresh.parts)), rows, fresh.cols}
	for k, column := range fresh.present {
		waiting.parts[k] = l.g.Source(column.Types, waiting.len(), q.registers[k])
	}
	return concat(l.g, waiting, fresh)
}

// advance adds fresh rows to the end of a queue, and drops some from its start.
func (l *lowering) advance(q queue, fresh array, dropped slot.Int) {
	waiting := l.slot(q.rows)
	fromQueue := slot.Zero
	if !waiting.Is(slot.Zero) {
		fromQueue = slot.Lesser(waiting, dropped)
		for k, column := range fresh.present {
			words := fromQueue.Times(fresh.cols).Scaled(ir.Words(column.Types))
			l.plan.Drops = append(l.plan.Drops, Drop{q.registers[k], words})
		}
	}
	kept := fresh.tail(l.g, dropped.Minus(fromQueue))
	for k, column := range kept.present {
		if !column.IsEmpty() {
			l.result(column, Append, q.registers[k])
		}
	}
	l.set(q.rows, waiting.Minus(fromQueue).Plus(kept.rows))
	l.set(q.dropped, l.slot(q.dropped).Plus(dropped))
}

// align returns the rows that all inputs in step have reached, and moves on by them.
func (o *operation) align() chunk {
	supplies := make([]supply, o.InStep)
	for k := range supplies {
		supplies[k] = o.supply(k)
	}
	rows := supplies[0].rows
	for _, s := range supplies[1:] {
		if o.carry == nil {
			rows = o.l.agree(graph.SameLength, rows, s.rows)
		} else {
			rows = slot.Lesser(rows, s.rows)
		}
	}
	if labels := supplies[len(supplies)-1].rows; o.Op == graph.Reduce && o.isByLabel() && labels.Is(rows) {
		rows = labels // which all reductions by them then have in common, so that they can share a pass
	}
	var c chunk
	if o.carry != nil {
		rows = o.paced(supplies, rows)
		c.first = o.l.slot(o.carry.seen)
		o.moveOn(supplies, rows)
	}
	for _, s := range supplies {
		c.in = append(c.in, s.head(o.g, rows))
	}
	if o.isMasked {
		last := len(c.in) - 1
		c.in, c.mask = c.in[:last], c.in[last].parts[0]
	}
	return c
}

// paced returns how many of the rows at hand to take in this turn.
func (o *operation) paced(supplies []supply, atHand slot.Int) slot.Int {
	pace := o.l.slot(o.l.stage.turn.Pace)
	hasChunks, isRest := false, slot.Zero
	for _, s := range supplies {
		hasChunks = hasChunks || s.isChunked
		isRest = isRest.Or(s.ended.And(s.rows.Minus(atHand).None()))
	}
	switch {
	case !hasChunks:
		return atHand.Min(pace.Times(o.l.slot(o.carry.isWanted)))
	case o.takesWholeWords():
		return atHand.Minus(atHand.Mod(slot.Const(4)).Times(isRest.None()))
	case !o.awaitsRows(o.l.stage.turn):
		return atHand
	}
	awaited := o.l.slot(o.carry.awaited)
	switch {
	case atHand.Less(awaited):
		return atHand.Times(isRest)
	case o.takesBlocks(o.l.stage.turn):
		return awaited
	}
	return atHand
}

// awaitsRows reports whether s takes no rows until it has some number of them, or the last.
func (s *step) awaitsRows(t *turn) bool { return s.takesBlocks(t) || s.isByLabel() }

// awaitedRows returns that number. A turn goes over all groups, so it is worth taking only for more rows than those.
func (l *lowering) awaitedRows(s *step, t *turn, pace slot.Int) slot.Int {
	const rowsPerGroup = 4
	rows := slot.One
	if s.takesBlocks(t) {
		rows = pace
	}
	if s.isByLabel() {
		rows = rows.Max(l.slot(s.census.distinct.rows).Scaled(rowsPerGroup).Min(slot.Const(maxBacklog / 2)))
	}
	return rows
}

// takesBlocks reports whether s waits for a whole chunk of rows, so that timing changes none of its bits.
func (s *step) takesBlocks(t *turn) bool {
	return t.isEager && (s.isRoot && s.rounds() || s.Op == graph.Label)
}

// takesWholeWords reports whether s gathers elements that fill no word, and so waits for four rows at a time.
func (s *step) takesWholeWords() bool {
	return s.Op == graph.Collect && s.encodes && !s.handsOut && s.Type.Size%4 != 0
}

func (o *operation) moveOn(supplies []supply, rows slot.Int) {
	allEnded, anyEnded, anyLeft := slot.One, slot.Zero, slot.Zero
	for k, s := range supplies {
		isExhausted := o.take(k, s, rows)
		allEnded, anyEnded = allEnded.And(isExhausted), anyEnded.Or(isExhausted)
		anyLeft = anyLeft.Or(s.rows.Minus(rows).Any())
	}
	seen := o.l.slot(o.carry.seen).Plus(rows)
	if len(supplies) > 1 {
		o.l.check(endTogether, seen, anyEnded.And(anyLeft))
	}
	o.l.set(o.carry.seen, seen)
	o.endsIf(allEnded)
}

// slice returns n rows of the chunk from start on.
func (c chunk) slice(g *fuse.Graph, start, n slot.Int) chunk {
	part := chunk{first: c.first.Plus(start)}
	for _, in := range c.in {
		part.in = append(part.in, in.slice(g, start, n))
	}
	if c.mask != nil {
		part.mask = g.Slice(c.mask, start, n)
	}
	return part
}
