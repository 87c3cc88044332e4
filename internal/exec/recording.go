package exec

import (
	"context"
	"runtime"
	"slices"
	"unsafe"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// recording holds the launches of a small value, with their buffers, so that getting it again costs only those.
//
// A run that reads nothing back before its end does the same each time. On a backend that works in
// host memory, its windows name the user's slices themselves, and so see what those hold by then.
type recording struct {
	backend  backend.Backend
	launches []launch
	result   [2]uint32
	// isComplete says that launches holds a whole run, and isSpoilt that it never will.
	isComplete, isSpoilt bool
}

type launch struct {
	kernel *fuse.Kernel
	window backend.Window
}

// A recording keeps its temporaries for good. For a larger run it would save no time to speak of.
const (
	maxRecordedWords    = 1 << 10
	maxRecordedLaunches = 16
)

// takeRecording returns the recording for the caller alone, or nil if the run must do without.
func (m *memo) takeRecording(on backend.Backend) *recording {
	r := m.recording.Swap(inUse)
	switch r {
	case inUse:
		return nil
	case nil:
		r = &recording{backend: on, isSpoilt: !m.isRecordable(on)}
	}
	if r.isSpoilt || r.backend != on {
		m.recording.Store(r)
		return nil
	}
	return r
}

// inUse stands in for a recording that another run has taken.
var inUse = new(recording)

func (m *memo) isRecordable(on backend.Backend) bool {
	_, chooses := on.(backend.Chooser)
	isElsewhere := func(data any) bool {
		memory, isSlice := data.(*byte)
		return !isSlice || uintptr(unsafe.Pointer(memory))%4 != 0
	}
	for _, in := range m.program.Memories {
		for k := range in.Banks {
			if !in.IsInPlace(&in.Banks[k], &on.Limits().Limits) {
				return false
			}
		}
	}
	return on.Limits().Shared && !chooses && !slices.ContainsFunc(m.data, isElsewhere)
}

func (r *recording) get(ctx context.Context, n *graph.Node) ([2]uint32, error) {
	if !r.isComplete {
		return r.record(ctx, n)
	}
	queue, err := r.backend.Begin(ctx)
	if err != nil {
		return r.result, err
	}
	defer queue.End()
	for k := range r.launches {
		if err := queue.Run(r.launches[k].kernel, &r.launches[k].window); err != nil {
			return r.result, err
		}
	}
	faults, err := queue.Wait()
	if err == nil && faults != 0 {
		err = fault(faults).located(remembered(n, graph.OnHost).program, []Output{{Node: n}})
	}
	return r.result, err
}

func (r *recording) record(ctx context.Context, n *graph.Node) ([2]uint32, error) {
	rec := &recorder{Backend: r.backend}
	f := newFrame(ctx)
	defer f.release()
	f.outputs = append(f.outputs, Output{Node: n, IsValue: true, into: &r.result})
	err := f.run(rec)
	r.isComplete = err == nil && rec.waits == 1 && !rec.isSpoilt
	r.isSpoilt = err == nil && !r.isComplete
	if !r.isComplete {
		releaseAll(rec.buffers)
		return r.result, err
	}
	r.launches = rec.launches
	runtime.AddCleanup(r, releaseAll, rec.buffers)
	return r.result, nil
}

func releaseAll(buffers []backend.Buffer) {
	for _, b := range buffers {
		b.Release()
	}
}

// recorder is a backend, and its one queue, that notes what a run does and keeps its buffers alive.
type recorder struct {
	backend.Backend
	backend.Queue

	launches     []launch
	buffers      []backend.Buffer
	words, waits int
	isSpoilt     bool
}

func (r *recorder) Begin(ctx context.Context) (_ backend.Queue, err error) {
	r.Queue, err = r.Backend.Begin(ctx)
	return r, err
}

// Alloc takes memory that the collector can free, since nothing else will.
func (r *recorder) Alloc(words int) (backend.Buffer, error) {
	if r.isSpoilt = r.isSpoilt || words > maxRecordedWords-r.words; r.isSpoilt {
		return r.Queue.Alloc(words)
	}
	r.words += words
	return r.Borrow(make([]uint32, words))
}

func (r *recorder) Free(b backend.Buffer) {
	if r.isSpoilt {
		r.Queue.Free(b)
	} else {
		r.buffers = append(r.buffers, b)
	}
}

func (r *recorder) Run(k *fuse.Kernel, w *backend.Window) error {
	if r.isSpoilt = r.isSpoilt || len(r.launches) == maxRecordedLaunches; !r.isSpoilt {
		own := *w
		own.Views, own.Accesses, own.Outputs = slices.Clone(w.Views), slices.Clone(w.Accesses), slices.Clone(w.Outputs)
		r.launches = append(r.launches, launch{k, own})
	}
	return r.Queue.Run(k, w)
}

func (r *recorder) Copy(dst, src backend.View) error {
	r.isSpoilt = true
	return r.Queue.Copy(dst, src)
}

func (r *recorder) Fetch(dst []uint32, src backend.View) error {
	r.isSpoilt = true
	return r.Queue.Fetch(dst, src)
}

func (r *recorder) Wait() (ir.Fault, error) {
	r.waits++
	return r.Queue.Wait()
}
