package flow

import "github.com/millrace-go/millrace/internal/graph"

// Pairs gives the matrix whose element (i, j) is the sum over k of term, with x = a[i][k]
// and y = b[j][k]. So "x * y" is a times the transpose of b, and "(x - y) * (x - y)" the
// squared distances. The term sees i, j and k. A following Map and row reduction fuse
// onto it, and then a large matrix never exists.
//
// Float sums are as accurate as those of a BLAS, and pass NaN on. Integer sums are
// exact, or [ErrOverflow]. Rows of different lengths are [ErrShape].
func Pairs[T Scalar](a, b Rows[T], term string, args ...Arg) Rows[T] {
	return PairsTo[T](a, b, term, args...)
}

// PairsTo is [Pairs] with a type of its own for each matrix and for the sums, as for products of bytes.
func PairsTo[U, A, B Scalar](a Rows[A], b Rows[B], term string, args ...Arg) Rows[U] {
	c := call{kind: inPair, result: typeOf[U](), text: term, args: args, other: b.node()}
	n := c.bind(&graph.Node{Form: graph.Form{Op: graph.Pairs}, Cols: b.node().Rows}, a.node())
	return matrix[U](unless(graph.SameDepth(a.node().Cols, b.node().Cols), n))
}

// Cross gives the matrix whose element (i, j) is expr, with x = a[i] and y = b[j]. A following Map
// and row reductions fuse onto it, and then a large matrix never exists. Only a can be a stream.
func Cross[U, A, B any](a Flow[A], b Flow[B], expr string, args ...Arg) Rows[U] {
	c := call{kind: inCross, result: typeOf[U](), text: expr, args: args, other: b.node()}
	n := c.bind(&graph.Node{Form: graph.Form{Op: graph.Cross}, Cols: b.Len()}, a.node())
	if n.Op != graph.Failed && n.Expr.Uses(graph.FromCol) {
		n = unless(graph.Indexable(0, n.Cols), n)
	}
	return matrix[U](n)
}
