package gpu

import (
	"errors"
	"slices"
	"time"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
)

func (q *queue) Borrow(host []uint32) (backend.Buffer, error) {
	if 4*len(host) <= q.granted.DirectBytes && !q.prefersStaging(len(host)) {
		if b, err := q.borrowDirectly(host); !errors.Is(err, backend.ErrMemory) { // other memory may be left
			return b, err
		}
	}
	b, err := q.get(driver.Storage, len(host))
	if err != nil {
		return nil, err
	}
	for done := 0; done < len(host); done += stagingWords {
		part := host[done:min(done+stagingWords, len(host))]
		if err := q.upload(driver.Range{Buffer: b.Buffer, Offset: done, Words: len(part)}, part); err != nil {
			q.Free(b)
			return nil, err
		}
	}
	return b, nil
}

func (q *queue) prefersStaging(words int) bool {
	q.device.mu.Lock()
	defer q.device.mu.Unlock()
	return q.device.routes.prefersStaging(words)
}

// borrowDirectly needs no staging, and no copy by the GPU.
func (q *queue) borrowDirectly(host []uint32) (backend.Buffer, error) {
	if len(host) >= maxFreedWords { // the GPU has work while this is filled, and the host is never far ahead
		if err := q.flush(); err != nil {
			return nil, err
		}
		if err := q.awaitSubmission(q.previous); err != nil {
			return nil, err
		}
	}
	b, err := q.get(driver.Direct, len(host))
	if err != nil {
		return nil, err
	}
	if err := q.fill(b, host, &q.device.routes.direct); err != nil {
		q.Free(b)
		return nil, err
	}
	return b, nil
}

func (q *queue) fill(b *buffer, host []uint32, route *fills) error {
	start := time.Now()
	if err := q.access(b, func(contents []uint32) { copyOnThreads(contents, host) }); err != nil {
		return err
	}
	q.device.mu.Lock()
	defer q.device.mu.Unlock()
	route.observe(len(host), time.Since(start))
	q.device.stats.BytesUploaded += 4 * int64(len(host))
	return nil
}

func (q *queue) upload(to driver.Range, host []uint32) error {
	d, c := q.device, classOf(driver.Upload, len(host))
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
	staging, err := q.get(driver.Upload, len(host))
	if err != nil {
		return err
	}
	q.uploads = append(q.uploads, staging)
	if err := q.fill(staging, host, &d.routes.staged); err != nil {
		return err
	}
	q.recordCopy(to, driver.Range{Buffer: staging.Buffer})
	return nil
}

// releaseUploads asks for the buffers back, for their next user. The lock is held.
func (q *queue) releaseUploads() {
	for _, b := range q.uploads {
		if b.ToHost(b.words) != nil { // it has failed on the way
			q.device.destroy(b)
		} else {
			q.device.put(b)
		}
	}
	q.uploads = q.uploads[:0]
}
