// Package ml holds machine-learning primitives, each a few lines of flow. They run on
// the backend of their input, and those that return a flow compute nothing until it is run.
//
// A matrix has one point in each row. Distances are computed from differences, so
// points that lie close together and far from the origin stay apart. Results have the type of
// the data, float32 or float64, and its accuracy.
package ml

import (
	"fmt"
	"math"

	"github.com/millrace-go/millrace/flow"
)

// Float is the type of the data.
type Float interface{ ~float32 | ~float64 }

// M is a lazy matrix of float32.
type M = flow.Rows[float32]

// MatMul is the product of an n × k and a k × m matrix, as accurate as a BLAS.
// NaN is passed on, also where it meets a zero. Other shapes are [flow.ErrShape].
func MatMul[T Float](a, b flow.Rows[T]) flow.Rows[T] {
	_, cols := a.Dims()
	if rows, _ := b.Dims(); min(rows, cols) >= 0 && rows != cols {
		const text = "%w: the first matrix of MatMul has %d columns, and the second %d rows"
		return flow.Fail[T](fmt.Errorf(text, flow.ErrShape, cols, rows)).Rows(1)
	}
	return flow.Pairs(a, b.Transpose(), "x * y")
}

// SqDist holds the squared Euclidean distance from each row of x to each row of y.
func SqDist[T Float](x, y flow.Rows[T]) flow.Rows[T] { return flow.Pairs(x, y, "(x - y) * (x - y)") }

// Covariance is the sample covariance of the columns, over n-1, whatever the scale and offset of each.
// With one row it is NaN, and with none [flow.ErrEmpty].
func Covariance[T Float](x flow.Rows[T]) flow.Rows[T] {
	c, units := centringOf(x)
	vars := flow.Vars{"e": units}
	return meanProducts(c.deviations(x)).Map("ldexp(x, e[i] + e[j])", vars)
}

// meanProducts is the covariance of columns whose means are 0.
func meanProducts[T Float](x flow.Rows[T]) flow.Rows[T] {
	columns := x.Transpose()
	return flow.Pairs(columns, columns, "x * y").Map("x / (n - 1)", flow.Vars{"n": rowCount(x)})
}

func rowCount[T Float](x flow.Rows[T]) flow.Value[int] { return x.MapRows("0.0").Count() }

var errUnknownRows = fmt.Errorf("%w: the size of the matrix is not known before it runs; Keep it first", flow.ErrShape)

// LogKernelDensity is the logarithm of [KernelDensity], which stays finite far from all points.
func LogKernelDensity[T Float](queries, points flow.Rows[T], bandwidth float64) flow.Flow[T] {
	_, dims := points.Dims()
	switch {
	case points.Err() != nil:
		return flow.Fail[T](points.Err())
	case !(bandwidth > 0 && bandwidth <= math.MaxFloat64):
		return flow.Fail[T](fmt.Errorf("ml: a bandwidth is positive and finite, not %v", bandwidth))
	case dims < 0:
		return flow.Fail[T](errUnknownRows)
	}
	squares, exponent := sqDistNear(queries, points, bandwidth)
	width := math.Ldexp(bandwidth, exponent)
	vars := flow.Vars{
		"scale":     -0.5 / (width * width),
		"logVolume": float64(dims) * (math.Log(bandwidth) + math.Log(2*math.Pi)/2),
		"n":         rowCount(points),
	}
	return rowLogSumExps(squares.Map("x * scale", vars)).Map("x - log("+formatOf[T]().name+"(n)) - logVolume", vars)
}

// sqDistNear is SqDist of the data times 2^exponent. A square overflows only if it would in units
// of length too, and underflows only if it is nothing beside that of length.
func sqDistNear[T Float](x, y flow.Rows[T], length float64) (squares flow.Rows[T], exponent int) {
	exponent = -exponentOf(length) - 1
	if exponent > 0 && exponent <= 40 {
		exponent = 0
	}
	return scaledSqDist(x, y, exponent), exponent
}

// scaledSqDist is SqDist of the data times 2^exponent, also where that product overflows.
func scaledSqDist[T Float](x, y flow.Rows[T], exponent int) flow.Rows[T] {
	if exponent <= 0 {
		return SqDist(scaled(x, exponent), scaled(y, exponent))
	}
	// Large values must be subtracted before they are scaled up, and small ones after.
	const term = `let early = rounded(ldexp(x, e)) - rounded(ldexp(y, e));
		let gap = select(early, ldexp(rounded(x - y), e), isNan(early) || isInf(early));
		gap * gap`
	return flow.Pairs(x, y, term, flow.Vars{"e": exponent})
}

// KernelDensity estimates the density of the points at each query, with a Gaussian kernel
// whose standard deviation is the bandwidth. With no points it is NaN.
func KernelDensity[T Float](queries, points flow.Rows[T], bandwidth float64) flow.Flow[T] {
	return LogKernelDensity(queries, points, bandwidth).Map("exp(x)")
}
