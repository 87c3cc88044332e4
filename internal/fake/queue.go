package fake

import (
	"cmp"
	"errors"
	"slices"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/scratch"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// queue computes at once, and hides the effects until the next Wait.
type queue struct {
	device *Device
	host   backend.Queue // nil after End
	// failure is the error that has ended the queue's use.
	failure error

	// fetches and written hold what no Wait has followed yet.
	fetches []fetch
	written []*buffer
	// faults holds those that have been met since the last Wait.
	faults ir.Fault
}

type fetch struct {
	dst   []uint32
	words *scratch.Block
}

// call does the checking and counting of a call, under the device's lock.
func (q *queue) call(name string, check func() error, count func(d *Device) error) error {
	d := q.device
	d.mu.Lock()
	defer d.mu.Unlock()
	if q.host == nil {
		return d.breach(name, errors.New("the queue has ended"))
	}
	err := q.failure
	if err == nil {
		err = cmp.Or(d.breach(name, check()), d.admit(name))
	}
	if err == nil {
		err = count(d)
	}
	if !errors.Is(err, backend.ErrMemory) {
		q.failure = err
	}
	return err
}

func (q *queue) newBuffer(call string, words int, s state) (*buffer, error) {
	check := func() error {
		if words < 1 {
			return errors.New("the buffer would be empty")
		}
		return nil
	}
	err := q.call(call, check, func(d *Device) error {
		err := d.findRoom(words)
		if err == nil {
			d.heldWords += words
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	block := scratch.Get(words)
	return &buffer{device: q.device, words: block.Words, block: block, state: s}, nil
}

func (q *queue) alloc(call string, words int, s state) (backend.Buffer, error) {
	b, err := q.newBuffer(call, words, s)
	if err != nil {
		return nil, err
	}
	spoil(b.words)
	return b, nil
}

func (q *queue) Alloc(words int) (backend.Buffer, error) { return q.alloc("Alloc", words, ordinary) }

func (q *queue) AllocToFetch(words int) (backend.Buffer, error) {
	return q.alloc("AllocToFetch", words, awaitsKernel)
}

func (q *queue) Borrow(host []uint32) (backend.Buffer, error) {
	b, err := q.newBuffer("Borrow", len(host), ordinary)
	if err != nil {
		return nil, err
	}
	copy(b.words, host)
	q.written = append(q.written, b)

	d := q.device
	d.mu.Lock()
	defer d.mu.Unlock()
	d.counts.Uploads.add(len(host))
	d.stats.BytesUploaded += 4 * int64(len(host))
	return b, nil
}

func (q *queue) Free(b backend.Buffer) { b.Release() }

func (q *queue) Copy(dst, src backend.View) error {
	err := q.call("Copy", func() error { return q.device.checkCopy(dst, src) }, func(*Device) error { return nil })
	if err == nil {
		copy(wordsOf(dst), wordsOf(src))
		q.written = append(q.written, dst.Buffer.(*buffer))
	}
	return err
}

func (q *queue) Fetch(dst []uint32, src backend.View) error {
	check := func() error { return cmp.Or(checkLengths(len(dst), src.Len), q.device.checkView(src, awaitsFetch)) }
	err := q.call("Fetch", check, func(d *Device) error {
		d.counts.Downloads.add(len(dst))
		d.stats.BytesDownloaded += 4 * int64(len(dst))
		return nil
	})
	if err != nil {
		return err
	}
	if b := src.Buffer.(*buffer); b.state == awaitsFetch {
		b.state = awaitsFree
	}
	words := scratch.Get(len(dst))
	copy(words.Words, wordsOf(src))
	q.fetches = append(q.fetches, fetch{dst, words})
	spoil(dst)
	return nil
}

func (q *queue) Run(k *fuse.Kernel, w *backend.Window) error {
	err := q.call("Run", func() error { return q.device.checkWindow(k, w) }, func(d *Device) error {
		if k.Kind() == fuse.Sort { // which needs a second copy of its keys
			if err := d.findRoom(w.Rows * w.Cols); err != nil {
				return err
			}
		}
		d.counts.Launches++
		d.stats.KernelsRun++
		return nil
	})
	if err != nil {
		return err
	}
	if q.device.onLaunch != nil {
		q.device.onLaunch(k, w)
	}
	for _, v := range writtenViews(k, w) {
		b := v.Buffer.(*buffer)
		if q.written = append(q.written, b); b.state == awaitsKernel {
			b.state = awaitsFetch
		}
	}
	if k.Stages != nil {
		return q.runStages(k, w)
	}
	if k.Sinks[0].Span == fuse.Joined {
		return q.runJoined(k, w)
	}
	if k.Sinks[0].Trail > 0 {
		return q.scanWithTrail(k, w)
	}
	if w.Cols > w.Leaf && (contraction{k, w}).direction() != 0 {
		return q.selectInFirstLeaf(k, w)
	}
	return q.runAndFinish(k, w)
}

func (q *queue) runOnHost(k *fuse.Kernel, w *backend.Window) error {
	onHost := *w
	onHost.Views, onHost.Outputs = slices.Clone(w.Views), slices.Clone(w.Outputs)
	views := []*backend.View{&onHost.Carries.View, &onHost.Count}
	for n := range onHost.Views {
		views = append(views, &onHost.Views[n])
	}
	for n := range onHost.Outputs {
		if views = append(views, &onHost.Outputs[n].View); k.Kind() == fuse.Compact {
			spoil(wordsOf(w.Outputs[n].View)) // it may leave anything past its last item
		}
	}
	for _, v := range views {
		if v.Buffer == nil {
			continue
		}
		borrowed, err := q.host.Borrow(wordsOf(*v))
		if err != nil {
			return err
		}
		defer q.host.Free(borrowed)
		*v = backend.View{Buffer: borrowed, Len: v.Len}
	}
	return q.host.Run(k, &onHost)
}

func (q *queue) Wait() (ir.Fault, error) {
	err := q.call("Wait", func() error { return nil }, func(d *Device) error {
		d.counts.Waits++
		return nil
	})
	if err != nil {
		return 0, err
	}
	faults, err := q.host.Wait()
	if err != nil {
		return 0, err
	}
	for _, f := range q.fetches {
		copy(f.dst, f.words.Words)
		f.words.Release()
	}
	q.fetches, q.written = nil, nil
	faults, q.faults = faults|q.faults, 0
	return faults, nil
}

func (q *queue) End() {
	d := q.device
	d.mu.Lock()
	defer d.mu.Unlock()
	if q.host == nil {
		_ = d.breach("End", errors.New("the queue has ended"))
		return
	}
	for _, b := range q.written { // what has not taken effect is dropped
		spoil(b.words)
	}
	q.host.End()
	q.host = nil
	d.openQueues--
	d.gate.Leave()
}
