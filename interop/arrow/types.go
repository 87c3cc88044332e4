package arrow

import (
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/millrace-go/millrace/flow"
)

// heldType returns the type of a column's values. An extension, and a dictionary of numbers, are only their form.
func heldType(t arrow.DataType) arrow.DataType {
	switch t := t.(type) {
	case arrow.ExtensionType:
		return heldType(t.StorageType())
	case *arrow.DictionaryType:
		entry := heldType(t.ValueType)
		if entry.ID() != arrow.DICTIONARY && isPlain(storedType(entry)) || arrow.IsDecimal(entry.ID()) {
			return entry
		}
	}
	return t
}

func isPlain(t arrow.DataType) bool {
	return arrow.IsInteger(t.ID()) || arrow.IsFloating(t.ID()) || t.ID() == arrow.BOOL
}

// meanings holds the Go types that say what their integers count.
var meanings = map[reflect.Type]arrow.Type{
	reflect.TypeFor[arrow.Date32]():        arrow.DATE32,
	reflect.TypeFor[arrow.Date64]():        arrow.DATE64,
	reflect.TypeFor[arrow.Time32]():        arrow.TIME32,
	reflect.TypeFor[arrow.Time64]():        arrow.TIME64,
	reflect.TypeFor[arrow.Timestamp]():     arrow.TIMESTAMP,
	reflect.TypeFor[arrow.Duration]():      arrow.DURATION,
	reflect.TypeFor[arrow.MonthInterval](): arrow.INTERVAL_MONTHS,
}

// canMean is false if a Go type says that its integers count something else than those of a column do.
func canMean(t reflect.Type, held arrow.DataType) bool {
	if t == reflect.TypeFor[time.Duration]() {
		return arrow.TypeEqual(held, arrow.FixedWidthTypes.Duration_ns) ||
			arrow.TypeEqual(held, arrow.FixedWidthTypes.Time64ns)
	}
	id, hasMeaning := meanings[t]
	return !hasMeaning || id == held.ID()
}

// resultType is naturalType, but keeps the meaning of a Go type that tells its unit.
func resultType(t reflect.Type) arrow.DataType {
	switch t {
	case reflect.TypeFor[arrow.Date32]():
		return arrow.FixedWidthTypes.Date32
	case reflect.TypeFor[arrow.Date64]():
		return arrow.FixedWidthTypes.Date64
	case reflect.TypeFor[time.Duration]():
		return arrow.FixedWidthTypes.Duration_ns
	}
	return naturalType(t)
}

func (c *column) checkType() error {
	stored, wanted := storedType(c.holds), naturalType(c.value)
	isReadable := c.labels != nil || c.isScaled || stored.ID() == wanted.ID()
	switch {
	case c.labels != nil && !holdsStrings(c.holds):
		return fmt.Errorf("holds %v, and only strings can be Labelled", c.holds)
	case c.labels != nil && wanted.ID() != arrow.INT32 && wanted.ID() != arrow.UINT32:
		return fmt.Errorf("is Labelled, so it is read as int32 or uint32, not %v", c.value)
	case c.isScaled && !canBeScaled(c.holds):
		return fmt.Errorf("holds %v, and only decimals up to 128 bits, int32, int64 and float64 are Scaled", c.holds)
	case c.isScaled && wanted.ID() != arrow.INT64:
		return fmt.Errorf("is Scaled, so it is read as int64, not %v", c.value)
	case isReadable && !canMean(c.value, c.holds):
		return fmt.Errorf("holds %v, which does not count what %v does; read it as %v and convert it afterwards",
			c.holds, c.value, wanted)
	case isReadable:
		return nil
	case holdsStrings(c.holds) && isPlain(stored):
		return fmt.Errorf("holds strings, whose codes are read as %v, not %v; or use Labelled", stored, c.value)
	case holdsStrings(c.holds):
		return errors.New("holds strings; give them codes with the option Labelled")
	case isPlain(stored):
		return fmt.Errorf("holds %v, so it is read as %v, not %v; convert it afterwards", c.holds, stored, c.value)
	case c.holds.ID() == arrow.DECIMAL128:
		return fmt.Errorf("holds %v, which may not fit an int64; the option Scaled checks each value", c.holds)
	}
	return fmt.Errorf("holds %v, which is no number that a flow can hold", c.holds)
}

// naturalType returns the Arrow type that is the same as a Go type, or nil.
func naturalType(t reflect.Type) arrow.DataType {
	p := arrow.PrimitiveTypes
	bySize := func(types ...arrow.DataType) arrow.DataType {
		for _, each := range types {
			if each.(arrow.FixedWidthDataType).Bytes() == int(t.Size()) {
				return each
			}
		}
		return nil
	}
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[flow.BFloat16]():
	case t == reflect.TypeFor[flow.Float16](), zero.CanFloat():
		return bySize(arrow.FixedWidthTypes.Float16, p.Float32, p.Float64)
	case zero.CanInt():
		return bySize(p.Int8, p.Int16, p.Int32, p.Int64)
	case zero.CanUint():
		return bySize(p.Uint8, p.Uint16, p.Uint32, p.Uint64)
	case t.Kind() == reflect.Bool:
		return arrow.FixedWidthTypes.Boolean
	}
	return nil
}

// mostDigits is how many an int64 always holds.
const mostDigits = 18

// storedType returns the type of the numbers that stand for the values of t, or t itself.
func storedType(t arrow.DataType) arrow.DataType {
	switch t := t.(type) {
	case arrow.ExtensionType:
		return storedType(t.StorageType())
	case *arrow.DictionaryType:
		return t.IndexType
	case *arrow.Date32Type, *arrow.Time32Type, *arrow.MonthIntervalType, *arrow.Decimal32Type:
		return arrow.PrimitiveTypes.Int32
	case *arrow.Date64Type, *arrow.Time64Type, *arrow.TimestampType, *arrow.DurationType, *arrow.Decimal64Type:
		return arrow.PrimitiveTypes.Int64
	case *arrow.Decimal128Type:
		if t.Precision <= mostDigits {
			return arrow.PrimitiveTypes.Int64
		}
	}
	return t
}
