// Package crew runs work on several goroutines. Waking a thread takes as long as a small
// job, and jobs come in runs, so a goroutine that has finished stays awake for a moment.
package crew

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// linger is how long a goroutine looks for more work. It yields to others all the while.
	linger = 200 * time.Microsecond
	// mostYields ends that where the clock stands still, as it does under testing/synctest.
	mostYields = 1 << 13
)

// job is one call of Do.
type job struct {
	work    func(member int)
	started atomic.Int32
	pending atomic.Int32
	// running is held until the last helper has finished. A WaitGroup could not be shared with goroutines outside a synctest bubble.
	running sync.Mutex
}

var (
	// idle counts the lingering goroutines that nobody has claimed. Each claim is followed by an offer.
	idle   atomic.Int32
	offers = make(chan *job, 256)
)

// Do calls work with each number below members, and returns when all calls have. The caller is member 0, of at least two.
func Do(members int, work func(member int)) {
	j := &job{work: work}
	j.pending.Store(int32(members - 1))
	j.running.Lock()
	for range members - 1 {
		if claim() {
			offers <- j
		} else {
			go serve(j)
		}
	}
	work(0)
	if !spin(j.running.TryLock) {
		j.running.Lock()
	}
}

// Awake returns how many goroutines linger, and so would start on a job at once.
func Awake() int { return int(idle.Load()) }

// spin reports whether done came true while it lingered.
func spin(done func() bool) bool {
	for start, yields := time.Now(), 0; yields < mostYields && time.Since(start) < linger; yields++ {
		if done() {
			return true
		}
		runtime.Gosched()
	}
	return false
}

func claim() bool {
	for count := idle.Load(); count > 0; count = idle.Load() {
		if idle.CompareAndSwap(count, count-1) {
			return true
		}
	}
	return false
}

func serve(j *job) {
	for ; j != nil; j = nextOffer() {
		j.work(int(j.started.Add(1)))
		idle.Add(1) // before the caller goes on, so that its next job finds this goroutine
		if j.pending.Add(-1) == 0 {
			j.running.Unlock()
		}
	}
}

// nextOffer returns nil once the goroutine has lingered, and has claimed itself.
func nextOffer() (j *job) {
	isOffered := func() bool {
		select {
		case j = <-offers:
		default:
		}
		return j != nil
	}
	for !spin(isOffered) {
		if claim() { // if not, an offer is on its way
			return nil
		}
	}
	return j
}

// Copy is copy for slices that do not overlap, on at most the given number of threads.
func Copy(dst, src []uint32, threads int) {
	const wordsPerThread = 1 << 17
	threads = min(threads, len(src)/wordsPerThread)
	if threads < 2 {
		copy(dst, src)
		return
	}
	Do(threads, func(member int) {
		from, to := member*len(src)/threads, (member+1)*len(src)/threads
		copy(dst[from:to], src[from:to])
	})
}
