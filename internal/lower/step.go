package lower

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/graph"
)

// step is a step of the graph, with what the passes over it have found.
type step struct {
	graph.Step
	// origin is its position in the graph, and site the first of its places in the schedule's Sites.
	origin int
	site   fuse.Site
	// isMasked says that its last input in step holds, for each row, whether that is really there.
	isMasked bool
	// isExhausted says that something reads all of its rows, whatever they hold.
	isExhausted bool
	// isRoot says that it takes its input in chunks, and gives its result after a loop.
	isRoot bool
	// handsOut marks the Collect of an output that is wanted in chunks.
	handsOut bool
	// isChunked says that it gives some rows in each turn of a loop.
	isChunked bool
	// scope is the innermost Iterate on whose State it depends, or topScope.
	scope int
	// level counts the breakers in a row that must be done before it: see [step.breaks].
	// turnLevel counts those within a turn.
	level, turnLevel int
}

const (
	topScope = -1
	noStep   = -1
)

func (s *step) inStep() []int { return s.In[:s.InStep] }

func (s *step) sides() []int { return s.In[s.InStep:] }

// breaks reports whether the stage that computes s must end before another can use it.
func (s *step) breaks() bool { return s.isRoot || s.Op == graph.Iterate || s.Op == graph.Filter }

// isHeavy reports whether s ends in a pass of its own, so that computing it again would repeat that.
func (s *step) isHeavy() bool {
	return s.Op == graph.Reduce || s.Op == graph.Scan || s.Op == graph.Sort
}

// widens reports whether s can have far more elements than its inputs.
func (s *step) widens() bool {
	return s.Op == graph.Pairs || s.Op == graph.Reshape && s.Stride < s.Width
}

func (s *step) isSearch() bool { return s.Op == graph.Reduce && s.Reduction.IsSearch() }

func (s *step) isTake() bool {
	return s.Op == graph.Slice && !s.Is(graph.InRows) && s.Count != graph.NoSlot
}

// rounds reports whether the bits of s depend on how its input is cut into parts.
func (s *step) rounds() bool {
	if s.Op != graph.Reduce && s.Op != graph.Pairs || s.Type.Scalar() != graph.F32 {
		return false
	}
	switch s.Reduction {
	case graph.Min, graph.Max, graph.Smallest, graph.Largest:
		return false
	}
	return true
}
