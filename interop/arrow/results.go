package arrow

import (
	"context"
	"fmt"
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/interop/internal/bridge"
)

// ToArray computes a flow of numbers, bools or [Nullable] ones into an array, in Go's memory. Its type is as, which
// must store the numbers as they are, as a timestamp does an int64. If that is nil it is the type of the numbers,
// or a date for arrow.Date32 and arrow.Date64, or nanoseconds for time.Duration.
func ToArray[T any](ctx context.Context, f flow.Flow[T], as arrow.DataType) (arrow.Array, error) {
	if hasColumns(reflect.TypeFor[T]()) {
		return nil, fmt.Errorf("arrow: the fields of %v are the columns of a batch; use ToBatch", reflect.TypeFor[T]())
	}
	var schema *arrow.Schema
	if as != nil {
		schema = arrow.NewSchema([]arrow.Field{{Type: as, Nullable: true}}, nil)
	}
	batch, err := ToBatch(ctx, f, schema)
	if err != nil {
		return nil, err
	}
	defer batch.Release()
	batch.Column(0).Retain()
	return batch.Column(0), nil
}

// ToBatch is [ToArray] for a flow of structs. The schema has a column for each field, in order. If it
// is nil, the columns have the names of the fields or their tags, and the types of their numbers.
func ToBatch[T any](ctx context.Context, f flow.Flow[T], schema *arrow.Schema) (arrow.RecordBatch, error) {
	fields, err := fieldsOf[T]()
	if err != nil {
		return nil, err
	}
	if schema == nil {
		schema = naturalSchema(fields)
	}
	if err := checkSchema(schema, fields); err != nil {
		return nil, err
	}
	elements, err := f.Collect(ctx)
	if err != nil {
		return nil, err
	}
	all := strided{bridge.Recast[byte](elements), int(reflect.TypeFor[T]().Size())}
	var columns []arrow.Array
	for k, f := range fields {
		columns = append(columns, f.arrayOf(all.from(f.offset), len(elements), schema.Field(k).Type))
	}
	defer releaseAll(columns)
	return array.NewRecordBatch(schema, columns, int64(len(elements))), nil
}

func naturalSchema(fields []field) *arrow.Schema {
	var columns []arrow.Field
	for _, f := range fields {
		columns = append(columns, arrow.Field{Name: f.name, Type: resultType(f.value), Nullable: f.isNullable()})
	}
	return arrow.NewSchema(columns, nil)
}

func checkSchema(schema *arrow.Schema, fields []field) error {
	if schema.NumFields() != len(fields) {
		return fmt.Errorf("arrow: the schema has %d columns, and the elements have %d", schema.NumFields(), len(fields))
	}
	for k, column := range schema.Fields() {
		f, id, called := &fields[k], column.Type.ID(), columnCalled(column.Name)
		isRecoded := id == arrow.DICTIONARY || id == arrow.DECIMAL128
		if isRecoded || storedType(column.Type).ID() != naturalType(f.value).ID() {
			return fmt.Errorf("arrow: %s of %v does not store %v as it is", called, column.Type, f.value)
		}
		if held := heldType(column.Type); !isPlain(held) && !canMean(f.value, held) {
			return fmt.Errorf("arrow: %s of %v does not count what %v does", called, column.Type, f.value)
		}
		if f.isNullable() && !column.Nullable {
			return fmt.Errorf("arrow: %s allows no nulls, and is given a Nullable", called)
		}
	}
	return nil
}

// arrayOf copies the field of n elements, unless it is all of them.
func (f *field) arrayOf(items strided, n int, t arrow.DataType) arrow.Array {
	values, nulls := items.memory, 0
	switch size := int(f.value.Size()); {
	case f.value.Kind() == reflect.Bool:
		values = packed(items, n)
	case items.stride != size:
		values = bridge.Recast[byte](make([]uint64, (n*size+7)/8))[:n*size]
		strided{values, size}.copyFrom(items, size, n)
	}
	buffers := []*memory.Buffer{nil, memory.NewBufferBytes(values)}
	if f.isNullable() {
		bitmap := packed(items.from(f.validAt()), n)
		buffers[0], nulls = memory.NewBufferBytes(bitmap), n-bitutil.CountSetBits(bitmap, 0, n)
	}
	data := array.NewData(t, n, buffers, nil, nulls, 0)
	defer data.Release()
	return array.MakeFromData(data)
}

// packed returns the bitmap of n bools.
func packed(bools strided, n int) []byte {
	bitmap := make([]byte, (n+7)/8)
	for k := range n {
		bitmap[k/8] |= bools.memory[k*bools.stride] << (k % 8)
	}
	return bitmap
}
