package ml

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/millrace-go/millrace/flow"
)

// ErrSingular means that a covariance has no inverse: some column is constant, or follows from the others.
var ErrSingular = errors.New("the covariance is singular")

// Mahalanobis gives the distance of each row of x from the mean of the rows of sample, in
// units of the sample's covariance. It computes that covariance at once, and the distances
// lazily. A singular covariance is [ErrSingular], and one that is not finite is an error too.
func Mahalanobis(ctx context.Context, x, sample M) (flow.Flow[float32], error) {
	var mean, rest, covariance []float32
	err := flow.Run(ctx, sample.Transpose().Mean().To(&mean), centred(sample).Transpose().Mean().To(&rest), Covariance(sample).To(&covariance))
	if _, cols := x.Dims(); err == nil && cols != len(mean) {
		err = errors.Join(x.Err(), fmt.Errorf("%w: the points have %d columns and the sample %d", flow.ErrShape, cols, len(mean)))
	}
	var whitening []float32
	if err == nil {
		whitening, err = inverseRoot(covariance, len(mean))
	}
	if err != nil {
		return flow.Fail[float32](err), err
	}
	centre := flow.Vars{"mean": mean, "rest": rest}
	white := flow.Pairs(x.Map("rounded(x - mean[j]) - rest[j]", centre), flow.From(whitening).Rows(len(mean)), "x * y")
	distances := white.Map("x * x").Sum().Map("sqrt(x)")
	return distances, distances.Err()
}

// inverseRoot returns the inverse of the Cholesky factor of an n × n matrix.
func inverseRoot(matrix []float32, n int) ([]float32, error) {
	// What a column keeps of its variance, beside the earlier ones, must stand out from the rounding of float32.
	const noise = 1e-5
	factor := make([]float64, n*n)
	for i := range n {
		for j := range i + 1 {
			rest := float64(matrix[i*n+j])
			for k := range j {
				rest -= factor[i*n+k] * factor[j*n+k]
			}
			switch {
			case math.IsNaN(rest) || math.IsInf(rest, 0):
				return nil, fmt.Errorf("ml: the covariance of column %d is not finite: the sample has NaN, infinity or just one row", i)
			case j < i:
				factor[i*n+j] = rest / factor[j*n+j]
			case rest <= noise*float64(matrix[i*n+i]):
				return nil, fmt.Errorf("%w: column %d is constant, or follows from those before it", ErrSingular, i)
			default:
				factor[i*n+i] = math.Sqrt(rest)
			}
		}
	}

	inverse, column := make([]float32, n*n), make([]float64, n)
	for j := range n {
		clear(column)
		column[j] = 1
		for i := j; i < n; i++ {
			for k := j; k < i; k++ {
				column[i] -= factor[i*n+k] * column[k]
			}
			column[i] /= factor[i*n+i]
			inverse[i*n+j] = float32(column[i])
		}
	}
	return inverse, nil
}
