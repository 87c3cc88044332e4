package conformance

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"sync"
	"testing/iotest"
	"unsafe"

	"github.com/millrace-go/millrace/flow"
)

// How elements lie in Go's memory and in files.

var memoryTests = []test{
	{"PaddingIsNotRead", paddingIsNotRead}, {"BytesAtAnyOffset", bytesAtAnyOffset},
	{"OnlyNeededFieldsAreUploaded", onlyNeededFieldsAreUploaded}, {"ReadRecords", readRecords},
	{"NarrowMatrices", narrowMatrices}, {"PartsOfOneBuffer", partsOfOneBuffer},
}

func paddingIsNotRead(s *suite) {
	clean := s.trades(1000)
	dirty := make([]trade, len(clean))
	memory := unsafe.Slice((*byte)(unsafe.Pointer(&dirty[0])), len(dirty)*int(unsafe.Sizeof(dirty[0])))
	copy(memory, bytes.Repeat([]byte{0xff}, len(memory)))
	var total int64
	for i, t := range clean {
		d := &dirty[i]
		d.Side, d.Time, d.Open, d.Price, d.Size = t.Side, t.Time, t.Open, t.Price, t.Size
		total += int64(t.Side) + int64(t.Size) + int64(flag(t.Open))
	}
	is(s, flow.Sum64(flow.MapTo[int32](of(s, dirty...), "x.Side + i32(x.Size) + i32(x.Open)")), total)
	s.check(flow.Run(s.Context(), of(s, dirty...).Sort().To(&dirty)))
	same(s, "a sort in place", dirty, slices.SortedStableFunc(slices.Values(clean), compareTrades))
}

// partsOfOneBuffer is for the race detector: a slice that ends within a word is read beside a write to the next byte.
func partsOfOneBuffer(s *suite) {
	buffer := bytes.Repeat([]byte{3}, 1002)
	x := of(s, buffer[:1001]...)
	var writer sync.WaitGroup
	writer.Go(func() { buffer[1001] = 9 })
	gives(s, x, buffer[:1001]...)
	is(s, keep(s, x).Max(), 3)
	is(s, x.Map("x * top", flow.Vars{"top": x.Max()}).Max(), 9)
	writer.Wait()
}

// bytesAtAnyOffset has slices that start and end within a word. Their neighbours must stay as they are.
func bytesAtAnyOffset(s *suite) {
	source := whole[uint8](s, 20020, 0, 255)
	for _, n := range []int{1, 2, 3, 4, 7, 20011} {
		for offset := range 4 {
			x := of(s, source[offset:][:n]...)
			memory := bytes.Repeat([]byte{7}, n+8)
			want, into := slices.Clone(memory), memory[3-offset:][:0]
			for i, value := range source[offset:][:n] {
				want[3-offset+i] = value + 1
			}
			s.check(flow.Run(s.Context(), x.Map("x + 1").To(&into)))
			same(s, "the memory about a result", memory, want)
			same(s, "a result", into, want[3-offset:][:n])
			is(s, x.Max(), slices.Max(source[offset:][:n]))
			ends := flow.MapTo[uint8](of(s, uint32(n-1), 0), "t[x]", flow.Vars{"t": x})
			gives(s, ends, source[offset+n-1], source[offset])
		}
	}
}

func onlyNeededFieldsAreUploaded(s *suite) {
	const n = 100_000
	trades := s.trades(n)
	prices, times := generate(n, func(i int) float32 { return trades[i].Price }), make([]int64, n)
	type priced struct {
		Price float32
		Time  int64
	}
	var dear []float32
	for _, t := range trades {
		if t.Price > 50 {
			dear = append(dear, t.Price)
		}
	}
	byPrice := func(x flow.Flow[trade]) flow.Flow[priced] { return flow.MapTo[priced](x, "priced(x.Price, x.Time)") }
	for name, x := range map[string]flow.Flow[priced]{
		"a slice": byPrice(of(s, trades...)), "a stream": byPrice(streamOf(s, trades, 999)),
		"a Zip": flow.Zip[priced](prices, times).On(s.backend),
	} {
		before := s.backend.Stats().BytesUploaded
		x = x.Filter("x.Price > 50").Skip(1).Scan("priced(b.Price, max(a.Time, b.Time))")
		if name != "a stream" {
			x = flow.Iterate(x, 2, func(x flow.Flow[priced]) flow.Flow[priced] {
				return x.Map("priced(-x.Price, x.Time + 1)")
			})
		}
		gives(s, flow.MapTo[float32](x, "x.Price"), dear[1:]...)
		if uploaded := s.backend.Stats().BytesUploaded - before; uploaded > 4*n+1000 {
			s.Errorf("one float32 of each of %d elements of %s took %d bytes", n, name, uploaded)
		}
	}
}

func readRecords(s *suite) {
	type sample struct {
		Trade trade
		_     [3]byte
		Level flow.Float16
	}
	trades := s.trades(30011)
	samples := generate(len(trades), func(i int) sample { return sample{Trade: trades[i], Level: flow.Float16(i)} })
	file, err := binary.Append(nil, binary.LittleEndian, samples)
	s.check(err)
	same(s, "records", collect(s, flow.Read[sample](iotest.HalfReader(bytes.NewReader(file))).On(s.backend)), samples)
	same(s, "bytes", collect(s, flow.Read[uint8](bytes.NewReader(file)).On(s.backend)), file)
	flags := flow.Read[bool](bytes.NewReader([]byte{0, 1, 2})).On(s.backend)
	same(s, "bools", collect(s, flags), []bool{false, true, true})
	fails(s, flow.Read[sample](bytes.NewReader(file[:30])).On(s.backend), io.ErrUnexpectedEOF)
}

// narrowMatrices has rows that start within a word, and columns that lie far apart.
func narrowMatrices(s *suite) {
	for _, shape := range [][2]int{{301, 7}, {64, 100}, {5, 30011}} {
		rows, cols := shape[0], shape[1]
		values := whole[int8](s, rows*cols, -100, 100)
		sums := make([]int32, cols)
		for i, x := range values {
			sums[i%cols] += int32(x)
		}
		shifted := generate(len(values), func(i int) int8 { return values[i] + int8(i%cols%9) })
		for _, x := range []flow.Flow[int8]{of(s, values...), keep(s, of(s, values...)), streamOf(s, values, 1001)} {
			m := x.Rows(cols)
			gives(s, flow.RowsAs[int32](m).Transpose().Sum(), sums...)
			gives(s, m.Cols(3, 4).Flat(), generate(rows, func(i int) int8 { return values[i*cols+3] })...)
			gives(s, m.Map("x + i32(j % 9)").Flat(), shifted...)
		}
	}
}
