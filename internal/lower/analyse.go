package lower

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/millrace-go/millrace/internal/graph"
)

// analyses fill in the steps, in this order. Each takes time in proportion to their number.
var analyses = []func(steps []step, outputs []int) error{
	markNeeds, markChunked, markScopes, checkConcats, markLevels,
}

// demand says how the steps that follow one read it.
type demand struct {
	// isWhole says that some step needs all of it at once.
	isWhole bool
	// isSkipped says that some rows may be left out at its start, and isWidened that rows are read many times.
	isSkipped, isWidened bool
}

func demandsOf(steps []step, outputs []int) []demand {
	demands := make([]demand, len(steps))
	for _, k := range outputs {
		demands[k].isWhole = true
	}
	for k := range slices.Backward(steps) {
		s, own := &steps[k], &demands[k]
		// A chunk rounds as the whole does only if it is told how large that is.
		own.isWhole = own.isWhole || s.rounds() && !s.HasRows && !s.Is(graph.Streams)
		own.isWhole = own.isWhole || s.Op == graph.Stencil || s.Op == graph.Scatter
		own.isWhole = own.isWhole || s.Op == graph.Label && !s.Is(graph.Streams)
		for _, in := range s.sides() {
			demands[in].isWhole = demands[in].isWhole || steps[in].Op != graph.Label
		}
		for _, in := range s.inStep() {
			input := &demands[in]
			input.isWhole = input.isWhole || (own.isWhole || s.Summarises()) && !s.isRoot
			input.isSkipped = input.isSkipped || own.isSkipped || s.Offset != graph.NoSlot && !s.Is(graph.InRows)
			input.isWidened = input.isWidened || own.isWidened || s.widens()
		}
	}
	return demands
}

// markChunked finds the steps that run in chunks. One in memory does not if something needs it
// whole anyway, or if a loop can read it at any offset: a view, or a light map that is partly skipped.
func markChunked(steps []step, outputs []int) error {
	const mostLazyMaps = 2 // the planner could materialise more, in each turn
	demands, lazyMaps := demandsOf(steps, outputs), make([]int, len(steps))
	for k := range steps {
		s, own := &steps[k], demands[k]
		isSequential := s.isHeavy() || s.Op == graph.Filter || s.IsPairwise()
		for _, in := range s.inStep() {
			isSequential = isSequential || steps[in].isChunked
			lazyMaps[k] = max(lazyMaps[k], lazyMaps[in])
		}
		if s.Op == graph.Reshape && steps[s.In[0]].Op != graph.Source && steps[s.In[0]].Op != graph.Range {
			isSequential = isSequential || !own.isSkipped // its input may have other rows
		}
		if s.Op == graph.Map || s.Op == graph.Pick || s.Op == graph.Search {
			lazyMaps[k]++
			isSequential = isSequential || !own.isSkipped || own.isWidened || lazyMaps[k] > mostLazyMaps
		}
		s.isChunked = s.Is(graph.Streams) || isSequential && !own.isWhole && !s.Summarises()
	}
	return nil
}

var errStateEscapes = errors.New("a flow from within a turn of Iterate or Repeat is used outside that turn")

// markScopes relies on the body of an Iterate being listed between its first State and itself.
func markScopes(steps []step, outputs []int) error {
	for k := range steps {
		steps[k].scope = topScope
	}
	for iterate := range slices.Backward(steps) { // the outer ones first
		if steps[iterate].Op != graph.Iterate {
			continue
		}
		variables := steps[iterate].variables()
		for _, v := range variables {
			steps[v.state].scope = iterate
		}
		for k := variables[0].state + 1; k < iterate; k++ {
			if slices.ContainsFunc(steps[k].In, func(in int) bool { return steps[in].scope == iterate }) {
				steps[k].scope = iterate
			}
		}
	}
	for k := range steps {
		s := &steps[k]
		hasEnded := func(in int) bool { return steps[in].scope != topScope && steps[in].scope < k }
		if s.Op == graph.State && s.scope == topScope || slices.ContainsFunc(s.In, hasEnded) {
			return errStateEscapes
		}
	}
	if slices.ContainsFunc(outputs, func(k int) bool { return steps[k].scope != topScope }) {
		return errStateEscapes
	}
	return nil
}

func (s *step) isOnce() bool { return s.Op == graph.Stream && !s.Is(graph.Rereadable) }

// checkConcats refuses a Concat whose parts share a stream that is read only once.
func checkConcats(steps []step, _ []int) error {
	streams := make([]big.Int, len(steps)) // a bit for each that a step's rows come from
	count := 0
	for k := range steps {
		s := &steps[k]
		if s.isOnce() {
			streams[k].SetBit(&streams[k], count, 1)
			count++
		}
		if !s.Is(graph.Streams) {
			continue
		}
		for _, in := range s.inStep() {
			isShared := new(big.Int).And(&streams[k], &streams[in]).Sign() != 0
			if isShared && s.Op == graph.Concat && !s.Is(graph.InRows) {
				return fmt.Errorf("two parts of a Concat come from one stream: %w", graph.ErrTwoPasses)
			}
			streams[k].Or(&streams[k], &streams[in])
		}
	}
	return nil
}

// partition joins numbers into sets. Each number starts in a set of its own.
type partition map[int]int

// find returns the number that stands for the set of k.
func (p partition) find(k int) int {
	parent, ok := p[k]
	if !ok {
		return k
	}
	p[k] = p.find(parent)
	return p[k]
}

func (p partition) join(a, b int) {
	if a, b = p.find(a), p.find(b); a != b {
		p[a] = b
	}
}

// leveller gives all roots that share a stream which is read only once the same level, and so one loop.
type leveller struct {
	steps []step
	sets  partition
	// roots holds those of each set.
	roots          map[int][]int
	begun, settled []bool
}

func markLevels(steps []step, _ []int) error {
	l := &leveller{steps: steps, sets: partition{}, roots: map[int][]int{}}
	l.begun, l.settled = make([]bool, len(steps)), make([]bool, len(steps))
	readsOnce := make([]bool, len(steps))
	for k := range steps {
		s := &steps[k]
		readsOnce[k] = s.isOnce()
		for _, in := range s.inStep() {
			if !steps[in].isChunked {
				continue
			}
			s.turnLevel = max(s.turnLevel, steps[in].turnLevel+truth(steps[in].breaks()))
			if readsOnce[in] {
				readsOnce[k] = true
				l.sets.join(k, in)
			}
		}
		if readsOnce[k] && s.scope != topScope {
			return fmt.Errorf("each turn of an Iterate reads a stream: %w", graph.ErrTwoPasses)
		}
	}
	for k := range steps {
		if steps[k].isRoot {
			l.roots[l.sets.find(k)] = append(l.roots[l.sets.find(k)], k)
		}
	}
	for k := range steps {
		if !l.settle(k) {
			return graph.ErrTwoPasses
		}
	}
	return nil
}

// settle reports false if the level of k depends on itself.
func (l *leveller) settle(k int) bool {
	if l.begun[k] {
		return l.settled[k]
	}
	together := []int{k}
	if l.steps[k].isRoot {
		together = l.roots[l.sets.find(k)]
	}
	for _, member := range together {
		l.begun[member] = true
	}
	level := 0
	for _, member := range together {
		for _, in := range l.steps[member].In {
			if !l.settle(in) {
				return false
			}
			input := &l.steps[in]
			level = max(level, input.level+truth(input.breaks() && !input.isChunked))
		}
	}
	for _, member := range together {
		l.steps[member].level, l.settled[member] = level, true
	}
	return true
}

func truth(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
