// Package sorting sorts and selects unsigned keys of 32 or 64 bits, by one quicksort.
//
// It partitions by vectors until the runs are short, and then sorts as many runs at once as a vector has lanes.
// Pivots are random, so that no input is slow, and change no result. To keep the order of equal keys, each
// is joined with its position.
package sorting

import (
	"math/rand/v2"
	"sync"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
)

// Key is what is sorted.
type Key = tile.Key

// Team is the threads that do some work.
type Team struct {
	ISA     *tile.ISA
	Threads int
	// Share does each task once, on any of the threads. It is not needed for one.
	Share func(tasks int, do func(task int))
	// Job says when to give up. The results are then anything.
	Job interface{ Stopped() bool }
}

// each is Share for any number of threads.
func (t *Team) each(tasks int, do func(task int)) {
	if t.Threads > 1 && tasks > 1 {
		t.Share(tasks, do)
		return
	}
	for task := 0; task < tasks && !t.Job.Stopped(); task++ {
		do(task)
	}
}

// stride is the most keys that a thread goes over before it asks whether to give up.
const stride = 1 << 18

// sorter belongs to one thread.
type sorter[K Key] struct {
	lanes[K]
	team *Team
}

// sorters has a pool for each size of key.
var sorters [2]sync.Pool

func hire[K Key](t *Team) *sorter[K] {
	s, ok := sorters[tile.KeyWords[K]()-1].Get().(*sorter[K])
	if !ok || s.ISA != t.ISA {
		s = &sorter[K]{lanes: newLanes[K](t.ISA)}
	}
	s.team = t
	return s
}

// finish completes the work, and gives the sorter back.
func (s *sorter[K]) finish() {
	s.sortRuns()
	s.team = nil
	sorters[tile.KeyWords[K]()-1].Put(s)
}

// sortRows overwrites spare, which is as long as a row.
func (s *sorter[K]) sortRows(keys, spare []K, cols int) {
	const leastRun = 32
	longest := min(max(2*len(keys)/s.count, leastRun), longestRun) // few keys should still fill the lanes
	for ; len(keys) > 0; keys = keys[cols:] {
		s.sort(keys[:cols], keys[:cols], spare[:cols], longest)
	}
}

// sort puts keys in order in home, down to runs of some length. It overwrites spare. All are as long,
// and the keys lie in one of the two.
func (s *sorter[K]) sort(home, keys, spare []K, longest int) {
	for len(keys) > longest {
		pivot := pivotOf(keys)
		lows, ok := s.partition(home, spare, keys, pivot)
		switch {
		case lows > 0 && ok:
			s.sort(home[:lows], home[:lows], spare[len(keys)-lows:], longest)
		case pivot == ^K(0) && ok: // as are all keys
			copy(home, spare)
			return
		case ok: // the pivot is the least key, and its equals need no sorting
			lows, ok = s.partition(home, spare, spare, pivot+1)
		}
		if !ok {
			return
		}
		spare = spare[:len(keys)-lows]
		home, keys = home[lows:], spare
	}
	s.addRun(home, keys)
}

// partition is [tile.Partition] in short calls, unless the job is stopped.
func (s *sorter[K]) partition(low, high, keys []K, pivot K) (lows int, ok bool) {
	for done := 0; done < len(keys); done += stride {
		if len(keys) > stride/4 && s.team.Job.Stopped() {
			return 0, false
		}
		some := keys[done:][:min(stride, len(keys)-done)]
		lows += tile.Partition(&s.Routines, low[lows:], high[done-lows:], some, pivot)
	}
	return lows, true
}

// pivotOf returns the median of three medians of three, from at least nine keys.
func pivotOf[K Key](keys []K) K {
	median := func(a, b, c K) K { return max(min(a, b), min(max(a, b), c)) }
	step := len(keys) / 9
	first := int(uint64(rand.Uint32()) * uint64(step) >> 32)
	from := func(at int) K { return median(keys[at], keys[at+3*step], keys[at+6*step]) }
	return median(from(first), from(first+step), from(first+2*step))
}

// nth returns the key that a sort would put at some rank, and how many are below it. It overwrites
// low and high, which are as long as the keys.
func (s *sorter[K]) nth(keys, low, high []K, rank int) (key K, below int) {
	for {
		pivot := keys[len(keys)/2]
		if len(keys) >= 9 {
			pivot = pivotOf(keys)
		}
		lows := tile.Partition(&s.Routines, low, high, keys, pivot)
		switch {
		case rank < lows:
			keys = low[:lows]
			continue
		case lows == 0 && pivot == ^K(0):
			return pivot, below
		case lows == 0:
			if lows = tile.Partition(&s.Routines, low, high, high[:len(keys)], pivot+1); rank < lows {
				return pivot, below
			}
		}
		keys, rank, below = high[:len(keys)-lows], rank-lows, below+lows
	}
}
