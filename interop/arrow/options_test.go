package arrow_test

import (
	"math"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/millrace-go/millrace/flow"
	flowarrow "github.com/millrace-go/millrace/interop/arrow"
)

func encoded(t *testing.T, entryType arrow.DataType, entries, codes string) arrow.Array {
	t.Helper()
	dataType := &arrow.DictionaryType{IndexType: primitive.Int32, ValueType: entryType}
	return array.NewDictionaryArray(dataType, parsed(t, primitive.Int32, codes), parsed(t, entryType, entries))
}

func chunked(chunks ...arrow.Array) *arrow.Chunked {
	return arrow.NewChunked(chunks[0].DataType(), chunks)
}

func TestStringsAreFilledOnlyWithAString(t *testing.T) {
	const advice = `filled with a string, as by FillNulls("none")`
	plain := parsed(t, arrow.BinaryTypes.String, `["a", null, "b", null]`)
	coded := encoded(t, arrow.BinaryTypes.String, `["a", "b", null]`, "[0, null, 1, 2]")
	for _, a := range []arrow.Array{plain, coded} {
		var labels flowarrow.Labels
		labelled := flowarrow.Labelled(&labels)
		says(t, flowarrow.FromArray[int32](a, labelled, flowarrow.FillNulls(0)), advice)
		gives(t, flowarrow.FromArray[int32](a, flowarrow.FillNulls("none"), labelled), 0, 2, 1, 2)
		gives(t, flowarrow.FromArray[int32](a, labelled, flowarrow.FillNulls("b")), 0, 1, 1, 1)
		if got := labels.Names(); !slices.Equal(got, []string{"a", "b", "none"}) {
			t.Errorf("the labels are %q", got)
		}
	}
	says(t, flowarrow.FromArray[int32](coded, flowarrow.FillNulls(0)), advice)
	says(t, flowarrow.FromArray[int32](coded, flowarrow.FillNulls("none")), "and Labelled")
	blobs := encoded(t, arrow.BinaryTypes.Binary, `["YQ=="]`, "[0, null]")
	says(t, flowarrow.FromArray[int32](blobs, flowarrow.FillNulls(0)), "cannot be filled")
}

func TestWhichColumnsAnOptionCovers(t *testing.T) {
	type maybe = flowarrow.Nullable[int32]
	type row struct {
		Name uint32
		N    int32
		Flag bool
		M    maybe
	}
	rows := batch(t, arrow.NewSchema([]arrow.Field{
		{Name: "name", Type: arrow.BinaryTypes.String, Nullable: true},
		{Name: "n", Type: primitive.Int32, Nullable: true},
		{Name: "flag", Type: fixed.Boolean, Nullable: true},
		{Name: "m", Type: primitive.Int32, Nullable: true},
	}, nil), `[{"name": "a", "n": 7, "flag": true}, {"m": 8}]`)
	read := func(options ...flowarrow.Option) flow.Flow[row] {
		return flowarrow.FromBatch[row](rows, append(options, flowarrow.Labelled(new(flowarrow.Labels)))...)
	}
	fill, drop := flowarrow.FillNulls, flowarrow.DropNulls
	first, eight := row{0, 7, true, maybe{}}, maybe{Value: 8, Valid: true}
	gives(t, read(fill(0), fill("none")), first, row{1, 0, false, eight})
	gives(t, read(fill(true), fill(-1), fill("a")), first, row{0, -1, true, eight})
	gives(t, read(drop()), first)
	gives(t, read(drop(), drop("m")))
	says(t, read(fill(0)), `column "name" has a null; use DropNulls or FillNulls with a string`)
	says(t, read(fill(0, "name")), "filled with a string")
	says(t, read(drop(), fill(2, "flag")), "bool cannot hold 2")
	says(t, read(drop(), fill(nil)), "suits none")
	says(t, read(flowarrow.Option{}), "is zero")

	type numbers struct{ N, M maybe }
	for _, o := range []flowarrow.Option{drop(), fill(0), fill("none"), flowarrow.Labelled(new(flowarrow.Labels))} {
		says(t, flowarrow.FromBatch[numbers](rows, o), "suits none")
	}
	gives(t, flowarrow.FromArray[maybe](rows.Column(3), drop()), eight)
}

func TestColumnsCannotLoseDifferentRows(t *testing.T) {
	rows := batch(t, trades, `[{"n": 1}, {"unit_price": 2.5}, {"n": 3, "unit_price": 3.5}]`)
	column := func(name string, more ...flowarrow.Option) []flowarrow.Option {
		return append([]flowarrow.Option{flowarrow.Column(name), flowarrow.DropNulls()}, more...)
	}
	counts := flowarrow.FromBatch[int32](rows, column("n")...)
	prices := flowarrow.FromBatch[float64](rows, column("unit_price")...)
	says(t, prices.Map("x * f64(n)", flow.Vars{"n": counts}), "cannot take DropNulls with Column")
	open := func() (array.RecordReader, error) { return array.NewRecordReader(trades, []arrow.RecordBatch{rows}) }
	says(t, flowarrow.Replay[int32](open, column("n")...), `column "n" cannot take DropNulls`)
	gives(t, flowarrow.FromBatch[int32](rows, column("n", flowarrow.FillNulls(0))...), 1, 0, 3)

	type sale struct {
		N         int32
		UnitPrice float64
	}
	gives(t, flowarrow.FromBatch[sale](rows, flowarrow.DropNulls()), sale{3, 3.5})
}

func TestAFillIsNotRoundedToInfinity(t *testing.T) {
	singles, halves := parsed(t, primitive.Float32, "[null]"), parsed(t, fixed.Float16, "[null]")
	says(t, flowarrow.FromArray[float32](singles, flowarrow.FillNulls(1e300)), "cannot hold 1e+300")
	says(t, flowarrow.FromArray[flow.Float16](halves, flowarrow.FillNulls(-70000)), "does not fit Float16")
	gives(t, flowarrow.FromArray[float32](singles, flowarrow.FillNulls(math.Inf(1))), float32(math.Inf(1)))
	gives(t, flowarrow.FromArray[float32](singles, flowarrow.FillNulls(0.1)), 0.1)
	gives(t, flowarrow.FromArray[float32](singles, flowarrow.FillNulls(flow.Float16(0xc000))), -2)
}

func TestADictionaryOfNumbersGivesItsValues(t *testing.T) {
	whole := encoded(t, primitive.Int32, "[100, 200, null]", "[0, 1, 0, null, 2]")
	gives(t, flowarrow.FromArray[int32](array.NewSlice(whole, 1, 3)), 200, 100)
	gives(t, flowarrow.FromArray[int32](whole, flowarrow.FillNulls(-1)), 100, 200, 100, -1, -1)
	says(t, flowarrow.FromArray[int32](whole), "has a null")
	says(t, flowarrow.FromArray[int32](whole, flowarrow.Labelled(new(flowarrow.Labels))), "only strings")
	gives(t, flowarrow.FromArray[int8](encoded(t, primitive.Int8, "[]", "[null]"), flowarrow.FillNulls(3)), 3)
	gives(t, flowarrow.FromArray[bool](encoded(t, fixed.Boolean, "[true, false]", "[1, 0]")), false, true)
	gives(t, flowarrow.FromArray[arrow.Date32](encoded(t, fixed.Date32, `["1970-01-03"]`, "[0]")), 2)
	amounts := encoded(t, &arrow.Decimal128Type{Precision: 38, Scale: 10}, `["1.5", "-2"]`, "[1, 0]")
	gives(t, flowarrow.FromArray[int64](amounts, flowarrow.Scaled(2)), -200, 150)

	floats := chunked(encoded(t, primitive.Float64, "[1.5]", "[0]"), encoded(t, primitive.Float64, "[2.5]", "[0]"))
	gives(t, flowarrow.FromChunked[float64](floats), 1.5, 2.5)
	says(t, flowarrow.FromChunked[int32](floats), "read as float64, not int32")
}

func TestTheAdviceForDictionariesThatDisagreeApplies(t *testing.T) {
	binary := arrow.BinaryTypes.Binary
	blobs := chunked(encoded(t, binary, `["YQ=="]`, "[0]"), encoded(t, binary, `["Yg=="]`, "[0]"))
	says(t, flowarrow.FromChunked[int32](blobs), "array.UnifyChunkedDicts")
	unified, err := array.UnifyChunkedDicts(memory.DefaultAllocator, blobs)
	if err != nil {
		t.Fatal(err)
	}
	gives(t, flowarrow.FromChunked[int32](unified), 0, 1)
}
