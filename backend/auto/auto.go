// Package auto is a backend that hands each run to the CPU or to the GPU, whichever it
// expects to be faster. It reaches the GPU through Vulkan, or failing that through WebGPU if it was built
// with cgo. It works without a GPU, and the build tag nogpu leaves both ways out.
//
// The choice depends on the plan and on where its data lies, never on timing, so it is the
// same on every run, and Explain gives the reason. If the GPU cannot be opened, or fails in a
// run that can be repeated, the work goes to the CPU and a log message says so.
package auto

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"sync/atomic"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/cpu"
)

// Options configures a backend. The zero value is right for most programs.
type Options struct {
	// CPU configures the CPU backend.
	CPU cpu.Options
	// Adapter and MemoryBudget are as in the options of package vulkan. Software adapters are never used.
	Adapter      string
	MemoryBudget int64
	// Logger is told when work goes to the CPU for want of the GPU. The default is [slog.Default].
	Logger *slog.Logger
}

// gpu is an open GPU backend.
type gpu interface {
	backend.Backend
	io.Closer
}

// Backend chooses between a CPU and a GPU backend. It is safe for concurrent use.
type Backend struct {
	cpu    *guarded
	gpu    gpu // nil if there is none
	model  model
	logger *slog.Logger
	// whyNoGPU is set once the GPU is known to be of no use.
	whyNoGPU atomic.Pointer[fixedReason]
}

// Open returns a backend. Having no GPU is no error.
func Open(o Options) (*Backend, error) {
	g, integrated, err := openGPU(o)
	return newBackend(o, g, integrated, err)
}

func newBackend(o Options, g gpu, integrated bool, gpuErr error) (*Backend, error) {
	host := cpu.New(o.CPU)
	b := &Backend{
		cpu: &guarded{Backend: host}, gpu: g,
		model: newModel(host, integrated), logger: cmp.Or(o.Logger, slog.Default()),
	}
	if gpuErr != nil {
		b.giveUpGPU(fixedReason("the GPU could not be opened: " + gpuErr.Error()))
		b.logger.Info("millrace: all work goes to the CPU", "reason", gpuErr)
	}
	q, err := host.Begin(context.Background())
	if err != nil {
		_ = b.Close()
		return nil, err
	}
	q.End()
	return b, nil
}

func (b *Backend) giveUpGPU(why fixedReason) { b.whyNoGPU.CompareAndSwap(nil, &why) }

// Name names both backends.
func (b *Backend) Name() string {
	if b.gpu == nil {
		return "auto (" + b.cpu.Name() + ")"
	}
	return "auto (" + b.cpu.Name() + " or " + b.gpu.Name() + ")"
}

// Limits are those that a job is estimated with.
func (b *Backend) Limits() *backend.Limits { return b.cpu.Limits() }

// Begin starts a run on the CPU. Flows ask [Backend.Choose] first.
func (b *Backend) Begin(ctx context.Context) (backend.Queue, error) { return b.cpu.Begin(ctx) }

// Stats adds up the counters of both backends.
func (b *Backend) Stats() backend.Stats {
	s := b.cpu.Stats()
	if b.gpu != nil {
		g := b.gpu.Stats()
		s = backend.Stats{
			KernelsCompiled: s.KernelsCompiled + g.KernelsCompiled, KernelsRun: s.KernelsRun + g.KernelsRun,
			CacheHits: s.CacheHits + g.CacheHits, BytesUploaded: g.BytesUploaded, BytesDownloaded: g.BytesDownloaded,
			BytesHeld: s.BytesHeld + g.BytesHeld, PeakBytesHeld: s.PeakBytesHeld + g.PeakBytesHeld,
		}
	}
	return s
}

// Choose returns the backend for a job, and the reason.
func (b *Backend) Choose(job backend.Job) (backend.Backend, fmt.Stringer) {
	if why := b.whyNoGPU.Load(); why != nil {
		return b.cpu, why
	}
	if job.NeedsShaders {
		return b.gpu, fixedReason("only it can run a shader")
	}
	if job.NeedsFloat64 && !b.gpu.Limits().Float64 {
		return b.cpu, fixedReason("the GPU has no float64")
	}
	if job.Home != nil {
		return b.gpu, fixedReason("kept data lies there")
	}
	if b.model.onOneCore(&job) < gpuStart && job.KeepBytes == 0 {
		return b.cpu, fixedReason("one core should be done before a GPU could start")
	}
	e := b.model.estimate(job)
	if e.gpu < e.cpu {
		return b.gpu, e
	}
	return b.cpu, e
}

type fixedReason string

func (r fixedReason) String() string { return string(r) }

// Fallback sends a run that failed on the GPU to the CPU.
func (b *Backend) Fallback(failed backend.Backend, err error) backend.Backend {
	if b.gpu == nil || failed != backend.Backend(b.gpu) {
		return nil
	}
	if isLost(err) {
		b.giveUpGPU("the GPU was lost")
	}
	b.logger.Warn("millrace: a run failed on the GPU and is repeated on the CPU", "gpu", failed.Name(), "error", err)
	return b.cpu
}

// Close waits for the runs in flight and frees the GPU. Later runs give ErrClosed. It can be called twice.
func (b *Backend) Close() error {
	b.cpu.gate.Close()
	if b.gpu == nil {
		return nil
	}
	return b.gpu.Close()
}
