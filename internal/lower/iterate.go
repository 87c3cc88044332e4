package lower

import (
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
)

// iteration is the loop of an Iterate.
type iteration struct {
	*Loop
	// step is the Iterate, and state and next are its inputs.
	step, state, next int
	// isLight says that several turns can be fused, and reduces that they then compute some maps again.
	isLight, reduces bool
}

const (
	// fusedTurns is how many light turns share their passes.
	fusedTurns = 8
	// A turn is light with this many operations, and with a reduction only for so many elements.
	mostLightOperations = 64
	mostReducedElements = 1 << 17
)

func (b *builder) addIterate(k int) {
	s := &b.steps[k]
	it := &iteration{step: k, state: s.In[1], next: s.In[2]}
	place := b.newPlace(s)
	first := b.newStage(s.In[:1], computing)
	first.stores = []store{{s.In[0], place}}
	b.actions = append(b.actions, Action{Stage: first})

	it.Loop = &Loop{More: b.newSlot(), Pace: b.newSlot(), Turns: s.Count, Begun: b.newSlot(), State: place}
	it.Counters = []int{it.Begun}
	it.Control = b.newStage(nil, controlling)
	it.Control.iteration = it

	b.stored[it.state] = &holding{Place: place}
	body := b.newBuilder(k, nil, []int{it.next})
	body.addBreakers()
	last := body.newStage([]int{it.next}, computing)
	last.iteration, last.stores = it, []store{{it.next, place}}
	if body.actions == nil {
		it.weigh(last)
	}
	body.actions = append(body.actions, Action{Stage: last})
	it.Body = body.finish()

	b.hold(k, place)
	b.stored[k].isRead = true // by the next turn
	b.actions = append(b.actions, Action{Loop: it.Loop})
}

// weigh decides whether a turn of one stage is light: a few maps, and perhaps plain reductions.
func (it *iteration) weigh(turn *Stage) {
	operations := 0
	for _, k := range turn.order {
		switch s := &turn.steps[k]; {
		case s.scope != it.step || k == it.state || s.Op == graph.Zip || s.Op == graph.Select:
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
	elements := l.slot(it.State.Rows).Times(l.slot(it.State.Cols))
	if it.isLight && left.Exceeds(fusedTurns-1) && (!it.reduces || !elements.Exceeds(mostReducedElements)) {
		pace = fusedTurns
	}
	l.set(it.More, left.Any())
	l.set(it.Pace, slot.Const(pace))
	l.set(it.Begun, l.slot(it.Begun).Plus(slot.Const(pace)))
}

// finishTurns follows the lowering of one turn. It adds those that are fused with it.
func (l *lowering) finishTurns(it *iteration) {
	for range l.slot(it.Pace).Fix() - 1 {
		l.arrays[it.state] = l.arrays[it.next]
		for _, k := range l.stage.order {
			if l.stage.steps[k].scope == it.step && k != it.state {
				l.arrays[k] = l.step(k)
			}
		}
	}
	next := l.arrays[it.next]
	l.origin = l.stage.steps[it.step].origin
	if l.stage.steps[it.step].HasRows {
		l.agree(graph.SameShape, l.slot(it.State.Rows), next.rows)
	}
	l.agree(graph.SameShape, l.slot(it.State.Cols), next.cols)
}
