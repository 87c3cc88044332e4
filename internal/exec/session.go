package exec

import (
	"context"
	"errors"
	"runtime"

	"github.com/millrace-go/millrace/backend"
)

// session is a run's use of a backend.
type session struct {
	ctx     context.Context
	backend backend.Backend
	limits  *backend.Limits
	// queue is nil while the run is paused.
	queue backend.Queue
	// waits counts the calls of wait that have succeeded.
	waits int
	// pacedArrival is the count of those from which the latest window of a paced kernel has ended.
	pacedArrival int
	// isAlone says that the run has the backend to itself.
	isAlone bool
	// hasFailed says that an error has come from the backend, and not from the data or the caller.
	hasFailed bool
}

// begin starts a queue, unless there is one.
func (s *session) begin() error {
	if s.queue != nil {
		return nil
	}
	turnstile := s.limits.Turnstile
	if turnstile != nil {
		if err := turnstile.Enter(s.ctx); err != nil {
			return err
		}
	}
	queue, err := s.backend.Begin(s.ctx)
	if err == nil {
		s.queue = queue
	} else if turnstile != nil {
		turnstile.Leave(false)
	}
	return s.fatal(err)
}

// end drops what has not taken effect, and lets go of the backend.
func (s *session) end() {
	if s.queue == nil {
		return
	}
	s.queue.End()
	if s.limits.Turnstile != nil {
		s.limits.Turnstile.Leave(s.isAlone)
	}
	s.queue, s.isAlone = nil, false
}

// pause finishes what is queued and lets go of the backend, so that the user's code can close it or use it.
func (s *session) pause() error {
	if s.queue == nil {
		return nil
	}
	err := s.wait()
	s.end()
	return err
}

// isCrowded reports whether some run has found too little memory, and is alone or waits to be.
func (s *session) isCrowded() bool {
	return s.limits.Turnstile != nil && s.limits.Turnstile.IsClaimed()
}

// claim waits until the run has the backend to itself. It reports false if that was so already.
func (s *session) claim() (bool, error) {
	if s.limits.Turnstile == nil || s.isAlone {
		return false, nil
	}
	if err := s.wait(); err != nil {
		return false, err
	}
	err := s.limits.Turnstile.Claim(s.ctx)
	s.isAlone = err == nil
	return s.isAlone, err
}

// wait lets queued work take effect, and reports its faults.
func (s *session) wait() error {
	faults, err := s.queue.Wait()
	if err != nil {
		return s.fatal(err)
	}
	s.waits++
	if faults != 0 {
		return fault(faults)
	}
	return nil
}

func (s *session) free(b backend.Buffer) {
	if s.queue != nil {
		s.queue.Free(b)
	} else {
		b.Release()
	}
}

// fatal returns an error of the backend that ends the run. It notes that another backend might do better.
func (s *session) fatal(err error) error {
	if err != nil {
		s.noteFailure(err)
	}
	return err
}

func (s *session) noteFailure(err error) {
	s.hasFailed = s.hasFailed || s.ctx.Err() == nil && !errors.Is(err, backend.ErrClosed)
}

// retriable is fatal, but for a lack of memory, after which the caller makes room or tries less.
func (s *session) retriable(err error) error {
	if err == nil || lacksMemory(err) {
		return err
	}
	return s.fatal(err)
}

// optional is fatal, but for a lack of memory, which is no error where the caller can do without.
func (s *session) optional(err error) error {
	if err == nil || lacksMemory(err) {
		return nil
	}
	return s.fatal(err)
}

// mayRetry reports whether err is a lack of memory that has not ended the run.
func (s *session) mayRetry(err error) bool { return lacksMemory(err) && !s.hasFailed }

func lacksMemory(err error) bool { return err != nil && errors.Is(err, backend.ErrMemory) }

// copiers returns how many threads may copy host memory: no more than the backend itself would use, if it says.
func (s *session) copiers() int {
	if threaded, ok := s.backend.(interface{ Workers() int }); ok {
		return threaded.Workers()
	}
	return runtime.GOMAXPROCS(0)
}

// work returns how many operations a window should hold, on a backend that limits them.
func (s *session) work() float64 {
	if pacer, ok := s.backend.(backend.Pacer); ok {
		return min(pacer.Work(), s.limits.Work)
	}
	return s.limits.Work
}
