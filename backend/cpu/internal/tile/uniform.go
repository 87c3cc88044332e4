package tile

import (
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// A value is uniform if all lanes of a tile have the same. It is then computed in one vector, and is a scalar to
// the instructions that use it. Branches and loops on a uniform condition are plain jumps, and need no masks.

// findUniforms gives uniform values the form of scalars. The variables of a loop count as uniform until they are
// seen to take a value that is not.
func (c *compiler) findUniforms() {
	var open []ir.Ref
	for r, n := range c.Nodes {
		if _, placed := c.inPlace[value(r)]; !placed && c.mayBeUniform(&n) {
			c.forms[r], open = handler.Scalar, append(open, value(r))
		}
	}
	for before := -1; len(open) != before; {
		before = len(open)
		open = slices.DeleteFunc(open, func(r ir.Ref) bool {
			if slices.ContainsFunc(c.sources(&c.Nodes[r]), c.varies) {
				c.forms[r] = handler.Tile
			}
			return c.varies(r)
		})
	}
}

func (c *compiler) varies(v value) bool { return c.forms[v] == handler.Tile }

func (c *compiler) mayBeUniform(n *ir.Node) bool {
	switch n.Op {
	case ir.Param:
		return c.Params[n.Imm] == Counter
	case ir.Gather:
		return n.Type != ir.Double
	case ir.Var, ir.Result, ir.Select, ir.Pin, ir.Bits, ir.FromBits:
		return true
	}
	return handler.HasUniform(n.Op)
}

// sources returns the values that decide that of n.
func (c *compiler) sources(n *ir.Node) []ir.Ref {
	if n.Op != ir.Var && n.Op != ir.Result {
		return n.Operands()
	}
	switch control := &c.Controls[n.Imm]; {
	case n.Op == ir.Var:
		return []ir.Ref{control.Cond, control.Init[n.Slot], control.Else[n.Slot]}
	case c.Nodes[n.Args[0]].Op == ir.Loop:
		return []ir.Ref{control.Cond, control.Then[n.Slot]}
	default:
		return []ir.Ref{control.Cond, control.Then[n.Slot], control.Else[n.Slot]}
	}
}

// loopsTogether reports whether the lanes of a tile take the same turns of each loop.
func (c *compiler) loopsTogether() bool {
	diverges := func(n ir.Node) bool { return n.Op == ir.Loop && c.varies(c.Controls[n.Imm].Cond) }
	return !slices.ContainsFunc(c.Nodes, diverges)
}

// like emits steps that work on as much of the accumulator as v needs.
func (c *compiler) like(v value, emit func()) {
	c.isUniform = !c.varies(v)
	emit()
	c.isUniform = false
}

// move stores the bits of one value as another.
func (c *compiler) move(to, from value) {
	c.like(to, func() {
		c.load(from)
		c.emit(handler.Store, 0, to, nothing)
	})
}

// uniformBranch runs one arm. Both end with the last result, and share its store.
func (c *compiler) uniformBranch(s ir.Step, control *ir.Control) {
	landElse := c.jumpOn(control.Cond, handler.JumpIfNone)
	c.alone(arm{steps: s.Then, results: control.Then}, control.Results)
	landTogether := c.jump(handler.Jump)
	landElse()
	c.alone(arm{steps: s.Else, results: control.Else}, control.Results)
	landTogether()
	last := control.Results[len(control.Results)-1]
	c.like(last, func() { c.computed(last) })
}
