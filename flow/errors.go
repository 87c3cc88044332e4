package flow

import (
	"errors"
	"fmt"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/internal/exec"
	"github.com/millrace-go/millrace/internal/step"
)

// Errors to test for with [errors.Is]. A bad expression is a [*wgsl.Error].
var (
	// ErrEmpty means that a reduction without an identity, such as Min, met no element.
	ErrEmpty = exec.ErrEmpty
	// ErrShape means that lengths, dimensions or counts do not go together, or pass a limit.
	ErrShape = step.ErrShape
	// ErrOverflow means that an exact integer result, an index or a converted value does not fit its type.
	ErrOverflow = exec.ErrOverflow
	// ErrIndex means that an index or a key was out of range.
	ErrIndex = exec.ErrIndex
	// ErrLoop means that a loop in a user's function ran out of turns.
	ErrLoop = exec.ErrLoop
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
	MaxSteps = step.MaxDepth
)

var unset = step.Failed(errors.New("a zero Flow, Rows or Value has no data; start with From, Range or Stream"))

func shapeError(format string, args ...any) *step.Step {
	return step.Failed(fmt.Errorf("%w: "+format, append([]any{ErrShape}, args...)...))
}

// orUnset lets the zero value of a public type give an error.
func orUnset(s *step.Step) *step.Step {
	if s == nil {
		return unset
	}
	return s
}
