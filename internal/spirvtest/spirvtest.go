// Package spirvtest checks modules of SPIR-V with the tools and the headers of its makers.
package spirvtest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

// Need skips a test, or with CI set fails it, where spirv-tools are missing or older than cooperative matrices.
func Need(t testing.TB) {
	t.Helper()
	if err := tryTools(); err != nil {
		lack(t, "it needs spirv-tools that know cooperative matrices: %v", err)
	}
}

var tryTools = sync.OnceValue(func() error {
	assembler := exec.Command("spirv-as", "-o", os.DevNull, "-")
	assembler.Stdin = strings.NewReader("OpCapability CooperativeMatrixKHR")
	return assembler.Run()
})

// Header returns a C header from where gcc finds it, which CPATH can change. It skips the test, or with CI set
// fails it, if there is none that has the given name in it.
func Header(t testing.TB, path, name string) string {
	t.Helper()
	text, err := exec.Command("gcc", "-E", "-fdirectives-only", "-include", path, "-x", "c", os.DevNull).Output()
	if err != nil || !bytes.Contains(text, []byte(name)) {
		lack(t, "it needs gcc, and a %s that has %s", path, name)
	}
	return string(text)
}

func lack(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") == "" {
		t.Skipf(format, args...)
	}
	t.Fatalf(format, args...)
}

// Validate returns what spirv-val has against a module, for Vulkan 1.1.
func Validate(module []uint32) error {
	_, err := run(module, "spirv-val", "--target-env", "vulkan1.1", "--uniform-buffer-standard-layout", "-")
	return err
}

// Disassemble returns a module as text.
func Disassemble(module []uint32) (string, error) {
	return run(module, "spirv-dis", "--no-indent", "-")
}

func run(module []uint32, tool string, args ...string) (string, error) {
	var input []byte
	for _, word := range module {
		input = binary.LittleEndian.AppendUint32(input, word)
	}
	command := exec.Command(tool, args...)
	command.Stdin = bytes.NewReader(input)
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", tool, err, output)
	}
	return string(output), nil
}
