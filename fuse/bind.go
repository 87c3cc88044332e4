package fuse

import (
	"crypto/sha256"
	"fmt"

	"github.com/millrace-go/millrace/fuse/slot"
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

// itemsToAWord is a number of items, or of rows, after which the next window starts at a word.
var itemsToAWord = slot.Const(4)

// bind turns a draft into a pass that reads nodes where they lie.
func (p *planner) bind(d *draft, group []*task, share sharing) Pass {
	first := group[0]
	kernel := d.kernel
	pass := Pass{
		Kernel: &kernel, Rows: first.Rows, Cols: first.Cols, AllRows: first.Rows, RowCols: first.Cols,
		Leaf: slot.One, Items: first.items, Depth: d.depth, DepthLeaf: d.depth, Carries: first.carries, Merges: true,
		LeavesBefore: first.node.leavesBefore,
	}
	if first.node.splitsDepth() {
		pass.DepthLeaf = first.node.depthLeaf
	}
	if kernel.Kind() == Store { // some rows of a Pairs must round as they do among all
		pass.AllRows, pass.RowCols = pass.AllRows.Max(d.whole.Rows), pass.RowCols.Max(d.whole.Cols)
	}
	for _, t := range group {
		pass.Writes = append(pass.Writes, t.write)
		switch {
		case t.sink.Kind != Store && t.sink.Kind != Compact:
			pass.Leaf = t.leaf
		case t.sink.Span == Joined:
			pass.Leaf, pass.RowLeaf = t.Cols, itemsToAWord
		case t.sink.Bytes > 0:
			pass.Leaf = itemsToAWord
		}
		if t.Whole != (Extent{}) {
			pass.AllRows, pass.RowCols = t.Whole.Rows, t.Whole.Cols
		}
		pass.Merges = pass.Merges && t.merges
		if t.why != "" && t.points().Exceeds(1) {
			pass.Why = t.why
		}
	}
	inputs := p.splitDoubles(&kernel, p.bindTables(&pass, d))
	p.bindInputs(&pass, inputs, share)
	pass.findShifts()
	kernel.findContraction(inputs, group)
	if p.limits.multipliesBytes() {
		kernel.findByteProduct(inputs)
	}
	kernel.examine()
	kernel.findTermLoads()
	kernel.Buffers = len(pass.Reads)
	kernel.Key = kernel.describe()
	return pass
}

func classOf(step slot.Int) Stride { return Stride(step.Min(slot.Const(int(Strided))).Fix()) }

func (k *Kernel) describe() string {
	digest := sha256.New()
	write := func(parts ...any) { _, _ = fmt.Fprintln(digest, parts...) } // a hash takes everything
	write(k.Units, k.Inputs, k.Faults, k.Body, k.Stages, len(k.Sinks))
	if k.Term != nil {
		write("term", k.Term)
	}
	if c := k.Contraction; c != nil {
		write(c.Kind, c.Left.IsNarrow, c.Left.Value, c.Right.IsNarrow, c.Right.Value, c.Factor)
		if c.Direction != nil {
			write("direction", c.Direction)
		}
	}
	for _, s := range k.AllSinks() {
		if acc := s.Acc; acc != nil {
			write(acc.Identity, acc.Commutes, acc.Rounds, acc.Seeks, len(acc.Readings), acc.Step, acc.Merge)
			if acc.Finish != nil {
				write("finish", acc.FinishFaults, acc.Finish)
			}
		}
		s.Acc = nil
		write(s)
	}
	return string(digest.Sum(nil))
}
