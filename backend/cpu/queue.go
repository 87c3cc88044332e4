package cpu

import (
	"fmt"
	"sync"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/crew"
	"github.com/millrace-go/millrace/internal/scratch"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// queue does everything at once.
type queue struct {
	backend *Backend
	job     job
	spare   []*buffer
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
	}
	*b = buffer{}
}

func wordsOf(v backend.View) []uint32 { return v.Buffer.(*buffer).words[v.Offset:][:v.Len] }

func (q *queue) newBuffer(words []uint32, block *scratch.Block) (b *buffer) {
	if last := len(q.spare) - 1; last >= 0 {
		b, q.spare = q.spare[last], q.spare[:last]
	} else {
		b = new(buffer)
	}
	*b = buffer{words, block, q.backend}
	return b
}

func (q *queue) Alloc(words int) (backend.Buffer, error) {
	if err := scratch.Check(words); err != nil {
		return nil, fmt.Errorf("%w: %w", backend.ErrMemory, err)
	}
	held := q.backend.held.Add(4 * int64(words))
	for peak := &q.backend.peak; held > peak.Load(); {
		peak.CompareAndSwap(peak.Load(), held)
	}
	block := scratch.Get(words)
	return q.newBuffer(block.Words, block), nil
}

func (q *queue) AllocToFetch(words int) (backend.Buffer, error) { return q.Alloc(words) }

func (q *queue) Borrow(host []uint32) (backend.Buffer, error) { return q.newBuffer(host, nil), nil }

func (q *queue) Free(b backend.Buffer) {
	const worthKeeping = 16
	b.Release()
	if len(q.spare) < worthKeeping {
		q.spare = append(q.spare, b.(*buffer))
	}
}

func (q *queue) Copy(dst, src backend.View) error { return q.Fetch(wordsOf(dst), src) }

func (q *queue) Fetch(dst []uint32, src backend.View) error {
	crew.Copy(dst, wordsOf(src), q.backend.Workers())
	return nil
}

func (q *queue) Run(k *fuse.Kernel, w *backend.Window) error {
	if q.job.faults.Load() == 0 {
		q.job.run(q.backend.compile(k), w, q.backend)
	}
	return q.job.ctx.Err()
}

func (q *queue) Wait() (ir.Fault, error) { return ir.Fault(q.job.faults.Swap(0)), q.job.ctx.Err() }

func (q *queue) End() {
	q.job.faults.Store(0)
	q.backend, q.job.ctx = nil, nil
	queues.Put(q)
}
