package shader_test

import (
	"testing"

	"github.com/millrace-go/millrace/backend/internal/gpu/shader"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/spirvtest"
	"github.com/millrace-go/millrace/wgsl/spirv"
)

// typicalSources returns the programs of the golden files, each with the kind of its kernel.
func typicalSources(t testing.TB) map[string]fuse.SinkKind {
	sources := map[string]fuse.SinkKind{}
	planTypicalFlows(t, func(kind fuse.SinkKind, job *shader.Job) {
		for _, d := range job.Dispatches {
			sources[d.Program.Source()] = kind
		}
	}, func(string) {})
	return sources
}

func TestTypicalProgramsAreValidSPIRV(t *testing.T) {
	spirvtest.Need(t)
	for source, kind := range typicalSources(t) {
		module, err := spirv.Compile(source, spirv.Options{PreserveF32: true, PreserveF64: true})
		if err == nil {
			err = spirvtest.Validate(module)
		}
		if err != nil {
			t.Errorf("%v: %v", kind, err)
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
