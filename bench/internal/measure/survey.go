package measure

import (
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/millrace-go/millrace/bench/internal/workload"
)

// SurveyCPUPeers and SurveyGPUPeers are the peers of a survey, unless others are asked for.
var (
	SurveyCPUPeers = []string{"torch-cpu", "numpy", "scipy", "sklearn", "pandas", "bottleneck", "polars", "duckdb"}
	SurveyGPUPeers = []string{"torch", "torch-compile"}
)

// surveyEnvironment lets the peers reuse the memory that they free, as our results do. And since there is a
// process for each core, none starts more to compile with.
var surveyEnvironment = []string{
	"MALLOC_MMAP_MAX_=0", "MALLOC_TRIM_THRESHOLD_=1073741824", "TORCHINDUCTOR_COMPILE_THREADS=1",
}

// longestPreparation bounds one task, which may have to load PyTorch and its compiler first.
const longestPreparation = 2 * time.Minute

// Prepare does what the peers need not be timed at, on all cores. For each list of cases, which share a workload, one
// process finds the right answer and then imports and compiles. The same process is later timed, so it compiles once.
func (m *Meter) Prepare(ctx context.Context, lists [][]Case) {
	const mostProcesses = 16 // each takes gigabytes
	var (
		group   sync.WaitGroup
		lock    sync.Mutex
		started int
	)
	m.preparedBy, m.mishaps = map[string]*interpreter{}, map[Case]reply{}
	waiting := make(chan []Case, len(lists))
	for _, cases := range lists {
		waiting <- cases
	}
	close(waiting)
	for range min(runtime.NumCPU(), mostProcesses, len(lists)) {
		p := &interpreter{program: m.Python, environment: surveyEnvironment}
		m.interpreters = append(m.interpreters, p)
		group.Go(func() {
			for cases := range waiting {
				if ctx.Err() != nil {
					return
				}
				name := cases[0].Workload
				lock.Lock()
				m.Progress(started, len(lists), Case{Workload: name, N: cases[0].N, Runner: "preparing the peers"})
				started, m.preparedBy[name] = started+1, p
				lock.Unlock()
				answer, mishaps := m.prepare(ctx, p, cases)
				lock.Lock()
				m.Answers[name] = answer
				maps.Copy(m.mishaps, mishaps)
				lock.Unlock()
			}
		})
	}
	group.Wait()
}

// Answer is the right answer of a workload of a survey, or why that is unknown.
type Answer struct {
	workload.Reference
	Lacking string `json:",omitempty"`
}

// prepare also returns the replies of the peers that failed or were skipped, which are then not timed.
func (m *Meter) prepare(ctx context.Context, p *interpreter, cases []Case) (Answer, map[Case]reply) {
	do := func(task string, c Case) reply {
		ctx, cancel := context.WithTimeoutCause(ctx, longestPreparation, errTooSlow)
		defer cancel()
		ask := m.request(c)
		keepsThreads := strings.HasSuffix(c.Runner, "-compile") || c.Runner == "polars" // in its code or its pool
		if ask.Task = task; !keepsThreads {
			ask.Threads = 1
		}
		return p.ask(ctx, ask)
	}
	got, mishaps := do("answer", cases[0]), map[Case]reply{}
	for _, c := range cases {
		if !slices.Contains(Peers, c.Runner) {
			continue
		}
		if warmed := do("warm", c); warmed.Failed != "" || warmed.Skipped != "" {
			mishaps[c] = warmed
		}
	}
	want := workload.Reference{Len: got.Len, Probes: got.Probes, Tolerance: m.workload(cases[0].Workload).Tolerance}
	lacking := got.Skipped + got.Failed
	want.Unknown = lacking != ""
	return Answer{want, lacking}, mishaps
}

var errTooSlow = errors.New("it took too long")

func (m *Meter) limited(ctx context.Context) (context.Context, context.CancelFunc) {
	if m.Limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, m.Limit, errTooSlow)
}
