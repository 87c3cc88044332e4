// Package arrow turns Apache Arrow's arrays, record batches, tables and readers into flows, and results into arrays.
//
// The element type says what is read. A struct takes a column for each field: the one that its tag names, as in
// `arrow:"unit_price"`, or else the one with its name, in any case and with any underscores. Any other type
// takes the only column, or the one that [Column] names.
//
// A field has the Go type of what Arrow stores, or one that is named after it. That is int64 for timestamps, durations,
// 64-bit dates and times, and decimals of up to 18 digits, which stay scaled; int32 for their 32-bit forms; and
// flow.Float16 for halves. A type that says what it counts, such as arrow.Date32 or time.Duration, takes only a column
// that counts the same. A dictionary of numbers gives its values, and any other its codes. [Labelled] gives codes to
// strings, and [Scaled] one scale to amounts.
//
// A null is never read as a number. A column that has one is an error, unless [DropNulls] or [FillNulls] covers
// it, or it is read as a [Nullable].
package arrow

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/interop/internal/bridge"
)

// FromArray returns the flow of an array. Numbers are not copied, unless nulls are filled or marked,
// or they are in a dictionary.
//
// The flow retains the array, so the caller can release it at once. It is released once the
// collector finds that neither this flow nor one that is built on it is left.
func FromArray[T any](a arrow.Array, options ...Option) flow.Flow[T] {
	if bridge.IsNil(a) {
		return flow.Fail[T](errNil)
	}
	chunked := arrow.NewChunked(a.DataType(), []arrow.Array{a})
	defer chunked.Release()
	return FromChunked[T](chunked, options...)
}

// FromChunked is [FromArray] for a chunked array.
func FromChunked[T any](c *arrow.Chunked, options ...Option) flow.Flow[T] {
	if c == nil {
		return flow.Fail[T](errNil)
	}
	schema := arrow.NewSchema([]arrow.Field{{Type: c.DataType(), Nullable: true}}, nil)
	table := array.NewTableFromSlice(schema, [][]arrow.Array{c.Chunks()})
	defer table.Release()
	return FromTable[T](table, options...)
}

// FromBatch is [FromArray] for a record batch. It retains only the columns that it reads.
func FromBatch[T any](b arrow.RecordBatch, options ...Option) flow.Flow[T] {
	if bridge.IsNil(b) {
		return flow.Fail[T](errNil)
	}
	table := array.NewTableFromRecords(b.Schema(), []arrow.RecordBatch{b})
	defer table.Release()
	return FromTable[T](table, options...)
}

// FromTable is [FromBatch] for a table.
func FromTable[T any](t arrow.Table, options ...Option) flow.Flow[T] {
	if bridge.IsNil(t) {
		return flow.Fail[T](errNil)
	}
	r, err := newReading[T](t.Schema(), options)
	if err != nil {
		return flow.Fail[T](err)
	}
	defer r.close()
	var parts []flow.Flow[T]
	var borrowed []arrow.Array
	for columns := range r.batchesOf(t) {
		part, err := r.flowOf(columns)
		if err != nil {
			releaseAll(borrowed)
			return flow.Fail[T](err)
		}
		for _, a := range columns {
			a.Retain()
		}
		parts, borrowed = append(parts, part), append(borrowed, columns...)
	}
	owner := new(*byte) // with a pointer, it shares its memory with nothing that could outlive it
	runtime.AddCleanup(owner, releaseAll, borrowed)
	return joined(parts).Holding(owner)
}

func joined[T any](parts []flow.Flow[T]) flow.Flow[T] {
	switch len(parts) {
	case 0:
		return flow.From([]T{})
	case 1:
		return parts[0]
	}
	return parts[0].Concat(parts[1:]...)
}

func releaseAll(arrays []arrow.Array) {
	for _, a := range arrays {
		a.Release()
	}
}

// RowsFromArray returns the matrix of an array of lists of a fixed size, such as embeddings, without a copy.
// A null, of a list or in one, is an error.
func RowsFromArray[T any](a arrow.Array) flow.Rows[T] {
	fail := func(err error) flow.Rows[T] { return flow.Fail[T](err).Rows(1) }
	lists, ok := a.(*array.FixedSizeList)
	switch {
	case bridge.IsNil(a):
		return fail(errNil)
	case !ok:
		return fail(fmt.Errorf("arrow: a matrix needs lists of a fixed size, not %v", a.DataType()))
	case lists.NullN() > 0:
		return fail(fmt.Errorf("arrow: %d rows of the matrix are %w", lists.NullN(), ErrNull))
	}
	cols := int(lists.DataType().(*arrow.FixedSizeListType).Len())
	first := int64(lists.Offset()) * int64(cols)
	values := array.NewSlice(lists.ListValues(), first, first+int64(lists.Len())*int64(cols))
	defer values.Release()
	return FromArray[T](values).Rows(cols)
}

// ErrNull means that a column has a null, and nothing says what to do with it.
var ErrNull = errors.New("null")

var errNil = errors.New("arrow: the data is nil")
