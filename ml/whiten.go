package ml

import (
	"context"
	"fmt"
	"math"

	"github.com/millrace-go/millrace/flow"
)

// A covariance has lost the digits that tell close columns apart, but the data has not.
// So the data is whitened as well as the covariance allows, and then the result is whitened again.
//
// The gain of a column is how much its whitening magnifies errors that are in proportion to the deviations.

const (
	// trustedGain is the most with which one round is exact enough.
	trustedGain = 4
	// mostRounds is more than it takes to pass mostGain.
	mostRounds = 8
)

// mostGain is the most with which a whitening keeps about half the digits of a distance.
func (f *format) mostGain() float64 { return math.Ldexp(1, f.digits/2) }

// roundingNoise is the deviation of a few roundings, for values below 1.
func (f *format) roundingNoise() float64 { return math.Ldexp(0.75, -f.digits) }

// square is a matrix on the host, as its rows.
type square [][]float64

func newSquare(n int) square {
	m := make(square, n)
	for i := range m {
		m[i] = make([]float64, n)
	}
	return m
}

// whitening is a lower triangular matrix of values of type T. It turns deviations into columns whose
// covariance is the identity.
type whitening[T Float] square

func (w whitening[T]) of(deviations flow.Rows[T]) flow.Rows[T] {
	var values []T
	for _, row := range w {
		for _, x := range row {
			values = append(values, T(x))
		}
	}
	return flow.Pairs(deviations, flow.From(values).Rows(len(w)), "x * y")
}

// whiten finds the whitening of the deviations of n columns, whose values lay below 1.
func whiten[T Float](ctx context.Context, deviations flow.Rows[T], n int) (whitening[T], error) {
	original, err := covarianceOf(ctx, deviations, n)
	if err != nil {
		return nil, err
	}
	f := formatOf[T]()
	var w square
	covariance := original
	for round := 1; ; round++ {
		root, err := inverseRoot(covariance, f.leastPivot)
		if err != nil {
			return nil, err
		}
		worst, gain := root.worstGain(covariance)
		if round > 1 {
			root = root.times(w)
		}
		w = roundedTo[T](root)
		switch column, total := w.worstGain(original); {
		case gain <= trustedGain:
			return whitening[T](w), w.checkIndependent(original, f)
		case total > 16*f.mostGain(): // no later round could bring it back
			return nil, singular(column)
		case round == mostRounds:
			return nil, singular(worst)
		}
		if covariance, err = covarianceOf(ctx, whitening[T](w).of(deviations), n); err != nil {
			return nil, err
		}
	}
}

func singular(column int) error {
	return fmt.Errorf("%w: column %d is constant, or follows from those before it", ErrSingular, column)
}

func covarianceOf[T Float](ctx context.Context, deviations flow.Rows[T], n int) (square, error) {
	values, err := meanProducts(deviations).Collect(ctx)
	if err != nil {
		return nil, err
	}
	m := newSquare(n)
	for i := range m {
		if !isFinite(values[i*n+i]) {
			return nil, fmt.Errorf("ml: the covariance of column %d is not finite: "+
				"the sample has NaN, infinity or just one row", i)
		}
		for j := range m {
			m[i][j] = float64(values[i*n+j])
		}
	}
	return m, nil
}

// inverseRoot returns the inverse of the Cholesky factor of a covariance, with no pivot below leastPivot.
func inverseRoot(covariance square, leastPivot float64) (square, error) {
	factor, inverse := newSquare(len(covariance)), newSquare(len(covariance))
	for i, row := range factor {
		if covariance[i][i] == 0 {
			return nil, singular(i)
		}
		for j := range i {
			row[j] = (covariance[i][j] - dot(row[:j], factor[j])) / factor[j][j]
		}
		row[i] = math.Sqrt(max(covariance[i][i]-dot(row[:i], row), leastPivot*covariance[i][i]))
		for j := range i {
			addMultiple(inverse[i][:j+1], -row[j]/row[i], inverse[j])
		}
		inverse[i][i] = 1 / row[i]
	}
	return inverse, nil
}

func dot(a, b []float64) (sum float64) {
	for k, x := range a {
		sum += x * b[k]
	}
	return sum
}

func addMultiple(sum []float64, factor float64, row []float64) {
	for k := range sum {
		sum[k] += factor * row[k]
	}
}

// times multiplies lower triangular matrices.
func (m square) times(other square) square {
	product := newSquare(len(m))
	for i, row := range product {
		for k, factor := range m[i][:i+1] {
			addMultiple(row[:k+1], factor, other[k])
		}
	}
	return product
}

// roundedTo makes m what the backend will see, and returns it.
func roundedTo[T Float](m square) square {
	for _, row := range m {
		for j, x := range row {
			row[j] = float64(T(x))
		}
	}
	return m
}

// gain returns the gain of a column, if m whitens data of the given covariance.
func (m square) gain(column int, covariance square) float64 {
	sum := 0.0
	for j, x := range m[column] {
		sum += x * x * covariance[j][j]
	}
	return math.Sqrt(sum)
}

func (m square) worstGain(covariance square) (column int, gain float64) {
	for i := range m {
		if g := m.gain(i, covariance); !(g <= gain) {
			column, gain = i, g
		}
	}
	return column, gain
}

// checkIndependent looks for a column that those before it explain, but for less than can be relied on.
func (m square) checkIndependent(covariance square, f *format) error {
	for i, row := range m {
		gain := m.gain(i, covariance)
		isRoundingAlone := gain > trustedGain && f.roundingNoise()*math.Sqrt(dot(row, row)) > 1
		if gain > f.mostGain() || isRoundingAlone {
			return singular(i)
		}
	}
	return nil
}
