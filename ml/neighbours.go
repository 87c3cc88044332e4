package ml

import (
	"fmt"
	"math"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

// Nearest gives for each query its k nearest points, nearest first, with their squared
// distances. Among equals the lower row wins, NaN comes last, and a k beyond the number of
// points gives them all. For k up to 256 a large matrix of distances never exists.
//
// The indices are right at any scale, also where the squares are too small or large for their type.
func Nearest[T Float](queries, points flow.Rows[T], k int) (sqDist flow.Rows[T], index flow.Rows[uint32]) {
	n := neighboursOf(queries, points, k)
	return n.plain.squares, choose(n, n.plain.index, n.fine.index, n.coarse.index)
}

// OutlierScore gives for each point its mean distance to the k nearest others. With fewer
// others it takes them all, and with none it is [flow.ErrEmpty].
func OutlierScore[T Float](x flow.Rows[T], k int) flow.Flow[T] {
	rows, _ := x.Dims()
	switch {
	case x.Err() != nil:
		return flow.Fail[T](x.Err())
	case k < 1:
		return flow.Fail[T](fmt.Errorf("%w: an outlier score needs at least 1 neighbour, not %d", flow.ErrShape, k))
	case rows < 0:
		return flow.Fail[T](errUnknownRows)
	case rows == 0:
		return x.Sum()
	case rows == 1:
		return flow.Fail[T](fmt.Errorf("%w: an outlier score needs at least 2 points", flow.ErrEmpty))
	}
	// The nearest is the point itself, or one that is equal to it.
	k = min(k, rows-1)
	n := neighboursOf(x, x, k+1)
	mean := func(exponent int) flow.Flow[T] { return rowMeans(n.distances(exponent).Cols(1, k+1)) }
	// A distance can overflow where the mean does not.
	coarse := formatOf[T]().coarseExponent
	vars := flow.Vars{"reduced": mean(coarse), "e": coarse}
	return mean(0).Map("select(x, ldexp(reduced, -e), isInf(x))", vars)
}

// scales are three that overlap: the plain one and two more. No one scale holds the squares of all distances.
type scales struct {
	fineExponent, coarseExponent int
	// leastPlainSquare is far above the terms that underflow, and does not overflow at the fine scale.
	leastPlainSquare float64
	// Between coordinates that are 0 or at least tiny, no difference has a square that underflows.
	tiny float64
	// Points with no coordinate above huge are equally far, but for rounding, from a query whose squares overflow.
	huge float64
}

func hasExtremes[T Float](values []T) bool {
	f := formatOf[T]()
	return slices.ContainsFunc(values, func(x T) bool {
		size := math.Abs(float64(x))
		return size > 0 && size < f.tiny || size > f.huge
	})
}

// neighbours holds a search at each scale. A search has the right point in each place whose
// square is in its range, because the squares that leave the range stay on their side of it.
type neighbours[T Float] struct{ plain, fine, coarse search[T] }

// search holds the nearest points to each query, and their squared distances at one scale.
type search[T Float] struct {
	squares flow.Rows[T]
	index   flow.Rows[uint32]
	// extremes counts the coordinates that call for this scale. With none, the results mean nothing.
	extremes flow.Value[float32]
}

func neighboursOf[T Float](queries, points flow.Rows[T], k int) (n neighbours[T]) {
	f := formatOf[T]()
	n.plain.squares, n.plain.index = SqDist(queries, points).Smallest(k)
	rows, places := n.plain.squares.Dims()
	_, cols := points.Dims()
	isSized := rows > 0 && places > 0 && cols > 0

	// The other scales are called for only by a result that is in doubt, and then only by extreme points.
	gate := flow.Range(1)
	if isSized {
		gate = doubtGate(queries, n.plain.squares)
	}
	coordinates := through(gate, points.Flat())
	n.fine.extremes = countOf(coordinates, "x != 0.0 && abs(x) < tiny")
	n.coarse.extremes = countOf(coordinates, "abs(x) > huge")
	gate = gate.Filter("tinies + huges > 0.0", flow.Vars{"tinies": n.fine.extremes, "huges": n.coarse.extremes})

	switch {
	case isSized:
		queries = through(gate, queries.Flat()).Rows(cols)
	case cols > 0 && k >= 0: // a stream must stay in step, so it meets k points in any case
		points = points.Take(k).Flat().Concat(through(gate, points.Skip(k).Flat())).Rows(cols)
	}
	searchAt := func(s *search[T], exponent int) {
		s.squares, s.index = scaledSqDist(queries, points, exponent).Smallest(k)
		if isSized {
			s.squares, s.index = orElse(s.squares, n.plain.squares), orElse(s.index, n.plain.index)
		}
	}
	searchAt(&n.fine, f.fineExponent)
	searchAt(&n.coarse, f.coarseExponent)
	return n
}

// doubtGate is open if a square has overflowed, or may have underflowed. That takes a coordinate near 0 in a query.
func doubtGate[T Float](queries, squares flow.Rows[T]) flow.Flow[uint32] {
	gate := flow.Range(1).Filter("large > 0.0 || (small > 0.0 && nearZero > 0.0)", flow.Vars{
		"large":    countOf(squares.Flat(), "isInf(x)"),
		"small":    countOf(squares.Flat(), "x < least"),
		"nearZero": countOf(queries.Flat(), "abs(x) < tiny"),
	})
	return gate.Take(1) // so that a further filter is not fused with this one, and is free if it is shut
}

// countOf counts roughly, so that no number of elements is too many.
func countOf[T Float](x flow.Flow[T], condition string) flow.Value[float32] {
	f := formatOf[T]()
	vars := flow.Vars{"tiny": f.tiny, "huge": f.huge, "least": f.leastPlainSquare}
	return flow.MapTo[float32](x, "f32("+condition+")", vars).Sum()
}

// through returns x if the gate is open, which is to have one element. With none it returns nothing, and x is not read.
func through[T any](gate flow.Flow[uint32], x flow.Flow[T]) flow.Flow[T] {
	return flow.Cross[T](x, gate, "x").Flat()
}

// orElse returns x, or other if x has no rows. They have one shape otherwise.
func orElse[T any](x, other flow.Rows[T]) flow.Rows[T] {
	rows, cols := other.Dims()
	return x.Flat().Concat(other.Flat()).Take(rows * cols).Rows(cols)
}

// choose takes each place from the search whose scale suits it.
func choose[T Float, U flow.Scalar](n neighbours[T], plain, fine, coarse flow.Rows[U]) flow.Rows[U] {
	const choice = `let near = select(x, fine, tinies > 0.0 && square < least);
		select(near, coarse, huges > 0.0 && isInf(square))`
	return plain.Map(choice, flow.Vars{
		"square": n.plain.squares, "least": formatOf[T]().leastPlainSquare,
		"fine": fine, "tinies": n.fine.extremes,
		"coarse": coarse, "huges": n.coarse.extremes,
	})
}

// distances returns the distances times 2^exponent.
func (n neighbours[T]) distances(exponent int) flow.Rows[T] {
	roots := func(s search[T], from int) flow.Rows[T] { return scaled(s.squares.Map("sqrt(x)"), exponent-from) }
	f := formatOf[T]()
	return choose(n, roots(n.plain, 0), roots(n.fine, f.fineExponent), roots(n.coarse, f.coarseExponent))
}
