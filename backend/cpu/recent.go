package cpu

import "github.com/millrace-go/millrace/fuse"

// recentKernels is what a queue ran last. It finds a kernel, and a worker for it,
// with no lock, hash or pool, each of which costs as much as hundreds of elements.
type recentKernels struct {
	entries [8]recentKernel
	oldest  int
}

type recentKernel struct {
	source   *fuse.Kernel
	backend  *Backend
	compiled *kernel
	worker   *worker
}

func (r *recentKernels) find(source *fuse.Kernel, j *job) *recentKernel {
	for k := range r.entries {
		if e := &r.entries[k]; e.source == source && e.backend == j.backend {
			return e
		}
	}
	e := &r.entries[r.oldest]
	r.oldest = (r.oldest + 1) % len(r.entries)
	if e.worker != nil {
		e.compiled.dismiss(e.worker)
	}
	compiled := j.backend.compile(source)
	*e = recentKernel{source: source, backend: j.backend, compiled: compiled, worker: compiled.hire(j)}
	return e
}
