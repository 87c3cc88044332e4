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
	case v.CanUint() && v.Uint() <= math.MaxInt64:
		return given{kind: wgsl.Integer, t: graph.I64.Type(), bits: v.Uint()}, nil
	case v.CanUint(): // which no other type holds
		return given{t: graph.U64.Type(), bits: v.Uint()}, nil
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
	switch n, x := int64(bits), math.Float64frombits(bits); {
	case g.kind == wgsl.Real:
		if bits = as.Bits(x); math.IsInf(as.Number(bits), 0) && !math.IsInf(x, 0) {
			return nil, fmt.Errorf("%w: %.40q is %v, which %s cannot hold", ErrOverflow, g.name, x, p.Type)
		}
	case g.kind != wgsl.Integer:
	case as == graph.F32:
		bits = uint64(math.Float32bits(float32(n)))
	case as == graph.F64:
		bits = math.Float64bits(float64(n))
	case as == graph.I32 && n != int64(int32(n)), as == graph.U32 && n != int64(uint32(n)), as == graph.U64 && n < 0:
		return nil, fmt.Errorf("%w: %.40q is %d, and is used as %s", ErrOverflow, g.name, n, p.Type)
	}
	if as == graph.F64 {
		return as.AppendWords(words, bits), nil
	}
	return append(words, uint32(bits>>(32*p.Part))), nil
}
