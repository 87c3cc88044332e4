package lower

import (
	"math/bits"
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// A Label finds the distinct keys by sorting, after a table of cells has set most repeats aside. A key of a small range
// has a cell of its own, and any other is hashed to one. One key owns each cell that is used, and a row with
// another key is a stray. Each row gets a ticket: the number of its cell or, for a stray, one that is its alone.
// Only owners and strays are sorted, which gives the rank that each ticket stands for. So the table saves time,
// and changes no result.
//
// A label is that rank. In a loop the ranks shift as keys arrive, so there a key keeps its first label.

// labelPhases are lowered in a stage each, since each needs what the one before has counted.
var labelPhases = [...]func(labeller){
	labeller.takeKeys, labeller.survey, labeller.claimCells, labeller.issueTickets, labeller.findStrays, labeller.rank,
}

// labeller is a Label that is being lowered.
type labeller struct {
	*operation
	*census
}

// labeller returns one that can only read what the phases have left.
func (l *lowering) labeller(s *step) labeller {
	return labeller{&operation{step: s, l: l, g: l.g}, s.census}
}

func (b labeller) isEmpty() bool { return b.l.slot(b.fresh).Is(slot.Zero) }

func (b labeller) rows() slot.Int {
	if !b.isChunked {
		return b.l.slot(b.fresh)
	}
	return b.l.slot(b.known).Plus(b.l.slot(b.fresh))
}

// keyRows is the words of some keys. The mask is nil, or says which are really there.
type keyRows struct {
	words []*fuse.Node
	mask  *fuse.Node
}

func (r keyRows) len() slot.Int { return r.words[0].Len }

// masked gives the rows that are not there a word that no sink counts.
func (r keyRows) masked(g *fuse.Graph, words *fuse.Node) *fuse.Node {
	if r.mask == nil {
		return words
	}
	return counts.apply(g, "keyIf", words, r.mask)
}

func (r keyRows) each(from func(column *fuse.Node) *fuse.Node) keyRows {
	made := keyRows{words: eachOf(r.words, from)}
	if r.mask != nil {
		made.mask = from(r.mask)
	}
	return made
}

func eachOf(columns []*fuse.Node, from func(column *fuse.Node) *fuse.Node) (made []*fuse.Node) {
	for _, column := range columns {
		made = append(made, from(column))
	}
	return made
}

func (b labeller) inputRows() keyRows {
	c := b.align()
	return keyRows{ascending.keys(b.g, b.input(), c.in[0]), c.mask}
}

// allRows returns those of the census, after the first phase.
func (b labeller) allRows() keyRows {
	if !b.storesKeys {
		return b.inputRows()
	}
	r := keyRows{words: b.l.columnsOf(b.keys)}
	if b.isMasked {
		r.mask = b.g.Source([]ir.Type{ir.Bool}, r.len(), b.mask)
	}
	return r
}

func (b labeller) takeKeys() {
	l, g, r := b.l, b.g, b.inputRows()
	known := slot.Zero
	if b.isChunked {
		known = l.slot(b.distinct.rows)
	}
	l.set(b.known, known)
	l.set(b.distinct.rows, known)
	l.set(b.fresh, r.len())
	l.check(hasTickets, known, r.len())
	if !b.storesKeys || r.len().Is(slot.Zero) {
		return
	}
	if known.Exceeds(0) {
		for k, earlier := range l.columnsOf(b.distinct) {
			r.words[k] = g.Concat(earlier, r.words[k])
		}
	}
	l.fill(b.keys, nil, r.words)
	if r.mask != nil {
		l.result(g.Concat(g.Repeat(g.Constant(r.mask.Types, 1), known), r.mask), Replace, b.mask)
	}
}

// issueTickets also finds the owners, and counts the strays.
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
		tickets = r.masked(g, indices(g, r.len()))
	}
	switch {
	case t.isRange && !b.needs[0]:
	case t.isRange:
		l.result(tickets, Replace, b.tickets)
	case b.allAreStrays(t):
		l.set(b.strays.rows, r.len())
	default:
		l.result(tickets, Replace, b.tickets)
		isStray := counts.apply(g, "isStray", tickets, word(g, t.cells))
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
	return r.masked(g, counts.apply(g, "ticketOf", cell, differences(g, r.words, owner), g.Iota(t.cells, r.len())))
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

func (b labeller) findStrays() {
	if b.l.slot(b.strays.rows).Is(slot.Zero) {
		return
	}
	if t := b.table(); !b.allAreStrays(t) {
		tickets := b.storedTickets(t)
		isStray := counts.apply(b.g, "isStray", tickets, word(b.g, t.cells))
		b.l.fill(b.strays, isStray, append(b.allRows().words, tickets))
	}
}

// candidates returns the owners and the strays.
func (b labeller) candidates(t cellTable) (words []*fuse.Node, tickets *fuse.Node) {
	if b.allAreStrays(t) {
		return b.allRows().words, b.storedTickets(t)
	}
	columns := b.l.columnsOf(b.owners)
	for k, strays := range b.l.columnsOf(b.strays) {
		columns[k] = b.g.Concat(columns[k], strays)
	}
	return columns[:len(columns)-1], columns[len(columns)-1]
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
		ranks = counts.apply(g, "previous", scanner{l: l}.running(adding(), flowOf(starts), 1))
	}
	l.fill(b.distinct, isFirst, words)
	if !b.needs[0] {
		return
	}
	byTicket := greatestBy(g, b.ticketCount(t), tickets, ranks)
	if b.ticketsAreRanks(t) {
		byTicket = ranks
	} else {
		l.result(byTicket, Replace, b.ranks)
	}
	if b.isChunked {
		known := g.Slice(b.storedTickets(t), slot.Zero, l.slot(b.known))
		b.keepLabels(gatherNearest(g, byTicket, known), tickets.Len)
	}
}

// ticketCount returns a number that all tickets lie below.
func (b labeller) ticketCount(t cellTable) slot.Int {
	if b.l.slot(b.strays.rows).Is(slot.Zero) {
		return t.cells
	}
	return t.cells.Plus(b.rows())
}

func (b labeller) ticketsAreRanks(t cellTable) bool {
	return t.isRange && b.l.slot(b.owners.rows).Is(t.cells)
}

func (b labeller) sortedWithTickets(words []*fuse.Node, tickets *fuse.Node) ([]*fuse.Node, *fuse.Node) {
	g, line := b.g, fuse.Line(tickets.Len)
	switch {
	case tickets.IsEmpty():
		return words, tickets
	case !b.needs[0] && len(words) <= longestKey:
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
	case !b.needs[0]:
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
		labels = gatherNearest(g, g.Source(oneWord, b.ticketCount(t), b.ranks), tickets)
	}
	if b.isChunked {
		labels = gatherNearest(g, l.columnsOf(b.byRank)[0], labels)
	}
	if b.isMasked && labels != tickets {
		labels = counts.apply(g, "unlessNone", labels, tickets)
	}
	return flowOf(labels)
}
