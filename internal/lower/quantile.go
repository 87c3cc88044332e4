package lower

import (
	"fmt"
	"math"
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// hasQuantile is a [graph.Rule].
func hasQuantile(n, _ int) error {
	if n == 0 {
		return fmt.Errorf("%w: an empty flow has no quantile", graph.ErrEmpty)
	}
	return graph.Indexable(1, n)
}

// quantilePosition returns the rank before a quantile of n elements, and the library's Share of the way to the next.
func (o *operation) quantilePosition(lib library, n slot.Int) (rank slot.Int, share *fuse.Node) {
	wordOf := func(word int, bits func(rank, share float64) uint64) slot.Int {
		f := func(n, qLow, qHigh int) int {
			q := math.Float64frombits(uint64(uint32(qHigh))<<32 | uint64(uint32(qLow)))
			return int(uint32(bits(math.Modf(q*float64(n-1))) >> (32 * word)))
		}
		return slot.Apply(f, n, o.l.slot(o.Numbers[0]), o.l.slot(o.Numbers[1]))
	}
	var types []ir.Type
	var words []slot.Int
	add := func(s graph.Scalar, of func(share float64) float64) {
		types = append(types, s.WGSL().Parts()...)
		for word := range s.Bytes() / 4 {
			words = append(words, wordOf(word, func(_, share float64) uint64 { return s.Bits(of(share)) }))
		}
	}
	add(lib.float, func(share float64) float64 { return 1 - share })
	add(lib.float, func(share float64) float64 { return share })
	add(graph.U64, func(share float64) float64 { return share * 0x1p64 })
	return wordOf(0, func(rank, _ float64) uint64 { return uint64(rank) }), o.g.Scalar(types, words...)
}

// quantile finds the key of a rank digit by digit, and interpolates to the next as NumPy does by default.
// It takes its whole input at once, so it never merges.
func (o *operation) quantile(lib library) aggregate {
	g, keyWords := o.g, lib.t.Bytes()/4
	fold := func(name string, of *fuse.Node) *fuse.Node {
		return g.Fold(lib.reducer(name), fuse.Line(of.Len), elements(of))
	}
	update := func(c columns) *fuse.Node {
		o.l.check(hasQuantile, c.rows(), slot.Zero)
		if c.rows().Is(slot.Zero) {
			return g.Scalar(lib.float.WGSL().Parts())
		}
		rank, share := o.quantilePosition(lib, c.rows())
		keys := lib.apply(g, "keyOf", c.in[0].values(g))
		found, shift := g.Zip(g.Scalar(slices.Repeat(oneWord, keyWords)), word(g, rank)), 32*keyWords
		for _, width := range slices.Repeat([]int{11, 11, 10}, keyWords) {
			shift -= width
			digits := lib.apply(g, "digitOf", keys, found, constant(g, shift), constant(g, width))
			tallies := tallyCounts(g, fuse.Line(c.rows()), 1<<width, digits)
			below := fold("passed", lib.apply(g, "passed", o.l.runningCount(tallies), tallies, found))
			found = lib.apply(g, "narrowed", found, below, constant(g, width))
		}
		around := fold("around", lib.apply(g, "around", keys, found))
		return lib.apply(g, "quantile", found, around, word(g, rank), share)
	}
	return aggregate{update: update, maxRows: math.MaxInt}
}
