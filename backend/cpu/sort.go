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
		perTask := max(j.taskPoints()/j.Cols, 1)
		j.parallel(ceilDiv(j.Rows, perTask), func(w *worker, task int) {
			j.sortShortRows(task*perTask, min((task+1)*perTask, j.Rows), w.scratch(spareWords))
		})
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
		if j.quicksorts() {
			j.quicksortLongRow(j.output(0, row)[:j.Cols], spare.Words[:j.Cols])
		} else {
			j.sortRow(row, spare.Words, j.sortTasks)
		}
	}
}

// quicksorts reports whether a [quicksorter] can take the rows.
func (k *kernel) quicksorts() bool {
	return k.isa.Sorts() && k.Sinks[0].Words == 1 && !k.Sinks[0].Order
}

func (j *job) sortShortRows(from, to int, spare []uint32) {
	if !j.quicksorts() {
		for row := from; row < to; row++ {
			j.sortRow(row, spare, nil)
		}
		return
	}
	j.quicksort(func(q *quicksorter) {
		for row := from; row < to; row++ {
			keys := j.output(0, row)[:j.Cols]
			q.sort(keys, keys, spare)
		}
	})
}

// quicksortLongRow first splits the keys by their digits if there are threads to share the parts.
func (j *job) quicksortLongRow(keys, spare []uint32) {
	if j.backend.Workers() == 1 {
		j.quicksort(func(q *quicksorter) { q.sort(keys, keys, spare) })
		return
	}
	_ = radix.Split(keys, spare, j.sortTasks, func(home, part, room []uint32) {
		if len(part) > 0 && &home[0] != &part[0] {
			room = part
		}
		j.quicksort(func(q *quicksorter) { q.sort(home, part, room) })
	})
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
