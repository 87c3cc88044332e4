package conformance

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/internal/dataset"
	"github.com/millrace-go/millrace/ml"
)

var learningTests = []test{
	{"Matrices", matrices}, {"KMeans", kMeans}, {"Digits", digits}, {"Iris", iris},
	{"KMeansCountsIterations", kMeansCountsIterations}, {"KMeansSeedsEachBlob", kMeansSeedsEachBlob},
	{"NeighboursOfAStream", neighboursOfAStream},
	{"Entropy", entropy}, {"ExpressionTrees", expressionTrees},
	{"Populations", populations}, {"TreeShapes", treeShapes}, {"PopulationsOnMuchData", populationsOnMuchData},
	{"PopulationsCompileNothing", populationsCompileNothing},
}

func matrices(s *suite) {
	gives(s, ml.MatMul(s.floats(1, 2, 3, 4, 5, 6).Rows(3), s.floats(1, 0, 0, 1, 2, 2).Rows(2)).Flat(), 7, 8, 16, 17)
	fails(s, ml.MatMul(s.floats(1, 2).Rows(2), s.floats(1, 2).Rows(2)), flow.ErrShape)

	const rows, cols = 5001, 3
	xs := s.uniform(rows*cols, 1e6, 1e6+2)
	columns := transposed(widen(xs), cols)
	for column := range slices.Chunk(columns, rows) {
		mean := rowSum(column) / rows
		for i := range column {
			column[i] -= mean
		}
	}
	covariances := paired(columns, columns, rows, func(x, y float64) float64 { return x * y / (rows - 1) })
	s.nearAll(ml.Covariance(s.floats(xs...).Rows(cols)).Flat(), covariances, 1e-4, 0.1)

	line := s.floats(0, 1, 3, 10).Rows(1)
	gives(s, ml.OutlierScore(line, 2), 2, 1.5, 2.5, 8)
	bell := func(z float64) float64 { return math.Exp(-z*z/8) / (2 * math.Sqrt(2*math.Pi)) }
	density := (bell(1) + bell(0) + bell(2) + bell(9)) / 4
	s.nearAll(ml.KernelDensity(s.floats(1).Rows(1), line, 2), []float64{density}, 1e-5, 0)
	s.nearAll(ml.LogKernelDensity(s.floats(110).Rows(1), line, 2), []float64{-1250 + math.Log(bell(0)/4)}, 1e-5, 0)

	dependent := flow.Columns(s.floats(1, 2, 4, 9), s.floats(0.3, 0.6, 1.2, 2.7))
	if _, err := ml.Mahalanobis(s.Context(), dependent, dependent); !errors.Is(err, ml.ErrSingular) {
		s.Errorf("dependent columns give the error %v", err)
	}
}

func (s *suite) cluster(x ml.M, o ml.KMeansOptions) *ml.KMeansModel {
	s.Helper()
	model, err := ml.KMeans(s.Context(), x, o)
	s.check(err)
	return model
}

func kMeans(s *suite) {
	model := s.cluster(s.floats(0, 1, 10, 11).Rows(1), ml.KMeansOptions{K: 3, Init: []float32{0, 10, 1000}})
	s.equal("after refilling", []float64{model.Inertia, float64(model.InUse)}, []float64{0.5, 3})
	model = s.cluster(s.floats(2, 2, 2, 7, 7, 7).Rows(1), ml.KMeansOptions{K: 3})
	outcome := []any{model.Inertia, model.InUse, model.Converged, model.Iterations}
	s.equal("with two distinct points", outcome, []any{0.0, 2, true, 1})

	const blobs = 5
	xs := s.uniform(2*3000, -1, 1)
	for n := range xs {
		xs[n] += float32(n / 2 % blobs * 20)
	}
	x, calls := s.floats(xs...).Rows(2), 0
	model = s.cluster(x, ml.KMeansOptions{K: blobs, Seed: 7, Tol: 1e-4, Progress: func(ml.Progress) { calls++ }})
	s.equal("sizes", model.Sizes, slices.Repeat([]int{600}, blobs))
	s.equal("calls of Progress", calls, model.Iterations)
	s.equal("a second run", s.cluster(x, ml.KMeansOptions{K: blobs, Seed: 7, Tol: 1e-4}), model)
	gives(s, model.Assign(x), model.Labels...)

	ctx, cancel := context.WithCancel(s.Context())
	defer cancel()
	cancelling := ml.KMeansOptions{K: 9, Progress: func(ml.Progress) { cancel() }}
	if _, err := ml.KMeans(ctx, x, cancelling); !errors.Is(err, context.Canceled) {
		s.Errorf("cancelling gives the error %v", err)
	}
	for _, bad := range [][]float32{{1, nan, 3}, {1, inf, 3}, {1}} {
		if _, err := ml.KMeans(s.Context(), s.floats(bad...).Rows(1), ml.KMeansOptions{K: 2}); err == nil {
			s.Errorf("%v was clustered", bad)
		}
	}
}

func asIntegers(x flow.Flow[float32]) flow.Flow[int32] { return flow.MapTo[int32](x, "i32(x)") }

func digits(s *suite) {
	data := dataset.Digits(s)
	x := s.floats(data.Values...).Rows(data.Cols)
	is(s, x.Flat().Sum(), 561718)
	is(s, x.Flat().Map("x * x").Sum(), 6907012)
	is(s, flow.Sum64(asIntegers(ml.MatMul(x, x.Transpose()).Flat())), 8532074612)
	is(s, flow.Sum64(asIntegers(ml.SqDist(x, x).Flat())), 7759651904)
	is(s, ml.SqDist(x, x).Flat().Max(), 5935)
	gaps, rows := ml.Nearest(x, x, 5)
	gives(s, rows.Take(1).Flat(), 0, 877, 1365, 1541, 1167)
	gives(s, gaps.Take(1).Flat(), 0, 120, 164, 172, 176)
	nearestOther := ml.SqDist(x, x).Map("select(x, 1e9, i == j)").ArgMin()
	is(s, nearestOther.Filter("label[x] == label[i]", flow.Vars{"label": data.Labels}).Count(), 1776)

	model := s.cluster(x, ml.KMeansOptions{K: 10, Init: data.Values[:10*data.Cols]})
	s.near("inertia", float32(model.Inertia), 1167859.384, 2)
	s.equal("sizes", model.Sizes, []int{179, 120, 89, 178, 163, 370, 181, 199, 164, 154})
	if best := s.cluster(x, ml.KMeansOptions{K: 10, Restarts: 10}); best.Inertia > 1166400 {
		s.Errorf("the best of 10 starts has the inertia %v", best.Inertia)
	}

	entropies, err := ml.Entropy(s.Context(), asIntegers(x.Flat()).Rows(data.Cols), ml.PlugIn)
	s.check(err)
	s.near("the first entropy", float32(entropies[0]), 2.1064024, 1e-5)
	s.near("the mean entropy", float32(rowSum(entropies)/1797), 1.9142710, 1e-5)
	pixel := asIntegers(x.Cols(21, 22).Flat())
	labels := asIntegers(s.floats(data.Labels...))
	information, err := ml.MutualInformation(s.Context(), pixel, labels, ml.PlugIn)
	s.check(err)
	s.near("the mutual information", float32(information), 0.4633502, 1e-5)
}

func iris(s *suite) {
	data := dataset.Iris(s)
	x := s.floats(data.Values...).Rows(data.Cols)
	starts := slices.Concat(data.Values[:4], data.Values[200:204], data.Values[400:404])
	model := s.cluster(x, ml.KMeansOptions{K: 3, Init: starts})
	s.near("inertia", float32(model.Inertia), 78.85144, 1e-3)
	s.equal("sizes", model.Sizes, []int{50, 62, 38})
	s.nearAll(ml.Covariance(x).Take(1).Flat(), []float64{0.68569349, -0.04243402, 1.27431542, 0.51627068}, 1e-5, 0.1)
	distances, err := ml.Mahalanobis(s.Context(), x, x)
	s.check(err)
	s.nearAll(distances.Take(1), []float64{1.4609818}, 1e-4, 0)
	s.near("the largest distance", get(s, distances.Max()), 3.6195432, 4e-4)
	is(s, distances.ArgMax(), 131)
}
