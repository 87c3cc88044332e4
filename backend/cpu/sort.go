package cpu

import (
	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/cpu/internal/sorting"
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/internal/scratch"
)

// sort stores the values and sorts them where they are: many rows side by side, and a long one on all threads.
func (j *job) sort() {
	const longestUnshared = 1 << 18
	values := j.output(0, 0)
	if len(j.Sinks[0].Values) == j.Sinks[0].Words {
		j.store()
	} else if block := j.storeAside(); block != nil {
		defer block.Release()
		values = block.Words
	} else {
		return
	}
	if j.Cols <= longestUnshared && 2*j.Rows > j.members { // sharing a row takes about twice the work
		perTask := max(min(j.taskPoints(), 1<<13)/j.Cols, 1)
		j.parallel(ceilDiv(j.Rows, perTask), func(w *worker, task int) {
			rows := min(perTask, j.Rows-task*perTask)
			j.sortRows(w.alone(), values, task*perTask, rows, w.scratch(j.sortingRoom(rows)))
		})
		return
	}
	room, err := borrow(j.sortingRoom(1))
	if err != nil {
		j.fail(err)
		return
	}
	defer room.Release()
	team := &sorting.Team{ISA: j.isa, Threads: j.members, Job: j, Share: func(tasks int, do func(task int)) {
		j.parallel(tasks, func(_ *worker, task int) { do(task) })
	}}
	for row := 0; row < j.Rows && !j.Stopped(); row++ {
		j.sortRows(team, values, row, 1, room.Words)
	}
}

// alone returns the team of just this worker.
func (w *worker) alone() *sorting.Team {
	w.team = sorting.Team{ISA: w.isa, Threads: 1, Job: w}
	return &w.team
}

// storeAside is store for values that do not fit the output. It stops the job if there is no memory for them.
func (j *job) storeAside() *scratch.Block {
	rowWords := product(len(j.Sinks[0].Values), j.Cols)
	block, err := borrow(product(j.Rows, rowWords))
	if err != nil {
		j.fail(err)
		return nil
	}
	outputs, aside := j.Outputs, backend.View{Buffer: &buffer{words: block.Words}, Len: len(block.Words)}
	j.Outputs = []backend.Output{{View: aside, Row: rowWords}}
	defer func() { j.Outputs = outputs }()
	j.store()
	return block
}

// sortingRoom returns the words that sortRows needs.
func (j *job) sortingRoom(rows int) int {
	switch sink := &j.Sinks[0]; {
	case sink.Order:
		return product(2*(rows+1), j.Cols+1)
	case sink.KeyBits == 64:
		return product(2, j.Cols+1)
	case sink.Words == 2:
		return product(rows+2, j.Cols+1)
	}
	return j.Cols
}

// sortRows takes some rows of the values to the output.
func (j *job) sortRows(t *sorting.Team, values []uint32, first, rows int, room []uint32) {
	sink, n := &j.Sinks[0], rows*j.Cols
	values = values[first*j.Cols*len(sink.Values):][:n*len(sink.Values)]
	switch {
	case sink.Order:
		order, long := j.output(0, first)[:n], asWide[uint64](room, n+j.Cols)
		if sink.KeyBits == 64 {
			sorting.Order(t, order, tile.As[uint64](values), long[:n], long[n:], j.Cols)
		} else {
			sorting.Order(t, order, values, long[:n], long[n:], j.Cols)
		}
	case sink.KeyBits == 64:
		sorting.SortLong(t, tile.As[uint64](values), asWide[uint64](room, j.Cols), j.Cols)
	case sink.Words == 2:
		sorting.SortWithRiders(t, tile.As[uint64](values), asWide[uint64](room[n:], j.Cols), room[:n], j.Cols)
	default:
		sorting.Sort(t, values, room, j.Cols)
	}
}
