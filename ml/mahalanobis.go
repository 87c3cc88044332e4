package ml

import (
	"context"
	"errors"
	"fmt"

	"github.com/millrace-go/millrace/flow"
)

// ErrSingular means that a covariance has no inverse: some column is constant, or follows from the
// others. It follows from them if what they leave of it is no more than the rounding of the data to
// its type, or is below about 3e-4 of its deviation (2e-8 for float64).
var ErrSingular = errors.New("the covariance is singular")

// Mahalanobis gives the distance of each row of x from the mean of the rows of sample, in units of the
// sample's covariance. It is within 1e-3 (1e-7 for float64), whatever the scale and offset of each column.
// It computes that covariance at once, and the distances lazily. A singular covariance is [ErrSingular], and
// one that is not finite is an error too. It reads the sample several times.
func Mahalanobis[T Float](ctx context.Context, x, sample flow.Rows[T]) (flow.Flow[T], error) {
	centre, _ := centringOf(sample)
	centre, err := computed(ctx, centre)
	if _, cols := x.Dims(); err == nil && cols != centre.mean.Len() {
		err = errors.Join(x.Err(), fmt.Errorf("%w: the points have %d columns and the sample %d",
			flow.ErrShape, cols, centre.mean.Len()))
	}
	var w whitening[T]
	if err == nil {
		w, err = whiten(ctx, centre.deviations(sample), centre.mean.Len())
	}
	if err != nil {
		return flow.Fail[T](err), err
	}
	// Each row has a scale of its own, so that the squares fit however near or far it lies.
	gaps := centre.deviations(x)
	vars := flow.Vars{"e": exponents(gaps.Map("abs(x)").Max())}
	white := w.of(gaps.Map("ldexp(x, -e[i])", vars))
	distances := white.Map("x * x").Sum().Map("ldexp(sqrt(x), e)", vars)
	return distances, distances.Err()
}

// computed returns a centring that no longer depends on its sample.
func computed[T Float](ctx context.Context, c centring[T]) (centring[T], error) {
	var first, second, mean, rest []T
	err := flow.Run(ctx, c.first.To(&first), c.second.To(&second), c.mean.To(&mean), c.rest.To(&rest))
	return centring[T]{flow.From(first), flow.From(second), flow.From(mean), flow.From(rest)}, err
}
