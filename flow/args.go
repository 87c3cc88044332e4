package flow

import (
	"errors"
	"fmt"

	"github.com/millrace-go/millrace/wgsl"
)

// Arg gives an expression more names. [Vars] and [*Lib] are Args.
type Arg interface {
	contents() (Vars, *wgsl.Lib, error)
}

// Vars names values for an expression. It is copied at the call, and a new value never recompiles anything.
//
//   - An int32 is i32, a uint32 u32 and a bool bool. A record has its own type.
//   - Each use of a Go float takes the type of its context, else f32, or f64 in a step on f64. Each use of another
//     Go integer, or of a lazy count or index, does too, else i32. What does not fit is [ErrOverflow].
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

// Define checks WGSL fn, const, override, var<private>, struct and alias declarations. An expression
// that is given the result can use them, and calls are inlined. The error is a [*wgsl.Error].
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

func (l *Lib) contents() (Vars, *wgsl.Lib, error) {
	if l == nil || l.lib == nil {
		return nil, nil, errors.New("a Lib is nil or zero; make it with Define")
	}
	return nil, l.lib, nil
}
