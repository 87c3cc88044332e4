package conformance

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/millrace-go/millrace/flow"
)

var stageTests = []test{
	{"StagesNormalise", stagesNormalise}, {"StagesAcrossRows", stagesAcrossRows},
	{"StagesOfAnyType", stagesOfAnyType}, {"StagesInFloat64", stagesInFloat64},
	{"StagesGiveWhatTheyHold", stagesGiveWhatTheyHold}, {"StagesReadOtherRows", stagesReadOtherRows},
	{"StageFaults", stageFaults}, {"StagesReadOnce", stagesReadOnce}, {"StageWindows", stageWindows},
}

// stagedShapes have rows for one thread, a subgroup, a workgroup and more, and rows too wide to hold.
var stagedShapes = [][2]int{{3, 2}, {1001, 7}, {530, 40}, {301, 130}, {70, 1100}, {65, 5004}, {2, 140001}}

func eachStagedShape(s *suite, test func(s *suite, rows, cols int)) {
	for _, shape := range stagedShapes {
		s.part(fmt.Sprint(shape[0], "x", shape[1]), func(s *suite) { test(s, shape[0], shape[1]) })
	}
}

// withRows maps each element, with a result for its row.
func withRows[T, R, U any](values []T, cols int, ofRow func(row []T) R, f func(x T, r R, j int) U) []U {
	results := eachRow(values, cols, ofRow)
	return generate(len(values), func(k int) U { return f(values[k], results[k/cols], k%cols) })
}

func layerNorm(x flow.Rows[float32], gain flow.Flow[float32]) flow.Rows[float32] {
	scale := x.Variance().Map("inverseSqrt(x + 0.001)")
	return x.Map("(x - mean[i]) * scale[i] * gain[j]", flow.Vars{"mean": x.Mean(), "scale": scale, "gain": gain})
}

func plainLayerNorm(xs, gain []float64) []float64 {
	moments := func(row []float64) [2]float64 { return [2]float64{rowSum(row) / float64(len(row)), variance(row)} }
	return withRows(xs, len(gain), moments, func(x float64, m [2]float64, j int) float64 {
		return (x - m[0]) / math.Sqrt(m[1]+0.001) * gain[j]
	})
}

func plainSoftmax(xs []float64, cols int) []float64 {
	return withRows(xs, cols, logSumExp, func(x, total float64, _ int) float64 { return math.Exp(x - total) })
}

func stagesNormalise(s *suite) {
	eachStagedShape(s, func(s *suite, rows, cols int) {
		xs, gain := s.uniform(rows*cols, -4, 4), s.uniform(cols, 1, 2)
		x := s.floats(xs...).Rows(cols)
		s.nearAll(x.Softmax().Flat(), plainSoftmax(widen(xs), cols), 2e-5, 0)
		s.nearAll(layerNorm(x, s.floats(gain...)).Flat(), plainLayerNorm(widen(xs), widen(gain)), 1e-4, 1)
	})
	// The rows of a view lie apart, and start anywhere.
	const cols = 50
	xs := s.uniform(300*cols, -4, 4)
	part := slices.Concat(eachRow(widen(xs), cols, func(row []float64) []float64 { return row[3:39] })[1:]...)
	s.nearAll(s.floats(xs...).Rows(cols).Skip(1).Cols(3, 39).Softmax().Flat(), plainSoftmax(part, 36), 2e-5, 0)
}

// gradient returns that of a linear regression, and the residuals.
func gradient(x flow.Rows[float32], w, y flow.Flow[float32]) (slopes, residuals flow.Flow[float32]) {
	residuals = x.Map("x * w[j]", flow.Vars{"w": w}).Sum().Map("x - y", flow.Vars{"y": y})
	return x.Map("x * r[i]", flow.Vars{"r": residuals}).Transpose().Sum(), residuals
}

func stagesAcrossRows(s *suite) {
	check := func(s *suite, rows, cols int) {
		// Small integers make every sum exact.
		xs, w, y := whole[float32](s, rows*cols, -2, 3), whole[float32](s, cols, -1, 2), whole[float32](s, rows, 0, 5)
		wantSlopes, wantLoss := make([]float32, cols), 0.0
		for i, row := range slices.Collect(slices.Chunk(xs, cols)) {
			residual := -y[i]
			for j, x := range row {
				residual += x * w[j]
			}
			for j, x := range row {
				wantSlopes[j] += x * residual
			}
			wantLoss += float64(residual * residual)
		}
		slopes, residuals := gradient(s.floats(xs...).Rows(cols), s.floats(w...), s.floats(y...))
		var got []float32
		var loss float32
		s.check(flow.Run(s.Context(), slopes.To(&got), residuals.Map("x * x").Sum().To(&loss)))
		s.within(widen(got), widen(wantSlopes), 0, 0)
		s.near("the loss", loss, wantLoss, 1e-6*wantLoss)
	}
	eachStagedShape(s, check)
	check(s, 40001, 20)

	// A state of several values, which knows its row.
	const rows, cols = 900, 24
	xs := whole[int32](s, rows*cols, 0, 1000)
	x := of(s, xs...).Rows(cols)
	above := withRows(xs, cols, slices.Min, func(x, least int32, _ int) int32 { return x - least })
	first := func(col []int32) uint32 { return uint32(slices.Index(col, slices.Max(col))) }
	got := x.Map("x - least[i]", flow.Vars{"least": x.Min()}).Transpose().ArgMax()
	gives(s, got, eachRow(transposed(above, cols), rows, first)...)
}

func stagesOfAnyType(s *suite) {
	for _, cols := range []int{6, 36, 1100} {
		maps := s.affineMaps(70 * cols)
		x := of(s, maps...).Rows(cols)
		inOrder := func(row []uint32) uint32 { return running(row, composed)[cols-1] }
		want := withRows(maps, cols, inOrder, func(x, all uint32, j int) uint32 { return x ^ all + uint32(j) })
		gives(s, x.Map("(x ^ all[i]) + j", flow.Vars{"all": x.Reduce(affine)}).Flat(), want...)

		bytes := whole[uint8](s, 70*cols, 9, 256)
		b := of(s, bytes...).Rows(cols)
		lowered := withRows(bytes, cols, slices.Min, func(x, least uint8, _ int) uint8 { return x - least })
		gives(s, b.Map("x - least[i]", flow.Vars{"least": b.Min()}).Flat(), lowered...)

		longs := whole[int64](s, 70*cols, -1<<40, 1<<40)
		l := of(s, longs...).Rows(cols)
		below := withRows(longs, cols, slices.Max, func(x, most int64, _ int) int64 { return most - x })
		gives(s, l.Map("most[i] - x", flow.Vars{"most": l.Max()}).Flat(), below...)
	}
}

func stagesInFloat64(s *suite) {
	s.needsFloat64()
	for _, cols := range []int{5, 300} {
		xs := widen(s.uniform(90*cols, -4, 4))
		x := of(s, xs...).Rows(cols)
		s.within(collect(s, x.Softmax().Flat()), plainSoftmax(xs, cols), 1e-13, 0)

		centred := x.Map("x - mean[i]", flow.Vars{"mean": x.Mean64()})
		want := withRows(xs, cols, rowSum, func(x, total float64, _ int) float64 { return x - total/float64(cols) })
		s.within(collect(s, centred.Transpose().Sum()), eachRow(transposed(want, cols), 90, rowSum), 1e-14, 360)
	}
}

func stagesGiveWhatTheyHold(s *suite) {
	const rows, cols = 333, 20
	xs := whole[uint32](s, rows*cols, 0, 1000)
	x := of(s, xs...).Rows(cols)
	peaks := x.Max()
	doubled := peaks.Map("2u * x")
	gaps := x.Map("top[i] - x", flow.Vars{"top": doubled})
	var gotPeaks, gotDoubled, gotGaps, gotWidest []uint32
	s.check(flow.Run(s.Context(),
		peaks.To(&gotPeaks), doubled.To(&gotDoubled), gaps.To(&gotGaps), gaps.Max().To(&gotWidest)))

	want := withRows(xs, cols, slices.Max, func(x, peak uint32, _ int) uint32 { return 2*peak - x })
	s.equal("peaks", gotPeaks, eachRow(xs, cols, slices.Max))
	s.equal("doubled peaks", gotDoubled, eachRow(xs, cols, func(row []uint32) uint32 { return 2 * slices.Max(row) }))
	s.equal("gaps", gotGaps, want)
	s.equal("widest gaps", gotWidest, eachRow(want, cols, slices.Max))
}

// In a square matrix, the result for a column or for another row could be taken for the row's own.
func stagesReadOtherRows(s *suite) {
	const n = 70
	xs := whole[int32](s, n*n, 0, 1000)
	x, peaks := of(s, xs...).Rows(n), eachRow(xs, n, slices.Max)
	for expr, peak := range map[string]func(i, j int) int32{
		"peak[j]":                  func(_, j int) int32 { return peaks[j] },
		"peak[i] - peak[j]":        func(i, j int) int32 { return peaks[i] - peaks[j] },
		"peak[i] - peak[69u - i]":  func(i, _ int) int32 { return peaks[i] - peaks[n-1-i] },
		"peak[i] - peak[0] - most": func(i, _ int) int32 { return peaks[i] - peaks[0] - slices.Max(peaks) },
	} {
		got := x.Map("x + "+expr, flow.Vars{"peak": x.Max(), "most": x.Max().Max()})
		gives(s, got.Flat(), generate(n*n, func(k int) int32 { return xs[k] + peak(k/n, k%n) })...)
	}
	rotated := x.Max().Skip(1).Concat(x.Max().Take(1))
	got := x.Map("x - next[i]", flow.Vars{"next": rotated})
	gives(s, got.Flat(), generate(n*n, func(k int) int32 { return xs[k] - peaks[(k/n+1)%n] })...)
}

func stageFaults(s *suite) {
	const rows, cols = 301, 18
	xs, table := make([]uint32, rows*cols), []uint32{5}
	looked := func(x flow.Rows[uint32], expr string) flow.Rows[uint32] { return x.Map(expr, flow.Vars{"t": table}) }
	for _, bad := range []uint32{0, 1} {
		xs[len(xs)-1] = bad
		x := of(s, xs...).Rows(cols)
		for _, r := range []flow.Rows[uint32]{
			x.Map("x + r[i]", flow.Vars{"r": looked(x, "t[x]").Max()}),
			x.Map("x + r[i]", flow.Vars{"r": x.Max().Map("t[x]", flow.Vars{"t": table})}),
			looked(x.Map("r[i] - x", flow.Vars{"r": x.Max()}), "t[x]"),
		} {
			if bad == 0 {
				gives(s, r.Flat(), slices.Repeat(table, len(xs))...)
			} else {
				fails(s, r, flow.ErrIndex)
			}
		}
	}
}

func stagesReadOnce(s *suite) {
	const rows, cols = 5000, 64
	x := s.floats(make([]float32, rows*cols)...).Rows(cols)
	w, y := s.floats(make([]float32, cols)...), s.floats(make([]float32, rows)...)
	slopes, _ := gradient(x, w, y)
	misses := flow.Pairs(x, w.Rows(cols), "x * y").Flat().Map("x - y", flow.Vars{"y": y})
	for name, f := range map[string]flow.Flow[float32]{
		"a gradient of products": flow.Pairs(x.Transpose(), misses.Rows(rows), "x * y").Flat(),

		"softmax": x.Softmax().Flat(), "log-softmax": x.LogSoftmax().Flat(), "a gradient": slopes,
		"layer norm": layerNorm(x, w).Flat(),
		"layer norm with a gain that is computed": layerNorm(x, w.Map("x + 1")).Flat(),
	} {
		text := f.Explain()
		s.equal(name+": passes over the matrix", strings.Count(text, "5000 × 64")+strings.Count(text, "64 × 5000"), 1)
	}
}

func stageWindows(s *suite) {
	for _, cols := range []int{9, 100, 700} {
		rows := 300007 / cols
		xs, ws, ys := s.uniform(rows*cols, -1, 1), s.uniform(cols, -1, 1), s.uniform(rows, -1, 1)
		results := func(s *suite) []float64 {
			x := s.floats(xs...).Rows(cols)
			slopes, _ := gradient(x, flow.From(ws), flow.From(ys))
			return widen(slices.Concat(collect(s, slopes), collect(s, layerNorm(x, flow.From(ws)).Flat())))
		}
		s.within(results(s.inWindows(1<<19)), results(s), 0, 0)
	}
}
