package cpu

import (
	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
)

// A leaf is long enough for the lightest fold, and sinks share a kernel only if their leaves are equal. So a heavy
// fold may have too few leaves for the threads. It then runs on shorter ones, its parts, and merges their states.

// parts is a worker's memory for that.
type parts struct {
	window backend.Window
	states []buffer // for each sink
}

// partLength returns the leaf to run on. That decides how floats are rounded, so it depends on no window or thread.
func (j *job) partLength() int {
	const manyTasks, fewestParts, leastOperations = 32, 3, 1 << 19
	rowsPerTask := 1
	if j.across {
		rowsPerTask = min(j.AllRows, j.lanes)
	}
	cost, longest := j.Cost*float64(rowsPerTask*j.laneWords), min(j.Leaf, j.RowCols)
	if j.isStage || !j.commutes || cost*float64(j.RowCols) < fewestParts*leastOperations {
		return j.Leaf
	}
	if j.weighs() || !j.across && (j.seeks() || j.skims()) { // which are far quicker than their steps
		return j.Leaf
	}
	// Merging a part must cost little beside it, and a tile must hold all parts of a leaf.
	shortest := max(int(leastOperations/cost), fuse.MaxChain*tile.MaxTileWords, ceilDiv(longest, j.lanes))
	length, wanted := j.Leaf, ceilDiv(manyTasks, ceilDiv(j.AllRows, rowsPerTask))
	for length/2 >= shortest && ceilDiv(j.RowCols, length) < wanted {
		length /= 2
	}
	if length >= j.RowCols {
		return j.Leaf
	}
	return length
}

func (j *job) foldInParts(length int) {
	whole, leaves, p := j.Window, j.leaves, &j.caller.parts
	perLeaf := ceilDiv(min(j.Leaf, j.RowCols), length)
	outputs := p.window.Outputs[:0]
	outputs = append(outputs, whole.Outputs...)
	if p.states == nil {
		p.states = make([]buffer, len(j.Sinks))
	}
	for n, sink := range j.Sinks {
		if sink.Acc != nil {
			row := leaves * perLeaf * sink.Words
			states := staged(&p.states[n].words, j.Rows*row)
			outputs[n] = backend.Output{View: backend.View{Buffer: &p.states[n], Len: len(states)}, Row: row}
		}
	}
	p.window = *whole
	p.window.Leaf, p.window.Outputs = length, outputs
	j.Window, j.leaves = &p.window, ceilDiv(j.Cols, length)
	j.foldLeaves()
	perRow := j.leaves
	j.Window, j.leaves = whole, leaves
	clear(outputs) // so that their memory can be collected
	p.window = backend.Window{Outputs: outputs}

	for first, most := 0, j.lanes/perLeaf; first < j.Rows*leaves && !j.Stopped(); first += most {
		j.caller.mergeParts(first, min(most, j.Rows*leaves-first), perLeaf, perRow)
	}
}

// mergeParts gives a lane to each part of some leaves, which are numbered row by row. A row has so many parts in all.
func (w *worker) mergeParts(first, count, perLeaf, perRow int) {
	w.states.start(w)
	for k, v := range w.state {
		from, size := w.parts.states[v.sink].words[v.word:], w.Sinks[v.sink].Words
		lanes := w.states.newest()[k*w.tileWords:]
		for lane := range count {
			leaf := first + lane
			for part := range min(perLeaf, perRow-leaf%w.leaves*perLeaf) {
				value := tile.PairAt(from[(leaf*perLeaf+part)*size:][:v.words])
				copy(lanes[(part*count+lane)*w.laneWords:], value[:w.laneWords])
			}
		}
	}
	states := w.states.acrossGroups(w, perLeaf, count)
	for k := range w.state {
		for lane := range count {
			value := tile.PairAt(states[k*w.tileWords+lane*w.laneWords:][:w.laneWords])
			w.writeState(&w.state[k], (first+lane)/w.leaves, (first+lane)%w.leaves, value)
		}
	}
}
