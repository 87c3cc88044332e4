package crew

import (
	"runtime"
	"slices"
	"sync/atomic"
	"time"
)

const (
	mostHelpers = 1 << 10
	// linger is how long a helper looks for more work.
	linger = 200 * time.Microsecond
	// mostLooks ends that where the clock stands still, as it does under testing/synctest.
	mostLooks = 1 << 15
)

var (
	// board lists the open jobs. A list is never changed, so helpers can watch it from their caches.
	board atomic.Pointer[[]*job]
	// isAwake says which helpers have a goroutine.
	isAwake [mostHelpers]atomic.Bool
)

func init() { board.Store(new([]*job)) }

// post opens a job to the helpers that follow those of the other open jobs, and wakes them.
func post(j *job) {
	for isPosted := false; !isPosted; {
		old := board.Load()
		j.firstHelper = freeHelpers(*old, len(j.seats)-1)
		open := append(slices.Clip(*old), j)
		isPosted = board.CompareAndSwap(old, &open)
	}
	for helper := j.firstHelper; helper < j.firstHelper+len(j.seats)-1; helper++ {
		if !isAwake[helper].Load() && !isAwake[helper].Swap(true) {
			go serve(helper)
		}
	}
}

// freeHelpers returns the first of n helpers in a row. Jobs have theirs in common only once each core has one.
func freeHelpers(open []*job, n int) (first int) {
	if len(open) == 0 {
		return 0
	}
	last := open[len(open)-1]
	first = last.firstHelper + len(last.seats) - 1
	if first+n >= min(runtime.GOMAXPROCS(0), mostHelpers) {
		return 0
	}
	return first
}

func withdraw(j *job) {
	for isWithdrawn := false; !isWithdrawn; {
		old := board.Load()
		at := slices.Index(*old, j)
		open := slices.Concat((*old)[:at], (*old)[at+1:])
		isWithdrawn = board.CompareAndSwap(old, &open)
	}
}

// serve is a helper, until it has lingered in vain.
func serve(number int) {
	h := helper{number: number}
	for {
		for spin(h.look) {
		}
		isAwake[number].Store(false)
		// A job that was posted just before has not woken anyone.
		if board.Load() == h.seen || isAwake[number].Swap(true) {
			return
		}
	}
}

type helper struct {
	number int
	seen   *[]*job
	// yielded is the latest beat in which it has given way.
	yielded time.Duration
}

// look does the helper's part of any new jobs, and reports whether it had one.
func (h *helper) look(now time.Duration) (hasWorked bool) {
	open := board.Load()
	if open == h.seen {
		h.giveWay(now)
		return false
	}
	h.seen = open
	for _, j := range *open {
		if member := h.number - j.firstHelper + 1; member > 0 && member < len(j.seats) && j.join(member) {
			hasWorked = true
		}
	}
	return hasWorked
}

// giveWay lets other goroutines run, once in a millisecond. Helpers take turns at it: together
// they would fight for the scheduler's lock, fall asleep on it, and come back on other cores.
func (h *helper) giveWay(now time.Duration) {
	const beatsInARound = 16
	beat := now / (time.Millisecond / beatsInARound)
	if beat != h.yielded && int(beat%beatsInARound) == h.number%beatsInARound {
		h.yielded = beat
		runtime.Gosched()
	}
}

// spin reports whether done came true while it lingered. Reading the clock also spares a core that shares its units.
func spin(done func(now time.Duration) bool) bool {
	start := clock()
	for now, looks := start, 0; looks < mostLooks && now-start < linger; now, looks = clock(), looks+1 {
		if done(now) {
			return true
		}
	}
	return false
}

var started = time.Now()

func clock() time.Duration { return time.Since(started) }
