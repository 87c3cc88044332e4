// Package crew shares tasks among goroutines, within a few microseconds.
//
// Waking a thread takes as long as a small job, and jobs come in runs. So a helper that has finished
// stays awake for a moment, and nobody waits for one that has not arrived. Each takes the same part
// of every job, which it may then find in its cache.
package crew

import (
	"sync"
	"sync/atomic"
	"time"
)

// Member is a goroutine that takes part in a job.
type Member struct {
	job *job
	// Number is 0 on the caller's goroutine.
	Number int
}

// Tasks yields the member's own tasks, and then those that the others have not begun.
func (m Member) Tasks(yield func(task int) bool) {
	seats := m.job.seats
	for k := range seats {
		s := &seats[(m.Number+k)%len(seats)]
		for s.next.Load() < s.end {
			if task := s.next.Add(1) - 1; task < s.end && !yield(int(task)) {
				return
			}
		}
	}
}

// Do shares the numbers below tasks among at most so many members, of which the caller is one. It returns when
// all members have. A task is done once, unless a member leaves its loop, so tasks must not wait for each other.
func Do(members, tasks int, work func(Member)) {
	j := &job{work: work, seats: make([]seat, max(min(members, tasks, mostHelpers+1), 1))}
	each, longer := tasks/len(j.seats), tasks%len(j.seats)
	for member := range j.seats {
		j.seats[member].next.Store(int64(member*each + min(member, longer)))
		j.seats[member].end = int64((member+1)*each + min(member+1, longer))
	}
	post(j)
	defer j.close()
	work(Member{j, 0})
}

// job is one call of Do.
type job struct {
	work  func(Member)
	seats []seat
	// firstHelper has seat 1, and the helpers after it have the others.
	firstHelper int
}

// seat is a member's place in a job, and its own run of tasks. It fills a cache line.
type seat struct {
	next atomic.Int64
	end  int64
	// taken is held by a helper that works, or for good by the caller. A WaitGroup or a channel could not be
	// shared with goroutines outside a synctest bubble.
	taken sync.Mutex
	// isLeft is set by a helper that has finished.
	isLeft atomic.Bool
	_      [36]byte
}

// join works as a member, and reports whether its seat was still to be had.
func (j *job) join(member int) bool {
	s := &j.seats[member]
	if s.isLeft.Load() || !s.taken.TryLock() {
		return false
	}
	defer s.taken.Unlock()
	defer s.isLeft.Store(true)
	j.work(Member{j, member})
	return true
}

// close takes the seats that are empty, and waits for the others to be left.
func (j *job) close() {
	withdraw(j)
	for member := 1; member < len(j.seats); member++ {
		s := &j.seats[member]
		isEmpty := func(time.Duration) bool { return s.isLeft.Load() || s.taken.TryLock() }
		if !isEmpty(0) && !spin(isEmpty) {
			s.taken.Lock()
		}
	}
}
