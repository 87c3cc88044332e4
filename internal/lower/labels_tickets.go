package lower

import (
	"math/bits"
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
)

// The phases of a Label that put rows in cells.

// claimCells gives each cell of a hashed table the key of its owner. The words of that lie side by side.
func (b labeller) claimCells() {
	t := b.table()
	if !t.isHashed() {
		return
	}
	g, claimants := b.g, b.allRows().sample(b.g, t.claimants)
	claims := counts.apply(g, "claim", indices(g, claimants.len()))
	claims = greatestBy(g, t.cells, claimants.masked(g, t.cellOf(g, claimants.words)), claims)
	owned := make([]*fuse.Node, len(claimants.words))
	for k, words := range claimants.words {
		filler := constant(g, 0)
		if k == len(owned)-1 {
			filler = counts.apply(g, "oneIfZero", indices(g, t.cells))
		}
		word := gatherNearest(g, words, counts.apply(g, "claim", claims))
		owned[k] = counts.apply(g, "ownedWord", word, claims, filler)
	}
	b.l.result(g.Zip(owned...), Replace, b.cells)
}

// issueTickets also finds the owners, and counts the strays. For now those all get the ticket after the last cell.
func (b labeller) issueTickets() {
	l, g := b.l, b.g
	l.clear(b.owners)
	l.clear(b.strays)
	if b.isEmpty() {
		return
	}
	r, t := b.allRows(), b.table()
	var tickets *fuse.Node
	switch {
	case t.isRange:
		tickets = b.ticketsInRange(r, t)
	case t.isHashed():
		tickets = b.ticketsByHash(r, t)
	default:
		tickets = r.masked(g, g.Repeat(constant(g, 0), r.len()))
	}
	switch {
	case t.isRange && !b.needsLabels():
	case t.isRange:
		l.result(tickets, Replace, b.tickets)
	case b.allAreStrays(t):
		l.set(b.strays.rows, r.len())
	default:
		l.result(tickets, Replace, b.tickets)
		isStray := counts.apply(g, "areEqual", tickets, word(g, t.cells))
		l.set(b.strays.rows, r.len()) // for a rehearsal
		l.result(g.Fold(counts.reducer("count"), fuse.Line(r.len()), elements(isStray)), Report, b.strays.rows)
	}
}

// allAreStrays reports whether that is known without a look at the rows. Their tickets are then not stored.
func (b labeller) allAreStrays(t cellTable) bool { return t.cells == slot.Zero && !b.isMasked }

func (b labeller) storedTickets(t cellTable) *fuse.Node {
	if b.allAreStrays(t) {
		return indices(b.g, b.rows())
	}
	return b.g.Source(oneWord, b.rows(), b.tickets)
}

func (b labeller) ticketsInRange(r keyRows, t cellTable) *fuse.Node {
	g, ranges, cells := b.g, b.storedRanges(), indices(b.g, t.cells)
	tickets := r.masked(g, cellInRanges(g, ranges, r.words))
	var isUsed *fuse.Node
	if b.finding(foundDistinct).Less(t.cells) { // or else the sample has met them all
		rows := tallyCounts(g, fuse.Line(r.len()), roomFor(t.cells), tickets)
		isUsed = counts.apply(g, "isSet", g.Slice(rows, slot.Zero, t.cells))
	}
	b.l.fill(b.owners, isUsed, append(keysInRanges(g, ranges, cells), cells))
	return tickets
}

func (b labeller) ticketsByHash(r keyRows, t cellTable) *fuse.Node {
	g, cells, width := b.g, indices(b.g, t.cells), len(r.words)
	owned := g.Split(g.Source(slices.Repeat(oneWord, width), t.cells, b.cells))
	isOwned := counts.apply(g, "areEqual", t.cellOf(g, owned), cells)
	b.l.fill(b.owners, isOwned, append(owned, cells))

	cell, allWords := t.cellOf(g, r.words), g.Source(oneWord, t.cells.Scaled(width), b.cells)
	var owner []*fuse.Node
	for k := range width {
		at := counts.apply(g, "wordOfCell", cell, constant(g, width), constant(g, k))
		owner = append(owner, gatherNearest(g, allWords, at))
	}
	return r.masked(g, counts.apply(g, "ticketOf", cell, differences(g, r.words, owner), word(g, t.cells)))
}

// cellOf returns that of each key, in a hashed table.
func (t cellTable) cellOf(g *fuse.Graph, words []*fuse.Node) *fuse.Node {
	return counts.apply(g, "cellOfHash", hashOf(g, words), constant(g, 32-bits.TrailingZeros(uint(t.cells.Fix()))))
}

func hashOf(g *fuse.Graph, words []*fuse.Node) *fuse.Node {
	hash := constant(g, 0)
	for _, word := range words {
		hash = counts.apply(g, "hashed", word, hash)
	}
	return hash
}

// differences returns a word that is 0 where two keys are equal.
func differences(g *fuse.Graph, a, b []*fuse.Node) *fuse.Node {
	all := constant(g, 0)
	for k := range a {
		all = counts.apply(g, "differences", a[k], b[k], all)
	}
	return all
}

// findStrays lists them, and numbers their tickets in that order.
func (b labeller) findStrays() {
	l, g, t := b.l, b.g, b.table()
	if l.slot(b.strays.rows).Is(slot.Zero) || b.allAreStrays(t) {
		return
	}
	tickets, first := b.storedTickets(t), word(g, t.cells)
	l.fill(b.strays, counts.apply(g, "areEqual", tickets, first), b.allRows().words)
	if b.needsLabels() {
		soFar := l.runningCount(counts.apply(g, "oneIfEqual", tickets, first))
		l.result(counts.apply(g, "ownTicket", tickets, first, soFar), Replace, b.tickets)
	}
}
