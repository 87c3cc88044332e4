package gpu

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/backend/internal/gpu/shader"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// queue records a run's work in Go, and submits it when there is enough or a result is needed.
type queue struct {
	*Backend
	ctx context.Context

	*recording
	// freed goes back to the pool with the next submission, unless the run has taken it again.
	freed      []*buffer
	freedWords int
	// previous and latest are the run's last two submissions.
	previous, latest uint64
	// sinceWait counts the commands that have been submitted since the last Wait.
	sinceWait int

	faults faults
	stamps *stamps // nil until a kernel needs them
	transfers
}

// A submission is made once it has this many commands, or once this much memory waits for it.
const (
	maxCommands   = 64
	maxFreedWords = 1 << 18
	firstCommands = 16
	// maxCommandsAhead takes the place of both while a kernel compiles.
	maxCommandsAhead = 256
)

func (q *queue) await(done func() bool) error {
	spin := q.granted.Spin
	if q.adapter.Software { // it needs the cores
		spin = 100 * time.Microsecond
	}
	return q.device.await(q.ctx, spin, done)
}

func (q *queue) awaitSubmission(number uint64) error {
	return q.await(func() bool { return q.device.driver.Finished() >= number })
}

// awaitAll waits for what any run has submitted so far.
func (q *queue) awaitAll() error {
	q.device.mu.Lock()
	latest := q.device.driver.Submitted()
	q.device.mu.Unlock()
	return q.awaitSubmission(latest)
}

func (q *queue) get(use driver.Use, words int) (*buffer, error) {
	return q.getOf(classOf(use, words), words)
}

// getOf returns a buffer of a class, or where memory is short one of just so many words.
func (q *queue) getOf(c class, words int) (b *buffer, err error) {
	if c.use == driver.Storage {
		if b := q.takeFreed(c); b != nil {
			return b, nil
		}
	}
	get := func() (err error) {
		b, err = q.device.get(c, words)
		return err
	}
	if q.freedWords < maxFreedWords || q.looksAhead() {
		if err := q.device.locked(get); !errors.Is(err, backend.ErrMemory) {
			return b, err
		}
	}
	if err := q.flush(); err != nil {
		return nil, err
	}
	if err := q.device.locked(get); !errors.Is(err, backend.ErrMemory) {
		return b, err
	}
	if err := q.awaitAll(); err != nil { // the work in flight may hold memory that has been freed
		return nil, err
	}
	err = q.device.locked(get)
	return b, err
}

// takeFreed returns a buffer that the run has freed, or nil. Its commands run in order, so it can write
// the buffer at once, and the turns of a loop alternate between the same buffers.
func (q *queue) takeFreed(c class) *buffer {
	for k, b := range slices.Backward(q.freed) {
		if b.class == c {
			q.freed = slices.Delete(q.freed, k, k+1)
			q.freedWords -= b.words
			return b
		}
	}
	return nil
}

func (q *queue) Alloc(words int) (backend.Buffer, error) {
	b, err := q.get(driver.Storage, words)
	if err != nil {
		return nil, err
	}
	return b, nil
}

func (q *queue) Free(freed backend.Buffer) {
	b := freed.(*buffer)
	if b.use == driver.Download && !q.takeUnfetched(b) { // it belongs to a download by now
		return
	}
	q.freed = append(q.freed, b)
	q.freedWords += b.words
}

func rangeOf(v backend.View) driver.Range {
	return driver.Range{Buffer: v.Buffer.(*buffer).Buffer, Offset: v.Offset, Words: v.Len}
}

func (q *queue) Copy(dst, src backend.View) error {
	q.recordCopy(rangeOf(dst), rangeOf(src))
	return q.submitIfDue()
}

func (q *queue) Run(k *fuse.Kernel, w *backend.Window) error {
	err := q.recordPlanned(q.granted.Shaders.Plan(&q.job, k, w))
	if q.job.IsLavish && errors.Is(err, backend.ErrMemory) {
		err = q.recordPlanned(q.granted.Shaders.PlanFrugally(&q.job, k, w))
	}
	if err != nil {
		return err
	}
	q.kernels++
	return q.submitIfDue()
}

func (q *queue) Launch(l *backend.Launch) error {
	if err := q.granted.Shaders.Refusal(l, q.limits.Float64); err != nil {
		return q.failure(err)
	}
	q.kernels++
	return q.granted.Shaders.PlanLaunch(&q.job, l, q.Work(), func() error {
		if err := q.recordJob(); err != nil {
			return err
		}
		return q.submitIfDue()
	})
}

// recordPlanned records the job, unless planning it has failed.
func (q *queue) recordPlanned(planning error) error {
	if planning != nil {
		return planning
	}
	return q.recordJob()
}

func (q *queue) recordJob() error {
	defer q.freeScratch()
	for _, words := range q.job.Scratch {
		b, err := q.get(driver.Storage, words)
		if err != nil {
			return err
		}
		q.scratch = append(q.scratch, b)
	}
	if err := q.prepareFaults(); err != nil {
		return err
	}
	if q.granted.FailsSilently && q.stamps == nil {
		if err := q.startStamps(); err != nil {
			return err
		}
	}
	q.device.mu.Lock()
	defer q.device.mu.Unlock()
	for n := range q.job.Dispatches {
		if err := q.recordDispatch(&q.job.Dispatches[n]); err != nil {
			return q.failure(err)
		}
	}
	return nil
}

// getCleared returns a small buffer, set to zero.
func (q *queue) getCleared() (*buffer, error) {
	b, err := q.get(driver.Storage, shader.FaultWords)
	if err == nil {
		q.recordClear(b)
	}
	return b, err
}

func (q *queue) freeScratch() {
	for _, b := range slices.Backward(q.scratch) {
		q.Free(b)
	}
	q.scratch = emptied(q.scratch)
}

// submitIfDue keeps two submissions in flight, so that the GPU is never idle and another run never waits long.
func (q *queue) submitIfDue() error {
	if q.work < q.Work()/8 && len(q.commands) < q.dueCommands() || q.looksAhead() {
		return nil
	}
	if err := q.flush(); err != nil {
		return err
	}
	return q.awaitSubmission(q.previous)
}

// dueCommands starts low after a wait, so that the idle device works while the host records.
func (q *queue) dueCommands() int { return min(max(q.sinceWait, firstCommands), maxCommands) }

// looksAhead says that a submission would only wait for a compile. The run then goes on recording, so that
// its later kernels compile meanwhile.
func (q *queue) looksAhead() bool {
	isCompiling := func(p *pipeline) bool { return !p.isDone() }
	return len(q.commands) < maxCommandsAhead && slices.ContainsFunc(q.awaited, isCompiling)
}

// failure names the backend in an error. It is never ErrMemory, which says that a call has had no effect.
func (q *queue) failure(err error) error {
	if err == nil || errors.Is(err, q.ctx.Err()) {
		return err
	}
	return fmt.Errorf("%s: %w", q.Name(), err)
}

// flush submits what is recorded. After an error that is gone all the same.
func (q *queue) flush() error {
	q.sinceWait += len(q.commands)
	err := q.submitRecorded()
	q.device.mu.Lock()
	defer q.device.mu.Unlock()
	if err == nil {
		q.device.stats.KernelsRun += q.kernels
		err = q.claimDownloads()
	}
	q.release()
	return q.failure(err)
}

// submitRecorded makes several submissions of what is too long for one, such as a large sort.
func (q *queue) submitRecorded() error {
	if err := q.awaitPipelines(); err != nil {
		return err
	}
	for rest := q.commands; len(rest) > 0; {
		batch := firstBatch(rest, q.Work())
		rest = rest[len(batch):]
		if q.stamps != nil {
			batch = q.stamps.insert(batch)
		}
		err := q.device.locked(func() error {
			err := q.device.submit(batch)
			q.previous, q.latest = q.latest, q.device.driver.Submitted()
			return err
		})
		if err == nil && len(rest) > 0 {
			err = q.awaitSubmission(q.previous)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (q *queue) awaitPipelines() error {
	for _, p := range q.awaited {
		select {
		case <-q.ctx.Done():
			return q.ctx.Err()
		case <-p.done:
		}
		if p.err != nil {
			return p.err
		}
	}
	return nil
}

// release drops what is recorded and gives back what waited for that. The lock is held.
func (q *queue) release() {
	for _, b := range slices.Backward(q.freed) {
		q.device.put(b)
	}
	q.freed, q.freedWords = q.freed[:0], 0
	q.releaseUploads()
	q.reset()
}

func (q *queue) Wait() (ir.Fault, error) {
	if err := q.fetchFaults(); err != nil {
		return 0, err
	}
	if q.stamps != nil {
		if err := q.fetchStamps(); err != nil {
			return 0, err
		}
	}
	err := q.flush()
	for err == nil && len(q.downloads) > 0 {
		err = q.land()
	}
	if err == nil {
		err = q.awaitSubmission(q.latest)
	}
	if err == nil && q.stamps != nil {
		err = q.checkStamps()
	}
	q.sinceWait = 0
	return q.faults.met(), err
}

func (q *queue) End() {
	q.device.mu.Lock()
	q.freeFaults(&q.faults.flagged)
	q.freeFaults(&q.faults.shared)
	if q.stamps != nil {
		q.endStamps()
	}
	for _, d := range q.downloads {
		q.device.put(d.buffer)
	}
	q.release()
	q.device.mu.Unlock()
	recordings.Put(q.recording)
	q.recording = nil
	q.gate.Leave()
}
