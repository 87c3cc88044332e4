package sorting

import (
	"math/bits"
	"math/rand/v2"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/internal/scratch"
)

// Sort sorts each row of the keys. It overwrites spare, which is as long as a row. Threads share only a single row.
func Sort[K Key](t *Team, keys, spare []K, cols int) {
	if t.Threads > 1 && len(keys) == cols && cols >= 2*leastChunk {
		sortInParts(t, keys, spare)
		return
	}
	s := hire[K](t)
	s.sortRows(keys, spare, cols)
	s.finish()
}

const leastChunk, tasksPerThread = 1 << 11, 4

// chunkOf returns how many of n keys make a task. They stay in a cache.
func (t *Team) chunkOf(n int) int {
	const longest = 1 << 15
	return min(max(n/(tasksPerThread*t.Threads), leastChunk), longest)
}

// inChunks shares out a pass over n keys.
func (t *Team) inChunks(n int, do func(from, to int)) {
	chunk := t.chunkOf(n)
	t.each(ceilDiv(n, chunk), func(k int) { do(k*chunk, min((k+1)*chunk, n)) })
}

// sortInParts splits each chunk at the same keys, into a piece for each part of the result.
// The pieces of each part are then brought together, and sorted.
func sortInParts[K Key](t *Team, keys, spare []K) {
	const mostParts = 256
	chunk := t.chunkOf(len(keys))
	chunks := ceilDiv(len(keys), chunk)
	parts := min(1<<(bits.Len(uint(chunks))-1), mostParts)
	splitters := splittersOf(t, keys, spare, parts)

	// The borders of a chunk are where each of its pieces starts, and its length.
	table := scratch.Get(chunks * (parts + 1))
	defer table.Release()
	bordersOf := func(k int) []uint32 { return table.Words[k*(parts+1):][:parts+1] }
	t.inChunks(len(keys), func(from, to int) {
		s, borders := hire[K](t), bordersOf(from/chunk)
		borders[0], borders[parts] = 0, uint32(to-from)
		s.split(spare[from:to], keys[from:to], keys[from:to], splitters, borders)
		s.finish()
	})
	if t.Job.Stopped() {
		return
	}

	starts := make([]int, parts+1)
	for k := range chunks {
		for part, border := range bordersOf(k) {
			starts[part] += int(border)
		}
	}
	t.each(parts, func(part int) {
		for k, next := 0, starts[part]; k < chunks && (k%64 != 0 || !t.Job.Stopped()); k++ {
			next += copy(keys[next:], spare[k*chunk:][bordersOf(k)[part]:bordersOf(k)[part+1]])
		}
	})
	t.each(parts, func(part int) {
		s, from, to := hire[K](t), starts[part], starts[part+1]
		s.sortRows(keys[from:to], spare[from:to], to-from)
		s.finish()
	})
}

// splittersOf returns the keys at which all parts but the first start, by a sample. It overwrites spare.
func splittersOf[K Key](t *Team, keys, spare []K, parts int) []K {
	const perPart = 16
	n := parts * perPart
	sample, s := spare[:n], hire[K](t)
	for k := range sample {
		sample[k] = keys[k*(len(keys)/n)+rand.IntN(len(keys)/n)]
	}
	s.sortRows(sample, spare[n:], n)
	s.finish()
	splitters := make([]K, parts-1)
	for k := range splitters {
		splitters[k] = sample[(k+1)*perPart]
	}
	return splitters
}

// split is sort that goes no further than to pieces. It is given their first and last border, and sets the others.
func (s *sorter[K]) split(home, keys, spare, splitters []K, borders []uint32) {
	if len(splitters) == 0 {
		copy(home, keys)
		return
	}
	middle := len(splitters) / 2
	lows := tile.Partition(&s.Routines, home, spare, keys, splitters[middle])
	highs := spare[:len(keys)-lows]
	borders[middle+1] = borders[0] + uint32(lows)
	s.split(home[:lows], home[:lows], spare[len(highs):], splitters[:middle], borders[:middle+2])
	s.split(home[lows:], highs, highs, splitters[middle+1:], borders[middle+1:])
}
