package arrow_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/millrace-go/millrace/flow"
	flowarrow "github.com/millrace-go/millrace/interop/arrow"
)

var (
	primitive = arrow.PrimitiveTypes
	fixed     = arrow.FixedWidthTypes
	words     = &arrow.DictionaryType{IndexType: primitive.Int32, ValueType: arrow.BinaryTypes.String}
)

func parsed(t *testing.T, dataType arrow.DataType, text string) arrow.Array {
	t.Helper()
	a, _, err := array.FromJSON(memory.DefaultAllocator, dataType, strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func batch(t *testing.T, schema *arrow.Schema, text string) arrow.RecordBatch {
	t.Helper()
	b, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func gives[T comparable](t *testing.T, f flow.Flow[T], want ...T) {
	t.Helper()
	if got, err := f.Collect(t.Context()); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %.200s and the error %v, want %.200s", fmt.Sprint(got), err, fmt.Sprint(want))
	}
}

func says[T any](t *testing.T, f flow.Flow[T], want string) {
	t.Helper()
	if _, err := f.Collect(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

// reads also takes a slice with an offset.
func reads[T comparable](t *testing.T, dataType arrow.DataType, text string, want ...T) {
	t.Helper()
	a := parsed(t, dataType, text)
	gives(t, flowarrow.FromArray[T](a), want...)
	gives(t, flowarrow.FromArray[T](array.NewSlice(a, 1, int64(len(want)))), want[1:]...)
	gives(t, flowarrow.FromArray[T](array.NewSlice(a, 1, 1)))
}

func TestTypes(t *testing.T) {
	reads[int8](t, primitive.Int8, "[1, -2, 3]", 1, -2, 3)
	reads[uint16](t, primitive.Uint16, "[1, 65535]", 1, 65535)
	reads[uint64](t, primitive.Uint64, "[1, 2]", 1, 2)
	reads[float32](t, primitive.Float32, "[1, 0.5]", 1, 0.5)
	reads[float64](t, primitive.Float64, "[1, 0.1]", 1, 0.1)
	reads[flow.Float16](t, fixed.Float16, "[1, -2]", 0x3c00, 0xc000)
	reads(t, fixed.Boolean, "[true, false, true]", true, false, true)
	reads[arrow.Date32](t, fixed.Date32, `["1970-01-02", "1969-12-31"]`, 1, -1)
	reads[int64](t, fixed.Timestamp_ms, `["1970-01-01T00:00:01Z", "1970-01-01T00:01:00Z"]`, 1000, 60000)
	reads(t, fixed.Duration_ns, `[5, 1000000000]`, 5, time.Second)
	reads[int64](t, &arrow.Decimal128Type{Precision: 15, Scale: 2}, `["1.25", "-0.07"]`, 125, -7)
	reads[int32](t, words, `["b", "a", "b"]`, 0, 1, 0)

	says(t, flowarrow.FromArray[float32](parsed(t, primitive.Int32, "[1]")), "read as int32, not float32")
	says(t, flowarrow.FromArray[uint16](parsed(t, fixed.Float16, "[1]")), "read as float16")
	says(t, flowarrow.FromArray[int32](parsed(t, arrow.BinaryTypes.String, `["a"]`)), "Labelled")
	says(t, flowarrow.FromArray[int64](parsed(t, &arrow.Decimal128Type{Precision: 38}, `["1"]`)), "decimal(38, 0)")
	says(t, flowarrow.FromArray[[2]int32](parsed(t, primitive.Int32, "[1]")), "numbers or bools")
	says(t, flowarrow.FromArray[int32]((*array.Int32)(nil)), "nil")
	one := parsed(t, primitive.Int32, "[1]")
	says(t, flowarrow.FromArray[int32](one, flowarrow.Column("n")), "an array has no columns")
	says(t, flowarrow.FromArray[struct{ N int32 }](one), "an array has no columns")
}

func TestATypeThatSaysWhatItCounts(t *testing.T) {
	const other = "does not count what"
	seconds := parsed(t, fixed.Duration_s, "[5]")
	says(t, flowarrow.FromArray[arrow.Date32](parsed(t, primitive.Int32, "[19980902]")), other+" arrow.Date32")
	says(t, flowarrow.FromArray[time.Duration](seconds), other+" time.Duration")
	says(t, flowarrow.FromArray[flowarrow.Nullable[arrow.Timestamp]](seconds), other+" arrow.Timestamp")
	gives(t, flowarrow.FromArray[arrow.Duration](seconds), 5)

	minute := flow.From([]time.Duration{time.Minute})
	_, err := flowarrow.ToArray(t.Context(), minute, fixed.Duration_s)
	if err == nil || !strings.Contains(err.Error(), "the array of duration[s] "+other) {
		t.Errorf("nanoseconds as seconds give the error %v", err)
	}
	written, err := flowarrow.ToArray(t.Context(), minute, nil)
	if err != nil {
		t.Fatal(err)
	}
	gives(t, flowarrow.FromArray[time.Duration](written), time.Minute)
}

func TestScaledAmounts(t *testing.T) {
	cents := func(dataType arrow.DataType, text string) flow.Flow[int64] {
		a := parsed(t, dataType, "[0, "+text+"]")
		a = array.NewSlice(a, 1, int64(a.Len()))
		return flowarrow.FromArray[int64](a, flowarrow.Scaled(2), flowarrow.DropNulls())
	}
	decimal := func(precision, scale int32) arrow.DataType {
		return &arrow.Decimal128Type{Precision: precision, Scale: scale}
	}
	for _, dataType := range []arrow.DataType{
		decimal(15, 2), decimal(38, 10), decimal(38, 18), decimal(38, 30),
		&arrow.Decimal64Type{Precision: 15, Scale: 2}, &arrow.Decimal32Type{Precision: 9, Scale: 3},
		primitive.Float64,
	} {
		gives(t, cents(dataType, `"1.5", null, "-0.07", "104949.57"`), 150, -7, 10494957)
	}
	for _, dataType := range []arrow.DataType{decimal(15, 0), primitive.Int32, primitive.Int64} {
		gives(t, cents(dataType, "17, null, -2"), 1700, -200)
	}

	says(t, cents(decimal(15, 3), `"1.255"`), "1.255, which is not exact")
	says(t, cents(decimal(38, 2), `"92233720368547758.08"`), "more digits than an int64")
	says(t, cents(decimal(38, 30), `"-1.000000000000000000000000000001"`), "not exact")
	says(t, cents(decimal(38, 30), `"1.001"`), "not exact")
	says(t, cents(decimal(38, 18), `"92233720368547758.08"`), "more digits than an int64")
	gives(t, cents(decimal(38, 18), `"-92233720368547758.08", "0"`), math.MinInt64, 0)
	says(t, cents(primitive.Int64, `"92233720368547759"`), "not exact")
	for _, text := range []string{"0.125", "1e17", `"NaN"`, `"-Inf"`} {
		says(t, cents(primitive.Float64, text), "not exact")
	}
	says(t, cents(primitive.Float32, "1"), "float64 are Scaled")

	tenths, whole := parsed(t, decimal(15, 1), `["1.5"]`), parsed(t, primitive.Int64, "[15]")
	gives(t, flowarrow.FromArray[int64](tenths, flowarrow.Scaled(2)), 150)
	gives(t, flowarrow.FromArray[int64](whole, flowarrow.Scaled(2)), 1500)
	type pair struct{ A, B int64 }
	fields := []arrow.Field{{Name: "a", Type: primitive.Int64}, {Name: "b", Type: primitive.Int64}}
	wholes := array.NewRecordBatch(arrow.NewSchema(fields, nil), []arrow.Array{whole, whole}, 1)
	gives(t, flowarrow.FromBatch[pair](wholes, flowarrow.Scaled(2, "b")), pair{15, 1500})
	says(t, flowarrow.FromBatch[pair](wholes, flowarrow.Scaled(2)), "Scaled suits none")
	says(t, flowarrow.FromArray[int32](tenths, flowarrow.Scaled(2)), "read as int64")
	says(t, flowarrow.FromArray[int64](tenths, flowarrow.Scaled(19)), "not 19")
}

func TestNullsAtEveryOffset(t *testing.T) {
	const n = 200
	random, builder := rand.New(rand.NewPCG(1, 2)), array.NewInt32Builder(memory.DefaultAllocator)
	var all []flowarrow.Nullable[int32]
	for k := range int32(n) {
		isValid := k%50 > 0 && random.IntN(4) > 0
		builder.AppendValues([]int32{k + 1}, []bool{isValid}) // so that a number lies under each null
		if all = append(all, flowarrow.Nullable[int32]{}); isValid {
			all[k] = flowarrow.Nullable[int32]{Value: k + 1, Valid: true}
		}
	}
	whole := builder.NewArray()
	for first := range 18 {
		a, want := array.NewSlice(whole, int64(first), int64(n-first)), all[first:n-first]
		var kept, filled []int32
		for _, each := range want {
			if filled = append(filled, -1); each.Valid {
				kept, filled[len(filled)-1] = append(kept, each.Value), each.Value
			}
		}
		gives(t, flowarrow.FromArray[flowarrow.Nullable[int32]](a), want...)
		gives(t, flowarrow.FromArray[int32](a, flowarrow.DropNulls()), kept...)
		gives(t, flowarrow.FromArray[int32](a, flowarrow.FillNulls(-1)), filled...)
		if err := flowarrow.FromArray[int32](a).Err(); !errors.Is(err, flowarrow.ErrNull) {
			t.Errorf("no choice gives %v", err)
		}
	}
	nullables := flowarrow.FromArray[flowarrow.Nullable[int32]](whole).Take(1)
	gives(t, flow.MapTo[int32](nullables, "select(7, x.Value, x.Valid)"), 7)

	for _, fill := range []any{0.5, 1 << 40, uint32(1 << 31), "a", true, nil} {
		says(t, flowarrow.FromArray[int32](whole, flowarrow.FillNulls(fill)), "cannot hold")
	}
	gives(t, flowarrow.FromArray[flow.Float16](parsed(t, fixed.Float16, "[null]"), flowarrow.FillNulls(1)), 0x3c00)
	flags := parsed(t, fixed.Boolean, "[null, false]")
	gives(t, flowarrow.FromArray[bool](flags, flowarrow.FillNulls(true)), true, false)
	entries := parsed(t, words.ValueType, `["a", null]`)
	nullEntry := array.NewDictionaryArray(words, parsed(t, primitive.Int32, "[1, 0]"), entries)
	gives(t, flowarrow.FromArray[int32](nullEntry, flowarrow.DropNulls()), 0)
}

type trade struct {
	UnitPrice float64
	Count     int32 `arrow:"n"`
	Side      uint32
}

var trades = arrow.NewSchema([]arrow.Field{
	{Name: "side", Type: words, Nullable: true},
	{Name: "note", Type: arrow.BinaryTypes.Binary, Nullable: true},
	{Name: "n", Type: primitive.Int32, Nullable: true},
	{Name: "unit_price", Type: primitive.Float64, Nullable: true},
}, nil)

func twoBatches(t *testing.T) []arrow.RecordBatch {
	return []arrow.RecordBatch{
		batch(t, trades, `[{"side": "buy", "n": 1, "unit_price": 1.5}, {"side": "sell", "unit_price": 2.5}]`),
		batch(t, trades, `[]`),
		batch(t, trades,
			`[{"side": "sell", "n": 3, "unit_price": 3.5}, {"side": "buy", "n": 4}, {"n": 5, "unit_price": 1}]`),
	}
}

func TestTablesAndReaders(t *testing.T) {
	open := func() (array.RecordReader, error) { return array.NewRecordReader(trades, twoBatches(t)) }
	for name, from := range map[string]func(...flowarrow.Option) flow.Flow[trade]{
		"table": func(options ...flowarrow.Option) flow.Flow[trade] {
			return flowarrow.FromTable[trade](array.NewTableFromRecords(trades, twoBatches(t)), options...)
		},
		"stream": func(options ...flowarrow.Option) flow.Flow[trade] {
			reader, _ := open()
			defer reader.Release()
			return flowarrow.Stream[trade](reader, options...)
		},
		"replay": func(options ...flowarrow.Option) flow.Flow[trade] {
			return flowarrow.Replay[trade](open, options...)
		},
	} {
		t.Run(name, func(t *testing.T) {
			var sides flowarrow.Labels
			labelled := flowarrow.Labelled(&sides)
			gives(t, from(labelled, flowarrow.DropNulls()), trade{1.5, 1, 0}, trade{3.5, 3, 1})
			gives(t, from(labelled, flowarrow.DropNulls(), flowarrow.FillNulls(9, "n")),
				trade{1.5, 1, 0}, trade{2.5, 9, 1}, trade{3.5, 3, 1})
			if got := sides.Names(); !slices.Equal(got, []string{"buy", "sell"}) || sides.Code("sell") != 1 {
				t.Errorf("the labels are %q", got)
			}
			says(t, from(labelled, flowarrow.DropNulls("n", "side")), `column "unit_price" has a null`)
			says(t, from(labelled, flowarrow.DropNulls("note")), `"note", which is not read`)
			says(t, from(labelled, flowarrow.Column("n")), "no option Column")
		})
	}

	counts := flow.MapTo[int32](flowarrow.Replay[struct{ N int32 }](open, flowarrow.DropNulls()), "x.N")
	gives(t, counts.Map("peak - x", flow.Vars{"peak": counts.Max()}), 4, 2, 1, 0)
	says(t, flowarrow.Replay[struct{ Side int32 }](open, flowarrow.DropNulls()), "codes disagree")
	says(t, flowarrow.Replay[int32](open), "the option Column")
	says(t, flowarrow.FromBatch[struct{ Cents int64 }](twoBatches(t)[0]), `no column "Cents" among ["side" "note"`)

	reader, _ := open()
	once := flowarrow.Stream[int32](reader, flowarrow.Column("n"), flowarrow.FillNulls(0))
	gives(t, once, 1, 0, 3, 4, 5)
	says(t, once, "an earlier run")
	failing := array.ReaderFromIter(trades, func(yield func(arrow.RecordBatch, error) bool) {
		yield(nil, errors.New("torn"))
	})
	says(t, flowarrow.Stream[int32](failing, flowarrow.Column("n")), "torn")
}

func TestManyChunks(t *testing.T) {
	whole, err := flowarrow.ToArray(t.Context(), flow.Range(300_000), nil)
	if err != nil {
		t.Fatal(err)
	}
	var chunks []arrow.Array
	for first := int64(0); first < 300_000; first += 100 {
		chunks = append(chunks, array.NewSlice(whole, first, first+100))
	}
	x := flowarrow.FromChunked[uint32](arrow.NewChunked(primitive.Uint32, chunks))
	if isRight, err := x.All("x == i").Get(t.Context()); !isRight || err != nil || x.Len() != 300_000 {
		t.Errorf("%d elements are right: %v, with the error %v", x.Len(), isRight, err)
	}
	gives(t, flowarrow.FromChunked[uint32](arrow.NewChunked(primitive.Uint32, nil)))
}

func TestRows(t *testing.T) {
	lists := parsed(t, arrow.FixedSizeListOf(2, primitive.Float32), "[null, [1, 2], [3, 4], [5, null]]")
	gives(t, flowarrow.RowsFromArray[float32](array.NewSlice(lists, 1, 3)).Sum(), 3, 7)
	says(t, flowarrow.RowsFromArray[float32](array.NewSlice(lists, 0, 2)).Sum(), "null")
	says(t, flowarrow.RowsFromArray[float32](array.NewSlice(lists, 2, 4)).Sum(), "null")
}

// poisoning spoils what is freed, as C's allocator may.
type poisoning struct{ memory.Allocator }

func (p poisoning) Free(b []byte) { memory.Set(b, 0xff) }

func TestMemoryIsBorrowedForAsLongAsAFlowNeedsIt(t *testing.T) {
	allocator := memory.NewCheckedAllocator(poisoning{memory.DefaultAllocator})
	builder := array.NewInt64Builder(allocator)
	builder.AppendValues([]int64{1, 2, 3}, nil)
	a := builder.NewInt64Array()
	builder.Release()
	first := (*int64)(unsafe.Pointer(&a.Int64Values()[0]))
	doubled := flowarrow.FromArray[int64](a).Map("2 * x")
	a.Release()
	for range 3 {
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
	*first = 5 // which shows that nothing was copied
	gives(t, doubled, 10, 4, 6)

	for start := time.Now(); allocator.CurrentAlloc() > 0; runtime.GC() {
		if time.Since(start) > 10*time.Second {
			t.Fatal("the array is never released")
		}
	}
}

// counted is a reader that counts its references.
type counted struct {
	array.RecordReader
	references atomic.Int32
}

func (c *counted) Retain()  { c.references.Add(1) }
func (c *counted) Release() { c.references.Add(-1) }

func TestAStreamReleasesItsReaderOnce(t *testing.T) {
	for name, use := range map[string]func(flow.Flow[int32]){
		"no run":       func(flow.Flow[int32]) {},
		"a failed run": func(x flow.Flow[int32]) { says(t, x.Map("x + nothing"), "nothing") },
		"a whole run":  func(x flow.Flow[int32]) { gives(t, x, 1, 0, 3, 4, 5) },
	} {
		batches, _ := array.NewRecordReader(trades, twoBatches(t))
		reader := &counted{RecordReader: batches}
		use(flowarrow.Stream[int32](reader, flowarrow.Column("n"), flowarrow.FillNulls(0)))
		for turn := 0; turn < 5 || turn < 5000 && reader.references.Load() > 0; turn++ {
			runtime.GC()
			time.Sleep(time.Millisecond)
		}
		if left := reader.references.Load(); left != 0 {
			t.Errorf("%s leaves %d references", name, left)
		}
	}
}

func TestResults(t *testing.T) {
	type row struct {
		Flag  bool
		Day   int32 `arrow:"day"`
		Price flowarrow.Nullable[float64]
	}
	rows := flow.From([]row{{true, 1, flowarrow.Nullable[float64]{Value: 1.5, Valid: true}}, {Day: 2}})
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "Flag", Type: fixed.Boolean}, {Name: "day", Type: fixed.Date32},
		{Name: "Price", Type: primitive.Float64, Nullable: true},
	}, nil)
	want := batch(t, schema,
		`[{"Flag": true, "day": "1970-01-02", "Price": 1.5}, {"Flag": false, "day": "1970-01-03"}]`)
	if got, err := flowarrow.ToBatch(t.Context(), rows, schema); err != nil || !array.RecordEqual(got, want) {
		t.Errorf("got %v and the error %v", got, err)
	}
	got, err := flowarrow.ToBatch(t.Context(), rows.Take(0), nil)
	if err != nil || got.NumRows() != 0 || got.ColumnName(1) != "day" || got.Column(1).DataType() != primitive.Int32 {
		t.Errorf("no rows give %v and the error %v", got, err)
	}

	times, err := flowarrow.ToArray(t.Context(), flow.From([]int64{1000}), fixed.Timestamp_ms)
	if err != nil || !array.Equal(times, parsed(t, fixed.Timestamp_ms, `["1970-01-01T00:00:01Z"]`)) {
		t.Errorf("got %v and the error %v", times, err)
	}
	if _, err := flowarrow.ToArray(t.Context(), flow.From([]int32{1}), fixed.Timestamp_ms); err == nil {
		t.Error("int32 makes timestamps")
	}
}
