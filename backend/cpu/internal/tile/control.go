package tile

import (
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// jump emits a jump, and returns the function that lands it.
func (c *compiler) jump(kind handler.Kind) (land func()) {
	c.emit(kind, 0, nothing, nothing)
	at := len(c.steps) - 1
	return func() { c.steps[at].a, c.acc = value(len(c.steps)), nothing }
}

func (c *compiler) jumpOn(cond value, kind handler.Kind) (land func()) {
	c.like(cond, func() {
		c.load(cond)
		land = c.jump(kind)
	})
	return land
}

// arm is one of the two of an If.
type arm struct {
	steps   ir.Block
	results []ir.Ref
	skip    handler.Kind // the jump for when no lane takes it
	cost    float64
}

// worthSkipping is the cost from which a jump over an arm pays.
const worthSkipping = 4

// branch skips an arm that no lane takes. A short arm beside a longer one gets a second copy,
// for when all lanes take it, which has nothing to choose: special cases then cost only their test.
func (c *compiler) branch(s ir.Step, control *ir.Control) {
	const worthCopying = 16
	short := arm{s.Then, control.Then, handler.JumpIfNone, c.Cost(s.Then, worthCopying)}
	long := arm{s.Else, control.Else, handler.JumpIfAll, c.Cost(s.Else, worthCopying)}
	if short.cost > long.cost {
		short, long = long, short
	}
	if long.cost < worthSkipping || short.cost > worthCopying || slices.ContainsFunc(short.steps, c.isControl) {
		c.unlessSkipped(long, control.Cond)
		c.unlessSkipped(short, control.Cond)
		c.chooseResults(control)
		return
	}
	landAlone := c.jumpBeforeStoring(control.Cond, long.skip)
	c.block(long.steps, nil)
	c.unlessSkipped(short, control.Cond)
	c.chooseResults(control)
	last := control.Results[len(control.Results)-1]
	c.steps = c.steps[:len(c.steps)-1] // both ways end with the last result, and share its store
	landTogether := c.jump(handler.Jump)
	landAlone()
	c.alone(short, control.Results)
	landTogether()
	c.computed(last)
}

// withLateConditions moves the last step of a condition to its If, where nothing else needs it.
func (c *compiler) withLateConditions(steps ir.Block) (moved ir.Block) {
	conditions := map[ir.Ref]bool{}
	for _, s := range steps {
		if n := &c.Nodes[s.Ref]; n.Op == ir.If && c.uses[c.Controls[n.Imm].Cond] == 1 {
			conditions[c.Controls[n.Imm].Cond] = true
		}
	}
	isWaiting := map[ir.Ref]bool{}
	for _, s := range steps {
		if n := &c.Nodes[s.Ref]; n.Op == ir.If && isWaiting[c.Controls[n.Imm].Cond] {
			moved = append(moved, ir.Step{Ref: c.Controls[n.Imm].Cond})
		}
		if conditions[s.Ref] {
			isWaiting[s.Ref] = true
		} else {
			moved = append(moved, s)
		}
	}
	return moved
}

func (c *compiler) isControl(s ir.Step) bool {
	return c.Nodes[s.Ref].Op == ir.If || c.Nodes[s.Ref].Op == ir.Loop
}

// unlessSkipped computes an arm. What it leaves in its slots if it is skipped is not chosen.
func (c *compiler) unlessSkipped(a arm, cond value) {
	if a.cost >= worthSkipping {
		defer c.jumpOn(cond, a.skip)()
	}
	c.block(a.steps, nil)
}

func (c *compiler) chooseResults(control *ir.Control) {
	for k, r := range control.Results {
		c.choose(control.Cond, control.Then[k], control.Else[k])
		c.computed(r)
	}
}

// jumpBeforeStoring is jumpOn for a way that does not need the condition, which then need not be stored.
func (c *compiler) jumpBeforeStoring(cond value, kind handler.Kind) (land func()) {
	last := len(c.steps) - 1
	if c.uses[cond] > 1 || c.acc != cond || c.steps[last].Kind != handler.Store || c.steps[last].a != cond {
		return c.jumpOn(cond, kind)
	}
	c.steps = c.steps[:last]
	defer c.computed(cond)
	return c.jump(kind)
}

// alone computes an arm that all lanes take. It stores each result but the last, which it leaves in the accumulator.
func (c *compiler) alone(a arm, results []ir.Ref) {
	last := len(results) - 1
	isStored := make([]bool, last)
	store := func(v value, _ ir.Block) {
		for k := range isStored {
			if a.results[k] == v && !isStored[k] {
				c.move(results[k], v)
				isStored[k] = true
			}
		}
	}
	c.block(a.steps, store)
	for _, v := range a.results[:last] {
		store(v, nil)
	}
	c.like(results[last], func() { c.load(a.results[last]) })
}

// loop runs until all lanes have finished. The variables of one that has stay as they are.
func (c *compiler) loop(s ir.Step, control *ir.Control) {
	for k, v := range control.Vars {
		c.move(v, control.Init[k])
	}
	start := value(len(c.steps))
	c.acc = nothing
	c.block(s.Head, nil)
	done, isMasked := control.Cond, c.varies(control.Cond)
	if isMasked && (!c.varies(c.same[done]) || slices.Contains(control.Vars, c.same[done])) {
		done = c.asTile(done)
	}
	land := c.jumpOn(done, handler.JumpIfAll)
	c.block(s.Else, nil)

	next := slices.Clone(control.Else)
	for k, v := range next {
		if c.same[v] != control.Vars[k] && slices.Contains(control.Vars, c.same[v]) {
			next[k] = c.copyAs(c.forms[c.same[v]], v)
		}
	}
	for k, v := range slices.Backward(control.Vars) {
		switch {
		case c.same[next[k]] == v:
		case isMasked:
			c.load(next[k])
			c.emit(handler.Update, 0, done, v)
		default:
			c.move(v, next[k])
		}
	}
	c.emit(handler.Repeat, 0, nothing, nothing)
	c.steps[len(c.steps)-1].a = start
	land()

	c.block(s.Then, nil)
	for k, r := range control.Results {
		c.same[r] = c.same[control.Then[k]]
	}
}
