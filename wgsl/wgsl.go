// Package wgsl checks expressions and libraries of functions written in WGSL,
// and lowers them to the scalar programs of package [ir].
package wgsl

import (
	"errors"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// Type is the type of a name or of an expression's result.
type Type uint8

// The types.
const (
	F32 Type = iota
	I32
	U32
	Bool
)

func (t Type) String() string { return [...]string{"f32", "i32", "u32", "bool"}[t] }

// IR returns the type that holds t in a program.
func (t Type) IR() ir.Type { return [...]ir.Type{ir.Float, ir.Word, ir.Word, ir.Bool}[t] }

// Kind says how an expression can use a name.
type Kind uint8

// The kinds.
const (
	Value Kind = iota
	Integer
	Array
	ValueOrArray
)

// Name is a name that an expression can use.
type Name struct {
	Name string
	Type Type
	Kind Kind
}

// Env is what an expression can see, and what it must give.
type Env struct {
	Names  []Name
	Libs   []*Lib
	Result Type
}

// Param is a name that an expression reads as a value.
type Param struct {
	Name int // position in Env.Names
	Type Type
}

// Expr is a compiled expression.
type Expr struct {
	Func   *ir.Func
	Params []Param
	Tables []int
}

// Lib is a checked set of declarations.
type Lib struct{ id uint64 }

// Error describes a fault in source text.
type Error struct {
	Line, Column int
	Message      string
}

func (e *Error) Error() string { return e.Message }

// Compile checks an expression and lowers it.
func Compile(string, Env) (*Expr, error) { return nil, errors.ErrUnsupported }

// Define checks declarations.
func Define(string) (*Lib, error) { return nil, errors.ErrUnsupported }

// ID is different for each Lib.
func (l *Lib) ID() uint64 { return l.id }

// Func lowers one function.
func (l *Lib) Func(string) (*ir.Func, error) { return nil, errors.ErrUnsupported }
