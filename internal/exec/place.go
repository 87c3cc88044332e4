package exec

import "github.com/millrace-go/millrace/fuse"

// placeBuffers puts what the pass uses on the backend, where that pays and it fits.
func (r *kernelRunner) placeBuffers() error {
	pass := &r.pass
	for k := range pass.Reads {
		if err := r.placeRead(pass.Reads[k].Buffer, k); err != nil {
			return err
		}
	}
	if pass.Kernel.IsCarried() {
		if err := r.frame.awaitHost(r.stores[pass.Carries.Buffer]); err != nil {
			return err
		}
	}
	for k := 0; k < len(pass.Writes) && r.kind != fuse.Compact; k++ {
		if err := r.placeWrite(pass.Writes[k].Buffer); err != nil {
			return err
		}
	}
	if r.isSmall {
		return nil
	}
	return r.evictScattered()
}

// isReread reports whether most of the buffer behind a binding will be read more than once.
func (r *kernelRunner) isReread(binding int) bool {
	pass, read := &r.pass, &r.pass.Reads[binding]
	if read.Words > 0 {
		return true
	}
	for k, in := range pass.Kernel.Inputs {
		if in.Kind != fuse.Load || in.From != binding {
			continue
		}
		a := pass.Inputs[k]
		stands := in.Row == fuse.Still && pass.Rows > 1 || in.Col == fuse.Still && pass.Cols > 1
		units := max(a.Row*pass.Rows+a.Col*pass.Cols+a.Depth*pass.Depth, 1)
		isMost := 2*wordsFor(units*pass.Kernel.Units[binding]) >= r.stores[read.Buffer].words
		if isMost && (stands || r.frame.repeating > 0 || r.plan.Buffers[read.Buffer].Readers > 1) {
			return true
		}
	}
	return false
}

func (r *kernelRunner) placeRead(buffer, binding int) error {
	s := r.stores[buffer]
	if s.buffer != nil {
		return nil
	}
	if err := r.frame.awaitHost(s); err != nil {
		return err
	}
	if s.host == nil && (s.made == nil || r.session.limits.Shared) || !r.session.limits.Shared && !r.isReread(binding) {
		return nil
	}
	if s.made != nil && !r.session.limits.Shared {
		return r.frame.placeMade(s)
	}
	whole, err := r.session.queue.Borrow(s.host)
	if err == nil {
		s.buffer, s.room = whole, s.words
	}
	return r.session.optional(err)
}

// placeMade makes all words of an input once, and uploads them if there is room.
func (f *frame) placeMade(s *store) error {
	err := f.mirror(s)
	if f.session.mayRetry(err) {
		return nil
	}
	return err
}

// mirror gives a store that is on the host a buffer with the same words.
func (f *frame) mirror(s *store) error {
	whole := f.newStore(0)
	defer f.drop(whole)
	err := f.placeCopy(whole, s)
	if err == nil {
		s.buffer, s.room, whole.buffer = whole.buffer, s.words, nil
	}
	return err
}

func (r *kernelRunner) placeWrite(buffer int) (err error) {
	s, session := r.stores[buffer], r.session
	alloc := func() error {
		whole, err := session.queue.Alloc(s.words)
		if err == nil {
			s.buffer, s.room = whole, s.words
		}
		return session.retriable(err)
	}
	if old := s.overwrites; old != nil && old.isOnHost { // an earlier pass has needed its room
		s.overwrites = nil
	} else if old != nil {
		old.isPinned = true
	}
	switch {
	case s.buffer != nil || s.isOnHost || s.overwrites != nil: // an earlier pass has written a part
		return nil
	case s.isPinned:
		return r.frame.insist(s.words, alloc)
	case s.host != nil && session.limits.Shared:
		s.isOnHost = true
		s.buffer, err = session.queue.Borrow(s.host)
		return session.fatal(err)
	case s.host != nil && r.plan.Buffers[buffer].Readers == 0:
		s.isOnHost = true
		return nil
	}
	if err := alloc(); !lacksMemory(err) {
		return err
	}
	s.isOnHost = true
	if s.host == nil {
		return s.lendHost()
	}
	return nil
}

// evictScattered makes the host gather what even the smallest window finds spread over more than a binding.
func (r *kernelRunner) evictScattered() error {
	pass := &r.pass
	r.measureReads(&box{
		rows:  {len: min(max(pass.RowLeaf, 1), pass.Rows)},
		cols:  {len: min(pass.Leaf, pass.Cols)},
		depth: {len: max(pass.DepthLeaf, 1)},
	})
	for k, reach := range r.reads {
		s := r.stores[pass.Reads[k].Buffer]
		switch {
		case reach.length(reach.span) <= r.session.limits.ViewWords || s.buffer == nil:
		case pass.Reads[k].Words > 0:
			return r.tooLarge(reach.length(reach.span))
		default:
			if err := r.frame.evict(s); err != nil {
				return err
			}
		}
	}
	return nil
}
