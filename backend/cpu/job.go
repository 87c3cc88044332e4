package cpu

import (
	"context"
	"math"
	"sync/atomic"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// job is one kernel on one window. How it is cut into tasks changes no bit of its results.
type job struct {
	ctx     context.Context
	faults  atomic.Uint32
	failure atomic.Pointer[error]

	*kernel
	*backend.Window
	backend *Backend
	caller  *worker // of the goroutine that runs the queue
	leaves  int     // in a row
	members int     // how many threads the window is worth
	// isHopeful says that the job runs as if there were no subnormals, and is done again if there are.
	isHopeful bool
	scoring   scoring
	blocking  blocking
	// isStage says that the job is one thread's block of a larger one.
	isStage bool
	// isCached says that another stage fetches its rows.
	isCached bool
}

func (j *job) run(k *kernel, caller *worker, w *backend.Window) error {
	j.kernel, j.caller, j.Window, j.leaves = k, caller, w, ceilDiv(w.Cols, w.Leaf)
	j.members, j.isHopeful = j.worthwhileThreads(), j.mayHope()
	j.attempt()
	if j.isHopeful && k.hasMetSubnormal.Load() {
		j.isHopeful = false
		j.faults.Store(0)
		j.attempt()
	}
	caller.leaveWindow()
	j.Window = nil
	if j.failure.Load() == nil {
		return nil
	}
	return *j.failure.Swap(nil)
}

// mayHope is for small folds, to which switching modes would add the most. A fold reads every float that
// it computes, so the processor notices each subnormal, and the bits are the same either way.
// That does not hold for the routines of flattened rows.
func (j *job) mayHope() bool {
	const mostOperations = 1 << 21
	isSmall := j.Term == nil && j.Turns == 0 && float64(j.Rows)*float64(j.Cols)*j.Cost <= mostOperations
	return j.onlyFolds && isSmall && !j.hasMetSubnormal.Load() && !j.readsFlat()
}

// ExpectsNoSubnormals is for [tile.Job].
func (j *job) ExpectsNoSubnormals() bool { return j.isHopeful }

// MetSubnormal is for [tile.Job].
func (j *job) MetSubnormal() { j.hasMetSubnormal.Store(true) }

func (j *job) attempt() {
	if j.isLarge {
		defer catchAbandoned()
	}
	j.schedule(j)
}

// fail stops the job, for any thread, and makes run return err.
func (j *job) fail(err error) { j.failure.Store(&err) }

// Stopped reports whether going on is of no use.
func (j *job) Stopped() bool {
	return j.faults.Load() != 0 || j.failure.Load() != nil || j.ctx.Err() != nil
}

// eachLeaf does each leaf of each row. Short ones share a task, and rows that are interleaved in memory run together.
func (j *job) eachLeaf(do func(w *worker, row, leaf int)) {
	count := j.Rows * j.leaves
	if count == 1 { // most small runs, which should not pay for what follows
		do(j.caller, 0, 0)
		return
	}
	// With long loops streaming gains nothing, and the rows can share what the columns bring into the cache.
	perTask, interleaved := max(j.taskPoints()/min(j.Leaf, j.Cols), 1), j.across || j.Turns >= ir.MaxTurns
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

// inChunks calls do for short runs of n items, one after another, until the job is stopped.
func (j *job) inChunks(n int, do func(from, to int)) {
	const chunk = 1 << 18
	for from := 0; from < n && (from == 0 || !j.Stopped()); from += chunk {
		do(from, from+min(chunk, n-from))
	}
}

// leafSpan returns the first column of a leaf and its length.
func (j *job) leafSpan(leaf int) (col, n int) { return leaf * j.Leaf, min(j.Leaf, j.Cols-leaf*j.Leaf) }

// output returns the words of a sink's output from the start of a row.
func (j *job) output(sink, row int) []uint32 {
	out := &j.Outputs[sink]
	return wordsOf(out.View)[row*out.Row:]
}

// product is that of two positive sizes, or MaxInt if it is more.
func product(a, b int) int {
	if a > math.MaxInt/b {
		return math.MaxInt
	}
	return a * b
}

// ceilDiv is for a that is not negative. It spares small runs the division.
func ceilDiv(a, b int) int {
	if a <= b {
		return min(a, 1)
	}
	return (a-1)/b + 1
}
