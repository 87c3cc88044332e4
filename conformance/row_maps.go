package conformance

import (
	"fmt"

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
