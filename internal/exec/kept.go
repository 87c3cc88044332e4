package exec

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/millrace-go/millrace/backend"
)

// Kept is a handle on data that a backend keeps between runs. It is safe for concurrent use.
type Kept struct {
	memory   *memory
	isClosed atomic.Bool
	cleanup  runtime.Cleanup
}

// memory is released when the last handle on it is closed or collected, and no run uses it.
type memory struct {
	buffer backend.Buffer // nil if there are no elements
	owner  backend.Backend
	users  atomic.Int64

	// A small result that a chooser keeps in host memory is mirrored on its GPU, once a run needs it there.
	isMirrored bool
	mirroring  sync.Mutex
	mirror     backend.Buffer
}

// maxMirrored is the most words that are kept both in host memory and on a GPU. In that range
// a light body is faster on the one and a heavy body on the other.
const maxMirrored = 1 << 23

// newHandle is for memory that is new, or that the caller uses.
func (m *memory) newHandle() *Kept {
	m.users.Add(1)
	k := &Kept{memory: m}
	// Releasing may wait for the device, which a cleanup must not.
	k.cleanup = runtime.AddCleanup(k, func(m *memory) { go m.release() }, m)
	return k
}

// use returns the memory, which the caller must release.
func (k *Kept) use() (*memory, error) {
	defer runtime.KeepAlive(k)
	for users := k.memory.users.Load(); users > 0 && !k.isClosed.Load(); users = k.memory.users.Load() {
		if k.memory.users.CompareAndSwap(users, users+1) {
			return k.memory, nil
		}
	}
	return nil, fmt.Errorf("kept data is %w", backend.ErrClosed)
}

func (m *memory) release() {
	if m.users.Add(-1) > 0 {
		return
	}
	for _, buffer := range []backend.Buffer{m.buffer, m.mirror} {
		if buffer != nil {
			buffer.Release()
		}
	}
}

// Close frees the data, as soon as no run uses it. It can be called twice, and from within such a run.
func (k *Kept) Close() {
	if k != nil && !k.isClosed.Swap(true) {
		k.cleanup.Stop()
		k.memory.release()
	}
}

// mirrorOn returns the copy of m, which has the given size, on the backend of s. It is nil if there is no room.
func (m *memory) mirrorOn(s *session, words int) (backend.Buffer, error) {
	m.mirroring.Lock()
	defer m.mirroring.Unlock()
	if m.mirror != nil {
		return m.mirror, nil
	}
	host := make([]uint32, words)
	if err := m.fetch(s.ctx, host, 0); err != nil {
		return nil, err
	}
	uploaded, err := s.queue.Borrow(host)
	if err != nil {
		return nil, s.optional(err)
	}
	if err := s.wait(); err != nil {
		s.queue.Free(uploaded)
		return nil, err
	}
	m.mirror = uploaded
	return uploaded, nil
}

// fetch copies words out of m, in a queue of its own.
func (m *memory) fetch(ctx context.Context, dst []uint32, start int) error {
	q, err := m.owner.Begin(ctx)
	if err != nil {
		return err
	}
	defer q.End()
	if err := q.Fetch(dst, backend.View{Buffer: m.buffer, Offset: start, Len: len(dst)}); err != nil {
		return err
	}
	_, err = q.Wait()
	return err
}
