package conformance

import (
	"math"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

var rowTests = []test{
	{"RowReductions", rowReductions}, {"RowMaps", rowMaps}, {"RowViews", rowViews}, {"RowOrder", rowOrder},
	{"RowGroups", rowGroups}, {"FarApartColumns", farApartColumns},
	{"MapsOfAnyWidth", mapsOfAnyWidth}, {"NarrowMapsOfAnyWidth", narrowMapsOfAnyWidth},
	{"OnlyElementsFail", onlyElementsFail}, {"KeptScansOfRecords", keptScansOfRecords}, {"ManyRowsFold", manyRowsFold},
}

var shapes = [][2]int{
	{1, 1}, {1, 700}, {700, 1}, {3, 5}, {5001, 4}, {300, 33}, {70, 256}, {130, 1100}, {3, 140001}, {40000, 3},
}

func eachRow[T, R any](values []T, cols int, f func(row []T) R) []R {
	return generate(len(values)/cols, func(i int) R { return f(values[i*cols:][:cols]) })
}

func transposed[T any](values []T, cols int) []T {
	rows := len(values) / cols
	return generate(len(values), func(i int) T { return values[i%rows*cols+i/rows] })
}

// layouts returns a matrix as it lies, and as the transpose of its transpose in memory.
func layouts[T flow.Scalar](s *suite, values []T, cols int) []flow.Rows[T] {
	byColumn := of(s, transposed(values, cols)...).Rows(len(values) / cols)
	return []flow.Rows[T]{of(s, values...).Rows(cols), byColumn.Transpose()}
}

func logSumExp(row []float64) float64 {
	peak, total := slices.Max(row), 0.0
	for _, x := range row {
		total += math.Exp(x - peak)
	}
	return peak + math.Log(total)
}

func rowSum(row []float64) float64 {
	total, _ := sum(row)
	return total
}

func rowReductions(s *suite) {
	for _, shape := range shapes {
		cols := shape[1]
		xs, maps := s.uniform(shape[0]*cols, 100, 110), s.affineMaps(shape[0]*cols)
		for _, r := range layouts(s, xs, cols) {
			s.nearAll(r.Sum(), eachRow(widen(xs), cols, rowSum), 1e-5, 0)
			s.nearAll(r.Variance(), eachRow(widen(xs), cols, variance), 1e-4, 0)
			s.nearAll(r.LogSumExp(), eachRow(widen(xs), cols, logSumExp), 1e-6, 0)
			gives(s, r.ArgMax(), eachRow(xs, cols, func(row []float32) uint32 {
				return uint32(slices.Index(row, slices.Max(row)))
			})...)
		}
		for _, r := range layouts(s, maps, cols) {
			gives(s, r.Reduce(affine), eachRow(maps, cols, func(row []uint32) uint32 {
				return running(row, composed)[cols-1]
			})...)
		}
	}
	r := s.floats(1, 3, nan, 2, -inf, -inf, inf, 0).Rows(2)
	gives(s, r.Min(), 1, nan, -inf, 0)
	gives(s, r.Mean(), 2, nan, -inf, inf)
	gives(s, r.ArgMin(), 0, 0, 0, 1)
	gives(s, r.LogSumExp().Skip(1), nan, -inf, inf)
	gives(s, r.Cols(1, 1).Sum(), 0, 0, 0, 0)
	fails(s, r.Cols(1, 1).Max(), flow.ErrEmpty)
	fails(s, of[int32](s, 1, 2, math.MaxInt32, 1).Rows(2).Sum(), flow.ErrOverflow)
}

func rowMaps(s *suite) {
	for _, shape := range shapes {
		rows, cols := shape[0], shape[1]
		xs := whole[uint32](s, rows*cols, 0, 100)
		perRow, perCol := whole[uint32](s, rows, 0, 100), whole[uint32](s, cols, 0, 100)
		want := generate(len(xs), func(n int) uint32 {
			return 2*xs[n] + perRow[n/cols]*perCol[n%cols] + uint32(n/cols+7*(n%cols))
		})
		both := layouts(s, xs, cols)
		for _, r := range both {
			mapped := r.Map("x + y + u[i] * v[j] + i + 7u * j", flow.Vars{"u": perRow, "v": perCol, "y": both[0]})
			gives(s, mapped.Flat(), want...)
			is(s, mapped.Flat().ArgMax(), slices.Index(want, slices.Max(want)))
			sums := generate(rows, func(i int) uint32 { return xs[i*cols] + xs[i*cols+i%cols] })
			gives(s, r.MapRows("x[0] + x[i % n]", flow.Vars{"n": uint32(cols)}), sums...)
		}
	}
	r := s.floats(3, 4, 6, 8).Rows(2)
	gives(s, flow.MapRowsTo[int32](r, "i32(length(vec2(x[0], x[1])))"), 5, 10)
	gives(s, r.MapRows("t[i] + x[1]", flow.Vars{"t": []float32{10, 20}}), 14, 28)
	gives(s, r.Map("x - m[i]", flow.Vars{"m": r.Mean()}).Flat(), -0.5, 0.5, -1, 1)
	fails(s, r.MapRows("x[2]"), flow.ErrIndex)
	fails(s, r.Map("v[j]", flow.Vars{"v": []float32{1}}), flow.ErrIndex)
	fails(s, r.Map("x + y", flow.Vars{"y": r.Cols(0, 1)}), flow.ErrShape)
}

func rowViews(s *suite) {
	r := s.count(12).Rows(4)
	gives(s, r.Transpose().Flat(), 0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11)
	gives(s, r.Transpose().Flat().Skip(2).Take(8).Filter("x != 5u"), 8, 1, 9, 2, 6, 10, 3)
	gives(s, r.Transpose().Flat().Rows(2).Sum(), 4, 9, 14, 8, 13, 18)
	gives(s, r.Cols(1, 3).Skip(1).Take(5).Flat(), 5, 6, 9, 10)
	gives(s, r.Pick(of[uint32](s, 2, 0, 2)).Cols(0, 2).Flat(), 8, 9, 0, 1, 8, 9)
	gives(s, r.Pick(s.count(3).Filter("x != 1u")).Transpose().Sum(), 8, 10, 12, 14)
	fails(s, r.Pick(of[uint32](s, 3)), flow.ErrIndex)
	fails(s, r.Pick(of[uint32](s, 1<<30)), flow.ErrIndex)
	fails(s, s.count(12).Filter("x > 0u").Rows(4), flow.ErrShape)

	columns := flow.Columns(s.count(3), of[uint32](s, 7, 8, 9), s.count(4).Filter("x > 0u"))
	gives(s, columns.Flat(), 0, 7, 1, 1, 8, 2, 2, 9, 3)
	gives(s, columns.MapRows("x[0] * x[1] + x[2]"), 1, 10, 21)
	gives(s, columns.Sum(), 8, 11, 14)

	held, err := columns.Keep(s.Context())
	s.check(err)
	rows, cols := held.Dims()
	s.equal("the kept shape", []int{rows, cols}, []int{3, 3})
	s.check(held.Close())
}

func rowOrder(s *suite) {
	for _, shape := range shapes {
		cols := shape[1]
		xs := s.tied(shape[0] * cols)
		r := s.floats(xs...).Rows(cols)
		gives(s, r.Sort().Flat(), slices.Concat(eachRow(xs, cols, sorted)...)...)
		for _, k := range []int{1, 3, 300} {
			want := eachRow(xs, cols, func(row []float32) []uint32 { return ranking(row, 1)[:min(k, cols)] })
			_, indices := r.Smallest(k)
			gives(s, indices.Flat(), slices.Concat(want...)...)
		}
		values, _ := r.Largest(2)
		largest := eachRow(xs, cols, func(row []float32) []float32 {
			return picked(row, ranking(row, -1)[:min(2, cols)])
		})
		gives(s, values.Flat(), slices.Concat(largest...)...)
	}
}

func rowGroups(s *suite) {
	for _, shape := range shapes {
		const groups = 7
		rows, cols := shape[0], shape[1]
		xs, keys := whole[float32](s, rows*cols, 0, 50), whole[uint32](s, rows, 0, groups)
		sums := make([]float32, groups*cols)
		for n, x := range xs {
			sums[int(keys[n/cols])*cols+n%cols] += x
		}
		r := s.floats(xs...).Rows(cols)
		gives(s, r.SumBy(of(s, keys...), groups).Flat(), sums...)
		gives(s, r.Map("abs(x)").SumBy(of(s, keys...), groups).Flat(), sums...)
		counts := eachRow(xs, cols, func(row []float32) []uint32 { return binned(row, groups, 5, 40) })
		gives(s, r.Histogram(groups, 5, 40).Flat(), slices.Concat(counts...)...)
	}
	gives(s, of[int32](s, 1, -2, 3, 4, 5, 6).Rows(2).SumBy(of[uint32](s, 1, 0, 1), 3).Flat(), 3, 4, 6, 4, 0, 0)
}

// The elements of one column lie further apart than the smallest binding reaches.
func farApartColumns(s *suite) {
	s.needsTime()
	const rows, cols = 40, 1 << 20
	source := s.count(rows * cols).Map("x % 1000u")
	want := make([]uint32, cols)
	for n := range rows * cols {
		want[n%cols] = max(want[n%cols], uint32(n%1000))
	}
	gives(s, keep(s, source).Rows(cols).Transpose().Max(), want...)
}
