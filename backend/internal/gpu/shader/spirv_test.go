package shader_test

import (
	"testing"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/internal/gpu/shader"
	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/fake"
	"github.com/millrace-go/millrace/internal/spirvtest"
	"github.com/millrace-go/millrace/internal/typical"
	"github.com/millrace-go/millrace/wgsl/spirv"
)

// typicalSources returns the programs of the golden files, each with the name of a flow that runs it.
func typicalSources(t testing.TB) map[string]string {
	const n = 1 << 18
	data, sources, name := typical.NewData(n), map[string]string{}, ""
	device := fake.New(t, fake.Options{
		Planner: shader.Guaranteed.Limits(),
		OnLaunch: func(k *fuse.Kernel, w *backend.Window) {
			var job shader.Job
			if err := shader.Guaranteed.Plan(&job, k, w); err != nil {
				t.Error(err)
			}
			for _, d := range job.Dispatches {
				sources[d.Program.Source()] = name
			}
		},
	})
	for _, f := range typical.Flows {
		name = f.Name
		if err := flow.Run(t.Context(), f.Build(data.Inputs(device, n, 3)).Outputs...); err != nil {
			t.Fatalf("%s: %v", f.Name, err)
		}
	}
	return sources
}

func TestTypicalProgramsAreValidSPIRV(t *testing.T) {
	spirvtest.Need(t)
	for source, name := range typicalSources(t) {
		module, err := spirv.Compile(source, spirv.Options{PreserveF32: true, PreserveF64: true})
		if err == nil {
			err = spirvtest.Validate(module)
		}
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// BenchmarkSPIRV compiles all the typical programs in each turn.
func BenchmarkSPIRV(b *testing.B) {
	sources, words := typicalSources(b), 0
	for b.Loop() {
		for source := range sources {
			module, err := spirv.Compile(source, spirv.Options{})
			if err != nil {
				b.Fatal(err)
			}
			words += len(module)
		}
	}
	programs := float64(b.N * len(sources))
	b.ReportMetric(b.Elapsed().Seconds()*1000/programs, "ms/program")
	b.ReportMetric(float64(words)/programs, "words/program")
}
