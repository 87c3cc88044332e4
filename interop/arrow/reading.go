package arrow

import (
	"errors"
	"iter"
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/millrace-go/millrace/flow"
)

// reading makes flows of T from the batches of one schema.
type reading[T any] struct{ columns []*column }

func newReading[T any](schema *arrow.Schema, options []Option) (*reading[T], error) {
	fields, err := fieldsOf[T]()
	if err != nil {
		return nil, err
	}
	isChosen := false
	for _, o := range options {
		if !o.isChoice {
			continue
		}
		if hasColumns(reflect.TypeFor[T]()) {
			return nil, errors.New("arrow: the fields of a struct name their columns, so it takes no option Column")
		}
		fields[0].name, fields[0].isTagged = o.columns[0], true
		isChosen = true
	}
	r := new(reading[T])
	for _, f := range fields {
		c, err := newColumn(f, schema)
		if err != nil {
			return nil, err
		}
		r.columns = append(r.columns, c)
	}
	for _, o := range options {
		if err := o.applyTo(r.columns); err != nil {
			return nil, err
		}
	}
	for _, c := range r.columns {
		if c.nulls == dropping && isChosen {
			return nil, c.explain(errDropsAlone)
		}
		if err := c.check(); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// errDropsAlone comes before any null is met, since package flow pairs any two flows that are equally long.
var errDropsAlone = errors.New("cannot take DropNulls with Column, since its rows would no longer pair up " +
	"with those of other columns; read all that you need as one struct, even if that has one field")

func (r *reading[T]) close() {
	for _, c := range r.columns {
		c.remember(nil)
	}
}

// columnsOf returns those that are read, one for each field.
func (r *reading[T]) columnsOf(b arrow.RecordBatch) (columns []arrow.Array) {
	for _, c := range r.columns {
		columns = append(columns, b.Column(c.number))
	}
	return columns
}

// batchesOf cuts the columns that are read wherever one of them starts a chunk. Each batch lasts until the next.
func (r *reading[T]) batchesOf(t arrow.Table) iter.Seq[[]arrow.Array] {
	return func(yield func([]arrow.Array) bool) {
		var fields []arrow.Field
		var columns []arrow.Column
		for _, c := range r.columns {
			fields, columns = append(fields, c.Field), append(columns, *t.Column(c.number))
		}
		read := array.NewTable(arrow.NewSchema(fields, nil), columns, t.NumRows())
		defer read.Release()
		batches := array.NewTableReader(read, 0)
		defer batches.Release()
		for batches.Next() {
			if !yield(batches.RecordBatch().Columns()) {
				return
			}
		}
	}
}

// flowOf returns a flow that may point into the arrays, of which there is one for each field.
func (r *reading[T]) flowOf(arrays []arrow.Array) (flow.Flow[T], error) {
	var fields []any
	var kept []bool
	for k, c := range r.columns {
		values, isValid, err := c.read(arrays[k])
		if err != nil {
			return flow.Flow[T]{}, c.explain(err)
		}
		fields = append(fields, values.Interface())
		if kept == nil {
			kept = isValid
			continue
		}
		for row, valid := range isValid {
			kept[row] = kept[row] && valid
		}
	}
	var f flow.Flow[T]
	if hasColumns(reflect.TypeFor[T]()) {
		f = flow.Zip[T](fields...)
	} else {
		f = flow.From(fields[0].([]T))
	}
	if kept != nil {
		f = f.Filter("kept", flow.Vars{"kept": kept})
	}
	return f, nil
}
