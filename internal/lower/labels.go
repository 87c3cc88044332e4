package lower

import (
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

// needsLabels reports whether more is wanted than the distinct keys.
func (b labeller) needsLabels() bool { return b.needs[0] }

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
