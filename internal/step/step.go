// Package step holds the chain that a user has recorded, and runs it. It builds
// the graph of each step once the lengths of its inputs are known: at once, after
// a compaction, or chunk by chunk for a stream.
package step

import (
	"errors"
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/internal/array"
)

// ErrShape means that lengths or dimensions do not go together.
var ErrShape = errors.New("wrong shape")

const (
	// Unknown stands for a dimension that only running tells.
	Unknown = -1
	// MaxDepth is the most steps in one chain. Each takes a little stack.
	MaxDepth = 200_000
)

// Step is an immutable operation on earlier steps.
type Step struct {
	Rows, Cols int
	Err        error
	Backend    backend.Backend // nil if none was named

	op Op
	// The rows of the first inStep inputs can arrive in chunks. The others are read whole.
	in     []*Step
	inStep int
	few    [2]*Step // behind in, where that is enough

	streams     bool // its rows come from a stream
	afterStream bool // it depends on one in any way
	carried     bool // its later rows depend on earlier ones, so it cannot be computed from the middle
	depth       int
}

// Op is what a step does.
type Op interface {
	// build returns all of s.
	build(r *runner, s *Step) array.Array
}

// New returns a step, which takes on the first error and the backend of its inputs.
func New(op Op, rows, cols, inStep int, in ...*Step) *Step {
	s := &Step{Rows: rows, Cols: cols, op: op, inStep: inStep}
	s.in = append(s.few[:0], in...)
	for k, input := range in {
		switch {
		case input.Err != nil:
			return input
		case input.streams && k >= inStep:
			return Failed(errNeedsWholeStream(op))
		case input.Backend != nil && s.Backend != nil && input.Backend != s.Backend:
			return Failed(errTwoBackends(s.Backend, input.Backend))
		case input.Backend != nil:
			s.Backend = input.Backend
		}
		s.streams = s.streams || input.streams
		s.afterStream = s.afterStream || input.afterStream
		s.carried = s.carried || input.carried && k < inStep
		s.depth = max(s.depth, input.depth+1)
	}
	if s.depth > MaxDepth {
		return Failed(fmt.Errorf("a chain can have %d steps; Keep a result on the way", MaxDepth))
	}
	switch op := op.(type) {
	case *Stream:
		s.streams, s.afterStream = true, true
	case Reduce:
		s.streams, s.carried = false, false
	case *Scan:
		s.carried = true
	case *Local:
		s.carried = s.carried || op.Masks
	}
	return s
}

// Failed returns a step that carries err.
func Failed(err error) *Step { return &Step{Rows: Unknown, Cols: Unknown, Err: err} }

// On returns s, tied to a backend.
func (s *Step) On(b backend.Backend) *Step {
	switch {
	case s.Err != nil || s.Backend == b:
		return s
	case s.Backend != nil:
		return Failed(errTwoBackends(s.Backend, b))
	case len(s.in) == 0: // a source is the same data however many steps name it
		tied := *s
		tied.Backend = b
		return &tied
	}
	tied := New(same, s.Rows, s.Cols, 1, s)
	tied.Backend = b
	return tied
}

var same = &Local{Build: func(in array.Chunk) array.Array { return in.In[0] }}

// Streams reports whether the rows of s come from a stream.
func (s *Step) Streams() bool { return s.streams }

func (s *Step) readsStream() bool {
	return slices.ContainsFunc(s.in, func(in *Step) bool { return in.streams })
}

func errTwoBackends(a, b backend.Backend) error {
	return fmt.Errorf("one computation names two backends, %s and %s; Collect from one and start anew on the other", a.Name(), b.Name())
}

func errNeedsWholeStream(op Op) error {
	what := "reading by index, or as the second matrix of Pairs,"
	if whole, ok := op.(*Whole); ok {
		what = whole.Name
	}
	return fmt.Errorf("%s needs all of its input at once, which a stream does not give; Collect or Keep the stream first", what)
}
