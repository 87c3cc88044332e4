package arrow

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/interop/internal/bridge"
)

// nullChoice is what an option has said to do with the nulls of a column, if any has.
type nullChoice uint8

const (
	dropping nullChoice = iota + 1
	filling
)

// isOfKind reports whether a value is of the kind that the column holds: a string, a bool or a number.
func (c *column) isOfKind(value any) bool {
	v := reflect.ValueOf(value)
	switch {
	case c.isCoded():
		return v.Kind() == reflect.String && holdsStrings(c.holds)
	case c.holds.ID() == arrow.BOOL:
		_, isBool := boolOf(value)
		return isBool
	}
	return v.CanInt() || v.CanUint() || v.CanFloat()
}

// checkFill refuses a number in place of a code, where it would stand for whichever string has that code.
func (c *column) checkFill() error {
	switch {
	case c.nulls != filling:
		return nil
	case c.isCoded() && !holdsStrings(c.holds):
		return errors.New("is read as codes, which cannot be filled; use DropNulls, or read it as a Nullable")
	case c.isCoded() && (c.labels == nil || !c.isOfKind(c.fill)):
		return errors.New(`holds strings, so it is filled with a string, as by FillNulls("none"), and Labelled`)
	case !c.isOfKind(c.fill):
		return fmt.Errorf("cannot be filled: %v cannot hold %#v", c.value, c.fill)
	}
	return nil
}

// nullError is for a null that no option covers.
func (c *column) nullError() error {
	fill := "FillNulls"
	switch {
	case holdsStrings(c.holds):
		fill = "FillNulls with a string and Labelled"
	case c.isCoded():
		return fmt.Errorf("has a %w; use DropNulls, or read it as a Nullable", ErrNull)
	case c.holds.ID() == arrow.BOOL:
		fill = "FillNulls with a bool"
	}
	return fmt.Errorf("has a %w; use DropNulls or %s, or read it as a Nullable", ErrNull, fill)
}

// bytesOfFill is called once there is a null, so that a string gets no code in vain.
func (c *column) bytesOfFill() ([]byte, error) {
	switch {
	case c.labels != nil:
		return bridge.Recast[byte]([]uint32{c.labels.Code(reflect.ValueOf(c.fill).String())}), nil
	case c.holds.ID() == arrow.BOOL:
		value, _ := boolOf(c.fill)
		return bridge.Recast[byte]([]bool{value}), nil
	}
	return bytesOfNumber(c.fill, c.value)
}

// boolOf also takes the numbers 0 and 1.
func boolOf(value any) (b, ok bool) {
	v := reflect.ValueOf(widened(value))
	switch {
	case v.Kind() == reflect.Bool:
		return v.Bool(), true
	case v.CanInt(), v.CanUint(), v.CanFloat():
		x := floatOf(v)
		return x == 1, x == 0 || x == 1
	}
	return false, false
}

// widened gives a half as a float32, since reflection would take its bits for an integer.
func widened(value any) any {
	if half, ok := value.(interface{ Float32() float32 }); ok {
		return half.Float32()
	}
	return value
}

func floatOf(number reflect.Value) float64 { return number.Convert(reflect.TypeFor[float64]()).Float() }

// bytesOfNumber converts a number. Only a float may be rounded, and not to infinity.
func bytesOfNumber(number any, t reflect.Type) ([]byte, error) {
	from := reflect.ValueOf(widened(number))
	to, err := convertedNumber(from, t)
	if err != nil {
		return nil, err
	}
	got := reflect.ValueOf(widened(to.Interface()))
	isHeld := got.Convert(from.Type()).Equal(from) && isNegative(got) == isNegative(from)
	if got.CanFloat() {
		isHeld = math.IsInf(got.Float(), 0) == math.IsInf(floatOf(from), 0)
	}
	if !isHeld {
		return nil, fmt.Errorf("%v cannot hold %v", t, number)
	}
	return memoryOfSlice(reflect.Append(reflect.Zero(reflect.SliceOf(t)), to)), nil
}

// convertedNumber is Convert that also knows halves.
func convertedNumber(number reflect.Value, t reflect.Type) (reflect.Value, error) {
	if t != reflect.TypeFor[flow.Float16]() {
		return number.Convert(t), nil
	}
	halves, err := flow.As[flow.Float16](flow.From([]float64{floatOf(number)})).Collect(context.Background())
	if err != nil {
		return reflect.Value{}, err
	}
	return reflect.ValueOf(halves[0]), nil
}

func isNegative(v reflect.Value) bool { return floatOf(v) < 0 }

// filled returns a copy of some values, with fill for each that is not valid.
func filled(memory []byte, isValid []bool, fill []byte) []byte {
	memory = slices.Clone(memory)
	for row, valid := range isValid {
		if !valid {
			copy(memory[row*len(fill):], fill)
		}
	}
	return memory
}

// validity says which rows are not null. It is nil if none is.
func validity(a arrow.Array) (isValid []bool) {
	if a.NullN() > 0 {
		isValid = unpacked(a.NullBitmapBytes(), a.Data().Offset(), a.Len())
	}
	codes, ok := a.(*array.Dictionary)
	if !ok || codes.Dictionary().NullN() == 0 {
		return isValid
	}
	isValid = make([]bool, a.Len())
	for row := range isValid {
		isValid[row] = a.IsValid(row) && codes.Dictionary().IsValid(codes.GetValueIndex(row))
	}
	if !slices.Contains(isValid, false) {
		return nil
	}
	return isValid
}
