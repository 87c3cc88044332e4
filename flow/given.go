package flow

import (
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl"
)

// given is a value in Vars.
type given struct {
	name  string
	shape shape
	// kind is Integer or Real for what takes the type of its context.
	kind wgsl.Kind
	t    *graph.Type

	// bits holds a number of the scalar t, and record the memory of one that is no scalar.
	bits   uint64
	record []byte
	node   *graph.Node
}

type shape uint8

const (
	number shape = iota
	lazyScalar
	lazyFlow
	lazyRows
)

// lazy is a Flow, Rows or Value, or embeds one.
type lazy interface{ asGiven() given }

func describe(x any) (given, error) {
	v := reflect.ValueOf(x)
	kind := v.Kind()
	if l, ok := x.(lazy); ok && (kind != reflect.Pointer || !v.IsNil()) {
		return l.asGiven(), nil
	}
	switch half := x.(type) {
	case Float16:
		return describe(half.Float32())
	case BFloat16:
		return describe(half.Float32())
	}
	switch {
	case v.CanFloat():
		return given{kind: wgsl.Real, t: graph.F64.Type(), bits: math.Float64bits(v.Float())}, nil
	case kind == reflect.Int32:
		return given{t: graph.I32.Type(), bits: uint64(v.Int())}, nil
	case kind == reflect.Uint32:
		return given{t: graph.U32.Type(), bits: v.Uint()}, nil
	case v.CanInt():
		return given{kind: wgsl.Integer, t: graph.I64.Type(), bits: uint64(v.Int())}, nil
	case kind == reflect.Uint8 || kind == reflect.Uint16:
		return given{kind: wgsl.Integer, t: graph.I64.Type(), bits: v.Uint()}, nil
	case v.CanUint():
		return given{kind: wgsl.Integer, t: graph.U64.Type(), bits: v.Uint()}, nil
	case kind == reflect.Bool && v.Bool():
		return given{t: graph.Bool.Type(), bits: 1}, nil
	case kind == reflect.Bool:
		return given{t: graph.Bool.Type()}, nil
	case kind == reflect.Slice:
		t := elementType(v.Type().Elem())
		return given{shape: lazyFlow, t: t, node: source(t, v.Len(), (*byte)(v.UnsafePointer()))}, t.Err
	case kind == reflect.Struct || kind == reflect.Array:
		t, copied := elementType(v.Type()), reflect.New(v.Type())
		copied.Elem().Set(v)
		return given{t: t, record: unsafe.Slice((*byte)(copied.UnsafePointer()), v.Type().Size())}, t.Err
	}
	return given{}, fmt.Errorf("an expression cannot use this %T; "+
		"pass a number, a bool, a record, a slice, a Flow, Rows or a Value", x)
}

// appendWords appends a part of a number, as an expression reads it.
func (g *given) appendWords(words []uint32, p wgsl.Param) ([]uint32, error) {
	if g.record != nil {
		return g.t.AppendPart(words, p.Part, g.record), nil
	}
	as, bits := graph.ScalarOf(p.Type), g.bits
	var err error
	switch {
	case g.kind == wgsl.Real:
		bits, err = floatAs(p.Type, math.Float64frombits(bits))
	case g.kind == wgsl.Integer && g.t == graph.U64.Type():
		bits, err = integerAs(p.Type, bits)
	case g.kind == wgsl.Integer:
		bits, err = integerAs(p.Type, int64(bits))
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: %.40q %w", ErrOverflow, g.name, err)
	case as == graph.F64:
		return as.AppendWords(words, bits), nil
	}
	return append(words, uint32(bits>>(32*p.Part))), nil
}

// floatAs returns the bits of x as a t. For an integer that is a cast, which saturates.
func floatAs(t wgsl.Type, x float64) (uint64, error) {
	switch {
	case math.IsNaN(x) && (t == wgsl.I64 || t == wgsl.U64):
		return 0, nil
	case t == wgsl.I64:
		return uint64(int64(min(max(x, -0x1p63), 0x1p63-0x1p10))), nil
	case t == wgsl.U64:
		return uint64(min(max(x, 0), 0x1p64-0x1p11)), nil
	}
	as := graph.ScalarOf(t)
	bits := as.Bits(x)
	if math.IsInf(as.Number(bits), 0) && !math.IsInf(x, 0) {
		return 0, fmt.Errorf("is %v, which %s cannot hold", x, t)
	}
	return bits, nil
}

// integerAs returns the bits of n as a t.
func integerAs[N int64 | uint64](t wgsl.Type, n N) (uint64, error) {
	var fits bool
	switch t {
	case wgsl.F32:
		return uint64(math.Float32bits(float32(n))), nil
	case wgsl.F64:
		return math.Float64bits(float64(n)), nil
	case wgsl.I32:
		fits = n <= math.MaxInt32 && int64(n) >= math.MinInt32
	case wgsl.U32:
		fits = 0 <= n && n <= math.MaxUint32
	case wgsl.I64:
		fits = n <= math.MaxInt64
	default:
		fits = n >= 0
	}
	if !fits {
		return 0, fmt.Errorf("is %d, and is used as %s", n, t)
	}
	return uint64(n), nil
}
