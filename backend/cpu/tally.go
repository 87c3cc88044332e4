package cpu

import (
	"math"
	"slices"
	"unsafe"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// tally adds floats in float64 and in the order of the columns, so that all schedules agree.
// Each table has one more entry, for the points that are left out.
func (j *job) tally() {
	const fewRows, smallTables = 8, 1 << 22
	isFloat := len(j.Sinks[0].Values) == 2 && j.Sinks[0].Words == 1
	switch {
	case isFloat && j.sharesKeys && j.IsAcross() && j.Rows >= fewRows && j.Items*j.lanes <= smallTables:
		strips := ceilDiv(j.Rows, j.lanes)
		j.parallel(strips*j.leaves, func(w *worker, task int) { w.sumRows(task%strips, task/strips) })
	case isFloat:
		j.eachLeaf((*worker).sumFloats)
	case len(j.Sinks[0].Values) == 2:
		j.eachLeaf((*worker).sumIntegers)
	default:
		j.eachLeaf((*worker).count)
	}
}

// keysIgnoreRows reports whether all rows of a Tally have the same keys.
func keysIgnoreRows(k *fuse.Kernel) bool {
	var b ir.Builder
	key := b.Func(b.Copy(k.Body, []ir.Ref{k.Body.Results[k.Sinks[0].Values[0]]}, ir.Env{})...)
	return !slices.ContainsFunc(key.Nodes, func(n ir.Node) bool { return n.Op == ir.Input && k.Inputs[n.Imm].Row != fuse.Still })
}

func cleared[T any](table *[]T, n int) []T {
	*table = slices.Grow((*table)[:0], n)[:n]
	clear(*table)
	return *table
}

func (w *worker) table(row, leaf int) []uint32 {
	size := w.Items * w.Sinks[0].Words
	return w.output(0, row)[leaf*size:][:size]
}

func (w *worker) count(row, leaf int) {
	col, n := w.leafSpan(leaf)
	counts := cleared(&w.counts, w.Items+1)
	w.eachBlock(point{row: row, col: col}, n, func(keys, _ []uint32) { countKeys(counts, keys) })
	copy(w.table(row, leaf), counts)
}

func countKeys(counts, keys []uint32) {
	last := uint32(len(counts) - 1)
	for _, key := range keys {
		if key < last {
			counts[key]++
		}
	}
}

func (w *worker) sumIntegers(row, leaf int) {
	col, n := w.leafSpan(leaf)
	sums, signed := cleared(&w.integers, w.Items+1), w.Sinks[0].Signed
	w.eachBlock(point{row: row, col: col}, n, func(keys, values []uint32) {
		for k, key := range keys {
			value := int64(values[k])
			if signed {
				value = int64(int32(value))
			}
			sums[min(key, uint32(len(sums)-1))] += value
		}
	})
	for group, table := 0, w.table(row, leaf); group < w.Items; group++ {
		table[2*group], table[2*group+1] = uint32(sums[group]), uint32(sums[group]>>32)
	}
}

func (w *worker) sumFloats(row, leaf int) {
	col, n := w.leafSpan(leaf)
	sums := cleared(&w.floats, w.Items+1)
	w.eachBlock(point{row: row, col: col}, n, func(keys, values []uint32) {
		for k, key := range keys {
			sums[min(key, uint32(len(sums)-1))] += float64(math.Float32frombits(values[k]))
		}
	})
	for group, table := 0, w.table(row, leaf); group < w.Items; group++ {
		table[group] = math.Float32bits(float32(sums[group]))
	}
}

// sumRows is sumFloats for a strip of rows that lie side by side in memory and share their keys.
func (w *worker) sumRows(strip, leaf int) {
	col, n := w.leafSpan(leaf)
	sw := w.strip(alongRows, strip, w.Rows, col, n)
	sums := cleared(&w.floats, (w.Items+1)*sw.lanes)
	add := func(keys, values []uint32) {
		addFloats(sums[int(min(keys[0], uint32(w.Items)))*len(values):], values)
	}
	if keys, values := w.plainLoad(0), w.plainLoad(1); keys >= 0 && values >= 0 && w.Accesses[values].Row == 1 {
		// Read in place, a narrow row does not cost as much as a whole tile.
		keyWords, keyStep := w.loadedAt(keys, sw.origin), int(w.Accesses[keys].Col)
		valueWords, valueStep := w.loadedAt(values, sw.origin), int(w.Accesses[values].Col)
		for step := range n {
			add(keyWords[step*keyStep:], valueWords[step*valueStep:][:sw.lanes])
		}
	} else {
		w.eachStep(sw, add)
	}
	for lane := range sw.lanes {
		for group, table := 0, w.table(sw.origin.row+lane, leaf); group < w.Items; group++ {
			table[group] = math.Float32bits(float32(sums[group*sw.lanes+lane]))
		}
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
