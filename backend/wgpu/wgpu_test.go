package wgpu

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/backend/internal/gputest"
	"github.com/millrace-go/millrace/conformance"
)

func open(t *testing.T) *Backend { return gputest.Open(t, Open, Options{AllowSoftware: true}) }

func TestSuite(t *testing.T) {
	b := open(t)
	t.Log(b.Name())
	checkShaders(t, b)
	conformance.Run(t, b)
}

func TestAdapters(t *testing.T) {
	b := open(t)
	if first := Adapters()[0]; b.Adapter() != first || first.Name == "" || strings.HasPrefix(first.Name, "0x") {
		t.Errorf("opened %+v, and the first is %+v", b.Adapter(), first)
	}
}

func TestNothingIsLogged(t *testing.T) {
	open(t)
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestAdapters$")
	child.Env = append(os.Environ(), "XDG_RUNTIME_DIR="+t.TempDir()) // without it Mesa itself complains
	if out, err := child.CombinedOutput(); err != nil || strings.Contains(string(out), "wgpu") {
		t.Errorf("got %q and the error %v", out, err)
	}
}
