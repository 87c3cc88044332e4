package lower

import (
	"fmt"
	"math"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// sortedRows is how many elements an aggregate sorts at once. It fits every device's bindings.
const sortedRows = 1 << 22

func (o *operation) sort(c chunk) array {
	g, x, t := o.g, c.in[0], o.elementType()
	o.l.check(graph.Indexable, slot.Zero, x.cols)
	domain := fuse.Domain{Rows: x.rows, Cols: x.cols}
	if o.Is(graph.Indices) {
		return matrixOf(g.Order(domain, apply(g, t, "ascending", x.values())), x.rows, x.cols)
	}
	return matrixOf(apply(g, t, "ofKey", g.Sort(domain, apply(g, t, "keyOf", x.values()))), x.rows, x.cols)
}

// direction names the functions of the library that turn values into keys and back.
type direction struct{ key, value string }

var (
	ascending  = direction{"ascending", "ofKey"}
	descending = direction{"descending", "ofDescending"}
)

// ranking keeps the best k of each column, as keys with indices. States merge only for a flow.
func (o *operation) ranking(t graph.Scalar, d direction) aggregate {
	g, k := o.g, o.Items
	a := aggregate{reorders: true}
	a.update = func(c columns) *fuse.Node {
		o.l.check(graph.Indexable, c.first, c.rows())
		if k == 1 && d == ascending && c.rows().Exceeds(0) {
			return apply(g, t, "keyedOfRanked", o.foldRanked(c, t, "smallest"), word(g, c.first))
		}
		rows := perColumn(g, g.Iota(c.first, c.rows()), c.in[0].cols)
		return best(g, c.domain(), k, apply(g, t, d.key, c.values(g)), rows)
	}
	a.merge = func(earlier, later *fuse.Node) *fuse.Node {
		both := g.Concat(earlier, later)
		return best(g, fuse.Line(both.Len), k, project(g, both, 0), project(g, both, 1))
	}
	a.finish = func(state *fuse.Node, _ count) []*fuse.Node {
		return []*fuse.Node{apply(g, t, d.value, project(g, state, 0)), project(g, state, 1)}
	}
	switch {
	case o.Is(graph.InRows):
		a.maxRows = math.MaxInt
	case k > fuse.MaxBest:
		a.maxRows = max(sortedRows, 2*min(k, 1<<29))
	}
	return a
}

// best returns the k smallest keys of each row, or all if there are fewer, each with its payload.
func best(g *fuse.Graph, d fuse.Domain, k int, keys, payloads *fuse.Node) *fuse.Node {
	kept := slot.Lesser(slot.Const(k), d.Cols)
	if !kept.Exceeds(fuse.MaxBest) {
		return g.Best(d, kept.Fix(), keys, payloads)
	}
	winners := g.View(g.Order(d, keys), d.Rows, kept, fuse.Strides{Row: d.Cols, Col: slot.One})
	at := apply(g, graph.U32, "pickedAt", perRow(g, indices(g, d.Rows), kept), winners, word(g, d.Rows), word(g, d.Cols))
	return apply(g, graph.U32, "keyed", gather(g, keys, at), gather(g, payloads, at))
}

// hasQuantile is a [graph.Rule].
func hasQuantile(n, _ int) error {
	if n == 0 {
		return fmt.Errorf("%w: an empty flow has no quantile", graph.ErrEmpty)
	}
	return graph.Indexable(1, n)
}

// quantilePosition returns the rank before a quantile, and the share of the way to the next.
func quantilePosition(n, qLow, qHigh int) (rank, share float64) {
	q := math.Float64frombits(uint64(uint32(qHigh))<<32 | uint64(uint32(qLow)))
	return math.Modf(q * float64(n-1))
}

// quantile finds the key of a rank digit by digit, and interpolates to the next as NumPy does by default.
// It takes its whole input at once, so it never merges.
func (o *operation) quantile(t graph.Scalar) aggregate {
	g := o.g
	update := func(c columns) *fuse.Node {
		o.l.check(hasQuantile, c.rows(), slot.Zero)
		if c.rows().Is(slot.Zero) {
			return g.Scalar(oneFloat)
		}
		position := func(pick func(rank, share float64) uint32) slot.Int {
			f := func(n, qLow, qHigh int) int { return int(pick(quantilePosition(n, qLow, qHigh))) }
			return slot.Apply(f, c.rows(), o.l.slot(o.Numbers[0]), o.l.slot(o.Numbers[1]))
		}
		rank := position(func(rank, _ float64) uint32 { return uint32(rank) })
		share := g.Scalar([]ir.Type{ir.Float, ir.Float, ir.Word, ir.Word},
			position(func(_, share float64) uint32 { return math.Float32bits(float32(1 - share)) }),
			position(func(_, share float64) uint32 { return math.Float32bits(float32(share)) }),
			position(func(_, share float64) uint32 { return uint32(uint64(share * 0x1p64)) }),
			position(func(_, share float64) uint32 { return uint32(share * 0x1p32) }))

		fold := func(name string, of *fuse.Node) *fuse.Node {
			return g.Fold(reducerOf(reduction{t: t, name: name}), fuse.Line(of.Len), elements(of))
		}
		keys := apply(g, t, "keyOf", c.in[0].values())
		found, shift := g.Scalar(twoWords, slot.Zero, rank), 32
		for _, width := range []int{11, 11, 10} {
			shift -= width
			digits := apply(g, t, "digitOf", keys, found, constant(g, shift), constant(g, width))
			counts := tallyCounts(g, fuse.Line(c.rows()), 1<<width, digits)
			below := fold("passed", apply(g, t, "passed", o.l.runningCount(counts), counts, found))
			found = apply(g, t, "narrowed", found, below, constant(g, width))
		}
		around := fold("around", apply(g, t, "around", keys, found))
		return apply(g, t, "quantile", found, around, word(g, rank), share)
	}
	return aggregate{update: update, maxRows: math.MaxInt}
}
