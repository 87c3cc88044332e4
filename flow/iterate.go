package flow

import (
	"errors"

	"github.com/millrace-go/millrace/internal/graph"
)

// Iterate gives what start becomes when next is applied to it the given number of times.
//
// next is called once, to record a turn. The state stays on the backend, and neither planning nor memory
// grows with the number of turns. They are queued without waiting, unless one needs a length that only
// its data tells, as after a filter. A turn can use any step and any other flow, but its argument is of
// no use outside it. If the length of start is known, each turn must keep it, or the result is
// [ErrShape]. A stream cannot be the state.
func Iterate[T any](start Flow[T], turns int, next func(Flow[T]) Flow[T]) Flow[T] {
	if next == nil {
		return Flow[T]{unless(errNilTurn, start.node())}
	}
	turn := func(state *graph.Node) *graph.Node { return next(Flow[T]{state}).node() }
	return Flow[T]{iterate(start.node(), turns, turn)}
}

// IterateRows is [Iterate] for a matrix. A turn must keep the number of columns too.
func IterateRows[T any](start Rows[T], turns int, next func(Rows[T]) Rows[T]) Rows[T] {
	if next == nil {
		return Rows[T]{n: unless(errNilTurn, start.node())}
	}
	turn := func(state *graph.Node) *graph.Node { return next(Rows[T]{n: state}).node() }
	return Rows[T]{n: iterate(start.node(), turns, turn)}
}

var errNilTurn = errors.New("the function given to Iterate is nil")

func iterate(start *graph.Node, turns int, next func(state *graph.Node) *graph.Node) *graph.Node {
	if turns < 0 {
		start = unless(shapeError("Iterate for %d turns", turns), start)
	}
	if start = whole("Iterate", start); start.Op == graph.Failed {
		return start
	}
	rows, cols := start.Rows, start.Cols
	state := &graph.Node{
		Form: graph.Form{Op: graph.State, Type: start.Type}, Rows: rows, Cols: cols, Backend: start.Backend,
		Data: new(byte), // tells it from other states
	}
	body := whole("Iterate", next(state))
	body = unless(errors.Join(graph.SameShape(rows, body.Rows), graph.SameShape(cols, body.Cols)), body)
	form := graph.Form{Op: graph.Iterate, Type: start.Type}
	return (&graph.Node{Form: form, Rows: rows, Cols: cols, Data: graph.Span{Count: turns}}).Of(start, state, body)
}

// whole returns n, or for a stream the error that the named step cannot take one.
func whole(step string, n *graph.Node) *graph.Node {
	if n.Is(graph.Streams) {
		return graph.Fail(graph.NeedsWhole(step))
	}
	return n
}
