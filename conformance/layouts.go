package conformance

import (
	"regexp"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

var layoutTests = []test{{"StoredTransposes", storedTransposes}, {"ConcatIsNotCopied", concatIsNotCopied}}

func storedTransposes(s *suite) {
	for _, shape := range [][2]int{{2, 3}, {3, 2500}, {2500, 3}, {16, 700}, {700, 16}, {300, 517}} {
		rows, cols := shape[0], shape[1]
		xs, ys := whole[uint32](s, rows*cols, 0, 100), whole[uint32](s, rows*cols, 0, 100)
		flipped, want := of(s, xs...).Rows(cols).Transpose(), transposed(xs, cols)
		gives(s, flipped.Flat(), want...)
		gives(s, flipped.Map("x + 100u * y + j", flow.Vars{"y": of(s, ys...).Rows(rows)}).Flat(),
			generate(len(xs), func(n int) uint32 { return want[n] + 100*ys[n] + uint32(n%rows) })...)
		gives(s, flipped.Map("t[x]", flow.Vars{"t": s.count(100)}).Flat(), want...)

		if rows == 3 {
			x := s.floats(s.uniform(cols, 0, 1)...)
			columns := []flow.Flow[float32]{x, x.Map("-x"), x.Sort()}
			stacked := collect(s, columns[0].Concat(columns[1:]...))
			gives(s, flow.Columns(columns...).Flat(), transposed(stacked, cols)...)
		}
		transposes(s, whole[uint8](s, rows*cols, 0, 256), cols)
		transposes(s, whole[int64](s, rows*cols, -1<<60, 1<<60), cols)
		transposes(s, generate(rows*cols, func(n int) [3]uint32 { return [3]uint32{xs[n], ys[n], uint32(n)} }), cols)
		if s.backend.Limits().Float64 {
			transposes(s, whole[float64](s, rows*cols, -1<<50, 1<<50), cols)
		}
	}
}

func transposes[T comparable](s *suite, xs []T, cols int) {
	s.Helper()
	if got := collect(s, of(s, xs...).Rows(cols).Transpose().Flat()); !slices.Equal(got, transposed(xs, cols)) {
		s.Errorf("the transpose of %d × %d elements of %T is wrong", len(xs)/cols, cols, xs[0])
	}
}

var longCopy = regexp.MustCompile(`store over \d{5,};.*its layout`)

func concatIsNotCopied(s *suite) {
	const n, cols, groups = 270_000, 50, 100
	xs := whole[uint32](s, n, 0, groups)
	xs[40_000], xs[n-1] = groups-1, groups-1
	joined := func(seams ...int) flow.Flow[uint32] {
		return of(s, xs[:seams[0]]...).Concat(of(s, xs[seams[0]:seams[1]]...), of(s, xs[seams[1]:]...)).Map("x % 100u")
	}
	inPlace := func(f flow.Flow[uint32], want []uint32) {
		s.Helper()
		if gives(s, f, want...); longCopy.MatchString(f.Explain()) {
			s.Errorf("the parts are copied:\n%.1500s", f.Explain())
		}
	}
	counts := make([]uint32, groups)
	for _, x := range xs {
		counts[x]++
	}
	ragged, even := joined(30_001, 30_003), joined(30_000, 70_000)
	inPlace(ragged, xs)
	inPlace(flow.Bincount(ragged, groups), counts)
	_, largest := ragged.Largest(5)
	inPlace(largest, ranking(generate(n, func(i int) float32 { return float32(xs[i]) }), -1)[:5])

	rowSums, columnSums := eachRow(xs, cols, total), eachRow(transposed(xs, cols), n/cols, total)
	inPlace(even.Rows(cols).Sum(), rowSums)
	inPlace(even.Rows(cols).Transpose().Sum(), columnSums)
	gives(s, ragged.Rows(cols).Sum(), rowSums...)
	gives(s, ragged.Rows(cols).Transpose().Sum(), columnSums...)
	first := func(column []uint32) uint32 { return uint32(slices.Index(column, slices.Max(column))) }
	gives(s, ragged.Rows(cols).Transpose().ArgMax(), eachRow(transposed(xs, cols), n/cols, first)...)
	_, least := even.Rows(cols).Transpose().Smallest(2)
	gives(s, least.Flat(), slices.Concat(eachRow(transposed(xs, cols), n/cols, func(column []uint32) []uint32 {
		return ranking(generate(len(column), func(i int) float32 { return float32(column[i]) }), 1)[:2]
	})...)...)
}
