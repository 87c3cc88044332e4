package exec

import (
	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/internal/scratch"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// runWindow runs the kernel once. If it returns ErrMemory that is not fatal, a smaller window may do.
func (r *kernelRunner) runWindow(b *box) error {
	p, w := &r.pass, &r.window
	w.Rows, w.Cols, w.AllRows, w.RowCols = b[rows].len, b[cols].len, p.AllRows, p.RowCols
	w.Leaf, w.Depth, w.DepthLeaf, w.Items = p.Leaf, min(p.Depth, b[depth].len), p.DepthLeaf, p.Items
	w.RowLeaf, w.AllDepth = p.RowLeaf, p.Depth
	w.Outputs, w.Carries, w.Trail, w.Count = w.Outputs[:0], backend.Output{}, backend.View{}, backend.View{}
	defer r.endWindow()
	if err := r.bindReads(b); err != nil {
		return err
	}
	if r.kind == fuse.Compact {
		return r.compact()
	}
	if err := r.bindWrites(b); err != nil {
		return err
	}
	if err := r.session.queue.Run(p.Kernel, w); err != nil {
		return r.session.retriable(err)
	}
	for n := range w.Outputs {
		if s := r.stores[p.Writes[n].Buffer]; s.buffer == nil {
			if err := r.stageOut(s, &r.writes[n], w.Outputs[n].View); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *kernelRunner) endWindow() {
	for k, buffer := range r.staged {
		r.session.queue.Free(buffer)
		r.staged[k] = nil
	}
	for k, block := range r.lent {
		block.Release()
		r.lent[k] = nil
	}
	r.staged, r.lent = r.staged[:0], r.lent[:0]
}

// forWindow notes a buffer that is freed when the window has run.
func (r *kernelRunner) forWindow(buffer backend.Buffer, err error, words int) (backend.View, error) {
	if err != nil {
		return backend.View{}, r.session.retriable(err)
	}
	r.staged = append(r.staged, buffer)
	return backend.View{Buffer: buffer, Len: words}, nil
}

func (r *kernelRunner) alloc(words int) (backend.View, error) {
	buffer, err := r.session.queue.Alloc(words)
	return r.forWindow(buffer, err, words)
}

// allocOutput is alloc for what a sink writes. Those that go over their output again need it on the backend.
func (r *kernelRunner) allocOutput(s *store, kind fuse.SinkKind, words int) (backend.View, error) {
	if kind != fuse.Store && kind != fuse.Fold || s.overwrites != nil {
		return r.alloc(words)
	}
	buffer, err := r.session.queue.AllocToFetch(words)
	return r.forWindow(buffer, err, words)
}

func (r *kernelRunner) borrow(host []uint32) (backend.View, error) {
	buffer, err := r.session.queue.Borrow(host)
	return r.forWindow(buffer, err, len(host))
}

func (r *kernelRunner) bindReads(b *box) (err error) {
	p, w := &r.pass, &r.window
	r.measureReads(b)
	resize(&w.Views, len(p.Reads))
	resize(&w.Accesses, len(p.Inputs))
	for k := range p.Reads {
		if w.Views[k], err = r.view(r.stores[p.Reads[k].Buffer], &r.reads[k]); err != nil {
			return err
		}
	}
	for k := range p.Inputs {
		in, a := &p.Kernel.Inputs[k], &p.Inputs[k]
		offset, row, col, deep := origin(a, b), a.Row, a.Col, a.Depth
		if in.Kind == fuse.Load {
			reach := &r.reads[in.From]
			offset -= reach.start
			isWhole := true
			if r.stores[p.Reads[in.From].Buffer].buffer == nil && reach.axes[rows].len > 0 {
				packed := reach.packing()
				row, col, deep = packed.strides[rows], packed.strides[cols], packed.strides[depth]
				isWhole = packed.run == packed.units
			}
			if reach.unit < 4 && isWhole { // the view starts at the word in which the reach does
				offset += reach.start % (4 / reach.unit)
			}
		}
		w.Accesses[k] = backend.Access{Offset: uint32(offset), Row: uint32(row), Col: uint32(col), Depth: uint32(deep)}
	}
	return nil
}

// view binds a part of s in place, or stages it.
func (r *kernelRunner) view(s *store, part *reach) (backend.View, error) {
	if s.buffer != nil {
		return s.view(part.words(part.start, part.span)), nil
	}
	return r.stageIn(s, part)
}

// stageIn copies a part of a store on the host to a buffer that lasts for the window.
func (r *kernelRunner) stageIn(s *store, part *reach) (backend.View, error) {
	p := part.packing()
	first, words := part.words(part.start, p.units)
	switch {
	case p.run < p.units:
		words = wordsFor(p.units * part.unit)
	case s.toUpload(first, words) != nil:
		return r.borrow(s.toUpload(first, words))
	}
	block, err := scratch.TryGet(words)
	if err != nil {
		return backend.View{}, lackOfHost(err)
	}
	r.lent = append(r.lent, block)
	if p.run == p.units {
		err = r.frame.readHost(block.Words, s, first)
	} else {
		bytes := graph.Recast[byte](block.Words)
		err = p.runs(part.start, func(packed, unpacked int) error {
			return r.frame.readBytes(bytes[packed*part.unit:][:p.run*part.unit], s, unpacked*part.unit)
		})
	}
	if err != nil {
		return backend.View{}, err
	}
	return r.borrow(block.Words)
}

func (r *kernelRunner) bindWrites(b *box) (err error) {
	p, w := &r.pass, &r.window
	r.measureWrites(b)
	resize(&w.Outputs, len(p.Writes))
	for n := range p.Writes {
		write, part, out := &p.Writes[n], &r.writes[n], &w.Outputs[n]
		s := r.stores[write.Buffer]
		out.View, out.Row, out.Depth = s.view(part.start, part.span), write.Row, write.Depth
		if s.buffer == nil {
			packed := part.tight()
			out.Row, out.Depth = packed.strides[rows], packed.strides[depth]
			if out.View, err = r.allocOutput(s, p.Kernel.Sinks[n].Kind, packed.units); err != nil {
				return err
			}
		}
	}
	if p.Kernel.Sinks[0].Trail > 0 {
		return r.bindTrails(b)
	}
	if p.Kernel.IsCarried() {
		carries, states := reach{unit: 4}, fuse.Sink{Kind: fuse.Fold, Words: ir.Words(p.Kernel.Sinks[0].Acc.State())}
		r.measureItems(&carries, b, &p.Carries, &states)
		s := r.stores[p.Carries.Buffer]
		w.Carries.View, err = r.view(s, &carries)
		if w.Carries.Row = p.Carries.Row; s.buffer == nil {
			w.Carries.Row = carries.packing().strides[rows]
		}
	}
	return err
}

// stageOut sends a staged output to its place.
func (r *kernelRunner) stageOut(s *store, part *reach, from backend.View) error {
	p := part.tight()
	if s.overwrites != nil {
		return p.runs(part.start, func(packed, unpacked int) error {
			run := backend.View{Buffer: from.Buffer, Offset: packed, Len: p.run}
			return r.session.fatal(r.session.queue.Copy(s.overwrites.view(unpacked, p.run), run))
		})
	}
	if p.run == p.units {
		return r.frame.fetch(s, s.host[part.start:][:p.units], from)
	}
	block := scratch.Get(p.units)
	if err := r.session.queue.Fetch(block.Words, from); err != nil {
		return r.session.fatal(err)
	}
	if err := r.session.wait(); err != nil {
		return err
	}
	defer block.Release()
	return p.runs(part.start, func(packed, unpacked int) error {
		copy(s.host[unpacked:], block.Words[packed:][:p.run])
		return nil
	})
}
