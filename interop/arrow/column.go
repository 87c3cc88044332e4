package arrow

import (
	"errors"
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
	// nulls and scale are the options for those, or the zero Option.
	nulls, scale Option
	labels       *Labels
	// dictionary is the latest, and codes holds those of its entries in labels.
	dictionary arrow.Array
	codes      []uint32
}

// newColumn is told whether the field is all that is read, so that an option which names no column means this one.
func newColumn(f field, isAlone bool, schema *arrow.Schema, options []Option) (*column, error) {
	number, err := f.columnIn(schema)
	if err != nil {
		return nil, err
	}
	c := &column{field: f, Field: schema.Field(number), number: number}
	for _, o := range options {
		isNamed := slices.Contains(o.columns, c.Name)
		isCovered := isNamed || len(o.columns) == 0
		switch {
		case o.kind == labelling && (isNamed || isCovered && holdsStrings(c.Type)):
			c.labels = o.labels
		case o.kind == scaling && (isNamed || isCovered && (isAlone || arrow.IsDecimal(c.Type.ID()))):
			c.scale = o
		case (o.kind == dropping || o.kind == filling) && (isNamed || isCovered && !f.isNullable()):
			c.nulls = o
		}
	}
	return c, c.explain(c.checkType())
}

func (c *column) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case c.Name == "":
		return fmt.Errorf("arrow: the array %w", err)
	}
	return fmt.Errorf("arrow: column %q %w", c.Name, err)
}

func (c *column) isScaled() bool { return c.scale.kind == scaling }

func (c *column) checkType() error {
	stored, wanted := storedType(c.Type), naturalType(c.value)
	isPlain := arrow.IsInteger(stored.ID()) || arrow.IsFloating(stored.ID()) || stored.ID() == arrow.BOOL
	switch {
	case c.labels != nil && !holdsStrings(c.Type):
		return fmt.Errorf("holds %v, and only strings can be Labelled", c.Type)
	case c.labels != nil && wanted.ID() != arrow.INT32 && wanted.ID() != arrow.UINT32:
		return fmt.Errorf("is Labelled, so it is read as int32 or uint32, not %v", c.value)
	case c.isScaled() && !canBeScaled(c.Type):
		return fmt.Errorf("holds %v, and only decimals up to 128 bits, int32, int64 and float64 are Scaled", c.Type)
	case c.isScaled() && wanted.ID() != arrow.INT64:
		return fmt.Errorf("is Scaled, so it is read as int64, not %v", c.value)
	case c.labels != nil, c.isScaled(), stored.ID() == wanted.ID():
		return nil
	case isPlain:
		return fmt.Errorf("holds %v, so it is read as %v, not %v; convert it afterwards", c.Type, stored, c.value)
	case holdsStrings(c.Type):
		return errors.New("holds strings; give them codes with the option Labelled")
	case c.Type.ID() == arrow.DECIMAL128:
		return fmt.Errorf("holds %v, which may not fit an int64; the option Scaled checks each value", c.Type)
	}
	return fmt.Errorf("holds %v, which is no number that a flow can hold", c.Type)
}

// read returns a slice of the field's type and, if some of its rows are to be dropped, which are not.
func (c *column) read(a arrow.Array) (values reflect.Value, kept []bool, err error) {
	if extension, ok := a.(array.ExtensionArray); ok {
		a = extension.Storage()
	}
	memory, err := c.memoryOf(a)
	if err != nil {
		return values, nil, err
	}
	size, isValid := int(c.value.Size()), validity(a)
	switch {
	case isValid == nil:
	case c.nulls.kind == dropping:
		kept = isValid
	case c.nulls.kind == filling:
		fill, err := bytesOfNumber(c.nulls.fill, c.value)
		if err != nil {
			return values, nil, fmt.Errorf("cannot be filled: %w", err)
		}
		memory = filled(memory, isValid, fill)
	case c.isNullable():
		memory = filled(memory, isValid, make([]byte, size))
	default:
		return values, nil, fmt.Errorf("has a %w; use DropNulls or FillNulls, or read it as a Nullable", ErrNull)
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

// memoryOf returns the values as Go holds them. Those of nulls can be anything.
func (c *column) memoryOf(a arrow.Array) ([]byte, error) {
	if a.Len() == 0 {
		return nil, nil
	}
	if c.labels != nil {
		return bridge.Recast[byte](c.labelled(a)), nil
	}
	if c.isScaled() {
		values, err := scaled(a, c.scale.places)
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

// meet checks that a dictionary's codes mean what they did in earlier batches. It may have grown.
func (c *column) meet(dictionary arrow.Array) error {
	if c.dictionary != nil {
		common := int64(min(dictionary.Len(), c.dictionary.Len()))
		isSame := dictionary.Data() == c.dictionary.Data()
		if !isSame && !array.SliceEqual(c.dictionary, 0, common, dictionary, 0, common) {
			return errors.New("has dictionaries whose codes disagree; give it common ones with the option Labelled")
		}
		if dictionary.Len() <= c.dictionary.Len() {
			return nil
		}
	}
	c.remember(dictionary)
	return nil
}

// remember takes nil for none.
func (c *column) remember(dictionary arrow.Array) {
	if dictionary != nil {
		dictionary.Retain()
	}
	if c.dictionary != nil {
		c.dictionary.Release()
	}
	c.dictionary = dictionary
}

func (c *column) labelled(a arrow.Array) []uint32 {
	encoded, ok := a.(*array.Dictionary)
	if !ok {
		return c.labels.codesOf(a)
	}
	if dictionary := encoded.Dictionary(); c.dictionary == nil || dictionary.Data() != c.dictionary.Data() {
		c.remember(dictionary)
		c.codes = c.labels.codesOf(dictionary)
	}
	codes, hasNulls := make([]uint32, a.Len()), a.NullN() > 0
	for row := range codes {
		if !hasNulls || a.IsValid(row) {
			codes[row] = c.codes[encoded.GetValueIndex(row)]
		}
	}
	return codes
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
