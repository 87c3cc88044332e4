package compose

import (
	"math"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

// The reductions, each of some elements.

func (o *twin) sum(xs []int64) int64 {
	var total, magnitude int64
	for _, x := range xs {
		total, magnitude = total+x, magnitude+abs(x)
	}
	o.wrap(magnitude / 2) // floats may be added in any order
	return o.exact(total)
}

func (o *twin) product(xs []int64) int64 {
	product, overflows := int64(1), false
	for _, x := range xs {
		overflows = overflows || math.Abs(float64(product)*float64(x)) > 1<<40
		if x != 0 && !overflows {
			product *= x
		}
	}
	if overflows {
		product = 1 << 40
	}
	o.wrap(product) // floats may be multiplied in any order
	if slices.Contains(xs, 0) {
		return 0
	}
	return o.exact(product)
}

func (o *twin) least(xs []int64) int64    { return o.extreme(xs, slices.Min) }
func (o *twin) greatest(xs []int64) int64 { return o.extreme(xs, slices.Max) }

func (o *twin) extreme(xs []int64, of func([]int64) int64) int64 {
	if len(xs) == 0 {
		return o.fail(flow.ErrEmpty)
	}
	return of(xs)
}

func (o *twin) argMin(xs []int64) int64 {
	return o.extreme(xs, func(xs []int64) int64 { return int64(slices.Index(xs, slices.Min(xs))) })
}

func (o *twin) argMax(xs []int64) int64 {
	return o.extreme(xs, func(xs []int64) int64 { return int64(slices.Index(xs, slices.Max(xs))) })
}

func (o *twin) scanned(xs []int64, op combiner, k int64) []int64 {
	running := slices.Clone(xs)
	var magnitude int64
	for i, x := range xs {
		magnitude = op.value(magnitude, abs(x), abs(k))
		if i > 0 {
			running[i] = o.wrap(op.value(running[i-1], x, k))
		}
	}
	o.wrap(magnitude / 2) // floats may be grouped in any way
	return running
}

func (o *twin) reduced(xs []int64, op combiner, k int64) int64 {
	return o.extreme(o.scanned(xs, op, k), func(running []int64) int64 { return running[len(running)-1] })
}

// The statistics, with the tolerances that are promised.

// estimated gives a statistic of each row of a.
func (o *twin) estimated(a array, statistic func(xs []int64) estimate) array {
	o.isUnfit = o.isUnfit || slices.ContainsFunc(a.data, func(x int64) bool { return abs(x) > maxFloat })
	if a.cols == 0 {
		o.fail(flow.ErrEmpty)
		return array{rows: a.rows, cols: 1, estimates: slices.Repeat([]estimate{{value: float64(o.filler)}}, a.rows)}
	}
	result := array{rows: a.rows, cols: 1}
	for i := range a.rows {
		result.estimates = append(result.estimates, statistic(a.row(i)))
	}
	return result
}

func asRow(a array) array { return array{rows: 1, cols: a.rows, data: a.data} }

func mean(xs []int64) estimate {
	var total, magnitude float64
	for _, x := range xs {
		total, magnitude = total+float64(x), magnitude+float64(abs(x))
	}
	return estimate{total / float64(len(xs)), 1e-5 * magnitude / float64(len(xs))}
}

func variance(xs []int64) estimate {
	centre, squares := mean(xs).value, 0.0
	for _, x := range xs {
		squares += (float64(x) - centre) * (float64(x) - centre)
	}
	value := squares / float64(len(xs)-1)
	return estimate{value, 1e-4 * value}
}

func stdDev(xs []int64) estimate {
	value := math.Sqrt(variance(xs).value)
	return estimate{value, 1e-4 * value}
}

func logSumExp(xs []int64) estimate {
	top, total := slices.Max(xs), 0.0
	for _, x := range xs {
		total += math.Exp(float64(x - top))
	}
	return estimate{float64(top) + math.Log(total), 1e-4 * (1 + float64(abs(top)))}
}

func quantile(xs []int64, q float64) estimate {
	inOrder := sorted(xs)
	below, share := math.Modf(q * float64(len(xs)-1))
	lo, hi := inOrder[int(below)], inOrder[min(int(below)+1, len(xs)-1)]
	return estimate{float64(lo) + share*float64(hi-lo), 1e-5 * float64(abs(lo)+abs(hi))}
}
