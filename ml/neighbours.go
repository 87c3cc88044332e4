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
// The indices are right at any scale, also where the squares are too small or large for a float32.
func Nearest(queries, points M, k int) (sqDist M, index flow.Rows[uint32]) {
	n := neighboursOf(queries, points, k)
	return n.plain.squares, choose(n, n.plain.index, n.fine.index, n.coarse.index)
}

// OutlierScore gives for each point its mean distance to the k nearest others. With fewer
// others it takes them all, and with none it is [flow.ErrEmpty].
func OutlierScore(x M, k int) flow.Flow[float32] {
	rows, _ := x.Dims()
	switch {
	case x.Err() != nil:
		return flow.Fail[float32](x.Err())
	case k < 1:
		return flow.Fail[float32](fmt.Errorf("%w: an outlier score needs at least 1 neighbour, not %d", flow.ErrShape, k))
	case rows < 0:
		return flow.Fail[float32](errUnknownRows)
	case rows == 0:
		return x.Sum()
	case rows == 1:
		return flow.Fail[float32](fmt.Errorf("%w: an outlier score needs at least 2 points", flow.ErrEmpty))
	}
	// The nearest is the point itself, or one that is equal to it.
	k = min(k, rows-1)
	n := neighboursOf(x, x, k+1)
	mean := func(exponent int) flow.Flow[float32] { return n.distances(exponent).Cols(1, k+1).Mean() }
	// A distance can overflow where the mean does not.
	vars := flow.Vars{"reduced": mean(coarseExponent), "e": coarseExponent}
	return mean(0).Map("select(x, ldexp(reduced, -e), isInf(x))", vars)
}

// No one scale holds the squares of all distances, but three that overlap do.
const (
	fineExponent   = 100
	coarseExponent = -96
	// leastPlainSquare is far above the terms that underflow, and fits a float32 at the fine scale.
	leastPlainSquare = 0x1p-80

	// Between coordinates that are 0 or at least tiny, no difference has a square that underflows.
	tiny = 0x1p-36
	// Points with no coordinate above huge are equally far, but for rounding, from a query whose squares overflow.
	huge = 0x1p36
)

func isExtreme(x float32) bool {
	size := math.Abs(float64(x))
	return size > 0 && size < tiny || size > huge
}

// neighbours holds a search at each scale. A search has the right point in each place whose
// square is in its range, because the squares that leave the range stay on their side of it.
type neighbours struct{ plain, fine, coarse search }

// search holds the nearest points to each query, and their squared distances at one scale.
type search struct {
	squares M
	index   flow.Rows[uint32]
	// extremes counts the coordinates that call for this scale. With none, the results mean nothing.
	extremes flow.Value[float32]
}

func neighboursOf(queries, points M, k int) (n neighbours) {
	n.plain.squares, n.plain.index = SqDist(queries, points).Smallest(k)
	count := func(cond string) flow.Value[float32] {
		return points.Flat().Map("f32("+cond+")", flow.Vars{"tiny": tiny, "huge": huge}).Sum()
	}
	n.fine.extremes, n.coarse.extremes = count("x != 0.0 && abs(x) < tiny"), count("abs(x) > huge")

	// With no extremes, the other searches look only at the k points that give their results their shape.
	if _, cols := points.Dims(); cols > 0 && k >= 0 {
		vars := flow.Vars{"tinies": n.fine.extremes, "huges": n.coarse.extremes}
		rest := points.Skip(k).Flat().Filter("tinies + huges > 0.0", vars)
		points = points.Take(k).Flat().Concat(rest).Rows(cols)
	}
	n.fine.squares, n.fine.index = scaledSqDist(queries, points, fineExponent).Smallest(k)
	n.coarse.squares, n.coarse.index = scaledSqDist(queries, points, coarseExponent).Smallest(k)
	return n
}

// choose takes each place from the search whose scale suits it.
func choose[T flow.Scalar](n neighbours, plain, fine, coarse flow.Rows[T]) flow.Rows[T] {
	const choice = `let near = select(x, fine, tinies > 0.0 && square < least);
		select(near, coarse, huges > 0.0 && isInf(square))`
	return plain.Map(choice, flow.Vars{
		"square": n.plain.squares, "least": leastPlainSquare,
		"fine": fine, "tinies": n.fine.extremes,
		"coarse": coarse, "huges": n.coarse.extremes,
	})
}

// distances returns the distances times 2^exponent.
func (n neighbours) distances(exponent int) M {
	roots := func(s search, from int) M { return scaled(s.squares.Map("sqrt(x)"), exponent-from) }
	return choose(n, roots(n.plain, 0), roots(n.fine, fineExponent), roots(n.coarse, coarseExponent))
}
