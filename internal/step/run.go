package step

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/array"
	"github.com/millrace-go/millrace/internal/exec"
)

// Output is a step to compute, and what became of it. See [exec.Want].
type Output struct {
	Step       *Step
	Keep       bool
	Words      []uint32
	Held       *exec.Held
	Rows, Cols int
}

var runners = sync.Pool{New: func() any {
	return &runner{built: map[*Step]array.Array{}, compactions: map[[2]*fuse.Node]*fuse.Node{}}
}}

// BackendOf returns the backend that the outputs name, or nil.
func BackendOf(outs []Output) (b backend.Backend, err error) {
	for _, out := range outs {
		switch s := out.Step; {
		case s.Err != nil:
			return nil, s.Err
		case b != nil && s.Backend != nil && s.Backend != b:
			return nil, errTwoBackends(b, s.Backend)
		case s.Backend != nil:
			b = s.Backend
		}
	}
	return b, nil
}

// Run computes outs on b, in shared passes.
func Run(ctx context.Context, b backend.Backend, outs []Output) error {
	return attempt(ctx, b, func(r *runner) { r.run(outs) })
}

// Chunks computes s in pieces of bounded size, until yield returns false.
func Chunks(ctx context.Context, b backend.Backend, s *Step, yield func([]uint32) bool) error {
	return attempt(ctx, b, func(r *runner) {
		out := &collector{step: s, yield: yield}
		r.readStreams([]*Step{s}, []*collector{out})
		if !s.streams {
			r.stream(chunkPace, nil, []*collector{out})
		}
	})
}

// attempt does work on b, and again on another backend if b is a chooser that says so.
func attempt(ctx context.Context, b backend.Backend, work func(*runner)) error {
	r := runners.Get().(*runner)
	defer runners.Put(r)
	err := r.do(ctx, b, work)
	if chooser, ok := b.(backend.Chooser); ok && err != nil && r.session.Failed() && !r.isOnce {
		if other := chooser.Fallback(r.session.Backend(), err); other != nil {
			return r.do(ctx, other, work)
		}
	}
	return err
}

func (r *runner) do(ctx context.Context, b backend.Backend, work func(*runner)) (err error) {
	r.ctx, r.isOnce = ctx, false
	r.session.Start(ctx, b)
	defer r.reset()
	defer catch(&err)
	work(r)
	return nil
}

func (r *runner) reset() {
	const worthKeeping = 256
	r.discard(0)
	r.session.Pause()
	r.graph.Reset()
	if len(r.built) > worthKeeping {
		r.built, r.wants = map[*Step]array.Array{}, nil
	}
	clear(r.built)
	clear(r.arrays)
	clear(r.wants)
	r.arrays, r.wants = r.arrays[:0], r.wants[:0]
}

func (r *runner) run(outs []Output) {
	depth := 0
	for k := range outs {
		depth = max(depth, outs[k].Step.depth)
	}
	r.reserve(depth)
	r.collectStreams(outs)
	for k := range outs {
		out := &outs[k]
		a := r.build(out.Step)
		out.Rows, out.Cols = a.Rows, a.Cols
		want := exec.Want{Node: r.compacted(a), Keep: out.Keep, Words: out.Words}
		if r.heldBy(want) != nil {
			want.Node = r.graph.Slice(want.Node, 0, 0)
		}
		r.wants = append(r.wants, want)
	}
	check(r.session.Evaluate(&r.graph, r.wants))
	for k, want := range r.wants {
		out, a := &outs[k], r.built[outs[k].Step]
		out.Words, out.Held = want.Words, want.Held
		if a.Mask != nil {
			out.Rows = want.Len
		}
		if want.Node = r.compacted(a); r.heldBy(want) != nil {
			out.Held, out.Rows = r.heldBy(want).Share(), want.Node.Len/a.Cols
		}
	}
}

// heldBy returns the data, if want asks to keep what is kept already.
func (r *runner) heldBy(want exec.Want) *exec.Held {
	if held, ok := want.Node.Data().(*exec.Held); ok && want.Keep && r.session.Suits(held) {
		return held
	}
	return nil
}

// collectStreams reads the streams that outs depend on, and builds those outputs that come from them.
func (r *runner) collectStreams(outs []Output) {
	var steps []*Step
	var collectors []*collector
	for _, out := range outs {
		if out.Step.afterStream {
			steps = append(steps, out.Step)
		}
		if out.Step.streams {
			collectors = append(collectors, &collector{step: out.Step})
		}
	}
	if steps == nil {
		return
	}
	r.readStreams(steps, collectors)
	for _, c := range collectors {
		r.built[c.step] = c.array(r)
	}
}

// Explain describes the passes that Run would make, without reading any data.
func Explain(b backend.Backend, outs []Output) string {
	var e explanation
	err := attempt(context.Background(), b, func(r *runner) {
		r.session.Report = e.add
		r.run(outs)
	})
	if err != nil {
		return "error: " + err.Error()
	}
	return e.String()
}

type explanation struct {
	kernels      int
	bytes        float64
	on, reason   string
	passes, code strings.Builder
}

func (e *explanation) add(plan *fuse.Plan, on backend.Backend, reason fmt.Stringer) {
	if e.on = on.Name(); reason != nil {
		e.reason = reason.String()
	}
	for k := range plan.Passes {
		pass := &plan.Passes[k]
		w := pass.Work()
		e.bytes += w.ReadBytes + w.WrittenBytes
		if pass.Merges && e.kernels > 0 {
			fmt.Fprintf(&e.passes, "  merge: %s\n", pass)
			continue
		}
		e.kernels++
		fmt.Fprintf(&e.passes, "pass %d: %s\n", e.kernels, pass)
		fmt.Fprintf(&e.code, "\n// pass %d\n%s", e.kernels, pass.Kernel.WGSL())
	}
}

func (e *explanation) String() string {
	noun := "kernels"
	if e.kernels == 1 {
		noun = "kernel"
	}
	head := fmt.Sprintf("%d %s on %s, moving at most %.0f bytes\n", e.kernels, noun, e.on, e.bytes)
	if e.reason != "" {
		head += "chosen because " + e.reason + "\n"
	}
	return head + e.passes.String() + e.code.String()
}
