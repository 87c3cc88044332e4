package fuse

import (
	"math/bits"
	"slices"

	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Turning the nodes that a draft reads into buffers, units and addresses.

// unitOf returns the unit in which a value is read that starts at some word of each element.
// A Double that can lie at an odd word is read as two.
func unitOf(h home, t ir.Type, word int) int {
	switch {
	case h.narrow > 0:
		return h.narrow
	case h.asWords:
		return 4
	case t == ir.Double && h.stride%2 == 0 && h.offset.Plus(slot.Const(word)).Mod(slot.Const(2)).Is(slot.Zero):
		return 8
	}
	return 4
}

// addRead returns the position of a new buffer of the pass.
func (p *Pass) addRead(r Read[slot.Int], unit int) int {
	p.Reads, p.Kernel.Units = append(p.Reads, r), append(p.Kernel.Units, unit)
	return len(p.Reads) - 1
}

// bindTable makes a binding reach over a table, and returns it.
func (p *Pass) bindTable(h home, table *Node) int {
	unit := max(unitOf(h, table.Types[0], 0), 4)
	start, end := h.offset, h.offset.Plus(table.Len.Minus(slot.One).Scaled(h.stride)).Plus(slot.Const(table.width()))
	if h.narrow > 0 {
		start, end = start.Over(slot.Const(4/h.narrow)), wordsFor(end, h.narrow)
	}
	for k := range p.Reads {
		if r := &p.Reads[k]; r.Buffer == h.buffer && p.Kernel.Units[k] == unit {
			start, end = r.Offset.Min(start), r.Offset.Plus(r.Words).Max(end)
			r.Offset, r.Words = start, end.Minus(start)
			return k
		}
	}
	return p.addRead(Read[slot.Int]{h.buffer, start, end.Minus(start)}, unit)
}

// bindTables binds each buffer with tables once, from the first word that any of them needs.
// It returns the inputs of d, and then one for each table that starts elsewhere in its binding.
func (p *planner) bindTables(pass *Pass, d *draft) []input {
	if d.tables == nil {
		return d.inputs
	}
	bindings := make([]int, len(d.tables))
	for k, table := range d.tables {
		bindings[k] = pass.bindTable(p.homes[table], table)
	}

	inputs := slices.Clone(d.inputs)
	pass.Kernel.rewrite(func(b *ir.Builder) ir.Env {
		return ir.Env{Gather: func(t ir.Type, table int, index ir.Ref) ir.Ref {
			h, binding := p.homes[d.tables[table]], bindings[table]
			start, stride, unit := pass.Reads[binding].Offset, h.stride, pass.Kernel.Units[binding]
			if h.narrow > 0 {
				start = start.Scaled(4 / h.narrow)
			}
			if start = h.offset.Minus(start); unit == 8 {
				start, stride = start.Over(slot.Const(2)), stride/2
			}
			index = b.Op(ir.Mul, index, b.Word(uint32(stride)))
			if start != slot.Zero {
				uniform := input{kind: Uniform, t: ir.Word, at: affine{offset: start}}
				index = b.Op(ir.Add, index, b.Input(ir.Word, ir.Position(&inputs, uniform)))
			}
			switch {
			case h.narrow > 0:
				return gatherNarrow(b, binding, index, h.narrow)
			case t == ir.Double && unit == 4:
				high := b.Gather(ir.Word, binding, b.Op(ir.Add, index, b.Word(1)))
				return b.Op(ir.Join, b.Gather(ir.Word, binding, index), high)
			}
			return b.Gather(t, binding, index)
		}}
	})
	return inputs
}

// gatherNarrow reads one or two bytes from a table of words.
func gatherNarrow(b *ir.Builder, table int, index ir.Ref, bytes int) ir.Ref {
	perWord, size := uint32(4/bytes), uint32(8*bytes)
	word := b.Gather(ir.Word, table, b.Op(ir.UDiv, index, b.Word(perWord)))
	shift := b.Op(ir.Shl, index, b.Word(uint32(bits.TrailingZeros32(size)))) // which counts mod 32
	return b.Op(ir.And, b.Op(ir.UShr, word, shift), b.Word(1<<size-1))
}

// splitDoubles returns the inputs with two loads for each Double that is read as words.
func (p *planner) splitDoubles(k *Kernel, inputs []input) []input {
	highs := map[int]int{}
	for position, in := range inputs {
		if in.kind == Load && in.t == ir.Double && unitOf(p.homes[in.node], in.t, in.word) == 4 {
			if len(highs) == 0 {
				inputs = slices.Clone(inputs)
			}
			in.t, highs[position] = ir.Word, len(inputs)
			inputs[position] = in
			in.word++
			inputs = append(inputs, in)
		}
	}
	if len(highs) == 0 {
		return inputs
	}
	k.rewrite(func(b *ir.Builder) ir.Env {
		return ir.Env{Input: func(t ir.Type, position int) ir.Ref {
			if high, isSplit := highs[position]; isSplit {
				return b.Op(ir.Join, b.Input(ir.Word, position), b.Input(ir.Word, high))
			}
			return b.Input(t, position)
		}}
	})
	return inputs
}

// address returns where a load reads, and in which unit.
func (p *planner) address(in input) (at affine, unit int) {
	h := p.homes[in.node]
	start, stride := h.offset.Plus(slot.Const(in.word)), h.stride
	if unit = unitOf(h, in.t, in.word); unit == 8 {
		start, stride = start.Over(slot.Const(2)), stride/2
	}
	return in.at.times(slot.Const(stride)).plus(affine{offset: start}), unit
}

func (p *planner) bindInputs(pass *Pass, inputs []input, share sharing) {
	firstLoads := make([]affine, len(pass.Reads)) // of each binding
	bindingFor := func(buffer, unit int, at affine) int {
		want := Read[slot.Int]{Buffer: buffer}
		for k, read := range pass.Reads {
			if read == want && pass.Kernel.Units[k] == unit && share(firstLoads[k], at) {
				return k
			}
		}
		firstLoads = append(firstLoads, at)
		return pass.addRead(want, unit)
	}
	for _, in := range inputs {
		bound, at := Input{Kind: in.kind, Type: in.t}, in.at
		switch in.kind {
		case TermSum:
			bound.From = in.word
		case Load:
			var unit int
			at, unit = p.address(in)
			bound.From = bindingFor(p.homes[in.node].buffer, unit, at)
		}
		bound.Row, bound.Col, bound.Depth = classOf(at.row), classOf(at.col), classOf(at.depth)
		pass.Kernel.Inputs = append(pass.Kernel.Inputs, bound)
		pass.Inputs = append(pass.Inputs, Access[slot.Int]{at.offset, at.row, at.col, at.depth})
	}
}
