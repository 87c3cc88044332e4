package exec

import (
	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/scratch"
)

// runWindow runs the kernel once. If it returns ErrMemory without blaming the backend, a smaller window may do.
func (r *run) runWindow(b box) error {
	p, w := r.pass, &r.window
	*w = backend.Window{
		Rows: b[rows].len, Cols: b[cols].len, AllRows: p.Rows, RowCols: p.Cols,
		Leaf: p.Leaf, Depth: min(p.Depth, b[depth].len), DepthLeaf: p.DepthLeaf,
		Items: p.Items, Views: w.Views[:0], Accesses: w.Accesses[:0], Outputs: w.Outputs[:0],
	}
	defer r.endWindow()
	if err := r.bindReads(b); err != nil {
		return err
	}
	if p.Kernel.Sinks[0].Kind == fuse.Compact {
		return r.compact()
	}
	if err := r.bindWrites(b); err != nil {
		return err
	}
	if err := r.queue.Run(p.Kernel, w); err != nil {
		return r.unlessMemory(err)
	}
	for n, out := range w.Outputs {
		if s := &r.stores[p.Writes[n].Buffer]; s.buffer == nil {
			if err := r.download(s, r.outputOf(b, n), out.View); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) unlessMemory(err error) error {
	if isMemory(err) {
		return err
	}
	return r.blame(err)
}

func (r *run) endWindow() {
	for _, buffer := range r.staged {
		r.queue.Free(buffer)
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
func (r *run) forWindow(buffer backend.Buffer, err error, words int) (backend.View, error) {
	if err != nil {
		return backend.View{}, r.unlessMemory(err)
	}
	r.staged = append(r.staged, buffer)
	return backend.View{Buffer: buffer, Len: words}, nil
}

func (r *run) alloc(words int) (backend.View, error) {
	buffer, err := r.queue.Alloc(words)
	return r.forWindow(buffer, err, words)
}

// allocOutput is alloc for what a sink writes. Those that go over their output again need it on the backend.
func (r *run) allocOutput(kind fuse.SinkKind, words int) (backend.View, error) {
	if kind != fuse.Store && kind != fuse.Fold {
		return r.alloc(words)
	}
	buffer, err := r.queue.AllocToFetch(words)
	return r.forWindow(buffer, err, words)
}

func (r *run) borrow(host []uint32) (backend.View, error) {
	buffer, err := r.queue.Borrow(host)
	return r.forWindow(buffer, err, len(host))
}

func (r *run) bindReads(b box) error {
	p, w := r.pass, &r.window
	r.measure(b)
	for k, read := range p.Reads {
		view, err := r.view(&r.stores[read.Buffer], r.reads[k])
		if err != nil {
			return err
		}
		w.Views = append(w.Views, view)
	}
	for k, in := range p.Kernel.Inputs {
		a := p.Inputs[k]
		offset, steps := origin(a, b), strides(a)
		switch {
		case in.Kind == fuse.Uniform && a.Leaf >= 0:
			words, _ := r.leaves[a.Leaf].Scalar()
			offset = int(words[a.Offset])
		case in.Kind == fuse.Load:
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
func (r *run) view(s *store, part reach) (backend.View, error) {
	if s.buffer != nil {
		return backend.View{Buffer: s.buffer, Offset: part.start, Len: part.span}, nil
	}
	p := part.packing()
	if s.host != nil && p.run == p.words {
		return r.borrow(s.host[part.start:][:p.words])
	}
	block := scratch.Get(p.words)
	r.lent = append(r.lent, block)
	err := p.runs(part.start, func(packed, unpacked int) error {
		if s.host == nil {
			return s.fill(block.Words[packed:][:p.run], unpacked)
		}
		copy(block.Words[packed:][:p.run], s.host[unpacked:])
		return nil
	})
	if err != nil {
		return backend.View{}, err
	}
	return r.borrow(block.Words)
}

func (r *run) bindWrites(b box) (err error) {
	p, w := r.pass, &r.window
	for n, write := range p.Writes {
		part := r.outputOf(b, n)
		s := &r.stores[write.Buffer]
		out := backend.Output{View: backend.View{Buffer: s.buffer, Offset: part.start, Len: part.span}, Row: write.Row, Depth: write.Depth}
		if s.buffer == nil {
			packed := part.pack(1)
			out.Row, out.Depth = packed.strides[rows], packed.strides[depth]
			if out.View, err = r.allocOutput(p.Kernel.Sinks[n].Kind, packed.words); err != nil {
				return err
			}
		}
		w.Outputs = append(w.Outputs, out)
	}
	if sink := p.Kernel.Sinks[0]; sink.Carried {
		carries := r.itemsOf(b, p.Carries, &fuse.Sink{Kind: fuse.Fold, Words: len(sink.Acc.Identity)})
		w.Carries.View, err = r.view(&r.stores[p.Carries.Buffer], carries)
	}
	return err
}

// download sends a staged output to its place on the host.
func (r *run) download(s *store, part reach, from backend.View) error {
	s.pending = true
	p := part.pack(1)
	if p.run == p.words {
		return r.blame(r.queue.Fetch(s.host[part.start:][:p.words], from))
	}
	block := scratch.Get(p.words)
	if err := r.queue.Fetch(block.Words, from); err != nil {
		return r.blame(err)
	}
	if err := r.wait(); err != nil {
		return err
	}
	defer block.Release()
	return p.runs(part.start, func(packed, unpacked int) error {
		copy(s.host[unpacked:], block.Words[packed:][:p.run])
		return nil
	})
}
