package exec

import (
	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/scratch"
)

// runWindow runs the kernel once. If it returns ErrMemory that is not fatal, a smaller window may do.
func (r *kernelRunner) runWindow(b box) error {
	p, w := &r.pass, &r.window
	*w = backend.Window{
		Rows: b[rows].len, Cols: b[cols].len, AllRows: p.AllRows, RowCols: p.RowCols,
		Leaf: p.Leaf, Depth: min(p.Depth, b[depth].len), DepthLeaf: p.DepthLeaf,
		Items: p.Items, Views: w.Views[:0], Accesses: w.Accesses[:0], Outputs: w.Outputs[:0],
	}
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
	for n, out := range w.Outputs {
		if s := r.stores[p.Writes[n].Buffer]; s.buffer == nil {
			if err := r.unstage(s, r.outputOf(b, n), out.View); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *kernelRunner) endWindow() {
	for _, buffer := range r.staged {
		r.session.queue.Free(buffer)
	}
	clear(r.staged)
	r.staged = r.staged[:0]
	for _, block := range r.lent {
		block.Release()
	}
	clear(r.lent)
	r.lent = r.lent[:0]
	clear(r.window.Views)
	clear(r.window.Outputs)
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

func (r *kernelRunner) bindReads(b box) error {
	p, w := &r.pass, &r.window
	r.measure(b)
	for k, read := range p.Reads {
		view, err := r.view(r.stores[read.Buffer], r.reads[k])
		if err != nil {
			return err
		}
		w.Views = append(w.Views, view)
	}
	for k, in := range p.Kernel.Inputs {
		a := p.Inputs[k]
		offset, steps := origin(a, b), strides(a)
		if in.Kind == fuse.Load {
			reach := &r.reads[in.From]
			offset -= reach.start
			if r.stores[p.Reads[in.From].Buffer].buffer == nil && reach.axes[rows].len > 0 {
				steps = reach.packing().strides
			}
		}
		w.Accesses = append(w.Accesses, backend.Access{
			Offset: uint32(offset), Row: uint32(steps[rows]), Col: uint32(steps[cols]), Depth: uint32(steps[depth]),
		})
	}
	return nil
}

// view binds a part of s in place, or stages it.
func (r *kernelRunner) view(s *store, part reach) (backend.View, error) {
	if s.buffer != nil {
		return s.view(part.start, part.span), nil
	}
	p := part.packing()
	if s.host != nil && p.run == p.words {
		return r.borrow(s.host[part.start:][:p.words])
	}
	block, err := scratch.TryGet(p.words)
	if err != nil {
		return backend.View{}, lackOfHost(err)
	}
	r.lent = append(r.lent, block)
	err = p.runs(part.start, func(packed, unpacked int) error {
		return r.frame.readHost(block.Words[packed:][:p.run], s, unpacked)
	})
	if err != nil {
		return backend.View{}, err
	}
	return r.borrow(block.Words)
}

func (r *kernelRunner) bindWrites(b box) (err error) {
	p, w := &r.pass, &r.window
	for n, write := range p.Writes {
		part := r.outputOf(b, n)
		s := r.stores[write.Buffer]
		out := backend.Output{View: s.view(part.start, part.span), Row: write.Row, Depth: write.Depth}
		if s.buffer == nil {
			packed := part.pack(1)
			out.Row, out.Depth = packed.strides[rows], packed.strides[depth]
			if out.View, err = r.allocOutput(s, p.Kernel.Sinks[n].Kind, packed.words); err != nil {
				return err
			}
		}
		w.Outputs = append(w.Outputs, out)
	}
	if p.Kernel.IsCarried() {
		carries := r.itemsOf(b, p.Carries, fuse.Fold, len(p.Kernel.Sinks[0].Acc.Identity))
		w.Carries.View, err = r.view(r.stores[p.Carries.Buffer], carries)
	}
	return err
}

// unstage sends a staged output to its place.
func (r *kernelRunner) unstage(s *store, part reach, from backend.View) error {
	p := part.pack(1)
	if s.overwrites != nil {
		return p.runs(part.start, func(packed, unpacked int) error {
			run := backend.View{Buffer: from.Buffer, Offset: packed, Len: p.run}
			return r.session.fatal(r.session.queue.Copy(s.overwrites.view(unpacked, p.run), run))
		})
	}
	if p.run == p.words {
		return r.frame.fetch(s, s.host[part.start:][:p.words], from)
	}
	block := scratch.Get(p.words)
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
