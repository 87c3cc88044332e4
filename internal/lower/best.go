package lower

import (
	"math"
	"math/bits"
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// ranking keeps the best k of each column, as keys with indices. States merge only for a flow.
func (o *operation) ranking(d direction) aggregate {
	g, k, t := o.g, o.Items, o.input()
	split := func(state *fuse.Node) (keys []*fuse.Node, index *fuse.Node) {
		words := g.Split(state)
		return words[:len(words)-1], words[len(words)-1]
	}
	a := aggregate{reorders: true}
	a.update = func(c columns) *fuse.Node {
		o.l.check(graph.Indexable, c.first, c.rows())
		if k == 1 && d == ascending && !t.IsRecord() && c.rows().Exceeds(0) {
			lib := libraryOf(arithmetic(t.Scalar()))
			least := o.foldRanked(c.with(c.in[0].field(g, t.Fields[0])), lib, "smallest")
			key, index := split(lib.apply(g, "keyedOfRanked", least, word(g, c.first)))
			return g.Zip(append(highFirst(key), index)...)
		}
		x := c.in[0].transposed(g)
		keys := d.keys(g, t, x)
		if block := o.blockFor(x.cols, keys); block > 0 {
			return o.bestByBlocks(d, x, c.first, block)
		}
		return o.best(c.domain(), keys, perColumn(g, g.Iota(c.first, x.cols), x.rows))
	}
	a.merge = func(earlier, later *fuse.Node) *fuse.Node {
		keys, index := split(g.Concat(earlier, later))
		return o.best(fuse.Line(index.Len), keys, index)
	}
	a.after = func(state, rows *fuse.Node) *fuse.Node {
		keys, index := split(state)
		return g.Zip(append(keys, counts.checked(g, "indexAfter", ir.FaultOverflow, index, rows))...)
	}
	a.finish = func(state *fuse.Node, _ count) *fuse.Node {
		keys, index := split(state)
		return g.Zip(d.values(g, t, keys), index)
	}
	switch {
	case o.Is(graph.InRows):
		a.maxRows = math.MaxInt
	case t.IsRecord():
		a.maxRows = max(sortedRows, 2*min(k, 1<<29))
	case k > fuse.MaxBest:
		a.maxRows = max(o.l.tableRows(), 2*min(k, 1<<29))
	}
	return a
}

// selects reports whether a Best finds k of some columns, and does so sooner than a sort.
func (l *lowering) selects(k, cols slot.Int, keys []*fuse.Node) bool {
	const shortRow, fewForAThread, leastColsPerWinner = 256, 8, 3
	switch {
	case len(keys) > longestKey || k.Exceeds(max(fuse.MaxBest, l.limits.LongBest)):
		return false
	case !k.Exceeds(fuse.MaxBest) && !mayStore(keys[0]):
		return true
	case cols.Exceeds(shortRow):
		return k.Scaled(leastColsPerWinner).Less(cols)
	}
	return l.limits.FewThreads || !k.Exceeds(fewForAThread) // the CPU sorts short rows by itself, a block at a time
}

// mayStore reports whether keys can be sorted where a Best would do. A sort stores them all, though they may
// come from a view or a Cross that is far larger than its inputs, and its winners may be gathered.
func mayStore(keys *fuse.Node) bool {
	return !keys.IsOfPairs() && !keys.Len.Exceeds(sortedRows)
}

// best returns the k smallest keys of each row, or all if there are fewer, each with its payload.
func (o *operation) best(d fuse.Domain, keys []*fuse.Node, payloads *fuse.Node) *fuse.Node {
	g, kept := o.g, slot.Lesser(slot.Const(o.Items), d.Cols)
	items := append(slices.Clone(keys), payloads)
	firstOfEachRow := func(sorted *fuse.Node) *fuse.Node {
		return g.View(sorted, d.Rows, kept, fuse.Strides{Row: d.Cols, Col: slot.One})
	}
	switch {
	case payloads.IsEmpty() || o.Items == 0:
		return fuse.Empty(slices.Repeat([]ir.Type{ir.Word}, len(items)))
	case o.l.selects(kept, d.Cols, keys):
		return g.Best(d, kept.Fix(), items...)
	case len(keys) == 1:
		return firstOfEachRow(g.SortBy(d, 32, keys[0], payloads))
	}
	return gather(g, g.Zip(items...), o.flatIndices(d, firstOfEachRow(o.order(d, keys)), kept))
}

// blockFor returns the length of a block that leaves bestByBlocks the least to sort, or 0 if that does not pay.
func (o *operation) blockFor(cols slot.Int, keys []*fuse.Node) int {
	const leastCols = 1 << 13
	if len(keys) > longestKey || o.Items <= fuse.MaxBest || !cols.Exceeds(leastCols) {
		return 0
	}
	shortest := 8
	if o.l.selects(slot.Const(o.Items), cols, keys) {
		if o.l.limits.FewThreads { // its leaves are long, so that few keys pass their bars
			return 0
		}
		shortest = 32
	}
	nearRoot := func(cols, k, _ int) int { return 1 << (bits.Len(uint(cols/k/2)) / 2) }
	if block := slot.Apply(nearRoot, cols, slot.Const(o.Items), slot.Zero).Fix(); block >= shortest {
		return block
	}
	return 0
}

// bestByBlocks is best for the rows of x, whose indices count from first. The k winners of a row lie in
// the k blocks whose least keys win, since each of those keys beats all that lies in the other blocks.
func (o *operation) bestByBlocks(d direction, x array, first slot.Int, block int) *fuse.Node {
	g, t, k := o.g, o.input(), slot.Const(o.Items)
	o.l.check(graph.Indexable, slot.One, x.rows.Times(x.cols))
	keys, lib := d.keys(g, t, x), libraryOf(graph.U32)
	if len(keys) == 2 {
		lib = libraryOf(graph.U64)
	}
	all := fuse.Domain{Rows: x.rows, Cols: x.cols}
	least := g.FoldLeaves(lib.reducer("min"), all, block, elements(highFirst(keys)...))
	blocks := fuse.Domain{Rows: x.rows, Cols: x.cols.CeilOver(slot.Const(block))}
	winners := o.best(blocks, highFirst(g.Split(least)), perColumn(g, indices(g, blocks.Cols), x.rows))
	// In the order of their columns, candidates break ties as they should.
	chosen := g.Sort(fuse.Domain{Rows: x.rows, Cols: k}, g.Project(winners, len(keys), 1))

	candidates := fuse.Domain{Rows: x.rows, Cols: k.Scaled(block)}
	number, length := indices(g, x.rows.Times(candidates.Cols)), constant(g, block)
	ownBlock := gather(g, chosen, counts.apply(g, "quotient", number, length))
	c := g.Split(counts.apply(g, "candidate", number, ownBlock, length, word(g, candidates.Cols), word(g, x.cols)))
	col, at, exists := c[0], c[1], c[2]
	picked := x.each(x.rows, candidates.Cols, func(part *fuse.Node) *fuse.Node { return gather(g, part, at) })
	keys = d.keys(g, t, picked)
	for n := range keys {
		keys[n] = counts.apply(g, "keyIf", keys[n], exists)
	}
	return o.best(candidates, keys, counts.apply(g, "add", col, word(g, first)))
}
