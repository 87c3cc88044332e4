package wgpu

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/wgpu/internal/native"
	"github.com/millrace-go/millrace/backend/wgpu/internal/shader"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// queue records a run's work in Go, and submits it when there is enough or a result is needed.
type queue struct {
	*Backend
	ctx context.Context

	commands []command
	work     float64
	kernels  int64
	// freed goes back to the pool with the next submission.
	freed      []*buffer
	freedWords int
	// previous and latest are the run's last two submissions.
	previous, latest uint64

	faults    *buffer // nil until a kernel needs it
	faultBits [1]uint32
	transfers
}

// A submission is made once it has this many commands, or once this much memory waits for it.
const (
	maxCommands   = 128
	maxFreedWords = 1 << 18
)

func (q *queue) await(done func() bool) error {
	spin := 20 * time.Millisecond
	if q.adapter.Software { // it needs the cores
		spin = 100 * time.Microsecond
	}
	return q.device.await(q.ctx, spin, done)
}

func (q *queue) get(use native.Use, words int) (b *buffer, err error) {
	get := func() (err error) {
		b, err = q.device.get(use, words)
		return err
	}
	if q.freedWords < maxFreedWords {
		if err := q.device.locked(get); !errors.Is(err, backend.ErrMemory) || len(q.freed) == 0 {
			return b, err
		}
	}
	if err := q.flush(); err != nil {
		return nil, err
	}
	err = q.device.locked(get)
	return b, err
}

func (q *queue) Alloc(words int) (backend.Buffer, error) {
	b, err := q.get(native.Storage, words)
	if err != nil {
		return nil, err
	}
	return b, nil
}

func (q *queue) Free(freed backend.Buffer) {
	b := freed.(*buffer)
	if b.Use == native.Download && !q.takeUnfetched(b) { // it belongs to a download by now
		return
	}
	q.freed = append(q.freed, b)
	q.freedWords += b.Words
}

func rangeOf(v backend.View) native.Range {
	return native.Range{Buffer: v.Buffer.(*buffer).Buffer, Offset: v.Offset, Words: v.Len}
}

func (q *queue) Copy(dst, src backend.View) error {
	q.commands = append(q.commands, command{from: rangeOf(src), to: rangeOf(dst)})
	return nil
}

func (q *queue) Run(k *fuse.Kernel, w *backend.Window) error {
	job, err := q.shaders.Plan(k, w)
	if err != nil {
		return err
	}
	temporaries := make([]*buffer, 0, len(job.Scratch))
	defer func() {
		for _, b := range slices.Backward(temporaries) {
			q.Free(b)
		}
	}()
	for _, words := range job.Scratch {
		b, err := q.get(native.Storage, words)
		if err != nil {
			return err
		}
		temporaries = append(temporaries, b)
	}
	if err := q.record(job, temporaries); err != nil {
		return err
	}
	q.kernels++
	q.work += float64(w.Rows) * float64(w.Cols) * (k.Cost + k.TermCost*float64(w.Depth))
	if q.work < q.limits.Work/8 && len(q.commands) < maxCommands {
		return nil
	}
	// With two submissions in flight the GPU is never idle, and another run never waits long.
	if err := q.flush(); err != nil {
		return err
	}
	return q.await(func() bool { return q.device.native.Finished() >= q.previous })
}

func (q *queue) record(job shader.Job, temporaries []*buffer) (err error) {
	for n := range job.Dispatches {
		d := &job.Dispatches[n]
		buffers := make([]*buffer, len(d.Bindings))
		for k, binding := range d.Bindings {
			switch binding.Kind {
			case shader.WindowBuffer:
				buffers[k] = binding.Buffer.(*buffer)
			case shader.ScratchBuffer:
				buffers[k] = temporaries[binding.Scratch]
			default:
				if buffers[k], err = q.faultWord(); err != nil {
					return err
				}
			}
		}
		q.commands = append(q.commands, command{dispatch: d, buffers: buffers})
	}
	return nil
}

func (q *queue) faultWord() (b *buffer, err error) {
	if q.faults == nil {
		if q.faults, err = q.get(native.Storage, shader.Granule); err != nil {
			return nil, err
		}
		q.commands = append(q.commands, command{to: native.Range{Buffer: q.faults.Buffer, Words: shader.Granule}})
	}
	return q.faults, nil
}

// flush submits what is recorded. Its error is never ErrMemory, since what was recorded is gone.
func (q *queue) flush() error {
	err := q.device.locked(func() error {
		defer q.release()
		if len(q.commands) > 0 {
			if err := q.device.submit(q.commands); err != nil {
				return err
			}
			q.previous, q.latest = q.latest, q.device.native.Submitted()
			q.device.stats.KernelsRun += q.kernels
		}
		return q.mapDownloads()
	})
	if err != nil {
		return fmt.Errorf("%s: %w", q.Name(), err)
	}
	return nil
}

// release drops what is recorded and gives back what waited for that. The lock is held.
func (q *queue) release() {
	for _, b := range slices.Backward(q.freed) {
		q.device.put(b)
	}
	q.releaseUploads()
	clear(q.commands)
	q.commands, q.freed, q.work, q.kernels, q.freedWords = q.commands[:0], q.freed[:0], 0, 0, 0
}

func (q *queue) Wait() (ir.Fault, error) {
	q.faultBits[0] = 0
	if q.faults != nil {
		if err := q.Fetch(q.faultBits[:], backend.View{Buffer: q.faults, Len: 1}); err != nil {
			return 0, err
		}
		q.Free(q.faults)
		q.faults = nil
	}
	err := q.flush()
	for err == nil && len(q.downloads) > 0 {
		err = q.land()
	}
	if err == nil {
		err = q.await(func() bool { return q.device.native.Finished() >= q.latest })
	}
	return ir.Fault(q.faultBits[0]), err
}

func (q *queue) End() {
	q.device.mu.Lock()
	if q.faults != nil {
		q.Free(q.faults)
	}
	for _, d := range q.downloads {
		q.device.put(d.buffer)
	}
	q.release()
	q.device.mu.Unlock()
	q.gate.Leave()
}
