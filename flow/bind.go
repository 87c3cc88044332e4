package flow

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl"
)

// stepKind describes the expressions of one kind of step.
type stepKind struct {
	own []ownName
	// inStep is the shape of Vars that can be read in step, if there is one.
	inStep shape
	// retype says how to get another type of result, if there is a way.
	retype string
}

// ownName is a name that the step itself defines. If it is no index it has the element type.
type ownName struct {
	name string
	from graph.Origin
	kind wgsl.Kind
}

var (
	element = ownName{name: "x", from: graph.FromElement}
	rowName = ownName{name: "i", from: graph.FromRow}
	colName = ownName{name: "j", from: graph.FromCol}

	inFlow = &stepKind{own: []ownName{element, rowName}, inStep: lazyFlow, retype: "change the element type with MapTo"}
	inRows = &stepKind{
		own: []ownName{{"x", graph.FromElement, wgsl.Element}, rowName, colName}, inStep: lazyRows,
		retype: "change the element type with MapTo on the matrix's Flat(), and cut that into Rows again",
	}
	perRow = &stepKind{
		own: []ownName{{"x", graph.FromElement, wgsl.Array}, rowName}, retype: "change the element type with MapRowsTo",
	}
	inOp   = &stepKind{own: []ownName{{name: "a", from: graph.FromLeft}, {name: "b", from: graph.FromRight}}}
	inPair = &stepKind{own: []ownName{
		element, rowName, colName, {name: "y", from: graph.FromOther}, {name: "k", from: graph.FromDepth},
	}}
)

// call is an expression as the user has given it to a step.
type call struct {
	kind   *stepKind
	result graph.Scalar
	text   string
	args   []Arg
	// keys, if not nil, is one more input in step, and other one more side input.
	keys, other *graph.Node
}

// scope is what one expression can see.
type scope struct {
	kind   *stepKind
	given  []given
	libs   []*wgsl.Lib
	names  []graph.Name // the step's own, then the given
	inputs []*graph.Node
}

var scopes = sync.Pool{New: func() any { return new(scope) }}

// bind checks the expression for the elements of in, and completes n with it and its inputs.
// The rows of n are those of the inputs that it reads in step.
func (c *call) bind(n, in *graph.Node) *graph.Node {
	for _, input := range [...]*graph.Node{in, c.keys, c.other} {
		if input != nil && input.Op == graph.Failed {
			return input
		}
	}
	s := scopes.Get().(*scope)
	defer s.release()
	s.kind, s.inputs = c.kind, append(s.inputs, in)
	if err := s.gather(c.args); err != nil {
		return graph.Fail(err)
	}
	s.declare(in.Type.Scalar().WGSL())
	seen := graph.Scope{Names: s.names, Libs: s.libs, Result: c.result.WGSL(), Retype: c.kind.retype}
	expr, err := graph.Check(c.text, seen)
	if err != nil {
		return graph.Fail(err)
	}
	n.Expr, n.Type, n.Rows = expr, c.result.Type(), in.Rows
	if err := s.supply(n, c); err != nil {
		return graph.Fail(err)
	}
	if c.kind == inOp {
		if err := graph.Associative(expr, n.Numbers); err != nil {
			return graph.Fail(err)
		}
	}
	return n.Of(s.inputs...)
}

// supply sets the numbers of n, and lists its inputs.
func (s *scope) supply(n *graph.Node, c *call) error {
	for _, p := range n.Expr.Numbers {
		bits, err := s.givenAt(p.Name).bitsAs(p.Type)
		if err != nil {
			return err
		}
		n.Numbers = append(n.Numbers, bits)
	}
	for _, name := range n.Expr.InStep {
		g := s.givenAt(name)
		err := graph.SameLength(n.Rows, g.node.Rows)
		if err == nil && g.shape == lazyRows {
			err = graph.SameWidth(s.inputs[0].Cols, g.node.Cols)
		}
		if err != nil {
			return fmt.Errorf("%.40q: %w", g.name, err)
		}
		n.Rows, s.inputs = max(n.Rows, g.node.Rows), append(s.inputs, g.node)
	}
	if c.keys != nil {
		s.inputs = append(s.inputs, c.keys)
	}
	n.InStep = int32(len(s.inputs))
	for _, name := range n.Expr.Sides {
		s.inputs = append(s.inputs, s.givenAt(name).node)
	}
	if c.other != nil {
		s.inputs = append(s.inputs, c.other)
	}
	if graph.Indexable(0, n.Rows) != nil && n.Expr.Uses(graph.FromRow) {
		return graph.Indexable(0, n.Rows)
	}
	return nil
}

func (s *scope) release() {
	clear(s.given)
	clear(s.libs)
	clear(s.inputs)
	s.given, s.libs, s.names, s.inputs = s.given[:0], s.libs[:0], s.names[:0], s.inputs[:0]
	scopes.Put(s)
}

func (s *scope) givenAt(name int) *given { return &s.given[name-len(s.kind.own)] }

func (s *scope) gather(args []Arg) error {
	for _, arg := range args {
		if arg == nil {
			return errors.New("an argument of an expression is nil")
		}
		if err := arg.addTo(s); err != nil {
			return err
		}
	}
	slices.SortFunc(s.given, func(a, b given) int { return strings.Compare(a.name, b.name) })
	for k, g := range s.given {
		switch {
		case slices.ContainsFunc(s.kind.own, func(own ownName) bool { return own.name == g.name }):
			return fmt.Errorf("%q in Vars is a name that this step defines itself; pick another", g.name)
		case k > 0 && s.given[k-1].name == g.name:
			return fmt.Errorf("%.40q is given twice in Vars", g.name)
		case slices.ContainsFunc(s.libs, func(lib *wgsl.Lib) bool { return lib.Declares(g.name) }):
			return fmt.Errorf("%.40q is given twice: in Vars and by a library", g.name)
		case g.shape == lazyRows && s.kind.inStep != lazyRows:
			return fmt.Errorf("%.40q in Vars is Rows, which only Rows.Map reads in step; "+
				"pass its Flat() and index that", g.name)
		}
	}
	return nil
}

func (s *scope) declare(element wgsl.Type) {
	for _, own := range s.kind.own {
		name := wgsl.Name{Name: own.name, Type: element, Kind: own.kind}
		if own.from == graph.FromRow || own.from == graph.FromCol || own.from == graph.FromDepth {
			name.Type = wgsl.U32
		}
		s.names = append(s.names, graph.Name{Name: name, From: own.from})
	}
	for k := range s.given {
		s.names = append(s.names, s.given[k].declared(s.kind))
	}
}

// declared returns the name by which an expression knows g.
func (g *given) declared(kind *stepKind) graph.Name {
	name := graph.Name{Name: wgsl.Name{Name: g.name, Type: g.t}, From: graph.FromInStep}
	if g.isInteger {
		name.Kind = wgsl.Integer
	}
	switch {
	case g.shape == number:
		name.From = graph.FromNumber
	case g.shape == lazyRows:
		name.Kind = wgsl.Element
	case g.shape == lazyScalar && g.isInteger:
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
