package exec

import "fmt"

// Making room when the backend runs out of memory.

// evict moves s to the host.
func (f *frame) evict(s *store) error {
	if !s.isOnHost && s.words > 0 {
		if s.host == nil {
			if err := s.lendHost(); err != nil {
				return err
			}
		}
		if err := f.fetch(s, s.host, s.view(0, s.words)); err != nil {
			return err
		}
	}
	s.isOnHost = true
	f.unload(s)
	return f.session.wait()
}

// makeRoom evicts a store. If none can be moved, it waits for other runs to give back
// their memory. It reports false if neither can be done.
func (f *frame) makeRoom() (bool, error) {
	if s := f.largestMovable(); s != nil {
		return true, f.evict(s)
	}
	return f.session.claim()
}

// largestMovable returns the largest store that can do without the backend's memory, or nil.
func (f *frame) largestMovable() (largest *store) {
	for _, list := range [][]*store{f.registers, f.kernels.stores} {
		for _, s := range list {
			isMovable := s != nil && s.buffer != nil && !s.isLent && !s.isPinned && !f.session.limits.Shared
			if isMovable && (largest == nil || max(s.words, s.room) > max(largest.words, largest.room)) {
				largest = s
			}
		}
	}
	return largest
}

// insist repeats try, which puts the given number of words on the backend, for as long as room can be made.
func (f *frame) insist(words int, try func() error) error {
	for {
		err := try()
		if !f.session.mayRetry(err) {
			return err
		}
		if hasRoom, roomErr := f.makeRoom(); roomErr != nil {
			return roomErr
		} else if !hasRoom {
			err = fmt.Errorf("keeping %d bytes on %s: %w", 4*int64(words), f.session.backend.Name(), err)
			return f.session.fatal(err)
		}
	}
}
