package conformance

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/ml"
)

// These are cases in which the obvious arithmetic leaves the range or the precision of a float32.
var extremeTests = []test{
	{"PartialProducts", partialProducts}, {"Softmax", softmax}, {"BinEdges", binEdges},
	{"ColumnUnits", columnUnits}, {"Conditioning", conditioning}, {"DensityFarAway", densityFarAway},
	{"KMeansStops", kMeansStops}, {"KMeansAtAnyScale", kMeansAtAnyScale},
	{"ConstantColumns", constantColumns}, {"NeighboursAtAnyScale", neighboursAtAnyScale},
}

// runningProducts takes powers of two out on the way, since a float64 overflows too.
func runningProducts(xs []float32) []float64 {
	fraction, exponent := 1.0, 0
	return generate(len(xs), func(i int) float64 {
		var more int
		fraction, more = math.Frexp(fraction * float64(xs[i]))
		exponent += more
		switch product := math.Ldexp(fraction, exponent); {
		case math.Abs(product) < 0x1p-126:
			return 0
		case math.Abs(product) > math.MaxFloat32:
			return product * math.Inf(1)
		default:
			return product
		}
	})
}

func partialProducts(s *suite) {
	there := timesPowerOfTwo(s.uniform(300, 1, 2), 100)
	back := generate(len(there), func(i int) float32 { return -1 / there[i] })
	for _, xs := range [][]float32{
		slices.Repeat([]float32{2, 0.5}, 1000),
		generate(200, func(i int) float32 { return float32(i) }),
		slices.Concat(there, back),
		slices.Concat(back, there),
		slices.Concat(slices.Repeat([]float32{0x1p127}, 40000), slices.Repeat([]float32{0x1p-126, 0.5}, 40000)),
		slices.Repeat([]float32{1.0001}, 100000),
		{3e38, -3e38, 1e-30}, {2, inf, -1}, {0, 5, inf}, {1, nan, 0},
	} {
		n, want := len(xs), runningProducts(xs)
		allowed := 1e-7 + 1e-13*float64(n)
		thrice, keys := slices.Repeat(xs, 3), s.count(3*n).Map("x % 3u")
		filtered := s.floats(xs...).Concat(s.floats(0)).Filter("i < n", flow.Vars{"n": n})
		for _, x := range []flow.Flow[float32]{s.floats(xs...), filtered, s.stream(xs, 999)} {
			s.near("Product", get(s, x.Product()), want[n-1], allowed*math.Abs(want[n-1]))
			s.near("Reduce", get(s, x.Reduce("b * a")), want[n-1], allowed*math.Abs(want[n-1]))
			s.within(widen(collect(s, x.Scan("a * b").Map("select(x, 0.0, abs(x) < 0x1p-126)"))), want, allowed, 0)
		}
		each := slices.Repeat(want[n-1:], 3)
		s.nearAll(s.floats(thrice...).Rows(n).Reduce("a * b"), each, allowed, 0)
		s.nearAll(s.floats(transposed(thrice, n)...).ReduceBy(keys, 4, "a * b", 7), append(each, 7), allowed, 0)
		s.nearAll(s.stream(transposed(thrice, n), 999).ReduceBy(keys, 3, "a * b", 7), each, allowed, 0)
	}

	s.needsTime()
	const half = 1 << 25 // whose exponents add up past 32 bits
	factors := flow.MapTo[float32](s.count(2*half), "select(0x1p-126, 0x1p126, x < half)", flow.Vars{"half": half})
	is(s, factors.Product(), 1)
}

func logSoftmax(row []float64) []float64 {
	peak, rest := slices.Index(row, slices.Max(row)), 0.0
	for j, x := range row {
		if j != peak {
			rest += math.Exp(x - row[peak])
		}
	}
	return generate(len(row), func(j int) float64 { return float64(float32(row[j] - row[peak] - math.Log1p(rest))) })
}

func softmax(s *suite) {
	gives(s, s.floats(-1e9, -1e9, -1e9, -1e9).Rows(4).Softmax().Flat(), 0.25, 0.25, 0.25, 0.25)
	extreme := s.floats(-inf, 3, 3e38, -3e38, nan, 1, -inf, -inf).Rows(2)
	gives(s, extreme.Softmax().Flat(), 0, 1, 1, 0, nan, nan, nan, nan)
	s.nearAll(s.floats(0, -20).Rows(2).LogSoftmax().Flat(), []float64{-math.Exp(-20), -20}, 1e-5, 0)
	gives(s, s.floats(1, 2).Rows(2).Cols(0, 0).Softmax().Flat())
	if of[int32](s, 1, 2).Rows(2).Softmax().Err() == nil {
		s.Error("integers have a softmax")
	}
	for k, offset := range []float64{0, 1e6, -1e9, 3e38} {
		cols := []int{33, 5000, 4, 300}[k]
		xs := s.uniform(20*cols, offset-20, offset+20)
		logs := slices.Concat(eachRow(widen(xs), cols, logSoftmax)...)
		shares := generate(len(logs), func(i int) float64 { return math.Exp(logs[i]) })
		for _, r := range append(layouts(s, xs, cols), s.stream(xs, 999).Rows(cols)) {
			s.nearAll(r.LogSoftmax().Flat(), logs, 2e-5, 1e-30)
			s.nearAll(r.Softmax().Flat(), shares, 2e-5, 1e-30)
		}
	}
}

// binEdges has the counts of NumPy 2.5, for float32 and int32 arrays.
func binEdges(s *suite) {
	steps := func(n int, per float64) flow.Flow[float32] {
		return s.floats(generate(n+1, func(i int) float32 { return float32(float64(i) / per) })...)
	}
	gives(s, s.floats(0.7, 0.8, 1.1).Histogram(1, 0.7, 1.1), 3)
	gives(s, s.floats(0.7, 0.8, 1.1).Histogram(4, 0.7, 1.1), 1, 1, 0, 1)
	gives(s, steps(10, 10).Histogram(10, 0, 1), 1, 1, 1, 1, 1, 1, 1, 1, 1, 2)
	gives(s, steps(10, 10).Rows(11).Histogram(6, 0.1, 0.7).Flat(), 1, 1, 1, 1, 1, 2)
	gives(s, steps(1000, 1000).Histogram(1000, 0, 1), append(slices.Repeat([]uint32{1}, 999), 2)...)
	gives(s, of[int32](s, 0, 1, 2, 3).Histogram(4, 0.2, 3.4), 0, 1, 1, 1)
}

func isSingular(err error) bool { return errors.Is(err, ml.ErrSingular) }

func (s *suite) normal(n int) []float32 {
	return generate(n, func(int) float32 { return float32(s.random.NormFloat64()) })
}

// mixed returns a × x + b × y, rounded to float32.
func mixed(a float64, xs []float32, b float64, ys []float32) []float32 {
	return generate(len(xs), func(i int) float32 { return float32(a*float64(xs[i]) + b*float64(ys[i])) })
}

func plus(xs []float32, offset float32) []float32 {
	return generate(len(xs), func(i int) float32 { return xs[i] + offset })
}

func (s *suite) sideBySide(columns ...[]float32) ml.M {
	return s.floats(transposed(slices.Concat(columns...), len(columns[0]))...).Rows(len(columns))
}

func centredColumn(xs []float32) []float64 {
	mean, _ := meanOf(widen(xs))
	return generate(len(xs), func(i int) float64 { return float64(xs[i]) - mean })
}

// mahalanobis gives the distances of a sample from itself by Gram and Schmidt, with no covariance.
func mahalanobis(columns ...[]float32) []float64 {
	var basis [][]float64
	n := len(columns[0])
	squares := make([]float64, n)
	for _, column := range columns {
		rest := centredColumn(column)
		for _, earlier := range basis {
			along := dot(rest, earlier) / dot(earlier, earlier)
			rest = generate(n, func(i int) float64 { return rest[i] - along*earlier[i] })
		}
		basis = append(basis, rest)
		variance := dot(rest, rest) / float64(n-1)
		for i, x := range rest {
			squares[i] += x * x / variance
		}
	}
	return generate(n, func(i int) float64 { return math.Sqrt(squares[i]) })
}

func (s *suite) checkMahalanobis(columns ...[]float32) {
	s.Helper()
	x := s.sideBySide(columns...)
	distances, err := ml.Mahalanobis(s.Context(), x, x)
	s.check(err)
	s.nearAll(distances, mahalanobis(columns...), 1e-3, 0)
}

func columnUnits(s *suite) {
	const n = 3000
	a := s.normal(n)
	b, c := mixed(0.5, a, 1, s.normal(n)), plus(s.normal(n), 1e5)
	s.checkMahalanobis(timesPowerOfTwo(a, 120), timesPowerOfTwo(b, -100), c)

	// The variances of these do not fit a float32, but their covariance does.
	large, small := timesPowerOfTwo(a, 100), timesPowerOfTwo(b, -90)
	across := dot(centredColumn(large), centredColumn(small)) / (n - 1)
	s.nearAll(ml.Covariance(s.sideBySide(large, small)).Flat(), []float64{math.Inf(1), across, across, 0}, 1e-5, 0)

	distances, err := ml.Mahalanobis(s.Context(), s.floats(3e30, 1e-30).Rows(1), s.floats(-1, 0, 1).Rows(1))
	s.check(err)
	s.nearAll(distances, []float64{3e30, 1e-30}, 1e-5, 0)
}

func conditioning(s *suite) {
	for k, exponent := range []int{0, 0, 0, -100, 100} {
		n := []int{20, 500, 100000}[k%3]
		column := func() []float32 { return timesPowerOfTwo(s.normal(n), exponent) }
		a, b, c := column(), column(), column()
		near, far := mixed(1, a, 0.005, b), plus(a, float32(math.Ldexp(1e5, exponent)))
		s.checkMahalanobis(a, near)
		s.checkMahalanobis(a, near, mixed(1, near, 0.001, c))
		s.checkMahalanobis(far, b, mixed(1, b, 1, c))

		for name, columns := range map[string][][]float32{
			"a difference":           {a, b, mixed(1, b, -1, a)},
			"a small difference":     {a, near, mixed(1, near, -1, a)},
			"a sum with an offset":   {mixed(0.3, far, 0.7, b), far, b},
			"a repeated column":      {a, b, a},
			"a constant":             {a, slices.Repeat([]float32{0.1}, n)},
			"as few rows as columns": {a[:3], b[:3], c[:3]},
		} {
			x := s.sideBySide(columns...)
			if _, err := ml.Mahalanobis(s.Context(), x, x); !isSingular(err) {
				s.Errorf("%s, in %d rows near 2^%d, gives the error %v", name, n, exponent, err)
			}
		}
	}
}

func densityFarAway(s *suite) {
	for _, c := range []struct {
		query, point float32
		bandwidth    float64
	}{{1e25, 0, 1e10}, {3e38, -3e38, 1e38}, {1e30, 1e30, 1e-30}, {3e-38, 2e-38, 1e-39}, {1, 2, 1e-15}} {
		got := ml.LogKernelDensity(s.floats(c.query).Rows(1), s.floats(c.point).Rows(1), c.bandwidth)
		s.nearAll(got, []float64{logDensity(float64(c.query), []float64{float64(c.point)}, c.bandwidth)}, 1e-5, 0)
	}
}

func kMeansStops(s *suite) {
	for _, exponent := range []int{0, -110, 120} {
		values := timesPowerOfTwo([]float32{6.5, 1.7, 0.1}, exponent)
		xs := generate(1000, func(i int) float32 { return values[i%3] })
		for _, k := range []int{3, 5} {
			m := s.cluster(s.floats(xs...).Rows(1), ml.KMeansOptions{K: k})
			s.equal("converged, soon, in use and inertia",
				[]any{m.Converged, m.Iterations < 5, m.InUse, m.Inertia}, []any{true, true, 3, 0.0})
			s.equal("the points' centroids", picked(m.Centroids, m.Labels), xs)
		}
	}

	// These lie a few roundings apart, so that a mean from plain sums could be anywhere among them.
	xs := generate(30000, func(i int) float32 { return float32(1e7 + i%2*10 + i%3 - 1) })
	m := s.cluster(s.floats(xs...).Rows(1), ml.KMeansOptions{K: 2})
	s.equal("converged", m.Converged, true)
	s.equal("the centroids", sorted(m.Centroids), []float32{1e7, 1e7 + 10})
}

func kMeansAtAnyScale(s *suite) {
	xs, options := s.uniform(2*2000, 1, 9), ml.KMeansOptions{K: 6, Seed: 3, Tol: 1e-3}
	want := s.cluster(s.floats(xs...).Rows(2), options)
	for _, exponent := range []int{-125, -70, 60, 124} {
		x := s.floats(timesPowerOfTwo(xs, exponent)...).Rows(2)
		scaled := *want
		scaled.Centroids = timesPowerOfTwo(want.Centroids, exponent)
		scaled.Inertia = math.Ldexp(want.Inertia, 2*exponent)
		got := s.cluster(x, options)
		s.equal("the model", got, &scaled)
		gives(s, got.Assign(x), want.Labels...)
	}

	x := s.floats(0, 1, 10, 11, 1e30).Rows(1)
	m := s.cluster(x, ml.KMeansOptions{K: 3, Init: []float32{0, 10, 1e30}})
	s.equal("beside a far point", []any{m.Centroids, m.Inertia}, []any{[]float32{0.5, 10.5, 1e30}, 1.0})
	gives(s, m.Assign(x), 0, 0, 1, 1, 2)
	m = s.cluster(s.floats(0, 0x1p-90, 0x5p-90, 1).Rows(1), ml.KMeansOptions{K: 3})
	centroids := []float32{0x1p-91, 0x5p-90, 1}
	s.equal("beside a point at 1", []any{sorted(m.Centroids), m.Inertia}, []any{centroids, 0x1p-181})
	if _, err := ml.KMeans(s.Context(), s.floats(0, 1e-9, 5e-9, 3e38).Rows(1), ml.KMeansOptions{K: 3}); err == nil {
		s.Error("distances that all underflow give no error")
	}
}

func constantColumns(s *suite) {
	for _, constant := range []float32{1e20, -3e38, 0.1} {
		varying := timesPowerOfTwo([]float32{0, 1, 10, 11}, -100)
		x := s.sideBySide(slices.Repeat([]float32{constant}, 4), varying)
		m := s.cluster(x, ml.KMeansOptions{K: 2, Init: []float32{constant, 0, constant, varying[1]}})
		s.equal("the centroids", m.Centroids, []float32{constant, 0.5 * 0x1p-100, constant, 10.5 * 0x1p-100})
		s.equal("labels and inertia", []any{m.Labels, m.Inertia}, []any{[]uint32{0, 0, 1, 1}, 0x1p-200})
		gives(s, m.Assign(x), 0, 0, 1, 1)
		s.equal("the inertia from k-means++", s.cluster(x, ml.KMeansOptions{K: 2}).Inertia, 0x1p-200)
	}
}

// byDistance returns the rows of points, nearest to the query first, and their distances.
func byDistance(query, points []float32) (rows []uint32, distances []float64) {
	for point := range slices.Chunk(points, len(query)) {
		gaps := generate(len(query), func(j int) float64 { return float64(query[j]) - float64(point[j]) })
		rows, distances = append(rows, uint32(len(rows))), append(distances, math.Sqrt(dot(gaps, gaps)))
	}
	// Distances that are equal but for rounding tie.
	rounded := narrow(distances)
	slices.SortStableFunc(rows, func(a, b uint32) int { return cmp.Compare(rounded[a], rounded[b]) })
	slices.Sort(distances)
	return rows, distances
}

func (s *suite) checkNearest(queries, points []float32, cols, k int) {
	s.Helper()
	var nearest, first []uint32
	for query := range slices.Chunk(queries, cols) {
		rows, _ := byDistance(query, points)
		nearest, first = append(nearest, rows[:min(k, len(rows))]...), append(first, rows[0])
	}
	model := ml.KMeansModel{Centroids: points, Sizes: make([]int, len(points)/cols)}
	for _, x := range []flow.Flow[float32]{s.floats(queries...), s.stream(queries, 3)} {
		_, index := ml.Nearest(x.Rows(cols), s.floats(points...).Rows(cols), k)
		gives(s, index.Flat(), nearest...)
		gives(s, model.Assign(x.Rows(cols)), first...)
	}
}

func (s *suite) checkOutlierScore(points []float32, cols, k int) {
	s.Helper()
	var want []float64
	for point := range slices.Chunk(points, cols) {
		_, distances := byDistance(point, points)
		want = append(want, rowSum(distances[1:k+1])/float64(k))
	}
	s.nearAll(ml.OutlierScore(s.floats(points...).Rows(cols), k), want, 1e-5, 0)
}

func neighboursAtAnyScale(s *suite) {
	for _, exponent := range []int{-125, -83, -42, 0, 62, 67, 124} {
		queries := timesPowerOfTwo([]float32{8, 1}, exponent)
		s.checkNearest(queries, timesPowerOfTwo([]float32{0, 10, 3, 7}, exponent), 1, 3)
	}
	everySize := []float32{3e38, 1e25, 2, 3e-30, 1e-30, 0, 1e30, 1, 1e-12}
	s.checkNearest([]float32{0, 2.5e-30}, everySize, 1, 20)
	s.checkNearest([]float32{2e38, 9e29, 1.9}, everySize, 1, 1)
	s.checkNearest([]float32{1e20, 2.5e-30}, []float32{0, 0, 1e20, 0, 1e20, 3e-30, 1e20, 1e-30}, 2, 4)
	falling := generate(400, func(i int) float32 { return float32(math.Pow(1.5, float64(200-i))) })
	s.checkNearest([]float32{0}, falling, 1, 300)

	s.checkOutlierScore([]float32{0, 1, 2, 4, 3e38}, 1, 1)
	s.checkOutlierScore([]float32{0, 1e-20, 2e-20, 4e-20, 1e30}, 1, 1)
	s.checkOutlierScore([]float32{1e20, 0, 1e20, 1e-20, 1e20, 3e-20}, 2, 1)
	s.checkOutlierScore([]float32{-2e38, -2e38, 0, 2e38, 2e38}, 1, 3)
	s.checkOutlierScore(everySize, 1, 2)
	fails(s, ml.OutlierScore(s.floats(1, 2).Rows(2), 1), flow.ErrEmpty)
	s.checkOutlierScore(generate(3*200, func(i int) float32 {
		return float32(math.Ldexp(s.random.NormFloat64(), i/3-100))
	}), 3, 3)
}
