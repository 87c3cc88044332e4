package wgsl

import (
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// scalarFunction compiles an expression of a, b and c. It takes and gives the bits of whole scalars.
func scalarFunction(t *testing.T, text string, result Type, operands ...Type) func(args ...uint64) uint64 {
	t.Helper()
	env := Env{Result: result}
	for k, operand := range operands {
		env.Names = append(env.Names, Name{Name: "abc"[k : k+1], Type: operand})
	}
	e, err := Compile(text, env)
	if err != nil {
		t.Fatal(err)
	}
	if e.Func.HasDoubles() && result != F64 && !slices.Contains(operands, F64) {
		t.Errorf("%s of %v needs doubles", text, operands)
	}
	evaluator, params := ir.NewEvaluator(e.Func), make([]uint64, len(e.Params))
	return func(args ...uint64) (whole uint64) {
		for k, p := range e.Params {
			switch {
			case p.Name == Wanted:
				params[k] = ir.True
			case p.Type == F64:
				params[k] = args[p.Name]
			default:
				params[k] = uint64(uint32(args[p.Name] >> (32 * p.Part)))
			}
		}
		for k, part := range evaluator.Eval(params...) {
			whole |= part << (32 * k)
		}
		return whole
	}
}

// wideSamples returns numbers near powers of two, their negatives, and random ones of every length.
func wideSamples() (samples []uint64) {
	for _, power := range []int{0, 1, 24, 31, 32, 33, 53, 62, 63} {
		n := uint64(1) << power
		samples = append(samples, n-1, n, n+1, -n-1, -n, -n+1)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for length := range 64 {
		samples = append(samples, random.Uint64()>>length, -(random.Uint64() >> length))
	}
	return samples
}

func flag[T int64 | uint64](holds bool) T {
	if holds {
		return 1
	}
	return 0
}

func orOne[T int64 | uint64](divisor T) T { return divisor + flag[T](divisor == 0) }

func checkWideOperators[T int64 | uint64](t *testing.T, of Type) {
	field := func(b T) (offset, width uint64) {
		offset = min(uint64(b)%71, 64)
		return offset, min(uint64(b)%67, 64-offset)
	}
	const fieldText = "u32(u64(b) % 71), u32(u64(b) % 67))"
	order := "0"
	for k, op := range []string{"==", "!=", "<", "<=", ">", ">="} {
		order += " + (" + of.String() + "(a " + op + " b) << " + strconv.Itoa(k) + ")"
	}
	samples := wideSamples()
	for text, want := range map[string]func(a, b T) T{
		"a + b":       func(a, b T) T { return a + b },
		"a - b":       func(a, b T) T { return a - b },
		"a * b":       func(a, b T) T { return a * b },
		"a / b":       func(a, b T) T { return a / orOne(b) },
		"a % b":       func(a, b T) T { return a % orOne(b) },
		"a & ~b":      func(a, b T) T { return a &^ b },
		"a | b":       func(a, b T) T { return a | b },
		"a ^ b":       func(a, b T) T { return a ^ b },
		"a << u32(b)": func(a, b T) T { return a << (b & 63) },
		"a >> u32(b)": func(a, b T) T { return a >> (b & 63) },
		order: func(a, b T) T {
			return flag[T](a == b) + flag[T](a != b)*2 + flag[T](a < b)*4 + flag[T](a <= b)*8 +
				flag[T](a > b)*16 + flag[T](a >= b)*32
		},
		"min(a, b)":             func(a, b T) T { return min(a, b) },
		"clamp(a, b, 1 << 40)":  func(a, b T) T { return min(max(a, b), 1<<40) },
		"abs(a)":                func(a, _ T) T { return a * (1 - 2*flag[T](a < 0)) },
		"countOneBits(a)":       func(a, _ T) T { return T(bits.OnesCount64(uint64(a))) },
		"reverseBits(a)":        func(a, _ T) T { return T(bits.Reverse64(uint64(a))) },
		"countLeadingZeros(a)":  func(a, _ T) T { return T(bits.LeadingZeros64(uint64(a))) },
		"countTrailingZeros(a)": func(a, _ T) T { return T(bits.TrailingZeros64(uint64(a))) },
		"firstLeadingBit(a)":    func(a, _ T) T { return T(bits.Len64(uint64(a^-flag[T](a < 0))) - 1) },
		"firstTrailingBit(a)":   func(a, _ T) T { return T(bits.TrailingZeros64(uint64(a))) | -flag[T](a == 0) },
		"extractBits(a, " + fieldText: func(a, b T) T {
			offset, width := field(b)
			return a >> offset << (64 - width) >> (64 - width)
		},
		"insertBits(a, b, " + fieldText: func(a, b T) T {
			offset, width := field(b)
			mask := (T(1)<<width - 1) << offset
			return a&^mask | b<<offset&mask
		},
		"dot(vec2(a, b), vec2(b, 3).yx)": func(a, b T) T { return a*3 + b*b },
	} {
		f := scalarFunction(t, text, of, of, of)
		for _, a := range samples {
			for _, b := range samples {
				if got := T(f(a, b)); got != want(T(a), T(b)) {
					t.Fatalf("%s of the %s %d and %d is %d, want %d", text, of, T(a), T(b), got, want(T(a), T(b)))
				}
			}
		}
	}
}

func TestWideOperators(t *testing.T) {
	checkWideOperators[int64](t, I64)
	checkWideOperators[uint64](t, U64)
	sign := scalarFunction(t, "sign(-a)", I64, I64)
	for _, a := range wideSamples() {
		if got := int64(sign(a)); got != int64(big.NewInt(-int64(a)).Sign()) {
			t.Errorf("sign(-(%d)) is %d", int64(a), got)
		}
	}
}

func TestWideDivisionNearMultiples(t *testing.T) {
	divide, random := scalarFunction(t, "a / b", U64, U64, U64), rand.New(rand.NewPCG(3, 4))
	for range 100_000 {
		b := orOne(random.Uint64() >> random.IntN(64))
		a := random.Uint64()/b*b - random.Uint64N(2)
		if got := divide(a, b); got != a/b {
			t.Fatalf("%d / %d is %d, want %d", a, b, got, a/b)
		}
	}
}

func TestWideOperatorsWithConstants(t *testing.T) {
	samples := wideSamples()
	for _, b := range append(samples[:80:80], 1000, 1e9, 86400e9) {
		literal, count := strconv.FormatUint(b, 10)+"lu", strconv.FormatUint(b%64, 10)
		for text, want := range map[string]func(a uint64) uint64{
			"let b = " + literal + "; a / b": func(a uint64) uint64 { return a / orOne(b) },
			"let b = " + literal + "; a % b": func(a uint64) uint64 { return a % orOne(b) },
			"let b = i64(" + literal + "); u64(i64(a) / b)": func(a uint64) uint64 {
				return uint64(int64(a) / orOne(int64(b)))
			},
			"u64(a < " + literal + ")":                    func(a uint64) uint64 { return flag[uint64](a < b) },
			"(a << " + count + ") ^ (a >> " + count + ")": func(a uint64) uint64 { return a<<(b%64) ^ a>>(b%64) },
		} {
			f := scalarFunction(t, text, U64, U64)
			for _, a := range samples {
				if got := f(a); got != want(a) {
					t.Fatalf("%s of %d is %d, want %d", text, a, got, want(a))
				}
			}
		}
	}
}

func TestWideCodeIsSmall(t *testing.T) {
	names := []Name{{Name: "a", Type: I64}, {Name: "b", Type: I64}, {Name: "u", Type: U64}, {Name: "n", Type: I32}}
	for text, most := range map[string]int{
		"i64(n)": 1, "i64(u32(a))": 0, "i64(u >> 32u)": 0, "a & b": 2, "a + b": 5, "a * b": 6, "i64(a < b)": 6,
		"i64(a < 0)": 2, "i64(u % 1024)": 1, "a / 1000000000": 64, "a / 86400000000000": 64, "a / b": 180,
	} {
		e, err := Compile(text, Env{Names: names, Result: I64})
		if err != nil {
			t.Fatal(err)
		}
		operations := slices.DeleteFunc(slices.Clone(e.Func.Nodes), func(n ir.Node) bool { return n.Op.IsLeaf() })
		if len(operations) > most || len(e.Func.Controls) > 0 {
			t.Errorf("%s takes %d operations and %d controls, want at most %d and none",
				text, len(operations), len(e.Func.Controls), most)
		}
	}
}

// exactly returns the number in the bits of a scalar, or nil for NaN.
func exactly(of Type, bits uint64) *big.Float {
	switch of {
	case I32:
		return new(big.Float).SetInt64(int64(int32(bits)))
	case U32:
		return new(big.Float).SetUint64(uint64(uint32(bits)))
	case I64:
		return new(big.Float).SetInt64(int64(bits))
	case U64:
		return new(big.Float).SetUint64(bits)
	}
	if x := of.Parts()[0].Value(bits); !math.IsNaN(x) {
		return big.NewFloat(x)
	}
	return nil
}

// converted is the reference for a conversion.
func converted(bits uint64, from, to Type) *big.Float {
	x := exactly(from, bits)
	switch {
	case x == nil && (to == F32 || to == F64):
		return nil
	case x == nil:
		return new(big.Float)
	case to == F32:
		rounded, _ := x.Float32()
		return big.NewFloat(float64(rounded))
	case to == F64:
		rounded, _ := x.Float64()
		return big.NewFloat(rounded)
	case from == I32:
		return exactly(to, uint64(int32(bits)))
	case from == U32:
		return exactly(to, uint64(uint32(bits)))
	case from == I64 || from == U64:
		return exactly(to, bits)
	}
	lowest := exactly(to, map[Type]uint64{I32: 1 << 31, I64: 1 << 63}[to])
	highest := exactly(to, map[Type]uint64{I32: 1<<31 - 1, U32: 1<<32 - 1, I64: 1<<63 - 1, U64: 1<<64 - 1}[to])
	highest.SetMode(big.ToZero).SetPrec(map[Type]uint{F32: 24, F64: 53}[from])
	switch {
	case x.Cmp(lowest) < 0:
		return lowest
	case x.Cmp(highest) > 0:
		return highest
	}
	whole, _ := x.Int(nil)
	return new(big.Float).SetInt(whole)
}

func TestConversions(t *testing.T) {
	numbers := []Type{I32, U32, I64, U64, F32, F64}
	for _, from := range numbers {
		// The first two lie just past halfway between two floats.
		samples := append(wideSamples(), 1<<60+1<<36+1, 1<<63+1<<10+1)
		if float := from.Parts()[0]; float.IsFloat() {
			for _, n := range wideSamples() {
				x := float64(n)
				samples = append(samples, float.Bits(x), float.Bits(-x), float.Bits(float64(int64(n))*0.75))
			}
			samples = append(samples, float.Bits(math.NaN()), float.Bits(math.Inf(1)), float.Bits(math.Inf(-1)))
		}
		for _, to := range numbers {
			f := scalarFunction(t, to.String()+"(a)", to, from)
			for _, a := range samples {
				got, want := exactly(to, f(a)), converted(a, from, to)
				if (got == nil) != (want == nil) || got != nil && got.Cmp(want) != 0 {
					t.Fatalf("%s of the %s %.30g is %.30g, want %.30g", to, from, exactly(from, a), got, want)
				}
			}
		}
	}
}
