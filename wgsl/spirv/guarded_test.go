package spirv_test

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/internal/spirvtest"
	"github.com/millrace-go/millrace/wgsl"
)

// usersShaders returns the corpus without what only the engine's own shaders can have.
func usersShaders(t testing.TB) map[string]string {
	sources := corpus(t)
	plain := strings.NewReplacer(
		"var<push_constant>", "@group(2) @binding(0) var<uniform>",
		"particles: array<Particle>", "particles: array<Particle, 4>",
		"arrayLength(&world.particles)", "4u",
		"atomic<u64>", "atomic<u32>")
	for name, source := range sources {
		sources[name] = plain.Replace(source)
	}
	maps.Copy(sources, everyOperation())
	return sources
}

// frames returns one in which all that can travels with the uniforms, and one in which nothing does.
func frames(s *wgsl.Shader, forSPIRV bool) []wgsl.Frame {
	inline := wgsl.Frame{ForSPIRV: forSPIRV, Software: true}
	for _, b := range s.Bindings {
		inline.InUniforms = append(inline.InUniforms, !b.IsWritten && b.Count > 0)
	}
	return []wgsl.Frame{inline, {ForSPIRV: forSPIRV}}
}

// With MILLRACE_TINT set to that program, what needs no extension is also given to tint.
func TestPrintedShadersAreValid(t *testing.T) {
	for name, source := range usersShaders(t) {
		t.Run(name, func(t *testing.T) {
			s, err := wgsl.CheckShader(source)
			if err != nil {
				t.Fatal(err)
			}
			for _, frame := range frames(s, true) {
				compileValid(t, s.WGSL(frame), preserveAll)
			}
			for _, frame := range frames(s, false) {
				if tint := os.Getenv("MILLRACE_TINT"); tint != "" && s.Needs == (wgsl.Features{}) {
					// No invocation takes this return, but tint cannot know, and would refuse a barrier after it.
					checkWith(t, tint, strings.Replace(s.WGSL(frame), "if is_padding() { return; }", "", 1))
				}
			}
		})
	}
}

func checkWith(t *testing.T, tint, source string) {
	file := filepath.Join(t.ArtifactDir(), "printed.wgsl")
	if err := os.WriteFile(file, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command(tint, "--format", "wgsl", "-o", os.DevNull, file).CombinedOutput(); err != nil {
		t.Errorf("tint: %v\n%.1500s", err, out)
	}
}

// FuzzCheckShader checks that whatever is accepted is printed as a shader that compiles.
func FuzzCheckShader(f *testing.F) {
	spirvtest.Need(f)
	for name, source := range usersShaders(f) {
		if strings.HasSuffix(name, ".wgsl") {
			f.Add(source)
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		s, err := wgsl.CheckShader(source)
		if err == nil {
			compileValid(t, s.WGSL(frames(s, true)[0]), preserveAll)
		} else if !errors.As(err, new(*wgsl.Error)) {
			t.Error(err)
		}
	})
}
