package compose

import (
	"math"
	"math/bits"
	"reflect"
	"strconv"

	"github.com/millrace-go/millrace/flow"
)

// scalar is a type of number. A bool counts as an integer of one bit.
type scalar struct {
	bits     int
	isSigned bool
	// precision is the number of significant bits of a float, and 0 for an integer.
	precision int
}

var (
	boolean  = scalar{bits: 1}
	word     = scalar{bits: 32}
	half     = scalar{16, true, 11}
	brain    = scalar{16, true, 8}
	single   = scalar{32, true, 24}
	double   = scalar{64, true, 53}
	floating = map[reflect.Type]scalar{
		reflect.TypeFor[flow.Float16](): half, reflect.TypeFor[flow.BFloat16](): brain,
		reflect.TypeFor[float32](): single, reflect.TypeFor[float64](): double,
	}
)

const maxHalf = 65504

func scalarOf(t reflect.Type) scalar {
	if s, isFloat := floating[t]; isFloat {
		return s
	}
	if t.Kind() == reflect.Bool {
		return boolean
	}
	return scalar{bits: t.Bits(), isSigned: reflect.Zero(t).CanInt()}
}

func (s scalar) isFloat() bool { return s.precision > 0 }

// computed returns the type that stands for s in an expression.
func (s scalar) computed() scalar {
	if s.isFloat() && s != double {
		return single
	}
	s.bits = max(s.bits, 32)
	return s
}

// wgsl returns the name of the computed type.
func (s scalar) wgsl() string {
	letter := "u"
	if s.isFloat() {
		letter = "f"
	} else if s.isSigned {
		letter = "i"
	}
	return letter + strconv.Itoa(s.computed().bits)
}

// clamped returns the value of an integer type that is nearest to v.
func (s scalar) clamped(v int64) int64 {
	if !s.isSigned {
		return max(min(v, math.MaxInt64>>max(63-s.bits, 0)), 0)
	}
	return max(min(v, math.MaxInt64>>(64-s.bits)), math.MinInt64>>(64-s.bits))
}

// rounded returns the value of a float type that is nearest to v, with ties to even.
func (s scalar) rounded(v int64) int64 {
	spare := bits.Len64(uint64(abs(v))) - s.precision
	if spare <= 0 {
		return v
	}
	return (v + 1<<(spare-1) - 1 + v>>spare&1) >> spare << spare
}

func (s scalar) holds(v int64) bool {
	if s.isFloat() {
		return s.rounded(v) == v && (s != half || abs(v) <= maxHalf)
	}
	return s.clamped(v) == v
}

// cast is WGSL's conversion of v to the computed type, short of any rounding.
func (s scalar) cast(from scalar, v int64) int64 {
	switch s = s.computed(); {
	case s.isFloat():
		return v
	case from.isFloat():
		return s.clamped(v)
	case s.bits == 64:
		return v
	case s.isSigned:
		return int64(int32(v))
	}
	return int64(uint32(v))
}

// float returns the number in v, which is a float.
func (s scalar) float(v reflect.Value) float64 {
	switch s {
	case half:
		return float64(flow.Float16(v.Uint()).Float32())
	case brain:
		return float64(flow.BFloat16(v.Uint()).Float32())
	}
	return v.Float()
}

// number returns the number in v, without any fraction.
func (s scalar) number(v reflect.Value) int64 {
	switch {
	case s.isFloat():
		return int64(s.float(v))
	case s == boolean:
		return truth(v.Bool())
	case s.isSigned:
		return v.Int()
	}
	return int64(v.Uint())
}
