package cpu

import (
	"math"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/crew"
)

// worthwhileThreads returns how many pay for the window.
func (j *job) worthwhileThreads() int {
	const tinyOperations = 1 << 13 // spares small runs the estimate
	// The table of a Tally can take longer than its points.
	if j.isStage || float64(j.Rows)*(float64(j.Cols)*j.pointCost()+float64(j.Items)) < tinyOperations {
		return 1
	}
	return crew.Members(j.nanoseconds(), j.backend.Workers())
}

// pointCost is in operations. Those of blocks have no dispatch, and come from registers.
func (j *job) pointCost() float64 {
	if j.hasBlocks() {
		return j.Cost + j.TermCost*float64(j.Depth)/8
	}
	return j.Cost + j.TermCost*float64(j.Depth)/2
}

// nanoseconds is roughly how long one thread takes, if its own cache holds the data.
func (j *job) nanoseconds() float64 {
	const vectorsPerNanosecond, wordsPerNanosecond = 2.5, 8
	perPoint := j.pointCost() * float64(j.laneWords)
	if kind := j.Sinks[0].Kind; kind != fuse.Fold && (kind != fuse.Store || j.across) {
		perPoint += 32 // these sinks, and a transposition, take each element by itself
	}
	if j.Sinks[0].Kind == fuse.Sort {
		perPoint += 128 * float64(len(j.Sinks[0].Values))
	}
	points := product(j.Rows, j.Cols)
	words := 0.0
	for k := range j.Views {
		words += float64(min(j.Views[k].Len, product(points, 2*max(j.Depth, 1))))
	}
	for k := range j.Outputs {
		words += float64(j.Outputs[k].Len)
	}
	computing := float64(points) * perPoint / float64(j.isa.VectorWords) / vectorsPerNanosecond
	return max(computing, words/wordsPerNanosecond)
}

// threads returns how many share so many tasks.
func (j *job) threads(tasks int) int { return max(min(tasks, j.members), 1) }

// parallel does each task once, unless the job is stopped. The caller works too.
func (j *job) parallel(tasks int, do func(w *worker, task int)) {
	j.parallelOn(j.threads(tasks), tasks, do)
}

func (j *job) parallelOn(threads, tasks int, do func(w *worker, task int)) {
	if threads == 1 {
		for task := 0; task < tasks && !j.Stopped(); task++ {
			do(j.caller, task)
		}
		return
	}
	crew.Do(threads, tasks, func(m crew.Member) {
		defer catchAbandoned()
		w := j.caller
		if m.Number > 0 {
			w = j.hire(j)
			defer j.dismiss(w)
		}
		for task := range m.Tasks {
			if j.Stopped() {
				return
			}
			do(w, task)
		}
	})
}

// taskPoints is how many points a task should have, where it is free to choose.
func (j *job) taskPoints() int {
	const operationsPerTask, most = 1 << 22, 1 << 16
	points := min(int(min(operationsPerTask/j.pointCost(), most)), j.sharedPoints())
	return max(points, leastTaskPoints) &^ (leastTaskPoints - 1)
}

const leastTaskPoints = 1 << 10

// sharedPoints is the most that a task may have, if the threads are to end together.
func (j *job) sharedPoints() int {
	const tasksPerThread = 4
	if j.members == 1 {
		return math.MaxInt
	}
	return ceilDiv(product(j.Rows, j.Cols), tasksPerThread*j.members)
}
