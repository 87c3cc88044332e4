// Package ml holds machine-learning primitives, each a few lines of flow. They run on
// the backend of their input, and those that return a flow compute nothing until it is run.
//
// A matrix has one point in each row. Distances are computed from differences, so
// points that lie close together and far from the origin stay apart.
package ml

import (
	"fmt"
	"math"

	"github.com/millrace-go/millrace/flow"
)

// M is a lazy matrix of floats.
type M = flow.Rows[float32]

// MatMul is the product of an n × k and a k × m matrix, as accurate as a float32 BLAS.
// NaN is passed on, also where it meets a zero. Other shapes are [flow.ErrShape].
func MatMul(a, b M) M { return flow.Pairs(a, b.Transpose(), "x * y") }

// SqDist holds the squared Euclidean distance from each row of x to each row of y.
func SqDist(x, y M) M { return flow.Pairs(x, y, "(x - y) * (x - y)") }

// Nearest gives for each query its k nearest points, nearest first, with their squared
// distances. Among equals the lower row wins, NaN comes last, and a k beyond the number of
// points gives them all. For k up to 256 the matrix of all distances never exists.
func Nearest(queries, points M, k int) (sqDist M, index flow.Rows[uint32]) {
	return SqDist(queries, points).Smallest(k)
}

// Covariance is the sample covariance of the columns, over n-1. With one row it is NaN,
// and with none [flow.ErrEmpty].
func Covariance(x M) M {
	// Centring twice takes out what rounding the mean has left.
	columns := centred(centred(x)).Transpose()
	return flow.Pairs(columns, columns, "x * y").Map("x / (n - 1)", flow.Vars{"n": rowCount(x)})
}

func centred(x M) M { return x.Map("rounded(x - mean[j])", flow.Vars{"mean": x.Transpose().Mean()}) }

func rowCount(x M) flow.Value[int] { return x.MapRows("0.0").Count() }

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
	}
	// The nearest is the point itself, or one that is equal to it.
	k = min(k, rows-1)
	nearest, _ := Nearest(x, x, k+1)
	return nearest.Cols(1, k+1).Map("sqrt(x)").Mean()
}

var errUnknownRows = fmt.Errorf("%w: the size of the matrix is not known before it runs; Keep it first", flow.ErrShape)

// LogKernelDensity is the logarithm of [KernelDensity], which stays finite far from all points.
func LogKernelDensity(queries, points M, bandwidth float64) flow.Flow[float32] {
	_, dims := points.Dims()
	switch {
	case points.Err() != nil:
		return flow.Fail[float32](points.Err())
	case !(bandwidth >= 1e-18 && bandwidth <= 1e18):
		return flow.Fail[float32](fmt.Errorf("ml: a bandwidth lies from 1e-18 to 1e18, not at %v", bandwidth))
	case dims < 0:
		return flow.Fail[float32](errUnknownRows)
	}
	vars := flow.Vars{
		"scale":     -0.5 / (bandwidth * bandwidth),
		"logVolume": float64(dims) * math.Log(bandwidth*math.Sqrt(2*math.Pi)),
		"n":         rowCount(points),
	}
	return SqDist(queries, points).Map("x * scale", vars).LogSumExp().Map("x - log(n) - logVolume", vars)
}

// KernelDensity estimates the density of the points at each query, with a Gaussian kernel
// whose standard deviation is the bandwidth. With no points it is NaN.
func KernelDensity(queries, points M, bandwidth float64) flow.Flow[float32] {
	return LogKernelDensity(queries, points, bandwidth).Map("exp(x)")
}
