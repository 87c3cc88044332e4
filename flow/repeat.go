package flow

import (
	"cmp"
	"errors"
	"reflect"
	"slices"

	"github.com/millrace-go/millrace/internal/graph"
)

// Variable is the address of a [Flow] or of [Rows] that the turns of a loop assign to.
type Variable interface {
	node() *graph.Node
	assign(n *graph.Node)
}

func (f *Flow[T]) assign(n *graph.Node) { f.n = n }

func (r *Rows[T]) assign(n *graph.Node) { *r = Rows[T]{n: n} }

// Repeat is [Iterate] for a state of several flows and matrices, of any types and shapes. It sets
// the variables to what they become if turn is run the given number of times.
//
// turn is called once, to record what it assigns to them. Whatever else it computes from
// them is of no use outside it. An error is found in all of the variables.
func Repeat(turns int, turn func(), state ...Variable) {
	l := loopOf(turns, state)
	if turn == nil {
		l.fail(errNilTurn)
		return
	}
	l.record(turn)
}

// RepeatUntil is [Repeat] that ends early, after the first turn that returns true.
//
// The host does not wait for each short turn of a GPU, which can thus run a few more. That changes no
// result. If one of those fails, the run starts again and waits for each.
func RepeatUntil(turns int, turn func() Value[bool], state ...Variable) {
	hasEnded := From([]bool{false})
	l := loopOf(turns, append(slices.Clone(state), &hasEnded))
	if turn == nil {
		l.fail(errNilTurn)
		return
	}
	l.traits = graph.Stops
	l.record(func() { hasEnded.n = turn().node() })
}

var (
	errNilTurn     = errors.New("the function for the turns of a loop is nil")
	errBadVariable = errors.New("a variable of a loop is nil, or is given twice")
)

// loop is an Iterate in the making.
type loop struct {
	turns     int
	traits    graph.Traits
	variables []Variable
	err       error
}

func loopOf(turns int, state []Variable) *loop {
	l := &loop{turns: turns}
	if turns < 0 {
		l.err = shapeError("a loop of %d turns", turns)
	}
	for _, v := range state {
		if v == nil || reflect.ValueOf(v).IsZero() || slices.Contains(l.variables, v) {
			l.err = errBadVariable
		} else {
			l.variables = append(l.variables, v)
		}
	}
	return l
}

func (l *loop) fail(err error) {
	for _, v := range l.variables {
		v.assign(unless(err, v.node()))
	}
}

// values returns what the variables hold.
func (l *loop) values() (nodes []*graph.Node) {
	for _, v := range l.variables {
		nodes = append(nodes, whole("a loop", v.node()))
	}
	return nodes
}

func (l *loop) record(turn func()) {
	starts := l.values()
	for _, start := range starts {
		l.err = cmp.Or(l.err, start.Err())
	}
	if l.err != nil || starts == nil {
		l.fail(l.err)
		return
	}
	states := make([]*graph.Node, len(starts))
	for k, start := range starts {
		form := graph.Form{Op: graph.State, Type: start.Type}
		states[k] = &graph.Node{Form: form, Rows: start.Rows, Cols: start.Cols, Backend: start.Backend}
		states[k].Data = new(byte) // tells it from other states
		l.variables[k].assign(states[k])
	}
	turn()
	bodies := l.values()
	for k, start := range starts {
		err := errors.Join(graph.SameShape(start.Rows, bodies[k].Rows), graph.SameShape(start.Cols, bodies[k].Cols))
		bodies[k] = unless(err, bodies[k])
	}

	result := func(k int, form graph.Form) *graph.Node {
		form.Type = starts[k].Type
		return &graph.Node{Form: form, Rows: starts[k].Rows, Cols: starts[k].Cols}
	}
	first := result(0, graph.Form{Op: graph.Iterate, Traits: l.traits})
	first.Data = graph.Span{Count: l.turns}
	first = first.Of(slices.Concat(starts, states, bodies)...)
	l.variables[0].assign(first)
	for k := 1; k < len(starts); k++ {
		l.variables[k].assign(result(k, graph.Form{Op: graph.Final, Items: k}).Of(first))
	}
}
