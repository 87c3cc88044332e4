package conformance

import (
	"fmt"
	"math"
	"slices"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/ml"
)

// A statistic whose true value fits its type is right, whatever the scale and offset of the data.
// Each property here holds for every row of the table of statistics, in every form that it has.

var statisticTests = []test{
	{"AnyScale", anyScale}, {"AnyOffset", anyOffset}, {"MixedScales", mixedScales},
	{"ConstantData", constantData}, {"IntegersAreNotRounded", integersAreNotRounded},
}

// statistic is a number that describes a sample. It has some of three forms.
type statistic[T flow.Scalar] struct {
	name string
	kind statisticKind
	// want gives the true value, and the error that is allowed.
	want func(xs []float64) (value, allowed float64)

	ofFlow func(flow.Flow[T]) flow.Value[float32]
	ofRows func(flow.Rows[T]) flow.Flow[float32]
	// ofSample is for what takes its data in one way only.
	ofSample func(s *suite, xs []T) float64
	// needsWhole says that ofFlow takes no stream.
	needsWhole bool
}

type statisticKind int

const (
	otherKind  statisticKind = iota
	centreKind               // lies within the range of the data
	spreadKind               // is 0 for constant data
)

func relative(tolerance float64, of func([]float64) float64) func([]float64) (float64, float64) {
	return func(xs []float64) (float64, float64) {
		value := of(xs)
		return value, tolerance * math.Abs(value)
	}
}

func meanOf(xs []float64) (value, allowed float64) {
	total, magnitude := sum(xs)
	return total / float64(len(xs)), 1e-6 * magnitude / float64(len(xs))
}

func deviationOf(xs []float64) float64 { return math.Sqrt(variance(xs)) }

func quantileStatistic[T flow.Scalar](q float64) statistic[T] {
	return statistic[T]{
		name: fmt.Sprint("Quantile ", q), kind: centreKind, needsWhole: true,
		ofFlow: func(f flow.Flow[T]) flow.Value[float32] { return f.Quantile(q) },
		want: func(xs []float64) (float64, float64) {
			xs = slices.Sorted(slices.Values(xs))
			rank, share := math.Modf(q * float64(len(xs)-1))
			low, high := xs[int(rank)], xs[min(int(rank)+1, len(xs)-1)]
			return low + (high-low)*share, 2e-7 * (math.Abs(low)*(1-share) + math.Abs(high)*share)
		},
	}
}

// statistics lists those of any element type.
func statistics[T flow.Scalar]() []statistic[T] {
	return []statistic[T]{
		{name: "Mean", kind: centreKind, want: meanOf, ofFlow: flow.Flow[T].Mean, ofRows: flow.Rows[T].Mean},
		{
			name: "Variance", kind: spreadKind, want: relative(1e-4, variance),
			ofFlow: flow.Flow[T].Variance, ofRows: flow.Rows[T].Variance,
		},
		{
			name: "StdDev", kind: spreadKind, want: relative(5e-5, deviationOf),
			ofFlow: flow.Flow[T].StdDev, ofRows: flow.Rows[T].StdDev,
		},
		{
			name: "LogSumExp", ofRows: flow.Rows[T].LogSumExp,
			want: func(xs []float64) (float64, float64) {
				value := logSumExp(xs)
				return value, 1e-5 + 2e-7*math.Abs(value)
			},
		},
		quantileStatistic[T](0.5), quantileStatistic[T](0.013),
	}
}

// reductionsOfFloats lists those that package flow has for floats.
func reductionsOfFloats() []statistic[float32] {
	product := func(xs []float64) float64 { return runningProducts(narrow(xs))[len(xs)-1] }
	return append(statistics[float32](), statistic[float32]{
		name: "Product", want: relative(1.1e-7, product), ofFlow: flow.Flow[float32].Product,
		ofRows: func(r flow.Rows[float32]) flow.Flow[float32] { return r.Reduce("a * b") },
	})
}

// floatStatistics adds those of package ml.
func floatStatistics() []statistic[float32] {
	column := func(s *suite, xs []float32) ml.M { return s.floats(xs...).Rows(1) }
	first := func(s *suite, f flow.Flow[float32]) float64 { return float64(collect(s, f)[0]) }
	return append(reductionsOfFloats(), []statistic[float32]{
		{
			name: "Covariance", kind: spreadKind, want: relative(1e-4, variance),
			ofSample: func(s *suite, xs []float32) float64 { return first(s, ml.Covariance(column(s, xs)).Flat()) },
		},
		{
			name: "Mahalanobis", want: relative(1e-4, standardScore),
			ofSample: func(s *suite, xs []float32) float64 {
				distances, err := ml.Mahalanobis(s.Context(), column(s, xs[:1]), column(s, xs))
				if isSingular(err) {
					return math.NaN()
				}
				return first(s, distances)
			},
		},
		{
			name: "LogKernelDensity",
			want: func(xs []float64) (float64, float64) { return logDensity(xs[0], xs, bandwidthFor(xs)), 3e-5 },
			ofSample: func(s *suite, xs []float32) float64 {
				return first(s, ml.LogKernelDensity(column(s, xs[:1]), column(s, xs), bandwidthFor(widen(xs))))
			},
		},
		{
			name: "OutlierScore", kind: spreadKind, want: relative(1e-5, meanGapOfFirst),
			ofSample: func(s *suite, xs []float32) float64 {
				return first(s, ml.OutlierScore(column(s, xs[:min(len(xs), scoredPoints)]), scoredPoints))
			},
		},
		{
			name: "the centroid of k-means", kind: centreKind, want: meanOf,
			ofSample: func(s *suite, xs []float32) float64 {
				return float64(s.cluster(column(s, xs), ml.KMeansOptions{K: 1}).Centroids[0])
			},
		},
	}...)
}

// standardScore is that of the first value. It is NaN for constant data.
func standardScore(xs []float64) float64 {
	mean, _ := meanOf(xs)
	return math.Abs(xs[0]-mean) / deviationOf(xs)
}

func bandwidthFor(xs []float64) float64 {
	if span := slices.Max(xs) - slices.Min(xs); span > 0 {
		return span / 10
	}
	return 1e-20
}

func logDensity(query float64, xs []float64, bandwidth float64) float64 {
	exponents := generate(len(xs), func(i int) float64 {
		z := (query - xs[i]) / bandwidth
		return -z * z / 2
	})
	return logSumExp(exponents) - math.Log(float64(len(xs))*bandwidth*math.Sqrt(2*math.Pi))
}

const scoredPoints = 7

func meanGapOfFirst(xs []float64) (mean float64) {
	others := xs[1:min(len(xs), scoredPoints)]
	for _, x := range others {
		mean += math.Abs(x-xs[0]) / float64(len(others))
	}
	return mean
}

// eachForm calls visit with each result that the statistic gives for xs.
func (st statistic[T]) eachForm(s *suite, xs []T, visit func(form string, got float64)) {
	n := len(xs)
	if st.ofSample != nil {
		visit("sample", st.ofSample(s, xs))
	}
	if st.ofFlow != nil {
		padded := of(s, slices.Concat([]T{1}, xs, []T{0})...)
		visit("flow", float64(get(s, st.ofFlow(of(s, xs...)))))
		visit("filter", float64(get(s, st.ofFlow(padded.Filter("i > 0u && i <= n", flow.Vars{"n": n})))))
		if !st.needsWhole {
			visit("stream", float64(get(s, st.ofFlow(streamOf(s, xs, 1000)))))
		}
	}
	if st.ofRows == nil {
		return
	}
	// Each has three rows with the elements of the sample.
	thrice, columns := slices.Repeat(xs, 3), transposed(slices.Repeat(xs, 3), n)
	for _, form := range []struct {
		name string
		rows flow.Rows[T]
	}{
		{"rows", of(s, thrice...).Rows(n)},
		{"columns", of(s, columns...).Rows(3).Transpose()},
		{"windows", of(s, thrice[:n+2]...).Windows(n)},
		{"rows of a stream", streamOf(s, thrice, 1000).Rows(n)},
		{"columns of a stream", streamOf(s, columns, 1000).Rows(3).Transpose()},
	} {
		for _, got := range collect(s, st.ofRows(form.rows)) {
			visit(form.name, float64(got))
		}
	}
}

// checkStatistics compares each statistic with float64, and holds it to the bounds of its kind.
func checkStatistics[T flow.Scalar](s *suite, table []statistic[T], data string, xs []T) {
	s.Helper()
	const leastNormal = 0x1p-126
	least, most := float64(float32(slices.Min(xs))), float64(float32(slices.Max(xs)))
	for _, st := range table {
		want, allowed := st.want(widen(xs))
		if math.Abs(want) > math.MaxFloat32 {
			want = math.Copysign(math.Inf(1), want)
		}
		if math.Abs(want) < leastNormal {
			allowed = leastNormal
		}
		st.eachForm(s, xs, func(form string, got float64) {
			what := fmt.Sprintf("%s of %d values %s, as %s,", st.name, len(xs), data, form)
			switch {
			case !isClose(got, want, allowed):
				s.Errorf("%s is %.9g, want %.9g within %.2g", what, got, want, allowed)
			case st.kind == centreKind && (got < least || got > most):
				s.Errorf("%s is %.9g, outside the range from %.9g to %.9g", what, got, least, most)
			case st.kind == spreadKind && slices.Min(xs) == slices.Max(xs) && got != 0:
				s.Errorf("%s is %.9g, want 0", what, got)
			}
		})
	}
}

// sampleSizes are within one chain of additions, past several, and past a chunk of a stream.
var sampleSizes = []int{7, 5000, 20011}

func timesPowerOfTwo(xs []float32, exponent int) []float32 {
	return generate(len(xs), func(i int) float32 { return float32(math.Ldexp(float64(xs[i]), exponent)) })
}

func anyScale(s *suite) {
	for k, exponent := range []int{-125, -100, -63, 0, 61, 70, 127} {
		xs := s.uniform(sampleSizes[k%len(sampleSizes)], 1, 1.99)
		checkStatistics(s, floatStatistics(), fmt.Sprint("near 2^", exponent), timesPowerOfTwo(xs, exponent))
	}
	for k, exponent := range []int{-120, 127, 64} {
		xs := s.uniform(sampleSizes[k], 1, 1.99)
		for i := 0; i < len(xs); i += 3 {
			xs[i] = -xs[i]
		}
		checkStatistics(s, floatStatistics(), fmt.Sprint("near ±2^", exponent), timesPowerOfTwo(xs, exponent))
	}
	s.near("the deviation", get(s, s.floats(1e20, 2e20, 3e20).StdDev()), 1e20, 1e14)
}

func anyOffset(s *suite) {
	for k, exponent := range []int{0, -90, 100} {
		xs := generate(sampleSizes[k], func(int) float32 { return float32(1<<23 + s.random.IntN(5)) })
		checkStatistics(s, floatStatistics(), fmt.Sprint("2^", exponent, " apart"), timesPowerOfTwo(xs, exponent))
	}
}

// mixedScales has the largest value come first, last, or after values of every size.
func mixedScales(s *suite) {
	for _, n := range sampleSizes[:2] {
		xs := generate(n, func(i int) float32 { return float32(math.Pow(10, 60*float64(i)/float64(n-1)-30)) })
		checkStatistics(s, reductionsOfFloats(), "that rise", xs)
		slices.Reverse(xs)
		checkStatistics(s, reductionsOfFloats(), "that fall", xs)
		clear(xs[:n-1])
		checkStatistics(s, reductionsOfFloats(), "that are 0 but for one", xs)
	}
}

func constantData(s *suite) {
	for k, x := range []float32{-0.37, 2e38, 0.1, 1.3e-38, -math.MaxFloat32, 0} {
		xs := slices.Repeat([]float32{x}, sampleSizes[k%len(sampleSizes)])
		checkStatistics(s, floatStatistics(), fmt.Sprint("of ", x), xs)
	}
	for k, x := range []int32{1<<24 - 1, math.MinInt32, 1<<24 + 1, -3, math.MaxInt32} {
		xs := slices.Repeat([]int32{x}, sampleSizes[k%len(sampleSizes)])
		checkStatistics(s, statistics[int32](), fmt.Sprint("of ", x), xs)
	}
}

func integersAreNotRounded(s *suite) {
	// With no arithmetic on rounded values, the result is the float32 nearest to the truth.
	signed, unsigned := statistics[int32](), statistics[uint32]()
	for k, st := range signed {
		if st.kind != spreadKind {
			signed[k].want = func(xs []float64) (float64, float64) {
				value, _ := st.want(xs)
				return value, 0x1.01p-24*math.Abs(value) + 1e-7
			}
			unsigned[k].want = signed[k].want
		}
	}
	checkStatistics(s, signed, "that cancel", []int32{-1<<24 - 1, 1<<24 + 2})
	checkStatistics(s, signed, "at both ends", []int32{math.MinInt32, math.MaxInt32})
	for _, n := range sampleSizes {
		checkStatistics(s, signed, "past 2^24", whole[int32](s, n, 1<<24, 1<<24+6))
		checkStatistics(s, signed, "of any size", whole[int32](s, n, math.MinInt32, math.MaxInt32))
		checkStatistics(s, unsigned, "below 2^32", whole[uint32](s, n, 1<<32-700, 1<<32))
	}
}
