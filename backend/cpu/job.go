package cpu

import (
	"context"
	"sync/atomic"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/crew"
)

// job is one kernel on one window. It is cut into tasks whose borders do not depend on the number of workers.
type job struct {
	ctx    context.Context
	faults atomic.Uint32

	*kernel
	*backend.Window
	backend *Backend
	leaves  int // in a row
}

func (j *job) run(k *kernel, w *backend.Window, b *Backend) {
	j.kernel, j.Window, j.backend, j.leaves = k, w, b, ceilDiv(w.Cols, w.Leaf)
	switch kind := k.Sinks[0].Kind; {
	case k.folds:
		j.fold()
	case kind == fuse.Store:
		j.store()
	case kind == fuse.Scan:
		j.parallel(j.leaves, (*worker).scan)
	case kind == fuse.Compact:
		j.compact()
	case kind == fuse.Tally:
		j.tally()
	case kind == fuse.Best:
		j.best()
	default:
		j.sort()
	}
	j.kernel, j.Window = nil, nil
}

// Stopped reports whether going on is of no use.
func (j *job) Stopped() bool { return j.faults.Load() != 0 || j.ctx.Err() != nil }

// threads returns how many are worth waking. That can take tens of microseconds.
func (j *job) threads(tasks int) int {
	const operationsPerThread = 2e6
	perPoint := j.Cost + j.TermCost*float64(j.Depth)/8
	if kind := j.Sinks[0].Kind; kind != fuse.Fold && (kind != fuse.Store || j.IsAcross()) {
		perPoint += 32 // these sinks, and a transposition, take each element by itself
	}
	worthwhile := float64(j.Rows) * float64(j.Cols) * perPoint / operationsPerThread
	if tasks < 2 || worthwhile < 2 {
		return 1
	}
	return min(tasks, int(min(worthwhile, 1<<16)), j.backend.Workers())
}

// parallel does each task once, unless the job is stopped. The caller works too.
func (j *job) parallel(tasks int, do func(w *worker, task int)) {
	threads := j.threads(tasks)
	if threads == 1 {
		w := j.newWorker()
		for task := 0; task < tasks && !j.Stopped(); task++ {
			do(w, task)
		}
		w.release()
		return
	}
	var claimed atomic.Int64
	crew.Do(threads, func(int) {
		w := j.newWorker()
		defer w.release()
		for !j.Stopped() {
			// Runs of tasks keep memory streaming, and shrink so that all threads end together.
			run := max((tasks-int(claimed.Load()))/(8*threads), 1)
			first := int(claimed.Add(int64(run))) - run
			if first >= tasks {
				return
			}
			for task := first; task < min(first+run, tasks) && !j.Stopped(); task++ {
				do(w, task)
			}
		}
	})
}

// taskPoints is how many points a task should have, where it is free to choose.
func (j *job) taskPoints() int {
	const operationsPerTask, fewest, most = 1 << 22, 1 << 10, 1 << 16
	return int(min(max(operationsPerTask/(j.Cost+j.TermCost*float64(j.Depth)/8), fewest), most)) &^ (fewest - 1)
}

// eachLeaf does each leaf of each row. Short ones share a task, and rows that are interleaved in memory run together.
func (j *job) eachLeaf(do func(w *worker, row, leaf int)) {
	count, perTask := j.Rows*j.leaves, max(j.taskPoints()/min(j.Leaf, j.Cols), 1)
	if count == 1 { // most small runs, which should not pay for what follows
		w := j.newWorker()
		do(w, 0, 0)
		w.release()
		return
	}
	interleaved := j.IsAcross()
	j.parallel(ceilDiv(count, perTask), func(w *worker, task int) {
		for k := task * perTask; k < min((task+1)*perTask, count); k++ {
			if interleaved {
				do(w, k%j.Rows, k/j.Rows)
			} else {
				do(w, k/j.leaves, k%j.leaves)
			}
		}
	})
}

// leafSpan returns the first column of a leaf and its length.
func (j *job) leafSpan(leaf int) (col, n int) { return leaf * j.Leaf, min(j.Leaf, j.Cols-leaf*j.Leaf) }

// output returns the words of a sink's output from the start of a row.
func (j *job) output(sink, row int) []uint32 {
	out := &j.Outputs[sink]
	return wordsOf(out.View)[row*out.Row:]
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
