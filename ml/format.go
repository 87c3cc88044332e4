package ml

import (
	"context"
	"math"
	"reflect"

	"github.com/millrace-go/millrace/flow"
)

// format holds all that differs between float32 and float64.
type format struct {
	name    string // in expressions
	digits  int    // binary ones
	largest float64
	scales
	// sumError is the most by which the sum of a group is off, as a share of its magnitudes.
	sumError float64
	// leastPivot is the share of a column's variance that stands out from the error of a covariance.
	leastPivot float64
	// leastResolvedSquare is the least mean square beside which those that underflow are nothing.
	leastResolvedSquare float64
}

var (
	single = &format{
		name: "f32", digits: 24, largest: math.MaxFloat32,
		scales: scales{
			fineExponent: 100, coarseExponent: -96, leastPlainSquare: 0x1p-80, tiny: 0x1p-36, huge: 0x1p36,
		},
		sumError: 1e-5, leastPivot: 1e-4, leastResolvedSquare: 0x1p-110,
	}
	double = &format{
		name: "f64", digits: 53, largest: math.MaxFloat64,
		scales: scales{
			fineExponent: 700, coarseExponent: -700, leastPlainSquare: 0x1p-600, tiny: 0x1p-450, huge: 0x1p450,
		},
		sumError: 1e-14, leastPivot: 1e-12, leastResolvedSquare: 0x1p-976,
	}
)

func formatOf[T Float]() *format {
	if reflect.TypeFor[T]().Kind() == reflect.Float64 {
		return double
	}
	return single
}

// A statistic of package flow has a method for each type of result. These take the one for T.

func rowMeans[T Float](x flow.Rows[T]) flow.Flow[T] {
	if formatOf[T]() == double {
		return flow.As[T](x.Mean64())
	}
	return flow.As[T](x.Mean())
}

func rowLogSumExps[T Float](x flow.Rows[T]) flow.Flow[T] {
	if formatOf[T]() == double {
		return flow.As[T](x.LogSumExp64())
	}
	return flow.As[T](x.LogSumExp())
}

// meanVariance is the mean of the variances of the rows.
func meanVariance[T Float](ctx context.Context, x flow.Rows[T]) (float64, error) {
	if formatOf[T]() == double {
		return x.Variance64().Mean64().Get(ctx)
	}
	variance, err := x.Variance().Mean().Get(ctx)
	return float64(variance), err
}
