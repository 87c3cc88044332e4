package tile

import (
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// jump emits a jump on cond, and returns the function that lands it.
func (c *compiler) jump(kind handler.Kind, cond value) (land func()) {
	c.load(cond)
	c.emit(kind, 0, nothing, nothing)
	at := len(c.steps) - 1
	return func() { c.steps[at].a, c.acc = value(len(c.steps)), nothing }
}

// branch skips an arm that no lane takes. What it leaves in its slots is then not chosen.
func (c *compiler) branch(s ir.Step, control *ir.Control) {
	const worthSkipping = 4
	arm := func(steps ir.Block, skip handler.Kind) {
		if c.Cost(steps, worthSkipping) >= worthSkipping {
			defer c.jump(skip, control.Cond)()
		}
		c.block(steps, false)
	}
	arm(s.Then, handler.JumpIfNone)
	arm(s.Else, handler.JumpIfAll)
	for k, r := range control.Results {
		c.choose(control.Cond, control.Then[k], control.Else[k])
		c.computed(r)
	}
}

// loop runs until all lanes have finished. The variables of one that has stay as they are.
func (c *compiler) loop(s ir.Step, control *ir.Control) {
	for k, v := range control.Vars {
		c.load(control.Init[k])
		c.computed(v)
	}
	start := value(len(c.steps))
	c.acc = nothing
	c.block(s.Head, false)
	done := control.Cond
	if c.forms[c.same[done]] == handler.Scalar || slices.Contains(control.Vars, c.same[done]) {
		done = c.asTile(done)
	}
	land := c.jump(handler.JumpIfAll, done)
	c.block(s.Else, false)

	next := slices.Clone(control.Else)
	for k, v := range next {
		if c.same[v] != control.Vars[k] && slices.Contains(control.Vars, c.same[v]) {
			next[k] = c.asTile(v)
		}
	}
	for k, v := range slices.Backward(control.Vars) {
		if c.same[next[k]] != v {
			c.load(next[k])
			c.emit(handler.Update, 0, done, v)
		}
	}
	c.emit(handler.Repeat, 0, nothing, nothing)
	c.steps[len(c.steps)-1].a = start
	land()

	c.block(s.Then, false)
	for k, r := range control.Results {
		c.same[r] = c.same[control.Then[k]]
	}
}
