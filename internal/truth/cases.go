package truth

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	builtinULPs = 4
	powULPs     = 16
)

// Cases returns a case for each builtin that is more than a primitive or two.
// Each has the special values, and n points from each range that matters to it.
func Cases(n int) []Case {
	s := sampler{rand.New(rand.NewPCG(1, 2)), n}
	angles := slices.Concat(s.between(-7, 7), s.sizes(0, 70), s.nearRightAngles())
	nearOne := slices.Concat(s.between(-1, 1), s.near(1), s.near(-1))
	positive := slices.Concat(s.between(0.3, 3), s.near(1))
	return slices.Concat([]Case{
		s.unary("exp", math.Exp, exp, s.between(-3, 3), s.between(-750, 750), s.between(709, 710)),
		s.unary("exp2", math.Exp2, exp2, s.between(-3, 3), s.between(-1100, 1100), s.between(1023, 1024)),
		s.unary("expm1", math.Expm1, expm1, s.between(-2, 2), s.between(-40, 40), s.between(690, 710)),
		s.unary("log", math.Log, log, positive),
		s.unary("log2", math.Log2, log2, positive),
		s.unary("log10", math.Log10, log10, positive),
		s.unary("log1p", math.Log1p, log1p, nearOne),
		s.unary("inverseSqrt", func(x float64) float64 { return 1 / math.Sqrt(x) }, inverseSqrt, positive),
		s.unary("sin", math.Sin, sin, angles),
		s.unary("cos", math.Cos, cos, angles),
		s.unary("tan", math.Tan, tan, angles),
		s.unary("asin", math.Asin, asin, nearOne),
		s.unary("acos", math.Acos, acos, nearOne),
		s.unary("atan", math.Atan, atan, s.between(-3, 3)),
		s.unary("sinh", math.Sinh, sinh, s.between(-3, 3), s.between(-711, 711), s.between(709, 711)),
		s.unary("cosh", math.Cosh, cosh, s.between(-3, 3), s.between(-711, 711), s.between(709, 711)),
		s.unary("tanh", math.Tanh, tanh, s.between(-1, 1), s.between(-22, 22)),
		s.unary("asinh", math.Asinh, asinh, s.between(-2, 2), s.sizes(0, 70)),
		s.unary("acosh", math.Acosh, acosh, s.between(1, 2), s.near(1), s.sizes(0, 70)),
		s.unary("atanh", math.Atanh, atanh, nearOne),
		s.unary("erf", math.Erf, erf, s.between(-2, 2), s.between(-7, 7)),
		s.unary("erfc", math.Erfc, erfc, s.between(-2, 2), s.between(0.4, 1), s.between(-7, 28)),
		s.binary(function{"atan2(x, y)", builtinULPs, signedAtan2, atan2}, pairs(s.between(-3, 3), s.between(-3, 3))),
		s.binary(function{"pow(x, y)", powULPs, math.Pow, pow}, s.powers()),
	}, s.wholePowers(), s.exactCases(), exactValues())
}

// signedAtan2 keeps the sign that Go loses when the quotient underflows.
func signedAtan2(y, x float64) float64 { return math.Copysign(math.Atan2(y, x), y) }

func (s sampler) unary(name string, plain func(float64) float64, exact func(number) number, more ...[]float64) Case {
	return function{
		expr:  name + "(x)",
		ulps:  builtinULPs,
		plain: func(x, _ float64) float64 { return plain(x) },
		exact: func(x, _ number) number { return exact(x) },
	}.at(alone(slices.Concat(specials, s.sizes(-1022, 1024), s.sizes(-60, 0), slices.Concat(more...))))
}

func (s sampler) binary(f function, more []point) Case {
	return f.at(slices.Concat(allPairs(specials, specials), pairs(s.sizes(-1022, 1024), s.sizes(-1022, 1024)), more))
}

// wholePowers have constant exponents, the smaller of which become products.
func (s sampler) wholePowers() (cases []Case) {
	for _, n := range []float64{-9, -8, -1, 0, 2, 3, 15, 16, 17} {
		cases = append(cases, function{
			expr:  fmt.Sprintf("pow(x, %v)", n),
			ulps:  powULPs,
			plain: func(x, _ float64) float64 { return math.Pow(x, n) },
			exact: func(x, _ number) number { return pow(x, exactly(n)) },
		}.at(alone(slices.Concat(specials, s.sizes(-70, 70)))))
	}
	return cases
}

// exactCases are those that Go's math gets exactly right.
func (s sampler) exactCases() []Case {
	anySize := alone(slices.Concat(specials, s.sizes(-1022, 1024), s.sizes(-3, 56)))
	ofX := func(expr string, plain func(x float64) float64) Case {
		return function{expr: expr, plain: func(x, _ float64) float64 { return plain(x) }}.at(anySize)
	}
	shifts := append(s.between(-2200, 2200), math.MinInt32, math.MaxInt32)
	return []Case{
		s.binary(function{expr: "x % y", plain: math.Mod}, s.divisions()),
		function{expr: "ldexp(x, i32(y))", plain: func(x, y float64) float64 { return math.Ldexp(x, int(y)) }}.
			at(slices.Concat(allPairs(specials, shifts[len(shifts)-6:]), pairs(s.sizes(-1022, 1024), shifts))),
		ofX("frexp(x).fract", func(x float64) float64 { fraction, _ := math.Frexp(x); return fraction }),
		ofX("f64(frexp(x).exp)", func(x float64) float64 { _, twos := math.Frexp(x); return float64(twos) }),
		ofX("modf(x).whole", math.Trunc),
		ofX("modf(x).fract", func(x float64) float64 { _, fraction := math.Modf(x); return fraction }),
	}
}

// exactValues are round numbers, which programs compare with or round down.
func exactValues() []Case {
	var twos, tens, powersOfTen []point
	for n := -1022; n <= 1023; n++ {
		twos = append(twos, point{float64(n), math.Ldexp(1, n)})
	}
	for n := -22; n <= 22; n++ {
		tens = append(tens, point{float64(n), math.Pow10(n)})
		powersOfTen = append(powersOfTen, point{math.Abs(float64(n)), math.Pow10(max(n, -n))})
	}
	first := func(x, _ float64) float64 { return x }
	second := func(_, y float64) float64 { return y }
	return []Case{
		function{expr: "exp2(x)", plain: second}.at(twos),
		function{expr: "pow(2, x)", plain: second}.at(twos),
		function{expr: "log2(y)", plain: first}.at(twos),
		function{expr: "pow(10, x)", plain: second}.at(powersOfTen),
		function{expr: "log10(y)", plain: first}.at(tens),
		function{expr: "4 * atan(x)", plain: second}.at([]point{{1, math.Pi}}),
		function{expr: "acos(x)", plain: second}.at([]point{{-1, math.Pi}, {0, math.Pi / 2}}),
		function{expr: "cos(x)", plain: second}.at([]point{{0, 1}, {math.Pi, -1}}),
		function{expr: "exp(x) * cosh(x) * erfc(x)", plain: second}.at([]point{{0, 1}}),
	}
}
