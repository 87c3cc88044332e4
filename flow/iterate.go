package flow

import "github.com/millrace-go/millrace/internal/graph"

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
	Repeat(turns, func() { start = next(start) }, &start)
	return start
}

// IterateRows is [Iterate] for a matrix. A turn must keep the number of columns too.
func IterateRows[T any](start Rows[T], turns int, next func(Rows[T]) Rows[T]) Rows[T] {
	if next == nil {
		return Rows[T]{n: unless(errNilTurn, start.node())}
	}
	Repeat(turns, func() { start = next(start) }, &start)
	return start
}

// whole returns n, or for a stream the error that the named step cannot take one.
func whole(step string, n *graph.Node) *graph.Node {
	if n.Is(graph.Streams) {
		return graph.Fail(graph.NeedsWhole(step))
	}
	return n
}
