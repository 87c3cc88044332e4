// Package spirvtest checks modules of SPIR-V with the tools of its makers.
package spirvtest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// Need skips a test, or with CI set fails it, where spirv-tools are not installed.
func Need(t testing.TB) {
	t.Helper()
	_, err := exec.LookPath("spirv-val")
	switch {
	case err == nil:
	case os.Getenv("CI") == "":
		t.Skipf("spirv-tools are not installed: %v", err)
	default:
		t.Fatal(err)
	}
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
