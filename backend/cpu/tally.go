package cpu

import (
	"math"
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/internal/scratch"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// tally adds floats in the order of the columns, so that all schedules agree.
func (j *job) tally() {
	values := j.Sinks[0].Values
	if len(values) == 1 {
		j.eachLeaf((*worker).count)
		return
	}
	switch j.Body.Nodes[j.Body.Results[values[1]]].Type {
	case ir.Float:
		floatSums.tally(j)
	case ir.Double:
		doubleSums.tally(j)
	default:
		j.eachLeaf((*worker).sumIntegers)
	}
}

// withSums lends use n zeros to add to. If they cannot be had it stops the job.
func withSums[T any](j *job, n int, use func(sums []T)) {
	var sum T
	block, err := borrow(product(int(unsafe.Sizeof(sum))/4, n+1))
	if err != nil {
		j.fail(err)
		return
	}
	sums := asWide[T](block.Words, n)
	j.inChunks(n, func(from, to int) { clear(sums[from:to]) })
	use(sums)
	block.Release()
}

func (w *worker) table(row, leaf int) []uint32 {
	size := w.Items * w.Sinks[0].Words
	return w.output(0, row)[leaf*size:][:size]
}

// count keeps the small table of a long leaf apart until it is done, lest threads fight over cache lines.
func (w *worker) count(row, leaf int) {
	const smallTable, longLeaf = 1 << 14, 1 << 12
	col, n := w.leafSpan(leaf)
	counts := w.table(row, leaf)
	if len(counts) <= smallTable && n >= longLeaf {
		block := scratch.Get(len(counts))
		defer block.Release()
		defer copy(counts, block.Words)
		counts = block.Words
	}
	w.inChunks(len(counts), func(from, to int) { clear(counts[from:to]) })
	w.eachBlock(point{row: row, col: col}, n, func(keys, _ []uint32) { countKeys(counts, keys) })
}

func countKeys(counts, keys []uint32) {
	for _, key := range keys {
		if uint(key) < uint(len(counts)) {
			counts[key]++
		}
	}
}

// sumIntegers, like the other sums, has one more group for the points that are left out.
// Each word of an integer has a sum of its own.
func (w *worker) sumIntegers(row, leaf int) {
	col, n := w.leafSpan(leaf)
	table, parts := w.table(row, leaf), len(w.Sinks[0].Values)-1
	add, lastBits := addWords, uint64(math.MaxUint32)
	if parts == 2 {
		add = addWordPairs
	}
	if w.Sinks[0].Signed {
		lastBits = math.MaxUint64
	}
	withSums(w.job, product(parts, w.Items+1), func(sums []uint64) {
		w.eachBlock(point{row: row, col: col}, n, func(keys, values []uint32) { add(sums, keys, values, lastBits) })
		w.inChunks(parts*w.Items, func(from, to int) {
			for k := from; k < to; k++ {
				table[2*k], table[2*k+1] = uint32(sums[k]), uint32(sums[k]>>32)
			}
		})
	})
}

// addWords sign-extends each value, and keeps some bits of that.
func addWords(sums []uint64, keys, values []uint32, bits uint64) {
	for k, key := range keys {
		sums[min(key, uint32(len(sums)-1))] += uint64(int32(values[k])) & bits
	}
}

// addWordPairs does so with the second word of each value.
func addWordPairs(sums []uint64, keys, values []uint32, bits uint64) {
	pairs := tile.As[[2]uint64](sums)
	for k, key := range keys {
		pair := &pairs[min(key, uint32(len(pairs)-1))]
		pair[0] += uint64(values[2*k])
		pair[1] += uint64(int32(values[2*k+1])) & bits
	}
}
