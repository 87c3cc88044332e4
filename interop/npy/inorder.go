package npy

import (
	"cmp"
	"errors"
	"io"
	"iter"
	"runtime"
	"sync"

	"github.com/millrace-go/millrace/interop/internal/bridge"
)

const (
	// chunkBytes fit a core's own cache, from which they are copied once more.
	chunkBytes = 1 << 18
	// sharedChunkBytes are worth several threads, both here and where a run copies them.
	sharedChunkBytes = 1 << 22
	// leastSharedBytes repay the fresh memory of such a chunk.
	leastSharedBytes = 8 * sharedChunkBytes
	mostReaders      = 8
)

// inOrder gives the elements as they lie in the file.
func inOrder[T any](c *contents, h *header) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		from, bytes := c.Reader, chunkBytes
		readers := min(runtime.GOMAXPROCS(0), mostReaders)
		if c.random != nil && readers > 1 && h.count*int64(h.dtype.bytes) >= leastSharedBytes {
			from, bytes = &sharedReader{c.random, h.offset, readers}, sharedChunkBytes
		}
		buffer := make([]T, min(h.count, int64(bytes/h.dtype.bytes)))
		for left := h.count; left > 0; left -= int64(len(buffer)) {
			buffer = buffer[:min(left, int64(len(buffer)))]
			if _, err := io.ReadFull(from, bridge.Recast[byte](buffer)); !yield(buffer, cutShort(err)) {
				return
			}
		}
		// An archive compares its checksum at the end.
		if _, err := c.Read(make([]byte, 1)); err != nil && !errors.Is(err, io.EOF) {
			yield(nil, err)
		}
	}
}

// sharedReader shares each read among goroutines, since one core cannot copy as fast as the system's cache gives.
type sharedReader struct {
	file    io.ReaderAt
	offset  int64
	readers int
}

// Read fills all of p, or fails.
func (r *sharedReader) Read(p []byte) (int, error) {
	errs := make([]error, r.readers)
	readPart := func(k int) {
		from, to := len(p)*k/r.readers, len(p)*(k+1)/r.readers
		_, errs[k] = r.file.ReadAt(p[from:to], r.offset+int64(from))
	}
	var others sync.WaitGroup
	for k := 1; k < r.readers; k++ {
		others.Go(func() { readPart(k) })
	}
	readPart(0)
	others.Wait()
	if err := cmp.Or(errs...); err != nil {
		return 0, err
	}
	r.offset += int64(len(p))
	return len(p), nil
}
