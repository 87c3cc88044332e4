package webgpu

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
)

func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestStructuresMatchTheBindings(t *testing.T) {
	header, err := os.ReadFile("api.h")
	if err != nil {
		t.Fatal(err)
	}
	structures := regexp.MustCompile(`typedef struct \{([^}]*)\} (\w+);`).FindAllStringSubmatch(string(header), -1)
	var prints strings.Builder
	for _, s := range structures {
		fmt.Fprintf(&prints, "printf(\"%s %%zu\\n\", sizeof(%[1]s));\n", s[2])
		for _, field := range regexp.MustCompile(`(\w+)[,;]`).FindAllStringSubmatch(s[1], -1) {
			if !strings.HasPrefix(field[1], "rest") {
				fmt.Fprintf(&prints, "printf(\"%s.%s %%zu\\n\", offsetof(%[1]s, %[2]s));\n", s[2], field[1])
			}
		}
	}
	layoutBy := func(header string) string {
		source, program := filepath.Join(t.TempDir(), "layout.c"), filepath.Join(t.TempDir(), "layout.exe")
		text := "#include <stdio.h>\nint main(void) {\n" + prints.String() + "}\n"
		if err := os.WriteFile(source, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		output(t, output(t, "go", "env", "CC"), "-include", header, "-o", program, source)
		return output(t, program)
	}
	binding := output(t, "go", "list", "-f", "{{.Dir}}", "github.com/cogentcore/webgpu/wgpu")
	want := layoutBy(filepath.Join(binding, "lib", "wgpu.h"))
	if diff := cmp.Diff(want, layoutBy("api.h")); diff != "" || len(structures) == 0 {
		t.Errorf("of %d structures, these differ:\n%s", len(structures), diff)
	}
}

func TestLargestLimitsAreClamped(t *testing.T) {
	reported := request(driver.Limits{})
	reported.maxBufferSize = math.MaxUint64
	if got := limitsOf(reported, func(uint32) bool { return false }).BufferBytes; got != 1<<40 {
		t.Errorf("2^64-1 becomes %d", got)
	}
}

func TestNamesInBothVersions(t *testing.T) {
	got := []string{nameOf("0x2335", "NVIDIA H200"), nameOf("NVIDIA H200", "550.54.15")}
	if !slices.Equal(got, []string{"NVIDIA H200", "NVIDIA H200"}) {
		t.Errorf("the names are %q", got)
	}
}

func TestFailuresAreToldApart(t *testing.T) {
	for message, want := range map[string]error{
		"Validation Error\n  Caused by:\n    Not enough\n memory left": driver.ErrMemory,
		"Parent device is lost": driver.ErrLost,
	} {
		if err := errorFrom(message); !errors.Is(err, want) {
			t.Errorf("%q gives %v", message, err)
		}
	}
}

// Compiles fail and succeed on some threads, while another makes calls that fail and succeed.
func TestEachCallGetsItsOwnVerdict(t *testing.T) {
	adapters, err := Adapters()
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	d, err := adapters[0].Open(adapters[0].Limits)
	if err != nil {
		t.Fatal(err)
	}
	defer d.Release()
	layout, err := d.LayoutOf(4, nil)
	if err != nil {
		t.Fatal(err)
	}
	var threads sync.WaitGroup
	defer threads.Wait()
	for range 4 {
		threads.Go(func() {
			for k := range 200 {
				source := "@compute @workgroup_size(1) fn main() { let x = " + []string{"1", "missing"}[k%2] + "; }"
				p, err := layout.NewPipeline(source)
				if isNamed := err != nil && strings.Contains(err.Error(), "missing"); isNamed != (k%2 == 1) {
					t.Errorf("%s gives %v", source, err)
				}
				if err == nil {
					p.Release()
				}
			}
		})
	}
	const words = 4
	b, err := d.NewBuffer(driver.Storage, words)
	if err != nil {
		t.Fatal(err)
	}
	defer b.Release()
	for k := range 2000 {
		offset := k % 2 * words
		if err := b.(*buffer).write(offset, []uint32{1}); (err != nil) != (offset > 0) {
			t.Fatalf("a write at word %d of %d gives %v", offset, words, err)
		}
	}
}
