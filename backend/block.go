package backend

import "github.com/millrace-go/millrace/fuse"

// Block is some rows of the window of a kernel with stages, on which those run one by one: see [fuse.Kernel.Alone].
type Block struct {
	// Kernel has the stages, and Whole is its window.
	Kernel *fuse.Kernel
	Whole  *Window
	// Held has room for the items of a block, for each of the kernel's Unwritten sinks.
	Held []View
	// The block has Rows rows from First on, which starts a RowLeaf.
	First, Rows int
}

// SetWindow makes w the window of a stage on the block, and reuses its memory. Alone is the stage's kernel.
func (b *Block) SetWindow(w *Window, stage *fuse.RowStage, alone *fuse.Kernel) {
	whole := b.Whole
	w.Rows, w.Cols = stage.Span.Extent(b.Rows, whole.Cols)
	w.AllRows, w.RowCols = stage.Span.Extent(whole.AllRows, whole.RowCols)
	if w.Leaf = whole.Leaf; stage.Span != fuse.AlongRows {
		w.Leaf = whole.RowLeaf
	}
	w.Views, w.Accesses, w.Outputs = append(w.Views[:0], whole.Views...), w.Accesses[:0], w.Outputs[:0]
	for n, a := range whole.Accesses {
		a.Offset += uint32(b.First) * a.Row
		if in := &b.Kernel.Inputs[n]; in.Kind == fuse.Held && alone.Inputs[n].Kind == fuse.Load {
			unit := in.Type.Words()
			a = Access{Offset: uint32(in.Word / unit), Row: uint32(b.sink(in.From).Words / unit)}
			w.Views = append(w.Views, b.output(in.From).View)
		}
		if stage.Span != fuse.AlongRows {
			a.Row, a.Col = a.Col, a.Row
		}
		w.Accesses = append(w.Accesses, a)
	}
	for _, n := range stage.Sinks {
		w.Outputs = append(w.Outputs, b.output(n))
	}
}

func (b *Block) sink(n int) *fuse.Sink {
	if written := len(b.Kernel.Sinks); n >= written {
		return &b.Kernel.Unwritten[n-written]
	}
	return &b.Kernel.Sinks[n]
}

// output returns where a sink writes for the block.
func (b *Block) output(n int) Output {
	sink := b.sink(n)
	if written := len(b.Kernel.Sinks); n >= written {
		return Output{View: b.Held[n-written], Row: sink.Words}
	}
	out := b.Whole.Outputs[n]
	skipped := b.First * out.Row
	switch sink.Span {
	case fuse.OncePerRow:
		skipped = b.First * sink.Words
	case fuse.AcrossRows:
		skipped = b.First / b.Whole.RowLeaf * sink.Words
	}
	out.Offset, out.Len = out.Offset+skipped, out.Len-skipped
	return out
}
