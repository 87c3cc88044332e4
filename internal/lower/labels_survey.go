package lower

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
)

// The survey finds the range of the keys and guesses their number from a sample. Those choose the table of cells.

const (
	// fewRows are sorted sooner than they are surveyed.
	fewRows = 1 << 9
	// mostRangedWords is the longest key whose range is of interest.
	mostRangedWords = 16
	// A table has so many cells for each key that is expected, within bounds. So many rows for each claim one.
	cellsPerKey, claimantsPerKey = 16, 8
	fewestCells, mostCells       = 1 << 14, 1 << 27
	// mostLabelled leaves a ticket for each cell and each row.
	mostLabelled = min(4_000_000_000, math.MaxInt/2)
)

// hasTickets is the [graph.Rule] for the keys that are known and those that follow.
func hasTickets(known, fresh int) error {
	if fresh > mostLabelled-known {
		return fmt.Errorf("%w: there can be %d groups, and as many rows in memory; stream more rows than that",
			graph.ErrShape, mostLabelled)
	}
	return nil
}

// cellTable is the shape of a table of cells.
type cellTable struct {
	// cells is their number, which is the constant 0 where a table would not pay.
	cells   slot.Int
	isRange bool
	// claimants is about how many rows claim a cell, if keys are hashed.
	claimants slot.Int
}

func (t cellTable) isHashed() bool { return !t.isRange && t.cells != slot.Zero }

func (b labeller) finding(which int) slot.Int { return b.l.slot(b.findings[which]) }

// table returns the table that the findings call for.
func (b labeller) table() cellTable {
	rows := b.rows()
	if b.isEmpty() || !rows.Exceeds(fewRows) {
		return cellTable{}
	}
	// The estimate is Chao's, from the keys that the sample has once and twice.
	once, sampled := b.finding(foundOnce), b.finding(foundSampled).Max(slot.One)
	expected := b.finding(foundDistinct).Plus(once.Times(once).Over(b.finding(foundTwice).Plus(slot.One).Scaled(2)))
	wanted := expected.Scaled(cellsPerKey).Max(slot.Const(fewestCells))
	mostWords := min(2*cmp.Or(b.l.limits.TableRows, mostCells), 2*mostCells)
	inRange := b.finding(foundCells)
	if !wanted.Min(rows.Scaled(2)).Scaled(2).Min(slot.Const(mostWords / 2)).Less(inRange) {
		return cellTable{cells: inRange, isRange: true}
	}
	rowsPerKey := expected.Times(sampleLen(rows)).Over(sampled) // a mask may leave few
	room := min(mostWords/len(b.distinct.registers), mostCells)
	if rows.Less(rowsPerKey.Scaled(2)) || expected.Is(slot.Zero) || room < fewRows {
		return cellTable{}
	}
	cells := wanted.Scaled(2).Min(rows).Min(slot.Const(room))
	cells = slot.Apply(func(n, _, _ int) int { return floorPow2(n) }, cells, slot.Zero, slot.Zero)
	return cellTable{cells: slot.Const(cells.Fix()), claimants: rowsPerKey.Scaled(claimantsPerKey).Max(sampleLen(rows))}
}

// sampleLen is enough to meet some keys twice, unless nearly all are distinct.
func sampleLen(rows slot.Int) slot.Int {
	return slot.Apply(func(rows, _, _ int) int { return 4 * int(math.Sqrt(float64(rows))) }, rows, slot.Zero, slot.Zero)
}

// sample returns at least n rows, or all. They lie a prime apart, lest keys that repeat with a period hide.
func (r keyRows) sample(g *fuse.Graph, n slot.Int) keyRows {
	stride := slot.Apply(primeWithin, r.len().Over(n), slot.Zero, slot.Zero)
	if !stride.Exceeds(1) {
		return r
	}
	length := r.len().Over(stride)
	sample := r.each(func(column *fuse.Node) *fuse.Node {
		return g.View(column, slot.One, length, fuse.Strides{Col: stride})
	})
	// As a table, a bare view would make its stride part of the kernel.
	plusZero := func(w *fuse.Node) *fuse.Node { return counts.apply(g, "add", w, constant(g, 0)) }
	sample.words = eachOf(sample.words, plusZero)
	return sample
}

// primeWithin returns the largest odd prime up to n, or 1.
func primeWithin(n, _, _ int) int {
	for ; n >= 3; n-- {
		if n%2 == 1 && !hasOddFactor(n) {
			return n
		}
	}
	return 1
}

func hasOddFactor(n int) bool {
	for factor := 3; factor <= n/factor; factor += 2 {
		if n%factor == 0 {
			return true
		}
	}
	return false
}

func (b labeller) survey() {
	if b.isEmpty() || !b.rows().Exceeds(fewRows) {
		return
	}
	l, g, r := b.l, b.g, b.allRows()
	cells := g.Constant(oneWord, math.MaxUint32)
	if len(r.words) <= mostRangedWords {
		cells = b.findRanges(r.words)
	}

	sample := r.sample(g, sampleLen(r.len()))
	hashes := sample.masked(g, hashOf(g, sample.words))
	hashes = g.Sort(fuse.Line(hashes.Len), counts.apply(g, "sampledHash", hashes, indices(g, hashes.Len)))
	const later = 3 // see labels.wgsl
	var shifted []*fuse.Node
	for k := range 1 + later {
		shifted = append(shifted, g.Slice(hashes, slot.Const(k), hashes.Len.Minus(slot.Const(later))))
	}
	repeats := g.Fold(counts.reducer("repeats"), fuse.Line(shifted[0].Len), elements(shifted...))
	l.result(counts.apply(g, "findings", repeats, cells), Report, b.findings[0])

	// A rehearsal takes all keys to be distinct, and far apart.
	l.set(b.findings[foundCells], slot.Const(math.MaxInt32))
	l.set(b.findings[foundTwice], slot.Zero)
	for _, which := range []int{foundSampled, foundDistinct, foundOnce} {
		l.set(b.findings[which], hashes.Len)
	}
}

// fieldRange is the least key of a field, which has the library's type, and how many there can be from that on.
type fieldRange struct {
	lib         library
	least, span *fuse.Node
}

// take returns the key of the field from the first words, and the rest of those.
func (f fieldRange) take(g *fuse.Graph, words []*fuse.Node) (key *fuse.Node, rest []*fuse.Node) {
	count := f.lib.t.Bytes() / 4
	return g.Zip(highFirst(words[:count])...), words[count:]
}

// fieldRanges returns one for each field, with just its library.
func (b labeller) fieldRanges() (ranges []fieldRange) {
	for _, f := range b.input().Fields {
		lib := libraryOf(graph.U32)
		if arithmetic(f.Scalar).Bytes() == 8 {
			lib = libraryOf(graph.U64)
		}
		ranges = append(ranges, fieldRange{lib: lib})
	}
	return ranges
}

// findRanges stores them, and returns how many cells they make. It does not ask which rows are really there.
func (b labeller) findRanges(words []*fuse.Node) (cells *fuse.Node) {
	g, line := b.g, fuse.Line(words[0].Len)
	var stored []*fuse.Node
	cells = constant(g, 1)
	for _, f := range b.fieldRanges() {
		var key *fuse.Node
		key, words = f.take(g, words)
		least := g.Fold(f.lib.reducer("min"), line, elements(key))
		most := g.Fold(f.lib.reducer("max"), line, elements(key))
		span := f.lib.apply(g, "spanOf", least, most)
		stored, cells = append(stored, least, span), counts.apply(g, "boundedProduct", span, cells)
	}
	b.l.result(g.Zip(stored...), Replace, b.ranges)
	return cells
}

func (b labeller) storedRanges() []fieldRange {
	g, ranges := b.g, b.fieldRanges()
	stored, first := g.Source(slices.Repeat(oneWord, len(b.distinct.registers)+len(ranges)), slot.One, b.ranges), 0
	for k := range ranges {
		words := ranges[k].lib.t.Bytes() / 4
		ranges[k].least, ranges[k].span = g.Project(stored, first, words), g.Project(stored, first+words, 1)
		first += words + 1
	}
	return ranges
}

// cellInRanges returns that of each key. Cells are in the order of their keys.
func cellInRanges(g *fuse.Graph, ranges []fieldRange, words []*fuse.Node) *fuse.Node {
	cell := constant(g, 0)
	for _, f := range ranges {
		var key *fuse.Node
		key, words = f.take(g, words)
		cell = f.lib.apply(g, "withDigit", key, f.least, f.span, cell)
	}
	return cell
}

// keysInRanges undoes cellInRanges.
func keysInRanges(g *fuse.Graph, ranges []fieldRange, cells *fuse.Node) (words []*fuse.Node) {
	for _, f := range slices.Backward(ranges) {
		words = append(highFirst(g.Split(f.lib.apply(g, "ofLastDigit", cells, f.least, f.span))), words...)
		cells = counts.apply(g, "quotient", cells, f.span)
	}
	return words
}
