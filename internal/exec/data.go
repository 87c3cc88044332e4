package exec

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/millrace-go/millrace/backend"
)

// The data of a source is a Slice, a *Filler or a *Held.

// Slice stands for words in host memory. Two are equal if they are the same memory.
type Slice struct {
	first *uint32
	len   int
}

// SliceOf borrows words.
func SliceOf(words []uint32) Slice { return Slice{unsafe.SliceData(words), len(words)} }

// Words returns the memory.
func (s Slice) Words() []uint32 { return unsafe.Slice(s.first, s.len) }

// Filler makes words on demand, a window at a time.
type Filler struct {
	// Fill writes the words from start on.
	Fill func(dst []uint32, start int) error
	// From is the memory that Fill reads.
	From []byte
}

// Held is a handle on data that a backend keeps between runs. It is safe for concurrent use.
type Held struct {
	*memory
	cleanup runtime.Cleanup

	gate backend.Gate
	free sync.Once
}

// memory is released when its last handle is closed or collected.
type memory struct {
	buffer  backend.Buffer
	owner   backend.Backend
	handles atomic.Int64

	// A small result that a chooser keeps in host memory is mirrored on its GPU, once a run needs it there.
	mirrored  bool
	mirroring sync.Mutex
	mirror    backend.Buffer
}

func (m *memory) handle() *Held {
	m.handles.Add(1)
	h := &Held{memory: m}
	// Releasing may wait for the device, which a cleanup must not.
	h.cleanup = runtime.AddCleanup(h, func(m *memory) { go m.drop() }, m)
	return h
}

func (m *memory) drop() {
	if m.handles.Add(-1) == 0 {
		m.buffer.Release()
		if m.mirror != nil {
			m.mirror.Release()
		}
	}
}

// HoldNothing returns a handle on no elements. It can be closed like any other.
func HoldNothing() *Held { return &Held{} }

// Share returns another handle on the data of h, which a session holds.
func (h *Held) Share() *Held { return h.handle() }

func (h *Held) acquire() error {
	if !h.gate.Enter() {
		return fmt.Errorf("kept data is %w", backend.ErrClosed)
	}
	return nil
}

func (h *Held) release() { h.gate.Leave() }

// Close waits for the runs that hold h, and frees it. It can be called twice.
func (h *Held) Close() {
	if h == nil {
		return
	}
	h.gate.Close()
	if h.memory != nil {
		h.free.Do(func() {
			h.cleanup.Stop()
			h.drop()
		})
	}
}

// maxMirrored is the most words that are kept both in host memory and on a GPU. In that range
// a light body is faster on the one and a heavy body on the other.
const maxMirrored = 1 << 23

// mirrorOn returns the copy of h, which has the given size, on the backend of r. It is nil if there is no room.
func (h *Held) mirrorOn(r *run, words int) (backend.Buffer, error) {
	h.mirroring.Lock()
	defer h.mirroring.Unlock()
	if h.mirror != nil {
		return h.mirror, nil
	}
	host := make([]uint32, words)
	if err := h.fetch(r.ctx, host, 0); err != nil {
		return nil, err
	}
	uploaded, err := r.queue.Borrow(host)
	if err != nil {
		return nil, r.unlessFull(err)
	}
	if err := r.wait(); err != nil {
		r.queue.Free(uploaded)
		return nil, err
	}
	h.mirror = uploaded
	return uploaded, nil
}

// fetch copies words out of h, for a run on another backend.
func (h *Held) fetch(ctx context.Context, dst []uint32, start int) error {
	q, err := h.owner.Begin(ctx)
	if err != nil {
		return err
	}
	defer q.End()
	if err := q.Fetch(dst, backend.View{Buffer: h.buffer, Offset: start, Len: len(dst)}); err != nil {
		return err
	}
	_, err = q.Wait()
	return err
}
