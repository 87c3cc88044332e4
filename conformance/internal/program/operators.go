package program

import "math/bits"

type integer interface {
	int32 | uint32 | int64 | uint64
}

// on returns an operator whose operands and result are of type T.
func on[T uint32 | int64 | uint64](form string, apply func(a, b T) T) operator {
	return operator{form, func(a, b uint64) uint64 { return uint64(apply(T(a), T(b))) }}
}

// comparing returns an operator that gives a bool.
func comparing[T integer](form string, holds func(a, b T) bool) operator {
	return operator{form, func(a, b uint64) uint64 { return truth[uint64](holds(T(a), T(b))) }}
}

func truth[T integer](holds bool) T {
	if holds {
		return 1
	}
	return 0
}

// divisor is what WGSL divides by for n.
func divisor[T integer](n T) T { return n + truth[T](n == 0) }

var (
	plus      = on("(%s + %s)", func(a, b uint32) uint32 { return a + b })
	remainder = on("(%s %% %s)", func(a, b uint32) uint32 { return a % divisor(b) })
	mix       = on("(%s * 31u + %s)", func(a, b uint32) uint32 { return a*31 + b })
	less      = comparing("(%s < %s)", func(a, b uint64) bool { return a < b })
	equal     = comparing("(%s == %s)", func(a, b uint64) bool { return a == b })
	not       = comparing("!%s", func(a, _ uint32) bool { return a == 0 })
	toU32     = on("u32(%s)", func(a, _ uint32) uint32 { return a })
	toF32     = on("f32(%s & 1023u)", func(a, _ uint32) uint32 { return a & 1023 })

	arithmetic = []operator{
		plus, remainder, mix,
		on("(%s - %s)", func(a, b uint32) uint32 { return a - b }),
		on("(%s * %s)", func(a, b uint32) uint32 { return a * b }),
		on("(%s / %s)", func(a, b uint32) uint32 { return a / divisor(b) }),
		on("(%s ^ %s)", func(a, b uint32) uint32 { return a ^ b }),
		on("(%s & %s)", func(a, b uint32) uint32 { return a & b }),
		on("(%s >> %s)", func(a, b uint32) uint32 { return a >> (b % 32) }),
		on("min(%s, %s)", func(a, b uint32) uint32 { return min(a, b) }),
		on("u32(max(i32(%s), i32(%s)))", func(a, b uint32) uint32 { return uint32(max(int32(a), int32(b))) }),
		on("u32(f32(%s & 255u) * 3.0 + f32(%s & 63u) * 0.5)", func(a, b uint32) uint32 { return a&255*3 + b&63/2 }),
	}
	comparisons = []operator{
		less, equal,
		comparing("(%s != %s)", func(a, b uint32) bool { return a != b }),
		comparing("(%s >= %s)", func(a, b uint32) bool { return a >= b }),
		comparing("(i32(%s) <= i32(%s))", func(a, b int32) bool { return a <= b }),
	}
	eagerLogic = []operator{
		equal,
		on("(%s & %s)", func(a, b uint32) uint32 { return a & b }),
		on("(%s | %s)", func(a, b uint32) uint32 { return a | b }),
	}
)

const golden = 0x9e3779b97f4a7c15

// The operators of 64 bits.
var (
	toU64 = on("u64(%s)", func(a, _ uint64) uint64 { return a })
	toI64 = on("i64(%s)", func(a, _ uint64) uint64 { return a })
	toF64 = on("f64(%s >> 11u)", func(a, _ uint64) uint64 { return a >> 11 })

	widenings = []operator{
		toU64,
		on("u64(i32(%s))", func(a, _ int64) int64 { return int64(int32(a)) }),
		on("(u64(%s) * 0x9e3779b97f4a7c15lu)", func(a, _ uint64) uint64 { return a * golden }),
	}
	narrowings = []operator{
		toU32,
		on("u32(%s >> 32u)", func(a, _ uint64) uint64 { return a >> 32 }),
		on("u32((%s * 0x9e3779b97f4a7c15lu) >> 37u)", func(a, _ uint64) uint64 { return a * golden >> 37 }),
	}
	wideArithmetic = []operator{
		on("(%s + %s)", func(a, b uint64) uint64 { return a + b }),
		on("(%s - %s)", func(a, b uint64) uint64 { return a - b }),
		on("(%s * %s)", func(a, b uint64) uint64 { return a * b }),
		on("(%s / %s)", func(a, b uint64) uint64 { return a / divisor(b) }),
		on("(%s ^ ~%s)", func(a, b uint64) uint64 { return a ^ ^b }),
		on("(%s << u32(%s))", func(a, b uint64) uint64 { return a << (b % 64) }),
		on("(%s + countLeadingZeros(%s))", func(a, b uint64) uint64 { return a + uint64(bits.LeadingZeros64(b)) }),
		on("(u64(f32(%s >> 1u)) | %s)", func(a, b uint64) uint64 { return uint64(float32(a>>1)) | b }),
		on("u64(i64(%s) %% i64(%s))", func(a, b int64) int64 { return a % divisor(b) }),
		on("u64(i64(%s) / -86400 + i64(%s))", func(a, b int64) int64 { return a/-86400 + b }),
		on("u64(i64(%s) >> u32(%s))", func(a, b int64) int64 { return a >> (b & 63) }),
		on("u64(min(i64(%s), i64(%s)))", func(a, b int64) int64 { return min(a, b) }),
	}
	// exactDoubles give the same in any order of rounding.
	exactDoubles = []operator{
		on("u64(f64(%s >> 24u) * 3.0 + f64(%s >> 20u) * 0.5)", func(a, b uint64) uint64 { return a>>24*3 + b>>21 }),
		on("u64(floor(f64(%s >> 24u) / f64((%s >> 54u) + 1)))", func(a, b uint64) uint64 {
			return a >> 24 / (b>>54 + 1)
		}),
		on("u64(i64(max(f64(i64(%s) >> 1u), f64(i32(%s)))))", func(a, b int64) int64 {
			return int64(max(float64(a>>1), float64(int32(b))))
		}),
	}
	wideComparisons = []operator{
		less, equal,
		comparing("(i64(%s) >= i64(%s))", func(a, b int64) bool { return a >= b }),
	}
)
