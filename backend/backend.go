// Package backend is the interface between plans and the hardware that runs
// them: hold buffers, and run one kernel on one window.
package backend

import (
	"context"
	"errors"
	"fmt"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

var (
	// ErrMemory means that data does not fit in a backend's memory or past one of its limits.
	ErrMemory = errors.New("out of memory")
	// ErrClosed means that a backend or kept data was used after its Close.
	ErrClosed = errors.New("closed")
)

// Backend runs kernels. It is safe for concurrent use.
type Backend interface {
	// Name says what the backend runs on, for people.
	Name() string
	// Limits never changes, and callers must not change it.
	Limits() *Limits
	// Begin starts a run, whose waits ctx can cut short. After Close it returns ErrClosed.
	Begin(ctx context.Context) (Queue, error)
	// Stats returns the counters.
	Stats() Stats
}

// Limits is what the planner and the executor know of a backend.
type Limits struct {
	fuse.Limits
	// Float64 says that kernels can have Doubles.
	Float64 bool
	// Shaders says that its queues are also a [Launcher].
	Shaders bool
	// ViewWords is the longest view that a kernel can be given. It is also the
	// most points in a window of a Compact or a Sort.
	ViewWords int
	// StagedWords is how much host data a window should move, in and out together.
	StagedWords int
	// Work is how many operations a window should hold, by its kernel's Cost. It is
	// 0 for a backend whose Run watches the context by itself.
	Work float64
	// Turnstile, if not nil, lets a run that finds no memory wait until it has the backend to itself.
	Turnstile *Turnstile
}

// Queue is one run's use of a backend, by one goroutine. Its calls take effect in
// order, but may do so only by the next Wait.
//
// A call that returns ErrMemory has had no effect, and the queue goes on working.
// After any other error only Free and End are of use.
type Queue interface {
	// Alloc returns a buffer of at least one word, with any contents.
	Alloc(words int) (Buffer, error)
	// AllocToFetch is Alloc for the output of one Store or Fold, which is then fetched once, whole, and freed.
	AllocToFetch(words int) (Buffer, error)
	// Borrow returns a buffer that holds host, which is not empty. With Limits.Shared
	// it is that very memory, and can be written. Otherwise host is free on return.
	Borrow(host []uint32) (Buffer, error)
	// Free releases a buffer, which calls made earlier may still be waiting to use.
	Free(Buffer)
	// Run runs k on w, which it does not keep. With Limits.Shared it is done on return.
	Run(k *fuse.Kernel, w *Window) error
	// Copy copies src to dst, which is as long and in another buffer.
	Copy(dst, src View) error
	// Fetch copies src to dst, which is as long. With Limits.Shared it is done on return.
	Fetch(dst []uint32, src View) error
	// Wait returns when all earlier calls have taken effect, with the faults that their kernels met.
	Wait() (ir.Fault, error)
	// End ends the run and drops what has not taken effect. No host memory is
	// touched afterwards. Buffers that were not freed live on, for other queues.
	End()
}

// Buffer is memory of a backend.
type Buffer interface {
	// Release frees a buffer that outlived its queue and that no run uses. It does
	// no harm after the backend's Close.
	Release()
}

// Stats counts what a backend has done since it was made.
type Stats struct {
	KernelsCompiled int64
	KernelsRun      int64 // one for each window
	CacheHits       int64 // runs of a kernel that was compiled already
	BytesUploaded   int64
	BytesDownloaded int64
	BytesHeld       int64 // in buffers now, pooled and staging ones included
	PeakBytesHeld   int64
}

// Pacer is a backend that learns how fast it is.
type Pacer interface {
	// Work is how many operations a window should hold for now. It is at most Limits.Work.
	Work() float64
}

// Chooser is a backend that hands each run to one of several others.
type Chooser interface {
	Backend
	// Choose returns the backend for a job, and the reason. It depends on nothing but the job.
	Choose(Job) (b Backend, reason fmt.Stringer)
	// Fallback returns the backend on which to repeat a run that failed on
	// another, or nil if there is none. The error is the backend's own, not a fault in the data.
	Fallback(failed Backend, err error) Backend
}

// Job is an estimate of a run, for a [Chooser].
type Job struct {
	Kernels int
	// Leaves is the most leaves in a kernel, and so how many threads could share it.
	Leaves float64
	// Operations counts scalar operations, outside and TermOperations inside the inner loops of pairs.
	Operations, TermOperations float64
	// SortedWords counts the keys that are sorted.
	SortedWords float64
	// TrafficBytes is what the kernels read and write.
	TrafficBytes float64
	// InBytes and OutBytes are the inputs that lie, and the results that are wanted, in host memory.
	InBytes, OutBytes float64
	// KeepBytes is the size of the results that are to stay with the backend.
	KeepBytes float64
	// NeedsFloat64 says that only a backend with [Limits.Float64] can do the job.
	NeedsFloat64 bool
	// NeedsShaders says the same of [Limits.Shaders].
	NeedsShaders bool
	// Home is the backend outside host memory that holds kept inputs, or nil.
	Home Backend
}
