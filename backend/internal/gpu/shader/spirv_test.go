package shader_test

import (
	"maps"
	"testing"

	"github.com/millrace-go/millrace/backend/internal/gpu/shader"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/spirvtest"
	"github.com/millrace-go/millrace/wgsl/spirv"
)

// typicalSources returns the programs of the typical flows on a device, each with the kind of its kernel.
func typicalSources(t testing.TB, d shader.Device) map[string]fuse.SinkKind {
	sources := map[string]fuse.SinkKind{}
	planTypicalFlows(t, d, func(kind fuse.SinkKind, job *shader.Job) {
		for _, dispatch := range job.Dispatches {
			sources[dispatch.Program.Source()] = kind
		}
	}, func(string) {})
	return sources
}

func TestTypicalProgramsAreValidSPIRV(t *testing.T) {
	spirvtest.Need(t)
	card := shader.Guaranteed
	card.WorkgroupBytes, card.SubgroupSize, card.Int64, card.DoubleBits = 48<<10, 64, true, true
	sources := typicalSources(t, shader.Guaranteed)
	maps.Copy(sources, typicalSources(t, card))
	for source, kind := range sources {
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
	sources, words := typicalSources(b, shader.Guaranteed), 0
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
