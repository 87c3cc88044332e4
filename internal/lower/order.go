package lower

import (
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
)

// Elements are put in order by keys: words that are compared as unsigned numbers, the first before the next.

// sortedRows is how many elements an aggregate sorts at once. It fits every device's bindings.
const sortedRows = 1 << 22

// longestKey is the most words in the key of a sink.
const longestKey = 2

// tableRows is how many elements an aggregate gathers from at once.
func (l *lowering) tableRows() int { return max(l.limits.TableRows, sortedRows) }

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
	case t.IsRecord() && !areKeys(t):
		at := o.flatIndices(d, o.order(d, ascending.keys(g, t, x)), x.cols)
		return x.each(x.rows, x.cols, func(column *fuse.Node) *fuse.Node { return gather(g, column, at) })
	}
	sorted := g.Sort(d, lossless.keys(g, t, x)...)
	return matrixOf(g, lossless.values(g, t, g.Split(sorted)), x.rows, x.cols)
}

// areKeys reports whether records fit a sink's key, and are the same if they are equal. Zeros of floats are not.
func areKeys(t *graph.Type) bool {
	return !t.Has(graph.Scalar.IsFloat) && keyWords(t) <= longestKey
}

// order returns the columns of each row, in the order of their keys.
// Sorting by each word in turn, from the last, keeps the order of those before.
func (o *operation) order(d fuse.Domain, keys []*fuse.Node) *fuse.Node {
	g, rest := o.g, max(len(keys)-longestKey, 0)
	order := g.Order(d, keys[rest:]...)
	for _, word := range slices.Backward(keys[:rest]) {
		order = g.Project(g.SortBy(d, 32, gather(g, word, o.flatIndices(d, order, d.Cols)), order), 1, 1)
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

// keyWords returns how many the key of an element has.
func keyWords(t *graph.Type) (words int) {
	for _, f := range t.Fields {
		words += arithmetic(f.Scalar).Bytes() / 4
	}
	return words
}
