package conformance

import (
	"errors"
	"math"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/ml"
	"github.com/millrace-go/millrace/ml/eml"
)

func countValues(row []int32) map[int32]int {
	counts := map[int32]int{}
	for _, x := range row {
		counts[x]++
	}
	return counts
}

// estimates returns the entropy of a row by each estimator.
func estimates(row []int32) (h [4]float64) {
	counts, n := countValues(row), float64(len(row))
	seen, singletons, squares, misfit := float64(len(counts)), 0.0, 0.0, 0.0
	for _, count := range counts {
		p := float64(count) / n
		singletons, squares, misfit = singletons+float64(flag(count == 1)), squares+p*p, misfit+(p-1/seen)*(p-1/seen)
	}
	weight := 1.0
	if misfit > 0 {
		weight = min((1-squares)/((n-1)*misfit), 1)
	}
	for _, count := range counts {
		p := float64(count) / n
		covered, shrunk := p*(1-min(singletons, n-1)/n), weight/seen+(1-weight)*p
		h[ml.PlugIn] -= p * math.Log(p)
		h[ml.ChaoShen] -= covered * math.Log(covered) / (1 - math.Pow(1-covered, n))
		h[ml.Shrinkage] -= shrunk * math.Log(shrunk)
	}
	h[ml.MillerMadow] = h[ml.PlugIn] + (seen-1)/(2*n)
	return h
}

func entropy(s *suite) {
	const cols = 300
	narrowRange, wideRange := whole[int32](s, 7*cols, -100, 100), whole[int32](s, 7*cols, 0, 1<<31)
	for n := range 6 * cols {
		wideRange[n] = int32(math.MinInt32 + 1<<28*int64(s.random.IntN(1+n/cols*3)))
		narrowRange[n] %= int32(1 + n/cols*9)
	}
	for _, values := range [][]int32{narrowRange, wideRange} {
		x := of(s, values...).Rows(cols)
		histograms, err := ml.Histograms(s.Context(), x)
		s.check(err)
		s.equal("histograms", histograms, eachRow(values, cols, countValues))
		for e := range ml.Shrinkage + 1 {
			got, err := ml.Entropy(s.Context(), x, e)
			s.check(err)
			for row, want := range eachRow(values, cols, estimates) {
				s.near("entropy", float32(got[row]), want[e], 3e-5*want[e])
			}
		}
	}
	x := of[int32](s, 5, 5, math.MinInt32, math.MinInt32)
	for want, y := range map[float64][]int32{0: {1, 2, 1, 2}, math.Ln2: {9, 9, -4, -4}} {
		got, err := ml.MutualInformation(s.Context(), x, of(s, y...), ml.PlugIn)
		s.check(err)
		s.near("mutual information", float32(got), want, 1e-6)
	}
	for _, spacing := range []int32{1, 1 << 20} { // in a table of pairs, and by sorting
		xs, noise := whole[int32](s, 2000, -5, 9), whole[int32](s, 2000, 0, 4)
		ys := generate(len(xs), func(i int) int32 { return (xs[i]/2 + noise[i]) * spacing })
		pairs := generate(len(xs), func(i int) int32 { return 100*xs[i] + ys[i]/spacing })
		for e := range ml.Shrinkage + 1 {
			y := of(s, ys...)
			if e == ml.MillerMadow {
				y = y.Filter("true") // of unknown length
			}
			got, err := ml.MutualInformation(s.Context(), flow.From(xs), y, e)
			s.check(err)
			s.near("mutual information", float32(got), estimates(xs)[e]+estimates(ys)[e]-estimates(pairs)[e], 1e-4)
		}
	}
}

func expressionTrees(s *suite) {
	op := func(a, b float64) float64 {
		return math.Exp(min(max(a, -50), 50)) - math.Log(min(max(b, 1e-12), 3.4e38))
	}
	const rows = 1000
	xs, ys := s.uniform(3*rows, -1, 2), s.uniform(rows, 0, 1)
	x := s.floats(xs...).Rows(3)
	tree, err := eml.Parse("eml(x2, eml(eml(0.5, 1), x0))")
	s.check(err)
	want := eachRow(widen(xs), 3, func(row []float64) float64 { return op(row[2], op(op(0.5, 1), row[0])) })
	s.nearAll(tree.Flow(x), want, 1e-5, 1)

	huge := eml.Node(eml.Const(100), eml.One())
	scores, err := eml.MSE(s.Context(), []eml.Tree{huge, tree, eml.Const(nan)}, x, s.floats(ys...))
	s.check(err)
	loss := rowSum(generate(rows, func(i int) float64 { return math.Pow(want[i]-float64(ys[i]), 2) / rows }))
	s.near("loss", float32(scores[1]), loss, 1e-4*loss)
	s.equal("losses that are not finite", []float64{scores[0], scores[2]}, []float64{math.Inf(1), math.Inf(1)})

	before := s.backend.Stats().KernelsCompiled
	fitted, err := tree.WithConstants([]float32{0.25})
	s.check(err)
	collect(s, fitted.Flow(x))
	s.equal("kernels compiled for a new constant", s.backend.Stats().KernelsCompiled, before)
	if _, err := tree.Eval(s.Context(), s.floats(1, 1, 1, nan, 1, 1).Rows(3)); !errors.Is(err, eml.ErrNotFinite) {
		s.Errorf("NaN in the data gives the error %v", err)
	}
}
