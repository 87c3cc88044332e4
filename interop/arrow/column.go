package arrow

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/millrace-go/millrace/interop/internal/bridge"
)

// column reads one field from the batches of a schema.
type column struct {
	field
	arrow.Field
	number int
	// holds is the heldType of the column.
	holds arrow.DataType

	// The options set these.
	nulls    nullChoice
	fill     any
	isScaled bool
	places   int
	labels   *Labels

	// dictionary is the latest, and codes holds those of its entries in labels.
	dictionary arrow.Array
	codes      []uint32
}

func newColumn(f field, schema *arrow.Schema) (*column, error) {
	number, err := f.columnIn(schema)
	if err != nil {
		return nil, err
	}
	found := schema.Field(number)
	return &column{field: f, Field: found, number: number, holds: heldType(found.Type)}, nil
}

// isCoded reports whether the numbers that are read only stand for the values.
func (c *column) isCoded() bool { return c.holds.ID() == arrow.DICTIONARY || holdsStrings(c.holds) }

// check is for when the options have been set.
func (c *column) check() error { return c.explain(cmp.Or(c.checkType(), c.checkFill())) }

func (c *column) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("arrow: %s %w", columnCalled(c.Name), err)
}

// columnCalled is for errors. An array is read and written as a column with no name.
func columnCalled(name string) string {
	if name == "" {
		return "the array"
	}
	return fmt.Sprintf("column %q", name)
}

// read returns a slice of the field's type and, if some of its rows are to be dropped, which are not.
func (c *column) read(a arrow.Array) (values reflect.Value, kept []bool, err error) {
	a = storageOf(a)
	memory, err := c.memoryOf(a)
	if err != nil {
		return values, nil, err
	}
	size, isValid := int(c.value.Size()), validity(a)
	switch {
	case isValid == nil:
	case c.nulls == dropping:
		kept = isValid
	case c.nulls == filling:
		fill, err := c.bytesOfFill()
		if err != nil {
			return values, nil, fmt.Errorf("cannot be filled: %w", err)
		}
		memory = filled(memory, isValid, fill)
	case c.isNullable():
		memory = filled(memory, isValid, make([]byte, size))
	default:
		return values, nil, c.nullError()
	}
	if !c.isNullable() {
		return sliceOf(c.value, memory), kept, nil
	}
	if isValid == nil {
		isValid = slices.Repeat([]bool{true}, a.Len())
	}
	values = reflect.MakeSlice(reflect.SliceOf(c.whole), a.Len(), a.Len())
	pairs := strided{memoryOfSlice(values), int(c.whole.Size())}
	pairs.copyFrom(strided{memory, size}, size, a.Len())
	pairs.from(c.validAt()).copyFrom(strided{bridge.Recast[byte](isValid), 1}, 1, a.Len())
	return values, kept, nil
}

func storageOf(a arrow.Array) arrow.Array {
	if extension, ok := a.(array.ExtensionArray); ok {
		return extension.Storage()
	}
	return a
}

// memoryOf returns the values as Go holds them. Those of nulls can be anything.
func (c *column) memoryOf(a arrow.Array) ([]byte, error) {
	if a.Len() == 0 {
		return nil, nil
	}
	if c.labels != nil {
		return bridge.Recast[byte](c.labelled(a)), nil
	}
	if encoded, ok := a.(*array.Dictionary); ok && !c.isCoded() {
		return c.decoded(encoded)
	}
	if c.isScaled {
		values, err := scaled(a, c.places)
		return bridge.Recast[byte](values), err
	}
	data := a.Data()
	switch a := a.(type) {
	case *array.Boolean:
		return bridge.Recast[byte](unpacked(data.Buffers()[1].Bytes(), data.Offset(), a.Len())), nil
	case *array.Decimal128:
		low, err := narrowed(a, scaleOf(a))
		return bridge.Recast[byte](low), err
	case *array.Dictionary:
		if err := c.meet(a.Dictionary()); err != nil {
			return nil, err
		}
	}
	size := int(c.value.Size())
	return data.Buffers()[1].Bytes()[data.Offset()*size:][:a.Len()*size], nil
}
