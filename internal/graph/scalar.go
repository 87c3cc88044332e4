package graph

import (
	"math"

	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Scalar is the type of a number or a bool in Go's memory.
type Scalar uint8

// The scalars. Those from I8 on are narrow: an expression reads them as a type of 32 bits.
const (
	F32 Scalar = iota
	I32
	U32
	Bool
	F64
	I64
	U64
	I8
	U8
	I16
	U16
	F16
	BF16
	numScalars
)

var scalarFacts = [numScalars]struct {
	name  string
	bytes int
	wgsl  wgsl.Type
}{
	F32: {"float32", 4, wgsl.F32}, I32: {"int32", 4, wgsl.I32}, U32: {"uint32", 4, wgsl.U32},
	F64: {"float64", 8, wgsl.F64}, I64: {"int64", 8, wgsl.I64}, U64: {"uint64", 8, wgsl.U64},
	I8: {"int8", 1, wgsl.I32}, U8: {"uint8", 1, wgsl.U32}, I16: {"int16", 2, wgsl.I32}, U16: {"uint16", 2, wgsl.U32},
	F16: {"Float16", 2, wgsl.F32}, BF16: {"BFloat16", 2, wgsl.F32}, Bool: {"bool", 1, wgsl.Bool},
}

// ScalarOf returns the scalar that is a scalar type of the language.
func ScalarOf(t wgsl.Type) Scalar {
	s := F32
	for s.WGSL() != t {
		s++
	}
	return s
}

func (s Scalar) String() string { return scalarFacts[s].name }

// Bytes is the size of s in Go's memory.
func (s Scalar) Bytes() int { return scalarFacts[s].bytes }

// WGSL returns the type as which an expression reads s.
func (s Scalar) WGSL() wgsl.Type { return scalarFacts[s].wgsl }

// Computed returns the scalar in which arithmetic on s is done.
func (s Scalar) Computed() Scalar { return ScalarOf(s.WGSL()) }

// IsNarrow reports whether s holds only some values of the scalar that it is computed in.
func (s Scalar) IsNarrow() bool { return s >= I8 }

// IsFloat reports whether s is a float of any width.
func (s Scalar) IsFloat() bool { return s.WGSL() == wgsl.F32 || s == F64 }

// IsSigned reports whether s is a signed integer.
func (s Scalar) IsSigned() bool { return s.WGSL() == wgsl.I32 || s == I64 }

// Holds reports whether s has every value of another scalar.
func (s Scalar) Holds(other Scalar) bool {
	switch {
	case s == other || other == Bool:
		return true
	case s == Bool || s.Bytes() <= other.Bytes():
		return false
	case s.IsFloat():
		return true
	}
	return !other.IsFloat() && (s.IsSigned() || !other.IsSigned())
}

// Widen turns the bits of s in memory into those of the value that an expression reads.
func (s Scalar) Widen(bits uint64) uint64 {
	switch s {
	case I8:
		return uint64(uint32(int8(bits)))
	case I16:
		return uint64(uint32(int16(bits)))
	case F16:
		return ir.FromHalf.Primitive().Eval(bits, 0)
	case BF16:
		return bits << 16
	}
	return bits
}

// Bits returns those of a number, as a scalar that is not narrow. An integer is truncated, and stops at its limits.
func (s Scalar) Bits(x float64) uint64 {
	size := 8 * s.Bytes()
	ones := uint64(math.MaxUint64) >> (64 - size)
	switch {
	case s == Bool:
		return ir.True
	case s.IsFloat():
		return s.Type().Parts[0].Type.Bits(x)
	case s.IsSigned() && x >= math.Ldexp(1, size-1):
		return ones >> 1
	case s.IsSigned():
		return uint64(int64(max(x, math.Ldexp(-1, size-1)))) & ones
	case x >= math.Ldexp(1, size):
		return ones
	}
	return uint64(max(x, 0))
}

// Number is the nearest float64 to the bits of a scalar that is not narrow.
func (s Scalar) Number(bits uint64) float64 {
	switch {
	case s.IsFloat():
		return s.Type().Parts[0].Type.Value(bits)
	case s == I32:
		return float64(int32(bits))
	case s == I64:
		return float64(int64(bits))
	case s == Bool:
		return float64(min(bits, 1))
	}
	return float64(bits)
}

// AppendWords appends the bits of a value that an expression reads as s.
func (s Scalar) AppendWords(words []uint32, bits uint64) []uint32 {
	if s.Bytes() == 8 {
		return append(words, uint32(bits), uint32(bits>>32))
	}
	return append(words, uint32(bits))
}
