package lower

import (
	"slices"

	"github.com/millrace-go/millrace/internal/graph"
)

// turn holds the slots and registers that a loop over chunks carries from one turn to the next.
type turn struct {
	*Loop
	// roots are the steps whose input the loop takes in chunks. Members are those and the chunked steps, in order.
	roots, members []int
	carries        map[int]*carry
	// isEager says that where a chunk ends can depend on timing.
	isEager bool
}

// carry is the state of one member. Its numbers are slots.
type carry struct {
	// seen counts the rows that it has taken in earlier turns, and done says that it gives no more.
	seen, done int
	// isActive says that something needs it, and isWanted that something waits for its next rows.
	isActive, isWanted int
	// fullRows is the number of rows that its schedule is chosen for.
	fullRows int
	// awaited is how many rows it waits for, if it [step.awaitsRows].
	awaited int
	inlets  []inlet
	// pending holds the items of each level of a Scan that fill no leaf yet.
	pending []queue
	tower   tower
	// collected is where a Collect gathers its chunks.
	collected Place
}

// inlet is the state of an input that is read in step.
type inlet struct {
	// backlog holds the rows of a chunked input that have come before their time.
	backlog queue
	// taken counts the rows that have been read, and isExhausted says that there are no more.
	taken, isExhausted int
}

// queue is an array that grows at its end and shrinks at its start. Rows and dropped are slots.
type queue struct {
	registers     []int
	rows, dropped int
}

// invariants returns what must be stored before some loops, so that no turn computes it again.
func (b *builder) invariants(loops []int) (invariants []int) {
	type use struct {
		step    int
		isWhole bool
	}
	seen := map[use]bool{}
	var pending []use
	addInputs := func(k int, isWhole bool) {
		s := &b.steps[k]
		isView := s.Op == graph.Reshape || s.Op == graph.Transpose || s.Op == graph.Iterate
		for position, in := range s.In {
			pending = append(pending, use{in, isView && isWhole || !isView && position >= int(s.InStep)})
		}
	}
	for _, k := range loops {
		addInputs(k, false)
	}
	for len(pending) > 0 {
		u := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if seen[u] || b.stored[u.step] != nil {
			continue
		}
		seen[u] = true
		if b.owns(u.step) && (b.steps[u.step].isHeavy() || u.isWhole && !b.isView(u.step)) {
			invariants = append(invariants, u.step)
		} else {
			addInputs(u.step, u.isWhole)
		}
	}
	return invariants
}

// isView reports whether a step is read where its elements lie, or leaves that question to its input.
func (b *builder) isView(k int) bool {
	for b.steps[k].Op == graph.Slice && b.stored[k] == nil {
		k = b.steps[k].In[0]
		if op := b.steps[k].Op; op == graph.Reshape || op == graph.Transpose {
			return b.steps[b.steps[k].In[0]].Op == graph.Source
		}
	}
	op := b.steps[k].Op
	return b.stored[k] != nil || op == graph.Source || op == graph.Range || op == graph.Reshape || op == graph.Transpose
}

// members returns some roots with the chunked steps that feed them, in order.
func (b *builder) members(roots []int) []int {
	members, seen := slices.Clone(roots), map[int]bool{}
	for next := 0; next < len(members); next++ {
		for _, in := range b.steps[members[next]].inStep() {
			if b.steps[in].isChunked && !seen[in] {
				members, seen[in] = append(members, in), true
			}
		}
	}
	slices.Sort(members)
	return members
}

// sharingChunks groups the roots that read a common step in chunks.
func (b *builder) sharingChunks(roots []int) (groups [][]int) {
	sets := partition{}
	for _, k := range b.members(roots) {
		for _, in := range b.steps[k].inStep() {
			if b.steps[in].isChunked {
				sets.join(k, in)
			}
		}
	}
	positions := map[int]int{}
	for _, k := range roots {
		position, ok := positions[sets.find(k)]
		if !ok {
			position, groups = len(groups), append(groups, nil)
			positions[sets.find(k)] = position
		}
		groups[position] = append(groups[position], k)
	}
	return groups
}

func (b *builder) addChunkLoop(roots []int) {
	t := &turn{Loop: &Loop{Turns: graph.NoSlot}, roots: roots, members: b.members(roots), carries: map[int]*carry{}}
	firstSlot, firstRegister := b.script.Slots, b.script.Registers
	t.More, t.Pace, t.grown = b.newSlot(), b.newSlot(), b.newSlot()
	for _, k := range t.members {
		t.carries[k] = b.newCarry(k)
		if s := &b.steps[k]; s.Op == graph.Stream {
			b.addFeed(t, k)
		}
	}
	var state []int
	for register := firstRegister; register < b.script.Registers; register++ {
		state = append(state, register)
	}
	for _, k := range t.members {
		if s := &b.steps[k]; s.Op == graph.Label {
			state = append(state, s.census.carried()...)
			t.Counters = append(t.Counters, s.census.distinct.rows)
		}
	}
	var summaries []int
	for _, k := range roots {
		if s := &b.steps[k]; s.Op == graph.Collect {
			t.carries[k].collected, t.HandsOut = b.newPlace(s), s.handsOut
		} else {
			summaries = append(summaries, k)
		}
	}
	for counter := firstSlot; counter < b.script.Slots; counter++ {
		t.Counters = append(t.Counters, counter)
	}

	t.mayHasten = !slices.ContainsFunc(t.members, func(k int) bool { return b.steps[k].showsChunks() })

	b.addBody(t)
	for _, k := range roots {
		if b.steps[k].Op == graph.Collect {
			b.hold(k, t.carries[k].collected)
		}
	}
	b.actions = append(b.actions, Action{Loop: t.Loop})
	if summaries != nil {
		b.addFinish(t, summaries)
	}
	last := &b.actions[len(b.actions)-1]
	last.Frees = append(last.Frees, state...)
}

func (b *builder) addFeed(t *turn, k int) {
	s, c := &b.steps[k], t.carries[k]
	feed := Feed{Memory: s.memory, Wanted: c.isWanted, Rows: b.newSlot(), Ended: c.done}
	feed.IsEager, feed.IsOnce = !s.isExhausted, s.isOnce()
	t.Feeds, t.isEager = append(t.Feeds, feed), t.isEager || feed.IsEager
	b.stored[k] = &holding{Place: Place{Rows: feed.Rows, Cols: graph.NoSlot}}
}

func (b *builder) addBody(t *turn) {
	body := b.newBuilder(b.scope, t, t.roots)
	t.Control = body.newStage(b.wholeInputs(t.members), controlling)
	body.addBreakers()
	body.actions = append(body.actions, Action{Stage: body.newStage(t.roots, computing)})
	t.Body = body.finish()
	for _, k := range t.members {
		delete(b.stored, k)
	}
}

// wholeInputs returns the inputs of some steps that are not chunked.
func (b *builder) wholeInputs(steps []int) (inputs []int) {
	for _, k := range steps {
		for _, in := range b.steps[k].In {
			if !b.steps[in].isChunked {
				inputs = append(inputs, in)
			}
		}
	}
	return inputs
}

func (b *builder) addFinish(t *turn, summaries []int) {
	stage := b.newStage(b.wholeInputs(summaries), finishing)
	stage.turn, stage.order = t, append(stage.order, summaries...)
	for _, k := range summaries {
		b.hold(k, b.newPlace(&b.steps[k]))
		stage.stores = append(stage.stores, store{step: k, place: b.stored[k].Place})
	}
	b.actions = append(b.actions, Action{Stage: stage})
}

func (b *builder) newQueue(columns int) queue {
	return queue{registers: b.newRegisters(columns), rows: b.newSlot(), dropped: b.newSlot()}
}

func (b *builder) newCarry(k int) *carry {
	s := &b.steps[k]
	c := &carry{seen: b.newSlot(), done: b.newSlot(), fullRows: b.newSlot()}
	c.isActive, c.isWanted, c.awaited = b.newSlot(), b.newSlot(), b.newSlot()
	for _, in := range s.inStep() {
		backlog := b.newQueue(len(b.steps[in].Type.Parts))
		c.inlets = append(c.inlets, inlet{backlog: backlog, taken: b.newSlot(), isExhausted: b.newSlot()})
	}
	switch {
	case s.Op == graph.Scan && !s.Is(graph.InRows):
		c.pending = []queue{b.newQueue(len(s.Type.Parts))}
		for range scanLevels - 1 {
			c.pending = append(c.pending, b.newQueue(1))
		}
	case s.Op == graph.Reduce && s.isRoot:
		c.tower = b.newTower(s)
	}
	return c
}
