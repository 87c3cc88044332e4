package ml

import (
	"fmt"
	"math"

	"github.com/millrace-go/millrace/flow"
)

// Nearest gives for each query its k nearest points, nearest first, with their squared
// distances. Among equals the lower row wins, NaN comes last, and a k beyond the number of
// points gives them all. For k up to 256 the matrix of all distances never exists.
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

func isExtreme[T Float](x T) bool {
	size, f := math.Abs(float64(x)), formatOf[T]()
	return size > 0 && size < f.tiny || size > f.huge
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
	count := func(cond string) flow.Value[float32] {
		return flow.MapTo[float32](points.Flat(), "f32("+cond+")", flow.Vars{"tiny": f.tiny, "huge": f.huge}).Sum()
	}
	n.fine.extremes, n.coarse.extremes = count("x != 0.0 && abs(x) < tiny"), count("abs(x) > huge")

	// With no extremes, the other searches look only at the k points that give their results their shape.
	if _, cols := points.Dims(); cols > 0 && k >= 0 {
		vars := flow.Vars{"tinies": n.fine.extremes, "huges": n.coarse.extremes}
		rest := points.Skip(k).Flat().Filter("tinies + huges > 0.0", vars)
		points = points.Take(k).Flat().Concat(rest).Rows(cols)
	}
	n.fine.squares, n.fine.index = scaledSqDist(queries, points, f.fineExponent).Smallest(k)
	n.coarse.squares, n.coarse.index = scaledSqDist(queries, points, f.coarseExponent).Smallest(k)
	return n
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
