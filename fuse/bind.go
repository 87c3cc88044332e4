package fuse

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// sharing says whether two loads from one buffer can be bound as one range.
type sharing func(a, b Access) bool

// nearby lets loads share where the range of a window hardly grows by it.
func nearby(a, b Access) bool {
	const slack = 1 << 12
	distance := max(a.Offset-b.Offset, b.Offset-a.Offset)
	return a.Row == b.Row && a.Col == b.Col && a.Depth == b.Depth && distance <= max(slack, a.Col)
}

func anywhere(Access, Access) bool { return true }

// bind turns a draft into a pass that reads nodes where they lie.
func (p *planner) bind(d *draft, group []*task, share sharing) Pass {
	first := group[0]
	kernel := d.kernel
	pass := Pass{
		Kernel: &kernel, Rows: first.rows, Cols: first.cols, Leaf: 1, Items: first.items,
		Depth: d.depth, DepthLeaf: d.depth, Carries: first.carries, Merges: true,
	}
	if first.splitsDepth() {
		pass.DepthLeaf = first.node.depthLeaf
	}
	for _, t := range group {
		pass.Writes = append(pass.Writes, t.write)
		if t.sink.Kind != Store && t.sink.Kind != Compact {
			pass.Leaf = t.leaf
		}
		pass.Merges = pass.Merges && t.merges
		if t.why != "" && t.rows*t.cols > 1 {
			pass.Why = t.why
		}
	}
	p.bindTables(&pass, d)
	p.bindInputs(&pass, d, share)
	kernel.Buffers = len(pass.Reads)
	kernel.Key = kernel.describe()
	return pass
}

// bindTables binds each buffer with tables once, from the first word that any of them needs.
func (p *planner) bindTables(pass *Pass, d *draft) {
	bindings := make([]int, len(d.tables))
	for k, table := range d.tables {
		h := p.homes[table]
		end := h.offset + (table.Len-1)*h.stride + 1
		at := slices.IndexFunc(pass.Reads, func(r Read) bool { return r.Buffer == h.buffer })
		if at < 0 {
			at, pass.Reads = len(pass.Reads), append(pass.Reads, Read{h.buffer, h.offset, 1})
		}
		r := &pass.Reads[at]
		start := min(r.Offset, h.offset)
		r.Offset, r.Words, bindings[k] = start, max(r.Offset+r.Words, end)-start, at
	}
	if d.tables == nil {
		return
	}
	pass.Kernel.rewrite(func(b *ir.Builder) ir.Env {
		return ir.Env{Gather: func(t ir.Type, table int, index ir.Ref) ir.Ref {
			h := p.homes[d.tables[table]]
			first := b.Word(uint32(h.offset - pass.Reads[bindings[table]].Offset))
			return b.Gather(t, bindings[table], b.Op(ir.Add, b.Op(ir.Mul, index, b.Word(uint32(h.stride))), first))
		}}
	})
}

func (p *planner) bindInputs(pass *Pass, d *draft, share sharing) {
	firstLoads := make([]Access, len(pass.Reads))
	for _, in := range d.inputs {
		bound := Input{Kind: in.kind, Type: in.t}
		at := in.at
		if in.kind == Load {
			h := p.homes[in.node]
			at = at.times(h.stride).plus(affine{offset: h.offset + in.word})
		}
		access := Access{Offset: at.offset, Row: at.row, Col: at.col, Depth: at.depth, Leaf: -1}
		bound.Row, bound.Col, bound.Depth = classOf(at.row), classOf(at.col), classOf(at.depth)

		switch {
		case in.kind == TermSum:
			bound.From = in.word
		case in.kind == Uniform && in.node != nil:
			access.Leaf, access.Offset = p.leaves[in.node], in.word
		case in.kind == Load:
			want := Read{Buffer: p.homes[in.node].buffer}
			for bound.From < len(pass.Reads) && (pass.Reads[bound.From] != want || !share(firstLoads[bound.From], access)) {
				bound.From++
			}
			if bound.From == len(pass.Reads) {
				pass.Reads, firstLoads = append(pass.Reads, want), append(firstLoads, access)
			}
		}
		pass.Kernel.Inputs = append(pass.Kernel.Inputs, bound)
		pass.Inputs = append(pass.Inputs, access)
	}
}

func classOf(step int) Stride { return Stride(min(step, int(Strided))) }

func (k *Kernel) describe() string {
	key := fmt.Sprint(k.Buffers, k.Inputs, k.Faults, k.Body)
	if k.Term != nil {
		key += fmt.Sprint("term ", k.Term)
	}
	for _, s := range k.Sinks {
		if acc := s.Acc; acc != nil {
			key += fmt.Sprint(acc.Identity, acc.Commutes, acc.Rounds, acc.Step, acc.Merge)
		}
		s.Acc = nil
		key += fmt.Sprint(s)
	}
	digest := sha256.Sum256([]byte(key))
	return string(digest[:])
}
