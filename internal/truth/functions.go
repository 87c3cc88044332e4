package truth

import (
	"math"
	"math/big"
	"sync"
)

// precision is the bits that every step keeps. No function below loses more than 30 of them.
const precision = 128

// anglePrecision is enough to take the multiples of pi from the largest float64, and keep 128 bits of any rest.
const anglePrecision = 1280

type number = *big.Float

func exactly(x float64) number { return big.NewFloat(x).SetPrec(precision) }
func whole(n int) number       { return exactly(float64(n)) }

// The result of each of these has the greater precision of its operands.
func add(a, b number) number { return new(big.Float).Add(a, b) }
func sub(a, b number) number { return new(big.Float).Sub(a, b) }
func mul(a, b number) number { return new(big.Float).Mul(a, b) }
func quo(a, b number) number { return new(big.Float).Quo(a, b) }
func neg(x number) number    { return new(big.Float).Neg(x) }
func abs(x number) number    { return new(big.Float).Abs(x) }
func sqrt(x number) number   { return new(big.Float).Sqrt(x) }

func ldexp(x number, n int) number { return new(big.Float).SetMantExp(x, n) }
func short(x number) number        { return new(big.Float).SetPrec(precision).Set(x) }

func nearest(x number) float64 {
	f, _ := x.Float64()
	return f
}

var (
	one    = whole(1)
	longPi = sync.OnceValue(func() number {
		inverse := func(n int) number { return quo(one, whole(n).SetPrec(anglePrecision)) }
		return sub(ldexp(smallAtan(inverse(5)), 4), ldexp(smallAtan(inverse(239)), 2)) // Machin's formula
	})
	pi  = sync.OnceValue(func() number { return short(longPi()) })
	ln2 = sync.OnceValue(func() number { return ldexp(smallAtanh(quo(one, whole(3))), 1) })
)

// series sums terms until they no longer count. Term n is term n-1 times x times the fraction that ratio gives.
func series(first, x number, ratio func(n int) (top, bottom int)) number {
	sum, term := first, first
	for n := 1; term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-int(sum.Prec()); n++ {
		top, bottom := ratio(n)
		term = quo(mul(mul(term, x), whole(top)), whole(bottom))
		sum = add(sum, term)
	}
	return sum
}

func oddReciprocals(n int) (top, bottom int) { return 2*n - 1, 2*n + 1 }

func smallAtanh(x number) number { return series(x, mul(x, x), oddReciprocals) }
func smallAtan(x number) number  { return series(x, neg(mul(x, x)), oddReciprocals) }
func smallExpm1(x number) number { return series(x, x, func(n int) (int, int) { return 1, n + 1 }) }

func exp(x number) number {
	const farOutOfRange = 5000
	if size := nearest(x); math.Abs(size) > farOutOfRange {
		x = exactly(math.Copysign(farOutOfRange, size))
	}
	twos := int(math.Round(nearest(x) / math.Ln2))
	return ldexp(add(one, smallExpm1(sub(x, mul(whole(twos), ln2())))), twos)
}

func expm1(x number) number {
	if math.Abs(nearest(x)) < 0.5 {
		return smallExpm1(x)
	}
	return sub(exp(x), one)
}

func log(x number) number {
	twos := mul(x, exactly(math.Sqrt2)).MantExp(nil) - 1
	return add(mul(whole(twos), ln2()), log1p(sub(ldexp(x, -twos), one)))
}

func log1p(x number) number {
	if math.Abs(nearest(x)) < 0.5 {
		return ldexp(smallAtanh(quo(x, add(x, whole(2)))), 1)
	}
	return log(add(one, x))
}

func exp2(x number) number        { return exp(mul(x, ln2())) }
func log2(x number) number        { return quo(log(x), ln2()) }
func log10(x number) number       { return quo(log(x), log(whole(10))) }
func inverseSqrt(x number) number { return quo(one, sqrt(x)) }

// pow takes a negative x only with a whole y.
func pow(x, y number) number {
	size := exp(mul(y, log(abs(x))))
	if x.Sign() < 0 && !ldexp(y, -1).IsInt() {
		return neg(size)
	}
	return size
}

func sinh(x number) number { return ldexp(sub(expm1(x), expm1(neg(x))), -1) }
func cosh(x number) number { return ldexp(add(exp(x), exp(neg(x))), -1) }
func tanh(x number) number { return quo(sinh(x), cosh(x)) }

func asinh(x number) number {
	square := mul(x, x)
	return mul(whole(x.Sign()), log1p(add(abs(x), quo(square, add(one, sqrt(add(one, square)))))))
}

func acosh(x number) number { return log(add(x, sqrt(sub(mul(x, x), one)))) }
func atanh(x number) number { return ldexp(sub(log1p(x), log1p(neg(x))), -1) }

func sin(x number) number {
	halves, _ := add(quo(x, longPi()), exactly(0.5*float64(x.Sign()))).Int(nil)
	rest := short(sub(x, mul(new(big.Float).SetInt(halves), longPi())))
	if halves.Bit(0) == 1 {
		rest = neg(rest)
	}
	return series(rest, neg(mul(rest, rest)), func(n int) (int, int) { return 1, 2 * n * (2*n + 1) })
}

func cos(x number) number { return sin(add(x, ldexp(longPi(), -1))) }
func tan(x number) number { return quo(sin(x), cos(x)) }

func atan(x number) number {
	const halvings = 3
	for range halvings {
		x = quo(x, add(one, sqrt(add(one, mul(x, x)))))
	}
	return ldexp(smallAtan(x), halvings)
}

func atan2(y, x number) number {
	if x.Sign() < 0 {
		return add(atan(quo(y, x)), mul(whole(y.Sign()), pi()))
	}
	return atan(quo(y, x))
}

func asin(x number) number { return ldexp(atan(quo(x, add(one, sqrt(sub(one, mul(x, x)))))), 1) }
func acos(x number) number { return ldexp(asin(sqrt(ldexp(sub(one, x), -1))), 1) }

// erfSeriesEnd is where the series of erf gives way to the continued fraction of erfc.
const erfSeriesEnd = 4

func gaussian(x number) number { return quo(exp(neg(mul(x, x))), sqrt(pi())) }

func erf(x number) number {
	if math.Abs(nearest(x)) > erfSeriesEnd {
		return mul(whole(x.Sign()), sub(one, erfc(abs(x))))
	}
	return mul(gaussian(x), series(ldexp(x, 1), mul(x, x), func(n int) (int, int) { return 2, 2*n + 1 }))
}

func erfc(x number) number {
	if nearest(x) <= erfSeriesEnd {
		return sub(one, erf(x))
	}
	denominator := x
	for n := 80; n > 0; n-- {
		denominator = add(x, quo(ldexp(whole(n), -1), denominator))
	}
	return quo(gaussian(x), denominator)
}
