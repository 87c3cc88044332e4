package wgpu

import (
	"runtime"
	"slices"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/wgpu/internal/native"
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
}

// download is a buffer that fetches are copied to, one after another.
type download struct {
	*buffer
	targets     [][]uint32
	used        int
	isSubmitted bool
}

func (q *queue) Borrow(host []uint32) (backend.Buffer, error) {
	b, err := q.get(native.Storage, len(host))
	if err != nil {
		return nil, err
	}
	for done := 0; done < len(host); done += stagingWords {
		part := host[done:min(done+stagingWords, len(host))]
		if err := q.upload(native.Range{Buffer: b.Buffer, Offset: done, Words: len(part)}, part); err != nil {
			q.Free(b)
			return nil, err
		}
	}
	return b, nil
}

func (q *queue) upload(to native.Range, host []uint32) error {
	d, c := q.device, classOf(native.Upload, len(host))
	if c.words >= maxFreedWords { // the GPU has work while this is filled, and no run waits with a buffer in hand
		if err := q.flush(); err != nil {
			return err
		}
		err := q.await(func() bool {
			return d.counts[c] < ringSize || slices.ContainsFunc(d.idle[c], func(b *buffer) bool { return !b.IsBusy() })
		})
		if err != nil {
			return err
		}
	}
	staging, err := q.get(native.Upload, len(host))
	if err != nil {
		return err
	}
	q.uploads = append(q.uploads, staging)
	if err := q.access(staging, func(mapped []uint32) { copyOnThreads(mapped, host) }); err != nil {
		return err
	}
	q.commands = append(q.commands, command{from: native.Range{Buffer: staging.Buffer}, to: to})
	return d.locked(func() error {
		d.stats.BytesUploaded += 4 * int64(len(host))
		return nil
	})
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

// releaseUploads maps the buffers anew for their next user. The lock is held.
func (q *queue) releaseUploads() {
	for _, b := range q.uploads {
		if b.IsMapped() || b.Map(b.Words) != nil { // it has failed on the way
			q.device.destroy(b)
		} else {
			q.device.put(b)
		}
	}
	q.uploads = q.uploads[:0]
}

func (q *queue) Fetch(dst []uint32, src backend.View) error {
	for part := range slices.Chunk(dst, stagingWords) {
		d, err := q.roomFor(len(part))
		if err != nil {
			return err
		}
		q.commands = append(q.commands, command{from: rangeOf(src), to: native.Range{Buffer: d.Buffer, Offset: d.used, Words: len(part)}})
		d.targets, d.used = append(d.targets, part), d.used+len(part)
		src.Offset += len(part)
	}
	return nil
}

func (q *queue) roomFor(words int) (*download, error) {
	if n := len(q.downloads); n > 0 && !q.downloads[n-1].isSubmitted && q.downloads[n-1].used+words <= q.downloads[n-1].Words {
		return q.downloads[n-1], nil
	}
	if len(q.downloads) >= ringSize {
		if err := q.flush(); err != nil {
			return nil, err
		}
		if err := q.land(); err != nil {
			return nil, err
		}
	}
	b, err := q.get(native.Download, words)
	if err != nil {
		return nil, err
	}
	q.downloads = append(q.downloads, &download{buffer: b})
	if b.IsMapped() { // by a run that was cancelled
		err = q.device.locked(b.Unmap)
	}
	return q.downloads[len(q.downloads)-1], err
}

// mapDownloads follows a submission. The lock is held.
func (q *queue) mapDownloads() error {
	for _, d := range q.downloads {
		if !d.isSubmitted {
			d.isSubmitted = true
			q.device.stats.BytesDownloaded += 4 * int64(d.used)
			if err := d.Map(d.used); err != nil {
				return err
			}
		}
	}
	return nil
}

// land waits for the oldest download, which has been submitted, and copies it out.
func (q *queue) land() error {
	d := q.downloads[0]
	if err := q.await(func() bool { return !d.IsBusy() }); err != nil {
		return err
	}
	err := q.access(d.buffer, func(mapped []uint32) {
		for _, target := range d.targets {
			copyOnThreads(target, mapped[:len(target)])
			mapped = mapped[len(target):]
		}
	})
	q.downloads = q.downloads[1:]
	q.device.mu.Lock()
	defer q.device.mu.Unlock()
	if err != nil {
		q.device.destroy(d.buffer)
	} else {
		q.device.put(d.buffer)
	}
	return err
}

// copyOnThreads is copy on several threads, since one cannot keep up with the bus.
func copyOnThreads(dst, src []uint32) {
	const mostThreads = 16
	crew.Copy(dst, src, min(mostThreads, runtime.GOMAXPROCS(0)))
}
