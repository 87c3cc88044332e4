package flow

import (
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl"
)

// Arg gives an expression more names. [Vars] and [*Lib] are Args.
type Arg interface {
	contents() (Vars, *wgsl.Lib, error)
}

// Vars names values for an expression. It is copied at the call, and a new value never recompiles anything.
//
//   - A Go float is f32, an int32 i32, a uint32 u32 and a bool bool.
//   - Each use of another Go integer, or of a Value[int], takes the type of its context, else i32.
//     If it does not fit that type, the result is [ErrOverflow].
//   - A [Value] is computed first, in a pass of its own.
//   - A [Flow], [Kept] or slice is read anywhere as y[n], or in step with x as y. Then its
//     length must be that of x, or the result is [ErrShape]. In the steps of [Rows] and in an
//     op it is always indexed.
//   - [Rows] of the same shape are read in step in [Rows.Map].
//
// Unused names are fine. A name that is given twice, or that the step itself defines, is an error.
type Vars map[string]any

func (v Vars) contents() (Vars, *wgsl.Lib, error) { return v, nil, nil }

func (v Vars) appendTo(list []given) ([]given, error) {
	for name, x := range v {
		if !wgsl.IsName(name) {
			return nil, fmt.Errorf("%.40q in Vars is not a WGSL name", name)
		}
		given, err := describe(x)
		if err != nil {
			return nil, fmt.Errorf("%.40q in Vars: %w", name, err)
		}
		given.name = name
		list = append(list, given)
	}
	return list, nil
}

// Lib is a checked set of WGSL declarations. It is immutable.
type Lib struct{ lib *wgsl.Lib }

// Define checks WGSL fn, const, struct and alias declarations. An expression that is
// given the result can use them, and calls are inlined. The error is a [*wgsl.Error].
func Define(wgslSource string) (*Lib, error) {
	lib, err := wgsl.Define(wgslSource)
	if err != nil {
		return nil, err
	}
	return &Lib{lib}, nil
}

// MustDefine is [Define] for source that is part of the program. It panics on an error.
func MustDefine(wgslSource string) *Lib {
	lib, err := Define(wgslSource)
	if err != nil {
		panic(err)
	}
	return lib
}

func (l *Lib) contents() (Vars, *wgsl.Lib, error) { //nolint:unparam // as Arg has it
	if l == nil || l.lib == nil {
		return nil, nil, errors.New("a Lib is nil or zero; make it with Define")
	}
	return nil, l.lib, nil
}

// given is a value in Vars.
type given struct {
	name  string
	shape shape
	t     wgsl.Type
	// isInteger says that it takes the type of its context.
	isInteger bool

	bits    uint32
	integer int64
	node    *graph.Node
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

var elementTypes = map[reflect.Kind]graph.Scalar{
	reflect.Float32: graph.F32, reflect.Int32: graph.I32, reflect.Uint32: graph.U32,
}

func describe(x any) (given, error) {
	v := reflect.ValueOf(x)
	kind := v.Kind()
	if l, ok := x.(lazy); ok && (kind != reflect.Pointer || !v.IsNil()) {
		return l.asGiven(), nil
	}
	switch {
	case v.CanFloat():
		narrow := float32(v.Float())
		if math.IsInf(float64(narrow), 0) && !math.IsInf(v.Float(), 0) {
			return given{}, fmt.Errorf("%w: f32 cannot hold %v", ErrOverflow, x)
		}
		return given{t: wgsl.F32, bits: math.Float32bits(narrow)}, nil
	case kind == reflect.Int32:
		return given{t: wgsl.I32, bits: uint32(v.Int())}, nil
	case kind == reflect.Uint32:
		return given{t: wgsl.U32, bits: uint32(v.Uint())}, nil
	case v.CanInt():
		return given{isInteger: true, integer: v.Int()}, nil
	case v.CanUint() && v.Uint() <= math.MaxInt64:
		return given{isInteger: true, integer: int64(v.Uint())}, nil
	case v.CanUint():
		return given{}, fmt.Errorf("%w: no WGSL type holds %v", ErrOverflow, x)
	case kind == reflect.Bool && v.Bool():
		return given{t: wgsl.Bool, bits: 1}, nil
	case kind == reflect.Bool:
		return given{t: wgsl.Bool}, nil
	case kind == reflect.Slice:
		t, ok := elementTypes[v.Type().Elem().Kind()]
		if !ok {
			return given{}, fmt.Errorf("a %T cannot be read as it is; wrap it in flow.Convert", x)
		}
		return given{shape: lazyFlow, t: t.WGSL(), node: source(t, v.Len(), (*uint32)(v.UnsafePointer()))}, nil
	}
	return given{}, fmt.Errorf("an expression cannot use this %T; "+
		"pass a number, a bool, a slice, a Flow, Rows or a Value", x)
}

// bitsAs returns a number as an expression reads it.
func (g *given) bitsAs(t wgsl.Type) (uint32, error) {
	switch n := g.integer; {
	case !g.isInteger:
		return g.bits, nil
	case t == wgsl.F32:
		return math.Float32bits(float32(n)), nil
	case t == wgsl.I32 && n == int64(int32(n)), t == wgsl.U32 && n == int64(uint32(n)):
		return uint32(n), nil
	}
	return 0, fmt.Errorf("%w: %.40q is %d, and is used as %s", ErrOverflow, g.name, g.integer, t)
}
