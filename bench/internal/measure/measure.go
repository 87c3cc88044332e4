// Package measure times workloads. No time is reported unless the answer is right.
package measure

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/auto"
	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/backend/vulkan"
	"github.com/millrace-go/millrace/bench/internal/workload"
)

// Case is a workload at one size, with who runs it.
type Case struct {
	Workload string `json:"workload"`
	N        int    `json:"n"`
	// Runner is cpu, cpu-<instruction set>, one of GPURunners, auto, loop, a Go library of the workload,
	// or a Python peer.
	Runner  string `json:"runner"`
	Threads int    `json:"threads"`
	// Host says that inputs and results are in host memory, and not kept on the GPU.
	Host bool `json:"host"`
}

// OnOurGPU reports whether the runner is one of our GPU backends.
func (c Case) OnOurGPU() bool { return slices.Contains(GPURunners, c.Runner) }

// OnGPU reports whether the runner is that or a peer on the GPU.
func (c Case) OnGPU() bool { return c.OnOurGPU() || slices.Contains(GPUPeers, c.Runner) }

// Result is the measurement of a case. Times are in seconds.
type Result struct {
	Case
	// On names the hardware or the library.
	On string `json:"on,omitempty"`
	// Median is the steady time, and Spread the distance between its quartiles as a share of it.
	Median float64 `json:"median"`
	Spread float64 `json:"spread"`
	Runs   int     `json:"runs"`
	// Allocations is how many a steady call makes in Go, rounded down.
	Allocations int `json:"allocations,omitempty"`
	// First is the first call, which compiles. Upload and Download move the data that the steady runs leave on the GPU.
	First    float64 `json:"first"`
	Upload   float64 `json:"upload,omitempty"`
	Download float64 `json:"download,omitempty"`
	// Bytes is the size of the inputs, and Extra the most memory that the backend held beyond them.
	Bytes   int   `json:"bytes"`
	Extra   int64 `json:"extra,omitempty"`
	Kernels int   `json:"kernels,omitempty"`
	workload.Accuracy
	// Skipped says why the case could not run here, and Failed why it went wrong.
	Skipped string `json:"skipped,omitempty"`
	Failed  string `json:"failed,omitempty"`
}

// Timed reports whether the result has a time.
func (r Result) Timed() bool { return r.Skipped == "" && r.Failed == "" && r.Runs > 0 }

// judge checks a sample of the answer, and notes its accuracy.
func (r *Result) judge(s workload.Sample, want workload.Reference, tolerance float64) error {
	if err := want.Check(s, tolerance); err != nil {
		return err
	}
	r.Accuracy = want.Accuracy(s)
	return nil
}

func (m *Meter) summarise(r *Result, seconds []float64) {
	slices.Sort(seconds)
	r.Runs, r.Median = len(seconds), seconds[len(seconds)/2]
	r.Spread = (seconds[len(seconds)*3/4] - seconds[len(seconds)/4]) / r.Median
	if m.TakesFastest {
		r.Median = seconds[0]
	}
}

// Meter measures cases. It keeps the latest inputs, so cases that share them should follow each other.
type Meter struct {
	// Time is how long the steady runs of a case go on.
	Time time.Duration
	// TakesFastest puts the fastest run in place of the median, for a machine that has other work.
	TakesFastest bool
	// Python is the interpreter for the peers.
	Python string
	// Custom holds the workloads that have no fixed name: that of an expression, and those of a survey.
	Custom map[string]*workload.Workload
	// Answers holds those of a survey's workloads.
	Answers map[string]Answer
	// Limit, if not 0, is how long a case may take in all.
	Limit time.Duration
	// SharesGPU keeps a GPU open from case to case. A first call then finds the kernels of earlier ones compiled.
	SharesGPU bool
	// Progress is told of each case before it runs.
	Progress func(done, all int, c Case)

	data         workload.Data
	references   map[Case]workload.Reference
	gpus         map[string]*vulkan.Backend
	interpreters []*interpreter
	preparedBy   map[string]*interpreter
	mishaps      map[Case]reply
}

// Close ends the peers' processes, and closes the GPUs that cases have shared.
func (m *Meter) Close() {
	var group sync.WaitGroup
	for _, p := range m.interpreters {
		group.Go(p.stop)
	}
	for _, gpu := range m.gpus {
		_ = gpu.Close() // it is always nil
	}
	group.Wait()
}

func (m *Meter) workload(name string) *workload.Workload {
	if w := m.Custom[name]; w != nil {
		return w
	}
	return workload.Named(name)
}

// interrupted is why a case has no time once the context is cancelled.
const interrupted = "the run was interrupted"

// Measure returns a result for each case, in order. When ctx is cancelled, the case in hand fails and the rest
// are skipped.
func (m *Meter) Measure(ctx context.Context, cases []Case) []Result {
	results := make([]Result, len(cases))
	var foreign []*Result
	for k, c := range cases {
		if ctx.Err() != nil {
			results[k] = Result{Case: c, Skipped: interrupted}
			continue
		}
		m.Progress(k, len(cases), c)
		r, w := &results[k], m.workload(c.Workload)
		m.data.Close()
		m.data = w.Data(c.N, m.data)
		*r = Result{Case: c, Bytes: m.data.Bytes()}
		want := m.reference(c)
		var err error
		switch {
		case slices.Contains(Peers, c.Runner):
			foreign = append(foreign, r)
		case c.Runner == "loop":
			err = m.native(r, w.Loop, want)
		case w.Libraries[c.Runner] != nil:
			err = m.native(r, w.Libraries[c.Runner], want)
		default:
			err = m.flow(ctx, r, w, want)
		}
		switch {
		case errors.Is(err, errors.ErrUnsupported):
			r.Skipped = err.Error()
		case errors.Is(err, context.DeadlineExceeded):
			r.Failed = fmt.Sprintf("it took more than %v", m.Limit)
		case errors.Is(err, context.Canceled):
			r.Failed = interrupted
		case err != nil:
			r.Failed = err.Error()
		}
	}
	m.data.Close()
	m.data = workload.Data{}
	if len(foreign) > 0 {
		debug.FreeOSMemory() // the peers make the inputs again
	}
	for k, r := range foreign {
		if ctx.Err() != nil {
			r.Skipped = interrupted
			continue
		}
		m.Progress(k, len(foreign), r.Case)
		m.peer(ctx, r)
	}
	return results
}

func (m *Meter) reference(c Case) workload.Reference {
	if answer, isKnown := m.Answers[c.Workload]; isKnown {
		return answer.Reference
	}
	if m.workload(c.Workload).Want == nil {
		return workload.Reference{Unknown: true}
	}
	key := Case{Workload: c.Workload, N: c.N}
	if _, known := m.references[key]; !known {
		if m.references == nil {
			m.references = map[Case]workload.Reference{}
		}
		m.references[key] = m.workload(c.Workload).Want(m.data)
	}
	return m.references[key]
}

func (m *Meter) native(r *Result, setUp workload.Native, want workload.Reference) error {
	if setUp == nil {
		r.Skipped = "there is no Go loop for it"
		return nil
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(r.Threads))
	work := setUp(m.data, r.Threads)
	var answer workload.Answer
	call := func() error { answer = work(); return nil }
	r.First, _ = timed(call)
	if err := r.judge(want.Sample(answer), want, want.Peer); err != nil {
		return err
	}
	return m.steadyCalls(r, call)
}

// Open returns a new backend for a runner, and what closes it.
func Open(runner string, threads int) (b backend.Backend, closeIt func() error, err error) {
	name, isa, _ := strings.Cut(runner, "-")
	switch {
	case name == "cpu" && (isa == "" || slices.Contains(cpu.ISAs(), isa)):
		return cpu.New(cpu.Options{Workers: threads, ISA: isa}), func() error { return nil }, nil
	case slices.Contains(GPURunners, runner):
		gpu, err := openGPU(runner)
		return gpu, gpu.Close, err
	case runner == "auto":
		chooser, err := auto.Open(auto.Options{CPU: cpu.Options{Workers: threads}})
		return chooser, chooser.Close, err
	}
	return nil, nil, fmt.Errorf("this machine has no backend %q: try cpu, auto, one of %v, or cpu- with one of %v",
		runner, GPURunners, cpu.ISAs())
}

func (m *Meter) open(c Case) (b backend.Backend, closeIt func() error, err error) {
	if !m.SharesGPU || !c.OnOurGPU() {
		return Open(c.Runner, c.Threads)
	}
	if m.gpus[c.Runner] == nil {
		gpu, err := openGPU(c.Runner)
		if err != nil {
			return nil, nil, err
		}
		if m.gpus == nil {
			m.gpus = map[string]*vulkan.Backend{}
		}
		m.gpus[c.Runner] = gpu
	}
	return m.gpus[c.Runner], func() error { return nil }, nil
}

func (m *Meter) flow(ctx context.Context, r *Result, w *workload.Workload, want workload.Reference) error {
	ctx, cancel := m.limited(ctx)
	defer cancel()
	b, closeIt, err := m.open(r.Case)
	if err != nil {
		r.Skipped = err.Error()
		return nil
	}
	defer closeIt() //nolint:errcheck // it is always nil
	r.On = b.Name()
	run := workload.NewRun(ctx, b, m.data)
	defer run.Close()
	if !r.Host {
		if r.Upload, err = timed(run.Upload); err != nil {
			return err
		}
	}
	check := func() error {
		var answer workload.Answer
		seconds, err := timed(func() (err error) { answer, err = run.Answer(); return err })
		if run.Downloads() {
			r.Download = seconds
		}
		if err != nil {
			return err
		}
		return r.judge(want.Sample(answer), want, want.Own)
	}
	call := func() error { return w.Flow(run) }
	if r.First, err = timed(call); err != nil {
		return err
	}
	if err := check(); err != nil {
		return err
	}
	if w.Lap == nil {
		err = m.steadyCalls(r, call)
	} else {
		err = m.steady(r, func() (lap, error) {
			seconds, err := w.Lap(run)
			return lap{seconds: seconds, calls: 1}, err
		})
	}
	if err != nil {
		return err
	}
	if m.gpus[r.Runner] == nil {
		r.Extra = b.Stats().PeakBytesHeld
	}
	if !r.Host {
		r.Extra = max(r.Extra-int64(r.Bytes), 0)
	}
	run.Explain = true
	if err := w.Flow(run); err != nil {
		return err
	}
	_, _ = fmt.Sscan(run.Plan, &r.Kernels) // it stays 0 for work that is no single run
	return check()
}
