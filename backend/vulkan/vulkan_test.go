package vulkan

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/millrace-go/millrace/backend/internal/gpu"
	"github.com/millrace-go/millrace/backend/internal/gputest"
	"github.com/millrace-go/millrace/conformance"
	"github.com/millrace-go/millrace/internal/spirvtest"
	"github.com/millrace-go/millrace/wgsl/spirv"
)

func open(t *testing.T) *Backend { return gputest.Open(t, Open, Options{AllowSoftware: true}) }

func TestSuite(t *testing.T) {
	b := open(t)
	t.Log(b.Name())
	if os.Getenv("MILLRACE_SPIRV_VAL") != "" {
		validateModules(t, b)
	}
	gpu.Probe{Backend: b}.Granted().Shaders.ForcesMatrices = true // the suite's inputs are small
	conformance.Run(t, b)
}

// validateModules gives spirv-val each shader that b compiles from now on.
func validateModules(t *testing.T, b *Backend) {
	spirvtest.Need(t)
	var sources sync.Map
	gpu.Probe{Backend: b}.Inspect(func(source string) { sources.Store(source, true) })
	t.Cleanup(func() {
		_ = b.Close() // which waits for the compiles
		count := 0
		for source := range sources.Range {
			count++
			module, err := spirv.Compile(source.(string), spirv.Options{PreserveF32: true, PreserveF64: true})
			if err == nil {
				err = spirvtest.Validate(module)
			}
			if err != nil {
				t.Errorf("%v, in\n%s", err, source)
			}
		}
		if t.Logf("spirv-val was given %d modules", count); count == 0 {
			t.Fail()
		}
	})
}

func TestAdapters(t *testing.T) {
	b := open(t)
	if first := Adapters()[0]; b.Adapter() != first || first.Name == "" || first.API != "Vulkan" {
		t.Errorf("opened %+v, and the first is %+v", b.Adapter(), first)
	}
}

// The loader reads its environment once, so this takes a process of its own.
func TestNoDriverIsErrNoAdapter(t *testing.T) {
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^TestAdapters$")
	child.Env = append(os.Environ(), "CI=", "VK_ICD_FILENAMES="+t.TempDir(), "VK_DRIVER_FILES="+t.TempDir())
	if out, err := child.CombinedOutput(); err != nil || !strings.Contains(string(out), ErrNoAdapter.Error()) {
		t.Errorf("got %s and the error %v", out, err)
	}
}
