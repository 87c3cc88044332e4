package auto

import (
	"fmt"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/cpu"
)

// rates are how much a processor does in a second.
type rates struct{ operations, termOperations, sortedWords, bytes float64 }

// seconds takes computing to overlap with memory traffic.
func (r *rates) seconds(job *backend.Job) float64 {
	computing := job.Operations/r.operations + job.TermOperations/r.termOperations
	return max(computing, job.TrafficBytes/r.bytes) + job.SortedWords/r.sortedWords
}

// model estimates times from fixed rates, which were fitted on a server with an NVIDIA H100, through Vulkan.
type model struct {
	core, gpu rates
	workers   float64
}

const (
	hostBytes    = 150e9 // for all cores together
	cachedBytes  = 1e6   // that a core holds, and reads without regard to the others
	mostCaches   = 16    // so that what is kept for its sake is small enough to be mirrored on the GPU
	busBytes     = 30e9
	gpuStart     = 30e-6
	uploadStart  = 20e-6
	gpuKernel    = 5e-6
	cpuKernel    = 1e-6
	threadsStart = 12e-6 // between that of threads which are awake, and of those which are not
	// reuses is how often data that is kept is taken to be read again, in a light pass.
	reuses = 20
)

func newModel(host *cpu.Backend, integrated bool) model {
	lanes := float64(host.Lanes())
	m := model{
		core:    rates{operations: 4.5e9 * lanes, termOperations: 8e9 * lanes, sortedWords: 1e8, bytes: 20e9},
		gpu:     rates{operations: 15e12, termOperations: 35e12, sortedWords: 12e9, bytes: 2.5e12},
		workers: float64(host.Workers()),
	}
	if integrated {
		m.gpu = rates{operations: 5e11, termOperations: 1e12, sortedWords: 3e8, bytes: 50e9}
	}
	return m
}

// onOneCore returns how long a job takes with no other thread and no reuse.
func (m *model) onOneCore(job *backend.Job) float64 {
	return float64(job.Kernels)*cpuKernel + m.core.seconds(job)
}

// estimate is a reason for a choice.
type estimate struct {
	job      backend.Job
	cpu, gpu float64
}

func (m *model) estimate(job backend.Job) estimate {
	withReuse := job
	withReuse.TrafficBytes += reuses * job.KeepBytes
	threads := min(m.workers, max(job.Leaves, 1))
	if job.KeepBytes > 0 { // the passes that follow have leaves of their own
		threads = m.workers
	}
	all := rates{
		operations:     threads * m.core.operations,
		termOperations: m.workers * m.core.termOperations,
		sortedWords:    m.workers * m.core.sortedWords,
		bytes:          min(threads*m.core.bytes, hostBytes),
	}
	if max(job.TrafficBytes, job.KeepBytes) <= min(threads, mostCaches)*cachedBytes {
		all.bytes = threads * m.core.bytes
	}
	e := estimate{job: job}
	e.cpu = float64(job.Kernels)*cpuKernel + min(m.core.seconds(&withReuse), threadsStart+all.seconds(&withReuse))
	e.gpu = gpuStart + float64(job.Kernels)*gpuKernel + m.gpu.seconds(&withReuse) + (job.InBytes+job.OutBytes)/busBytes
	if job.InBytes > 0 {
		e.gpu += uploadStart
	}
	if job.KeepBytes > 0 {
		e.gpu += reuses * gpuStart
	}
	return e
}

func (e estimate) String() string {
	return fmt.Sprintf("%.3g operations, with %.3g bytes to move to or from a GPU and %.3g to keep for reuse, "+
		"should take %.3g s on the CPU and %.3g s on the GPU",
		e.job.Operations+e.job.TermOperations, e.job.InBytes+e.job.OutBytes, e.job.KeepBytes, e.cpu, e.gpu)
}
