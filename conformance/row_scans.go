package conformance

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

var rowScanTests = []test{
	{"RowScanShapes", rowScanShapes}, {"RowScanTypes", rowScanTypes}, {"RowScanInputs", rowScanInputs},
}

func runningInRows[T any](values []T, cols int, op func(a, b T) T) []T {
	return slices.Concat(eachRow(values, cols, func(row []T) []T { return running(row, op) })...)
}

// rowScanShapes has an op that does not commute.
func rowScanShapes(s *suite) {
	shapes := [][2]int{{0, 4}, {1, 700}, {700, 1}, {5001, 3}, {300, 33}, {131, 100}, {77, 256}, {30, 1100}, {5, 3000}}
	shapes = append(shapes, [2]int{3, 70_001})
	for _, shape := range shapes {
		cols := shape[1]
		maps := s.affineMaps(shape[0] * cols)
		got := collect(s, of(s, maps...).Rows(cols).Scan(affine).Flat())
		same(s, fmt.Sprint(shape), got, runningInRows(maps, cols, composed))
	}
	for _, cols := range []int{2, 3, 100} {
		const rows = 20_001
		xs := whole[uint32](s, rows*cols, 0, 9)
		got := collect(s, of(s, xs...).Rows(cols).Transpose().Scan("a + b").Flat())
		same(s, fmt.Sprint("down ", cols, " columns"), got, runningInRows(transposed(xs, cols), rows, add))
	}
	gives(s, s.count(6).Rows(3).Cols(1, 1).Scan("a + b").Flat())
}

func rowScanTypes(s *suite) {
	for _, cols := range []int{7, 301} {
		rowScansOfWidth(s, cols)
	}
	gives(s, of[uint8](s, 200, 55, 200, 55).Rows(2).Scan("a + b").Flat(), 200, 255, 200, 255)
	fails(s, of[uint8](s, 200, 55, 200, 56).Rows(2).Scan("a + b"), flow.ErrOverflow)
}

func rowScansOfWidth(s *suite, cols int) {
	rows := 2709 / cols
	// What is special in one row must not reach the next.
	xs := withRare(s, s.uniform(rows*cols, 0, 1), nan, inf, 1e30)
	sums := runningInRows(widen(xs), cols, func(a, b float64) float64 { return a + b })
	s.nearAll(s.floats(xs...).Rows(cols).Scan("a + b").Flat(), sums, 1e-5, 0)
	if s.backend.Limits().Float64 {
		s.within(collect(s, of(s, widen(xs)...).Rows(cols).Scan("a + b").Flat()), sums, 1e-14, 0)
	}

	trades := s.trades(rows * cols)
	dearest := runningInRows(trades, cols, func(a, b trade) trade { return []trade{a, b}[flag(b.Price > a.Price)] })
	same(s, "records", collect(s, of(s, trades...).Rows(cols).Scan("select(a, b, b.Price > a.Price)").Flat()), dearest)
}

func rowScanInputs(s *suite) {
	const rows, cols = 2001, 7
	xs := whole[uint32](s, rows*cols, 0, 1000)
	m, want := of(s, xs...).Rows(cols), runningInRows(xs, cols, add)
	gives(s, streamOf(s, xs, 1000).Rows(cols).Scan("a + b").Flat(), want...)
	same(s, "chunks", inChunks(s, m.Scan("a + b").Flat()), want)
	gives(s, m.Scan("a + b").Sum(), eachRow(want, cols, total)...)

	// Down the columns too, which gives a table of summed areas.
	gives(s, m.Scan("a + b").Transpose().Scan("a + b").Flat(), runningInRows(transposed(want, cols), rows, add)...)
	gives(s, s.count(4).Windows(3).Scan("a + b + k", flow.Vars{"k": 10}).Flat(), 0, 11, 23, 1, 13, 26)
	fails(s, m.Scan("a - b"), flow.ErrNotAssociative)
	complains(s, "a bad op", m.Scan("a + j").Collect, "j")
}
