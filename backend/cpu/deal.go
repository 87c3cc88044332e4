package cpu

import (
	"math/bits"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
)

// A large table has long leaves, which are too few for the threads, and it misses the cache. So the points of each
// block are dealt out to buckets, which are runs of groups. A thread then reduces a bucket from its part of every
// block.

const (
	// dealtBlock is the points in a block, and mostBuckets leaves each bucket a few lines of the cache in it.
	dealtBlock, mostBuckets = 1 << 14, 1 << 9
	// bucketWords is the size of the tables that a thread's own cache holds.
	bucketWords = 1 << 16
)

// deal is the points of a leaf, block after block and within those by bucket. Keys count from the start of their
// bucket.
type deal struct {
	points keyedPoints
	// A bucket has 2^shift groups. One more, which nothing reads, takes the points that are left out.
	buckets, shift int
	// starts holds, for each block, where the points of each bucket start.
	starts []uint32
}

// bucket is some groups of a leaf, from the first on.
type bucket struct {
	*deal
	row, leaf, blocks int
	first, groups     int
}

// spans yields where its points lie, in their order.
func (b bucket) spans(yield func(from, to int) bool) {
	number := b.first >> b.shift
	for block := range b.blocks {
		starts := b.startsOf(block)
		if !yield(block*dealtBlock+int(starts[number]), block*dealtBlock+int(starts[number+1])) {
			return
		}
	}
}

// tableUse is the words in the entry of a group, and the threads that are to share the work.
type tableUse struct{ entryWords, threads int }

func (j *job) suitsDealing(use tableUse) bool {
	const fewGroups, cachedWords = 1 << 13, 1 << 21
	lacksLeaves := product(j.AllRows, ceilDiv(j.RowCols, j.Leaf)) <= use.threads/3
	return j.Items > cachedWords/use.entryWords || j.Items > fewGroups && lacksLeaves
}

// byDealing reduces each bucket, unless there is no memory for that.
func (j *job) byDealing(use tableUse, reduce func(w *worker, b bucket)) error {
	span := max(min(bucketWords/use.entryWords, j.Items/(4*use.threads)), j.Items/mostBuckets, 1)
	d := &deal{shift: bits.Len(uint(span - 1))}
	d.buckets = ceilDiv(j.Items, 1<<d.shift)

	pointWords := 0
	for _, words := range j.keyedWords {
		pointWords += words
	}
	blocks := ceilDiv(min(j.Leaf, j.Cols), dealtBlock)
	points := blocks * dealtBlock
	memory, err := borrow(product(blocks, pointWords*dealtBlock+d.buckets+2))
	if err != nil {
		return err
	}
	defer memory.Release()
	room := tile.As[uint32](asWide[uint64](memory.Words, pointWords*points/2))
	d.starts = memory.Words[pointWords*points+1:]
	for _, words := range j.keyedWords {
		d.points, room = append(d.points, room[:words*points]), room[words*points:]
	}
	for k := range j.Rows * j.leaves {
		d.reduceLeaf(j, k/j.leaves, k%j.leaves, reduce)
	}
	return nil
}

func (d *deal) reduceLeaf(j *job, row, leaf int, reduce func(w *worker, b bucket)) {
	col, n := j.leafSpan(leaf)
	blocks, dealOut := ceilDiv(n, dealtBlock), dealBlock[uint32]
	if j.keyedWords[0] == 2 {
		dealOut = dealBlock[uint64]
	}
	j.parallel(blocks, func(w *worker, block int) {
		at, count := point{row: row, col: col + block*dealtBlock}, min(dealtBlock, n-block*dealtBlock)
		w.eachKeyed(at, count, dealtBlock, func(p keyedPoints, count int) { dealOut(d, w.keyedWords, p, count, block) })
	})
	j.parallel(d.buckets, func(w *worker, number int) {
		first := number << d.shift
		reduce(w, bucket{d, row, leaf, blocks, first, min(1<<d.shift, j.Items-first)})
	})
}

func (d *deal) startsOf(block int) []uint32 { return d.starts[block*(d.buckets+1):][:d.buckets+1] }

// dealBlock is a counting sort. It finds the order first, so that it writes memory from start to end.
func dealBlock[Key laneBits](d *deal, columnWords []int, p keyedPoints, count, block int) {
	var counters [2 * mostBuckets]uint32
	var room [dealtBlock]uint16
	next, keys, order := counters[:d.buckets+1], tile.As[Key](p[0])[:count], room[:count]
	shift, leftOut := uint(d.shift)&31, uint32(d.buckets)
	for _, key := range keys {
		next[min(uint32(key)>>shift, leftOut)]++
	}
	total := uint32(0)
	for bucket, size := range next {
		next[bucket], total = total, total+size
	}
	copy(d.startsOf(block), next)
	for k, key := range keys {
		place := &next[min(uint32(key)>>shift, leftOut)]
		order[*place], keys[k] = uint16(k), key&(1<<shift-1)
		*place++
	}
	for k, words := range columnWords {
		if words == 1 {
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
