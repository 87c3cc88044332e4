package arrow

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

// canBeScaled is for the types in which people keep amounts.
func canBeScaled(t arrow.DataType) bool {
	switch t.ID() {
	case arrow.DECIMAL32, arrow.DECIMAL64, arrow.DECIMAL128, arrow.INT32, arrow.INT64, arrow.FLOAT64:
		return true
	}
	return false
}

// scaled returns the numbers of an array times 10^places. Those of nulls can be anything.
func scaled(a arrow.Array, places int) ([]int64, error) {
	switch a := a.(type) {
	case *array.Int32:
		return shifted(a, a.Values(), 0, places)
	case *array.Int64:
		return shifted(a, a.Values(), 0, places)
	case *array.Decimal32:
		return shifted(a, a.Values(), scaleOf(a), places)
	case *array.Decimal64:
		return shifted(a, a.Values(), scaleOf(a), places)
	case *array.Decimal128:
		kept := min(scaleOf(a), places)
		digits, err := narrowed(a, kept)
		if err != nil {
			return nil, err
		}
		return shifted(a, digits, kept, places)
	}
	return rounded(a.(*array.Float64), places)
}

func scaleOf(decimals arrow.Array) int {
	return int(decimals.DataType().(arrow.DecimalType).GetScale())
}

// narrowed returns the digits of each decimal up to so many places, which are no more than it has.
func narrowed(a *array.Decimal128, places int) ([]int64, error) {
	low, zeros := make([]int64, a.Len()), scaleOf(a)-places
	for row, value := range a.Values() {
		if zeros > 0 && a.IsValid(row) {
			var isExact bool
			if value, isExact = withoutZeros(value, zeros); !isExact {
				return nil, inexact(a, row, places)
			}
		}
		if low[row] = int64(value.LowBits()); value.HighBits() != low[row]>>63 && a.IsValid(row) {
			return nil, fmt.Errorf("has the value %s, with more digits than an int64 holds", a.ValueStr(row))
		}
	}
	return low, nil
}

// withoutZeros divides by 10^zeros. Arrow's own division goes through math/big, and allocates for each value.
func withoutZeros(x decimal128.Num, zeros int) (quotient decimal128.Num, isExact bool) {
	high, low := uint64(x.Abs().HighBits()), x.Abs().LowBits()
	for ; zeros > 0; zeros -= mostDigits {
		unit := uint64(math.Pow10(min(zeros, mostDigits)))
		var remainder uint64
		if low, remainder = bits.Div64(high%unit, low, unit); remainder != 0 {
			return x, false
		}
		high /= unit
	}
	if quotient = decimal128.New(int64(high), low); x.Sign() < 0 {
		quotient = quotient.Negate()
	}
	return quotient, true
}

// shifted moves the point in the digits of an array's values, which have scale places.
func shifted[T ~int32 | ~int64](a arrow.Array, digits []T, scale, places int) ([]int64, error) {
	shift := places - scale
	if same, ok := any(digits).([]int64); ok && shift == 0 {
		return same, nil
	}
	if shift < -mostDigits || shift > mostDigits {
		return nil, fmt.Errorf("holds %v, which is too far from %d decimal places", a.DataType(), places)
	}
	up, down := int64(math.Pow10(max(shift, 0))), int64(math.Pow10(max(-shift, 0)))
	least, most := math.MinInt64/up, math.MaxInt64/up
	values := make([]int64, len(digits))
	for row, each := range digits {
		x := int64(each)
		if (x%down != 0 || x < least || x > most) && a.IsValid(row) {
			return nil, inexact(a, row, places)
		}
		values[row] = x / down * up
	}
	return values, nil
}

// rounded takes a float for the decimal that it is nearest to, as 0.07 is for 7 hundredths.
func rounded(a *array.Float64, places int) ([]int64, error) {
	const surelyWhole = 1 << 51 // below which two roundings cannot move a number by half a unit
	values, unit := make([]int64, a.Len()), math.Pow10(places)
	for row, x := range a.Values() {
		whole := math.Round(x * unit)
		if (whole/unit != x || math.Abs(whole) >= surelyWhole) && a.IsValid(row) {
			return nil, inexact(a, row, places)
		}
		values[row] = int64(whole)
	}
	return values, nil
}

func inexact(a arrow.Array, row, places int) error {
	return fmt.Errorf("has the value %s, which is not exact in an int64 with %d places", a.ValueStr(row), places)
}
