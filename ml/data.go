package ml

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

// data is the points of a clustering, at a scale that suits their squares: x is those less their
// offsets, times 2^exponent.
type data[T Float] struct {
	ctx        context.Context
	x          flow.Rows[T]
	rows, cols int
	kept       *flow.KeptRows[T]
	// isCramped says that the backend has no room for all of x at once, or for more beside it.
	isCramped bool

	exponent int
	// largestExponent is the most with which no sum of squares overflows.
	largestExponent int
	// offsets holds the value of each constant column, and 0 for the others. Such a column
	// adds to no distance, but it would decide the scale, and its means would be rounded.
	offsets []T
}

// smallestUnscaled is the least size of data whose squared distances are far from underflow as it stands.
const smallestUnscaled = 0x1p-16

func isFinite[T Float](x T) bool { return math.Abs(float64(x)) <= math.MaxFloat64 }

// isAsGiven reports whether there is neither a scale nor an offset, as with most data.
func (d *data[T]) isAsGiven() bool {
	return d.exponent == 0 && !slices.ContainsFunc(d.offsets, func(x T) bool { return x != 0 })
}

// reduced returns centroids in the units that the run works in.
func (d *data[T]) reduced(centroids []T) []T {
	if d.isAsGiven() {
		return centroids
	}
	moved := make([]T, len(centroids))
	for k, x := range centroids {
		moved[k] = x - d.offsets[k%d.cols]
	}
	return scaledValues(moved, d.exponent)
}

// restored undoes reduced.
func (d *data[T]) restored(centroids []T) []T {
	if d.isAsGiven() {
		return centroids
	}
	centroids = scaledValues(centroids, -d.exponent)
	for k := range centroids {
		centroids[k] += d.offsets[k%d.cols]
	}
	return centroids
}

// hold makes x the data: kept in place of what was before, if it fits.
func (d *data[T]) hold(x flow.Rows[T]) error {
	kept, err := x.Keep(d.ctx)
	switch {
	case err == nil:
		d.release()
		x, d.kept = kept.Rows, kept
	case !errors.Is(err, flow.ErrMemory):
		return err
	}
	d.x = x
	d.rows, d.cols = x.Dims()
	d.isCramped = kept == nil || d.rows*d.cols > math.MaxInt32
	return nil
}

func (d *data[T]) release() { _ = d.kept.Close() }

// reduce checks the data, and takes out its offsets and its scale.
func (d *data[T]) reduce() error {
	peak, err := d.measure()
	if err != nil {
		return err
	}
	d.largestExponent = formatOf[T]().roomForSquares(d.rows*d.cols) - exponentOf(peak)
	if peak > 0 && peak < smallestUnscaled || d.largestExponent < 0 {
		d.exponent = d.largestExponent
	}
	if d.isAsGiven() {
		return nil
	}
	moved := d.x.Map("rounded(x - offsets[j])", flow.Vars{"offsets": d.offsets})
	return d.hold(scaled(moved, d.exponent))
}

// scaleUp is for data of ordinary size whose clusters have turned out too narrow to leave it unscaled.
func (d *data[T]) scaleUp() error {
	d.exponent = d.largestExponent
	return d.hold(scaled(d.x, d.exponent))
}

// measure sets the offsets, and returns the largest magnitude in the columns that vary.
func (d *data[T]) measure() (peak float64, err error) {
	var lows, highs []T
	columns := d.x.Transpose()
	if err := flow.Run(d.ctx, columns.Min().To(&lows), columns.Max().To(&highs)); err != nil {
		return 0, err
	}
	d.offsets = make([]T, d.cols)
	for j, low := range lows {
		switch high := highs[j]; {
		case !isFinite(low) || !isFinite(high):
			return 0, d.notFiniteError()
		case low == high:
			d.offsets[j] = low
		default:
			peak = max(peak, float64(-low), float64(high))
		}
	}
	return peak, nil
}

func (d *data[T]) notFiniteError() error {
	bad, err := d.x.Flat().Find("isNan(x) || isInf(x)").Get(d.ctx)
	return cmp.Or(err, fmt.Errorf("ml: the data has NaN or infinity, in row %d, column %d", bad/d.cols, bad%d.cols))
}

func (d *data[T]) matrix(centroids []T) flow.Rows[T] { return flow.From(centroids).Rows(d.cols) }

// inRoom does a run. If that lacks memory, it does it again as for data that is cramped.
func (d *data[T]) inRoom(run func() error) error {
	err := run()
	if errors.Is(err, flow.ErrMemory) && !d.isCramped {
		d.isCramped = true
		return run()
	}
	return err
}

// pick returns some points. Pick needs all on the backend at once, so cramped data takes a pass for it.
func (d *data[T]) pick(rows flow.Flow[uint32]) flow.Rows[T] {
	if !d.isCramped {
		return d.x.Pick(rows)
	}
	// Each wanted point is a group of its own, and the others are one more.
	groupOf := func(points flow.Flow[uint32]) flow.Flow[uint32] {
		return flow.Cross[uint32](points, rows, "select(others, j, x == y)", flow.Vars{"others": rows.Len()}).Min()
	}
	return d.x.SumBy(groupOf(flow.Range(d.rows)), rows.Len()+1).Pick(groupOf(rows))
}
