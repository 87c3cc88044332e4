package lower

import (
	"slices"

	"github.com/millrace-go/millrace/internal/graph"
)

// The first pass moves each Filter as far down as it can go. Its condition travels with the values as
// a mask, through maps and into reductions. A Filter that remains is a compaction, and stands where
// positions matter. The pass also decides what runs in a loop, and adds the Collect steps for that.

// masked is a flow after that pass: the values for which the mask holds, or all for noStep.
type masked struct{ values, mask int }

type rewriter struct {
	from        []graph.Step
	isExhausted []bool
	// isLong says that a step need not be computed to its end, and that this could save time.
	isLong []bool

	steps       []step
	became      []masked
	compactions map[masked]int
}

// rewrite returns the new steps, and which of those each output has become.
func rewrite(g *graph.Graph) (steps []step, outputs []int) {
	r := &rewriter{from: g.Steps, isExhausted: exhausted(g), compactions: map[masked]int{}}
	for k := range g.Steps {
		r.became = append(r.became, r.step(k))
	}
	delivered := map[int]int{}
	for _, out := range g.Outputs {
		k := r.dense(out.Step)
		if _, ok := delivered[k]; !ok {
			delivered[k] = r.output(k, out.Want == graph.InChunks)
		}
		outputs = append(outputs, delivered[k])
	}
	return r.steps, outputs
}

// output returns the step that has the elements of another as Go holds them.
func (r *rewriter) output(k int, inChunks bool) int {
	encodes := !r.steps[k].Type.IsPlain()
	switch {
	case r.steps[k].Is(graph.Streams) || inChunks:
		k = r.collect(k)
	case encodes:
		k = r.add(r.derived(graph.Encode, k))
	}
	r.steps[k].handsOut, r.steps[k].encodes = inChunks, encodes
	return k
}

// exhausted reports for each step whether something reads all of its rows.
func exhausted(g *graph.Graph) []bool {
	is := make([]bool, len(g.Steps))
	for _, out := range g.Outputs {
		is[out.Step] = out.Want != graph.InChunks
	}
	for k, from := range slices.Backward(g.Steps) {
		s := step{Step: from}
		readsAll := (is[k] || s.Summarises()) && !s.isSearch() && !s.isTake()
		for position, in := range s.In {
			is[in] = is[in] || readsAll || position >= int(s.InStep)
		}
	}
	return is
}

func (r *rewriter) add(s step) int {
	r.steps = append(r.steps, s)
	return len(r.steps) - 1
}

// derived returns a step that has the elements of another.
func (r *rewriter) derived(op graph.Op, in ...int) step {
	s := step{Step: graph.Step{In: in, Rows: graph.NoSlot, Offset: graph.NoSlot, Count: graph.NoSlot}}
	s.Form = graph.Form{Op: op, Type: r.steps[in[0]].Type, InStep: int32(len(in))}
	return s
}

func (r *rewriter) collect(k int) int {
	s := r.derived(graph.Collect, k)
	s.isRoot = true
	return r.add(s)
}

// dense returns the step for the elements of an old one that are really there.
func (r *rewriter) dense(old int) int {
	flow := r.became[old]
	if flow.mask == noStep {
		return flow.values
	}
	k, ok := r.compactions[flow]
	if !ok {
		s := r.derived(graph.Filter, flow.values, flow.mask)
		s.Traits = (r.steps[flow.values].Traits | r.steps[flow.mask].Traits) & graph.Streams
		k = r.add(s)
		r.compactions[flow] = k
	}
	return k
}

func (r *rewriter) step(old int) masked {
	s := step{Step: r.from[old], origin: old, isExhausted: r.isExhausted[old]}
	s.encodes = s.Op == graph.Encode
	readsLong := slices.ContainsFunc(s.inStep(), func(in int) bool { return r.isLong[in] })
	readsStream := slices.ContainsFunc(s.inStep(), func(in int) bool { return r.from[in].Is(graph.Streams) })
	r.isLong = append(r.isLong, !s.isExhausted && !s.Summarises() && (s.IsLong || readsLong))
	s.isRoot = s.Summarises() && (readsStream || s.isSearch() && readsLong)

	s.gives = scalarsGiven(&s, r.from)
	mask := r.commonMask(&s)
	inStep, sides := r.inputs(s.inStep(), mask), r.inputs(s.sides(), noStep)
	if s.Op == graph.Filter { // its condition is false outside the mask
		return masked{values: inStep[0], mask: inStep[1]}
	}
	switch s.Op {
	case graph.Label:
		s.census = new(census)
	case graph.Reduce:
		if keys := r.became[s.In[s.InStep-1]].values; r.steps[keys].Op == graph.Label {
			s.census, sides = r.steps[keys].census, append(sides, keys)
		}
	}
	if mask != noStep && s.readsMask() {
		s.isMasked, inStep = true, append(inStep, mask)
	}
	s.In, s.InStep = slices.Concat(inStep, sides), int32(len(inStep))
	isElementwise := s.Op != graph.Reduce && s.worksUnderMask() || s.Op == graph.Map
	if isElementwise { // its mask can come from a stream where its values do not
		s.Traits &^= graph.Streams
		for _, in := range inStep {
			s.Traits |= r.steps[in].Traits & graph.Streams
		}
	}

	k := r.add(s)
	switch {
	case isElementwise:
		return masked{k, mask}
	case s.isTake() && s.isExhausted && readsLong && !s.HasRows && !readsStream: // stop filtering once there are enough
		return masked{r.collect(k), noStep}
	}
	return masked{k, noStep}
}

// worksUnderMask reports whether s can be given rows that are not really there.
func (s *step) worksUnderMask() bool {
	switch s.Op {
	case graph.Filter, graph.Zip, graph.Select, graph.Search, graph.Label:
		return true
	case graph.Map:
		return !s.Expr.Uses(graph.FromRow)
	}
	return s.Op == graph.Reduce && !needsPositions(s.Reduction) && !s.rolls()
}

// readsMask reports whether s must then be told which those are. A label says so by itself.
func (s *step) readsMask() bool {
	if s.Op == graph.Map {
		return s.Type == graph.Bool.Type() || s.mayFail()
	}
	return s.Op == graph.Label || s.Op == graph.Reduce && !s.isByLabel()
}

// commonMask returns the mask that all inputs in step have, if s can work under it.
func (r *rewriter) commonMask(s *step) int {
	if !s.worksUnderMask() {
		return noStep
	}
	mask := r.became[s.In[0]].mask
	if slices.ContainsFunc(s.inStep(), func(in int) bool { return r.became[in].mask != mask }) {
		return noStep
	}
	return mask
}

func needsPositions(r graph.Reduction) bool {
	switch r {
	case graph.ArgMin, graph.ArgMax, graph.Find, graph.Smallest, graph.Largest, graph.Quantile:
		return true
	}
	return false
}

func (r *rewriter) inputs(old []int, mask int) (steps []int) {
	for _, in := range old {
		if mask == noStep {
			steps = append(steps, r.dense(in))
		} else {
			steps = append(steps, r.became[in].values)
		}
	}
	return steps
}
