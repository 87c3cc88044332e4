package ml

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/millrace-go/millrace/flow"
)

// Squares need twice the range of exponents that the data does. So what squares its data first
// multiplies it by a power of two, which changes no digit, and undoes that in the result.

// exponentOf returns the least e for which |x| is below 2^e, or 0 for 0.
func exponentOf(x float64) int {
	_, e := math.Frexp(x)
	return e
}

// roomForSquares returns an e such that n squared differences of values below 2^e add up without overflow.
func (f *format) roomForSquares(n int) int {
	return (exponentOf(f.largest) - 3 - bits.Len(uint(n))) / 2
}

// scaled returns x times 2^exponent.
func scaled[T Float](x flow.Rows[T], exponent int) flow.Rows[T] {
	if exponent == 0 {
		return x
	}
	return x.Map("rounded(ldexp(x, e))", flow.Vars{"e": exponent})
}

// scaledValues returns values times 2^exponent, and the largest T in place of any beyond it.
func scaledValues[T Float](values []T, exponent int) []T {
	result, largest := make([]T, len(values)), formatOf[T]().largest
	for k, x := range values {
		result[k] = T(min(max(math.Ldexp(float64(x), exponent), -largest), largest))
	}
	return result
}

// centring says how to take the scale and the offset out of each column of a sample.
type centring[T Float] struct {
	// Two powers of two bring the values of each column below 1. One alone might not be a T.
	first, second flow.Flow[T]
	// In those units the mean is mean + rest, which has twice the digits of a T.
	mean, rest flow.Flow[T]
}

// centred is an element less the mean of its column.
const centred = "rounded(rounded(x * first[j]) * second[j]) - mean[j]"

// centringOf also gives for each column the exponent of its unit.
func centringOf[T Float](sample flow.Rows[T]) (c centring[T], units flow.Flow[int32]) {
	f := formatOf[T]()
	units = exponents(sample.Map("abs(x)").Transpose().Max())
	c.first = flow.MapTo[T](units, "ldexp("+f.name+"(1), -(x >> 1u))")
	c.second = flow.MapTo[T](units, "ldexp("+f.name+"(1), (x >> 1u) - x)")
	// With more places than the largest values have, the mean would make all differences round the same way.
	shortened := fmt.Sprintf("round(ldexp(x, %[1]d - e)) * 0x1p-%[1]d", f.digits)
	c.mean = rowMeans(sample.Transpose()).Map(shortened, flow.Vars{"e": units})
	// These gaps are below 2, and all 0 in a constant column, so a plain sum does for their mean.
	gaps := sample.Map(centred, flow.Vars{"first": c.first, "second": c.second, "mean": c.mean})
	c.rest = gaps.Transpose().Sum().Map("x / n", flow.Vars{"n": rowCount(sample)})
	return c, units
}

func exponents[T Float](x flow.Flow[T]) flow.Flow[int32] { return flow.MapTo[int32](x, "frexp(x).exp") }

// deviations returns what each element differs from the mean of its column, in that column's units.
func (c centring[T]) deviations(x flow.Rows[T]) flow.Rows[T] {
	vars := flow.Vars{"first": c.first, "second": c.second, "mean": c.mean, "rest": c.rest}
	return x.Map("rounded(rounded("+centred+") - rest[j])", vars)
}
