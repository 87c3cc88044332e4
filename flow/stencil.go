package flow

import (
	"fmt"

	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl"
)

// Border says what [Rows.Stencil] finds outside the matrix. Each pattern goes on without end.
type Border int

// The borders, for a row a b c. They are SciPy's modes nearest, wrap, reflect and constant.
const (
	Clamp   Border = iota // a a | a b c | c c
	Wrap                  // b c | a b c | a b
	Reflect               // b a | a b c | c b
	Zero                  // 0 0 | a b c | 0 0
)

var inStencil = &stepKind{inStep: lazyRows, own: graph.NewOwn(
	"change the element type with StencilTo", elementAs(wgsl.Element), rowName, colName,
	graph.Name{Name: wgsl.Name{Name: wgsl.NeighbourName, Kind: wgsl.Neighbours}, From: graph.FromElement},
)}

// Stencil is [Rows.Map] in which at(di, dj) is the element in row i + di and column j + dj. The offsets are i32
// and can be computed in any way, also in the functions of a library. The result has the shape of r.
//
// Constant offsets, and those from loops with constant bounds, are fastest. With others r must fit one binding
// of a GPU. A stream is an error, and 2^32 elements or more are [ErrShape].
func (r Rows[T]) Stencil(expr string, b Border, args ...Arg) Rows[T] {
	return StencilTo[T](r, expr, b, args...)
}

// StencilTo is [Rows.Stencil] with another element type for the result.
func StencilTo[U, T any](r Rows[T], expr string, b Border, args ...Arg) Rows[U] {
	in := whole("Stencil", r.node())
	if b < Clamp || b > Zero {
		in = unless(fmt.Errorf("a Border is Clamp, Wrap, Reflect or Zero, not %d", b), in)
	}
	in = unless(graph.HasNeighbours(max(in.Rows, 0), max(in.Cols, 0)), in)
	c := call{kind: inStencil, result: typeOf[U](), text: expr, args: args}
	n := c.bind(&graph.Node{Form: graph.Form{Op: graph.Stencil, Items: int(b)}, Cols: in.Cols}, in)
	return Rows[U]{n: whole("Stencil", n)}
}
