package gpu

import (
	"runtime"

	"github.com/millrace-go/millrace/internal/crew"
)

// Data crosses in staging buffers. The host fills or empties one while the GPU copies another.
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

// access hands the contents of a buffer to use, without the lock, and then gives it to the device.
func (q *queue) access(b *buffer, use func(contents []uint32)) error {
	var contents []uint32
	err := q.device.locked(func() (err error) {
		contents, err = b.Contents()
		return err
	})
	if err != nil {
		return err
	}
	use(contents)
	return q.device.locked(b.ToDevice)
}

// copyOnThreads is copy on several threads, since one cannot keep up with the bus.
func copyOnThreads(dst, src []uint32) {
	const mostThreads = 16
	crew.Copy(dst, src, min(mostThreads, runtime.GOMAXPROCS(0)))
}
