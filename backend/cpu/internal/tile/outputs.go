package tile

import (
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// skipUnchanged takes a parameter that would be overwritten with itself as written.
func (c *compiler) skipUnchanged() {
	for k, out := range c.Outputs {
		n := &c.Nodes[c.Results[k]]
		c.written[k] = out.Action == Overwrite && n.Op == ir.Param && int(n.Imm) == out.Other
	}
}

// writeEarly writes the outputs of a value while the accumulator holds it.
func (c *compiler) writeEarly(v value, later ir.Block) {
	for k, out := range c.Outputs {
		isLate := out.Action == Compress || out.Action == Halt
		if c.Results[k] == v && !isLate && (out.Action != Overwrite || !c.isRead(out.Other, later)) {
			c.write(k, v)
		}
	}
}

// isRead reports whether a parameter may still be needed, by later steps or as a result.
func (c *compiler) isRead(param int, later ir.Block) bool {
	const worthSearching = 64
	found := len(later) > worthSearching
	var visit func(r ir.Ref)
	visit = func(r ir.Ref) {
		if operand, ok := c.inPlace[c.same[r]]; ok && operand == param {
			found = true
		} else if c.fused[r] {
			c.Uses(r, visit)
		}
	}
	for _, s := range later[:min(len(later), worthSearching)] {
		found = found || s.Head != nil || s.Then != nil || s.Else != nil
		c.Uses(s.Ref, visit)
	}
	for _, r := range c.Results {
		visit(r)
	}
	return found
}

// finish writes the outputs that are left, and halts last. Results that are parameters are copied before any is
// overwritten.
func (c *compiler) finish() {
	results := slices.Clone(c.Results)
	for k, r := range results {
		if operand, isParam := c.inPlace[c.same[r]]; isParam && !c.written[k] && c.isOverwritten(operand) {
			results[k] = c.asTile(r)
		}
	}
	for k, r := range results {
		if !c.written[k] && c.Outputs[k].Action != Halt {
			c.write(k, r)
		}
	}
	for k, item := range c.Items {
		if _, isWritten := c.narrowStore(item); !isWritten {
			c.emit(handler.Pack, 0, c.operand(c.output(item.First)), c.operand(c.packing(k)))
		}
	}
	for k, r := range results {
		if !c.written[k] {
			c.write(k, r)
		}
	}
}

func (c *compiler) isOverwritten(param int) bool {
	return slices.Contains(c.Outputs, Output{Action: Overwrite, Other: param})
}

func (c *compiler) isState(v value) bool {
	param, isPlaced := c.inPlace[c.same[v]]
	return isPlaced && c.isOverwritten(param)
}

func (c *compiler) write(k int, v value) {
	out, target := c.Outputs[k], c.operand(c.output(k))
	c.written[k] = true
	if out.Action == Compress {
		if c.forms[c.same[v]] == handler.Scalar {
			v = c.asTile(v)
		}
		c.load(c.Results[out.Other])
		c.emit(handler.Compress, 0, v, target)
		c.steps[len(c.steps)-1].B = handler.None // it is moved, not addressed
		return
	}
	if out.Action != Discard {
		c.load(v)
	}
	store := handler.Store
	item, isPacked := c.itemOf(k)
	switch narrow, isNarrow := c.narrowStore(item); {
	case isPacked && isNarrow:
		store = narrow
	case isPacked:
		target = c.operand(c.field(k))
	case out.Streamed:
		store = handler.Stream
	case out.IsCold:
		store = handler.Put
	}
	switch out.Action {
	case Store:
		c.emit(store, 0, target, nothing)
	case Overwrite:
		c.emit(handler.Store, 0, c.operand(out.Other), nothing)
	case Halt:
		land := c.jump(handler.JumpIfNone)
		c.emit(handler.Store, 0, target, nothing)
		c.emit(handler.Halt, 0, nothing, nothing)
		land()
	case Fold:
		c.emit(handler.Fold, out.Op, c.operand(c.state(k)), nothing)
	case Prefix:
		c.emit(handler.Prefix, out.Op, c.operand(c.state(k)), nothing)
		c.emit(store, 0, target, nothing)
		c.acc = nothing
	}
}
