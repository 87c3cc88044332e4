package lower

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// array is a matrix, or a flow as one column, with a node for each field of its elements.
type array struct {
	columns    []*fuse.Node
	rows, cols slot.Int
}

var (
	oneWord  = []ir.Type{ir.Word}
	oneFloat = []ir.Type{ir.Float}
	twoWords = []ir.Type{ir.Word, ir.Word}
)

// wordsOf returns the words of a field.
func wordsOf(t graph.Scalar) []ir.Type {
	return [...][]ir.Type{
		graph.F32: oneFloat, graph.I32: oneWord, graph.U32: oneWord, graph.Bool: {ir.Bool}, graph.I64: twoWords,
	}[t]
}

func flowOf(columns ...*fuse.Node) array { return array{columns, columns[0].Len, slot.One} }

func matrixOf(n *fuse.Node, rows, cols slot.Int) array { return array{[]*fuse.Node{n}, rows, cols} }

// values returns the elements of an array with one field.
func (a array) values() *fuse.Node { return a.columns[0] }

func (a array) len() slot.Int { return a.rows.Times(a.cols) }

// each returns the array of the given shape whose fields are made from those of a.
func (a array) each(rows, cols slot.Int, from func(column *fuse.Node) *fuse.Node) array {
	made := array{rows: rows, cols: cols}
	for _, column := range a.columns {
		made.columns = append(made.columns, from(column))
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

// concat returns the rows of all parts, which have the same columns.
func concat(g *fuse.Graph, parts ...array) array {
	all := array{cols: parts[0].cols}
	for _, part := range parts {
		if !part.rows.Is(slot.Zero) {
			all.rows = all.rows.Plus(part.rows)
		}
	}
	for field := range parts[0].columns {
		columns := make([]*fuse.Node, len(parts))
		for k, part := range parts {
			columns[k] = part.columns[field]
		}
		all.columns = append(all.columns, g.Concat(columns...))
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
