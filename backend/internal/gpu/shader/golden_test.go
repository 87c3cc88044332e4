package shader_test

import (
	"fmt"
	"hash/crc32"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/internal/gpu/shader"
	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/fake"
	"github.com/millrace-go/millrace/internal/golden"
	"github.com/millrace-go/millrace/internal/typical"
)

// Each file lists the dispatches of a flow on the least of devices. A declaration is printed only
// where it is first used, in the order of the list of flows, and a checksum stands for the whole program.
func TestGolden(t *testing.T) {
	files, p := map[string]string{}, &printer{isPrinted: map[string]bool{}}
	planTypicalFlows(t, shader.Guaranteed, p.job, func(name string) {
		files[name+".txt"] = p.text.String()
		p.text.Reset()
	})
	golden.Check(t, "testdata/shaders", files)
}

// planTypicalFlows calls onJob for each job of each flow on a device, and onEnd after each flow.
func planTypicalFlows(t testing.TB, d shader.Device, onJob func(fuse.SinkKind, *shader.Job), onEnd func(name string)) {
	const n = 1 << 18
	data := typical.NewData(n)
	device := fake.New(t, fake.Options{
		Planner: d.Limits(),
		OnLaunch: func(k *fuse.Kernel, w *backend.Window) {
			var job shader.Job
			if err := d.Plan(&job, k, w); err != nil {
				t.Error(err)
			}
			onJob(k.Kind(), &job)
		},
	})
	for _, f := range typical.Flows {
		if err := flow.Run(t.Context(), f.Build(data.Inputs(device, n, 3)).Outputs...); err != nil {
			t.Fatalf("%s: %v", f.Name, err)
		}
		onEnd(f.Name)
	}
}

type printer struct {
	text      strings.Builder
	isPrinted map[string]bool
}

func (p *printer) job(kind fuse.SinkKind, job *shader.Job) {
	for _, d := range job.Dispatches {
		all := declarations(d.Program.Source())
		checksum := crc32.ChecksumIEEE([]byte(strings.Join(all, "")))
		fmt.Fprintf(&p.text, "==== %v: %d × %d workgroups of program %08x\n", kind, d.Groups[0], d.Groups[1], checksum)
		for _, declaration := range all {
			if !p.isPrinted[declaration] {
				p.isPrinted[declaration] = true
				p.text.WriteString(declaration)
			}
		}
	}
}

// declarations cuts a program into those, indented and without comments.
func declarations(source string) (all []string) {
	open, depth := "", 0
	for line := range strings.Lines(source) {
		code, _, _ := strings.Cut(line, "//")
		if code = strings.TrimSpace(code); code == "" {
			continue
		}
		indent := depth
		if code[0] == '}' {
			indent--
		}
		open += strings.Repeat("  ", indent) + code + "\n"
		depth += strings.Count(code, "{") - strings.Count(code, "}")
		if last := code[len(code)-1]; depth == 0 && (last == '}' || last == ';') {
			all, open = append(all, open), ""
		}
	}
	return all
}
