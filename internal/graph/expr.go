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
}

// Function is what an expression computes. Those that differ only in text or in names share one.
type Function struct {
	// Body takes a parameter for each of Params, and then a Bool that says whether its result is
	// wanted. Its Gather nodes read Tables, of which the element can only be the first.
	Body           *ir.Func
	Params, Tables []Arg
	id             uint32
}

// Arg says where a parameter or a table comes from.
type Arg struct {
	From Origin
	// Position counts among the node's inputs that are read in step, its side inputs or its numbers.
	Position int
	Type     wgsl.Type
	// IsPerRow says that an input in step is a flow, with one element for each row of a matrix.
	IsPerRow bool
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
	FromOther // the element of the second matrix of Pairs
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
	Own             *Own
	Given           []Name
	Libs            []*wgsl.Lib
	Element, Result wgsl.Type
}

// Own is the names that a kind of step defines itself. They are indices, or have the type of the element.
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
		name.Type = s.Element
		if name.From == FromRow || name.From == FromCol || name.From == FromDepth {
			name.Type = wgsl.U32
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
	key := append(make([]byte, 0, 128), byte(scope.Element), byte(scope.Result))
	key = binary.LittleEndian.AppendUint32(key, scope.Own.id)
	key = binary.AppendUvarint(key, uint64(len(scope.Libs)))
	for _, lib := range scope.Libs {
		key = binary.AppendUvarint(key, lib.ID())
	}
	for k := range scope.Given {
		n := &scope.Given[k]
		key = append(append(key, n.Name.Name...), ' ', byte(n.Type), byte(n.Kind), byte(n.From))
		if n.Streams {
			key = append(key, '~')
		}
	}
	key = append(append(key, 0), text...)
	if e, ok := expressions.GetBytes(key); ok {
		return e, nil
	}

	names, env := scope.names(), wgsl.Env{Result: scope.Result, Retype: scope.Own.retype}
	env.Libs = append(env.Libs, scope.Libs...) // a copy, so that the caller's can lie on its stack
	for _, n := range names {
		env.Names = append(env.Names, n.Name)
	}
	compiled, err := wgsl.Compile(text, env)
	if err != nil {
		return nil, err
	}
	e := newExpr(text, compiled, names)
	expressions.Put(string(key), e, e.weight()+len(key)/16)
	return e, nil
}

func (f *Function) weight() int { return 192 + 4*len(f.Body.Nodes) }

// binder numbers the names that the result of an expression depends on, in the order of their use.
type binder struct {
	names  []Name
	expr   *Expr
	b      ir.Builder
	params []wgsl.Param
	tables []int
}

func newExpr(text string, compiled *wgsl.Expr, names []Name) *Expr {
	e := &Expr{Text: text, Function: &Function{}}
	r := &binder{names: names, expr: e}
	f := compiled.Func
	byRow := r.streamsByRow(compiled)
	params := make([]ir.Ref, len(compiled.Params))
	for _, n := range f.Nodes {
		switch {
		case n.Op == ir.Param && compiled.Params[n.Imm].Name != wgsl.Wanted:
			params[n.Imm] = r.param(compiled.Params[n.Imm])
		case n.Op == ir.Gather && byRow[n.Imm]:
			r.rowOf(compiled.Tables[n.Imm].Name)
		case n.Op == ir.Gather && names[compiled.Tables[n.Imm].Name].From == FromElement:
			r.table(compiled.Tables[n.Imm].Name)
		}
	}
	wanted := slices.IndexFunc(compiled.Params, func(p wgsl.Param) bool { return p.Name == wgsl.Wanted })
	params[wanted] = r.b.Param(ir.Bool, len(r.params))
	gather := func(t ir.Type, table int, index ir.Ref) ir.Ref {
		if byRow[table] {
			return r.rowOf(compiled.Tables[table].Name)
		}
		return r.b.Gather(t, r.table(compiled.Tables[table].Name), index)
	}
	e.Body = r.b.Func(r.b.Copy(f, f.Results, ir.Env{Params: params, Gather: gather})...)
	e.Function = e.interned()
	return e
}

func (f *Function) interned() *Function {
	dump := fmt.Sprint(f.Params, f.Tables, f.Body)
	if known, ok := functions.Get(dump); ok {
		return known
	}
	f.id = functionCount.Add(1)
	functions.Put(dump, f, f.weight())
	return f
}

// streamsByRow reports for each table whether it is a stream that is read only at the row's index.
func (r *binder) streamsByRow(compiled *wgsl.Expr) []bool {
	byRow := make([]bool, len(compiled.Tables))
	for k, name := range compiled.Tables {
		byRow[k] = r.names[name.Name].Streams
	}
	nodes := compiled.Func.Nodes
	for _, n := range nodes {
		if n.Op == ir.Gather && byRow[n.Imm] {
			index := nodes[n.Args[0]]
			byRow[n.Imm] = index.Op == ir.Param && r.names[compiled.Params[index.Imm].Name].From == FromRow
		}
	}
	return byRow
}

func (r *binder) rowOf(name int) ir.Ref {
	return r.param(wgsl.Param{Name: name, Type: r.names[name].Type})
}

func (r *binder) param(p wgsl.Param) ir.Ref {
	e, position := r.expr, ir.Position(&r.params, p)
	if position == len(e.Params) {
		arg := Arg{From: r.names[p.Name].From, Type: p.Type}
		switch arg.From {
		case FromInStep:
			arg.Position, arg.IsPerRow = 1+ir.Position(&e.InStep, p.Name), r.names[p.Name].Kind == wgsl.Array
		case FromSide, FromWide:
			arg.Position = ir.Position(&e.Sides, p.Name)
		case FromNumber:
			arg.Position = ir.Position(&e.Numbers, p)
		}
		e.Params = append(e.Params, arg)
	}
	return r.b.Param(p.Type.IR(), position)
}

func (r *binder) table(name int) int {
	e, position := r.expr, ir.Position(&r.tables, name)
	if position == len(e.Tables) {
		arg := Arg{From: FromElement, Type: r.names[name].Type}
		if r.names[name].From != FromElement {
			arg.From, arg.Position = FromSide, ir.Position(&e.Sides, name)
		}
		e.Tables, e.TableNames = append(e.Tables, arg), append(e.TableNames, r.names[name].Name.Name)
	}
	return position
}
