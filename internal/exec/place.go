package exec

import (
	"fmt"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
)

// placeBuffers puts what the pass uses on the backend, where that pays and it fits.
func (r *run) placeBuffers() error {
	pass := r.pass
	for k, read := range pass.Reads {
		if err := r.placeRead(read.Buffer, read.Words > 0 || r.rereads(k)); err != nil {
			return err
		}
	}
	if pass.Kernel.Sinks[0].Carried {
		if err := r.placeRead(pass.Carries.Buffer, false); err != nil {
			return err
		}
	}
	if pass.Kernel.Sinks[0].Kind == fuse.Compact {
		return r.evictScattered()
	}
	for _, w := range pass.Writes {
		if err := r.placeWrite(w.Buffer); err != nil {
			return err
		}
	}
	return r.evictScattered()
}

// rereads reports whether several windows could read the same words of a binding, and most of its buffer.
func (r *run) rereads(binding int) bool {
	for k, in := range r.pass.Kernel.Inputs {
		stands := in.Row == fuse.Still && r.pass.Rows > 1 || in.Col == fuse.Still && r.pass.Cols > 1
		if a := r.pass.Inputs[k]; in.Kind == fuse.Load && in.From == binding && stands {
			span := a.Row*r.pass.Rows + a.Col*r.pass.Cols + a.Depth*r.pass.Depth
			return 2*span >= r.stores[r.pass.Reads[binding].Buffer].words
		}
	}
	return false
}

func (r *run) placeRead(buffer int, reread bool) error {
	s := &r.stores[buffer]
	if s.pending {
		if err := r.wait(); err != nil {
			return err
		}
		s.pending = false
	}
	worthKeeping := r.limits.Shared || reread || r.plan.Buffers[buffer].Readers > 1
	if s.buffer != nil || s.host == nil || !worthKeeping {
		return nil
	}
	whole, err := r.queue.Borrow(s.host)
	if err == nil {
		s.buffer = whole
	}
	return r.unlessFull(err)
}

func (r *run) placeWrite(buffer int) (err error) {
	s := &r.stores[buffer]
	switch {
	case s.buffer != nil || s.pending:
		return nil
	case s.host != nil && r.limits.Shared:
		s.buffer, err = r.queue.Borrow(s.host)
		return r.blame(err)
	case s.host != nil && (s.want == nil || r.plan.Buffers[buffer].Readers == 0):
		return nil
	case s.want != nil && s.want.Keep:
		s.buffer, err = r.allocToKeep(s.words)
		return err
	}
	if s.buffer, err = r.queue.Alloc(s.words); !isMemory(err) {
		return r.blame(err)
	}
	if s.host == nil {
		s.toScratch()
	}
	return nil
}

func (r *run) allocToKeep(words int) (backend.Buffer, error) {
	for {
		buffer, err := r.queue.Alloc(words)
		if !isMemory(err) {
			return buffer, r.blame(err)
		}
		if evicted, evictErr := r.evictOne(); evictErr != nil {
			return nil, evictErr
		} else if !evicted {
			return nil, r.blame(fmt.Errorf("keeping %d bytes on %s: %w", 4*int64(words), r.backend.Name(), err))
		}
	}
}

// evictOne moves the largest buffer that can do without the backend's memory to the host.
func (r *run) evictOne() (evicted bool, err error) {
	var largest *store
	for k := range r.stores {
		s := &r.stores[k]
		movable := s.buffer != nil && !s.foreign && (s.want == nil || !s.want.Keep)
		if movable && !r.limits.Shared && (largest == nil || s.words > largest.words) {
			largest = s
		}
	}
	if largest == nil {
		return false, nil
	}
	return true, r.evict(largest)
}

func (r *run) evict(s *store) error {
	if s.host == nil {
		s.toScratch()
	} else if s.want == nil && s.block == nil { // a source, which the host still has
		r.unload(s)
		return r.wait()
	}
	if err := r.queue.Fetch(s.host, backend.View{Buffer: s.buffer, Len: s.words}); err != nil {
		return r.blame(err)
	}
	s.fill, s.pending = nil, true
	r.unload(s)
	return r.wait()
}

// evictScattered makes the host gather what even the smallest window finds spread over more than a binding.
func (r *run) evictScattered() error {
	p := r.pass
	if r.isSmall {
		return nil
	}
	r.measure(box{{0, 1}, {0, min(p.Leaf, p.Cols)}, {0, max(p.DepthLeaf, 1)}})
	for k, reach := range r.reads {
		s := &r.stores[p.Reads[k].Buffer]
		switch {
		case reach.span <= r.limits.ViewWords || s.buffer == nil:
		case p.Reads[k].Words > 0:
			return r.tooLarge(reach.span)
		case s.want != nil && s.want.Keep:
			return r.tooLarge(reach.span)
		default:
			if err := r.evict(s); err != nil {
				return err
			}
		}
	}
	return nil
}
