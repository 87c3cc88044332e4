package lower

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// step is a step of the graph, with what the passes over it have found.
type step struct {
	graph.Step
	// origin is its position in the graph, and site the first of its places in the script's Sites.
	origin int
	site   fuse.Site
	// isMasked says that its last input in step holds, for each row, whether that is really there.
	isMasked bool
	// isExhausted says that something reads all of its rows, whatever they hold.
	isExhausted bool
	// isRoot says that it takes its input in chunks, and gives its result after a loop.
	isRoot bool
	// gives holds the scalar that the expression gives for each field, where that can differ from the field's.
	gives []graph.Scalar
	// needs holds the parts that some output depends on.
	needs partSet
	// hasDoubles says that the expression of a map computes those parts with Doubles.
	hasDoubles bool
	// memory is set for a Source, a Stream and a Dispatch.
	memory *Memory
	// census is set for a Label, and for a Reduce by one. That has the Label as its last side input too.
	census *census
	// encodes marks an Encode, or a Collect that does the same. Its array has the shape of its input, and one column.
	encodes bool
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

// scalarsGiven returns the narrowest scalar that the expression of s is known to give for each field.
func scalarsGiven(s *step, steps []graph.Step) (given []graph.Scalar) {
	switch {
	case s.Is(graph.Converts):
		return []graph.Scalar{steps[s.In[0]].Type.Scalar()}
	case s.Op != graph.Map && s.Op != graph.Stencil && s.Op != graph.Cross || !s.Type.Has(graph.Scalar.IsNarrow):
		return nil
	}
	body := s.Expr.Body
	for _, f := range s.Type.Fields {
		from := f.Computed()
		if n := body.Nodes[body.Results[f.First]]; n.Op == ir.Param && f.IsNarrow() { // it may be handed on as it is
			a := s.Expr.Params[n.Imm]
			if in, ok := s.inputOf(a); ok && steps[s.In[in]].Type.Parts[a.Part].Stored == f.Scalar {
				from = f.Scalar
			}
		}
		given = append(given, from)
	}
	return given
}

// inputOf returns the position of the input of which an argument is a part, if there is one.
func (s *step) inputOf(a graph.Arg) (position int, ok bool) {
	switch {
	case a.Part == wgsl.Length || a.Part == wgsl.Down || a.Part == wgsl.Across:
	case a.From == graph.FromElement:
		return 0, true
	case a.From == graph.FromInStep:
		return a.Position, true
	case a.From == graph.FromSide:
		return int(s.InStep) + a.Position, true
	case a.From == graph.FromOther:
		return len(s.In) - 1, true
	}
	return 0, false
}

// mayOverflow reports whether what the expression of a Map or a Cross gives may not fit an element.
func (s *step) mayOverflow() bool {
	for k, from := range s.gives {
		if (conversion{from, s.Type.Fields[k].Scalar}).mayFail() {
			return true
		}
	}
	return false
}

// mayFail reports whether a Map could raise a fault or take long where it is not wanted.
func (s *step) mayFail() bool { return s.Expr.MayFail() || s.mayOverflow() }

// isStoredWhole reports whether the parts of s share one register. A count or a sum that a loop has
// gathered is most often an output, and so needs no more passes.
func (s *step) isStoredWhole() bool {
	return s.encodes || s.isRoot && s.Op == graph.Reduce && !s.Type.IsRecord()
}

// breaks reports whether the stage that computes s must end before another can use it.
func (s *step) breaks() bool {
	return s.isRoot || s.Op == graph.Iterate || s.Op == graph.Filter || s.Op == graph.Dispatch || s.Op == graph.Label
}

// isHeavy reports whether s ends in a pass of its own, so that computing it again would repeat that.
func (s *step) isHeavy() bool {
	return s.Op == graph.Reduce || s.Op == graph.Scan || s.Op == graph.Sort || s.Op == graph.Stencil ||
		s.Op == graph.Scatter
}

// widens reports whether s can have far more elements than its inputs.
func (s *step) widens() bool {
	return s.IsPairwise() || s.Op == graph.Reshape && s.Stride < s.Width
}

func (s *step) isSearch() bool { return s.Op == graph.Reduce && s.Reduction.IsSearch() }

// showsChunks reports whether the length of a chunk could show in the results of s, its faults or its time.
func (s *step) showsChunks() bool {
	switch s.Op {
	case graph.Source, graph.Range, graph.Slice, graph.Zip, graph.Select:
		return false
	case graph.Map:
		return s.mayFail()
	}
	return !s.isSearch()
}

func (s *step) isTake() bool {
	return s.Op == graph.Slice && !s.Is(graph.InRows) && s.Count != graph.NoSlot
}

// rounds reports whether the bits of s depend on how its input is cut into parts.
func (s *step) rounds() bool {
	computes := s.Op == graph.Pairs || s.Op == graph.Reduce && !s.Reduction.Chooses()
	return computes && s.Type.Has(graph.Scalar.IsFloat)
}
