package cpu

import (
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/millrace-go/millrace/backend/cpu/internal/radix"
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
)

// longestRun is the most keys that a network sorts. Lengths are rounded up to a multiple of runStep.
const longestRun, runStep = 128, 4

// quicksorter sorts keys that nothing rides with. It partitions them by vectors until the runs are short, and
// then sorts as many runs at once as a vector has lanes.
type quicksorter struct {
	tile.Routines
	job *job
	// homes are where the runs that wait are to end up. Meanwhile each lies in a line.
	homes                    [][]uint32
	lines, vectors           []uint32
	lineStarts, vectorStarts []int
	networks                 [longestRun/runStep + 1]*tile.Network
}

var (
	quicksorters sync.Pool
	largestKeys  = slices.Repeat([]uint32{math.MaxUint32}, longestRun)
)

// quicksort lends use a sorter, whose work is complete once this returns.
func (j *job) quicksort(use func(q *quicksorter)) {
	q, ok := quicksorters.Get().(*quicksorter)
	if !ok || q.ISA != j.isa {
		q = newQuicksorter(j.isa)
	}
	q.job = j
	use(q)
	q.sortRuns()
	q.job = nil
	quicksorters.Put(q)
}

func newQuicksorter(isa *tile.ISA) *quicksorter {
	words := isa.VectorWords * longestRun
	q := &quicksorter{Routines: tile.Routines{ISA: isa}, lines: tile.Aligned(words), vectors: tile.Aligned(words)}
	for lane := range isa.VectorWords {
		q.lineStarts = append(q.lineStarts, lane*longestRun)
	}
	for position := range longestRun {
		q.vectorStarts = append(q.vectorStarts, position*isa.VectorWords)
	}
	return q
}

// sort puts keys in order in home. It overwrites spare. All are as long, and the keys lie in one of the two.
func (q *quicksorter) sort(home, keys, spare []uint32) {
	q.sortWithin(home, keys, spare, 2*bits.Len(uint(len(keys))))
}

// sortWithin leaves what is still long after some partitions to the radix sort, which no input slows down.
func (q *quicksorter) sortWithin(home, keys, spare []uint32, partitions int) {
	for ; len(keys) > longestRun; partitions-- {
		if partitions == 0 {
			copy(home, keys)
			_ = radix.Sort(home, spare, q.job.sortTasks) // the queue reports a job that was stopped
			return
		}
		pivot := pivotOf(keys)
		lows, ok := q.partition(home, spare, keys, pivot)
		switch {
		case lows > 0 && ok:
			q.sortWithin(home[:lows], home[:lows], spare[len(keys)-lows:], partitions-1)
		case pivot == math.MaxUint32 && ok: // as are all keys
			copy(home, spare)
			return
		case ok: // the pivot is the least key, and its equals need no sorting
			lows, ok = q.partition(home, spare, spare, pivot+1)
		}
		if !ok {
			return
		}
		spare = spare[:len(keys)-lows]
		home, keys = home[lows:], spare
	}
	q.addRun(home, keys)
}

// partition is [tile.Routines.Partition] in short calls, unless the job is stopped.
func (q *quicksorter) partition(low, high, keys []uint32, pivot uint32) (lows int, ok bool) {
	for done := 0; done < len(keys); done += radix.Short {
		if done > 0 && q.job.Stopped() {
			return 0, false
		}
		lows += q.Partition(low[lows:], high[done-lows:], keys[done:][:min(radix.Short, len(keys)-done)], pivot)
	}
	return lows, true
}

// pivotOf returns the median of three medians of three.
func pivotOf(keys []uint32) uint32 {
	median := func(a, b, c uint32) uint32 { return max(min(a, b), min(max(a, b), c)) }
	step := len(keys) / 9
	from := func(at int) uint32 { return median(keys[at], keys[at+3*step], keys[at+6*step]) }
	return median(from(step/2), from(step/2+step), from(step/2+2*step))
}

func (q *quicksorter) line(lane int) []uint32 { return q.lines[lane*longestRun:][:longestRun] }

func (q *quicksorter) addRun(home, keys []uint32) {
	if len(keys) < 2 {
		copy(home, keys)
		return
	}
	copy(q.line(len(q.homes)), keys)
	if q.homes = append(q.homes, home); len(q.homes) == q.ISA.VectorWords {
		q.sortRuns()
	}
}

// sortRuns sends those that wait home. Each has a lane, and is filled up with keys that stay behind its own.
func (q *quicksorter) sortRuns() {
	if len(q.homes) == 0 {
		return
	}
	length, lanes := 0, q.ISA.VectorWords
	for _, home := range q.homes {
		length = max(length, ceilDiv(len(home), runStep)*runStep)
	}
	for lane, home := range q.homes {
		copy(q.line(lane)[len(home):length], largestKeys)
	}
	network := &q.networks[length/runStep]
	if *network == nil {
		*network = q.ISA.NewNetwork(radix.MergeExchange(length))
	}
	q.Transpose(q.vectors, lanes, tile.Lines{Words: q.lines, Starts: q.lineStarts, Length: length, ValueWords: 1})
	q.SortLanes(q.vectors, *network)
	sorted := tile.Lines{Words: q.vectors, Starts: q.vectorStarts[:length], Length: lanes, ValueWords: 1}
	q.Transpose(q.lines, longestRun, sorted)
	for lane, home := range q.homes {
		copy(home, q.line(lane))
	}
	clear(q.homes)
	q.homes = q.homes[:0]
}
