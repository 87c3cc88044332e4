package lower

import (
	"math"
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Elements are put in order by keys: words that are compared as unsigned numbers, the first before the next.

// sortedRows is how many elements an aggregate sorts at once. It fits every device's bindings.
const sortedRows = 1 << 22

// direction names the functions of the library that turn values into keys and back.
type direction struct{ key, value string }

var (
	ascending  = direction{"ascending", "ofKey"}
	descending = direction{"descending", "ofDescending"}
	// lossless is ascending with a key of its own for each zero.
	lossless = direction{"keyOf", "ofKey"}
)

// highFirst returns the words of a key of the library, which has the low one first. It undoes itself.
func highFirst(words []*fuse.Node) []*fuse.Node {
	words = slices.Clone(words)
	slices.Reverse(words)
	return words
}

func (d direction) keys(g *fuse.Graph, t *graph.Type, x array) (words []*fuse.Node) {
	for _, f := range t.Fields {
		key := libraryOf(arithmetic(f.Scalar)).apply(g, d.key, x.field(g, f).values(g))
		words = append(words, highFirst(g.Split(key))...)
	}
	return words
}

// values undoes keys.
func (d direction) values(g *fuse.Graph, t *graph.Type, words []*fuse.Node) *fuse.Node {
	var fields []*fuse.Node
	for _, f := range t.Fields {
		lib := libraryOf(arithmetic(f.Scalar))
		count := lib.t.Bytes() / 4
		value := lib.apply(g, d.value, g.Zip(highFirst(words[:count])...))
		if f.Scalar == graph.Bool {
			value = convert(g, value, lib.t, f.Scalar)
		}
		fields, words = append(fields, value), words[count:]
	}
	return g.Zip(fields...)
}

func (o *operation) sort(c chunk) array {
	g, x, t := o.g, c.in[0], o.input()
	o.l.check(graph.Indexable, slot.Zero, x.cols)
	d := fuse.Domain{Rows: x.rows, Cols: x.cols}
	switch {
	case o.Is(graph.Indices):
		return matrixOf(g, o.order(d, ascending.keys(g, t, x)), x.rows, x.cols)
	case t.IsRecord():
		at := o.flatIndices(d, o.order(d, ascending.keys(g, t, x)), x.cols)
		return x.each(x.rows, x.cols, func(column *fuse.Node) *fuse.Node { return gather(g, column, at) })
	}
	// A key has one word or two. Sorting by each in turn, from the last, keeps the order of those before.
	words := lossless.keys(g, t, x)
	for range words {
		words = g.Split(g.Sort(d, highFirst(words)...))
	}
	return matrixOf(g, lossless.values(g, t, words), x.rows, x.cols)
}

// order returns the columns of each row, in the order of their keys.
func (o *operation) order(d fuse.Domain, keys []*fuse.Node) *fuse.Node {
	g, last := o.g, len(keys)-1
	order := g.Order(d, keys[last])
	for _, word := range slices.Backward(keys[:last]) {
		order = g.Project(g.Sort(d, gather(g, word, o.flatIndices(d, order, d.Cols)), order), 1, 1)
	}
	return order
}

// flatIndices turns some columns of each row into positions in the whole domain.
func (o *operation) flatIndices(d fuse.Domain, columns *fuse.Node, each slot.Int) *fuse.Node {
	if d.Rows == slot.One {
		return columns
	}
	g := o.g
	o.l.check(graph.Indexable, slot.One, d.Rows.Times(d.Cols))
	return counts.apply(g, "pickedAt", perRow(g, indices(g, d.Rows), each), columns, word(g, d.Rows), word(g, d.Cols))
}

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
		rows := perColumn(g, g.Iota(c.first, c.rows()), c.in[0].cols)
		return o.best(c.domain(), d.keys(g, t, c.in[0].transposed(g)), rows)
	}
	a.merge = func(earlier, later *fuse.Node) *fuse.Node {
		keys, index := split(g.Concat(earlier, later))
		return o.best(fuse.Line(index.Len), keys, index)
	}
	a.finish = func(state *fuse.Node, _ count) *fuse.Node {
		keys, index := split(state)
		return g.Zip(d.values(g, t, keys), index)
	}
	switch {
	case o.Is(graph.InRows):
		a.maxRows = math.MaxInt
	case k > fuse.MaxBest || t.IsRecord():
		a.maxRows = max(sortedRows, 2*min(k, 1<<29))
	}
	return a
}

// selects reports whether a Best finds k of some columns, and does so sooner than a sort.
func (l *lowering) selects(k, cols slot.Int) bool {
	const leastColsPerWinner = 16
	return !k.Exceeds(fuse.MaxBest) || !k.Exceeds(l.limits.LongBest) && k.Scaled(leastColsPerWinner).Less(cols)
}

// best returns the k smallest keys of each row, or all if there are fewer, each with its payload.
func (o *operation) best(d fuse.Domain, keys []*fuse.Node, payloads *fuse.Node) *fuse.Node {
	const longestKey = 2
	g, kept := o.g, slot.Lesser(slot.Const(o.Items), d.Cols)
	items := append(slices.Clone(keys), payloads)
	if len(keys) <= longestKey && o.l.selects(kept, d.Cols) {
		return g.Best(d, kept.Fix(), items...)
	}
	winners := g.View(o.order(d, keys), d.Rows, kept, fuse.Strides{Row: d.Cols, Col: slot.One})
	if winners.IsEmpty() {
		return fuse.Empty(slices.Repeat([]ir.Type{ir.Word}, len(items)))
	}
	return gather(g, g.Zip(items...), o.flatIndices(d, winners, kept))
}
