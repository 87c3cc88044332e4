package flow

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/millrace-go/millrace/internal/array"
	"github.com/millrace-go/millrace/internal/step"
	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// form describes the expressions of one kind of step.
type form struct {
	own []ownName
	// inStep is the shape of Vars that can be read in step, if there is one.
	inStep shape
}

// ownName is a name that the step itself defines. If it is no index it has the element type.
type ownName struct {
	name string
	from array.Origin
	kind wgsl.Kind
}

var (
	element = ownName{name: "x", from: array.InStep}
	rowName = ownName{name: "i", from: array.Row}
	colName = ownName{name: "j", from: array.Col}

	flowForm = &form{own: []ownName{element, rowName}, inStep: lazyFlow}
	rowsForm = &form{own: []ownName{element, rowName, colName}, inStep: lazyRows}
	rowForm  = &form{own: []ownName{{"x", array.InStep, wgsl.Array}, rowName}}
	pairForm = &form{own: []ownName{element, rowName, colName, {name: "y", from: array.Other}, {name: "k", from: array.Depth}}}
	opForm   = &form{own: []ownName{{name: "a", from: array.Left}, {name: "b", from: array.Right}}}
)

// rowIndex is the position of i in the forms that have it.
const rowIndex = 1

// scope is what one expression can see.
type scope struct {
	*form
	given []given
	libs  []*wgsl.Lib
	names []wgsl.Name // the form's own, then the given
}

var scopes = sync.Pool{New: func() any { return new(scope) }}

// bound is a compiled expression with the inputs of its step.
type bound struct {
	array.Call
	inStep, side []*step.Step
	rows         int
	matrices     []int // the positions in inStep of other Rows

	// Most steps need no more memory than this.
	op    step.Local
	steps [2]*step.Step
	args  [2]array.Arg
}

// bind compiles an expression for a step whose first inputs are those of b.
func (b *bound) bind(f *form, element, result wgsl.Type, text string, args []Arg) error {
	for _, inputs := range [][]*step.Step{b.inStep, b.side} {
		for _, in := range inputs {
			if in.Err != nil {
				return in.Err
			}
		}
	}
	s := scopes.Get().(*scope)
	defer s.release()
	s.form = f
	if err := s.gather(args); err != nil {
		return err
	}
	s.declare(element)
	expr, err := array.Compile(text, wgsl.Env{Names: s.names, Libs: s.libs, Result: result})
	if err != nil {
		return err
	}
	b.Expr, b.rows = s.streamedByRow(expr), b.inStep[0].Rows
	b.Args = append(b.args[:0], make([]array.Arg, len(b.Params)+len(b.Tables))...)
	for k, p := range b.Params {
		if b.Args[k], err = b.valueArg(s, p); err != nil {
			return err
		}
	}
	for k, name := range b.Tables {
		if name >= len(f.own) {
			b.Args[len(b.Params)+k] = array.Arg{From: array.Side, K: ir.Position(&b.side, s.givenAt(name).step)}
		}
	}
	return nil
}

func (s *scope) release() {
	clear(s.given)
	clear(s.libs)
	s.given, s.libs, s.names = s.given[:0], s.libs[:0], s.names[:0]
	scopes.Put(s)
}

func (s *scope) givenAt(name int) *given { return &s.given[name-len(s.own)] }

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
		case slices.ContainsFunc(s.own, func(own ownName) bool { return own.name == g.name }):
			return fmt.Errorf("%q in Vars is a name that this step defines itself; pick another", g.name)
		case k > 0 && s.given[k-1].name == g.name:
			return fmt.Errorf("%.40q is given twice in Vars", g.name)
		case slices.ContainsFunc(s.libs, func(lib *wgsl.Lib) bool { return lib.Declares(g.name) }):
			return fmt.Errorf("%.40q is given twice: in Vars and by a library", g.name)
		case g.shape == lazyRows && s.inStep != lazyRows:
			return fmt.Errorf("%.40q in Vars is Rows, which only Rows.Map reads in step; pass its Flat() and index that", g.name)
		}
	}
	return nil
}

func (s *scope) declare(element wgsl.Type) {
	for _, own := range s.own {
		name := wgsl.Name{Name: own.name, Type: element, Kind: own.kind}
		if own.from == array.Row || own.from == array.Col || own.from == array.Depth {
			name.Type = wgsl.U32
		}
		s.names = append(s.names, name)
	}
	for _, g := range s.given {
		name := wgsl.Name{Name: g.name, Type: g.t}
		switch {
		case g.isInteger:
			name.Kind = wgsl.Integer
		case g.shape == lazyFlow && s.inStep == lazyFlow:
			name.Kind = wgsl.ValueOrArray
		case g.shape == lazyFlow:
			name.Kind = wgsl.Array
		}
		s.names = append(s.names, name)
	}
}

// streamedByRow reads in step each stream that is read only as v[i], since a stream cannot be a table.
func (s *scope) streamedByRow(expr *array.Expr) *array.Expr {
	var streamed map[int]wgsl.Type
	for _, name := range expr.Tables {
		if name >= len(s.own) && s.givenAt(name).step.Streams() && s.form != opForm && expr.ReadsOnlyAt(name, rowIndex) {
			if streamed == nil {
				streamed = map[int]wgsl.Type{}
			}
			streamed[name] = s.names[name].Type
		}
	}
	if streamed == nil {
		return expr
	}
	return expr.WithValues(streamed)
}

func (b *bound) valueArg(s *scope, p wgsl.Param) (array.Arg, error) {
	if p.Name < len(s.own) {
		return array.Arg{From: s.own[p.Name].from}, nil
	}
	switch g := s.givenAt(p.Name); {
	case g.shape == number:
		bits, err := g.bitsAs(p.Type)
		return array.Arg{From: array.Number, Bits: bits}, err
	case g.isInteger:
		return array.Arg{From: array.Integer, K: ir.Position(&b.side, g.step)}, nil
	case g.shape == lazyScalar:
		return array.Arg{From: array.Side, K: ir.Position(&b.side, g.step)}, nil
	default:
		if err := step.CheckLengths(b.rows, g.step.Rows); err != nil {
			return array.Arg{}, fmt.Errorf("%.40q: %w", g.name, err)
		}
		b.rows = max(b.rows, g.step.Rows)
		if g.shape == lazyRows {
			b.matrices = append(b.matrices, ir.Position(&b.inStep, g.step))
		}
		return array.Arg{From: array.InStep, K: ir.Position(&b.inStep, g.step)}, nil
	}
}

// step returns the step that does op on the bound inputs.
func (b *bound) step(op step.Op, rows, cols int) *step.Step {
	return step.New(op, rows, cols, len(b.inStep), append(b.inStep, b.side...)...)
}

// local returns the step that makes each row from the same row of its inputs.
func (b *bound) local(op step.Local, rows, cols int) *step.Step {
	if op.Indexes = b.Uses(array.Row); op.Indexes {
		if err := step.CheckIndexes(b.rows); err != nil {
			return step.Failed(err)
		}
	}
	b.op = op
	return b.step(&b.op, rows, cols)
}

// compile is bind for a step with one input.
func compile(f *form, in *step.Step, element, result wgsl.Type, text string, args []Arg) (*bound, error) {
	b := new(bound)
	b.inStep = append(b.steps[:0], in)
	return b, b.bind(f, element, result, text, args)
}
