package exec

import (
	"context"
	"fmt"
	"strings"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/internal/lower"
)

// Explain describes what Run would do, from the same program and plans. It reads no data.
func Explain(b backend.Backend, outs []Output) (string, error) {
	f := newFrame(context.Background())
	defer f.release()
	f.outputs = append(f.outputs, outs...)
	if err := f.findProgram(); err != nil {
		return "", err
	}
	e := &explainer{frame: f, shown: map[shownPass]bool{}, uploaded: map[upload]bool{}}
	e.inputs = make([]any, f.program.Registers)
	for _, m := range f.program.Memories {
		for _, bank := range m.Banks {
			e.inputs[bank.Register] = f.data[m.Data]
		}
	}
	if chooser, ok := b.(backend.Chooser); ok {
		job, err := f.estimate(chooser.Limits())
		if err != nil {
			return "", err
		}
		var reason fmt.Stringer
		b, reason = chooser.Choose(*job)
		e.reason = reason.String()
	}
	if err := f.program.refusal(b); err != nil {
		return "", err
	}
	r := rehearsal{frame: f, limits: &b.Limits().Limits, watcher: e, chunks: 1}
	if err := r.run(); err != nil {
		return "", err
	}
	return e.text(b), nil
}

type explainer struct {
	frame  *frame
	reason string
	// inputs holds, for each register, the data of the input that lies there, or nil. An Iterate starts from one.
	inputs []any

	kernels                        int
	launches, bytes, uploadedBytes float64
	// A loop shows each pass once, and uploads each input once. A Dispatch counts as a stage below 0.
	shown    map[shownPass]bool
	uploaded map[upload]bool

	loops        int // that are open
	passes, code strings.Builder
}

type shownPass struct {
	stage, position int
	kernel          string
}

type upload struct{ stage, register int }

func (e *explainer) line(format string, args ...any) {
	fmt.Fprintf(&e.passes, strings.Repeat("  ", e.loops)+format+"\n", args...)
}

func (e *explainer) stage(stage *lower.Stage, plan *lower.Plan, times float64) {
	for k := range plan.Kernels.Buffers {
		b := &plan.Kernels.Buffers[k]
		if key := (upload{stage.Number, b.Register}); !e.uploaded[key] && e.isOnHost(b.Register) {
			e.uploaded[key] = true
			e.uploadedBytes += 4 * float64(b.Words.In(e.frame.values))
		}
	}
	for _, r := range plan.Results {
		if r.Use == lower.Replace && r.Origin == lower.FromRegister {
			e.inputs[r.To] = e.inputs[r.From]
		} else if r.Use == lower.Replace {
			e.inputs[r.To] = nil
		}
	}
	var pass fuse.Bound
	for k := range plan.Kernels.Passes {
		plan.Kernels.Passes[k].Bind(e.frame.values, &pass)
		w := pass.Work()
		e.launches, e.bytes = e.launches+times, e.bytes+times*(w.ReadBytes+w.WrittenBytes)
		if key := (shownPass{stage.Number, k, pass.Kernel.Key}); !e.shown[key] {
			e.shown[key] = true
			e.show(&pass)
		}
	}
}

func (e *explainer) show(pass *fuse.Bound) {
	if pass.Merges && e.kernels > 0 {
		e.line("  merge: %s", pass)
		return
	}
	e.kernels++
	e.line("pass %d: %s", e.kernels, pass)
	fmt.Fprintf(&e.code, "\n// pass %d\n%s", e.kernels, pass.Kernel.WGSL())
}

func (e *explainer) dispatch(d *lower.Dispatch, times float64) {
	slots := e.frame.slots
	e.launches += times
	for _, b := range d.Bindings {
		bytes := float64(slots[b.Rows]) * float64(slots[b.Cols]) * float64(b.Size)
		e.bytes += times * bytes
		if key := (upload{-1 - d.Step, b.Registers[0]}); !e.uploaded[key] && e.isOnHost(b.Registers[0]) {
			e.uploaded[key] = true
			e.uploadedBytes += bytes
		}
	}
	if key := (shownPass{stage: -1 - d.Step}); !e.shown[key] {
		e.shown[key] = true
		e.kernels++
		launch := e.frame.data[d.Data].(*graph.Launch)
		e.line("pass %d: a shader, in %v workgroups of %v", e.kernels, launch.Workgroups, launch.Shader.WorkgroupSize)
	}
}

func (e *explainer) loop(*lower.Loop) {
	e.line("loop:")
	e.loops++
}

func (e *explainer) loopEnded(loop *lower.Loop, turns int) {
	e.loops--
	slots := e.frame.slots
	switch {
	case loop.Stop != nil:
		e.line("for up to %s", counted(float64(slots[loop.Turns]), "turn", "turns"))
	case loop.Turns != graph.NoSlot:
		e.line("for %s", counted(float64(slots[loop.Turns]), "turn", "turns"))
	case loop.Feeds != nil:
		e.line("for each chunk of up to %d elements; one is counted", slots[loop.Pace])
	case turns < maxRehearsedTurns:
		e.line("for up to %s, and no longer than is needed", counted(float64(turns), "chunk", "chunks"))
	default:
		e.line("for each chunk, and no longer than is needed; %d are counted", turns)
	}
}

func counted(n float64, one, several string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%.0f %s", n, several)
}

func (e *explainer) text(b backend.Backend) string {
	head := fmt.Sprintf("%s on %s, moving at most %.0f bytes in %s\n",
		counted(float64(e.kernels), "kernel", "kernels"), b.Name(), e.bytes, counted(e.launches, "launch", "launches"))
	if e.reason != "" {
		head += "chosen because " + e.reason + "\n"
	}
	if !b.Limits().Shared {
		results, _ := e.frame.outputBytes()
		head += fmt.Sprintf("kernels read up to %.0f bytes from the host, and %.0f bytes of results go back\n",
			e.uploadedBytes, results)
	}
	return head + e.passes.String() + e.code.String()
}

// isOnHost reports whether a backend with memory of its own has to upload a register.
func (e *explainer) isOnHost(register int) bool {
	if register == fuse.Written || e.inputs[register] == nil {
		return false
	}
	kept, isKept := e.inputs[register].(*Kept)
	return !isKept || !kept.memory.isMirrored && kept.memory.owner.Limits().Shared
}
