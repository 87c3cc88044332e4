package conformance

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/millrace-go/millrace/conformance/internal/compose"
	"github.com/millrace-go/millrace/flow"
)

var stencilTests = []test{
	{"StencilBorders", stencilBorders}, {"StencilShapes", stencilShapes}, {"StencilOffsets", stencilOffsets},
	{"StencilsAtTheMostShifts", stencilsAtTheMostShifts},
	{"StencilTypes", stencilTypes}, {"StencilFusion", stencilFusion}, {"StencilErrors", stencilErrors},
}

var borders = []flow.Border{flow.Clamp, flow.Wrap, flow.Reflect, flow.Zero}

// stenciled is a stencil in plain Go.
func stenciled[T, U any](xs []T, cols int, b flow.Border, f func(at func(di, dj int) T, i, j int) U) []U {
	return generate(len(xs), func(n int) U {
		i, j := n/cols, n%cols
		return f(func(di, dj int) (neighbour T) {
			row, col := compose.Bordered(b, i+di, len(xs)/cols), compose.Bordered(b, j+dj, cols)
			if min(row, col) >= 0 {
				neighbour = xs[row*cols+col]
			}
			return neighbour
		}, i, j)
	})
}

// The expected values are the patterns in SciPy's manual, of scipy.ndimage.correlate.
func stencilBorders(s *suite) {
	patterns := map[flow.Border][]int32{
		flow.Clamp:   {1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 3, 4, 4, 4, 4, 4, 4, 4, 4, 4},
		flow.Wrap:    {1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 3, 4},
		flow.Reflect: {1, 2, 3, 4, 4, 3, 2, 1, 1, 2, 3, 4, 4, 3, 2, 1, 1, 2, 3, 4},
		flow.Zero:    {0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 0, 0, 0, 0, 0, 0, 0, 0},
	}
	x := of[int32](s, 1, 2, 3, 4)
	for b, pattern := range patterns {
		for d := -8; d <= 8; d++ {
			vars := flow.Vars{"d": d, "e": 0}
			gives(s, x.Rows(4).Stencil("at(e, d)", b, vars).Flat(), pattern[8+d:][:4]...)
			gives(s, x.Rows(1).Stencil("at(d, e)", b, vars).Flat(), pattern[8+d:][:4]...)
		}
	}
}

// weighed returns an expression that tells all of some neighbours apart, and the same in Go.
func weighed(offsets ...[2]int) (string, func(at func(di, dj int) uint32, i, j int) uint32) {
	terms := generate(len(offsets), func(k int) string {
		return fmt.Sprintf("%du * at(%d, %d)", 2*k+1, offsets[k][0], offsets[k][1])
	})
	return strings.Join(terms, " + "), func(at func(di, dj int) uint32, _, _ int) (total uint32) {
		for k, offset := range offsets {
			total += uint32(2*k+1) * at(offset[0], offset[1])
		}
		return total
	}
}

func stencilShapes(s *suite) {
	text, plain := weighed([2]int{-1, -1}, [2]int{0, 2}, [2]int{2, 1}, [2]int{0, 0}, [2]int{1, -2})
	for _, shape := range [][2]int{{1, 1}, {3, 5}, {1, 9001}, {9001, 1}, {5, 2003}, {3001, 3}, {131, 77}, {70, 4100}} {
		xs, cols := whole[uint32](s, shape[0]*shape[1], 0, 1<<32), shape[1]
		for _, b := range borders {
			gives(s, of(s, xs...).Rows(cols).Stencil(text, b).Flat(), stenciled(xs, cols, b, plain)...)
		}
	}
	gives(s, s.count(0).Rows(3).Stencil(text, flow.Wrap).Flat())
	gives(s, s.count(6).Rows(3).Cols(1, 1).Stencil(text, flow.Wrap).Flat())
}

var blur = flow.MustDefine(`
	fn blur(radius: i32) -> u32 {
		var total = 0u;
		for (var di = -radius; di <= radius; di++) {
			for (var dj = -radius; dj <= radius - abs(di); dj++) {
				if di == 1 && dj == 0 { continue; }
				total = 3u * total + at(di, dj);
			}
		}
		return total;
	}`)

func blurred(radius int) func(at func(di, dj int) uint32, i, j int) uint32 {
	return func(at func(di, dj int) uint32, _, _ int) (total uint32) {
		for di := -radius; di <= radius; di++ {
			for dj := -radius; dj <= radius-max(di, -di); dj++ {
				if di != 1 || dj != 0 {
					total = 3*total + at(di, dj)
				}
			}
		}
		return total
	}
}

func stencilOffsets(s *suite) {
	const rows, cols = 150, 61
	xs := whole[uint32](s, rows*cols, 0, 1<<32)
	r := of(s, xs...).Rows(cols)
	for _, b := range borders {
		for _, offsets := range [][][2]int{
			{{20, -30}, {-3, 60}},
			{{rows, -cols}, {-1000, 333}, {math.MaxInt32 - rows, math.MinInt32 + 1}},
		} {
			text, plain := weighed(offsets...)
			gives(s, r.Stencil(text, b).Flat(), stenciled(xs, cols, b, plain)...)
		}
		gives(s, r.Stencil("blur(3)", b, blur).Flat(), stenciled(xs, cols, b, blurred(3))...)
		gives(s, r.Stencil("blur(n)", b, blur, flow.Vars{"n": 2}).Flat(), stenciled(xs, cols, b, blurred(2))...)
		followed := stenciled(xs, cols, b, func(at func(di, dj int) uint32, i, j int) uint32 {
			return at(int(at(0, 1)%400)-200, i-3*j)
		})
		gives(s, r.Stencil("at(i32(at(0, 1) % 400u) - 200, i32(i) - 3 * i32(j))", b).Flat(), followed...)
	}
}

// stencilsAtTheMostShifts has about as many neighbours as can be read as vectors.
func stencilsAtTheMostShifts(s *suite) {
	const rows, cols = 8, 1100
	xs := whole[uint32](s, rows*cols, 0, 1<<20)
	r := of(s, xs...).Rows(cols)
	line := flow.MustDefine(`
		fn line(taps: i32) -> u32 {
			var total = 0u;
			for (var k = 0; k < taps; k++) { total += at(0, k - 256); }
			return total;
		}`)
	for _, taps := range []int{513, 514} {
		want := stenciled(xs, cols, flow.Zero, func(at func(di, dj int) uint32, _, _ int) uint32 {
			return total(generate(taps, func(k int) uint32 { return at(0, k-256) }))
		})
		gives(s, r.Stencil(fmt.Sprintf("line(%d)", taps), flow.Zero, line).Flat(), want...)
	}
	for _, b := range []flow.Border{flow.Clamp, flow.Reflect} {
		text, plain := weighed([2]int{0, 512}, [2]int{1, -7})
		gives(s, r.Stencil(text, b).Flat(), stenciled(xs, cols, b, plain)...)
	}
}

func stencilTypes(s *suite) {
	const rows, cols = 203, 67
	bytes := whole[uint8](s, rows*cols, 0, 256)
	image := of(s, bytes...).Rows(cols)
	gives(s, image.Stencil("(at(0, -1) + at(-1, 0) + at(1, 1)) / 3u", flow.Reflect).Flat(),
		stenciled(bytes, cols, flow.Reflect, func(at func(di, dj int) uint8, _, _ int) uint8 {
			return uint8((int(at(0, -1)) + int(at(-1, 0)) + int(at(1, 1))) / 3)
		})...)
	gives(s, flow.StencilTo[float32](image, "f32(at(0, 1)) - f32(at(0, -1))", flow.Clamp).Flat(),
		stenciled(bytes, cols, flow.Clamp, func(at func(di, dj int) uint8, _, _ int) float32 {
			return float32(at(0, 1)) - float32(at(0, -1))
		})...)
	fails(s, image.Stencil("at(0, 1) + x", flow.Zero), flow.ErrOverflow)

	pixels := generate(rows*cols, func(n int) [3]uint8 { return [3]uint8{bytes[n], uint8(n), uint8(n >> 5)} })
	s.equal("pixels", collect(s, of(s, pixels...).Rows(cols).Stencil("max(at(1, -1), x).zyx", flow.Wrap).Flat()),
		stenciled(pixels, cols, flow.Wrap, func(at func(di, dj int) [3]uint8, _, _ int) [3]uint8 {
			a, x := at(1, -1), at(0, 0)
			return [3]uint8{max(a[2], x[2]), max(a[1], x[1]), max(a[0], x[0])}
		}))
	cells := generate(rows*cols, func(n int) bool { return bytes[n] < 100 })
	s.equal("cells", collect(s, of(s, cells...).Rows(cols).Stencil("at(-1, 1) != x", flow.Zero).Flat()),
		stenciled(cells, cols, flow.Zero, func(at func(di, dj int) bool, _, _ int) bool {
			return at(-1, 1) != at(0, 0)
		}))
	differs(s, whole[int64](s, rows*cols, -1<<40, 1<<40), cols)
	differs(s, whole[int16](s, rows*cols, -9999, 9999), cols)

	// What a shift finds in the next row is not the neighbour, and reaches no result.
	row := slices.Concat([]float32{nan}, slices.Repeat([]float32{1}, cols-2), []float32{inf})
	differs(s, slices.Repeat(row, rows), cols)
	s.needsFloat64()
	differs(s, whole[float64](s, rows*cols, -1<<40, 1<<40), cols)
}

func differs[T flow.Scalar](s *suite, xs []T, cols int) {
	s.Helper()
	want := stenciled(xs, cols, flow.Zero, func(at func(di, dj int) T, _, _ int) T { return at(1, 1) - at(0, -1) })
	gives(s, of(s, xs...).Rows(cols).Stencil("at(1, 1) - at(0, -1)", flow.Zero).Flat(), want...)
}

func stencilFusion(s *suite) {
	const rows, cols = 180, 52
	xs, perCol := whole[uint32](s, rows*cols, 0, 100), whole[uint32](s, cols, 0, 100)
	text, plain := weighed([2]int{-1, 0}, [2]int{0, -1}, [2]int{0, 1}, [2]int{1, 0})
	step := func(r flow.Rows[uint32]) flow.Rows[uint32] { return r.Stencil(text, flow.Reflect) }
	once := stenciled(xs, cols, flow.Reflect, plain)
	twice := stenciled(once, cols, flow.Reflect, plain)
	both := layouts(s, xs, cols)
	for _, r := range both {
		gives(s, step(r).Sum(), eachRow(once, cols, func(row []uint32) uint32 { return uint32(rowSum(widen(row))) })...)
		gives(s, step(r).Transpose().Flat(), transposed(once, cols)...)
		gives(s, step(step(r)).Flat(), twice...)
		gives(s, flow.IterateRows(r, 2, step).Flat(), twice...)
		is(s, step(r).Flat().ArgMax(), slices.Index(once, slices.Max(once)))
		want := stenciled(xs, cols, flow.Wrap, func(at func(di, dj int) uint32, i, j int) uint32 {
			return (at(1, -1)+1)*perCol[j] + at(0, 0) + uint32(i)
		})
		vars := flow.Vars{"v": perCol, "y": both[0]}
		gives(s, r.Map("x + 1u").Stencil("at(1, -1) * v[j] + y + i", flow.Wrap, vars).Flat(), want...)
	}
	gives(s, step(of(s, xs...).Filter("x < 100u").Rows(cols)).Flat(), once...)

	s.equal("the chunks", inChunks(s, step(both[0]).Flat()), once)
}

func stencilErrors(s *suite) {
	r := s.count(12).Rows(4)
	for want, got := range map[string]error{
		"takes 2 argument(s)":              r.Stencil("at(1)", flow.Zero).Err(),
		"i32":                              r.Stencil("at(0.5, 0)", flow.Zero).Err(),
		"call it":                          r.Stencil("at", flow.Zero).Err(),
		"only the expression of a Stencil": r.Map("blur(1)", blur).Err(),
		"Clamp, Wrap, Reflect or Zero":     r.Stencil("x", 4).Err(),
		"Stencil":                          flow.Read[uint32](strings.NewReader("")).Rows(2).Stencil("x", 0).Err(),
	} {
		if got == nil || !strings.Contains(got.Error(), want) {
			s.Errorf("got the error %v, want one with %q", got, want)
		}
	}
	fails(s, r.Stencil("at(0, 1) + v[j]", flow.Wrap, flow.Vars{"v": []uint32{1}}), flow.ErrIndex)
	fails(s, r.Stencil("at(0, 1) + y", flow.Wrap, flow.Vars{"y": r.Cols(0, 1)}), flow.ErrShape)
}
