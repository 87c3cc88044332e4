package cpu

import (
	"math"
	"slices"
	"unsafe"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/scratch"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// tally adds floats in float64 and in the order of the columns, so that all schedules agree.
func (j *job) tally() {
	const fewRows, smallTables = 8, 1 << 22
	sink := &j.Sinks[0]
	isFloat := len(sink.Values) == 2 && sink.Words == 1
	switch {
	case isFloat && j.sharesKeys && j.Rows >= fewRows && j.Items <= smallTables/j.lanes:
		strips := ceilDiv(j.Rows, j.lanes)
		j.parallel(strips*j.leaves, func(w *worker, task int) { w.sumRows(task%strips, task/strips) })
	case isFloat:
		j.eachLeaf((*worker).sumFloats)
	case len(sink.Values) == 2:
		j.eachLeaf((*worker).sumIntegers)
	default:
		j.eachLeaf((*worker).count)
	}
}

// keysIgnoreRows reports whether all rows of a Tally have the same keys.
func keysIgnoreRows(k *fuse.Kernel) bool {
	var b ir.Builder
	key := b.Func(b.Copy(k.Body, []ir.Ref{k.Body.Results[k.Sinks[0].Values[0]]}, ir.Env{})...)
	movesWithRows := func(n ir.Node) bool { return n.Op == ir.Input && k.Inputs[n.Imm].Row != fuse.Still }
	return !slices.ContainsFunc(key.Nodes, movesWithRows)
}

// withSums lends use n zeros to add to. If they cannot be had it stops the job.
func withSums[T uint64 | float64](j *job, n int, use func(sums []T)) {
	block, err := borrow(product(2, n+1))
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

func (w *worker) sumFloats(row, leaf int) {
	col, n := w.leafSpan(leaf)
	table := w.table(row, leaf)
	withSums(w.job, w.Items+1, func(sums []float64) {
		w.eachBlock(point{row: row, col: col}, n, func(keys, values []uint32) {
			for k, key := range keys {
				sums[min(key, uint32(len(sums)-1))] += float64(math.Float32frombits(values[k]))
			}
		})
		w.inChunks(w.Items, func(from, to int) {
			for group := from; group < to; group++ {
				table[group] = math.Float32bits(float32(sums[group]))
			}
		})
	})
}

// sumRows is sumFloats for a strip of rows that lie side by side in memory and share their keys.
func (w *worker) sumRows(strip, leaf int) {
	col, n := w.leafSpan(leaf)
	sw := w.strip(alongRows, strip, w.Rows, col, n)
	withSums(w.job, (w.Items+1)*sw.lanes, func(sums []float64) {
		w.addRows(sums, sw)
		for lane := range sw.lanes {
			for group, table := 0, w.table(sw.origin.row+lane, leaf); group < w.Items; group++ {
				table[group] = math.Float32bits(float32(sums[group*sw.lanes+lane]))
			}
		}
	})
}

func (w *worker) addRows(sums []float64, sw sweep) {
	add := func(keys, values []uint32) {
		addFloats(sums[int(min(keys[0], uint32(w.Items)))*len(values):], values)
	}
	keys, values := w.plainLoad(0), w.plainLoad(1)
	if keys < 0 || values < 0 || w.Accesses[values].Row != 1 {
		w.eachStep(sw, add)
		return
	}
	// Read in place, a narrow row does not cost as much as a whole tile.
	keyWords, keyStep := w.loadedAt(keys, sw.origin), int(w.Accesses[keys].Col)
	valueWords, valueStep := w.loadedAt(values, sw.origin), int(w.Accesses[values].Col)
	for step := range sw.tiles {
		add(keyWords[step*keyStep:], valueWords[step*valueStep:][:sw.lanes])
	}
}

func addFloats(sums []float64, words []uint32) {
	values := unsafe.Slice((*float32)(unsafe.Pointer(&words[0])), len(words))
	lane := 0
	for ; lane+4 <= len(values); lane += 4 {
		to, from := (*[4]float64)(sums[lane:lane+4]), (*[4]float32)(values[lane:lane+4])
		to[0] += float64(from[0])
		to[1] += float64(from[1])
		to[2] += float64(from[2])
		to[3] += float64(from[3])
	}
	for ; lane < len(values); lane++ {
		sums[lane] += float64(values[lane])
	}
}

// plainLoad returns the input that a value of the sink is, or -1 if it has to be computed.
func (k *kernel) plainLoad(value int) int {
	n := &k.Body.Nodes[k.Body.Results[k.Sinks[0].Values[value]]]
	if k.Faults || n.Op != ir.Input || k.Inputs[n.Imm].Kind != fuse.Load {
		return -1
	}
	return int(n.Imm)
}

// loadedAt returns the memory of a load from a point on.
func (j *job) loadedAt(input int, at point) []uint32 {
	return wordsOf(j.Views[j.Inputs[input].From])[address(&j.Accesses[input], at):]
}
