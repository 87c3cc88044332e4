package fuse

import (
	"math"
	"slices"

	"github.com/millrace-go/millrace/fuse/slot"
)

// A task follows another if all that it reads of that one's results, at each row of a matrix, is the item for the
// same row. It can then be at the same level, one stage later. Whether such stages share a kernel is up to join.

// maxStageCost is the most operations at a point of a kernel with stages. One with more does not wait for memory.
const maxStageCost = 320

// standing is the place of a task among stages.
type standing struct {
	// matrix is that whose rows the task goes through, or zero if it can be no stage.
	matrix Extent
	span   Span
	// leaders are the tasks that it follows, and awaited the other buffers that it reads.
	leaders []*task
	awaited []int
	// relay, unless it is zero, names the tasks that may share its kernel.
	relay relayKey
	stage int
}

// relayKey names a relay: the tasks that go through the rows of one matrix, each handing on to the next.
type relayKey struct {
	matrix Extent
	level  int
}

// standingOf is for a task whose inputs have their homes.
func (p *planner) standingOf(t *task, d *draft) (s standing) {
	s.matrix, s.span = p.matrixOf(t, d)
	reads := d.reads()
	for _, in := range reads {
		buffer := p.homes[in.node].buffer
		leader := p.buffers[buffer].onlyWriter
		isElsewhere := func(other input) bool { return p.homes[other.node].buffer == buffer && !s.isOwnRow(other) }
		if leader == nil || !s.mayFollow(leader) || slices.ContainsFunc(reads, isElsewhere) {
			s.awaited = append(s.awaited, buffer)
			continue
		}
		s.matrix, s.leaders = leader.matrix, append(s.leaders, leader)
	}
	if t.sink.Carried {
		s.awaited = append(s.awaited, t.carries.Buffer)
	}
	return s
}

// matrixOf leaves the columns zero for a task that is done once for each row.
func (p *planner) matrixOf(t *task, d *draft) (Extent, Span) {
	isStore := t.sink.Kind == Store
	isFold := t.sink.Kind == Fold && t.node.leaf == 0
	// A part of a larger job must round as any other would, even one of a single row.
	isPart := t.Whole != Extent{}
	if !isStore && !isFold || isPart || t.sink.Span == Joined || d.kernel.Term != nil || d.kernel.Turns > 0 {
		return Extent{}, AlongRows
	}
	matrix, span := Extent{t.Rows, t.Cols}, AlongRows
	switch {
	case t.Rows == slot.One && isStore && t.sink.Bytes == 0:
		return Extent{Rows: t.Cols}, OncePerRow
	case !slices.ContainsFunc(d.inputs, input.followsBothAxes):
		return Extent{}, AlongRows
	case d.across() && isFold && t.node.reducer.Commutes:
		matrix, span = Extent{t.Cols, t.Rows}, AcrossRows
	case d.across():
		return Extent{}, AlongRows
	}
	if matrix.Cols.Exceeds(p.limits.HeldWords) {
		return Extent{}, AlongRows
	}
	return matrix, span
}

func (in input) followsBothAxes() bool {
	return in.kind == Load && in.at.row != slot.Zero && in.at.col != slot.Zero
}

func (s *standing) mayFollow(leader *task) bool {
	switch {
	case s.matrix == Extent{} || !leader.givesItemPerRow():
		return false
	case s.leaders != nil: // all must be of one relay
		return s.matrix == leader.matrix
	}
	return s.matrix.Rows.Is(leader.matrix.Rows) && (s.span == OncePerRow || s.matrix.Cols.Is(leader.matrix.Cols))
}

// cutsRows reports whether t is a fold with several leaves along a row.
func (t *task) cutsRows() bool {
	return t.span == AlongRows && t.sink.Kind == Fold && t.leaves() != slot.One
}

func (t *task) givesItemPerRow() bool {
	if t.matrix.Cols == slot.Zero || t.span == AcrossRows {
		return false
	}
	return t.span == OncePerRow || t.sink.Kind == Fold && !t.cutsRows()
}

func (s *standing) isOwnRow(in input) bool {
	own := affine{col: slot.One}
	if s.span == AlongRows {
		own = affine{row: slot.One}
	}
	return in.kind == Load && in.at == own && in.node.Len.Is(s.matrix.Rows)
}

// isStageAcross reports whether t, which is yet to be added, is a fold across rows that follows one along them.
func (p *planner) isStageAcross(t *task, d *draft) bool {
	if _, span := p.matrixOf(t, d); span != AcrossRows {
		return false
	}
	for _, in := range d.reads() {
		p.homeOf(in.node, d.why[in.node])
	}
	return p.ctx.Err() == nil && p.standingOf(t, d).leaders != nil
}

// findStages gives the tasks new levels, if that lets some pass over a matrix follow another.
func (p *planner) findStages() {
	if !p.keepUsefulLeaders() {
		return
	}
	p.levelEarliest()
	p.delayLeaders()
	hasStages := map[relayKey]bool{}
	for _, t := range p.tasks {
		for _, leader := range t.leaders {
			if leader.level == t.level {
				t.stage = max(t.stage, leader.stage+1)
				hasStages[relayKey{t.matrix, t.level}] = true
			}
		}
	}
	for _, t := range p.tasks {
		isUnled := t.span == AcrossRows && t.leaders == nil // its leaf was not chosen for a stage
		if key := (relayKey{t.matrix, t.level}); hasStages[key] && !isUnled && !t.cutsRows() {
			t.relay = key
		}
	}
}

// keepUsefulLeaders lets a task that is done once for each row follow only if another follows it in turn.
// It reports whether any leaders are left.
func (p *planner) keepUsefulLeaders() bool {
	leads := map[*task]bool{}
	for _, t := range slices.Backward(p.tasks) {
		if t.leaders != nil && (t.span == OncePerRow && !leads[t] || t.cutsRows()) {
			for _, leader := range t.leaders {
				t.awaited = append(t.awaited, leader.write.Buffer)
			}
			t.leaders = nil
		}
		for _, leader := range t.leaders {
			leads[leader] = true
		}
	}
	return len(leads) > 0
}

func (p *planner) levelEarliest() {
	ready := make([]int, len(p.buffers))
	for _, t := range p.tasks {
		t.level = 0
		for _, buffer := range t.awaited {
			t.level = max(t.level, ready[buffer])
		}
		for _, leader := range t.leaders {
			t.level = max(t.level, leader.level)
		}
		ready[t.write.Buffer] = max(ready[t.write.Buffer], t.level+1)
	}
}

// delayLeaders moves each up to its first follower, which may wait for more, unless another task needs it sooner.
func (p *planner) delayLeaders() {
	needed := slices.Repeat([]int{math.MaxInt}, len(p.buffers))
	followed := map[*task]int{}
	for _, t := range slices.Backward(p.tasks) {
		if level, leads := followed[t]; leads && level < needed[t.write.Buffer] {
			t.level = level
		}
		for _, buffer := range t.awaited {
			needed[buffer] = min(needed[buffer], t.level)
		}
		for _, leader := range t.leaders {
			if level, leads := followed[leader]; !leads || t.level < level {
				followed[leader] = t.level
			}
		}
	}
}
