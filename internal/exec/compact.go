package exec

import (
	"slices"

	"github.com/millrace-go/millrace/backend"
)

// A compaction's length is known only as it runs. Its windows run in order, and each
// appends to a result that grows. For a kept one, store.words is the capacity.

func (r *run) compact() (err error) {
	p, w := r.pass, &r.window
	for _, write := range p.Writes {
		view, err := r.roomToAppend(&r.stores[write.Buffer], w.Cols)
		if err != nil {
			return err
		}
		w.Outputs = append(w.Outputs, backend.Output{View: view})
	}
	if w.Count, err = r.alloc(1); err != nil {
		return err
	}
	if err := r.queue.Run(p.Kernel, w); err != nil {
		return r.unlessMemory(err)
	}
	if err := r.queue.Fetch(r.count[:], w.Count); err != nil {
		return r.blame(err)
	}
	if err := r.wait(); err != nil {
		return err
	}
	for n, write := range p.Writes {
		written := w.Outputs[n].View
		written.Len = int(r.count[0])
		if err := r.appendTo(&r.stores[write.Buffer], written, w.Cols); err != nil {
			return err
		}
	}
	return nil
}

// roomToAppend returns where a window writes: after what s holds, if that is possible.
func (r *run) roomToAppend(s *store, n int) (backend.View, error) {
	held := s.want.Len
	switch {
	case r.appendsInPlace(s, n):
		return r.borrow(s.host[held : held+n])
	case !s.want.Keep:
		return r.alloc(n)
	case s.buffer == nil || held+n > s.words:
		if err := r.resize(s, min(max(held+n, 2*held), s.want.Node.Len)); err != nil {
			return backend.View{}, r.unlessMemory(err)
		}
	}
	return backend.View{Buffer: s.buffer, Offset: held, Len: n}, nil
}

func (r *run) appendsInPlace(s *store, n int) bool {
	return !s.want.Keep && r.limits.Shared && cap(s.host)-len(s.host) >= n
}

func (r *run) appendTo(s *store, written backend.View, room int) error {
	held := s.want.Len
	s.want.Len += written.Len
	switch {
	case s.want.Keep || written.Len == 0:
		return nil
	case r.appendsInPlace(s, room):
		s.host = s.host[:s.want.Len]
		return nil
	}
	if cap(s.host) < s.want.Len { // growing copies, so earlier fetches must have landed
		if err := r.wait(); err != nil {
			return err
		}
		s.host = slices.Grow(s.host, max(written.Len, held))
	}
	s.host = s.host[:s.want.Len]
	return r.blame(r.queue.Fetch(s.host[held:], written))
}

func (r *run) resize(s *store, words int) error {
	buffer, err := r.queue.Alloc(words)
	if err != nil {
		return err
	}
	if held := s.want.Len; held > 0 {
		err = r.queue.Copy(backend.View{Buffer: buffer, Len: held}, backend.View{Buffer: s.buffer, Len: held})
	}
	r.unload(s)
	s.buffer, s.words = buffer, words
	return err
}

// trim gives back the room that a kept compaction did not need, if that is most of it.
func (r *run) trim(s *store) error {
	const wasteful = 4
	if s.want.Len == 0 || s.want.Len*wasteful > s.words {
		return nil
	}
	return r.unlessFull(r.resize(s, s.want.Len))
}
