package cpu

import (
	"math/bits"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
)

// A thread runs the stages of a kernel one after another on a block of rows, which stays in its cache meanwhile.

const (
	// heldWords is half of a small second-level cache.
	heldWords = 1 << 17
	// cachedPoints leaves room there for the block that is being fetched, and for what is written.
	cachedPoints = 1 << 16
)

// blockRows returns the rows in a block, as a power of two. Only the longest rows make a block less than a band.
func blockRows(cols int) int {
	const bandRows = 16
	return floorPow2(max(cachedPoints/cols, min(bandRows, heldWords/cols)))
}

// stageLeaf is longer than a block where rows are long, since a state is written for each of their columns.
// The rows then come again from the cache that the cores share.
func stageLeaf(rows, cols int) int {
	const worthWriting, fewestLeaves = 128, 16
	return max(blockRows(cols), floorPow2(min(worthWriting, rows/fewestLeaves)))
}

func floorPow2(n int) int { return 1 << (bits.Len(uint(max(n, 1))) - 1) }

func (k *kernel) addStages() {
	for n := range k.Stages {
		k.stages = append(k.stages, newKernel(k.isa, k.Alone(n)))
		k.stages[n].asks = true
		if k.work(n) > k.work(k.fetcher) {
			k.fetcher = n
		}
	}
}

// work is a rough measure of how long a stage takes.
func (k *kernel) work(stage int) int {
	if k.Stages[stage].Span == fuse.OncePerRow {
		return 0
	}
	return nodesOf(k.stages[stage].Kernel)
}

// stager is what a worker needs to run stages.
type stager struct {
	block backend.Block
	held  []buffer
	jobs  []stageJob
}

type stageJob struct {
	job
	window backend.Window
}

func (j *job) runStages() {
	rows := j.RowLeaf
	if rows == 1 {
		// Starting the stages takes as long as thousands of points, so a thread rather has few blocks than small ones.
		const worthStarting = 1 << 13
		points := max(j.sharedPoints(), min(worthStarting, product(j.Rows, j.Cols)/j.members))
		rows = min(blockRows(j.Cols), floorPow2(points/j.Cols))
	}
	j.parallel(ceilDiv(j.Rows, rows), func(w *worker, task int) {
		w.runBlock(task*rows, min(rows, w.Rows-task*rows))
	})
}

func (w *worker) newStager() *stager {
	s := &stager{held: make([]buffer, len(w.Unwritten)), jobs: make([]stageJob, len(w.stages))}
	s.block = backend.Block{Kernel: w.Kernel, Held: make([]backend.View, len(w.Unwritten))}
	for n, k := range w.stages {
		j := &s.jobs[n].job
		j.isStage, j.isCached, j.caller = true, n != w.fetcher, k.hire(j)
		j.caller.asked = w.asked
	}
	return s
}

func (w *worker) runBlock(first, rows int) {
	if w.stager == nil {
		w.stager = w.newStager()
	}
	s := w.stager
	s.block.Whole, s.block.First, s.block.Rows = w.Window, first, rows
	w.askAfter(point{row: first}, rows, w.Cols)
	for n := range s.held {
		// With a tile to spare, no load needs a copy.
		words := len(staged(&s.held[n].words, (rows+tile.MaxTileWords+1)*w.Unwritten[n].Words))
		s.block.Held[n] = backend.View{Buffer: &s.held[n], Len: words}
	}
	for n := 0; n < len(w.stages) && w.faults.Load() == 0; n++ {
		j := &s.jobs[n]
		s.block.SetWindow(&j.window, &w.Stages[n], w.stages[n].Kernel)
		w.runStage(j, w.stages[n])
	}
	s.block.Whole = nil
}

// runStage runs a kernel on the window of a job that is part of the worker's.
func (w *worker) runStage(j *stageJob, k *kernel) {
	j.ctx, j.backend = w.ctx, w.backend
	if err := j.run(k, j.caller, &j.window); err != nil {
		w.fail(err)
	}
	if j.faults.Load() != 0 {
		w.faults.Or(j.faults.Swap(0))
	}
	j.ctx = nil
	clear(j.window.Views) // so that their memory can be collected
	clear(j.window.Outputs)
}
