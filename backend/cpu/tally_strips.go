package cpu

import (
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// The floats of a matrix whose rows lie side by side in memory, and share their keys, are tallied a strip at a time.

// adder tallies floats in sums that are more exact than they are. It has one
// more group than the sink, for the points that are left out.
type adder[F float32 | float64, Sum any] struct {
	// linesByKey adds each line of values to the sums for its key. The lines lie step apart.
	linesByKey func(r *tile.Routines, sums []Sum, width int, keys []uint32, values []F, step int)
	round      func(*Sum) F
}

var floatSums = &adder[float32, float64]{
	linesByKey: (*tile.Routines).AddLines,
	round:      func(sum *float64) float32 { return float32(*sum) },
}

var doubleSums = &adder[float64, tile.Sum]{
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

func (a *adder[F, Sum]) roundAll(items []F, sums []Sum) {
	for group := range sums {
		items[group] = a.round(&sums[group])
	}
}

func (j *job) suitsStrips() bool {
	const fewRows, smallTables = 8, 1 << 22
	return j.sharesKeys && j.Rows >= fewRows && j.Items <= smallTables/j.tileWords
}

func (a *adder[F, Sum]) sumStrips(j *job) {
	strips := ceilDiv(j.Rows, j.lanes)
	j.parallel(strips*j.leaves, func(w *worker, task int) { a.sumRows(w, task%strips, task/strips) })
}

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
