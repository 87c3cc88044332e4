package main

import (
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

// sale is a row of the table that is made when the user has none. Its numbers are in hundredths.
type sale struct {
	quantity, price, discount, tax int64
	returnFlag, lineStatus         string
	shipDate                       arrow.Date32
}

// madeUpSales follows TPC-H roughly: what is shipped after a certain day is open, and has not been returned.
func madeUpSales(n int) []sale {
	random, sales := rand.New(rand.NewPCG(1, 2)), make([]sale, n)
	first := arrow.Date32FromTime(time.Date(1992, 1, 2, 0, 0, 0, 0, time.UTC))
	today := arrow.Date32FromTime(time.Date(1995, 6, 17, 0, 0, 0, 0, time.UTC))
	for k := range sales {
		pieces := 1 + random.Int64N(50)
		s := sale{
			quantity: 100 * pieces, price: pieces * (90_000 + random.Int64N(120_000)),
			discount: random.Int64N(11), tax: random.Int64N(9),
			returnFlag: "N", lineStatus: "F", shipDate: first + arrow.Date32(random.IntN(2526)),
		}
		if received := s.shipDate + 1 + arrow.Date32(random.IntN(30)); received <= today {
			s.returnFlag = []string{"R", "A"}[random.IntN(2)]
		}
		if s.shipDate > today {
			s.lineStatus = "O"
		}
		sales[k] = s
	}
	return sales
}

var (
	amount   = &arrow.Decimal128Type{Precision: 15, Scale: 2}
	lineItem = arrow.NewSchema([]arrow.Field{
		{Name: "l_quantity", Type: amount}, {Name: "l_extendedprice", Type: amount},
		{Name: "l_discount", Type: amount}, {Name: "l_tax", Type: amount},
		{Name: "l_returnflag", Type: arrow.BinaryTypes.String}, {Name: "l_linestatus", Type: arrow.BinaryTypes.String},
		{Name: "l_shipdate", Type: arrow.FixedWidthTypes.Date32},
	}, nil)
)

func batchOf(sales []sale) arrow.RecordBatch {
	b := array.NewRecordBuilder(memory.DefaultAllocator, lineItem)
	for _, s := range sales {
		for column, hundredths := range []int64{s.quantity, s.price, s.discount, s.tax} {
			b.Field(column).(*array.Decimal128Builder).Append(decimal128.FromI64(hundredths))
		}
		b.Field(4).(*array.StringBuilder).Append(s.returnFlag)
		b.Field(5).(*array.StringBuilder).Append(s.lineStatus)
		b.Field(6).(*array.Date32Builder).Append(s.shipDate)
	}
	return b.NewRecordBatch()
}

func writeSales(path string, sales []sale, rowsPerGroup int) error {
	out, err := os.Create(path)
	if err != nil {
		return err
	}
	writer, err := pqarrow.NewFileWriter(lineItem, out, nil, pqarrow.DefaultWriterProps())
	if err != nil {
		return errors.Join(err, out.Close())
	}
	for group := range slices.Chunk(sales, rowsPerGroup) {
		if err := writer.Write(batchOf(group)); err != nil {
			return errors.Join(err, writer.Close())
		}
	}
	return writer.Close() // which closes the file too
}
