package main

import (
	"context"
	"fmt"
	"log"
	"reflect"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/millrace-go/millrace/flow"
	flowarrow "github.com/millrace-go/millrace/interop/arrow"
)

func openTable(path string) (*file.Reader, error) {
	properties := parquet.NewReaderProperties(memory.DefaultAllocator)
	properties.BufferedStreamEnabled = true // or each row group would be read whole
	return file.OpenParquetFile(path, false, file.WithReadProps(properties))
}

// itemsIn streams the table, and decodes only the columns that an Item has.
func itemsIn(ctx context.Context, table *file.Reader, labels *flowarrow.Labels) flow.Flow[Item] {
	properties := pqarrow.ArrowReadProperties{BatchSize: 1 << 16, Parallel: true}
	var columns []int
	for field := range reflect.TypeFor[Item]().Fields() {
		name, schema := field.Tag.Get("arrow"), table.MetaData().Schema
		column := schema.ColumnIndexByName(name)
		if column < 0 {
			return flow.Fail[Item](fmt.Errorf("there is no column %q", name))
		}
		columns = append(columns, column)
		// Then a string is looked up once for each batch, and not for each row.
		properties.SetReadDict(column, schema.Column(column).PhysicalType() == parquet.Types.ByteArray)
	}
	open := func() (array.RecordReader, error) {
		decoder, err := pqarrow.NewFileReader(table, properties, memory.DefaultAllocator)
		if err != nil {
			return nil, err
		}
		batches, err := decoder.GetRecordReader(ctx, columns, nil)
		return &progress{RecordReader: batches, all: table.NumRows()}, err
	}
	return flowarrow.Replay[Item](open,
		flowarrow.Scaled(2, "l_quantity", "l_extendedprice", "l_discount", "l_tax"), flowarrow.Labelled(labels))
}

// progress says how far a reader has come, once a second and at the end.
type progress struct {
	array.RecordReader
	read, all int64
	shown     time.Time
}

func (p *progress) Next() bool {
	if !p.RecordReader.Next() {
		return false
	}
	if p.read += p.RecordBatch().NumRows(); p.read == p.all || time.Since(p.shown) > time.Second {
		log.Printf("read %d of %d rows", p.read, p.all)
		p.shown = time.Now()
	}
	return true
}
