package lower_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/fake"
	"github.com/millrace-go/millrace/internal/golden"
	"github.com/millrace-go/millrace/internal/lower"
	"github.com/millrace-go/millrace/internal/typical"
	"github.com/millrace-go/millrace/wgsl/ir"
)

func TestGolden(t *testing.T) {
	const n = 3 * lower.ChunkWords / 2 // a stream has a whole chunk, and a last one
	data, device, files := typical.NewData(n), fake.New(t, fake.Options{}), map[string]string{}
	for _, f := range typical.Flows {
		d := &dump{latest: map[*lower.Stage]string{}}
		w := walk{ctx: t.Context(), streamRows: n, visit: d.stage}
		if err := w.compile(list(f.Build(data.Inputs(device, n, 3)).Outputs...)); err != nil {
			t.Fatalf("%s: %v", f.Name, err)
		}
		files[f.Name+".txt"] = d.text.String()
	}
	golden.Check(t, "testdata/plans", files)
}

// dump prints the plans of a run, in order. A buffer is b and its number, and a register r and its number.
type dump struct {
	text   strings.Builder
	latest map[*lower.Stage]string
	// registers holds those that have been named, in order. Their own numbers depend on the size of an int.
	registers []int
}

func (d *dump) register(r int) string { return fmt.Sprint("r", ir.Position(&d.registers, r)) }

func (d *dump) stage(stage *lower.Stage, plan *lower.Plan, _, values []int) {
	var lines []string
	for k, b := range plan.Kernels.Buffers {
		if b.Register != fuse.Written {
			lines = append(lines, fmt.Sprintf("b%d is %s, of %d words", k, d.register(b.Register), b.Words.In(values)))
		}
	}
	var pass fuse.Bound
	for k := range plan.Kernels.Passes {
		plan.Kernels.Passes[k].Bind(values, &pass)
		lines = append(lines, describePass(&pass)...)
	}
	for _, drop := range plan.Drops {
		lines = append(lines, fmt.Sprintf("%s drops %d words", d.register(drop.Register), drop.Words.In(values)))
	}
	for k := range plan.Results {
		lines = append(lines, d.result(&plan.Results[k], values))
	}
	switch text := strings.Join(lines, "\n  "); text {
	case "":
	case d.latest[stage]:
		fmt.Fprintf(&d.text, "stage %d again\n", stage.Number)
	default:
		d.latest[stage] = text
		fmt.Fprintf(&d.text, "stage %d\n  %s\n", stage.Number, text)
	}
}

func describePass(pass *fuse.Bound) []string {
	k := pass.Kernel
	head := fmt.Sprintf("pass over %d × %d", pass.Rows, pass.Cols)
	if k.Term != nil {
		head += fmt.Sprintf(" × %d", pass.Depth)
	}
	if kind := k.Kind(); kind != fuse.Store && kind != fuse.Compact {
		head += fmt.Sprintf(", in leaves of %d", pass.Leaf)
	}
	if k.Faults {
		head += ", with faults"
	}
	if pass.Why != "" {
		head += ", since " + pass.Why
	}
	lines := []string{head}
	for n, in := range k.Inputs {
		if a := pass.Inputs[n]; in.Kind == fuse.Load {
			lines = append(lines, "  load "+address(pass.Reads[in.From].Buffer, a))
		}
	}
	for _, r := range pass.Reads {
		if r.Words > 0 {
			lines = append(lines, fmt.Sprintf("  table b%d[%d:%d]", r.Buffer, r.Offset, r.Offset+r.Words))
		}
	}
	if k.IsCarried() {
		lines = append(lines, fmt.Sprintf("  carries b%d[%d]", pass.Carries.Buffer, pass.Carries.Offset))
	}
	for n, w := range pass.Writes {
		at := fuse.Access[int]{Offset: w.Offset, Row: w.Row * min(pass.Rows-1, 1)}
		sink := &k.Sinks[n]
		lines = append(lines, fmt.Sprintf("  %v %d-word items to %s", sink.Kind, sink.Words, address(w.Buffer, at)))
		if sink.Acc != nil && sink.Acc.Finish != nil {
			lines[len(lines)-1] += ", finished"
		}
	}
	return lines
}

func address(buffer int, a fuse.Access[int]) string {
	text := fmt.Sprintf("b%d[%d", buffer, a.Offset)
	for axis, step := range []int{a.Row, a.Col, a.Depth} {
		if step != 0 {
			text += fmt.Sprintf(" + %d %s", step, []string{"row", "col", "depth"}[axis])
		}
	}
	return text + "]"
}

func (d *dump) result(r *lower.Result, values []int) string {
	from := fmt.Sprint("b", r.From)
	switch r.Origin {
	case lower.FromRegister:
		from = d.register(r.From)
	case lower.FromWords:
		var words []int
		for _, word := range r.Words {
			words = append(words, word.In(values))
		}
		from = fmt.Sprint(words)
	}
	switch r.Use {
	case lower.Report:
		return "the host reads " + from
	case lower.Append:
		return d.register(r.To) + " grows by " + from
	case lower.Update:
		from += ", in place"
	}
	return d.register(r.To) + " = " + from
}
