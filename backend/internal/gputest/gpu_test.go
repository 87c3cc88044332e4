package gputest

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/backend/internal/gpu"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver/vulkan"
	"github.com/millrace-go/millrace/flow"
)

// drivers holds those that this build has.
var drivers = map[string]driver.Driver{"vulkan": vulkan.Adapters}

// Options are the engine's.
type Options = gpu.Options

// Backend is the engine's, with what these tests do to it.
type Backend struct{ gpu.Probe }

func (b *Backend) driver() driver.Device { return *b.Driver() }

// setWork fixes the operations in a window.
func (b *Backend) setWork(work float64) { b.SetWork(work, work) }

// opener opens a backend for one test.
type opener func(Options) *Backend

func openerOf(t testing.TB, find driver.Driver) opener {
	return func(o Options) *Backend {
		t.Helper()
		o.AllowSoftware = true
		b := Open(t, func(o Options) (*gpu.Backend, error) { return gpu.Open(find, o) }, o)
		return &Backend{gpu.Probe{Backend: b}}
	}
}

// onEachDriver runs test as a subtest for each driver.
func onEachDriver(t *testing.T, test func(t *testing.T, open opener)) {
	for _, name := range slices.Sorted(maps.Keys(drivers)) {
		t.Run(name, func(t *testing.T) { test(t, openerOf(t, drivers[name])) })
	}
}

func TestADeviceGrantsItsAdaptersLimits(t *testing.T) {
	for name, find := range drivers {
		openerOf(t, find)(Options{})
		adapters, _ := find()
		opened, err := adapters[0].Open(adapters[0].Limits)
		must(t, err)
		if got, has := opened.Limits(), adapters[0].Limits; got != has {
			t.Errorf("the %s device has the limits %+v, and its adapter %+v", name, got, has)
		}
		opened.Release()
	}
}

func TestAChainIsOneKernel(t *testing.T) { onEachDriver(t, testAChainIsOneKernel) }

func testAChainIsOneKernel(t *testing.T, open opener) {
	b := open(Options{})
	sum := flow.From(make([]float32, 1<<22)).On(b).Map("x * gain", flow.Vars{"gain": 0.5}).Map("sqrt(abs(x))").Sum()
	if text := sum.Explain(); !strings.HasPrefix(text, "1 kernel on gpu") {
		t.Error(text)
	}
}

// FuzzDevice checks that the device compiles whatever the checker accepts.
func FuzzDevice(f *testing.F) {
	var backends []*Backend
	for _, find := range drivers {
		backends = append(backends, openerOf(f, find)(Options{}))
	}
	for _, body := range []string{
		"return max(x, 0) + pow(x, 2) + 3.4028234e38f * 1e-45;",
		"return f32(-2147483648 / i32(x) % (i32(x) << 31u));",
		`var v = vec3(x);
		for (var k = 0; k < 3; k++) { v[k] += sin(v.x) % 2.0; if v.y > 1.0 { continue; } v *= 0.0; }
		return length(v);`,
		`var a = array(true, x > 1.0); while a[u32(x) & 1u] { a = array(false, !a[1]); }
		switch i32(x) { case 1 { return x / 0.0; } default {} }
		return -0.0;`,
	} {
		f.Add("fn f(x: f32) -> f32 { " + body + " }")
	}
	f.Fuzz(func(t *testing.T, source string) {
		lib, err := flow.Define(source)
		if err != nil {
			return
		}
		x := flow.From([]float32{0, 1, 2.5}).Map("f(x)", lib)
		if x.Err() != nil {
			return
		}
		for _, b := range backends {
			_, err := x.On(b).Collect(t.Context())
			if err != nil && !errors.Is(err, flow.ErrLoop) && !errors.Is(err, flow.ErrIndex) {
				t.Error(err)
			}
		}
	})
}
