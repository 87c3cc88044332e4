package conformance

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/flow"
)

// What the wide and the narrow scalars promise beyond the others.

func float64Sums(s *suite) {
	s.needsFloat64()
	lengths := []int{1000, 140001}
	if !testing.Short() {
		lengths = append(lengths, 1<<22+5)
	}
	for _, n := range lengths {
		for _, each := range []float64{0.1, 1.0 / 3} {
			times := func(n int) float64 {
				product, _ := new(big.Rat).Mul(new(big.Rat).SetFloat64(each), big.NewRat(int64(n), 1)).Float64()
				return product
			}
			values := slices.Repeat([]float64{each}, n)
			x := of(s, values...)
			sums := []float64{get(s, x.Sum()), get(s, streamOf(s, values, 1<<16).Sum())}
			s.within(sums, []float64{times(n), times(n)}, 1e-15, 0)
			s.within(collect(s, x.Scan("a + b").Skip(n-2)), []float64{times(n - 1), times(n)}, 1e-14, 0)
			s.within(collect(s, x.SumBy(s.count(n).Map("x % 2"), 2)), []float64{times(n - n/2), times(n / 2)}, 1e-14, 0)
			halves := []float64{times(n / 2), times(n / 2)}
			s.within(collect(s, x.Take(n/2*2).Rows(n/2).Sum()), halves, 1e-14, 0)
			s.within(collect(s, x.Take(n/2*2).Rows(2).Transpose().Sum()), halves, 1e-14, 0)
			is(s, x.Mean64(), each)
			is(s, x.Mean(), float32(each))
			is(s, x.Variance64(), 0)
		}
	}
}

func float64AtAnyScale(s *suite) {
	s.needsFloat64()
	base := generate(1000, func(int) float64 { return 2 + s.random.Float64() })
	mean, variance, _ := float64Kind.moments(base)
	for _, exponent := range []int{-1015, -401, 0, 399, 1021} {
		x := of(s, generate(len(base), func(i int) float64 { return math.Ldexp(base[i], exponent) })...)
		s.within([]float64{get(s, x.Mean64())}, []float64{math.Ldexp(mean, exponent)}, 1e-15, 0)
		s.within([]float64{get(s, x.StdDev64())}, []float64{math.Ldexp(math.Sqrt(variance), exponent)}, 1e-13, 0)
	}
	is(s, of(s, 0x1p1000, 0x1p1000, 3, 0x1p-1000, 0x1p-1000).Product(), 3)
	is(s, of(s, 1e300, 1e300).Mean(), inf)
	is(s, of(s, 1, math.Inf(1)).Variance64(), math.NaN())
	logits := of(s, 1000, 1001, -1e300, 1e300).Rows(2)
	s.within(collect(s, logits.Softmax().Flat()), []float64{1 / (1 + math.E), 1 / (1 + 1/math.E), 0, 1}, 1e-15, 0)
	logs := []float64{-math.Log1p(math.E), -math.Log1p(1 / math.E), -2e300, 0}
	s.within(collect(s, logits.LogSoftmax().Flat()), logs, 1e-15, 0)

	special := []float64{math.NaN(), 0x1p-1074, math.Inf(1), -0x1p-1060, math.Inf(-1), math.MaxFloat64}
	s.equal("Sort", collect(s, of(s, special...).Sort()), picked(special, []uint32{4, 3, 1, 5, 2, 0}))
	is(s, of(s, special...).ArgMax(), 0)
	is(s, of(s, special...).Min(), math.NaN())
	gives(s, of(s, math.NaN(), -1, 0, -0.5, math.Nextafter(-0.5, -1), 0x1p-1000).Histogram(2, -1, 0), 2, 2)
}

func wideIntegersAreExact(s *suite) {
	const most, least = math.MaxInt64, math.MinInt64
	is(s, of[int64](s, most, most, -5, least, least).Sum(), -7)
	is(s, streamOf(s, []int64{most, most, least}, 1).Sum(), most-1)
	is(s, of[uint64](s, most, most, 1).Sum(), math.MaxUint64)
	is(s, of[int64](s, 1<<31, -1<<32).Product(), least)
	is(s, flow.Sum64(of(s, slices.Repeat([]uint16{math.MaxUint16}, 140001)...)), 140001*math.MaxUint16)
	is(s, flow.Sum64(of(s, slices.Repeat([]int8{-128}, 140001)...)), -128*140001)
	fails(s, of[int64](s, most, 1).Sum(), flow.ErrOverflow)
	fails(s, of[int64](s, least, -1).Sum(), flow.ErrOverflow)
	fails(s, of[uint64](s, most, most, 2).Sum(), flow.ErrOverflow)
	fails(s, flow.Sum64(of[uint64](s, most, 1)), flow.ErrOverflow)
	fails(s, of[int64](s, 1<<31, 1<<32).Product(), flow.ErrOverflow)

	x, keys := of[int64](s, most, -3, most, least, 1), of[uint32](s, 0, 1, 0, 0, 1)
	same(s, "SumBy", collect(s, x.SumBy(keys, 2)), []int64{most - 1, -2})
	fails(s, x.Take(3).SumBy(keys.Take(3), 2), flow.ErrOverflow)
	same(s, "a running sum", collect(s, x.Scan("a + b")), []int64{most, most - 3, -5, most - 4, most - 3})
	m := of[int64](s, 1<<31+1, -1<<31, 3).Rows(3)
	same(s, "Pairs", collect(s, flow.Pairs(m, m.Map("abs(x)"), "x * y").Flat()), []int64{1<<32 + 10})
	fails(s, flow.Pairs(m, m, "x * y"), flow.ErrOverflow)

	// Times in nanoseconds, which no float64 tells apart.
	const now = 1_800_000_000_000_000_000
	times := of(s, generate(1000, func(i int) int64 { return now + int64(i) })...)
	s.near("StdDev", get(s, times.StdDev()), math.Sqrt(1000*1001/12.0), 1e-2)
	is(s, times.Mean(), now)
	gives(s, times.Histogram(2, now, now+512), 256, 257)
	ends := flow.Vars{"lo": times.Min(), "hi": times.Max()}
	gives(s, flow.MapTo[float32](times.Skip(999), "select(0, f32(x - lo) / f32(hi - lo), hi > lo)", ends), 1)
	gives(s, times.Map("(x - first) / 400", flow.Vars{"first": times.Min()}).Skip(799).Take(2), 1, 2)
}

func narrowResultsMustFit(s *suite) {
	pixels := of[uint8](s, 0, 100, 200)
	gives(s, pixels.Map("min(x * 2, 255)"), 0, 200, 255)
	gives(s, pixels.Filter("x < 128").Map("x * 2"), 0, 200)
	gives(s, flow.PairsTo[int32](pixels.Rows(3), of[int8](s, -128, -128, 127).Rows(3), "i32(x) * y").Flat(), 12600)
	is(s, of[int8](s, 127, 127, -128).Sum(), 126)
	for says, result := range map[string]flow.Output{
		`Map("x * 2"), a result does not fit uint8`: pixels.Map("x * 2").Max().To(new(uint8)),
		"does not fit int8":                         of[int8](s, -128).Map("x - 1").To(new([]int8)),
		"does not fit uint8; Sum64":                 pixels.Sum().To(new(uint8)),
		`Scan("a + b")`:                             pixels.Scan("a + b").To(new([]uint8)),
		`Reduce("a + b")`:                           pixels.Reduce("a + b").To(new(uint8)),
		"As[int8], an element does not fit":         flow.As[int8](pixels).To(new([]int8)),

		"does not fit Float16": flow.As[flow.Float16](pixels).Map("x * 1e3").To(new([]flow.Float16)),
	} {
		err := flow.Run(s.Context(), result)
		if !errors.Is(err, flow.ErrOverflow) || !strings.Contains(err.Error(), says) {
			s.Errorf("got the error %v, want an overflow with %q", err, says)
		}
	}
	// A half is rounded after each step, also where no step stores it.
	thirds := flow.MapTo[flow.Float16](s.floats(1), "x / 3")
	gives(s, flow.MapTo[float32](thirds, "x"), 1365.0/4096)
	s.equal("a half", collect(s, thirds)[0].Float32(), float32(1365.0/4096))
}

func numbersTakeTheirContext(s *suite) {
	vars := flow.Vars{"tenth": 0.1, "large": int64(1<<53 + 1), "top": uint64(math.MaxUint64), "n": 7}
	gives(s, s.floats(3).Map("x * tenth", vars), 3*float32(0.1))
	same(s, "an int64", collect(s, of[int64](s, 2).Map("x + large + n", vars)), []int64{1<<53 + 10})
	same(s, "a uint64", collect(s, of[uint64](s, 2).Map("top - x", vars)), []uint64{math.MaxUint64 - 2})
	fails(s, of[uint64](s, 2).Map("x + n", flow.Vars{"n": -1}), flow.ErrOverflow)
	if s.backend.Limits().Float64 {
		x := of(s, 1.0, 2.0)
		gives(s, x.Map("x * tenth", vars), 0.1, 0.2)
		gives(s, x.Map("x * 0.1"), 0.1, 0.2)
		gives(s, x.Map("x / n", flow.Vars{"n": x.Count()}), 0.5, 1)
		gives(s, x.Map("x - mean", flow.Vars{"mean": x.Mean64()}), -0.5, 0.5)
	}
}

func lackOfFloat64(s *suite) {
	type mixed struct {
		Wide   float64
		Single float32
	}
	gives(s, flow.MapTo[float32](of(s, mixed{1, 2}).Map("mixed(x.Wide / 3, x.Single + 1)"), "x.Single"), 3)
	gives(s, flow.Convert[float32]([]float64{0.5}).On(s.backend), 0.5)
	for _, out := range []flow.Output{
		of(s, 1.0).Sum().To(new(float64)), s.floats(1).Mean64().To(new(float64)),
		s.floats(1).Map("f32(f64(x) / 3)").To(new([]float32)),
	} {
		err := flow.Run(s.Context(), out)
		if s.backend.Limits().Float64 {
			s.check(err)
		} else if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), "has no float64") {
			s.Errorf("got the error %v, want one that says that there is no float64", err)
		}
	}
}
