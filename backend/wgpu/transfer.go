package wgpu

import (
	"runtime"

	"github.com/millrace-go/millrace/internal/crew"
)

// Data crosses in mapped buffers. The host fills or empties one while the GPU copies another.
const (
	stagingWords = 1 << 23
	// ringSize is how many large buffers the device has for uploads, and each run for downloads.
	ringSize = 3
)

type transfers struct {
	uploads   []*buffer // that recorded commands read
	downloads []*download
	unfetched []*buffer // from AllocToFetch, in host memory
}

// access hands the contents of a mapped buffer to use, without the lock, and then unmaps it.
func (q *queue) access(b *buffer, use func(mapped []uint32)) error {
	var mapped []uint32
	err := q.device.locked(func() (err error) {
		mapped, err = b.Contents()
		return err
	})
	if err != nil {
		return err
	}
	use(mapped)
	return q.device.locked(b.Unmap)
}

// copyOnThreads is copy on several threads, since one cannot keep up with the bus.
func copyOnThreads(dst, src []uint32) {
	const mostThreads = 16
	crew.Copy(dst, src, min(mostThreads, runtime.GOMAXPROCS(0)))
}
