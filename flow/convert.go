package flow

import (
	"reflect"

	"github.com/millrace-go/millrace/internal/graph"
)

// As converts each element, lazily and within the kernel that reads it. A float is rounded to a narrower float.
// All else is exact, or [ErrOverflow]: a float that is too large, NaN or a fraction for an integer U, and
// an integer that U would round or cannot hold. To wrap or truncate, cast in a [MapTo].
func As[U, T Scalar](f Flow[T]) Flow[U] { return Flow[U]{converted(f.node(), typeOf[U]())} }

// RowsAs is [As] for a matrix.
func RowsAs[U, T Scalar](r Rows[T]) Rows[U] {
	if r.transposeOf != nil {
		return Rows[U]{n: converted(r.transposeOf, typeOf[U]())}.Transpose()
	}
	return Rows[U]{n: converted(r.node(), typeOf[U]())}
}

func converted(in *graph.Node, to *graph.Type) *graph.Node {
	if in.Op == graph.Failed || in.Type == to {
		return in
	}
	c := call{kind: inFlow, result: in.Type, text: "x"}
	n := c.bind(&graph.Node{Form: graph.Form{Op: graph.Map, Traits: graph.Converts}, Cols: in.Cols}, in)
	if n.Op != graph.Failed {
		n.Type = to
	}
	return n
}

// Convert is [From] and then [As]. To a type of 32 bits it converts as it reads, on the host, so
// that the backend need not have the type S, and its error names the element.
func Convert[T, S Scalar](data []S) Flow[T] {
	from, to := typeOf[S](), typeOf[T]()
	if isHalf := from.Scalar().IsFloat() && from.Size == 2; isHalf || to.Size != 4 {
		return As[T](From(data))
	}
	onHost := &graph.Converted{From: reflect.TypeFor[S]().Kind(), To: to.Scalar(), Memory: graph.Recast[byte](data)}
	return Flow[T]{source(to, len(data), onHost)}
}
