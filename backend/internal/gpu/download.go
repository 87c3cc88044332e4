package gpu

import (
	"slices"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
)

// download is a buffer that fetches are copied to, one after another.
type download struct {
	*buffer
	targets     [][]uint32
	used        int
	isSubmitted bool
}

// AllocToFetch lets kernels write a few small results straight to host memory. A copy takes as long as a small kernel.
func (q *queue) AllocToFetch(words int) (backend.Buffer, error) {
	const mostWords, mostBuffers = 1024, 8
	if !q.granted.WritesToHost || words > mostWords || len(q.downloads)+len(q.unfetched) >= mostBuffers {
		return q.Alloc(words)
	}
	b, err := q.getUnfetched(classOf(driver.Download, words))
	if err != nil {
		return nil, err
	}
	return b, nil
}

func (q *queue) getUnfetched(c class) (*buffer, error) {
	b, err := q.getDownload(c)
	if err == nil {
		q.unfetched = append(q.unfetched, b)
	}
	return b, err
}

// takeUnfetched reports whether b was in that list.
func (q *queue) takeUnfetched(b *buffer) bool {
	at := slices.Index(q.unfetched, b)
	if at >= 0 {
		q.unfetched = slices.Delete(q.unfetched, at, at+1)
	}
	return at >= 0
}

func (q *queue) Fetch(dst []uint32, src backend.View) error {
	if b := src.Buffer.(*buffer); q.takeUnfetched(b) {
		q.downloads = append(q.downloads, &download{buffer: b, targets: [][]uint32{dst}, used: len(dst)})
		return nil
	}
	for part := range slices.Chunk(dst, stagingWords) {
		d, err := q.roomFor(len(part))
		if err != nil {
			return err
		}
		q.recordCopy(driver.Range{Buffer: d.Buffer, Offset: d.used, Words: len(part)}, rangeOf(src))
		d.targets, d.used = append(d.targets, part), d.used+len(part)
		src.Offset += len(part)
	}
	return nil
}

func (q *queue) roomFor(words int) (*download, error) {
	if n := len(q.downloads); n > 0 {
		if last := q.downloads[n-1]; !last.isSubmitted && last.used+words <= last.words {
			return last, nil
		}
	}
	for len(q.downloads) >= ringSize {
		if err := q.flush(); err != nil {
			return nil, err
		}
		if err := q.land(); err != nil {
			return nil, err
		}
	}
	b, err := q.getDownload(classOf(driver.Download, words))
	if err != nil {
		return nil, err
	}
	q.downloads = append(q.downloads, &download{buffer: b})
	return q.downloads[len(q.downloads)-1], nil
}

func (q *queue) getDownload(c class) (*buffer, error) {
	b, err := q.getOf(c, c.words)
	if err != nil {
		return nil, err
	}
	return b, q.device.locked(func() (err error) {
		if err = b.ToDevice(); err != nil { // a run that was cancelled leaves it with the host
			q.device.destroy(b)
		}
		return err
	})
}

// claimDownloads is called when nothing is left to submit. The lock is held.
func (q *queue) claimDownloads() error {
	for _, d := range q.downloads {
		if !d.isSubmitted {
			d.isSubmitted = true
			q.device.stats.BytesDownloaded += 4 * int64(d.used)
			if err := d.ToHost(d.used); err != nil {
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
	err := q.access(d.buffer, func(contents []uint32) {
		d.isClear = d.class == flagsClass && slices.Max(contents) == 0
		for _, target := range d.targets {
			copyOnThreads(target, contents[:len(target)])
			contents = contents[len(target):]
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
