package arrow

import (
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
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
		return shifted(a, a.Values(), places)
	case *array.Int64:
		return shifted(a, a.Values(), places)
	case *array.Decimal32:
		return shifted(a, a.Values(), places)
	case *array.Decimal64:
		return shifted(a, a.Values(), places)
	case *array.Decimal128:
		low, err := narrowed(a)
		if err != nil {
			return nil, err
		}
		return shifted(a, low, places)
	}
	return rounded(a.(*array.Float64), places)
}

// narrowed returns the digits of each decimal.
func narrowed(a *array.Decimal128) ([]int64, error) {
	low := make([]int64, a.Len())
	for row, value := range a.Values() {
		if low[row] = int64(value.LowBits()); value.HighBits() != low[row]>>63 && a.IsValid(row) {
			return nil, fmt.Errorf("has the value %s, with more digits than an int64 holds", a.ValueStr(row))
		}
	}
	return low, nil
}

// shifted moves the point in the digits of an array's values.
func shifted[T ~int32 | ~int64](a arrow.Array, digits []T, places int) ([]int64, error) {
	shift := places
	if decimal, ok := a.DataType().(arrow.DecimalType); ok {
		shift -= int(decimal.GetScale())
	}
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
