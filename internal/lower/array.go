package lower

import (
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// array is a matrix, or a flow as one column. It has a node for each part of its elements that is needed, else nil.
type array struct {
	parts      []*fuse.Node
	rows, cols slot.Int
}

var (
	oneWord  = []ir.Type{ir.Word}
	twoWords = []ir.Type{ir.Word, ir.Word}
)

func flowOf(columns ...*fuse.Node) array { return array{columns, columns[0].Len, slot.One} }

func matrixOf(g *fuse.Graph, elements *fuse.Node, rows, cols slot.Int) array {
	return array{g.Split(elements), rows, cols}
}

// values returns the elements of an array that has all its parts.
func (a array) values(g *fuse.Graph) *fuse.Node { return g.Zip(a.parts...) }

// field returns one field, in the scalar in which reductions and sorts work on it.
func (a array) field(g *fuse.Graph, f graph.Field) array {
	a.parts = a.parts[f.First:][:f.Count]
	if f.Scalar == graph.Bool {
		a.parts = []*fuse.Node{convert(g, a.parts[0], graph.Bool, graph.U32)}
	}
	return a
}

// only drops the parts that are not in a set.
func (a array) only(kept partSet) array {
	if a.parts != nil && slices.Contains(kept, false) {
		a.parts = slices.Clone(a.parts)
		for k, isKept := range kept {
			if !isKept {
				a.parts[k] = nil
			}
		}
	}
	return a
}

// present yields the parts that the array has.
func (a array) present(yield func(part int, column *fuse.Node) bool) {
	for part, column := range a.parts {
		if column != nil && !yield(part, column) {
			return
		}
	}
}

func (a array) len() slot.Int { return a.rows.Times(a.cols) }

// each returns the array of the given shape whose parts are made from those of a.
func (a array) each(rows, cols slot.Int, from func(column *fuse.Node) *fuse.Node) array {
	made := array{make([]*fuse.Node, len(a.parts)), rows, cols}
	for part, column := range a.present {
		made.parts[part] = from(column)
	}
	return made
}

func (a array) view(g *fuse.Graph, rows, cols slot.Int, at fuse.Strides) array {
	return a.each(rows, cols, func(column *fuse.Node) *fuse.Node { return g.View(column, rows, cols, at) })
}

// slice returns n rows from start on.
func (a array) slice(g *fuse.Graph, start, n slot.Int) array {
	if start == slot.Zero && n == a.rows {
		return a
	}
	first, length := start.Times(a.cols), n.Times(a.cols)
	return a.each(n, a.cols, func(column *fuse.Node) *fuse.Node { return g.Slice(column, first, length) })
}

func (a array) head(g *fuse.Graph, n slot.Int) array { return a.slice(g, slot.Zero, n) }

// tail returns the rows from start on.
func (a array) tail(g *fuse.Graph, start slot.Int) array {
	return a.slice(g, start, a.rows.Minus(start))
}

func (a array) transposed(g *fuse.Graph) array {
	return a.each(a.cols, a.rows, func(column *fuse.Node) *fuse.Node { return g.Transpose(column, a.rows, a.cols) })
}

// concat returns the rows of all arrays, which have the same columns.
func concat(g *fuse.Graph, arrays ...array) array {
	all := array{cols: arrays[0].cols}
	for _, a := range arrays {
		if !a.rows.Is(slot.Zero) {
			all.rows = all.rows.Plus(a.rows)
		}
	}
	all.parts = make([]*fuse.Node, len(arrays[0].parts))
	for part := range all.parts {
		columns := make([]*fuse.Node, len(arrays))
		for k, a := range arrays {
			columns[k] = a.parts[part]
		}
		if !slices.Contains(columns, nil) {
			all.parts[part] = g.Concat(columns...)
		}
	}
	return all
}

func word(g *fuse.Graph, n slot.Int) *fuse.Node { return g.Scalar(oneWord, n) }

func constant(g *fuse.Graph, n int) *fuse.Node { return word(g, slot.Const(n)) }

func highWord(n slot.Int) slot.Int {
	const half = 1 << 16
	return n.Over(slot.Const(half)).Over(slot.Const(half))
}

// wide returns n as a 64-bit scalar.
func wide(g *fuse.Graph, n slot.Int) *fuse.Node { return g.Scalar(twoWords, n, highWord(n)) }

func indices(g *fuse.Graph, n slot.Int) *fuse.Node { return g.Iota(slot.Zero, n) }

// perRow repeats each element of n along a row.
func perRow(g *fuse.Graph, n *fuse.Node, cols slot.Int) *fuse.Node {
	return g.View(n, n.Len, cols, fuse.Strides{Row: slot.One})
}

// perColumn repeats n for each row.
func perColumn(g *fuse.Graph, n *fuse.Node, rows slot.Int) *fuse.Node {
	return g.View(n, rows, n.Len, fuse.Strides{Col: slot.One})
}
