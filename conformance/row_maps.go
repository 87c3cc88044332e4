package conformance

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

// mapsOfAnyWidth reads views, a row, a column and bytes together, whose rows end at every place in a vector.
func mapsOfAnyWidth(s *suite) {
	for _, shape := range []struct{ rows, cols, margin int }{
		{2500, 2, 1}, {700, 7, 2}, {90, 64, 4}, {90, 64, 3}, {5, 1031, 1}, {3, 1, 1},
	} {
		s.part(fmt.Sprint(shape), func(s *suite) {
			rows, cols, margin := shape.rows, shape.cols, shape.margin
			wide := cols + margin
			grid, bytes := whole[uint32](s, (rows+1)*wide, 0, 1000), whole[uint8](s, rows*wide, 0, 256)
			ofRow, ofColumn := whole[uint32](s, rows, 0, 1000), whole[uint32](s, cols, 0, 1000)
			m := keep(s, of(s, grid...)).Rows(wide)
			got := m.Take(rows).Cols(0, cols).Map("x + 2u * below + u32(byte) * down[i] + along[j] * i + j", flow.Vars{
				"below": m.Skip(1).Cols(margin, wide), "byte": of(s, bytes...).Rows(wide).Cols(margin, wide),
				"down": ofRow, "along": ofColumn,
			})
			gives(s, got.Flat(), generate(rows*cols, func(k int) uint32 {
				i, j := k/cols, k%cols
				at := i*wide + j
				own := grid[at] + 2*grid[at+wide+margin] + uint32(bytes[at+margin])*ofRow[i]
				return own + ofColumn[j]*uint32(i) + uint32(j)
			})...)
		})
	}
}

// onlyElementsFail has bad indices just past the end of a view, and then in its last place.
func onlyElementsFail(s *suite) {
	const n = 4099
	indices := keep(s, of(s, generate(n+5, func(k int) uint32 { return uint32(k / n * 9) })...))
	table := flow.Vars{"table": []uint32{7, 8}}
	gives(s, indices.Take(n).Map("table[x]", table), generate(n, func(int) uint32 { return 7 })...)
	fails(s, indices.Take(n+1).Map("table[x]", table), flow.ErrIndex)
}

// narrowMapsOfAnyWidth writes bytes and halves in rows that end within a word, by a light body and by a loop.
func narrowMapsOfAnyWidth(s *suite) {
	lib, err := flow.Define(`fn halved(x: u32, times: u32) -> u32 {
		var y = x;
		for (var k = 0u; k < times; k++) { y /= 2u; }
		return y;
	}`)
	s.check(err)
	for _, shape := range [][2]int{{7001, 3}, {30, 1001}, {2, 2}} {
		rows, cols := shape[0], shape[1]
		bytes, ofRow := whole[uint8](s, rows*cols, 0, 256), whole[uint32](s, rows, 0, 4)
		m, times := of(s, bytes...).Rows(cols), flow.Vars{"times": ofRow}
		want := generate(len(bytes), func(k int) uint8 { return bytes[k] >> ofRow[k/cols] })
		gives(s, m.Map("x >> times[i]", times).Flat(), want...)
		gives(s, m.Map("halved(x, times[i])", times, lib).Flat(), want...)
		shorts := flow.RowsMapTo[uint16](m, "x * times[i] + j", times)
		gives(s, shorts.Flat().Skip(cols), generate(len(bytes), func(k int) uint16 {
			return uint16(bytes[k])*uint16(ofRow[k/cols]) + uint16(k%cols)
		})[cols:]...)
	}
}

// keptScansOfRecords keeps scans whose elements are several columns.
func keptScansOfRecords(s *suite) {
	const n = 9001
	longs, pairs := whole[int64](s, n, -1<<40, 1<<40), whole[uint32](s, 2*n, 0, 1000)
	sum, both := int64(0), [2]uint32{}
	gives(s, keep(s, of(s, longs...).Scan("a + b")), generate(n, func(k int) int64 {
		sum += longs[k]
		return sum
	})...)
	zipped := flow.Zip[[2]uint32](of(s, pairs[:n]...), of(s, pairs[n:]...))
	got := collect(s, keep(s, zipped.Scan("vec2u(a.x + b.x, max(a.y, b.y))")))
	s.equal("the running records", got, generate(n, func(k int) [2]uint32 {
		both = [2]uint32{both[0] + pairs[k], max(both[1], pairs[n+k])}
		return both
	}))
}

// manyRowsFold has enough points for a GPU to compile a fold for the width of its rows.
func manyRowsFold(s *suite) {
	const points = 1 << 17
	for _, cols := range []int{5, 48, 301} {
		n := (points/cols + 2) * cols
		xs, maps, bytes := s.uniform(n, 100, 110), s.affineMaps(n), whole[uint8](s, n, 0, 256)
		s.nearAll(s.floats(xs...).Rows(cols).Variance(), eachRow(widen(xs), cols, variance), 1e-4, 0)
		last := func(row []uint32) uint32 { return running(row, composed)[cols-1] }
		gives(s, of(s, maps...).Rows(cols).Reduce(affine), eachRow(maps, cols, last)...)
		gives(s, of(s, bytes...).Rows(cols).Max(), eachRow(bytes, cols, slices.Max)...)
	}
	keys := make([]uint32, points)
	keys[points-1] = 2
	fails(s, of(s, keys...).Rows(8).Map("t[x]", flow.Vars{"t": []uint32{7, 8}}).Max(), flow.ErrIndex)

	s.needsFloat64()
	doubles := widen(s.uniform(22*6000, -1, 1))
	s.within(collect(s, of(s, doubles...).Rows(22).Variance64()), eachRow(doubles, 22, variance), 1e-13, 0)
}
