// Package crew runs work on several goroutines. Waking a thread takes as long as a small
// job, and jobs come in runs, so a goroutine that has finished stays awake for a moment.
package crew

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// linger is how long a goroutine looks for more work. It yields to others all the while.
const linger = 200 * time.Microsecond

// job is one call of Do.
type job struct {
	work    func(member int)
	started atomic.Int32
	pending atomic.Int32
	ended   sync.WaitGroup
}

var (
	// idle counts the lingering goroutines that nobody has claimed. Each claim is followed by an offer.
	idle   atomic.Int32
	offers = make(chan *job, 256)
)

// Do calls work with each number below members, all at once, and returns when all have. The caller is member 0.
func Do(members int, work func(member int)) {
	j := &job{work: work}
	j.pending.Store(int32(members - 1))
	j.ended.Add(members - 1)
	for range members - 1 {
		if claim() {
			offers <- j
		} else {
			go serve(j)
		}
	}
	work(0)
	for start := time.Now(); j.pending.Load() > 0 && time.Since(start) < linger; {
		runtime.Gosched()
	}
	j.ended.Wait()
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
		j.ended.Done()
		j.pending.Add(-1)
	}
}

// nextOffer returns nil once the goroutine has lingered, and has claimed itself.
func nextOffer() *job {
	for start := time.Now(); time.Since(start) < linger || !claim(); runtime.Gosched() {
		select {
		case j := <-offers:
			return j
		default:
		}
	}
	return nil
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
