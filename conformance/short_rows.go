package conformance

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

var shortRowTests = []test{
	{"WeightedSums", weightedSums[float32]}, {"WeightedSums64", weightedSums64},
	{"WeightedSumsKeepApart", weightedSumsKeepApart}, {"FewRowProducts", fewRowProducts},
	{"ShortRows", shortRows}, {"ShortRowWindows", shortRowWindows},
}

func dot[T flow.Scalar](xs, ys []T) (sum T) {
	for k, x := range xs {
		sum += x * ys[k]
	}
	return sum
}

// The widths end short of a vector, at one and past one, and past a chain of chains of them.
func weightedSums[T float32 | float64](s *suite) {
	for _, shape := range [][2]int{{300, 16}, {277, 47}, {35, 1030}, {3, 8197}} {
		rows, cols := shape[0], shape[1]
		xs, v, u := whole[T](s, rows*cols, -9, 10), whole[T](s, cols, -9, 10), whole[T](s, rows, -9, 10)
		x, columns := of(s, xs...).Rows(cols), transposed(xs, cols)
		byRow := x.Map("x * v[j]", flow.Vars{"v": v}).Sum()
		gives(s, byRow, eachRow(xs, cols, func(row []T) T { return dot(row, v) })...)
		gives(s, x.Map("x * x").Sum(), eachRow(xs, cols, func(row []T) T { return dot(row, row) })...)
		byColumn := x.Map("u[i] * x", flow.Vars{"u": u}).Transpose().Sum()
		gives(s, byColumn, eachRow(columns, rows, func(col []T) T { return dot(col, u) })...)
		s.within(widen(collect(s, x.Cols(1, cols).Sum())), eachRow(widen(xs), cols, func(row []float64) float64 {
			return rowSum(row[1:])
		}), 0, 0)
		s.within(widen(collect(s, x.Transpose().Sum())), eachRow(widen(columns), rows, rowSum), 0, 0)
	}
}

func weightedSums64(s *suite) {
	s.needsFloat64()
	weightedSums[float64](s)
}

// Vectors that overlap see some elements twice, which must count once and in their own sums alone.
func weightedSumsKeepApart(s *suite) {
	const rows, cols = 70, 21
	xs := slices.Repeat([]float32{1}, rows*cols)
	xs[3*cols+10], xs[5*cols-1] = inf, nan
	x := s.floats(xs...).Rows(cols)
	s.within(widen(collect(s, x.Sum())), eachRow(widen(xs), cols, rowSum), 0, 0)
	s.within(widen(collect(s, x.Transpose().Sum())), eachRow(widen(transposed(xs, cols)), rows, rowSum), 0, 0)

	const many = 20000
	tenths := s.floats(slices.Repeat([]float32{0.1}, many*cols)...)
	want := slices.Repeat([]float64{many * float64(float32(0.1))}, cols)
	s.nearAll(tenths.Rows(cols).Transpose().Sum(), want, 1e-6, 0)
	s.nearAll(tenths.Rows(many).Sum(), want, 1e-6, 0)
}

func fewRowProducts(s *suite) {
	for _, shape := range [][3]int{{1, 300, 20}, {3, 70, 129}, {5, 33, 4101}} {
		few, many, depth := shape[0], shape[1], shape[2]
		ws, xs := whole[float32](s, few*depth, -9, 10), whole[float32](s, many*depth, -9, 10)
		want := generate(few*many, func(k int) float32 { return dot(ws[k/many*depth:][:depth], xs[k%many*depth:]) })
		w := s.floats(ws...).Rows(depth)
		for _, x := range layouts(s, xs, depth) {
			gives(s, flow.Pairs(w, x, "x * y").Flat(), want...)
			gives(s, flow.Pairs(x, w, "x * y").Flat(), transposed(want, many)...)
		}
	}
	a, b := s.floats(1, 2, 3, 4, 5, 6).Rows(2), s.floats(10, 20).Rows(2)
	const term = "x * y + f32(100u * i + 1000u * j + k)"
	gives(s, flow.Pairs(a, b, term).Flat(), 51, 311, 571)
	gives(s, flow.Pairs(b, a, term).Flat(), 51, 2111, 4171)
}

func shortRows(s *suite) {
	const rows = 149
	for _, cols := range []int{17, 150} {
		s.part(fmt.Sprint(cols), func(s *suite) {
			xs, gains := whole[uint8](s, rows*cols, 0, 100), whole[uint8](s, cols, 0, 3)
			x, columns := of(s, xs...).Rows(cols), transposed(xs, cols)
			firstPeak := func(row []uint8) uint32 { return uint32(slices.Index(row, slices.Max(row))) }
			gives(s, x.Max(), eachRow(xs, cols, slices.Max)...)
			gives(s, x.ArgMax(), eachRow(xs, cols, firstPeak)...)
			gives(s, x.Transpose().ArgMax(), eachRow(columns, rows, firstPeak)...)
			s.nearAll(x.Transpose().Variance(), eachRow(widen(columns), rows, variance), 1e-4, 0)

			want := generate(rows*cols, func(k int) uint8 { return xs[k]*gains[k%cols] + uint8(k/cols%7+k%cols%5) })
			gives(s, x.Map("x * g[j] + i % 7u + j % 5u", flow.Vars{"g": gains}).Flat(), want...)

			// The rows of a part lie far apart, and its last ends where the data does.
			wide := whole[uint8](s, rows*1000, 0, 256)
			peaks := eachRow(wide, 1000, func(row []uint8) uint8 { return slices.Max(row[1000-cols:]) })
			gives(s, of(s, wide...).Rows(1000).Cols(1000-cols, 1000).Max(), peaks...)
		})
	}
}

func shortRowWindows(s *suite) {
	const rows, cols = 203, 150
	xs := s.uniform(rows*cols, -1, 1)
	results := func(s *suite) (all []float64) {
		x := s.floats(xs...).Rows(cols)
		for _, f := range []flow.Flow[float32]{x.Sum(), x.Variance(), x.Transpose().Sum(), x.Transpose().Variance()} {
			all = append(all, widen(collect(s, f))...)
		}
		return all
	}
	s.within(results(s.inWindows(1<<12)), results(s), 0, 0)
}
