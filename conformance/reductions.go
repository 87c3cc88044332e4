package conformance

import (
	"fmt"
	"math"
	"slices"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/internal/dataset"
)

var reductionTests = []test{
	{"RaggedLengths", raggedLengths}, {"IntegerReductions", integerReductions}, {"Nothing", nothing},
	{"SumsDoNotDrift", sumsDoNotDrift}, {"SpecialValues", specialValues}, {"OperatorOrder", operatorOrder},
	{"VarianceWithOffset", varianceWithOffset}, {"NIST", nist}, {"Searches", searches},
	{"PastOneBinding", pastOneBinding}, {"PastFourBillion", pastFourBillion},
}

func raggedLengths(s *suite) {
	for _, n := range lengths {
		xs := s.uniform(n+1, -1, 2)[1:] // which starts unaligned
		x := s.floats(xs...)
		var got struct {
			sum, lowest, highest, mean, variance float32
			argMin, argMax, count                int
			doubled                              []float32
		}
		s.check(flow.Run(s.Context(),
			x.Map("2.0 * x + 1.0").Sum().To(&got.sum), x.Min().To(&got.lowest), x.Max().To(&got.highest),
			x.Mean().To(&got.mean), x.Variance().To(&got.variance),
			x.ArgMin().To(&got.argMin), x.ArgMax().To(&got.argMax),
			x.Count().To(&got.count), x.Map("x + x").To(&got.doubled)))

		what := fmt.Sprintf("of %d: ", n)
		total, magnitude := sum(widen(xs))
		s.near(what+"sum", got.sum, 2*total+float64(n), 1e-6*(2*magnitude+float64(n)))
		s.near(what+"mean", got.mean, total/float64(n), 1e-6*magnitude/float64(n))
		s.near(what+"variance", got.variance, variance(widen(xs)), 1e-4*variance(widen(xs)))
		s.equal(what+"extremes", []float32{got.lowest, got.highest}, []float32{slices.Min(xs), slices.Max(xs)})
		s.equal(what+"indices", []int{got.argMin, got.argMax, got.count},
			[]int{slices.Index(xs, slices.Min(xs)), slices.Index(xs, slices.Max(xs)), n})
		if !slices.Equal(got.doubled, generate(n, func(i int) float32 { return 2 * xs[i] })) {
			s.Error(what + "the map is wrong")
		}
	}
}

func integerReductions(s *suite) {
	for _, n := range []int{5, 1000, 140001} {
		signed, unsigned := whole[int32](s, n, math.MinInt32, math.MaxInt32), whole[uint32](s, n, 0, 1<<32)
		total, _ := sum(widen(signed))
		is(s, flow.Sum64(of(s, signed...)), int64(total))
		s.near("mean", get(s, of(s, signed...).Mean()), total/float64(n), 1e-6*math.Abs(total)/float64(n))
		s.near("variance", get(s, of(s, signed...).Variance()), variance(widen(signed)), 1e-4*variance(widen(signed)))
		is(s, of(s, signed...).Min(), slices.Min(signed))
		is(s, of(s, unsigned...).ArgMax(), slices.Index(unsigned, slices.Max(unsigned)))
		total, _ = sum(widen(unsigned))
		is(s, flow.Sum64(of(s, unsigned...)), int64(total))
		is(s, of(s, unsigned...).Reduce("a + b"), uint32(int64(total)))
		fails(s, of(s, unsigned...).Sum(), flow.ErrOverflow)
	}
	is(s, of[int32](s, math.MaxInt32, math.MaxInt32, -math.MaxInt32, -5).Sum(), math.MaxInt32-5)
	fails(s, of[int32](s, math.MinInt32, -1).Sum(), flow.ErrOverflow)
	is(s, of[int32](s, -3, 5, 7).Product(), -105)
	is(s, of[int32](s, 1<<30, 1<<30, 0).Product(), 0)
	is(s, of[int32](s, 1<<30, -2).Product(), math.MinInt32)
	fails(s, of[int32](s, 1<<30, 2).Product(), flow.ErrOverflow)
	fails(s, of[uint32](s, 1<<16, 1<<16, 3).Product(), flow.ErrOverflow)
	is(s, s.floats(-3, 0.5, 4).Product(), -6)
	is(s, of[uint32](s, math.MaxUint32, math.MaxUint32-1, math.MaxUint32-2).Variance(), 1)
}

func nothing(s *suite) {
	for _, x := range []flow.Flow[float32]{
		s.floats(), s.floats(1, 2).Filter("x > 5.0"), s.stream(nil, 1), s.stream([]float32{1, 2}, 1).Filter("x > 5.0"),
	} {
		gives(s, x.Map("x + 1.0"))
		gives(s, keep(s, x))
		gives(s, x.Scan("a + b"))
		gives(s, x.Histogram(2, 0, 1), 0, 0)
		gives(s, x.Rows(3).Sum())
		is(s, x.Map("x + 1.0").Sum(), 0)
		is(s, x.Product(), 1)
		is(s, x.Count(), 0)
		is(s, x.Any("true"), false)
		is(s, x.All("false"), true)
		is(s, x.Find("true"), -1)
		for _, v := range []flow.Value[float32]{
			x.Min(), x.Max(), x.Mean(), x.Variance(), x.StdDev(),
			x.Reduce("a + b"), x.Reduce("b"), keep(s, x).Quantile(0.5),
		} {
			fails(s, v, flow.ErrEmpty)
		}
		fails(s, x.ArgMin(), flow.ErrEmpty)
		best, _ := x.Largest(3)
		gives(s, best)
	}
	gives(s, s.floats().Sort())
}

func sumsDoNotDrift(s *suite) {
	tenths := flow.MapTo[float32](s.count(1e6), "v", flow.Vars{"v": 0.1})
	s.near("a million tenths", get(s, tenths.Sum()), 1e6*float64(float32(0.1)), 0.1)
	s.near("with a user's op", get(s, tenths.Reduce("max(a, 0.0) + b")), 1e6*float64(float32(0.1)), 0.1)
	sums := generate(1e6, func(i int) float64 { return float64(i+1) * float64(float32(0.1)) })
	s.nearAll(tenths.Scan("a + b"), sums, 1e-5, 0)
	s.needsTime()
	s.near("2^25 ones", get(s, flow.MapTo[float32](s.count(1<<25), "1.0").Sum()), 1<<25, 33)
}

func specialValues(s *suite) {
	is(s, s.floats(inf, inf).Min(), inf)
	is(s, s.floats(inf, inf).ArgMin(), 0)
	is(s, s.floats(-inf, -inf).ArgMax(), 0)
	is(s, s.floats(-5e4, -4e4).Max(), -4e4)
	is(s, s.floats(4, nan, 2).ArgMin(), 1)
	is(s, s.floats(1, inf).Sum(), inf)
	is(s, s.floats(1, -inf).Mean(), -inf)
	is(s, s.floats(inf, -inf).Sum(), nan)
	is(s, s.floats(3e38, 3e38).Mean(), 3e38)
	is(s, s.floats(7).Variance(), nan)

	xs := s.uniform(200000, 1, 2)
	xs[3], xs[70000], xs[199999] = 0, 0, 0
	is(s, s.floats(xs...).ArgMin(), 3)
	xs[150000], xs[150001], xs[190000] = nan, nan, nan
	x := s.floats(xs...)
	is(s, x.ArgMin(), 150000)
	is(s, x.ArgMax(), 150000)
	for _, v := range []flow.Value[float32]{x.Min(), x.Max(), x.Sum(), x.Mean(), x.StdDev(), x.Quantile(0.1)} {
		is(s, v, nan)
	}
}

// affine composes the maps x → m*x + c on 16 bits, which is associative and does not commute.
const affine = "(((a >> 16u) * (b >> 16u)) << 16u) | (((a & 0xffffu) * (b >> 16u) + (b & 0xffffu)) & 0xffffu)"

func composed(a, b uint32) uint32 { return (a>>16)*(b>>16)<<16 | (a&0xffff*(b>>16)+b&0xffff)&0xffff }

func (s *suite) affineMaps(n int) []uint32 {
	return generate(n, func(int) uint32 { return s.random.Uint32() | 1<<16 })
}

func running[T any](values []T, op func(a, b T) T) []T {
	results := slices.Clone(values)
	for i := 1; i < len(results); i++ {
		results[i] = op(results[i-1], results[i])
	}
	return results
}

func operatorOrder(s *suite) {
	is(s, s.count(1001).Skip(1).Reduce("b"), 1000)
	is(s, s.count(1001).Skip(1).Reduce("a"), 1)
	is(s, s.count(1001).Filter("x % 7u == 3u").Reduce("b"), 997)
	for _, n := range lengths {
		maps := s.affineMaps(n)
		want := running(maps, composed)
		is(s, of(s, maps...).Reduce(affine), want[n-1])
		gives(s, of(s, maps...).Scan(affine), want...)
	}
	long := s.affineMaps(1<<21 + 13) // which a GPU reads in longer runs
	is(s, of(s, long...).Reduce(affine), composedAll(long))
	x := s.count(1000)
	is(s, x.Reduce("min(a + b, most)", flow.Vars{"most": x.Max()}), 999)
	is(s, x.Map("x % 3u").Reduce("plus[a * 3u + b]", flow.Vars{"plus": []uint32{0, 1, 2, 1, 2, 0, 2, 0, 1}}), 0)
	fails(s, x.Reduce("t[max(a, b)]", flow.Vars{"t": x.Take(999)}), flow.ErrIndex)
	fails(s, x.Scan("t[max(a, b)]", flow.Vars{"t": x.Take(999)}), flow.ErrIndex)
}

func varianceWithOffset(s *suite) {
	for _, offset := range []float64{0, 1e4, 1e7, -1e12} {
		xs := s.uniform(300000, offset, offset+max(4, math.Abs(offset)*1e-6))
		s.near("variance", get(s, s.floats(xs...).Variance()), variance(widen(xs)), 1e-4*variance(widen(xs)))
		xs[0] = 0
		s.near("after an outlier", get(s, s.floats(xs...).Variance()), variance(widen(xs)), 1e-4*variance(widen(xs)))
	}
	is(s, s.floats(slices.Repeat([]float32{1e20}, 5000)...).Variance(), 0)
}

func nist(s *suite) {
	for name, want := range map[string][2]float64{
		"Lew": {-177.435, 277.332168}, "Lottery": {518.9587156, 291.6997275}, "Mavro": {2.001855989, 0.0004291328954},
		"Michelso": {299.8524002, 0.07901223194}, "NumAcc1": {10000002, 1}, "NumAcc2": {1.199999988, 0.09999996424},
		"NumAcc3": {1000000.219, 0.09375520299}, "NumAcc4": {10000000, 0},
	} {
		x := s.floats(dataset.NIST[float32](s, name)...)
		s.near(name+" mean", get(s, x.Mean()), want[0], 2e-6*math.Abs(want[0]))
		s.near(name+" deviation", get(s, x.StdDev()), want[1], 5e-5*want[1])
	}
}

func searches(s *suite) {
	x := s.count(1e6)
	for _, at := range []int{0, 77, 300000, 999999} {
		from := flow.Vars{"at": at}
		is(s, x.Find("x >= at", from), at)
		is(s, x.Any("x == at", from), true)
		is(s, x.All("x != at", from), false)
	}
	is(s, x.Find("x > 1000000u"), -1)
	is(s, x.All("x == i"), true)
	is(s, x.Filter("x % 2u == 1u").Find("x > 700000u"), 350000)
	is(s, x.Filter("x % 2u == 1u").All("x % 2u == 1u"), true)
	is(s, x.Map("1u").Scan("a + b").Find("x == 900000u"), 899999)

	before := s.backend.Stats().KernelsRun
	is(s, s.count(math.MaxInt32).Find("x == 5u"), 5)
	gives(s, s.count(math.MaxInt32).Filter("x % 2u == 1u").Take(2), 1, 3)
	if ran := s.backend.Stats().KernelsRun - before; ran > 20 {
		s.Errorf("%d kernels ran for what lies at the very start", ran)
	}
}

func pastOneBinding(s *suite) {
	s.needsTime()
	const n = 1<<25 + 1
	ones := of(s, slices.Repeat([]uint32{1}, n)...)
	is(s, ones.Sum(), n)
	is(s, keep(s, ones.Map("x + i")).Max(), n)
	gives(s, s.count(1<<24+1).Map("x + 1u"), generate(1<<24+1, func(i int) uint32 { return uint32(i + 1) })...)
}

func pastFourBillion(s *suite) {
	s.needsLong()
	const half = math.MaxInt/2>>31 + 1 // 2^31
	x := s.count(half).Concat(s.count(half), s.count(10).Map("x + 0x80000000u"))
	is(s, x.Filter("x != 1u").Count(), 2*half+8)
	is(s, flow.Sum64(x.Map("x & 1u")), half+5)
	is(s, x.ArgMax(), 2*half+9)
	is(s, x.Find("x == 0x80000003u"), 2*half+3)
	fails(s, x.Map("x + i").Max(), flow.ErrOverflow)
}
