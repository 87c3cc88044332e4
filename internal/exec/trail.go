package exec

import (
	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// bindTrails has a window of a scan in one pass go on from the one before, or from an earlier pass.
func (r *kernelRunner) bindTrails(b *box) (err error) {
	p, w, sink := &r.pass, &r.window, &r.pass.Kernel.Sinks[0]
	words := sink.Trail * ir.Words(sink.Acc.State())
	w.LeavesBefore = p.LeavesBefore + b[cols].start/p.Leaf
	if b[cols].start+b[cols].len < p.Cols {
		if r.trail == nil {
			if r.trail, err = r.session.queue.Alloc(words); err != nil {
				return r.session.retriable(err)
			}
		}
		w.Trail = backend.View{Buffer: r.trail, Len: words}
	}
	switch {
	case b[cols].start > 0:
		w.Carries.View = backend.View{Buffer: r.trail, Len: words}
	case p.Kernel.IsCarried():
		earlier := reach{unit: 4}
		earlier.set(p.Carries.Offset, words, axis{len: 1}, axis{len: 1}, axis{len: 1})
		w.Carries.View, err = r.view(r.stores[p.Carries.Buffer], &earlier)
	}
	return err
}

func (r *kernelRunner) freeTrail() {
	if r.trail != nil {
		r.session.queue.Free(r.trail)
		r.trail = nil
	}
}
