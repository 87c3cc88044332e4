package lower

import (
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// variable is a part of the state of an Iterate. It names three of its inputs.
type variable struct{ start, state, next int }

// variables returns those of an Iterate, and none for another step.
func (s *step) variables() (variables []variable) {
	for k, n := 0, len(s.In)/3; k < n && s.Op == graph.Iterate; k++ {
		variables = append(variables, variable{start: s.In[k], state: s.In[n+k], next: s.In[2*n+k]})
	}
	return variables
}

// iteration is the loop of an Iterate.
type iteration struct {
	*Loop
	step      int
	variables []variable
	// isLight says that several turns can be fused, and reduces that they then compute some maps again.
	isLight, reduces bool
}

const (
	// fusedTurns is how many light turns share their passes. The rest go one by one, so that no count needs
	// a new kernel.
	fusedTurns = 8
	// A turn is light with this many operations, and with a reduction only for so many elements.
	mostLightOperations = 64
	mostReducedElements = 1 << 17
)

func (b *builder) addIterate(k int) {
	s := &b.steps[k]
	it := &iteration{step: k, variables: s.variables()}
	it.Loop = &Loop{More: b.newSlot(), Pace: b.newSlot(), Turns: s.Count, Begun: b.newSlot()}
	it.Counters = []int{it.Begun}
	var starts, nexts []int
	for _, v := range it.variables {
		starts, nexts = append(starts, v.start), append(nexts, v.next)
		it.State = append(it.State, b.newPlace(&b.steps[v.state]))
	}

	first := b.newStage(starts, computing)
	for n, start := range starts {
		first.stores = append(first.stores, store{start, it.State[n]})
	}
	b.actions = append(b.actions, Action{Stage: first})
	it.Control = b.newStage(nil, controlling)
	it.Control.iteration = it

	for n, v := range it.variables {
		b.stored[v.state] = &holding{Place: it.State[n]}
	}
	body := b.newBuilder(k, nil, nexts)
	body.addBreakers()
	last := body.newStage(append(nexts, it.states()...), computing)
	last.iteration = it
	if s.Is(graph.Stops) {
		hasEnded := it.State[len(it.State)-1]
		it.Stop = &Stop{Register: hasEnded.Registers[0], Slot: b.newSlot(), MayLag: it.keepsShapes(last)}
	} else if body.actions == nil {
		it.weigh(last)
	}
	body.actions = append(body.actions, Action{Stage: last})
	it.Body = body.finish()

	b.holdFinals(it)
	b.actions = append(b.actions, Action{Loop: it.Loop})
}

func (it *iteration) states() (states []int) {
	for _, v := range it.variables {
		states = append(states, v.state)
	}
	return states
}

func (it *iteration) keepsShapes(turn *Stage) bool {
	return !slices.ContainsFunc(it.variables, func(v variable) bool { return !turn.steps[v.state].HasRows })
}

// holdFinals gives the place of each variable to the step that stands for it after the loop.
// Where there is none, the State holds it, so that it is freed with the loop.
func (b *builder) holdFinals(it *iteration) {
	for n, v := range it.variables {
		holder := v.state
		if final, isUsed := b.finals[[2]int{it.step, n}]; isUsed {
			holder = final
		}
		b.hold(holder, it.State[n])
		b.stored[holder].isRead = true // by the next turn
	}
}

// weigh decides whether a turn of one stage is light: a few maps, and perhaps plain reductions.
func (it *iteration) weigh(turn *Stage) {
	operations := 0
	for _, k := range turn.order {
		switch s := &turn.steps[k]; {
		case s.scope != it.step || s.Op == graph.State || s.Op == graph.Zip || s.Op == graph.Select:
		case s.Op == graph.Map && !s.Expr.MayFail():
			operations += len(s.Expr.Body.Nodes)
		case s.Summarises() && s.Items == 0 && s.Expr == nil && s.Reduction != graph.Quantile:
			it.reduces = true
		default:
			return
		}
	}
	it.isLight = operations <= mostLightOperations
}

// countTurns is the control of an Iterate.
func (l *lowering) countTurns(it *iteration) {
	left, pace := l.slot(it.Turns).Minus(l.slot(it.Begun)), 1
	elements := slot.Zero
	for _, place := range it.State {
		elements = elements.Plus(l.slot(place.Rows).Times(l.slot(place.Cols)))
	}
	if it.isLight && left.Exceeds(fusedTurns-1) && (!it.reduces || !elements.Exceeds(mostReducedElements)) {
		pace = fusedTurns
	}
	l.set(it.More, left.Any())
	l.set(it.Pace, slot.Const(pace))
	l.set(it.Begun, l.slot(it.Begun).Plus(slot.Const(pace)))
}

// finishTurns follows the lowering of one turn. It adds those that are fused with it, and stores the state.
func (l *lowering) finishTurns(it *iteration) {
	for range l.slot(it.Pace).Fix() - 1 {
		for n, next := range l.nexts(it) {
			l.arrays[it.variables[n].state] = next
		}
		for _, k := range l.stage.order {
			if s := &l.stage.steps[k]; s.scope == it.step && s.Op != graph.State {
				l.arrays[k] = l.step(k)
			}
		}
	}
	l.origin = l.stage.steps[it.step].origin
	for n, next := range l.nexts(it) {
		v, place := it.variables[n], it.State[n]
		state := &l.stage.steps[v.state]
		if state.HasRows {
			l.agree(graph.SameShape, l.slot(place.Rows), next.rows)
		}
		l.agree(graph.SameShape, l.slot(place.Cols), next.cols)
		if next = next.only(state.needs); it.Stop.Lags(l.limits) {
			next = l.unlessEnded(it, l.arrays[v.state], next)
		}
		l.put(state, next, place)
	}
}

func (l *lowering) nexts(it *iteration) (nexts []array) {
	for _, v := range it.variables {
		nexts = append(nexts, l.arrays[v.next])
	}
	return nexts
}

var choiceFn = memo(func(t ir.Type) *fuse.Fn {
	var b ir.Builder
	return fuse.NewFn(b.Func(b.Select(b.Param(ir.Bool, 0), b.Param(t, 1), b.Param(t, 2))), 0)
})

// unlessEnded returns next, or the state as it is if an earlier turn has ended the loop.
func (l *lowering) unlessEnded(it *iteration, state, next array) array {
	if !next.len().Is(state.len()) { // a check fails
		return next
	}
	hasEnded := l.arrays[it.variables[len(it.variables)-1].state].parts[0]
	next.parts = slices.Clone(next.parts)
	for k, column := range next.present {
		if column != state.parts[k] {
			next.parts[k] = l.g.Map(choiceFn(column.Types[0]), column.Len, hasEnded, state.parts[k], column)
		}
	}
	return next
}

func finalsOf(steps []step) map[[2]int]int {
	finals := map[[2]int]int{}
	for k := range steps {
		switch s := &steps[k]; s.Op {
		case graph.Iterate:
			finals[[2]int{k, 0}] = k
		case graph.Final:
			finals[[2]int{s.In[0], s.Items}] = k
		}
	}
	return finals
}
