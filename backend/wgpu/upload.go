package wgpu

import (
	"slices"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/wgpu/internal/native"
)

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
	q.recordCopy(to, native.Range{Buffer: staging.Buffer})
	return d.locked(func() error {
		d.stats.BytesUploaded += 4 * int64(len(host))
		return nil
	})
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
