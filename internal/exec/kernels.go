package exec

import (
	"fmt"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/scratch"
)

// kernelRunner runs the passes of one plan. It keeps its memory for the next.
type kernelRunner struct {
	frame   *frame
	session *session

	plan *fuse.Plan
	// stores holds a use of the store of each buffer, from when it is needed until its last pass has run.
	stores []*store
	// isSmall says that all buffers together fit one window, so that no reach needs measuring.
	isSmall bool

	pass          fuse.Bound
	kind          fuse.SinkKind
	maxPoints     float64 // of a window, where memory or time has set a bound
	window        backend.Window
	reads, writes []reach
	staged        []backend.Buffer // and lent last for one window
	lent          []*scratch.Block
	trail         backend.Buffer // between the windows of a scan
	count         [1]uint32
}

func (r *kernelRunner) start(plan *fuse.Plan) {
	f, total := r.frame, 0.0
	r.plan = plan
	resize(&r.stores, len(plan.Buffers)) // which end has left empty
	for k := range plan.Buffers {
		if b := &plan.Buffers[k]; b.Register == fuse.Written {
			total += float64(b.Words.In(f.values))
		} else {
			s := f.registers[b.Register]
			s.users++
			r.stores[k], total = s, total+float64(s.words)
		}
	}
	r.isSmall = total <= float64(min(r.session.limits.StagedWords, r.session.limits.ViewWords))
}

// written returns the store of a buffer that passes write. It is made late, so that a long plan reuses a few.
func (r *kernelRunner) written(buffer int) *store {
	if r.stores[buffer] == nil {
		r.stores[buffer] = r.frame.newStore(r.plan.Buffers[buffer].Words.In(r.frame.values))
	}
	return r.stores[buffer]
}

func (r *kernelRunner) end() {
	for k, s := range r.stores {
		if s != nil {
			r.dropStore(k)
		}
	}
	r.stores, r.plan, r.pass.Kernel = r.stores[:0], nil, nil
}

func (r *kernelRunner) dropStore(buffer int) {
	r.frame.drop(r.stores[buffer])
	r.stores[buffer] = nil
}

func (r *kernelRunner) run() error {
	for k := range r.plan.Passes {
		r.plan.Passes[k].Bind(r.frame.values, &r.pass)
		if err := r.runPass(); err != nil {
			return err
		}
		for _, read := range r.pass.Reads {
			r.dropAfter(k, read.Buffer)
		}
		if r.pass.Kernel.IsCarried() {
			r.dropAfter(k, r.pass.Carries.Buffer)
		}
	}
	return nil
}

func (r *kernelRunner) dropAfter(pass, buffer int) {
	if r.plan.Buffers[buffer].LastUse == pass {
		r.dropStore(buffer)
	}
}

func (r *kernelRunner) runPass() error {
	for k := range r.pass.Writes {
		r.written(r.pass.Writes[k].Buffer)
	}
	r.kind = r.pass.Kernel.Kind()
	r.maxPoints = r.firstBound()
	if err := r.placeBuffers(); err != nil {
		return err
	}
	whole := &box{rows: {len: r.pass.Rows}, cols: {len: r.pass.Cols}, depth: {len: max(r.pass.Depth, 1)}}
	defer r.freeTrail()
	if r.isPaced() {
		return r.coverPaced(whole)
	}
	return r.cover(whole)
}

// tooLarge reports a step that cannot run in windows.
func (r *kernelRunner) tooLarge(words int) error {
	s := r.session
	return s.fatal(fmt.Errorf("%w: a step needs %d bytes at once, and the largest binding of %s has %d",
		backend.ErrMemory, 4*int64(words), s.backend.Name(), 4*int64(s.limits.ViewWords)))
}
