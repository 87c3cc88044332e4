package exec

import (
	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/internal/lower"
)

// estimator adds up a job.
type estimator struct {
	frame *frame
	job   backend.Job
	// plan is that of the latest stage.
	plan *lower.Plan
}

// likelyChunks is how long a stream is taken to be.
const likelyChunks = 256

// estimate describes the run to a chooser. The job lasts until the next estimate.
func (f *frame) estimate(limits *backend.Limits) (*backend.Job, error) {
	e := &f.estimator
	e.frame, e.job = f, backend.Job{NeedsFloat64: f.program.NeedsFloat64, NeedsShaders: f.program.Dispatches != nil}
	r := &rehearsal{frame: f, limits: &limits.Limits, watcher: e, chunks: likelyChunks}
	if err := r.run(); err != nil {
		return nil, err
	}
	e.job.OutBytes, e.job.KeepBytes = f.outputBytes()
	for _, in := range f.program.Inputs {
		switch kept, isKept := f.data[in.Data].(*Kept); {
		case isKept && !kept.memory.owner.Limits().Shared:
			e.job.Home = kept.memory.owner
		case !isKept || !kept.memory.isMirrored:
			e.job.InBytes += in.NeededBytes() * float64(f.slots[in.Rows]) * float64(in.Cols)
		}
	}
	return &e.job, nil
}

func (e *estimator) stage(_ *lower.Stage, plan *lower.Plan, times float64) {
	e.plan = plan
	pass := &e.frame.kernels.pass
	for k := range plan.Kernels.Passes {
		plan.Kernels.Passes[k].Bind(e.frame.values, pass)
		w := pass.Work()
		e.job.Kernels += int(min(times, 1<<24))
		e.job.Leaves = max(e.job.Leaves, float64(pass.Rows)*float64(pass.Leaves()))
		e.job.Operations += times * w.Operations
		e.job.TermOperations += times * w.TermOperations
		e.job.SortedWords += times * w.SortedWords
		e.job.TrafficBytes += times * (w.ReadBytes + w.WrittenBytes)
	}
}

func (e *estimator) dispatch(*lower.Dispatch, float64) {}

func (e *estimator) loop(*lower.Loop) {}

func (e *estimator) loopEnded(loop *lower.Loop, _ int) {
	for _, feed := range loop.Feeds {
		e.job.InBytes += likelyChunks * feed.NeededBytes() * float64(e.frame.slots[loop.Pace])
	}
}
