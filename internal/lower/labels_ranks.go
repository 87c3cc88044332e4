package lower

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
)

// The last phase of a Label, which sorts, and the labels that follow from it.

// candidates returns the owners and the strays.
func (b labeller) candidates(t cellTable) (words []*fuse.Node, tickets *fuse.Node) {
	if b.allAreStrays(t) {
		return b.allRows().words, b.storedTickets(t)
	}
	g, owners := b.g, b.l.columnsOf(b.owners)
	for k, strays := range b.l.columnsOf(b.strays) {
		words = append(words, g.Concat(owners[k], strays))
	}
	return words, g.Concat(owners[len(words)], g.Iota(t.cells, b.l.slot(b.strays.rows)))
}

func (b labeller) rank() {
	if b.isEmpty() {
		return
	}
	l, g, t := b.l, b.g, b.table()
	words, tickets := b.candidates(t)
	if !t.isRange { // whose cells are in order
		words, tickets = b.sortedWithTickets(words, tickets)
	}
	var isFirst *fuse.Node
	ranks := indices(g, tickets.Len)
	if l.slot(b.strays.rows).Exceeds(0) { // owners differ from each other
		starts := startsOfRuns(g, words)
		isFirst = counts.apply(g, "isSet", starts)
		ranks = counts.apply(g, "previous", l.runningCount(starts))
	}
	l.fill(b.distinct, isFirst, words)
	if !b.needsLabels() {
		return
	}
	byTicket := ranks
	if !b.ticketsAreRanks(t) {
		byTicket = greatestBy(g, slot.Const(b.ticketRoom(t)), tickets, ranks)
		l.result(byTicket, Replace, b.ranks)
	}
	if b.isChunked {
		known := g.Slice(b.storedTickets(t), slot.Zero, l.slot(b.known))
		b.keepLabels(gatherNearest(g, byTicket, known), tickets.Len)
	}
}

// ticketRoom returns the size of a table for all tickets.
func (b labeller) ticketRoom(t cellTable) int { return roomFor(t.cells.Plus(b.l.slot(b.strays.rows))) }

func (b labeller) ticketsAreRanks(t cellTable) bool {
	return t.isRange && b.l.slot(b.owners.rows).Is(t.cells)
}

func (b labeller) sortedWithTickets(words []*fuse.Node, tickets *fuse.Node) ([]*fuse.Node, *fuse.Node) {
	g, line := b.g, fuse.Line(tickets.Len)
	switch {
	case tickets.IsEmpty():
		return words, tickets
	case !b.needsLabels() && len(words) <= longestKey:
		return g.Split(g.Sort(line, words...)), tickets
	case len(words) == 1:
		sorted := g.Split(g.SortBy(line, 32, words[0], tickets))
		return sorted[:1], sorted[1]
	}
	order := b.order(line, words)
	inOrder := func(column *fuse.Node) *fuse.Node { return gatherNearest(g, column, order) }
	return eachOf(words, inOrder), inOrder(tickets)
}

// startsOfRuns returns a 1 for each key that differs from the one before, and otherwise a 0.
func startsOfRuns(g *fuse.Graph, words []*fuse.Node) *fuse.Node {
	from := func(start slot.Int) []*fuse.Node {
		return eachOf(words, func(w *fuse.Node) *fuse.Node { return g.Slice(w, start, w.Len.Minus(slot.One)) })
	}
	return g.Concat(constant(g, 1), counts.apply(g, "oneIfSet", differences(g, from(slot.One), from(slot.Zero))))
}

// keepLabels is given the ranks that the known keys have now, and a number that all ranks lie below.
func (b labeller) keepLabels(ranksOfKnown *fuse.Node, ranks slot.Int) {
	l, g, known := b.l, b.g, ranksOfKnown.Len
	labels := indices(g, ranks)
	if !ranksOfKnown.IsEmpty() {
		had := g.Slice(l.columnsOf(b.byRank)[0], slot.Zero, known)
		had = greatestBy(g, ranks, ranksOfKnown, counts.apply(g, "add", had, constant(g, 1)))
		newSoFar := l.runningCount(counts.apply(g, "oneIfZero", had))
		labels = counts.apply(g, "labelOf", had, newSoFar, word(g, known))
	}
	l.fill(b.byRank, nil, []*fuse.Node{labels})
}

// labels returns that of each row of the chunk. A row that is not really there gets one that no sink counts.
func (b labeller) labels() array {
	l, g, fresh := b.l, b.g, b.l.slot(b.fresh)
	switch {
	case !b.needsLabels():
		return array{[]*fuse.Node{nil}, fresh, slot.One}
	case b.isEmpty():
		return flowOf(fuse.Empty(oneWord))
	}
	t := b.table()
	tickets := g.Slice(b.storedTickets(t), b.rows().Minus(fresh), fresh)
	if l.slot(b.distinct.rows).Is(slot.Zero) {
		return flowOf(tickets)
	}
	labels := tickets
	if !b.ticketsAreRanks(t) {
		labels = gatherNearest(g, g.Source(oneWord, slot.Const(b.ticketRoom(t)), b.ranks), tickets)
	}
	if b.isChunked {
		labels = gatherNearest(g, l.columnsOf(b.byRank)[0], labels)
	}
	if b.isMasked && labels != tickets {
		labels = counts.apply(g, "unlessNone", labels, tickets)
	}
	return flowOf(labels)
}
