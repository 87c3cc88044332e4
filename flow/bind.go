package flow

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl"
)

// stepKind describes the expressions of one kind of step.
type stepKind struct {
	own *graph.Own
	// inStep is the shape of Vars that can be read in step, if there is one.
	inStep shape
}

func ownName(name string, from graph.Origin) graph.Name {
	return graph.Name{Name: wgsl.Name{Name: name}, From: from}
}

func elementAs(kind wgsl.Kind) graph.Name {
	return graph.Name{Name: wgsl.Name{Name: "x", Kind: kind}, From: graph.FromElement}
}

var (
	element = ownName("x", graph.FromElement)
	other   = ownName("y", graph.FromOther)
	rowName = ownName("i", graph.FromRow)
	colName = ownName("j", graph.FromCol)

	inFlow = &stepKind{inStep: lazyFlow, own: graph.NewOwn("change the element type with MapTo", element, rowName)}
	inRows = &stepKind{inStep: lazyRows, own: graph.NewOwn(
		"change the element type with RowsMapTo", elementAs(wgsl.Element), rowName, colName,
	)}
	perRow = &stepKind{own: graph.NewOwn("change the element type with MapRowsTo", elementAs(wgsl.Array), rowName)}
	inOp   = &stepKind{own: graph.NewOwn("", ownName("a", graph.FromLeft), ownName("b", graph.FromRight))}
	inPair = &stepKind{own: graph.NewOwn(
		"change the type of the sums with PairsTo", element, rowName, colName, other, ownName("k", graph.FromDepth),
	)}
	inCross = &stepKind{own: graph.NewOwn("", element, rowName, colName, other)}
)

// call is an expression as the user has given it to a step.
type call struct {
	kind   *stepKind
	result *graph.Type
	text   string
	args   []Arg
	// keys, if not nil, is one more input in step, and other one more side input.
	keys, other *graph.Node
}

// scope is what the arguments of a call add to the step's own names.
type scope struct {
	given []given // in the order of their names
	libs  []*wgsl.Lib
}

// few is how long the lists of a call or a run can be before they leave the stack.
const few = 4

// bind checks the expression for the elements of in, and completes n with it and its inputs.
// The rows of n are those of the inputs that it reads in step.
func (c *call) bind(n, in *graph.Node) *graph.Node {
	for _, input := range &[...]*graph.Node{in, c.keys, c.other} {
		if input != nil && input.Op == graph.Failed {
			return input
		}
	}
	if c.result.Err != nil {
		return graph.Fail(c.result.Err)
	}
	var s scope
	var err error
	seen := graph.Scope{Own: c.kind.own, Element: in.Type.WGSL, Result: c.result.WGSL, IsRetyped: c.result != in.Type}
	if c.other != nil {
		seen.Other = c.other.Type.WGSL
	}
	if len(c.args) > 0 {
		if s, err = c.gather(make([]given, 0, few), make([]*wgsl.Lib, 0, few)); err != nil {
			return graph.Fail(err)
		}
		names := make([]graph.Name, 0, few)
		for k := range s.given {
			names = append(names, s.given[k].declared(c.kind))
		}
		seen.Given, seen.Libs = names, s.libs
	}
	if n.Expr, err = graph.Check(c.text, &seen); err != nil {
		return s.failure(err)
	}
	n.Type, n.Rows = c.result, in.Rows
	return c.supply(n, in, s.given)
}

// supply completes n with the numbers and the inputs that its expression uses.
func (c *call) supply(n, in *graph.Node, given []given) *graph.Node {
	own, inputs := len(c.kind.own.Names), append(make([]*graph.Node, 0, few), in)
	var numbers graph.Numbers
	for _, p := range n.Expr.Numbers {
		var err error
		if numbers, err = given[p.Name-own].appendWords(numbers, p); err != nil {
			return graph.Fail(err)
		}
	}
	if numbers != nil {
		n.Data = numbers
	}
	for _, name := range n.Expr.InStep {
		g := &given[name-own]
		err := graph.SameLength(n.Rows, g.node.Rows)
		if err == nil && g.shape == lazyRows {
			err = graph.SameWidth(in.Cols, g.node.Cols)
		}
		if err != nil {
			return graph.Fail(fmt.Errorf("%.40q: %w", g.name, err))
		}
		n.Rows, inputs = max(n.Rows, g.node.Rows), append(inputs, g.node)
	}
	if c.keys != nil {
		inputs = append(inputs, c.keys)
	}
	n.InStep = int32(len(inputs))
	for _, name := range n.Expr.Sides {
		inputs = append(inputs, given[name-own].node)
	}
	if c.other != nil {
		inputs = append(inputs, c.other)
	}
	if err := graph.Indexable(0, n.Rows); err != nil && n.Expr.Uses(graph.FromRow) {
		return graph.Fail(err)
	}
	if c.kind == inOp {
		if err := graph.Associative(n.Expr, numbers); err != nil {
			return graph.Fail(err)
		}
	}
	return n.Of(inputs...)
}

// gather returns the scope of the call, in the memory of two empty lists.
func (c *call) gather(list []given, libs []*wgsl.Lib) (scope, error) {
	for _, arg := range c.args {
		if arg == nil {
			return scope{}, errors.New("an argument of an expression is nil")
		}
		vars, lib, err := arg.contents()
		if err == nil {
			list, err = vars.appendTo(list)
		}
		if err != nil {
			return scope{}, err
		}
		if lib != nil {
			libs = append(libs, lib)
		}
	}
	slices.SortFunc(list, func(a, b given) int { return strings.Compare(a.name, b.name) })
	s := scope{list, libs}
	return s, s.conflict(c.kind)
}

// failure returns a node with the error of an expression. That of a name comes first, since it may be the cause.
func (s scope) failure(err error) *graph.Node {
	for _, g := range s.given {
		if g.node != nil && g.node.Op == graph.Failed {
			return g.node
		}
	}
	return graph.Fail(err)
}

// conflict returns why a step cannot take the names, or nil.
func (s scope) conflict(kind *stepKind) error {
	for k, g := range s.given {
		switch {
		case slices.ContainsFunc(kind.own.Names, func(own graph.Name) bool { return own.Name.Name == g.name }):
			return fmt.Errorf("%q in Vars is a name that this step defines itself; pick another", g.name)
		case k > 0 && s.given[k-1].name == g.name:
			return fmt.Errorf("%.40q is given twice in Vars", g.name)
		case slices.ContainsFunc(s.libs, func(lib *wgsl.Lib) bool { return lib.Declares(g.name) }):
			return fmt.Errorf("%.40q is given twice: in Vars and by a library", g.name)
		case g.t.Err != nil:
			return fmt.Errorf("%.40q in Vars: %w", g.name, g.t.Err)
		case g.shape == lazyRows && kind.inStep != lazyRows:
			return fmt.Errorf("%.40q in Vars is Rows, which only Rows.Map and Stencil read in step; "+
				"pass its Flat() and index that", g.name)
		}
	}
	return nil
}

// declared returns the name by which an expression knows g.
func (g *given) declared(kind *stepKind) graph.Name {
	name := graph.Name{Name: wgsl.Name{Name: g.name, Type: g.t.WGSL, Kind: g.kind}, From: graph.FromInStep}
	switch {
	case g.shape == number:
		name.From = graph.FromNumber
	case g.shape == lazyRows:
		name.Kind = wgsl.Element
	case g.shape == lazyScalar && g.kind == wgsl.Integer:
		name.From = graph.FromWide
	case g.shape == lazyScalar:
		name.From = graph.FromSide
	case g.shape == lazyFlow && kind.inStep == lazyFlow:
		name.Kind, name.Streams = wgsl.ValueOrArray, g.node.Is(graph.Streams)
	case g.shape == lazyFlow:
		name.Kind, name.Streams = wgsl.Array, g.node.Is(graph.Streams)
	}
	return name
}
