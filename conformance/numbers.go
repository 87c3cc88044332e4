package conformance

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

var numberTests = []test{
	{"UnaryBuiltins", unaryBuiltins}, {"BinaryBuiltins", binaryBuiltins}, {"ExactDivision", exactDivision},
	{"Integers", integers}, {"Conversions", conversions}, {"NaN", notANumber}, {"Constants", constants},
	{"GoIntegers", goIntegers}, {"CastsOfGoIntegers", castsOfGoIntegers},
	{"ExtremesOfNegations", extremesOfNegations},
}

const smallestNormal = 0x1p-126

// wholeRange returns floats of every sign and size, the special ones, and many near the usual trouble spots.
func (s *suite) wholeRange(n int) []float32 {
	xs := []float32{0, float32(math.Copysign(0, -1)), nan}
	for _, x := range []float32{
		inf, math.MaxFloat32, smallestNormal, 0.5, 1, 1.5, 2, 2.5, 3, 4.5, 44, 50, 88.5, 89.3, 100,
		1e-6, 1e6, 1e10, 1e30,
		1.000001, 0.999999, math.Pi, math.Pi / 2, 9, 127.9, 252.898209, 7.729179e28,
	} {
		xs = append(xs, x, -x)
	}
	for len(xs) < n {
		x := math.Float32frombits(s.random.Uint32())
		if math.Abs(float64(x)) >= smallestNormal {
			xs = append(xs, x)
		}
		scale := []float64{1e-3, 1, 2, 10, 100, 7000}[s.random.IntN(6)]
		xs = append(xs, s.uniform(1, -scale, scale)[0], s.uniform(1, 1-scale/100, 1+scale/100)[0])
	}
	return xs[:n]
}

// accurate allows a relative error, results that underflow, and either side of overflow.
func accurate(got float32, want, relative, absolute float64) bool {
	if math.Abs(want)*(1+relative) > math.MaxFloat32 && got == float32(math.Copysign(math.Inf(1), want)) {
		return true
	}
	return isClose(float64(got), want, max(relative*math.Abs(want), absolute, 1.001*smallestNormal))
}

func unaryBuiltins(s *suite) {
	exact := map[string]func(float64) float64{
		"abs": math.Abs, "ceil": math.Ceil, "floor": math.Floor, "round": math.RoundToEven, "trunc": math.Trunc,
		"saturate": func(x float64) float64 { return min(max(x, 0), 1) },
		"sign":     func(x float64) float64 { return min(max(x*1e300, -1), 1) },
	}
	approximate := map[string]func(float64) float64{
		"acos": math.Acos, "acosh": math.Acosh, "asin": math.Asin, "asinh": math.Asinh,
		"atan": math.Atan, "atanh": math.Atanh,
		"cos": math.Cos, "cosh": math.Cosh, "erf": math.Erf, "erfc": math.Erfc, "exp": math.Exp, "exp2": math.Exp2,
		"expm1": math.Expm1, "log": math.Log, "log10": math.Log10, "log1p": math.Log1p, "log2": math.Log2,
		"sin": math.Sin, "sinh": math.Sinh, "sqrt": math.Sqrt, "tan": math.Tan, "tanh": math.Tanh, "length": math.Abs,
		"inverseSqrt": func(x float64) float64 { return 1 / math.Sqrt(x) },
		"degrees":     func(x float64) float64 { return x * 180 / math.Pi },
		"radians":     func(x float64) float64 { return x * math.Pi / 180 },
		"fract":       func(x float64) float64 { return x - math.Floor(x) },
	}
	xs := s.wholeRange(30000)
	for relative, functions := range map[float64]map[string]func(float64) float64{0: exact, 1e-5: approximate} {
		for name, f := range functions {
			absolute := map[string]float64{"sin": 1e-7, "cos": 1e-7, "tan": 1e-7}[name]
			for i, got := range collect(s, s.floats(xs...).Map(name+"(x)")) {
				if want := f(float64(xs[i])); !accurate(got, want, relative, absolute) {
					s.Errorf("%s(%.9g) is %.9g, want %.9g", name, xs[i], got, want)
					break
				}
			}
		}
	}
}

func binaryBuiltins(s *suite) {
	const specials = 57
	xs, ys := s.wholeRange(30000), s.wholeRange(30000)
	s.random.Shuffle(len(ys), func(i, j int) { ys[i], ys[j] = ys[j], ys[i] })
	for _, x := range xs[:specials] {
		xs, ys = append(xs, slices.Repeat([]float32{x}, specials)...), append(ys, xs[:specials]...)
	}
	for _, c := range []struct {
		expr     string
		want     func(x, y float64) float64
		relative float64
	}{
		{"x / y", func(x, y float64) float64 { return x / y }, 0x1p-22},
		{"x % y", math.Mod, 0},
		{"pow(x, y)", math.Pow, 1e-4},
		{"pow(x, 3)", func(x, _ float64) float64 { return x * x * x }, 1e-6},
		{"pow(x, -2.0)", func(x, _ float64) float64 { return 1 / (x * x) }, 1e-6},
		{"atan2(x, y)", math.Atan2, 1e-5},
		{"min(x, y)", func(x, y float64) float64 { return min(x, y) }, 0},
		{"max(x, y)", func(x, y float64) float64 { return max(x, y) }, 0},
		{"distance(x, y)", func(x, y float64) float64 { return math.Abs(x - y) }, 1e-6},
		{"ldexp(x, i32(i % 600u) - 300)", nil, 0},
	} {
		for i, got := range collect(s, s.floats(xs...).Map(c.expr, flow.Vars{"y": ys})) {
			x, y := float64(xs[i]), float64(ys[i])
			want := math.Ldexp(x, i%600-300)
			if c.want != nil {
				want = c.want(x, y)
			}
			if c.expr == "atan2(x, y)" && !math.IsNaN(want) {
				want = math.Copysign(want, x) // Go loses the sign when the quotient underflows
			}
			if !accurate(got, want, c.relative, 0) {
				s.Errorf("%s of %.9g and %.9g is %.9g, want %.9g", c.expr, x, y, got, want)
				break
			}
		}
	}
	x := s.floats(-1, 0.25, 0.5, 2)
	gives(s, x.Map("step(0.5, x)"), 0, 0, 1, 1)
	gives(s, x.Map("smoothstep(0.0, 1.0, x)"), 0, 0.15625, 0.5, 1)
	gives(s, x.Map("mix(2.0, 6.0, x) + fma(x, 2.0, 1.0)"), -3, 4.5, 6, 15)
	gives(s, x.Map("let f = frexp(x * 3.0); f.fract + f32(f.exp) * 10.0"), 19.25, 0.75, 10.75, 30.75)
	gives(s, x.Map("let m = modf(x * 1.5); m.fract + m.whole * 10.0"), -10.5, 0.375, 0.75, 30)
}

func exactDivision(s *suite) {
	factors := whole[float32](s, 20000, 1, 4096)
	divisors := generate(len(factors), func(int) float32 {
		return float32(math.Ldexp(float64(1+s.random.IntN(4095)), s.random.IntN(228)-125))
	})
	x := s.floats(factors...)
	products := generate(len(factors), func(i int) float32 { return factors[i] * divisors[i] })
	gives(s, s.floats(products...).Map("x / y", flow.Vars{"y": divisors}), factors...)
	gives(s, keep(s, x.Map("x * x")).Map("sqrt(x)"), factors...)
	gives(s, s.floats(products...).Map("x / y", flow.Vars{"y": factors}), divisors...)
	by := flow.Vars{"y": []float32{41, 41, 2e38, 3, 0x1p73}}
	gives(s, s.floats(41, 287, 1e38, math.MaxFloat32, 0x1.758334p-43).Map("x / y", by),
		1, 7, 0.5, math.MaxFloat32/3, 0x1.758334p-116)
	gives(s, s.floats(41, 82, 123).Map("floor(x / 41.0)"), 1, 2, 3)
	gives(s, s.floats(1e10, -7.5).Map("x % 3.0"), 1, -1.5)
	gives(s, s.floats(-2, 0).Map("pow(x, y)", flow.Vars{"y": []float32{3, 0}}), -8, 1)
}

func integers(s *suite) {
	edges := []uint32{
		0, 1, 2, 3, 7, 31, 32, 33, 1<<31 - 1, 1 << 31, 1<<31 + 1,
		math.MaxUint32 - 6, math.MaxUint32 - 2, math.MaxUint32,
	}
	anySize := func(int) uint32 { return s.random.Uint32() >> s.random.IntN(32) }
	xs, ys := generate(20000, anySize), generate(20000, anySize)
	for _, x := range edges {
		xs, ys = append(xs, slices.Repeat([]uint32{x}, len(edges))...), append(ys, edges...)
	}
	nonzero := func(y uint32) uint32 { return max(y, 1) }
	for expr, want := range map[string]func(x, y uint32) uint32{
		"x / y":            func(x, y uint32) uint32 { return x / nonzero(y) },
		"x % y":            func(x, y uint32) uint32 { return x % nonzero(y) },
		"x / 7u + x % 16u": func(x, _ uint32) uint32 { return x/7 + x%16 },
		"u32(i32(x) / i32(y))": func(x, y uint32) uint32 {
			return uint32(int32(x) / int32(nonzero(y)))
		},
		"u32(i32(x) % i32(y))": func(x, y uint32) uint32 {
			return uint32(int32(x) % int32(nonzero(y)))
		},
		"(x * y - x + 3u) ^ (~x | y)": func(x, y uint32) uint32 { return (x*y - x + 3) ^ (^x | y) },
		"(x << y) + (x >> y) + u32(i32(x) >> y)": func(x, y uint32) uint32 {
			return x<<(y%32) + x>>(y%32) + uint32(int32(x)>>(y%32))
		},
		"min(x, y) + 3u * u32(max(i32(x), i32(y))) + u32(abs(i32(x)))": func(x, y uint32) uint32 {
			return min(x, y) + 3*uint32(max(int32(x), int32(y))) + uint32(max(int32(x), -int32(x)))
		},
		"u32(x < y) + 2u * u32(i32(x) <= i32(y)) + 4u * u32(x != y)": func(x, y uint32) uint32 {
			return flag(x < y) + 2*flag(int32(x) <= int32(y)) + 4*flag(x != y)
		},
		"countOneBits(x) + 64u * countLeadingZeros(x) + 4096u * countTrailingZeros(x)": func(x, _ uint32) uint32 {
			return uint32(bits.OnesCount32(x) + 64*bits.LeadingZeros32(x) + 4096*bits.TrailingZeros32(x))
		},
		"reverseBits(x)":      func(x, _ uint32) uint32 { return bits.Reverse32(x) },
		"firstTrailingBit(x)": func(x, _ uint32) uint32 { return uint32(bits.Len32(x&-x) - 1) },
		"u32(firstLeadingBit(i32(x)))": func(x, _ uint32) uint32 {
			return uint32(bits.Len32(x^uint32(int32(x)>>31)) - 1)
		},
		"extractBits(x, y % 40u, 9u)":      func(x, y uint32) uint32 { return x >> (y % 40) & 511 },
		"u32(extractBits(i32(x), 4u, 8u))": func(x, _ uint32) uint32 { return uint32(int8(x >> 4)) },
		"insertBits(x, y, 8u, 16u)":        func(x, y uint32) uint32 { return x&0xff0000ff | y&0xffff<<8 },
	} {
		got := collect(s, of(s, xs...).Map(expr, flow.Vars{"y": ys}))
		s.equal(expr, got, generate(len(xs), func(i int) uint32 { return want(xs[i], ys[i]) }))
	}
	gives(s, of[int32](s, -7, -1, 7).Map("x % 5"), -2, -1, 2)
	by := flow.Vars{"y": []int32{0, -1}}
	gives(s, of[int32](s, 9, math.MinInt32).Map("x / y", by), 9, math.MinInt32)
	gives(s, of[int32](s, 9, math.MinInt32).Map("x % y", by), 0, 0)
}

func flag(holds bool) uint32 {
	if holds {
		return 1
	}
	return 0
}

func conversions(s *suite) {
	x := s.floats(3e9, -3e9, -1, 1.9, -1.9, nan, inf, -inf, 5e9, 2147483648)
	gives(s, flow.MapTo[int32](x, "i32(x)"),
		2147483520, math.MinInt32, -1, 1, -1, 0, 2147483520, math.MinInt32, 2147483520, 2147483520)
	gives(s, flow.MapTo[uint32](x, "u32(x)"), 3e9, 0, 0, 1, 0, 0, 4294967040, 0, 4294967040, 1<<31)
	words := whole[uint32](s, 5000, 0, 1<<32)
	unsigned := generate(len(words), func(i int) float32 { return float32(words[i]) })
	gives(s, flow.MapTo[float32](of(s, words...), "f32(x)"), unsigned...)
	signed := generate(len(words), func(i int) float32 { return float32(int32(words[i])) })
	gives(s, flow.MapTo[float32](of(s, words...), "f32(i32(x))"), signed...)

	gives(s, flow.Convert[float32]([]float64{0.1, math.Inf(1), math.NaN()}).On(s.backend), 0.1, inf, nan)
	gives(s, flow.Convert[int32]([]byte{1, 255}).On(s.backend).Map("-x"), -1, -255)
	fails(s, flow.Convert[float32]([]float64{1e39}).On(s.backend), flow.ErrOverflow)
	fails(s, flow.Convert[uint32]([]int{-1}).On(s.backend).Sum(), flow.ErrOverflow)
	fails(s, flow.Convert[int32]([]float64{0.5}).On(s.backend), flow.ErrOverflow)
}

func notANumber(s *suite) {
	x, y := s.floats(nan, 1, nan, 1, 2), flow.Vars{"y": []float32{1, nan, nan, 1, 1}}
	for expr, want := range map[string][]uint32{
		"x != x": {1, 0, 1, 0, 0}, "x == y": {0, 0, 0, 1, 0}, "x != y": {1, 1, 1, 0, 1},
		"!(x < y)": {1, 1, 1, 1, 1}, "!(x >= y)": {1, 1, 1, 0, 0}, "x <= y": {0, 0, 0, 1, 0},
		"x < y || x > y": {0, 0, 0, 0, 1}, "x < 5.0 || x >= 5.0": {0, 1, 0, 1, 1},
		"isNan(x * 0.0)": {1, 0, 1, 0, 0}, "isNan(x - x)": {1, 0, 1, 0, 0}, "isInf(1.0 / (x - 1.0))": {0, 1, 0, 1, 0},
	} {
		s.equal(expr, collect(s, flow.MapTo[uint32](x, "u32("+expr+")", y)), want)
	}
	gives(s, x.Map("select(y, x, x < y)", y), 1, nan, nan, 1, 1)
	gives(s, x.Map("select(x, y, x > y)", y), nan, 1, nan, 1, 1)
	gives(s, x.Map("select(x, 1.5, x < 1.5)"), nan, 1.5, nan, 1.5, 2)
	plain := s.define("fn relu(x: f32) -> f32 { if x < 0.0 { return 0.0; } return x; }")
	gives(s, x.Map("relu(x)", plain), nan, 1, nan, 1, 2)
	doubling := s.define("fn relu(x: f32) -> f32 { let y = x * 2.0; if y < 0.0 { return 0.0; } return y; }")
	gives(s, x.Map("relu(x)", doubling), nan, 2, nan, 2, 4)
	gives(s, x.Map("rounded(x + 1e8) - 1e8"), nan, 0, nan, 0, 0)

	const places = 300
	xs := generate(places*places, func(i int) float32 { return []float32{2, nan}[flag(i/places == i%places)] })
	want := generate(len(xs), func(i int) float32 { return min(xs[i], 1) })
	gives(s, s.floats(xs...).Map("clamp(x, 0.0, 1.0)"), want...)
	for place := 0; place < places; place += 13 {
		gives(s, s.floats(xs[place*places:][:places]...).Map("clamp(x, 0.0, 1.0)"), want[place*places:][:places]...)
	}
}

func constants(s *suite) {
	gives(s, s.floats(1, 2).Map("7.0"), 7, 7)
	gives(s, s.floats(3).Map("1").Map("x / 2"), 0.5)
	gives(s, s.floats(3).Map("x * (1/2) + x * 1 / 2"), 1.5)
	gives(s, s.floats(0).Map("round(4.5) + x"), 4)
	gives(s, s.floats(4.5).Map("round(x)"), 4)
	gives(s, s.floats(0).Map("x + 3.4028234663852886e38"), math.MaxFloat32)
	for _, bits := range []uint32{1, 0x7fffff, 0x800000, 0x3dcccccd, 0x7f7fffff, 0x80000000, 0x80000001, 0xff7fffff} {
		expr := fmt.Sprintf("bitcast<u32>(select(%xf, 1.0, x > 0u))", math.Float32frombits(bits))
		gives(s, of[uint32](s, 0, 1).Map(expr), bits, math.Float32bits(1))
	}
	gives(s, of[int32](s, 0).Map("x + -2147483648"), math.MinInt32)
	gives(s, s.floats(1, -1, 0).Map("x / 0.0"), inf, -inf, nan)
	for _, special := range []float32{inf, -inf, nan, math.MaxFloat32} {
		gives(s, s.floats(1).Map("x * v", flow.Vars{"v": special}), special)
	}
	reserved := flow.Vars{"std": 1, "target": 2, "filter": 3, "mod": 4, "main": 5}
	gives(s, s.floats(1).Map("x + std + target * filter + mod + main", reserved), 17)
}

func goIntegers(s *suite) {
	n := flow.Vars{"n": 3, "big": int64(3e9), "on": true}
	gives(s, s.floats(2).Map("x * (n / 2)", n), 3)
	gives(s, of[int32](s, 2).Map("x * (n / 2)", n), 2)
	gives(s, of[uint32](s, 1).Map("select(0u, (x << n) + big + max(n, 1), on)", n), 3e9+11)
	fails(s, of[int32](s, 1).Map("x + big", n), flow.ErrOverflow)
	gives(s, of[int32](s, 1).Map("let wide = big * n; select(0, x + wide / big, wide > 0 && big < 3.1e9)", n), 4)
	fails(s, of[int32](s, 1).Map("x + n * 1000000000", n), flow.ErrOverflow)

	x := s.floats(1, 2, 3)
	lazy := flow.Vars{"n": x.Count(), "none": x.Find("x > 9.0"), "any": x.Any("x > 2.0")}
	gives(s, x.Map("select(0.0, x * (n / 2) + none, any)", lazy), 0.5, 2, 3.5)
	fails(s, of[uint32](s, 1).Map("x + none", lazy), flow.ErrOverflow)
}

func castsOfGoIntegers(s *suite) {
	const n, side, now, then, big = 7, 100_001, 1_700_000_003, 1_700_000_000, 3_000_000_000
	given := flow.Vars{"n": n, "side": side, "now": now, "then": then, "big": int64(big), "count": s.count(n).Count()}
	for expr, want := range map[string]float64{
		"f32(n / 2)":                           n / 2,
		"f32(-count / 2)":                      -n / 2,
		"f32(max(n, 1) / 2 * 2)":               n / 2 * 2,
		"f32(select(n / 2, n, x > 0.0))":       n / 2,
		"f32(n / (count - 7))":                 n,
		"f32(n) / 2":                           3.5,
		"f32(now % 4) + f32(now & 1)":          now%4 + now&1,
		"f32(now - then)":                      now - then,
		"f32(side * (side - 1) / 2)":           side * (side - 1) / 2,
		"f32(max(-now - then, -side * side))":  -now - then,
		"f32(big)":                             big,
		"f32(u32(big + 1) - 3000000000u)":      1,
		"f32(u32(max(n - 10, 0)))":             0,
		"f32(u32(abs(n - 10)) + u32(n / 2))":   3 + n/2,
		"f32(i32(n / 2)) + f32(bool(n / 100))": n / 2,
	} {
		s.near(expr, collect(s, s.floats(0).Map(expr, given))[0], want, 0x1p-22*math.Abs(want))
	}
	fails(s, s.floats(0).Map("f32(big / 2)", given), flow.ErrOverflow)
}
