package flow

import (
	"errors"
	"fmt"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/internal/graph"
)

// Errors to test for with [errors.Is]. A bad expression is a [*wgsl.Error].
var (
	// ErrEmpty means that a reduction without an identity, such as Min, met no element.
	ErrEmpty = graph.ErrEmpty
	// ErrShape means that lengths, dimensions or counts do not go together, or pass a limit.
	ErrShape = graph.ErrShape
	// ErrOverflow means that an exact integer result, an index or a converted value does not fit its type.
	ErrOverflow = graph.ErrOverflow
	// ErrIndex means that an index or a key was out of range.
	ErrIndex = graph.ErrIndex
	// ErrLoop means that a loop in a user's function ran out of turns.
	ErrLoop = graph.ErrLoop
	// ErrNotAssociative means that the op of a Reduce, Scan or ReduceBy was tried on a few small
	// values, and its result depended on their grouping. The error shows them.
	ErrNotAssociative = graph.ErrNotAssociative
	// ErrMemory means that data does not fit in a backend, or in its largest binding.
	ErrMemory = backend.ErrMemory
	// ErrClosed means that a backend or kept data was used after its Close.
	ErrClosed = backend.ErrClosed
)

// Limits on the arguments of steps. Past them a step gives [ErrShape].
const (
	// MaxGroups is the most bins of a Histogram, and the most groups of Bincount, SumBy and ReduceBy.
	MaxGroups = 1 << 24
	// MaxCols is the most columns that Rows and Windows make.
	MaxCols = 1<<31 - 1
	// MaxSteps is the most steps in one chain.
	MaxSteps = graph.MaxDepth
)

var unset = graph.Fail(errors.New("a zero Flow, Rows or Value has no data; start with From, Range or Stream"))

// orUnset lets the zero value of a public type give an error.
func orUnset(n *graph.Node) *graph.Node {
	if n == nil {
		return unset
	}
	return n
}

func shapeError(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrShape, fmt.Sprintf(format, args...))
}

// unless returns n, or a failed node if there is an error. An error that n carries comes first.
func unless(err error, n *graph.Node) *graph.Node {
	if err != nil && n.Op != graph.Failed {
		return graph.Fail(err)
	}
	return n
}
