package rules

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const (
	module  = "github.com/millrace-go/millrace/"
	binding = "github.com/cogentcore/webgpu"
	purego  = "github.com/ebitengine/purego"
	root    = "../.."
)

// The parts of the GPU backends, as entries in a list.
const (
	engine = "backend/internal/gpu "
	driver = "backend/internal/gpu/driver "
	shader = "backend/internal/gpu/shader "
)

// mayImport says what each part of the module can import beside itself.
// A part includes the packages beneath it that are not listed.
var mayImport = map[string]string{
	"wgsl":             "",
	"internal/graph":   "wgsl internal/cache",
	"fuse":             "wgsl",
	"internal/lower":   "fuse internal/graph wgsl",
	"backend":          "fuse wgsl",
	"backend/cpu":      "backend backend/internal/screen fuse wgsl internal/cache internal/crew internal/scratch",
	"backend/wgpu":     engine + driver + "backend/internal/gpu/driver/webgpu",
	"backend/vulkan":   engine + driver + "backend/internal/gpu/driver/vulkan",
	"backend/auto":     "backend backend/cpu backend/vulkan backend/wgpu",
	"internal/exec":    "backend internal/lower fuse internal/graph wgsl internal/cache internal/crew internal/scratch",
	"internal/shard":   "internal/exec backend internal/graph wgsl",
	"flow":             "internal/shard internal/exec backend/cpu backend internal/graph wgsl internal/cache",
	"ml":               "flow",
	"ml/eml":           "flow",
	"interop":          "flow backend",
	"conformance":      "ml ml/eml flow backend internal/dataset internal/truth",
	"examples":         "ml flow interop backend backend/auto backend/vulkan",
	"internal/fake":    "backend/cpu backend fuse wgsl internal/scratch",
	"internal/typical": "flow backend",
	"internal":         "",

	"backend/internal":                   "",
	"backend/internal/gpu/shader":        "backend backend/internal/screen fuse wgsl",
	"backend/internal/gpu/driver":        shader,
	"backend/internal/gpu/driver/vulkan": driver + shader + "wgsl internal/cache",
	"backend/internal/gpu/driver/webgpu": driver + shader + "internal/cache",
	"backend/internal/gpu":               driver + shader + "backend fuse wgsl internal/cache internal/crew",
	"backend/internal/gputest":           engine,
}

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
	command.Dir = root
	out, err := command.Output()
	if err != nil {
		t.Fatalf("go list %v: %v", args, err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func partOf(path string) string {
	part := strings.TrimPrefix(path, module)
	for _, listed := mayImport[part]; !listed && strings.Contains(part, "/"); _, listed = mayImport[part] {
		part = part[:strings.LastIndex(part, "/")]
	}
	return part
}

func TestImports(t *testing.T) {
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...") {
		paths := strings.Fields(line)
		part := partOf(paths[0])
		allowed := strings.Fields(mayImport[part])
		for _, path := range paths[1:] {
			isAllowed := partOf(path) == part || slices.Contains(allowed, partOf(path)) ||
				slices.Contains(allowed, strings.TrimPrefix(path, module))
			if strings.HasPrefix(path, module) && !isAllowed {
				t.Errorf("%s imports %s", paths[0], path)
			}
			if strings.HasPrefix(path, binding) && paths[0] != module+"backend/internal/gpu/driver/webgpu" {
				t.Errorf("%s imports the binding", paths[0])
			}
			if path == purego && paths[0] != module+"backend/internal/gpu/driver/vulkan/vk" {
				t.Errorf("%s imports purego", paths[0])
			}
		}
	}
}

func TestCPUOnlyUsersNeverMeetTheBinding(t *testing.T) {
	for _, path := range goList(t, "-deps", "-test", "./flow", "./ml/...", "./backend/cpu", "./wgsl", "./fuse") {
		if strings.HasPrefix(path, binding) || path == purego {
			t.Errorf("they or their tests depend on %s", path)
		}
	}
}

// go mod tidy also follows the tests of each package that a program needs.
func TestVulkanUsersNeverMeetTheBinding(t *testing.T) {
	needed := slices.DeleteFunc(goList(t, "-deps", "./backend/vulkan"), func(path string) bool {
		return !strings.HasPrefix(path, module)
	})
	for _, path := range goList(t, append([]string{"-deps", "-test"}, needed...)...) {
		if strings.HasPrefix(path, binding) {
			t.Errorf("those packages or their tests depend on %s", path)
		}
	}
}

func TestTheTagNoGPULeavesOutAllThatLinksToC(t *testing.T) {
	for _, path := range goList(t, "-deps", "-tags=nogpu", "./backend/auto") {
		if strings.HasPrefix(path, binding) || path == purego {
			t.Errorf("auto depends on %s", path)
		}
	}
}
