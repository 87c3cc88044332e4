package conformance

import (
	"errors"
	"math"
	"math/big"
	"reflect"
	"slices"
	"sort"

	"github.com/millrace-go/millrace/flow"
)

var conversionTests = []test{
	{"As", asEachType}, {"EveryHalf", everyHalf}, {"HalvesAreRoundedOnce", halvesAreRoundedOnce},
}

// format says which numbers a scalar holds.
type format[T flow.Scalar] struct {
	// nearest reports false for a number that is too large, or for an integer that is not exact.
	nearest func(*big.Rat) (T, bool)
	exact   func(T) *big.Rat
	isFloat bool
}

func integerFormat[T flow.Scalar]() format[T] {
	exact := integerKind[T]().exact
	nearest := func(x *big.Rat) (T, bool) {
		n := T(new(big.Int).And(x.Num(), new(big.Int).SetUint64(math.MaxUint64)).Uint64())
		return n, exact(n).Cmp(x) == 0
	}
	return format[T]{nearest: nearest, exact: exact}
}

func floatFormat[T float32 | float64](round func(*big.Rat) (T, bool)) format[T] {
	nearest := func(x *big.Rat) (T, bool) {
		rounded, _ := round(x)
		return rounded, !math.IsInf(float64(rounded), 0)
	}
	return format[T]{nearest, func(x T) *big.Rat { return new(big.Rat).SetFloat64(float64(x)) }, true}
}

// shortFloatFormat searches all floats of 16 bits. Halves go to the even one.
func shortFloatFormat[T flow.Scalar](fractionBits int) format[T] {
	exact, infinity := shortFloatKind[T](fractionBits).exact, 0x7fff>>fractionBits<<fractionBits
	nearest := func(x *big.Rat) (T, bool) {
		size := new(big.Rat).Abs(x)
		bits := sort.Search(infinity, func(bits int) bool {
			gap := shortFloat(uint16(bits|1), fractionBits) - shortFloat(uint16(bits&^1), fractionBits)
			side := size.Cmp(new(big.Rat).SetFloat64(shortFloat(uint16(bits), fractionBits) + gap/2))
			return side < 0 || side == 0 && bits%2 == 0
		})
		return T(uint16(bits) | uint16(flag(x.Sign() < 0))<<15), bits < infinity
	}
	return format[T]{nearest, exact, true}
}

var (
	float32Format  = floatFormat((*big.Rat).Float32)
	float64Format  = floatFormat((*big.Rat).Float64)
	float16Format  = shortFloatFormat[flow.Float16](10)
	bfloat16Format = shortFloatFormat[flow.BFloat16](7)
)

// limitsOfTypes returns numbers at and beside the powers of two at which some type ends, or stops being exact.
func limitsOfTypes() (numbers []*big.Rat) {
	for _, exponent := range []uint{0, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64, 128} {
		power := new(big.Rat).SetInt(new(big.Int).Lsh(big.NewInt(1), exponent))
		for _, offset := range []*big.Rat{big.NewRat(-1, 1), big.NewRat(-1, 3), new(big.Rat), big.NewRat(1, 1)} {
			near := new(big.Rat).Add(power, offset)
			numbers = append(numbers, near, new(big.Rat).Neg(near))
		}
	}
	return numbers
}

func asEachType(s *suite) {
	convertsFrom(s, float32Format)
	convertsFrom(s, float64Format)
	convertsFrom(s, float16Format)
	convertsFrom(s, integerFormat[int64]())
	convertsFrom(s, integerFormat[uint64]())
	convertsFrom(s, integerFormat[int32]())
	convertsFrom(s, integerFormat[uint32]())
	convertsFrom(s, integerFormat[int16]())
	convertsFrom(s, integerFormat[uint8]())
	fails(s, flow.As[int32](s.floats(nan)), flow.ErrOverflow)
	fails(s, flow.As[uint64](s.floats(inf)), flow.ErrOverflow)
	gives(s, flow.As[float32](flow.As[flow.BFloat16](flow.As[flow.Float16](s.floats(nan, -inf)))), nan, -inf)
	gives(s, flow.RowsAs[int64](streamOf(s, []uint8{200, 1, 200, 2}, 3).Rows(2).Transpose()).Sum(), 400, 3)
	gives(s, flow.Convert[uint8]([]int{1, 255}).On(s.backend), 1, 255)
}

func convertsFrom[T flow.Scalar](s *suite, from format[T]) {
	converts(s, from, float32Format)
	converts(s, from, float64Format)
	converts(s, from, float16Format)
	converts(s, from, bfloat16Format)
	converts(s, from, integerFormat[int64]())
	converts(s, from, integerFormat[uint64]())
	converts(s, from, integerFormat[int32]())
	converts(s, from, integerFormat[uint32]())
	converts(s, from, integerFormat[int8]())
	converts(s, from, integerFormat[uint16]())
}

func converts[T, U flow.Scalar](s *suite, from format[T], to format[U]) {
	source, target := reflect.TypeFor[T](), reflect.TypeFor[U]()
	if !s.backend.Limits().Float64 && (source.Kind() == reflect.Float64 || target.Kind() == reflect.Float64) {
		return
	}
	var fitting, others []T
	var want []U
	for _, number := range limitsOfTypes() {
		x, exists := from.nearest(number)
		if !exists || slices.Contains(fitting, x) || slices.Contains(others, x) {
			continue
		}
		if y, fits := to.nearest(from.exact(x)); fits && (from.isFloat || to.exact(y).Cmp(from.exact(x)) == 0) {
			fitting, want = append(fitting, x), append(want, y)
		} else {
			others = append(others, x)
		}
	}
	same(s, source.Name()+" as "+target.Name(), collect(s, flow.As[U](of(s, fitting...))), want)
	for _, x := range others {
		if got, err := flow.As[U](of(s, fitting[0], x)).Collect(s.Context()); !errors.Is(err, flow.ErrOverflow) {
			s.Errorf("the %v %v as %v is %v, with the error %v; want an overflow", source, x, target, got, err)
		}
	}
}

func everyHalf(s *suite) {
	halves := generate(1<<16, func(bits int) flow.Float16 { return flow.Float16(bits) })
	numbers := generate(1<<16, func(bits int) float64 { return shortFloat(uint16(bits), 10) })
	singles := flow.As[float32](of(s, halves...))
	s.nearAll(singles, numbers, 0, 0)
	for bits, back := range collect(s, flow.As[flow.Float16](keep(s, singles))) {
		if !isClose(float64(back.Float32()), numbers[bits], 0) || int(back) != bits && !math.IsNaN(numbers[bits]) {
			s.Fatalf("the half %#x comes back as %#x", bits, uint16(back))
		}
	}
}

func halvesAreRoundedOnce(s *suite) {
	s.needsFloat64()
	const tie = 1 + 0x1p-11
	x := of(s, tie, tie+0x1p-40, tie+0x1p-10-0x1p-40, -tie-0x1p-40)
	gives(s, flow.As[float64](flow.As[flow.Float16](x)), 1, 1+0x1p-10, 1+0x1p-10, -1-0x1p-10)
}
