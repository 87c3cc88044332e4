package cpu

import (
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// The sums of a matrix's rows or columns, perhaps weighted, take one instruction for each vector. That is a
// fraction of what the machine needs to carry their states, so they have routines, as products of matrices have.

// weightedSum is a Fold that adds up a load, or its products with another.
type weightedSum struct {
	values, weights int // inputs
}

const noWeights = -1

// weightedSums returns one for each sink, or nil unless all are such and have one type.
func (k *kernel) weightedSums() (sums []weightedSum) {
	if !k.onlyFolds || k.Term != nil || k.Faults || !k.isa.CanWeigh() {
		return nil
	}
	for n, sink := range k.Sinks {
		updates := k.updates[n]
		if len(updates) != 1 || updates[0].Op != ir.FAdd || len(sink.Values) != 1 || sink.Words != k.laneWords {
			return nil
		}
		if operand := sink.Acc.Step.Nodes[updates[0].Operand]; operand.Op != ir.Param || operand.Imm != 1 {
			return nil
		}
		sum, ok := k.asWeightedSum(&k.Body.Nodes[k.Body.Results[sink.Values[0]]])
		if !ok {
			return nil
		}
		sums = append(sums, sum)
	}
	return sums
}

func (k *kernel) asWeightedSum(term *ir.Node) (sum weightedSum, ok bool) {
	// loaded returns the input that a node is, if that moves so in and between the lines of memory.
	loaded := func(n *ir.Node, suits func(within, between fuse.Stride) bool) (input int, ok bool) {
		if n.Op == ir.Pin {
			n = &k.Body.Nodes[n.Args[0]]
		}
		if n.Op != ir.Input {
			return 0, false
		}
		in := &k.Inputs[n.Imm]
		within, between := in.Col, in.Row
		if k.across {
			within, between = between, within
		}
		return int(n.Imm), in.Kind == fuse.Load && k.Units[in.From] == 4*k.laneWords && suits(within, between)
	}
	// Nothing moves between the rows of a chunk that has one, and that must round as the whole does.
	areValues := func(within, between fuse.Stride) bool {
		return within == fuse.Unit && (between != fuse.Still || !k.across)
	}
	areWeights := func(within, _ fuse.Stride) bool {
		return k.across && within == fuse.Still || !k.across && within == fuse.Unit
	}
	if term.Op != ir.FMul {
		values, ok := loaded(term, areValues)
		return weightedSum{values, noWeights}, ok
	}
	for first := range 2 {
		values, hasValues := loaded(&k.Body.Nodes[term.Args[first]], areValues)
		weights, hasWeights := loaded(&k.Body.Nodes[term.Args[1-first]], areWeights)
		if hasValues && hasWeights {
			return weightedSum{values, weights}, true
		}
	}
	return sum, false
}

// weighs reports whether the lines of memory are several. Those that are added to each other need a vector of values.
func (j *job) weighs() bool {
	lines, length, shortest := j.AllRows, j.RowCols, 2
	if j.across {
		lines, length, shortest = length, lines, j.vectorLanes()
	}
	// One long sum without weights is as fast on the machine.
	isPlain := len(j.weighted) == 1 && j.weighted[0].weights == noWeights
	isLong := !j.across && isPlain && length > j.longestWeighed()
	return j.weighted != nil && lines > 1 && length >= shortest && !isLong
}

// longestWeighed is a chain of chains of vectors.
func (k *kernel) longestWeighed() int { return k.isa.LongestFolded() / k.laneWords }

func (j *job) weigh() {
	if j.across {
		width := j.longestWeighed()
		for product(width, min(j.Cols, j.Leaf)) > j.sharedPoints() && width > j.lanes/2 {
			width /= 2
		}
		strips := ceilDiv(j.Rows, width)
		j.parallel(strips*j.leaves, func(w *worker, task int) {
			first := task % strips * width
			w.weighAcross(first, min(width, w.Rows-first), task/strips)
		})
		return
	}
	const cachedPoints = 1 << 13 // for the sinks after the first
	const longRows = 8           // share each part of the weights, while it is in the cache
	length := min(j.Cols, j.Leaf)
	rows := cachedPoints / length
	if length > j.longestWeighed() {
		rows = longRows
	}
	rows = max(min(rows, j.sharedPoints()/length), 1)
	j.parallel(ceilDiv(j.Rows, rows)*j.leaves, func(w *worker, task int) {
		first := task / w.leaves * rows
		for n := range w.weighted {
			w.weighAlong(n, first, min(rows, w.Rows-first), task%w.leaves)
		}
	})
}

// weightedLines returns those for sink n from a point on, which lie a step apart.
func (w *worker) weightedLines(n int, at, step point, lines, length int) tile.Weighted {
	sum := &w.weighted[n]
	found := tile.Weighted{ValueBytes: 4 * w.laneWords, Lines: lines, Length: length}
	found.Values, found.LineStep = w.loadedAt(sum.values, at), distance(&w.Accesses[sum.values], step)
	if sum.weights != noWeights {
		found.Weights, found.WeightLineStep = w.loadedAt(sum.weights, at), distance(&w.Accesses[sum.weights], step)
	}
	return found
}

// padded gives each of some lines that are too short a vector of its own, which ends in zeros.
func (w *worker) padded(values []byte, lines, length, step int) []byte {
	size, vector := 4*w.laneWords, 4*w.isa.VectorWords
	copied := tile.As[byte](staged(&w.weigher.padded, lines*w.isa.VectorWords))[:lines*vector]
	clear(copied)
	for line := range lines {
		copy(copied[line*vector:], values[line*step*size:][:length*size])
	}
	return copied
}

// weigher is a worker's memory for weighted sums.
type weigher struct {
	padded []uint32
	totals []tile.Sum
}

func (w *worker) startTotals(n int) []tile.Sum {
	w.weigher.totals = append(w.weigher.totals[:0], make([]tile.Sum, n)...)
	return w.weigher.totals
}

func (w *worker) addTo(totals []tile.Sum, sums []uint32) {
	if w.laneWords == 2 {
		for k, sum := range tile.As[float64](sums)[:len(totals)] {
			totals[k].Add(sum)
		}
		return
	}
	for k, sum := range tile.As[float32](sums)[:len(totals)] {
		totals[k].AddRoughly(float64(sum))
	}
}

func (w *worker) writeTotals(totals []tile.Sum, n, row, leaf int) {
	items, stride := w.output(n, row)[leaf*w.laneWords:], w.Outputs[n].Row
	for k := range totals {
		if item := items[k*stride:]; w.laneWords == 2 {
			tile.As[tile.Pair](item[:2])[0] = tile.PairOf(ir.Double.Bits(totals[k].Value()), 2)
		} else {
			item[0] = uint32(ir.Float.Bits(totals[k].Value()))
		}
	}
}

// weighAlong does a leaf of some rows for sink n.
func (w *worker) weighAlong(n, row, rows, leaf int) {
	col, length := w.leafSpan(leaf)
	sums, longest := w.scratch(rows*w.laneWords+w.isa.VectorWords), w.longestWeighed()
	weighPart := func(from int) {
		lines := w.weightedLines(n, point{row: row, col: col + from}, nextRow, rows, min(longest, length-from))
		w.packer.WeighAlong(tile.As[byte](sums), &lines)
	}
	if length <= longest {
		weighPart(0)
		items := w.output(n, row)[leaf*w.laneWords:]
		copyValues(items, w.Outputs[n].Row, sums[:rows*w.laneWords], w.laneWords, w.laneWords)
		return
	}
	totals := w.startTotals(rows)
	for from := 0; from < length; from += longest {
		weighPart(from)
		w.addTo(totals, sums)
	}
	w.writeTotals(totals, n, row, leaf)
}

// weighAcross does a leaf of some rows, which lie side by side in memory, for all sinks.
func (w *worker) weighAcross(row, rows, leaf int) {
	const chain = tile.WeighingChain
	col, length := w.leafSpan(leaf)
	vector := w.vectorLanes()
	words, whole := ceilDiv(rows, vector)*w.isa.VectorWords, rows/vector*vector
	lastStart := whole // of the sums for the rows past whole vectors
	if rows > vector && whole < rows {
		lastStart += vector - rows%vector
	}
	sums := w.scratch(len(w.weighted) * words)
	weighPart := func(first int) {
		clear(sums)
		for at := first; at < min(first+chain*chain, length); at += chain {
			for n := range w.weighted {
				lines := w.weightedLines(n, point{row: row, col: col + at}, nextCol, min(chain, length-at), rows)
				if rows < vector {
					lines.Values = w.padded(lines.Values, lines.Lines, rows, lines.LineStep)
					lines.Length, lines.LineStep = vector, vector
				}
				w.packer.WeighAcross(tile.As[byte](sums[n*words:]), &lines, n == 0 && w.fetchesAhead())
			}
		}
		for n := range w.weighted {
			own := sums[n*words:][:words]
			copy(own[whole*w.laneWords:], own[lastStart*w.laneWords:])
		}
	}
	if length <= chain*chain {
		weighPart(0)
		for n := range w.weighted {
			items := w.output(n, row)[leaf*w.laneWords:]
			copyValues(items, w.Outputs[n].Row, sums[n*words:][:rows*w.laneWords], w.laneWords, w.laneWords)
		}
		return
	}
	totals := w.startTotals(len(w.weighted) * rows)
	for first := 0; first < length; first += chain * chain {
		weighPart(first)
		for n := range w.weighted {
			w.addTo(totals[n*rows:][:rows], sums[n*words:])
		}
	}
	for n := range w.weighted {
		w.writeTotals(totals[n*rows:][:rows], n, row, leaf)
	}
}
