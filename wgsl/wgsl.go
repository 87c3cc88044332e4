// Package wgsl checks expressions, libraries of functions and compute shaders written in WGSL.
//
// Checking and lowering are one walk over the syntax tree, which breaks vectors, matrices, structs
// and arrays into scalars as it goes. Expressions and functions become the scalar programs of package
// [ir], with every call inlined. Shaders keep their calls, memory and control flow.
// Builtins are written in the language itself, in the prelude directory.
package wgsl

import (
	"errors"
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Limits on source text. Each lies well above what real shader code needs.
const (
	// MaxLength is the most bytes in an expression or a library.
	MaxLength = syntax.MaxLength
	// MaxNesting is how deeply brackets, blocks and prefix operators can nest.
	MaxNesting = syntax.MaxNesting
	// MaxNodes is the most operations in an expression or function once its calls
	// are inlined. Shader compilers take many seconds for that many.
	MaxNodes = 50_000
	// MaxScalars is the most scalars in one array or struct.
	MaxScalars = 4096
)

// Error is a fault in source text, with its line, its column and a caret.
type Error = syntax.Error

// Kind says how an expression can use a name.
type Kind uint8

// The kinds.
const (
	Value        Kind = iota // a value of the name's Type
	Integer                  // an I64 or a U64, each use of which takes the type of its context
	Array                    // read as name[n], or passed as &name
	ValueOrArray             // a Value or an Array
	Element                  // a Value that is an element of Rows, which errors then explain
	Real                     // a float, each use of which is f32 or f64 by its context
	Neighbours               // the elements of a matrix, which [NeighbourName] reads
)

// Name is a name that an expression can use.
type Name struct {
	Name string
	Type Type
	Kind Kind
}

// IsName reports whether an expression can use text as a name.
func IsName(text string) bool { return syntax.IsName(text) }

// Env is what an expression can see, and what it must give.
type Env struct {
	Names []Name
	// Own is how many of the first Names the step defines itself. An override never takes its value from those.
	Own    int
	Libs   []*Lib
	Result Type
	// Retype is how to get another type of result from the step, such as "change the element type with MapTo".
	// An error for a result of the wrong type offers it.
	Retype string
}

// Param is a part of a name that an expression reads as a value. An Integer or a Real can be read as
// several types. A Real that is read as an I64 or a U64 is truncated, by the rules of a cast of an f64.
type Param struct {
	Name int  // position in Env.Names, or Wanted
	Type Type // as which the whole name is read
	Part int  // position in Type.Parts(), or Length
}

// Length is the Part of a U32 parameter that is the number of elements of a name.
const Length = -1

// Table is a part of each element of a name that an expression indexes.
type Table struct {
	Name int // position in Env.Names
	Part int // position in the Parts of its Type, or Down or Across
}

// Wanted is the Name of a Bool parameter that says whether the result will be used.
// Where it is false, loops of unknown length end at once.
const Wanted = -1

// Expr is a compiled expression.
type Expr struct {
	// Func has a result for each part of Env.Result. Its Gather nodes do not check their index.
	Func *ir.Func
	// Params describes each parameter of Func. Those that the result does not need have no node.
	Params []Param
	// Tables describes each table of Func, likewise.
	Tables []Table
	// MayOverflow says that Func may raise [ir.FaultOverflow], for arithmetic on names of the kind Integer.
	MayOverflow bool
}

// Compile checks an expression, which may start with lets, and lowers it. Its error is an [*Error].
func Compile(source string, env Env) (*Expr, error) {
	g := newGiven(env)
	e, err := compile(source, g)
	if fault, ok := errors.AsType[*Error](err); ok {
		fault.Message += g.note
	}
	return e, err
}

func compile(source string, g *given) (e *Expr, err error) {
	defer syntax.Catch(&err)
	env := g.Env
	lets, result := syntax.Expression(source)
	l := newLowerer(joined(env.Libs))
	l.given = g
	l.scope = l.givenScope()
	l.entered = l.param(Wanted, Bool).ref
	l.declarePrivates(append(lets, evaluation(result)))
	l.statements(lets)
	v := l.expr(result)
	if !converts(v.t, env.Result.typ()) {
		result.Pos.Fail("the expression gives %s where %s is needed%s", v.t, env.Result, env.resultAdvice(v.t, result))
	}
	v = l.convert(v, env.Result.typ(), result.Pos)
	return &Expr{
		Func: l.b.Func(v.refs()...), Params: g.params.items, Tables: g.tables.items, MayOverflow: g.mayOverflow,
	}, nil
}

func evaluation(e *syntax.Expr) *syntax.Stmt { return &syntax.Stmt{Kind: syntax.Evaluate, Value: e} }

func (env Env) resultAdvice(got *typ, result *syntax.Expr) string {
	want := env.Result.typ()
	advice := fmt.Sprintf("; wrap it in %s(...)", want)
	switch {
	case want.kind == structKind && got.kind != structKind && IsName(want.constructorName()):
		advice = fmt.Sprintf("; construct it from its fields, with %s(...)", want.constructorName())
	case want.kind == structKind && got.kind != structKind:
		advice = "; declare a struct with its fields in a library, and construct that"
	case !got.isScalar() || !want.isScalar():
		return conversionAdvice(got, want)
	case want == boolean:
		return "; compare it with something, as in `x != 0`"
	case widens(got, want) && !env.isGiven(result):
		advice = fmt.Sprintf("; convert the operands with %s(...), so that the arithmetic is not done in %s", want, got)
	}
	if env.Retype != "" {
		advice += ", or " + env.Retype
	}
	return advice
}

// isGiven reports whether e is one of the names or a part of one, and so no result of arithmetic.
func (env Env) isGiven(e *syntax.Expr) bool {
	for e.Kind == syntax.Member || e.Kind == syntax.Index {
		e = e.Args[0]
	}
	return e.Kind == syntax.Name && slices.ContainsFunc(env.Names, func(n Name) bool { return n.Name == e.Text })
}
