package ml

import (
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

// roomForSquares returns an e such that n squared differences of values below 2^e add up to a float32.
func roomForSquares(n int) int { return (125 - bits.Len(uint(n))) / 2 }

// scaled returns x times 2^exponent.
func scaled(x M, exponent int) M {
	if exponent == 0 {
		return x
	}
	return x.Map("rounded(ldexp(x, e))", flow.Vars{"e": exponent})
}

// scaledValues returns values times 2^exponent, and the largest float32 in place of any beyond it.
func scaledValues(values []float32, exponent int) []float32 {
	result := make([]float32, len(values))
	for k, x := range values {
		result[k] = float32(min(max(math.Ldexp(float64(x), exponent), -math.MaxFloat32), math.MaxFloat32))
	}
	return result
}

// centring says how to take the scale and the offset out of each column of a sample.
type centring struct {
	// exponents holds for each column the power of two that its values lie below.
	exponents flow.Flow[int32]
	// In those units the mean is mean + rest, which has twice the digits of a float32.
	mean, rest flow.Flow[float32]
}

func centringOf(sample M) centring {
	c := centring{exponents: exponents(sample.Map("abs(x)").Transpose().Max())}
	vars := flow.Vars{"e": c.exponents}
	// With more places than the largest values have, the mean would make all differences round the same way.
	c.mean = sample.Transpose().Mean().Map("round(ldexp(x, 24 - e)) * 0x1p-24", vars)
	vars["mean"] = c.mean
	c.rest = sample.Map("rounded(ldexp(x, -e[j])) - mean[j]", vars).Transpose().Mean()
	return c
}

func exponents(x flow.Flow[float32]) flow.Flow[int32] { return flow.MapTo[int32](x, "frexp(x).exp") }

// deviations returns what each element differs from the mean of its column, in that column's units.
func (c centring) deviations(x M) M {
	vars := flow.Vars{"e": c.exponents, "mean": c.mean, "rest": c.rest}
	return x.Map("rounded(rounded(rounded(ldexp(x, -e[j])) - mean[j]) - rest[j])", vars)
}
