package fuse

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// sharing says whether two loads from one buffer can be bound as one range.
type sharing func(a, b affine) bool

// nearby lets loads share where the range of a window hardly grows by it.
func nearby(a, b affine) bool {
	const slack = 1 << 12
	if !a.row.Is(b.row) || !a.col.Is(b.col) || !a.depth.Is(b.depth) {
		return false
	}
	distance := a.offset.Minus(b.offset).Max(b.offset.Minus(a.offset))
	return !a.col.Max(slot.Const(slack)).Less(distance)
}

func anywhere(affine, affine) bool { return true }

// bind turns a draft into a pass that reads nodes where they lie.
func (p *planner) bind(d *draft, group []*task, share sharing) Pass {
	first := group[0]
	kernel := d.kernel
	pass := Pass{
		Kernel: &kernel, Rows: first.Rows, Cols: first.Cols, AllRows: first.Rows, RowCols: first.Cols,
		Leaf: slot.One, Items: first.items, Depth: d.depth, DepthLeaf: d.depth, Carries: first.carries, Merges: true,
	}
	if first.node.splitsDepth() {
		pass.DepthLeaf = first.node.depthLeaf
	}
	for _, t := range group {
		pass.Writes = append(pass.Writes, t.write)
		if t.sink.Kind != Store && t.sink.Kind != Compact {
			pass.Leaf = t.leaf
		}
		if t.Whole != (Extent{}) {
			pass.AllRows, pass.RowCols = t.Whole.Rows, t.Whole.Cols
		}
		pass.Merges = pass.Merges && t.merges
		if t.why != "" && t.points().Exceeds(1) {
			pass.Why = t.why
		}
	}
	p.bindInputs(&pass, p.bindTables(&pass, d), share)
	kernel.Buffers = len(pass.Reads)
	kernel.Units = slices.Repeat([]int{4}, kernel.Buffers)
	kernel.Key = kernel.describe()
	return pass
}

// bindTables binds each buffer with tables once, from the first word that any of them needs.
// It returns the inputs of d, and then one for each table that starts elsewhere in its binding.
func (p *planner) bindTables(pass *Pass, d *draft) []input {
	if d.tables == nil {
		return d.inputs
	}
	bindings := make([]int, len(d.tables))
	for k, table := range d.tables {
		h := p.homes[table]
		words := table.Len.Minus(slot.One).Scaled(h.stride).Plus(slot.One)
		bindings[k] = slices.IndexFunc(pass.Reads, func(r Read[slot.Int]) bool { return r.Buffer == h.buffer })
		if bindings[k] < 0 {
			bindings[k], pass.Reads = len(pass.Reads), append(pass.Reads, Read[slot.Int]{h.buffer, h.offset, words})
			continue
		}
		r := &pass.Reads[bindings[k]]
		start, end := r.Offset.Min(h.offset), r.Offset.Plus(r.Words).Max(h.offset.Plus(words))
		r.Offset, r.Words = start, end.Minus(start)
	}

	inputs := slices.Clone(d.inputs)
	pass.Kernel.rewrite(func(b *ir.Builder) ir.Env {
		return ir.Env{Gather: func(t ir.Type, table int, index ir.Ref) ir.Ref {
			h := p.homes[d.tables[table]]
			index = b.Op(ir.Mul, index, b.Word(uint32(h.stride)))
			if start := h.offset.Minus(pass.Reads[bindings[table]].Offset); start != slot.Zero {
				uniform := input{kind: Uniform, t: ir.Word, at: affine{offset: start}}
				index = b.Op(ir.Add, index, b.Input(ir.Word, ir.Position(&inputs, uniform)))
			}
			return b.Gather(t, bindings[table], index)
		}}
	})
	return inputs
}

func (p *planner) bindInputs(pass *Pass, inputs []input, share sharing) {
	firstLoads := make([]affine, len(pass.Reads)) // of each binding
	for _, in := range inputs {
		bound, at := Input{Kind: in.kind, Type: in.t}, in.at
		switch in.kind {
		case TermSum:
			bound.From = in.word
		case Load:
			h := p.homes[in.node]
			at = at.times(slot.Const(h.stride)).plus(affine{offset: h.offset.Plus(slot.Const(in.word))})
			want := Read[slot.Int]{Buffer: h.buffer}
			for bound.From < len(pass.Reads) && (pass.Reads[bound.From] != want || !share(firstLoads[bound.From], at)) {
				bound.From++
			}
			if bound.From == len(pass.Reads) {
				pass.Reads, firstLoads = append(pass.Reads, want), append(firstLoads, at)
			}
		}
		bound.Row, bound.Col, bound.Depth = classOf(at.row), classOf(at.col), classOf(at.depth)
		pass.Kernel.Inputs = append(pass.Kernel.Inputs, bound)
		pass.Inputs = append(pass.Inputs, Access[slot.Int]{at.offset, at.row, at.col, at.depth})
	}
}

func classOf(step slot.Int) Stride { return Stride(step.Min(slot.Const(int(Strided))).Fix()) }

func (k *Kernel) describe() string {
	digest := sha256.New()
	write := func(parts ...any) { _, _ = fmt.Fprintln(digest, parts...) } // a hash takes everything
	write(k.Units, k.Inputs, k.Faults, k.Body)
	if k.Term != nil {
		write("term", k.Term)
	}
	for _, s := range k.Sinks {
		if acc := s.Acc; acc != nil {
			write(acc.Identity, acc.Commutes, acc.Rounds, acc.Step, acc.Merge)
			if acc.Finish != nil {
				write("finish", acc.Finish)
			}
		}
		s.Acc = nil
		write(s)
	}
	return string(digest.Sum(nil))
}
