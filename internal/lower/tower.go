package lower

import (
	"math/bits"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// tower is the state of an aggregate between turns. If the aggregate rounds, it has a floor for each
// bit of the number of chunks, and merges them as a binary counter carries. Errors then grow with
// the logarithm of the length. Otherwise one floor takes in every chunk.
type tower struct {
	// floors and kept are registers. Kept holds the number of rows that a mask has let through.
	floors []int
	kept   int
	// The rest are slots. States holds the length of each floor, and cols the width of the input.
	states                  []int
	chunks, cols, isDecided int
}

func (b *builder) newTower(s *step) tower {
	floors := 1
	if s.errsInMerging() {
		floors = bits.UintSize - 1
	}
	return tower{
		floors: b.newRegisters(floors), kept: b.newRegisters(1)[0],
		states: b.newSlots(floors), chunks: b.newSlot(), cols: b.newSlot(), isDecided: b.newSlot(),
	}
}

// errsInMerging reports whether errors build up along a chain of merges.
func (s *step) errsInMerging() bool {
	switch s.Reduction {
	case graph.SumBy, graph.MeanBy: // which carry their rounding errors along
		return false
	case graph.CombineBy:
		return opKey{Function: s.Expr.Function}.rounds()
	}
	return s.rounds()
}

// isOccupied reports whether a floor holds a state.
func (o *operation) isOccupied(floor int) bool {
	t := &o.carry.tower
	chunks := o.l.slot(t.chunks)
	if len(t.floors) == 1 {
		return chunks.Exceeds(0)
	}
	return chunks.Over(slot.Const(1 << floor)).Mod(slot.Const(2)).Is(slot.One)
}

// floor returns the state on a floor, which has the types of another.
func (o *operation) floor(floor int, like *fuse.Node) *fuse.Node {
	t := &o.carry.tower
	return o.g.Source(like.Types, o.l.slot(t.states[floor]), t.floors[floor])
}

func (o *operation) addToTower(a aggregate, c columns) {
	l, t := o.l, &o.carry.tower
	l.set(t.cols, c.in[0].cols)
	if c.rows().Is(slot.Zero) {
		return
	}
	state, floor, use := o.stateOf(a, c), 0, Replace
	for ; len(t.floors) > 1 && o.isOccupied(floor); floor++ {
		state = a.merge(o.floor(floor, state), state)
		l.result(fuse.Empty(nil), Replace, t.floors[floor])
	}
	if len(t.floors) == 1 && o.isOccupied(0) {
		state = a.merge(o.floor(0, state), state)
		if !a.reorders {
			use = Update
		}
	}
	l.result(state, use, t.floors[floor])
	l.set(t.states[floor], state.Len)
	if a.decided != nil {
		l.result(a.decided(state), Report, t.isDecided)
	}
	if a.counts && c.mask != nil {
		kept := o.countOf(c).node
		if l.slot(t.chunks).Exceeds(0) {
			kept = o.counting().merge(o.g.Source(twoWords, slot.One, t.kept), kept)
		}
		l.result(kept, Replace, t.kept)
	}
	l.set(t.chunks, l.slot(t.chunks).Plus(slot.One))
}

func (o *operation) finishTower(a aggregate) *fuse.Node {
	l, t := o.l, &o.carry.tower
	none := o.noRows(l.slot(t.cols))
	state, n := a.update(none), knownCount(o.g, l.slot(o.carry.seen))
	chunks := l.slot(t.chunks)
	if chunks.Is(slot.Zero) {
		return a.finished(state, n)
	}
	initial := state
	for floor := 0; floor < len(t.floors) && (floor == 0 || chunks.Exceeds(1<<floor-1)); floor++ {
		switch {
		case !o.isOccupied(floor):
		case state == initial:
			state = o.floor(floor, initial)
		default:
			state = a.merge(o.floor(floor, initial), state)
		}
	}
	if o.isMasked {
		n = count{} // the rows that were seen say nothing of those that are there
		if a.counts {
			n.node = o.g.Source(twoWords, slot.One, t.kept)
		}
	}
	return a.finished(state, n)
}

// noRows returns inputs without rows, for the initial state.
func (o *operation) noRows(cols slot.Int) (c columns) {
	for _, in := range o.inStep() {
		empty := array{cols: slot.One}
		for _, part := range o.l.stage.steps[in].Type.Parts {
			empty.parts = append(empty.parts, fuse.Empty([]ir.Type{part.Type}))
		}
		c.in = append(c.in, empty)
	}
	c.in[0].cols = cols
	if o.isMasked {
		c.mask = c.in[len(c.in)-1].parts[0]
	}
	return c
}
