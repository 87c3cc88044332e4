package lower

import (
	"context"
	"maps"
	"slices"

	"github.com/millrace-go/millrace/internal/graph"
)

// scripter cuts the steps into stages and loops.
type scripter struct {
	ctx    context.Context
	steps  []step
	script *Script
	// stored holds the steps that the stages so far have left in registers.
	stored map[int]*holding
	// finals holds the step for a variable after its loop, by the Iterate and the number of the variable.
	finals map[[2]int]int
}

// holding is an array in registers, with what decides when those are freed.
type holding struct {
	Place
	// owner, if not nil, frees it after its action number lastRead.
	owner    *builder
	lastRead int
	isRead   bool
}

// read returns the place, for the action that is added next.
func (h *holding) read() Place {
	if h.isRead = true; h.owner != nil {
		h.lastRead = len(h.owner.actions)
	}
	return h.Place
}

// builder makes one block.
type builder struct {
	*scripter
	scope int
	// turn is set if the block is the body of a loop over chunks.
	turn    *turn
	actions Actions
	// waiting counts, for each step, its users that no stage has lowered yet.
	waiting  map[int]int
	lowered  map[int]bool
	holdings []*holding
}

// NewScript returns the script for a graph, or the reason why there is none.
func NewScript(ctx context.Context, g *graph.Graph) (*Script, error) {
	steps, outputs := rewrite(g)
	for _, analyse := range analyses {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := analyse(steps, outputs); err != nil {
			return nil, err
		}
	}
	s := &scripter{ctx: ctx, steps: steps, stored: map[int]*holding{}, finals: finalsOf(steps)}
	s.script = &Script{Slots: g.Slots}
	for k := range steps {
		s.declare(&steps[k])
	}

	b := s.newBuilder(topScope, nil, outputs)
	b.addBreakers()
	b.addStage(outputs)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for k, out := range g.Outputs {
		h := s.stored[outputs[k]]
		h.owner = nil
		s.script.Outputs = append(s.script.Outputs, Output{Place: h.Place, Want: out.Want, IsLast: !h.isRead})
	}
	s.script.Actions = b.finish()
	return s.script, nil
}

// declare adds to the script what a run must know of a step before it starts.
func (s *scripter) declare(from *step) {
	s.script.addSites(from)
	s.script.NeedsFloat64 = s.script.NeedsFloat64 || from.needsFloat64()
	if from.Op == graph.Source || from.Op == graph.Stream {
		from.memory = s.newMemory(from)
		s.script.Memories = append(s.script.Memories, from.memory)
	}
	if from.Op == graph.Label {
		*from.census = s.newCensus(from)
	}
	if from.Op == graph.Dispatch {
		from.memory = s.newMemory(from)
	}
	if from.Op == graph.Source {
		s.script.Inputs = append(s.script.Inputs, Input{from.memory, from.Rows, from.Width})
	}
}

func (s *scripter) newSlot() int {
	s.script.Slots++
	return s.script.Slots - 1
}

// newSlots returns some that follow each other.
func (s *scripter) newSlots(n int) (slots []int) {
	for range n {
		slots = append(slots, s.newSlot())
	}
	return slots
}

func (s *scripter) newRegisters(n int) (registers []int) {
	for range n {
		registers = append(registers, s.script.Registers)
		s.script.Registers++
	}
	return registers
}

func (s *scripter) newPlace(of *step) Place {
	columns, isWhole := len(of.Type.Parts), of.isStoredWhole()
	if isWhole {
		columns = 1
	}
	return Place{Registers: s.newRegisters(columns), Rows: s.newSlot(), Cols: s.newSlot(), isWhole: isWhole}
}

// needed returns some steps with all that they depend on, in order. It does not look beneath those that are stored.
func (s *scripter) needed(results []int) []int {
	seen := map[int]bool{}
	for pending := slices.Clone(results); len(pending) > 0; {
		k := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !seen[k] && s.stored[k] == nil {
			pending = append(pending, s.steps[k].In...)
		}
		seen[k] = true
	}
	return slices.Sorted(maps.Keys(seen))
}

func (s *scripter) newBuilder(scope int, t *turn, results []int) *builder {
	b := &builder{scripter: s, scope: scope, turn: t, waiting: map[int]int{}, lowered: map[int]bool{}}
	for _, k := range s.needed(results) {
		if s.stored[k] == nil {
			for _, in := range s.steps[k].In {
				b.waiting[in]++
			}
		}
	}
	for _, k := range results {
		b.waiting[k]++
	}
	return b
}

// owns reports whether a step is computed once each time that the block is done.
func (b *builder) owns(k int) bool {
	if b.turn != nil {
		return b.steps[k].isChunked
	}
	return !b.steps[k].isChunked && b.steps[k].scope == b.scope
}

// addBreakers adds the compactions, dispatches and loops of the block, level by level.
func (b *builder) addBreakers() {
	levels := map[int][]int{}
	for _, k := range slices.Sorted(maps.Keys(b.waiting)) {
		s := &b.steps[k]
		switch {
		case !s.breaks() || !b.owns(k) || b.stored[k] != nil:
		case b.turn != nil:
			levels[s.turnLevel] = append(levels[s.turnLevel], k)
		default:
			levels[s.level] = append(levels[s.level], k)
		}
	}
	for _, level := range slices.Sorted(maps.Keys(levels)) {
		if b.ctx.Err() == nil {
			b.addLevel(levels[level])
		}
	}
}

func (b *builder) addLevel(breakers []int) {
	var results, roots, iterates, dispatches, labels []int
	for _, k := range breakers {
		switch s := &b.steps[k]; {
		case s.Op == graph.Filter:
			results = append(results, k)
		case s.Op == graph.Dispatch:
			results, dispatches = append(results, s.In...), append(dispatches, k)
		case s.Op == graph.Label:
			labels = append(labels, k)
		case s.isRoot:
			roots = append(roots, k)
		default:
			iterates = append(iterates, k)
		}
	}
	results = append(results, b.invariants(slices.Concat(roots, iterates))...)
	b.addStage(results)
	for _, k := range labels {
		b.addLabel(k)
	}
	for _, together := range b.sharingChunks(roots) {
		b.addChunkLoop(together)
	}
	for _, k := range dispatches {
		b.addDispatch(k)
	}
	for _, k := range iterates {
		b.addIterate(k)
	}
}

// hold gives a step a place that lasts until the block has last read it.
func (b *builder) hold(k int, place Place) {
	b.stored[k] = &holding{Place: place, owner: b, lastRead: len(b.actions)}
	b.holdings = append(b.holdings, b.stored[k])
}

// newStage returns a stage that lowers some steps, and stores nothing yet.
func (b *builder) newStage(results []int, r role) *Stage {
	stage := &Stage{Number: b.script.Stages, steps: b.steps, turn: b.turn, role: r, loads: map[int]Place{}}
	b.script.Stages++
	stage.order = b.needed(results)
	for _, k := range stage.order {
		if h := b.stored[k]; h != nil {
			stage.loads[k] = h.read()
		}
	}
	return stage
}

// addStage computes and stores those of some steps that are not stored yet.
func (b *builder) addStage(results []int) {
	results = slices.DeleteFunc(slices.Clone(results), func(k int) bool { return b.stored[k] != nil })
	if len(results) == 0 || b.ctx.Err() != nil {
		return
	}
	stage := b.newStage(results, computing)
	b.addStoring(stage, slices.Concat(results, b.worthStoring(stage, results)))
}

// addStoring adds a stage, which stores some of its steps.
func (b *builder) addStoring(stage *Stage, stored []int) {
	for _, k := range stored {
		if b.stored[k] == nil {
			b.hold(k, b.newPlace(&b.steps[k]))
			stage.stores = append(stage.stores, store{step: k, place: b.stored[k].Place})
		}
	}
	b.actions = append(b.actions, Action{Stage: stage})
}

// maxRecomputed is how long a chain of light steps can be that several stages each compute.
const maxRecomputed = 64

// worthStoring returns the steps of a stage, beside its results, that later stages should not compute again.
func (b *builder) worthStoring(stage *Stage, results []int) (worth []int) {
	var computed []int
	chain, isWide := map[int]int{}, map[int]bool{}
	for _, k := range stage.order {
		if b.stored[k] != nil {
			continue
		}
		s := &b.steps[k]
		computed, isWide[k] = append(computed, k), s.widens()
		for _, in := range s.In {
			b.waiting[in] -= truth(!b.lowered[k])
			if !b.steps[in].isHeavy() {
				chain[k], isWide[k] = max(chain[k], chain[in]+1), isWide[k] || isWide[in]
			}
		}
		b.lowered[k] = true
	}

	isResult, isNeededLater := map[int]bool{}, map[int]bool{}
	for _, k := range results {
		isResult[k] = true
	}
	for _, k := range slices.Backward(computed) {
		s := &b.steps[k]
		if isResult[k] || b.waiting[k] == 0 && !isNeededLater[k] {
			continue
		}
		// A chunked step moves its state on, so it is lowered only once in a turn.
		if b.owns(k) && (s.isChunked || s.isHeavy() || chain[k] > maxRecomputed && !isWide[k]) {
			worth = append(worth, k)
			continue
		}
		for _, in := range s.In {
			isNeededLater[in] = true
		}
	}
	return worth
}

// finish returns the block, with what each action frees.
func (b *builder) finish() Actions {
	for _, h := range b.holdings {
		if h.owner != nil && h.lastRead < len(b.actions) {
			action := &b.actions[h.lastRead]
			action.Frees = append(action.Frees, h.Registers...)
		}
	}
	return b.actions
}
