package ir

import "math"

var (
	primitives       = withFloats[float32](Float, otherPrimitives)
	doublePrimitives = withFloats[float64](Double, [NumOps]Primitive{})
)

// withFloats adds the primitives that take either kind of float.
func withFloats[F float32 | float64](t Type, table [NumOps]Primitive) [NumOps]Primitive {
	value := func(bits uint64) F { return F(t.Value(bits)) }
	arithmetic := func(name string, eval func(a, b F) F) Primitive {
		return binary(name, t, t, func(a, b uint64) uint64 { return t.Bits(float64(eval(value(a), value(b)))) })
	}
	comparison := func(name string, test func(a, b F) bool) Primitive {
		return binary(name, t, Bool, func(a, b uint64) uint64 { return truth(test(value(a), value(b))) })
	}
	signBit := uint64(1) << (32*t.Words() - 1)

	table[FAdd] = commuting(arithmetic("fadd", func(a, b F) F { return a + b }))
	table[FSub] = arithmetic("fsub", func(a, b F) F { return a - b })
	table[FMul] = commuting(arithmetic("fmul", func(a, b F) F { return a * b }))
	table[FDiv] = arithmetic("fdiv", func(a, b F) F { return a / b })
	table[FSqrt] = mathOp("fsqrt", t, t, math.Sqrt)
	table[FNeg] = unary("fneg", t, t, func(a uint64) uint64 { return a ^ signBit })
	table[FAbs] = unary("fabs", t, t, func(a uint64) uint64 { return a &^ signBit })
	table[FMin] = commuting(arithmetic("fmin", func(a, b F) F { return min(a, b) }))
	table[FMax] = commuting(arithmetic("fmax", func(a, b F) F { return max(a, b) }))
	table[Floor] = mathOp("floor", t, t, math.Floor)
	table[Round] = mathOp("round", t, t, math.RoundToEven)
	table[Pin] = unary("pin", t, t, same)
	table[FEq] = commuting(comparison("feq", func(a, b F) bool { return a == b }))
	table[FLt] = comparison("flt", func(a, b F) bool { return a < b })
	table[FLe] = comparison("fle", func(a, b F) bool { return a <= b })
	table[IsNaN] = unary("isnan", t, Bool, func(a uint64) uint64 { return truth(math.IsNaN(t.Value(a))) })
	table[FToS] = unary("ftos", t, Word, func(a uint64) uint64 { return uint64(uint32(int32(value(a)))) })
	return table
}

var otherPrimitives = [NumOps]Primitive{
	Exp2: mathOp("exp2", Float, Float, math.Exp2),
	Log2: mathOp("log2", Float, Float, math.Log2),

	Add:     commuting(wordOp("add", func(a, b uint32) uint32 { return a + b })),
	Sub:     wordOp("sub", func(a, b uint32) uint32 { return a - b }),
	Mul:     commuting(wordOp("mul", func(a, b uint32) uint32 { return a * b })),
	MulHigh: binary("mulhigh", Word, Word, func(a, b uint64) uint64 { return a * b >> 32 }),
	UDiv:    wordOp("udiv", func(a, b uint32) uint32 { return a / max(b, 1) }),
	And:     commuting(wordOp("and", func(a, b uint32) uint32 { return a & b })),
	Or:      commuting(wordOp("or", func(a, b uint32) uint32 { return a | b })),
	Xor:     commuting(wordOp("xor", func(a, b uint32) uint32 { return a ^ b })),
	Shl:     wordOp("shl", func(a, b uint32) uint32 { return a << (b % 32) }),
	UShr:    wordOp("ushr", func(a, b uint32) uint32 { return a >> (b % 32) }),
	SShr:    wordOp("sshr", func(a, b uint32) uint32 { return uint32(int32(a) >> (b % 32)) }),
	UMin:    commuting(wordOp("umin", func(a, b uint32) uint32 { return min(a, b) })),
	UMax:    commuting(wordOp("umax", func(a, b uint32) uint32 { return max(a, b) })),
	SMin:    commuting(wordOp("smin", func(a, b uint32) uint32 { return uint32(min(int32(a), int32(b))) })),
	SMax:    commuting(wordOp("smax", func(a, b uint32) uint32 { return uint32(max(int32(a), int32(b))) })),

	Eq:  commuting(binary("eq", Word, Bool, func(a, b uint64) uint64 { return truth(a == b) })),
	ULt: binary("ult", Word, Bool, func(a, b uint64) uint64 { return truth(a < b) }),
	SLt: binary("slt", Word, Bool, func(a, b uint64) uint64 { return truth(int32(a) < int32(b)) }),

	Both:   commuting(binary("both", Bool, Bool, func(a, b uint64) uint64 { return a & b })),
	Either: commuting(binary("either", Bool, Bool, func(a, b uint64) uint64 { return a | b })),
	Not:    unary("not", Bool, Bool, func(a uint64) uint64 { return a ^ True }),

	SToF:     fromWord("stof", Float, func(a uint32) float64 { return float64(int32(a)) }),
	UToF:     fromWord("utof", Float, func(a uint32) float64 { return float64(a) }),
	Bits:     unary("bits", Float, Word, same),
	FromBits: unary("frombits", Word, Float, same),
	FromHalf: fromWord("fromhalf", Float, halfValue),
	ToHalf:   unary("tohalf", Float, Word, func(a uint64) uint64 { return nearestHalf(uint32(a)) }),

	Widen:    mathOp("widen", Float, Double, func(x float64) float64 { return x }),
	Narrow:   mathOp("narrow", Double, Float, func(x float64) float64 { return x }),
	SToD:     fromWord("stod", Double, func(a uint32) float64 { return float64(int32(a)) }),
	UToD:     fromWord("utod", Double, func(a uint32) float64 { return float64(a) }),
	Low:      unary("low", Double, Word, func(a uint64) uint64 { return uint64(uint32(a)) }),
	High:     unary("high", Double, Word, func(a uint64) uint64 { return a >> 32 }),
	Join:     binary("join", Word, Double, func(low, high uint64) uint64 { return high<<32 | low }),
	Power:    unary("power", Word, Double, func(n uint64) uint64 { return (n + doubleBias) << 52 }),
	Exponent: unary("exponent", Double, Word, func(a uint64) uint64 { return uint64(uint32(a<<1>>53 - doubleBias)) }),
}

const doubleBias = 1023

// Value returns the number that the bits of a Float or a Double stand for.
func (t Type) Value(bits uint64) float64 {
	if t == Double {
		return math.Float64frombits(bits)
	}
	return float64(math.Float32frombits(uint32(bits)))
}

// Bits returns those of x, rounded to a Float or a Double.
func (t Type) Bits(x float64) uint64 {
	if t == Double {
		return math.Float64bits(x)
	}
	return uint64(math.Float32bits(float32(x)))
}

func halfValue(half uint32) float64 {
	const fractionBits, bias, top = 10, 15, 31
	sign := 1 - 2*float64(half>>15&1)
	exponent, fraction := int(half>>fractionBits&top), float64(half&(1<<fractionBits-1))
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, 1-bias-fractionBits)
	case exponent < top:
		return sign * math.Ldexp(1<<fractionBits+fraction, exponent-bias-fractionBits)
	case fraction == 0:
		return sign * math.Inf(1)
	}
	return math.NaN()
}

// nearestHalf takes the bits of a Float. Like processors, it keeps what fits of a NaN.
func nearestHalf(single uint32) uint64 {
	const fractionBits, leastExponent, infinity, quietNaN = 10, -14, 0x7c00, 0x7e00
	sign, size := uint64(single>>16&0x8000), math.Abs(Float.Value(uint64(single)))
	switch {
	case math.IsNaN(size):
		return sign | quietNaN | uint64(single>>13&(1<<fractionBits-1))
	case size >= 1<<16:
		return sign | infinity
	}
	exponent := max(math.Ilogb(size), leastExponent)
	steps := math.RoundToEven(math.Ldexp(size, fractionBits-exponent))
	return sign | (uint64(exponent-leastExponent)<<fractionBits + uint64(steps))
}

func same(a uint64) uint64 { return a }

func truth(b bool) uint64 {
	if b {
		return True
	}
	return 0
}

func unary(name string, in, out Type, eval func(uint64) uint64) Primitive {
	return Primitive{Name: name, In: in, Out: out, Arity: 1, Eval: func(a, _ uint64) uint64 { return eval(a) }}
}

func binary(name string, in, out Type, eval func(a, b uint64) uint64) Primitive {
	return Primitive{Name: name, In: in, Out: out, Arity: 2, Eval: eval}
}

func wordOp(name string, eval func(a, b uint32) uint32) Primitive {
	return binary(name, Word, Word, func(a, b uint64) uint64 { return uint64(eval(uint32(a), uint32(b))) })
}

func mathOp(name string, in, out Type, eval func(float64) float64) Primitive {
	return unary(name, in, out, func(a uint64) uint64 { return out.Bits(eval(in.Value(a))) })
}

func fromWord(name string, out Type, eval func(uint32) float64) Primitive {
	return unary(name, Word, out, func(a uint64) uint64 { return out.Bits(eval(uint32(a))) })
}

func commuting(p Primitive) Primitive {
	p.Commutes = true
	return p
}
