package compose

import (
	"math"
	"math/bits"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

// The reductions, each of some elements.

func (o *twin) sum(xs []int64) int64 {
	var low, high uint64
	var magnitude float64
	for _, x := range xs {
		var carry uint64
		low, carry = bits.Add64(low, uint64(x), 0)
		high, magnitude = high+uint64(x>>63)+carry, magnitude+math.Abs(float64(x))
	}
	o.needsExact(magnitude / 2) // floats may be added in any order
	if total := int64(low); int64(high) == total>>63 {
		return o.exact(total)
	}
	o.isUnfit = o.isUnfit || high == 0 && o.bits == 64 && !o.isSigned
	return o.fail(flow.ErrOverflow)
}

func (o *twin) product(xs []int64) int64 {
	product, magnitude := int64(1), 1.0
	for _, x := range xs {
		product, magnitude = product*x, magnitude*max(math.Abs(float64(x)), 1)
	}
	o.needsExact(magnitude) // floats may be multiplied in any order
	if magnitude < 1<<62 || slices.Contains(xs, 0) {
		return o.exact(product)
	}
	o.isUnfit = o.isUnfit || magnitude < 1<<65 && o.bits == 64
	return o.fail(flow.ErrOverflow)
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

// scanned gives the running results as they are computed, which is before they are stored.
func (o *twin) scanned(xs []int64, op combiner, k int64) []int64 {
	running := slices.Clone(xs)
	var magnitude int64
	for i, x := range xs {
		magnitude = op.value(magnitude, abs(x), abs(k))
		o.needsExact(float64(magnitude / 2)) // floats may be grouped in any way
		if i > 0 {
			running[i] = o.computed(op.value(running[i-1], x, k))
		}
	}
	return running
}

func (o *twin) reduced(xs []int64, op combiner, k int64) int64 {
	return o.extreme(o.scanned(xs, op, k), func(running []int64) int64 { return o.wrap(running[len(running)-1]) })
}

// leaders gives, for each element of x, the first so far in which one field is greatest.
func (o *twin) leaders(field int) []int64 {
	key, leader := o.whole.x[field].data, 0
	running := make([]int64, len(key))
	for i := range key {
		if key[i] > key[leader] {
			leader = i
		}
		running[i] = o.x.data[leader]
	}
	return running
}

// The statistics, with the tolerances that are promised for float32.

// estimated gives a statistic of each row of a.
func (o *twin) estimated(a array, statistic func(xs []int64) estimate) array {
	o.isUnfit = o.isUnfit || slices.ContainsFunc(a.data, func(x int64) bool { return abs(x) > 1<<52 })
	if a.cols == 0 {
		o.fail(flow.ErrEmpty)
		return array{rows: a.rows, cols: 1, estimates: slices.Repeat([]estimate{{value: float64(o.filler)}}, a.rows)}
	}
	result := array{rows: a.rows, cols: 1}
	for i := range a.rows {
		result.estimates = append(result.estimates, o.adjusted(statistic(a.row(i))))
	}
	return result
}

// adjusted gives e the tolerance that suits the type of the result.
func (o *twin) adjusted(e estimate) estimate {
	const leastHalf, leastSingle, leastDouble = 0x1p-24, 0x1p-124, 0x1p-1020
	switch o.scalar {
	case double:
		return estimate{e.value, e.tolerance*1e-8 + leastDouble}
	case half:
		e.tolerance += leastHalf
		o.isUnfit = o.isUnfit || math.Abs(e.value) > maxHalf
	}
	return estimate{e.value, e.tolerance + math.Ldexp(math.Abs(e.value), -o.precision) + leastSingle}
}

// added is a sum whose error does not grow with the number of terms.
func added(xs []int64, term func(x int64) float64) (total float64) {
	if middle := len(xs) / 2; middle > 8 {
		return added(xs[:middle], term) + added(xs[middle:], term)
	}
	for _, x := range xs {
		total += term(x)
	}
	return total
}

func asRow(a array) array { return array{rows: 1, cols: a.rows, data: a.data} }

func mean(xs []int64) estimate {
	total := added(xs, func(x int64) float64 { return float64(x) })
	magnitude := added(xs, func(x int64) float64 { return float64(abs(x)) })
	return estimate{total / float64(len(xs)), 1e-5 * magnitude / float64(len(xs))}
}

func variance(xs []int64) estimate {
	centre := added(xs, func(x int64) float64 { return float64(x - xs[0]) }) / float64(len(xs))
	squares := added(xs, func(x int64) float64 { return (float64(x-xs[0]) - centre) * (float64(x-xs[0]) - centre) })
	value := squares / float64(len(xs)-1)
	return estimate{value, 1e-4 * value}
}

func stdDev(xs []int64) estimate {
	value := math.Sqrt(variance(xs).value)
	return estimate{value, 1e-4 * value}
}

// peak returns the greatest of xs, and by how much their logSumExp exceeds it.
func peak(xs []int64) (top int64, excess float64) {
	top = slices.Max(xs)
	k := slices.Index(xs, top)
	weight := func(x int64) float64 { return math.Exp(float64(x - top)) }
	return top, math.Log1p(added(xs[:k], weight) + added(xs[k+1:], weight))
}

func logSumExp(xs []int64) estimate {
	top, excess := peak(xs)
	return estimate{float64(top) + excess, 1e-4 * (1 + float64(abs(top)))}
}

// softened gives a function of the LogSoftmax of each element of a.
func (o *twin) softened(a array, of func(logarithm float64) float64) array {
	result := array{rows: a.rows, cols: a.cols}
	for row := range slices.Chunk(a.data, max(a.cols, 1)) {
		top, excess := peak(row)
		for _, x := range row {
			value := of(float64(x-top) - excess)
			result.estimates = append(result.estimates, o.adjusted(estimate{value, 1e-4 * math.Abs(value)}))
		}
	}
	return result
}

func quantile(xs []int64, q float64) estimate {
	inOrder := sorted(xs)
	below, share := math.Modf(q * float64(len(xs)-1))
	lo, hi := inOrder[int(below)], inOrder[min(int(below)+1, len(xs)-1)]
	return estimate{float64(lo) + share*float64(hi-lo), 1e-5 * float64(abs(lo)+abs(hi))}
}
