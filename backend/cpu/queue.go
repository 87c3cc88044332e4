package cpu

import (
	"fmt"
	"sync"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/crew"
	"github.com/millrace-go/millrace/internal/scratch"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// queue does everything at once.
type queue struct {
	job    job
	recent recentKernels
	spare  []*buffer
}

var queues = sync.Pool{New: func() any { return new(queue) }}

type buffer struct {
	words []uint32
	block *scratch.Block // nil if words are borrowed
	owner *Backend
}

func (b *buffer) Release() {
	if b.block != nil {
		b.owner.held.Add(-4 * int64(len(b.words)))
		b.block.Release()
		b.block, b.owner = nil, nil
	}
	b.words = nil
}

func wordsOf(v backend.View) []uint32 { return v.Buffer.(*buffer).words[v.Offset:][:v.Len] }

func bytesOf(v backend.View) []byte { return tile.As[byte](wordsOf(v)) }

func (q *queue) newBuffer(words []uint32) (b *buffer) {
	if last := len(q.spare) - 1; last >= 0 {
		b, q.spare = q.spare[last], q.spare[:last]
	} else {
		b = new(buffer)
	}
	b.words = words
	return b
}

// borrow returns scratch memory of a size that grows with the data, or ErrMemory.
func borrow(words int) (*scratch.Block, error) {
	block, err := scratch.TryGet(words)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", backend.ErrMemory, err)
	}
	return block, nil
}

func (q *queue) Alloc(words int) (backend.Buffer, error) {
	block, err := borrow(words)
	if err != nil {
		return nil, err
	}
	held := q.job.backend.held.Add(4 * int64(words))
	for peak := &q.job.backend.peak; held > peak.Load(); {
		peak.CompareAndSwap(peak.Load(), held)
	}
	b := q.newBuffer(block.Words)
	b.block, b.owner = block, q.job.backend
	return b, nil
}

func (q *queue) AllocToFetch(words int) (backend.Buffer, error) { return q.Alloc(words) }

func (q *queue) Borrow(host []uint32) (backend.Buffer, error) { return q.newBuffer(host), nil }

func (q *queue) Free(freed backend.Buffer) {
	const worthKeeping = 16
	b := freed.(*buffer)
	b.Release()
	if len(q.spare) < worthKeeping {
		q.spare = append(q.spare, b)
	}
}

func (q *queue) Copy(dst, src backend.View) error { return q.Fetch(wordsOf(dst), src) }

func (q *queue) Fetch(dst []uint32, src backend.View) error {
	const wordsPerCopy = 1 << 23 // few enough that a cancel does not wait long
	words := wordsOf(src)
	for ; len(words) > wordsPerCopy; dst, words = dst[wordsPerCopy:], words[wordsPerCopy:] {
		crew.Copy(dst, words[:wordsPerCopy], q.job.backend.Workers())
		if err := q.job.ctx.Err(); err != nil {
			return err
		}
	}
	crew.Copy(dst, words, q.job.backend.Workers())
	return nil
}

func (q *queue) Run(k *fuse.Kernel, w *backend.Window) error {
	j := &q.job
	if j.faults.Load() == 0 {
		j.backend.run.Add(1)
		found := q.recent.find(k, j)
		if err := j.run(found.compiled, found.worker, w); err != nil {
			return err
		}
	}
	return j.ctx.Err()
}

func (q *queue) Wait() (ir.Fault, error) { return q.takeFaults(), q.job.ctx.Err() }

func (q *queue) takeFaults() ir.Fault {
	if q.job.faults.Load() == 0 { // far cheaper than a swap
		return 0
	}
	return ir.Fault(q.job.faults.Swap(0))
}

func (q *queue) End() {
	q.takeFaults()
	q.job.backend, q.job.ctx = nil, nil
	queues.Put(q)
}
