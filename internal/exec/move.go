package exec

import (
	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/internal/crew"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/internal/scratch"
)

// Moving the words of stores, between the host and the backend and within each.

// awaitHost returns once what has been fetched into s is there.
func (f *frame) awaitHost(s *store) error {
	if s.arrival > f.session.waits {
		return f.session.wait()
	}
	return nil
}

// fetch copies a view into dst, which is host memory of s.
func (f *frame) fetch(s *store, dst []uint32, from backend.View) error {
	if !f.session.limits.Shared {
		s.arrival = f.session.waits + 1
	}
	return f.session.fatal(f.session.queue.Fetch(dst, from))
}

// readHost copies words from a store that is on the host.
func (f *frame) readHost(dst []uint32, from *store, start int) error {
	switch {
	case from.made != nil:
		return from.made.Read(dst, start)
	case from.kept != nil:
		return from.kept.fetch(f.ctx, dst, start)
	}
	if err := f.awaitHost(from); err != nil {
		return err
	}
	crew.Copy(dst, from.host[start:][:len(dst)], f.session.copiers())
	return nil
}

// readBytes is readHost for a range that need not be one of words.
func (f *frame) readBytes(dst []byte, from *store, start int) error {
	if (start|len(dst))%4 == 0 && isAligned(dst) {
		return f.readHost(asWords(dst), from, start/4)
	}
	if from.host != nil {
		copy(dst, graph.Recast[byte](from.host)[start:])
		return nil
	}
	block := scratch.Get(wordsFor(start%4 + len(dst)))
	defer block.Release()
	err := f.readHost(block.Words, from, start/4)
	copy(dst, graph.Recast[byte](block.Words)[start%4:])
	return err
}

// movedWords is how many are moved between two looks at the context.
const movedWords = 1 << 23

// copyToHost copies all of from into dst, which is host memory of s.
func (f *frame) copyToHost(s *store, dst []uint32, from *store) (err error) {
	for done := 0; done < from.words && err == nil; done += movedWords {
		part := dst[done:min(done+movedWords, from.words)]
		switch err = f.ctx.Err(); {
		case err != nil:
		case from.buffer != nil && from.made == nil:
			err = f.fetch(s, part, from.view(done, len(part)))
		default:
			err = f.readHost(part, from, done)
		}
	}
	return err
}

// copyToBackend copies all of from to the buffer of s, at the given word.
func (f *frame) copyToBackend(s *store, at int, from *store) error {
	if from.buffer != nil && (from.made == nil || !f.session.limits.Shared) {
		return f.session.fatal(f.session.queue.Copy(s.view(at, from.words), from.view(0, from.words)))
	}
	for done, step := 0, f.session.limits.StagedWords; done < from.words; {
		words := min(step, from.words-done)
		switch err := f.upload(s.view(at+done, words), from, done); {
		case err == nil:
			done += words
		case lacksMemory(err) && words > 1:
			step = words / 2
		default:
			return err
		}
	}
	return nil
}

func (f *frame) upload(to backend.View, from *store, start int) error {
	if err := f.ctx.Err(); err != nil {
		return err
	}
	if err := f.awaitHost(from); err != nil {
		return err
	}
	host := from.toUpload(start, to.Len)
	if host == nil {
		block := scratch.Get(to.Len)
		defer block.Release()
		if err := f.readHost(block.Words, from, start); err != nil {
			return err
		}
		host = block.Words
	}
	queue := f.session.queue
	staged, err := queue.Borrow(host)
	if err != nil {
		return f.session.retriable(err)
	}
	defer queue.Free(staged)
	return f.session.fatal(queue.Copy(to, backend.View{Buffer: staged, Len: to.Len}))
}

// relocate moves a store that is empty or on the backend to a new buffer. Its error can be a lack of memory.
func (f *frame) relocate(s *store, room int) error {
	buffer, err := f.session.queue.Alloc(room)
	if err != nil {
		return f.session.retriable(err)
	}
	if s.words > 0 {
		err = f.session.queue.Copy(backend.View{Buffer: buffer, Len: s.words}, s.view(0, s.words))
	}
	f.unload(s)
	s.buffer, s.room = buffer, room
	return f.session.fatal(err)
}

// reserve makes room on the backend for more words at the end of s, which never grows past most.
func (f *frame) reserve(s *store, more, most int) error {
	if s.start+s.words+more <= s.room {
		return nil
	}
	return f.relocate(s, min(s.words+max(more, s.words), most))
}

// reserveHost makes room on the host for more words at the end of s.
func (f *frame) reserveHost(s *store, more int) error {
	f.unload(s)
	if cap(s.host)-s.words >= more {
		return nil
	}
	if err := f.awaitHost(s); err != nil {
		return err
	}
	room := s.words + max(more, s.words)
	if checkHost(room) != nil {
		room = s.words + max(more, s.words/8)
	}
	if err := checkHost(room); err != nil {
		return err
	}
	s.host, s.block = append(make([]uint32, 0, room), s.host...), nil
	return nil
}

// extend adds n words that have been written past the end of s.
func (s *store) extend(n int) {
	s.words += n
	if s.isOnHost {
		s.host = s.host[:s.words]
	}
}

// appendTo copies from to the end of s. If the backend has no room for that, s goes on on the host.
func (f *frame) appendTo(s, from *store) error {
	if !s.isOnHost {
		err := f.reserve(s, from.words, s.words+max(from.words, s.words))
		if err == nil {
			err = f.copyToBackend(s, s.words, from)
		}
		if err == nil {
			s.extend(from.words)
		}
		if !f.session.mayRetry(err) {
			return err
		}
		if err := f.evict(s); err != nil {
			return err
		}
	}
	if err := f.reserveHost(s, from.words); err != nil {
		return err
	}
	s.extend(from.words)
	return f.copyToHost(s, s.host[s.words-from.words:], from)
}

// dropFirst takes n words from the start of s.
func (s *store) dropFirst(n int) {
	s.words -= n
	if s.buffer != nil {
		s.start += n
	}
	if s.isOnHost {
		s.host = s.host[n:]
	}
}
