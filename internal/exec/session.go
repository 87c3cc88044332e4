// Package exec runs plans on any backend. It owns what would otherwise be written
// once for each: windows, staging, spilling, retries, aliasing and lifetimes.
package exec

import (
	"context"
	"errors"
	"fmt"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// The errors that kernels raise.
var (
	ErrIndex    = errors.New("index out of range")
	ErrLoop     = errors.New("a loop ran out of turns")
	ErrEmpty    = errors.New("no elements")
	ErrOverflow = errors.New("overflow")
)

func faultError(faults ir.Fault) error {
	switch {
	case faults&ir.FaultIndex != 0:
		return fmt.Errorf("%w: an index or a key lies outside its array or its groups", ErrIndex)
	case faults&ir.FaultLoop != 0:
		return fmt.Errorf("%w: a nest of loops can take %d for each element, and about 65000 on a software adapter", ErrLoop, ir.MaxTurns)
	case faults&ir.FaultEmpty != 0:
		return fmt.Errorf("%w: this reduction has no value for an empty input", ErrEmpty)
	case faults != 0:
		return fmt.Errorf("%w: an exact integer result does not fit its type", ErrOverflow)
	}
	return nil
}

// Want is a node to compute, and what became of it.
type Want struct {
	Node *fuse.Node
	// Keep asks for Held in place of Words.
	Keep bool
	// Words is the result. Its capacity is reused, and may be that of a source.
	Words []uint32
	// Held is the result if it is kept. It is nil if there are no elements.
	Held *Held
	// Len is the number of elements.
	Len int
}

// Session is the use of one backend by one run, which can evaluate several plans.
type Session struct {
	// Weight is how many times the first plan is likely to run, for a backend that chooses.
	Weight float64
	// Report, if not nil, is given each plan in place of running it.
	Report func(plan *fuse.Plan, on backend.Backend, reason fmt.Stringer)

	ctx     context.Context
	backend backend.Backend
	limits  *backend.Limits
	reason  fmt.Stringer
	queue   backend.Queue
	holds   map[*Held]bool
	failed  bool
	chooses bool

	nodes []*fuse.Node
	run   run
}

// Start prepares s, which may have been used before, for a run on b.
func (s *Session) Start(ctx context.Context, b backend.Backend) {
	s.ctx, s.Weight, s.Report, s.reason, s.failed = ctx, 1, nil, nil, false
	_, s.chooses = b.(backend.Chooser)
	s.use(b)
}

func (s *Session) use(b backend.Backend) { s.backend, s.limits = b, b.Limits() }

// Backend returns where the session runs, which a chooser decides at the first plan.
func (s *Session) Backend() backend.Backend { return s.backend }

// Failed reports whether the last error came from the backend, and not from the data or the caller.
func (s *Session) Failed() bool { return s.failed }

// Pause lets go of the backend and of kept data, so that they can be closed. The session can go on afterwards.
func (s *Session) Pause() {
	if s.queue != nil {
		s.queue.End()
		s.queue = nil
	}
	for held := range s.holds {
		held.release()
	}
	clear(s.holds)
}

// Hold keeps h from being closed until the next Pause.
func (s *Session) Hold(h *Held) error {
	if s.holds[h] {
		return nil
	}
	if err := h.acquire(); err != nil {
		return err
	}
	if s.holds == nil {
		s.holds = map[*Held]bool{}
	}
	s.holds[h] = true
	return nil
}

// Suits reports whether h lies where the session could keep data itself.
func (s *Session) Suits(h *Held) bool {
	return h.owner == s.backend || s.chooses
}

// Discard closes data that only this session has used.
func (s *Session) Discard(h *Held) {
	if s.holds[h] {
		delete(s.holds, h)
		h.release()
	}
	h.Close()
}

// Evaluate computes nodes of g, in shared passes. After an error no source has been written.
func (s *Session) Evaluate(g *fuse.Graph, wants []Want) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	s.nodes, s.failed = s.nodes[:0], false
	for k := range wants {
		if needsKernel(&wants[k]) {
			s.nodes = append(s.nodes, wants[k].Node)
		}
	}
	defer clear(s.nodes)
	plan, leaves := g.Plan(&s.limits.Limits, s.nodes...)
	if chooser, ok := s.backend.(backend.Chooser); ok && len(s.nodes) > 0 {
		chosen, reason := chooser.Choose(s.estimate(plan, leaves, wants))
		if chosen.Limits() != s.limits {
			plan, leaves = g.Plan(&chosen.Limits().Limits, s.nodes...)
		}
		s.use(chosen)
		s.reason = reason
	}
	if s.Report != nil {
		s.Report(plan, s.backend, s.reason)
		for k := range wants {
			wants[k].Len = wants[k].Node.Len
		}
		return nil
	}
	if err := s.begin(); err != nil {
		return err
	}
	return s.run.execute(s, plan, leaves, wants)
}

// needsKernel is false for a result that is known without running anything.
func needsKernel(w *Want) bool {
	_, isScalar := w.Node.Scalar()
	return w.Node.Len > 0 && (w.Keep || !isScalar)
}

// begin starts a queue. A chooser that has not yet chosen is only asked whether it is open.
func (s *Session) begin() (err error) {
	if _, undecided := s.backend.(backend.Chooser); undecided {
		q, err := s.backend.Begin(s.ctx)
		if err == nil {
			q.End()
		}
		return err
	}
	if s.queue == nil {
		s.queue, err = s.backend.Begin(s.ctx)
	}
	return s.blame(err)
}

// blame notes that err, if it is no cancellation or Close, is the backend's.
func (s *Session) blame(err error) error {
	if err != nil && s.ctx.Err() == nil && !errors.Is(err, backend.ErrClosed) {
		s.failed = true
	}
	return err
}

func (s *Session) estimate(plan *fuse.Plan, leaves []*fuse.Node, wants []Want) backend.Job {
	job := backend.Job{Kernels: int(s.Weight) * len(plan.Passes)}
	for k := range plan.Passes {
		w := plan.Passes[k].Work()
		job.Leaves = max(job.Leaves, s.Weight*float64(plan.Passes[k].Rows)*float64(plan.Passes[k].Leaves()))
		job.Operations += s.Weight * w.Operations
		job.TermOperations += s.Weight * w.TermOperations
		job.SortedWords += s.Weight * w.SortedWords
		job.TrafficBytes += s.Weight * (w.ReadBytes + w.WrittenBytes)
	}
	for _, b := range plan.Buffers {
		if b.Leaf < 0 {
			continue
		}
		switch held, isHeld := leaves[b.Leaf].Data().(*Held); {
		case isHeld && !held.owner.Limits().Shared:
			job.Home = held.owner
		case !isHeld || !held.mirrored:
			job.InBytes += s.Weight * 4 * float64(b.Words)
		}
	}
	for _, w := range wants {
		if bytes := 4 * float64(w.Node.Len*len(w.Node.Types)); w.Keep && !w.Node.IsCompact() {
			job.KeepBytes += bytes
		} else {
			job.OutBytes += s.Weight * bytes
		}
	}
	return job
}
