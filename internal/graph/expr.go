package graph

import (
	"encoding/binary"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/millrace-go/millrace/internal/cache"
	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Expr is a checked expression. It keeps the text, in which builtins are still calls.
type Expr struct {
	Text string
	*Function
	// InStep and Sides hold the names that become inputs of the node, after those that its Op has
	// of itself. Numbers holds the names that become its Numbers. All are positions in the [Scope].
	InStep, Sides []int
	Numbers       []wgsl.Param
	// TableNames holds what the text calls each table.
	TableNames []string
	// MayOverflow says that its arithmetic on Go integers is checked.
	MayOverflow bool
}

// Function is what an expression computes. Those that differ only in text or in names share one.
type Function struct {
	// Body takes a parameter for each of Params, and then a Bool that says whether its result is wanted.
	// It gives the parts of Result. Its Gather nodes read Tables, of which those of the element come first.
	Body           *ir.Func
	Params, Tables []Arg
	Result         wgsl.Type
	id             uint32
}

// Arg says where a parameter or a table comes from.
type Arg struct {
	From Origin
	// Position counts among the node's inputs that are read in step, its side inputs or the words of its numbers.
	Position int
	// Type is that of the name, and Part the part of it that is read, or wgsl.Length.
	Type wgsl.Type
	Part int
	// IsPerRow says that an input in step is a flow, with one element for each row of a matrix.
	IsPerRow bool
}

// IR returns the type of the value that is read.
func (a Arg) IR() ir.Type { return partType(a.Type, a.Part) }

// IsOperand reports whether a is a part of an operand of an op.
func (a Arg) IsOperand() bool { return a.From == FromLeft || a.From == FromRight }

func partType(t wgsl.Type, part int) ir.Type {
	if part == wgsl.Length {
		return ir.Word
	}
	return t.Parts()[part]
}

// Origin is a kind of argument.
type Origin uint8

// The origins.
const (
	FromElement Origin = iota // the first input
	FromInStep                // another input that is read in step
	FromSide                  // a lazy scalar or a table
	FromWide                  // a lazy 64-bit scalar, which must fit the parameter's type
	FromNumber
	FromRow
	FromCol
	FromDepth
	FromOther // the element of the second input of Pairs or Cross
	FromLeft  // the operands of an op
	FromRight
)

// Uses reports whether a parameter has the origin.
func (f *Function) Uses(from Origin) bool { return f.ParamFrom(from) >= 0 }

// ParamFrom returns the position of the first parameter with an origin, or -1.
func (f *Function) ParamFrom(from Origin) int {
	return slices.IndexFunc(f.Params, func(a Arg) bool { return a.From == from })
}

// MayFail reports whether evaluating f where it is not wanted could raise a fault or take long.
func (f *Function) MayFail() bool {
	return f.Body.Has(ir.Gather) || f.Body.Has(ir.Guard) || f.Body.Has(ir.Loop)
}

// Scope is what an expression can see, and what it must give. Its names are the step's own, and then the given.
type Scope struct {
	Own   *Own
	Given []Name
	Libs  []*wgsl.Lib
	// Other is the type of the name FromOther.
	Element, Other, Result wgsl.Type
	// IsRetyped says that the step already gives another type than it takes, so no error need offer that.
	IsRetyped bool
}

// Own is the names that a kind of step defines itself. They are indices, or have the type of an element.
type Own struct {
	Names  []Name
	retype string
	id     uint32
}

var ownCount atomic.Uint32

// NewOwn is called once for each kind of step. Retype is advice for errors, as in [wgsl.Env].
func NewOwn(retype string, names ...Name) *Own { return &Own{names, retype, ownCount.Add(1)} }

// names returns all names, with their types.
func (s *Scope) names() (names []Name) {
	for _, name := range s.Own.Names {
		switch name.From {
		case FromRow, FromCol, FromDepth:
			name.Type = wgsl.U32
		case FromOther:
			name.Type = s.Other
		default:
			name.Type = s.Element
		}
		names = append(names, name)
	}
	return append(names, s.Given...)
}

// Name is a name in a scope.
type Name struct {
	wgsl.Name
	// From is its origin as a parameter. As a table, all but the element are side inputs.
	From Origin
	// Streams says that it cannot be a table. If it is read only at the row's index, it is read in step.
	Streams bool
}

// The caches weigh functions by their nodes, and hold some tens of megabytes.
var (
	expressions   = cache.New[*Expr](1 << 18)
	functions     = cache.New[*Function](1 << 18)
	functionCount atomic.Uint32
)

// Check is [wgsl.Compile], remembered. It keeps nothing of the scope's lists.
func Check(text string, scope *Scope) (*Expr, error) {
	key := make([]byte, 0, 128)
	key = binary.LittleEndian.AppendUint64(key, uint64(scope.Element)<<32|uint64(scope.Other))
	key = binary.LittleEndian.AppendUint64(key, uint64(scope.Result)<<32|uint64(scope.Own.id))
	key = binary.AppendUvarint(key, uint64(len(scope.Libs)))
	for _, lib := range scope.Libs {
		key = binary.AppendUvarint(key, lib.ID())
	}
	for k := range scope.Given {
		n := &scope.Given[k]
		key = append(append(key, n.Name.Name...), ' ', byte(n.Kind), byte(n.From))
		key = binary.LittleEndian.AppendUint32(key, uint32(n.Type))
		if n.Streams {
			key = append(key, '~')
		}
	}
	key = append(append(key, 0), text...)
	if e, ok := expressions.GetBytes(key); ok {
		return e, nil
	}

	names, env := scope.names(), wgsl.Env{Own: len(scope.Own.Names), Result: scope.Result}
	if !scope.IsRetyped {
		env.Retype = scope.Own.retype
	}
	env.Libs = append(env.Libs, scope.Libs...) // a copy, so that the caller's can lie on its stack
	for _, n := range names {
		env.Names = append(env.Names, n.Name)
	}
	compiled, err := wgsl.Compile(text, env)
	if err != nil {
		return nil, err
	}
	e := newExpr(text, compiled, names, scope.Result)
	expressions.Put(string(key), e, e.weight()+len(key)/16)
	return e, nil
}

func (f *Function) weight() int { return 192 + 4*len(f.Body.Nodes) }

func (f *Function) interned() *Function {
	dump := fmt.Sprintf("%#v %#v %d %v", f.Params, f.Tables, f.Result, f.Body)
	if known, ok := functions.Get(dump); ok {
		return known
	}
	f.id = functionCount.Add(1)
	functions.Put(dump, f, f.weight())
	return f
}
