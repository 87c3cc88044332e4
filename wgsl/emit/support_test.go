package emit_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/emit"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// onPoorHardware returns the function name, of Support or of more, as the poorest GPU would run it: fma is not
// fused, subnormal results are zero, and the estimates behind division and sqrt are off by some ULP.
func onPoorHardware(t *testing.T, more, name string, off int32) func(a, b float32) float32 {
	t.Helper()
	lib, err := wgsl.Define(emit.Support + "fn zero() -> u32 { return 0u; }" + more)
	if err != nil {
		t.Fatal(err)
	}
	f, err := lib.Func(name)
	if err != nil {
		t.Fatal(err)
	}
	var b ir.Builder
	flushed := func(x ir.Ref) ir.Ref {
		isSubnormal := b.Op(ir.FLt, b.Op(ir.FAbs, x), b.Float(0x1p-126))
		return b.Select(isSubnormal, b.Op(ir.FMul, x, b.Float(0)), x)
	}
	estimate := func(x ir.Ref) ir.Ref {
		size := b.Op(ir.FAbs, x)
		isOrdinary := b.Op(ir.Both, b.Op(ir.FLt, b.Float(0x1p-125), size), b.Op(ir.FLt, size, b.Float(0x1p127)))
		moved := b.Op(ir.FromBits, b.Op(ir.Add, b.Op(ir.Bits, x), b.Word(uint32(off))))
		return flushed(b.Select(isOrdinary, moved, x))
	}
	poorly := func(op ir.Op, args ...ir.Ref) ir.Ref {
		switch op {
		case ir.FDiv:
			return flushed(b.Op(ir.FMul, args[0], estimate(b.Op(ir.FDiv, b.Float(1), args[1]))))
		case ir.FSqrt:
			return estimate(b.Op(op, args...))
		case ir.FAdd, ir.FSub, ir.FMul:
			return flushed(b.Op(op, args...))
		}
		return b.Op(op, args...)
	}
	evaluator := ir.NewEvaluator(b.Func(b.Copy(f, f.Results, ir.Env{Op: poorly})...))
	return func(x, y float32) float32 {
		return float32(ir.Float.Value(evaluator.Eval(ir.Float.Bits(float64(x)), ir.Float.Bits(float64(y)))[0]))
	}
}

var estimateErrors = []int32{-2, -1, 0, 1, 2}

func isNormal(x float64) bool { return math.Abs(x) >= 0x1p-126 && math.Abs(x) <= math.MaxFloat32 }

// withBits returns a number of either sign and any normal size that has at most n significant bits.
func withBits(random *rand.Rand, n int) float64 {
	significand := float64(1<<(n-1) + random.IntN(1<<(n-1)))
	return math.Ldexp(math.Copysign(significand, random.NormFloat64()), random.IntN(254)-125-n)
}

// checkRounding holds got to the promise for division and sqrt.
func checkRounding(t *testing.T, got float32, want float64, operands ...float64) {
	t.Helper()
	_, exponent := math.Frexp(want)
	allowed := math.Ldexp(2, exponent-24)
	if float64(float32(want)) == want {
		allowed = 0
	}
	if !(math.Abs(float64(got)-want) <= allowed) {
		t.Fatalf("%x gives %x, want %x", operands, got, want)
	}
}

func TestDivisionNeedsNoFusedFMA(t *testing.T) {
	for _, off := range estimateErrors {
		divide := onPoorHardware(t, "", "divide_f32", off)
		check := func(a, b float64) {
			if a = float64(float32(a)); isNormal(a) && isNormal(a/b) {
				checkRounding(t, divide(float32(a), float32(b)), a/b, a, b)
			}
		}
		check(287, 41)
		for _, b := range []float64{1, 3, 5, 4095, math.MaxFloat32} {
			check(math.MaxFloat32, b)
		}
		random := rand.New(rand.NewPCG(1, 2))
		for k := range 24_000 {
			divisorBits := 1 + k%24
			b := withBits(random, divisorBits)
			check(withBits(random, 25-divisorBits)*b, b)
			check(withBits(random, 24), b)
		}
	}
}

func TestDivisionOfSpecialValues(t *testing.T) {
	divide := onPoorHardware(t, "", "divide_f32", 1)
	specials := []float32{float32(math.NaN())}
	for _, x := range []float32{0, 0x1p-126, 0x1p-60, 1, 0x1p127, float32(math.Inf(1))} {
		specials = append(specials, x, -x)
	}
	for _, a := range specials {
		for _, b := range specials {
			got, want := float64(divide(a, b)), float64(a/b)
			if math.Abs(want) < 0x1p-126 {
				want *= 0
			}
			if math.Float64bits(got) != math.Float64bits(want) && !(math.IsNaN(got) && math.IsNaN(want)) {
				t.Errorf("%v / %v is %v, want %v", a, b, got, want)
			}
		}
	}
}

func TestRootNeedsNoFusedFMA(t *testing.T) {
	for _, off := range estimateErrors {
		root := onPoorHardware(t, "", "root_f32", off)
		random := rand.New(rand.NewPCG(1, 2))
		for range 20_000 {
			for _, x := range []float64{math.Pow(withBits(random, 12), 2), math.Abs(withBits(random, 24))} {
				if isNormal(x) {
					checkRounding(t, root(float32(x), 0), math.Sqrt(x), x)
				}
			}
		}
	}
}

func TestRemainderNeedsNoFusedFMA(t *testing.T) {
	for _, off := range estimateErrors {
		remainder := onPoorHardware(t, "fn f(a: f32, b: f32) -> f32 { return a % b; }", "f", off)
		random := rand.New(rand.NewPCG(1, 2))
		for range 5000 {
			b := withBits(random, 1+random.IntN(24))
			a := float64(float32(b * float64(random.IntN(8000)) / 2))
			if want := math.Mod(a, b); isNormal(a) && (want == 0 || isNormal(want)) {
				checkRounding(t, remainder(float32(a), float32(b)), want, a, b)
			}
		}
	}
}
