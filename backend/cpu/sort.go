package cpu

import (
	"context"
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/radix"
	"github.com/millrace-go/millrace/internal/scratch"
)

// sort stores the keys and sorts them where they are: short rows side by side, and a long one on all threads.
func (j *job) sort() {
	j.store()
	if j.Cols <= radix.Short {
		j.eachLeaf(func(w *worker, row, _ int) { w.sortRow(row, w.scratch(4*w.Cols+2), nil) })
		return
	}
	size := j.Cols
	if j.Sinks[0].Order {
		size *= 4
	}
	spare := scratch.Get(size + 2)
	defer spare.Release()
	for row := 0; row < j.Rows && !j.Stopped(); row++ {
		j.sortRow(row, spare.Words, func(tasks int, do func(int)) error {
			if j.parallel(tasks, func(_ *worker, task int) { do(task) }); j.Stopped() {
				return context.Canceled
			}
			return nil
		})
	}
}

// sortRow drops the error of a job that was stopped, which the queue reports.
func (j *job) sortRow(row int, spare []uint32, parallel radix.Parallel) {
	keys := j.output(0, row)[:j.Cols]
	if !j.Sinks[0].Order {
		_ = radix.Sort(keys, spare[:len(keys)], parallel)
		return
	}
	skip := uintptr(unsafe.Pointer(&spare[0])) / 4 % 2
	wide := unsafe.Slice((*uint64)(unsafe.Pointer(&spare[skip])), 2*len(keys))
	items := wide[:len(keys)]
	for col, key := range keys {
		items[col] = uint64(key)<<32 | uint64(col)
	}
	_ = radix.Sort(items, wide[len(keys):], parallel)
	for rank, item := range items {
		keys[rank] = uint32(item)
	}
}
