package wgpu

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/millrace-go/millrace/backend/internal/gpu"
	"github.com/millrace-go/millrace/wgsl/emit"
)

// forLavapipe is printed in a user's shader for a software adapter alone. It ends lanes that are no
// invocations, which tint cannot know.
const forLavapipe = "if is_padding() { return; }"

// checkShaders gives tint, the strictest compiler, each shader that b compiles from now on. It does
// so only if MILLRACE_TINT names that program. With -artifacts the shaders are kept.
// Those with f64, which tint does not know, are left out.
func checkShaders(t *testing.T, b *Backend) {
	tint := os.Getenv("MILLRACE_TINT")
	if tint == "" {
		return
	}
	var mu sync.Mutex
	sources := map[string]bool{}
	gpu.Probe{Backend: b}.Inspect(func(source string) {
		mu.Lock()
		defer mu.Unlock()
		if !strings.Contains(source, emit.DoubleSupport) {
			sources[strings.Replace(source, forLavapipe, "", 1)] = true
		}
	})
	t.Cleanup(func() {
		_ = b.Close() // which waits for the compiles
		if len(sources) == 0 {
			t.Error("no shader was compiled")
		}
		number := 0
		for source := range sources {
			number++
			checkShader(t, tint, filepath.Join(t.ArtifactDir(), fmt.Sprint(number, ".wgsl")), source)
		}
		t.Logf("tint was given %d shaders", number)
	})
}

func checkShader(t *testing.T, tint, file, source string) {
	if err := os.WriteFile(file, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command(tint, "--format", "wgsl", "-o", os.DevNull, file).CombinedOutput(); err != nil {
		t.Errorf("tint: %v\n%.1500s", err, out)
	} else if strings.Contains(source, "alias ") {
		t.Errorf("%s has an alias, which naga 0.19 gets wrong", file)
	}
}
