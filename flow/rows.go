package flow

import (
	"cmp"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/internal/graph"
)

// Rows is a lazy row-major matrix. Like a [Flow] it is immutable and owns nothing.
type Rows[T any] struct {
	n *graph.Node
	// transposeOf is set for the transpose of a stream. That is an error as it stands,
	// but the columns of a stream can be reduced in one pass.
	transposeOf *graph.Node
}

func matrix[T any](n *graph.Node) Rows[T] {
	return Rows[T]{n: unless(graph.Fits(n.Rows, n.Cols), n)}
}

func (r Rows[T]) node() *graph.Node { return orUnset(r.n) }

func (r Rows[T]) asGiven() given { return given{shape: lazyRows, t: typeOf[T](), node: r.node()} }

// Dims returns the number of rows and of columns. Each is -1 where only running tells.
func (r Rows[T]) Dims() (rows, cols int) {
	if r.transposeOf != nil {
		return r.transposeOf.Cols, r.transposeOf.Rows
	}
	return r.node().Rows, r.node().Cols
}

// Err returns the first error in the chain so far. Running can find more.
func (r Rows[T]) Err() error { return r.reduced().Err() }

// Backend returns the backend that the matrix or one of its inputs names, or nil.
func (r Rows[T]) Backend() backend.Backend { return asBackend(r.reduced().Backend) }

// On is as [Flow.On].
func (r Rows[T]) On(b backend.Backend) Rows[T] {
	if r.transposeOf != nil {
		return Rows[T]{n: on(r.transposeOf, b)}.Transpose()
	}
	return Rows[T]{n: on(r.node(), b)}
}

// Columns sets flows of one length side by side. It is a view.
func Columns[T any](cols ...Flow[T]) Rows[T] {
	if len(cols) == 0 {
		return Rows[T]{n: graph.Fail(shapeError("Columns needs at least one flow"))}
	}
	var err error
	rows, nodes := graph.Unknown, make([]*graph.Node, len(cols))
	for k, col := range cols {
		err = cmp.Or(err, graph.SameLength(rows, col.Len()))
		rows, nodes[k] = max(rows, col.Len()), col.node()
	}
	return matrix[T](unless(err, newNode(graph.Concat, graph.InRows, rows, len(cols), nodes...)))
}

// Map evaluates expr for each element x, in row i and column j. A Flow in [Vars] is
// indexed, as v[i] or v[j], and Rows of the same shape are read in step.
func (r Rows[T]) Map(expr string, args ...Arg) Rows[T] { return RowsMapTo[T](r, expr, args...) }

// RowsMapTo is [Rows.Map] with another element type for the result.
func RowsMapTo[U, T any](r Rows[T], expr string, args ...Arg) Rows[U] {
	c := call{kind: inRows, result: typeOf[U](), text: expr, args: args}
	return Rows[U]{n: c.bind(&graph.Node{Form: graph.Form{Op: graph.Map}, Cols: r.node().Cols}, r.node())}
}

// MapRows evaluates expr once for each row i, whose elements are x[0], x[1] and so on.
// An index past the row is [ErrIndex].
func (r Rows[T]) MapRows(expr string, args ...Arg) Flow[T] { return MapRowsTo[T](r, expr, args...) }

// MapRowsTo is [Rows.MapRows] with another element type for the result.
func MapRowsTo[U, T any](r Rows[T], expr string, args ...Arg) Flow[U] {
	c := call{kind: perRow, result: typeOf[U](), text: expr, args: args}
	return Flow[U]{c.bind(&graph.Node{Form: graph.Form{Op: graph.Map, Traits: graph.InRows}, Cols: 1}, r.node())}
}

// Flat is a view of the elements, row after row.
func (r Rows[T]) Flat() Flow[T] { return Flow[T]{reshape(r.node(), 1, 1)} }

// Transpose is a view with rows and columns exchanged. So Transpose().Sum() gives column
// sums. Of the transpose of a stream, only such reductions can be had.
func (r Rows[T]) Transpose() Rows[T] {
	if r.transposeOf != nil {
		return Rows[T]{n: r.transposeOf}
	}
	flipped := Rows[T]{n: transpose(whole("Transpose", r.node()))}
	if r.node().Is(graph.Streams) {
		flipped.transposeOf = r.node()
	}
	return flipped
}

func transpose(in *graph.Node) *graph.Node {
	return (&graph.Node{Form: graph.Form{Op: graph.Transpose, Type: in.Type}, Rows: in.Cols, Cols: in.Rows}).Of(in)
}

// Cols is a view of the columns from lo up to hi, which is left out. A range outside the matrix is [ErrShape].
func (r Rows[T]) Cols(lo, hi int) Rows[T] {
	in := r.node()
	if lo < 0 || hi < lo || hi > graph.MaxLen || graph.HasColumns(hi, in.Cols) != nil {
		return Rows[T]{n: unless(shapeError("columns %d to %d of %d", lo, hi, in.Cols), in)}
	}
	form := graph.Form{Op: graph.Slice, Traits: graph.InRows, Type: in.Type, InStep: 1}
	span := graph.Span{Offset: lo, Count: hi - lo}
	return Rows[T]{n: (&graph.Node{Form: form, Rows: in.Rows, Cols: span.Count, Data: span}).Of(in)}
}

// Take is a view of the first n rows, or of all if there are fewer.
func (r Rows[T]) Take(n int) Rows[T] { return Rows[T]{n: slice(r.node(), 0, n)} }

// Skip is a view without the first n rows.
func (r Rows[T]) Skip(n int) Rows[T] { return Rows[T]{n: slice(r.node(), n, graph.All)} }

// Pick gives the rows with the given numbers, in that order. A number past the last row is [ErrIndex].
// A matrix that is computed is stored first, but [Flow.Windows] are read from the flow beneath them.
func (r Rows[T]) Pick(rows Flow[uint32]) Rows[T] {
	from := asWindows(r.node())
	form := graph.Form{Op: graph.Pick, Type: from.Type, InStep: 1}
	return matrix[T]((&graph.Node{Form: form, Rows: rows.Len(), Cols: from.Cols}).Of(rows.node(), from))
}
