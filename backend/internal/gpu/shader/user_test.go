package shader

import (
	"testing"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/wgsl"
)

func TestLongInvocationsMakeSmallPieces(t *testing.T) {
	allPairs, err := wgsl.CheckShader(`@group(0) @binding(0) var<storage, read_write> out: array<f32>;
		@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
			for (var k = 0u; k < arrayLength(&out); k++) { out[id.x] += out[k]; }
		}`)
	if err != nil {
		t.Fatal(err)
	}
	const invocations = 1 << 20
	for _, c := range []struct {
		turns, pieces int
		isSoftware    bool
	}{
		{turns: 10, pieces: 1},
		{turns: 1 << 20, pieces: 4},
		{turns: 1 << 20, pieces: 1024, isSoftware: true},
	} {
		launch := &backend.Launch{
			Shader: allPairs, Workgroups: [3]int{invocations / 64, 1, 1}, Bindings: []backend.Binding{{Count: c.turns}},
		}
		pieces := 0
		err := Device{AlignBytes: 256, Software: c.isSoftware}.PlanLaunch(&Job{}, launch, 4e9, func() error {
			pieces++
			return nil
		})
		if err != nil || pieces != c.pieces {
			t.Errorf("%+v: got %d pieces and the error %v", c, pieces, err)
		}
	}
}
