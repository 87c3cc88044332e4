package cpu

import (
	"math/bits"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
)

// A large table has long leaves, which are too few for the threads, and it misses the cache. So the points of each
// block are dealt out to buckets, which are runs of groups. A thread then tallies a bucket from its part of every block.

const (
	// dealtBlock is the points in a block, and mostBuckets leaves each bucket a few lines of the cache in it.
	dealtBlock, mostBuckets = 1 << 14, 1 << 9
	// bucketWords is the size of the tables that a thread's own cache holds.
	bucketWords = 1 << 16
)

func (j *job) suitsDealing(kinds []*tallyKind) bool {
	const fewGroups, cachedWords = 1 << 13, 1 << 21
	return j.Items > cachedWords/entryWords(kinds) || j.Items > fewGroups && 3*j.Rows*j.leaves <= j.members
}

// deal is the points of a leaf, block after block and within those by bucket. Keys count from the start of their bucket.
type deal struct {
	points tallyPoints
	kinds  []*tallyKind
	// A bucket has 2^shift groups. One more, which nothing reads, takes the points that are left out.
	buckets, shift int
	// starts holds, for each block, where the points of each bucket start.
	starts []uint32
}

// tallyByDealing reports false if there is no memory for that.
func (j *job) tallyByDealing(kinds []*tallyKind) bool {
	d := &deal{kinds: kinds}
	pointWords := 0
	for _, item := range j.stored {
		pointWords += item.Bytes / 4
	}
	span := max(min(bucketWords/entryWords(kinds), j.Items/(4*j.members)), j.Items/mostBuckets, 1)
	d.shift = bits.Len(uint(span - 1))
	d.buckets = ceilDiv(j.Items, 1<<d.shift)

	blocks := ceilDiv(min(j.Leaf, j.Cols), dealtBlock)
	points := blocks * dealtBlock
	memory, err := borrow(product(blocks, pointWords*dealtBlock+d.buckets+2))
	if err != nil {
		return false
	}
	defer memory.Release()
	words := tile.As[uint32](asWide[uint64](memory.Words, pointWords*points/2))
	d.starts = memory.Words[pointWords*points+1:]
	for _, item := range j.stored {
		d.points, words = append(d.points, words[:item.Bytes/4*points]), words[item.Bytes/4*points:]
	}
	for k := range j.Rows * j.leaves {
		d.tallyLeaf(j, k/j.leaves, k%j.leaves)
	}
	return true
}

func (d *deal) tallyLeaf(j *job, row, leaf int) {
	col, n := j.leafSpan(leaf)
	blocks := ceilDiv(n, dealtBlock)
	j.parallel(blocks, func(w *worker, block int) {
		at, count := point{row: row, col: col + block*dealtBlock}, min(dealtBlock, n-block*dealtBlock)
		w.eachTallied(at, count, dealtBlock, func(p tallyPoints, count int) { d.dealBlock(w.stored, p, count, block) })
	})
	j.parallel(d.buckets, func(w *worker, bucket int) {
		first := bucket << d.shift
		j.withTables(d.kinds, min(1<<d.shift, j.Items-first), func(t tallyTables) {
			for block := range blocks {
				starts := d.startsOf(block)
				t.add(d.points, block*dealtBlock+int(starts[bucket]), block*dealtBlock+int(starts[bucket+1]))
			}
			t.write(w, row, leaf, first)
		})
	})
}

func (d *deal) startsOf(block int) []uint32 { return d.starts[block*(d.buckets+1):][:d.buckets+1] }

// dealBlock is a counting sort. It finds the order first, so that it writes memory from start to end.
func (d *deal) dealBlock(items []storedItem, p tallyPoints, count, block int) {
	var counters [2 * mostBuckets]uint32
	var room [dealtBlock]uint16
	next, keys, order := counters[:d.buckets+1], p[0][:count], room[:count]
	shift, leftOut := uint(d.shift)&31, uint32(d.buckets)
	for _, key := range keys {
		next[min(key>>shift, leftOut)]++
	}
	total := uint32(0)
	for bucket, size := range next {
		next[bucket], total = total, total+size
	}
	copy(d.startsOf(block), next)
	for k, key := range keys {
		place := &next[min(key>>shift, leftOut)]
		order[*place], keys[k] = uint16(k), key&(1<<shift-1)
		*place++
	}
	for k, item := range items {
		if item.Bytes == 4 {
			putInOrder(d.points[k][block*dealtBlock:], p[k], order)
		} else {
			putInOrder(tile.As[uint64](d.points[k])[block*dealtBlock:], tile.As[uint64](p[k]), order)
		}
	}
}

func putInOrder[T any](to, from []T, order []uint16) {
	to = to[:len(order)]
	for k, at := range order {
		to[k] = from[at]
	}
}
