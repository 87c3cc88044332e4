package wgpu

import (
	"sync"

	"github.com/millrace-go/millrace/backend/internal/gpu/shader"
	"github.com/millrace-go/millrace/backend/wgpu/internal/native"
)

// command is recorded work: a dispatch if it has a pipeline, or else a copy. A copy from nowhere clears.
type command struct {
	pipeline   *pipeline
	workgroups [2]uint32
	uniforms   []uint32
	bindings   []binding
	work       float64
	// isGuess says that the work depends on the data, so that its time says little of the device's speed.
	isGuess bool

	from, to native.Range
}

// binding is a buffer from an offset on. That it has no end lets windows of any length share a bind group.
type binding struct {
	buffer *buffer
	offset int
}

// recording is the commands that a run has yet to submit. Its memory is reused, so that they allocate nothing.
type recording struct {
	commands []command
	// awaited holds those of their pipelines that were still compiling.
	awaited []*pipeline
	work    float64
	kernels int64
	// uniforms and bindings are behind those of the commands.
	uniforms []uint32
	bindings []binding

	// job is being recorded, and scratch holds its temporaries.
	job     shader.Job
	scratch []*buffer
}

var recordings = sync.Pool{New: func() any { return new(recording) }}

func (r *recording) recordCopy(to, from native.Range) {
	r.commands = append(r.commands, command{from: from, to: to})
}

// usePipeline has the next submission wait for a pipeline that is still compiling. The lock is held.
func (q *queue) usePipeline(d *shader.Dispatch) (*pipeline, error) {
	p, err := q.device.usePipeline(d)
	if err == nil && p.compiled == nil {
		q.awaited = append(q.awaited, p)
	}
	return p, err
}

// recordDispatch records a dispatch of the job. The lock is held.
func (q *queue) recordDispatch(d *shader.Dispatch) error {
	p, err := q.usePipeline(d)
	if err != nil {
		return err
	}
	firstUniform, firstBinding := len(q.uniforms), len(q.bindings)
	q.uniforms = append(q.uniforms, d.Uniforms...)
	for _, b := range d.Bindings {
		q.bindings = append(q.bindings, binding{buffer: q.bufferOf(b), offset: b.Offset})
	}
	q.commands = append(q.commands, command{
		pipeline:   p,
		workgroups: d.Groups,
		uniforms:   q.uniforms[firstUniform:],
		bindings:   q.bindings[firstBinding:],
		work:       d.Work,
		isGuess:    d.IsGuess,
	})
	q.work += d.Work
	return nil
}

func (q *queue) bufferOf(b shader.Binding) *buffer {
	switch b.Kind {
	case shader.WindowBuffer:
		return b.Buffer.(*buffer)
	case shader.ScratchBuffer:
		return q.scratch[b.Scratch]
	}
	return q.faults
}

// reset drops the commands. The lock is held.
func (r *recording) reset() {
	for k := range r.commands {
		if p := r.commands[k].pipeline; p != nil {
			p.drop()
		}
	}
	r.commands, r.awaited, r.bindings = emptied(r.commands), emptied(r.awaited), emptied(r.bindings)
	r.uniforms, r.work, r.kernels = r.uniforms[:0], 0, 0
}

// emptied returns s with no elements, and lets go of what they point to.
func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}
