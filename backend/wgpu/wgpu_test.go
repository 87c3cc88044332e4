package wgpu

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/conformance"
	"github.com/millrace-go/millrace/flow"
)

// open skips the test where there is no adapter. In CI that is a failure.
func open(t testing.TB, o Options) *Backend {
	t.Helper()
	o.AllowSoftware = true
	b, err := Open(o)
	if errors.Is(err, ErrNoAdapter) && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = b.Close() })
	return b
}

func TestSuite(t *testing.T) {
	b := open(t, Options{})
	t.Log(b.Name())
	checkShaders(t, b)
	conformance.Run(t, b)
}

func TestAdapters(t *testing.T) {
	b := open(t, Options{})
	if first := Adapters()[0]; b.Adapter() != first || first.Name == "" || strings.HasPrefix(first.Name, "0x") {
		t.Errorf("opened %+v, and the first is %+v", b.Adapter(), first)
	}
	if _, err := Open(Options{AllowSoftware: true, Adapter: "no such card"}); !errors.Is(err, ErrNoAdapter) {
		t.Errorf("an unknown name gives %v", err)
	}
	if b.Adapter().Software {
		if _, err := Open(Options{}); !errors.Is(err, ErrNoAdapter) || !strings.Contains(err.Error(), "AllowSoftware") {
			t.Errorf("software is refused with %v", err)
		}
	}
	if got, has := b.device.native.Limits, bestFirst()[0].Limits; got != has && os.Getenv("MILLRACE_BASELINE_LIMITS") == "" {
		t.Errorf("the device has the limits %+v, and its adapter %+v", got, has)
	}
	if _, err := Open(Options{MemoryBudget: 100}); err == nil {
		t.Error("a tiny budget is accepted")
	}
}

func TestNothingIsLogged(t *testing.T) {
	open(t, Options{})
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestAdapters$")
	child.Env = append(os.Environ(), "XDG_RUNTIME_DIR="+t.TempDir()) // without it Mesa itself complains
	if out, err := child.CombinedOutput(); err != nil || strings.Contains(string(out), "wgpu") {
		t.Errorf("got %q and the error %v", out, err)
	}
}

func TestAChainIsOneKernel(t *testing.T) {
	b := open(t, Options{})
	sum := flow.From(make([]float32, 1<<22)).On(b).Map("x * gain", flow.Vars{"gain": 0.5}).Map("sqrt(abs(x))").Sum()
	if text := sum.Explain(); !strings.HasPrefix(text, "1 kernel on gpu") {
		t.Error(text)
	}
}

// FuzzDevice checks that the device compiles whatever the checker accepts.
func FuzzDevice(f *testing.F) {
	b := open(f, Options{})
	for _, body := range []string{
		"return max(x, 0) + pow(x, 2) + 3.4028234e38f * 1e-45;", "return f32(-2147483648 / i32(x) % (i32(x) << 31u));",
		"var v = vec3(x); for (var k = 0; k < 3; k++) { v[k] += sin(v.x) % 2.0; if v.y > 1.0 { continue; } v *= 0.0; } return length(v);",
		"var a = array(true, x > 1.0); while a[u32(x) & 1u] { a = array(false, !a[1]); } switch i32(x) { case 1 { return x / 0.0; } default {} } return -0.0;",
	} {
		f.Add("fn f(x: f32) -> f32 { " + body + " }")
	}
	f.Fuzz(func(t *testing.T, source string) {
		lib, err := flow.Define(source)
		if err != nil {
			return
		}
		if x := flow.From([]float32{0, 1, 2.5}).On(b).Map("f(x)", lib); x.Err() == nil {
			if _, err := x.Collect(t.Context()); err != nil && !errors.Is(err, flow.ErrLoop) && !errors.Is(err, flow.ErrIndex) {
				t.Error(err)
			}
		}
	})
}
