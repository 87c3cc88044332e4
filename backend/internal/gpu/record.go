package gpu

import (
	"sync"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/backend/internal/gpu/shader"
)

// command is recorded work. A dispatch gets its Pipeline when it is submitted.
type command struct {
	driver.Command
	pipeline *pipeline // nil for a copy
	work     float64
	// isGuess says that the work depends on the data, so that its time says little of the device's speed.
	isGuess bool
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
	bindings []driver.Range

	// job is being recorded, and scratch holds its temporaries.
	job     shader.Job
	scratch []*buffer
}

var recordings = sync.Pool{New: func() any { return new(recording) }}

func (r *recording) recordCopy(to, from driver.Range) {
	r.commands = append(r.commands, command{Command: driver.Command{From: from, To: to}})
}

func (r *recording) recordClear(b *buffer) {
	r.recordCopy(driver.Range{Buffer: b.Buffer, Words: b.words}, driver.Range{})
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
		q.bindings = append(q.bindings, driver.Range{Buffer: q.bufferOf(b).Buffer, Offset: b.Offset, Words: b.Words})
	}
	q.commands = append(q.commands, commandOf(d, p, q.uniforms[firstUniform:], q.bindings[firstBinding:]))
	q.work += d.Work
	return nil
}

func commandOf(d *shader.Dispatch, p *pipeline, uniforms []uint32, bindings []driver.Range) command {
	return command{
		Command:  driver.Command{Workgroups: d.Groups, Uniforms: uniforms, Bindings: bindings},
		pipeline: p, work: d.Work, isGuess: d.IsGuess,
	}
}

func (q *queue) bufferOf(b shader.Binding) *buffer {
	switch b.Kind {
	case shader.WindowBuffer:
		return b.Buffer.(*buffer)
	case shader.ScratchBuffer:
		return q.scratch[b.Scratch]
	}
	return q.faultsOfJob().buffer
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
