package exec

import (
	"fmt"

	"github.com/millrace-go/millrace/backend"
)

// A compaction's length is known only as it runs. Its windows run in order, and each
// appends to stores that grow.

func (r *kernelRunner) compact() (err error) {
	pass, w := &r.pass, &r.window
	for n, write := range pass.Writes {
		view, err := r.roomToAppend(r.stores[write.Buffer], pass.Kernel.Sinks[n].Words)
		if err != nil {
			return err
		}
		w.Outputs = append(w.Outputs, backend.Output{View: view})
	}
	if w.Count, err = r.alloc(1); err != nil {
		return err
	}
	if err := r.session.queue.Run(pass.Kernel, w); err != nil {
		return r.session.retriable(err)
	}
	if err := r.session.queue.Fetch(r.count[:], w.Count); err != nil {
		return r.session.fatal(err)
	}
	if err := r.session.wait(); err != nil {
		return err
	}
	if uint64(r.count[0]) > uint64(w.Cols) {
		err := fmt.Errorf("%s says that a filter kept %d of %d elements", r.session.backend.Name(), r.count[0], w.Cols)
		return r.session.fatal(err)
	}
	for n, write := range pass.Writes {
		kept := int(r.count[0]) * pass.Kernel.Sinks[n].Words
		if err := r.takeWritten(r.stores[write.Buffer], w.Outputs[n].View, kept); err != nil {
			return r.session.fatal(err) // the window has had its effect, and cannot be tried again
		}
	}
	return nil
}

// roomToAppend returns where a window writes items of some width: after what s holds, if that is possible.
func (r *kernelRunner) roomToAppend(s *store, width int) (backend.View, error) {
	n := r.window.Cols * width
	switch {
	case !s.isOnHost:
		err := r.frame.reserve(s, n, r.pass.Cols*width)
		s.isPinned = s.isPinned && err == nil // what has no room to grow may still fit in the end
		return s.view(s.words, n), err
	case r.appendsInPlace(s, n):
		return r.borrow(s.host[s.words : s.words+n])
	}
	return r.alloc(n)
}

func (r *kernelRunner) appendsInPlace(s *store, words int) bool {
	return !s.isOnHost || r.session.limits.Shared && cap(s.host)-s.words >= words
}

// takeWritten adds the first words of a window's output to s.
func (r *kernelRunner) takeWritten(s *store, room backend.View, words int) error {
	written := room
	if written.Len = words; words == 0 || r.appendsInPlace(s, room.Len) {
		s.extend(written.Len)
		return nil
	}
	if err := r.frame.reserveHost(s, written.Len); err != nil {
		return err
	}
	s.extend(written.Len)
	return r.frame.fetch(s, s.host[s.words-written.Len:], written)
}
