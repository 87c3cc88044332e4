package cpu

import (
	"unsafe"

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

// count keeps a small table apart until it is done, since threads would fight over the output's cache lines.
func (w *worker) count(row, leaf int) {
	const smallTable = 1 << 14
	col, n := w.leafSpan(leaf)
	counts := w.table(row, leaf)
	if len(counts) <= smallTable {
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
func (w *worker) sumIntegers(row, leaf int) {
	col, n := w.leafSpan(leaf)
	table, signed := w.table(row, leaf), w.Sinks[0].Signed
	withSums(w.job, w.Items+1, func(sums []uint64) {
		w.eachBlock(point{row: row, col: col}, n, func(keys, values []uint32) {
			for k, key := range keys {
				value := uint64(values[k])
				if signed {
					value = uint64(int32(value))
				}
				sums[min(key, uint32(len(sums)-1))] += value
			}
		})
		w.inChunks(w.Items, func(from, to int) {
			for group := from; group < to; group++ {
				table[2*group], table[2*group+1] = uint32(sums[group]), uint32(sums[group]>>32)
			}
		})
	})
}
