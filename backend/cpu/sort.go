package cpu

import (
	"context"

	"github.com/millrace-go/millrace/backend/cpu/internal/radix"
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
)

// sort stores the keys and sorts them where they are: short rows side by side, and a long one on all threads.
func (j *job) sort() {
	spareWords := j.Cols
	if j.Sinks[0].Order {
		spareWords = product(4, j.Cols+1)
	} else if j.Sinks[0].Words == 2 {
		spareWords = product(2, j.Cols+1)
	}
	if j.Cols <= radix.Short {
		j.store()
		j.eachLeaf(func(w *worker, row, _ int) { w.sortRow(row, w.scratch(spareWords), nil) })
		return
	}
	spare, err := borrow(spareWords)
	if err != nil {
		j.fail(err)
		return
	}
	defer spare.Release()
	j.store()
	for row := 0; row < j.Rows && !j.Stopped(); row++ {
		j.sortRow(row, spare.Words, j.sortTasks)
	}
}

// sortTasks is a [radix.Parallel].
func (j *job) sortTasks(tasks int, do func(task int)) error {
	j.parallel(tasks, func(_ *worker, task int) { do(task) })
	if j.Stopped() {
		return context.Canceled
	}
	return nil
}

// sortRow drops the error of a job that was stopped, which the queue reports.
func (j *job) sortRow(row int, spare []uint32, parallel radix.Parallel) {
	words := j.output(0, row)[:j.Cols*j.Sinks[0].Words]
	switch {
	case j.Sinks[0].Order:
		_ = radix.Order(words, asWide[uint64](spare, 2*j.Cols), parallel)
	case j.Sinks[0].Words == 2:
		_ = radix.SortPairs(tile.As[uint64](words), asWide[uint64](spare, j.Cols), parallel)
	default:
		_ = radix.Sort(words, spare[:j.Cols], parallel)
	}
}
