package exec

import (
	"errors"
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/scratch"
)

// run is one execution of a plan. It keeps its memory for the next.
type run struct {
	*Session
	plan   *fuse.Plan
	leaves []*fuse.Node
	stores []store

	// isSmall says that all buffers together fit one window, so that no reach needs measuring.
	isSmall bool

	pass      *fuse.Pass
	maxPoints float64 // of a window, where memory or time has set a bound
	window    backend.Window
	reads     []reach
	staged    []backend.Buffer // and lent last for one window
	lent      []*scratch.Block
	count     [1]uint32
}

// store is where a buffer of the plan is at present. Windows bind it in place if it is on
// the backend. Otherwise each stages its part, from or to the host.
type store struct {
	words  int
	buffer backend.Buffer
	host   []uint32
	fill   func(dst []uint32, start int) error

	want    *Want
	block   *scratch.Block // behind host
	foreign bool           // buffer belongs to a Held
	pending bool           // host is not written until the next Wait
}

func (r *run) execute(s *Session, plan *fuse.Plan, leaves []*fuse.Node, wants []Want) error {
	r.Session, r.plan, r.leaves = s, plan, leaves
	r.stores = slices.Grow(r.stores[:0], len(plan.Buffers))[:len(plan.Buffers)]
	defer r.clean()
	if err := r.prepare(wants); err != nil {
		return err
	}
	for k := range plan.Passes {
		if err := r.runPass(k); err != nil {
			return err
		}
	}
	if err := r.collect(); err != nil {
		return err
	}
	r.deliver(wants)
	return nil
}

func (r *run) prepare(wants []Want) error {
	total := 0
	for k, b := range r.plan.Buffers {
		s := &r.stores[k]
		s.words, total = b.Words, total+b.Words
		if b.Leaf < 0 {
			continue
		}
		switch data := r.leaves[b.Leaf].Data().(type) {
		case Slice:
			s.host = data.Words()
		case *Filler:
			s.fill = data.Fill
		case *Held:
			if err := r.useHeld(s, data); err != nil {
				return err
			}
		}
	}
	r.isSmall = total <= min(r.limits.StagedWords, r.limits.ViewWords)
	results := r.plan.Results
	for k := range wants {
		if needsKernel(&wants[k]) {
			r.stores[results[0]].want, results = &wants[k], results[1:]
		}
	}
	if err := r.checkSizes(); err != nil {
		return err
	}
	r.placeResults()
	return nil
}

func (r *run) useHeld(s *store, h *Held) (err error) {
	if err := r.Hold(h); err != nil {
		return err
	}
	switch {
	case h.owner == r.backend:
		s.buffer = h.buffer
	case h.mirrored && !r.limits.Shared:
		s.buffer, err = h.mirrorOn(r, s.words)
	}
	s.foreign = s.buffer != nil
	s.fill = func(dst []uint32, start int) error { return h.fetch(r.ctx, dst, start) }
	return err
}

// unlessFull returns an error of the backend, unless it only says that there is no room.
func (r *run) unlessFull(err error) error {
	if isMemory(err) {
		return nil
	}
	return r.blame(err)
}

// checkSizes refuses a plan that stores more than the host could take over from the backend.
func (r *run) checkSizes() error {
	for k := range r.stores {
		s := &r.stores[k]
		if r.plan.Buffers[k].Leaf >= 0 || s.want != nil && (s.want.Keep || s.want.Node.IsCompact()) {
			continue
		}
		if err := scratch.Check(s.words); err != nil {
			return fmt.Errorf("%w: %w", backend.ErrMemory, err)
		}
	}
	return nil
}

// placeResults gives host results their memory: the caller's, unless something else lies there too.
func (r *run) placeResults() {
	shared := r.overlapping()
	for _, k := range r.plan.Results {
		s := &r.stores[k]
		switch w := s.want; {
		case w.Keep:
		case w.Node.IsCompact() && shared[k]:
		case w.Node.IsCompact():
			s.host = w.Words[:0]
		case cap(w.Words) < s.words:
			s.host = make([]uint32, s.words)
		case shared[k]:
			s.toScratch()
		default:
			s.host = w.Words[:s.words]
		}
	}
}

func (s *store) toScratch() {
	s.block = scratch.Get(s.words)
	s.host = s.block.Words
}

func (r *run) runPass(k int) error {
	r.pass = &r.plan.Passes[k]
	r.maxPoints = r.firstBound()
	if err := r.placeBuffers(); err != nil {
		return err
	}
	if err := r.cover(box{{0, r.pass.Rows}, {0, r.pass.Cols}, {0, max(r.pass.Depth, 1)}}); err != nil {
		return err
	}
	for _, read := range r.pass.Reads {
		r.dropAfter(k, read.Buffer)
	}
	if r.pass.Kernel.Sinks[0].Carried {
		r.dropAfter(k, r.pass.Carries.Buffer)
	}
	return nil
}

func (r *run) dropAfter(pass, buffer int) {
	if s := &r.stores[buffer]; r.plan.Buffers[buffer].LastUse == pass && s.want == nil {
		r.unload(s)
	}
}

func (r *run) unload(s *store) {
	if s.buffer != nil && !s.foreign {
		r.queue.Free(s.buffer)
	}
	s.buffer, s.foreign = nil, false
}

// wait lets queued work take effect, and reports its faults.
func (r *run) wait() error {
	faults, err := r.queue.Wait()
	if err != nil {
		return r.blame(err)
	}
	return faultError(faults)
}

// collect brings the results that later passes have read to the host, and waits.
func (r *run) collect() error {
	if len(r.plan.Passes) == 0 {
		return nil
	}
	for _, k := range r.plan.Results {
		s := &r.stores[k]
		var err error
		switch {
		case s.want.Keep && s.want.Node.IsCompact():
			err = r.trim(s)
		case !s.want.Keep && s.buffer != nil && !r.limits.Shared:
			err = r.blame(r.queue.Fetch(s.host, backend.View{Buffer: s.buffer, Len: s.words}))
		}
		if err != nil {
			return err
		}
	}
	return r.wait()
}

// deliver cannot fail, so it alone may write over a source.
func (r *run) deliver(wants []Want) {
	for k := range wants {
		if w := &wants[k]; !needsKernel(w) {
			words, _ := w.Node.Scalar()
			w.Words, w.Len = append(w.Words[:0], words[:len(words)*w.Node.Len]...), w.Node.Len
		}
	}
	for _, k := range r.plan.Results {
		s := &r.stores[k]
		w := s.want
		switch {
		case w.Keep && w.Len == 0 && w.Node.IsCompact():
		case w.Keep:
			kept := &memory{buffer: s.buffer, owner: r.backend, mirrored: r.chooses && r.limits.Shared && s.words <= maxMirrored}
			w.Held, s.buffer = kept.handle(), nil
		case s.block != nil, cap(w.Words) >= len(s.host) && len(s.host) > 0 && &w.Words[:1][0] != &s.host[0]:
			w.Words = append(w.Words[:0], s.host...)
		default:
			w.Words = s.host
		}
		if !w.Node.IsCompact() {
			w.Len = w.Node.Len
		}
	}
	for k := range r.stores {
		if block := r.stores[k].block; block != nil {
			block.Release()
		}
	}
}

// clean leaves scratch blocks to the collector: after an error a fetch may still be aimed at them.
func (r *run) clean() {
	for k := range r.stores {
		r.unload(&r.stores[k])
	}
	clear(r.stores)
	r.plan, r.leaves, r.pass = nil, nil, nil
}

func isMemory(err error) bool { return errors.Is(err, backend.ErrMemory) }

// tooLarge reports a step that cannot run in windows.
func (r *run) tooLarge(words int) error {
	return r.blame(fmt.Errorf("%w: a step needs %d bytes at once, and the largest binding of %s has %d",
		backend.ErrMemory, 4*int64(words), r.backend.Name(), 4*int64(r.limits.ViewWords)))
}
