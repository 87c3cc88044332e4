package conformance

import (
	"math"
	"math/big"
	"slices"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/ml"
)

// Each of these fails if any step of package ml rounds to float32, or keeps to its range.
var learning64Tests = []test{
	{"Matrices64", matrices64}, {"Covariance64", covariance64}, {"Mahalanobis64", mahalanobis64},
	{"Neighbours64", neighbours64}, {"Density64", density64}, {"KMeans64", kMeans64},
	{"NamedFloatsInML", namedFloatsInML},
}

// exponents64 scale data so that its squares fit a float64, underflow and overflow.
var exponents64 = []int{0, -950, -520, -200, 200, 520, 950}

func (s *suite) normal64(n int) []float64 {
	return generate(n, func(int) float64 { return s.random.NormFloat64() })
}

func scaled64(xs []float64, exponent int) []float64 {
	return generate(len(xs), func(i int) float64 { return math.Ldexp(xs[i], exponent) })
}

func mixed64(xs []float64, factor float64, ys []float64) []float64 {
	return generate(len(xs), func(i int) float64 { return xs[i] + factor*ys[i] })
}

func plus64(xs []float64, offset float64) []float64 {
	return generate(len(xs), func(i int) float64 { return xs[i] + offset })
}

func (s *suite) sideBySide64(columns ...[]float64) flow.Rows[float64] {
	return of(s, transposed(slices.Concat(columns...), len(columns[0]))...).Rows(len(columns))
}

// longVector has several times the digits of a float64, and no limit on its exponents.
type longVector []*big.Float

func longFloat(x float64) *big.Float { return big.NewFloat(x).SetPrec(256) }

func longVectorOf(xs []float64) longVector {
	return generate(len(xs), func(i int) *big.Float { return longFloat(xs[i]) })
}

func (v longVector) dot(w longVector) *big.Float {
	total := longFloat(0)
	for i, x := range v {
		total.Add(total, new(big.Float).Mul(x, w[i]))
	}
	return total
}

// without returns the part of v that is at right angles to w.
func (v longVector) without(w longVector) longVector {
	along := new(big.Float).Quo(v.dot(w), w.dot(w))
	return generate(len(v), func(i int) *big.Float { return new(big.Float).Sub(v[i], new(big.Float).Mul(along, w[i])) })
}

func centredLong(xs []float64) longVector {
	return longVectorOf(xs).without(longVectorOf(slices.Repeat([]float64{1}, len(xs))))
}

func quotientOf(a, b *big.Float) float64 {
	x, _ := new(big.Float).Quo(a, b).Float64()
	return x
}

func matrices64(s *suite) {
	s.needsFloat64()
	const depth = 70
	a, b := s.normal64(37*depth), s.normal64(45*depth)
	product := ml.MatMul(of(s, a...).Rows(depth), of(s, transposed(b, depth)...).Rows(45))
	s.within(collect(s, product.Flat()), paired(a, b, depth, func(x, y float64) float64 { return x * y }), 1e-15, depth)

	a, b = plus64(a, 1e12), plus64(b, 1e12)
	squares := ml.SqDist(of(s, a...).Rows(depth), of(s, b...).Rows(depth))
	want := paired(a, b, depth, func(x, y float64) float64 { return (x - y) * (x - y) })
	s.within(collect(s, squares.Flat()), want, 1e-14, 0)
}

func covariance64(s *suite) {
	s.needsFloat64()
	const n = 1001
	a := s.normal64(n)
	b := plus64(mixed64(a, 0.5, s.normal64(n)), 1e13)
	for _, exponent := range exponents64 {
		columns := [][]float64{scaled64(a, exponent), scaled64(b, -exponent)}
		want := generate(4, func(k int) float64 {
			return quotientOf(centredLong(columns[k/2]).dot(centredLong(columns[k%2])), longFloat(n-1))
		})
		s.within(collect(s, ml.Covariance(s.sideBySide64(columns...)).Flat()), want, 1e-14, 1e-290)
	}
}

// checkMahalanobis64 compares with Gram and Schmidt, who need no covariance.
func (s *suite) checkMahalanobis64(tolerance float64, columns ...[]float64) {
	s.Helper()
	var basis []longVector
	want := make([]float64, len(columns[0]))
	for _, column := range columns {
		rest := centredLong(column)
		for _, earlier := range basis {
			rest = rest.without(earlier)
		}
		basis = append(basis, rest)
		squares := rest.dot(rest)
		for i, x := range rest {
			want[i] = math.Hypot(want[i], math.Sqrt(quotientOf(new(big.Float).Mul(x, x), squares)*float64(len(want)-1)))
		}
	}
	x := s.sideBySide64(columns...)
	distances, err := ml.Mahalanobis(s.Context(), x, x)
	s.check(err)
	s.within(collect(s, distances), want, tolerance, 0)
}

func mahalanobis64(s *suite) {
	s.needsFloat64()
	const n = 500
	a, b, c := s.normal64(n), s.normal64(n), s.normal64(n)
	near, far := mixed64(a, 1e-7, b), plus64(a, 1e12)
	s.checkMahalanobis64(1e-13, scaled64(a, 1000), scaled64(mixed64(b, 0.5, a), -900), plus64(c, 1e13))
	s.checkMahalanobis64(1e-7, a, near, mixed64(near, 1e-7, c))

	for name, columns := range map[string][][]float64{
		"a difference":           {a, b, mixed64(b, -1, a)},
		"a small difference":     {a, near, mixed64(near, -1, a)},
		"a sum with an offset":   {mixed64(b, 0.3, far), far, b},
		"a repeated column":      {a, b, a},
		"a constant":             {a, slices.Repeat([]float64{0.1}, n)},
		"as few rows as columns": {a[:3], b[:3], c[:3]},
	} {
		x := s.sideBySide64(columns...)
		if _, err := ml.Mahalanobis(s.Context(), x, x); !isSingular(err) {
			s.Errorf("%s gives the error %v", name, err)
		}
	}
}

// checkNeighbours64 takes points on a line, so that plain Go needs no squares.
func (s *suite) checkNeighbours64(queries, points []float64) {
	s.Helper()
	const k = 3
	gapsFrom := func(x float64) []float64 {
		return generate(len(points), func(i int) float64 { return math.Abs(x - points[i]) })
	}
	var nearest, first []uint32
	for _, query := range queries {
		rows := ranking(gapsFrom(query), 1)
		nearest, first = append(nearest, rows[:k]...), append(first, rows[0])
	}
	x, y := of(s, queries...).Rows(1), of(s, points...).Rows(1)
	_, index := ml.Nearest(x, y, k)
	gives(s, index.Flat(), nearest...)
	model := ml.KMeansModelOf[float64]{Centroids: points, Sizes: make([]int, len(points))}
	gives(s, model.Assign(x), first...)

	scores := generate(len(points), func(i int) float64 { return rowSum(sorted(gapsFrom(points[i]))[1:k+1]) / k })
	s.within(collect(s, ml.OutlierScore(y, k)), scores, 1e-14, 0)
}

func neighbours64(s *suite) {
	s.needsFloat64()
	queries, points := plus64(s.normal64(20), 1e9), plus64(s.normal64(50), 1e9)
	for _, exponent := range exponents64 {
		s.checkNeighbours64(scaled64(queries, exponent), scaled64(points, exponent))
	}
	everySize := generate(100, func(i int) float64 { return math.Pow(-1e6, float64(i-50)) })
	s.checkNeighbours64(append(scaled64(everySize, 1), 0), everySize)
}

func density64(s *suite) {
	s.needsFloat64()
	queries, points := []float64{0.1, -2, 300}, s.normal64(100)
	for _, exponent := range exponents64 {
		x, y := scaled64(queries, exponent), scaled64(points, exponent)
		bandwidth := math.Ldexp(0.3, exponent)
		want := generate(len(x), func(i int) float64 { return logDensity(x[i], y, bandwidth) })
		got := ml.LogKernelDensity(of(s, x...).Rows(1), of(s, y...).Rows(1), bandwidth)
		s.within(collect(s, got), want, 1e-14, 0)
	}
	got := ml.KernelDensity(of(s, 0.1).Rows(1), of(s, points...).Rows(1), 0.3)
	s.within(collect(s, got), []float64{math.Exp(logDensity(0.1, points, 0.3))}, 1e-14, 0)
}

func kMeans64(s *suite) {
	s.needsFloat64()
	// Three clusters, which a float32 could not tell apart.
	const k, size = 3, 400
	xs := generate(k*size, func(i int) float64 { return 1 + 1e-9*(float64(i/size*20)+s.random.Float64()) })
	var centroids []float64
	var inertia float64
	for cluster := range slices.Chunk(xs, size) {
		ones := longVectorOf(slices.Repeat([]float64{1}, size))
		centroid := quotientOf(longVectorOf(cluster).dot(ones), longFloat(size))
		gaps := longVectorOf(plus64(cluster, -centroid))
		centroids, inertia = append(centroids, centroid), inertia+quotientOf(gaps.dot(gaps), longFloat(1))
	}
	for _, exponent := range exponents64 {
		x := of(s, scaled64(xs, exponent)...).Rows(1)
		model, err := ml.KMeans(s.Context(), x, ml.KMeansOptions{K: k, Restarts: 2, Tol: 1e-6})
		s.check(err)
		s.equal("centroids", sorted(model.Centroids), scaled64(centroids, exponent))
		s.within([]float64{model.Inertia}, []float64{math.Ldexp(inertia, 2*exponent)}, 1e-14, 1e-290)
		gives(s, model.Assign(x), model.Labels...)
	}

	options := ml.KMeansOptionsOf[float64]{K: 3, Init: []float64{0, 10, 1e250}}
	model, err := ml.KMeans(s.Context(), of(s, 0, 1, 10, 11, 1e250).Rows(1), options)
	s.check(err)
	s.equal("beside a far point", []any{model.Centroids, model.Inertia}, []any{[]float64{0.5, 10.5, 1e250}, 1.0})
	model, err = ml.KMeans(s.Context(), of(s, 0, 0x1p-960, 0x5p-960, 1).Rows(1), ml.KMeansOptions{K: 3})
	s.check(err)
	s.equal("beside a point at 1", sorted(model.Centroids), []float64{0x1p-961, 0x5p-960, 1})
	if _, err := ml.KMeans(s.Context(), of(s, 0, 1e-20, 5e-20, 1e308).Rows(1), ml.KMeansOptions{K: 3}); err == nil {
		s.Error("distances that all underflow give no error")
	}
}

func namedFloatsInML(s *suite) {
	type metres float32
	type seconds float64
	gives(s, ml.OutlierScore(of[metres](s, 0, 1, 3, 10).Rows(1), 2), 2, 1.5, 2.5, 8)
	s.needsFloat64()
	x := of[seconds](s, 1e15, 1e15+1, 1e15+10, 1e15+11).Rows(1)
	model, err := ml.KMeans(s.Context(), x, ml.KMeansOptions{K: 2, Init: []float32{0, 2e15}})
	s.check(err)
	s.equal("centroids", sorted(model.Centroids), []seconds{1e15 + 0.5, 1e15 + 10.5})
}
