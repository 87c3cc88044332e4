package exec

import (
	"fmt"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/internal/scratch"
)

// store is an array of words, wherever it lies at present. Windows bind it in place if it
// is on the backend. Otherwise each stages its part, from or to the host.
//
// The words lie on the backend alone, on the host alone (isOnHost and no buffer), or on both. Only a
// store that is on the host can be an input, and only an input or a kept result can be lent. A pinned one is
// not moved to make room. Until a pass has written a store it is nowhere, though it may have host memory.
type store struct {
	words int
	// users counts the registers and plans that name it.
	users int

	// On the backend, the words lie in buffer from start on. It has room for that many in all.
	buffer      backend.Buffer
	start, room int

	// On the host they lie in host, or else are read from made or kept. Made is beside host if that ends within a word.
	host  []uint32
	block *scratch.Block // behind host
	made  wordReader
	kept  *memory

	// isOnHost says that the host has the words, or will have them. The buffer can then be dropped.
	isOnHost bool
	// arrival is the count of the session's waits from which fetches into host have landed.
	arrival int
	// isLent says that the buffer belongs to kept.
	isLent bool
	// isPinned says that it must stay on the backend.
	isPinned bool
	// output is one more than the number of the output whose memory host is, or 0.
	output int
	// overwrites, if not nil, is the store to which windows copy what they write.
	overwrites *store
}

func (f *frame) newStore(words int) (s *store) {
	if last := len(f.spare) - 1; last >= 0 {
		s, f.spare = f.spare[last], f.spare[:last]
	} else {
		s = new(store)
	}
	s.words, s.users = words, 1
	return s
}

// drop ends one use of s, which may be nil.
func (f *frame) drop(s *store) {
	if s != nil {
		if s.users--; s.users == 0 {
			f.discard(s)
		}
	}
}

func (f *frame) discard(s *store) {
	f.freeBuffer(s)
	if s.kept != nil {
		s.kept.release()
	}
	if s.block != nil && s.arrival <= f.session.waits { // otherwise a fetch is still aimed at it
		s.block.Release()
	}
	*s = store{}
	const worthKeeping = 64
	if len(f.spare) < worthKeeping {
		f.spare = append(f.spare, s)
	}
}

// use returns one of the store in a register, which can be empty.
func (f *frame) use(register int) *store {
	s := f.registers[register]
	if s == nil {
		return f.newStore(0)
	}
	s.users++
	return s
}

// assign hands a use of s to a register.
func (f *frame) assign(register int, s *store) {
	old := f.registers[register]
	f.registers[register] = s
	f.drop(old)
}

// unload takes s off the backend.
func (f *frame) unload(s *store) {
	f.freeBuffer(s)
	s.buffer, s.start, s.room, s.isLent = nil, 0, 0, false
}

func (f *frame) freeBuffer(s *store) {
	if s.buffer != nil && !s.isLent {
		f.session.free(s.buffer)
	}
}

// toUpload returns some words that lie in host memory as they are to be copied, or else nil.
func (s *store) toUpload(start, words int) []uint32 {
	if s.host == nil || s.made != nil && start+words == s.words {
		return nil
	}
	return s.host[start:][:words]
}

// view returns some words of a store that is on the backend.
func (s *store) view(start, words int) backend.View {
	return backend.View{Buffer: s.buffer, Offset: s.start + start, Len: words}
}

// checkHost refuses words that the host cannot hold. Go ends the process when it cannot allocate.
func checkHost(words int) error { return lackOfHost(scratch.Check(words)) }

func lackOfHost(err error) error {
	if err != nil {
		return fmt.Errorf("%w: %w", backend.ErrMemory, err)
	}
	return nil
}

// lendHost gives s memory on the host, with any contents.
func (s *store) lendHost() (err error) {
	if s.block, err = scratch.TryGet(s.words); err != nil {
		return lackOfHost(err)
	}
	s.host = s.block.Words
	return nil
}
