package cpu

import (
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// adder tallies floats in sums that are more exact than they are. It has one
// more group than the sink, for the points that are left out.
type adder[F float32 | float64, Sum any] struct {
	// byKey adds each value to the sum for its key. linesByKey does so with lines that lie step apart.
	byKey      func(sums []Sum, keys []uint32, values []F)
	linesByKey func(r *tile.Routines, sums []Sum, width int, keys []uint32, values []F, step int)
	round      func(*Sum) F
}

var floatSums = &adder[float32, float64]{
	byKey: func(sums []float64, keys []uint32, values []float32) {
		for k, key := range keys {
			sums[min(key, uint32(len(sums)-1))] += float64(values[k])
		}
	},
	linesByKey: (*tile.Routines).AddLines,
	round:      func(sum *float64) float32 { return float32(*sum) },
}

var doubleSums = &adder[float64, tile.Sum]{
	byKey: func(sums []tile.Sum, keys []uint32, values []float64) {
		for k, key := range keys {
			sums[min(key, uint32(len(sums)-1))].Add(values[k])
		}
	},
	linesByKey: func(_ *tile.Routines, sums []tile.Sum, width int, keys []uint32, values []float64, step int) {
		last := uint32(len(sums)/width - 1)
		for line, key := range keys {
			to := sums[width*int(min(key, last)):][:width]
			for lane, value := range values[line*step:][:width] {
				to[lane].Add(value)
			}
		}
	},
	round: (*tile.Sum).Value,
}

func (a *adder[F, Sum]) tally(j *job) {
	const fewRows, smallTables = 8, 1 << 22
	if !j.sharesKeys || j.Rows < fewRows || j.Items > smallTables/j.tileWords {
		j.eachLeaf(a.sumLine)
		return
	}
	strips := ceilDiv(j.Rows, j.lanes)
	j.parallel(strips*j.leaves, func(w *worker, task int) { a.sumRows(w, task%strips, task/strips) })
}

func (a *adder[F, Sum]) sumLine(w *worker, row, leaf int) {
	col, n := w.leafSpan(leaf)
	table := tile.As[F](w.table(row, leaf))
	withSums(w.job, w.Items+1, func(sums []Sum) {
		w.eachBlock(point{row: row, col: col}, n, func(keys, values []uint32) {
			a.byKey(sums, keys, tile.As[F](values))
		})
		w.inChunks(w.Items, func(from, to int) {
			for group := from; group < to; group++ {
				table[group] = a.round(&sums[group])
			}
		})
	})
}

// sumRows is sumLine for a strip of rows that lie side by side in memory and share their keys.
func (a *adder[F, Sum]) sumRows(w *worker, strip, leaf int) {
	col, n := w.leafSpan(leaf)
	sw := w.strip(alongRows, strip, w.Rows, col, n)
	withSums(w.job, (w.Items+1)*sw.lanes, func(sums []Sum) {
		a.addRows(w, sums, sw)
		for lane := range sw.lanes {
			table := tile.As[F](w.table(sw.origin.row+lane, leaf))
			for group := range table {
				table[group] = a.round(&sums[group*sw.lanes+lane])
			}
		}
	})
}

func (a *adder[F, Sum]) addRows(w *worker, sums []Sum, sw sweep) {
	add := func(keys []uint32, values []F, step int) {
		a.linesByKey(&w.packer.Routines, sums, sw.lanes, keys, values, step)
	}
	keys, values := w.plainLoad(0), w.plainLoad(1)
	if keys < 0 || values < 0 || w.Accesses[values].Row != 1 {
		w.addComputedRows(sw, func(keys, values []uint32, step int) { add(keys, tile.As[F](values), step) })
		return
	}
	// Read in place, a narrow row does not cost as much as a whole tile.
	allKeys, keyStep := tile.As[uint32](w.loadedAt(keys, sw.origin)), int(w.Accesses[keys].Col)
	allValues, valueStep := tile.As[F](w.loadedAt(values, sw.origin)), int(w.Accesses[values].Col)
	const mostLines = 64
	for first := 0; first < sw.tiles; first += mostLines {
		some := w.scratch(min(mostLines, sw.tiles-first))
		for line := range some {
			some[line] = allKeys[(first+line)*keyStep]
		}
		add(some, allValues[first*valueStep:], valueStep)
	}
}

// addComputedRows hands add some keys at a time, and a line of values for each. Those lie step apart.
func (w *worker) addComputedRows(sw sweep, add func(keys, values []uint32, step int)) {
	each, step := (*worker).eachStage, w.lanes
	if 2*sw.lanes <= w.lanes {
		each, step = (*worker).eachDenseStage, sw.lanes
	}
	each(w, sw, func(b block, lines int) {
		for line := range lines {
			b[0][line] = b[0][line*step]
		}
		add(b[0][:lines], b[1], step)
	})
}

// plainLoad returns the input that a value of the sink is, or -1 if it has to be computed or widened.
func (k *kernel) plainLoad(value int) int {
	n := &k.Body.Nodes[k.Body.Results[k.Sinks[0].Values[value]]]
	if k.Faults || n.Op != ir.Input || k.Inputs[n.Imm].Kind != fuse.Load || k.Units[k.Inputs[n.Imm].From] < 4 {
		return -1
	}
	return int(n.Imm)
}
