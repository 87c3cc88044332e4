package auto

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/conformance"
	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/fuse"
)

func TestSuite(t *testing.T) {
	b, err := Open(Options{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	conformance.Run(t, b)
	if err := errors.Join(b.Close(), b.Close()); err != nil {
		t.Error(err)
	}
	for _, n := range []int{0, 10} {
		if _, err := flow.Range(n).On(b).Sum().Get(t.Context()); !errors.Is(err, flow.ErrClosed) {
			t.Errorf("after Close: %v", err)
		}
	}
}

// fakeGPU is a CPU backend that claims memory of its own, and can be made to fail.
type fakeGPU struct {
	*cpu.Backend
	limits  backend.Limits
	failure error
}

type fakeQueue struct {
	backend.Queue
	gpu *fakeGPU
}

func (*fakeGPU) Name() string              { return "fake gpu" }
func (*fakeGPU) Close() error              { return nil }
func (g *fakeGPU) Limits() *backend.Limits { return &g.limits }

func (g *fakeGPU) Begin(ctx context.Context) (backend.Queue, error) {
	q, err := g.Backend.Begin(ctx)
	return fakeQueue{q, g}, err
}

// Borrow copies, as a GPU does.
func (q fakeQueue) Borrow(host []uint32) (backend.Buffer, error) {
	return q.Queue.Borrow(slices.Clone(host))
}

func (q fakeQueue) Run(k *fuse.Kernel, w *backend.Window) error {
	if q.gpu.failure != nil {
		return q.gpu.failure
	}
	return q.Queue.Run(k, w)
}

func withFakeGPU(t *testing.T) (*Backend, *fakeGPU, *strings.Builder) {
	gpu, log := &fakeGPU{Backend: cpu.New(cpu.Options{})}, new(strings.Builder)
	gpu.limits = *gpu.Backend.Limits()
	gpu.limits.Shared, gpu.limits.ViewWords = false, 1<<22
	b, err := newBackend(Options{CPU: cpu.Options{Workers: 2}, Logger: slog.New(slog.NewTextHandler(log, nil))}, gpu, false, nil)
	if err != nil {
		t.Fatal(err)
	}
	return b, gpu, log
}

const heavy = "pow(sin(x) + 2.0, cos(x)) + erfc(tanh(x))"

func TestChoice(t *testing.T) {
	b, _, _ := withFakeGPU(t)
	small, large := flow.From(make([]float32, 100)).On(b), flow.From(make([]float32, 1<<22)).On(b)
	kept, err := large.Keep(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		x        flow.Flow[float32]
		on, says string
	}{
		"small":            {small.Map(heavy), "cpu", "should take"},
		"light, from host": {large.Map("x + 1.0"), "cpu", "should take"},
		"heavy, from host": {large.Map(heavy), "fake gpu", "should take"},
		"kept":             {kept.Take(1000).Map("x + 1.0"), "fake gpu", "kept data lies there"},
	} {
		if text := c.x.Sum().Explain(); !strings.HasPrefix(text, "1 kernel on "+c.on) || !strings.Contains(text, c.says) {
			t.Errorf("%s: %.300s", name, text)
		}
	}
}

func TestSmallKeptDataServesBothBackends(t *testing.T) {
	b, gpu, _ := withFakeGPU(t)
	kept, err := flow.MapTo[float32](flow.Range(100000).On(b), "f32(x % 2u)").Keep(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for body, on := range map[string]string{"x + 1.0": "cpu", heavy: "fake gpu"} {
		lowest := kept.Map(body).Min()
		if got, err := lowest.Get(t.Context()); err != nil || got < 1 || got > 3 || !strings.HasPrefix(lowest.Explain(), "1 kernel on "+on) {
			t.Errorf("%s gives %v and the error %v: %.200s", body, got, err, lowest.Explain())
		}
	}
	if err := kept.Close(); err != nil || gpu.Stats().BytesHeld != 0 || gpu.Stats().KernelsRun == 0 {
		t.Errorf("the GPU has %+v, and the error is %v", gpu.Stats(), err)
	}
}

func TestFallback(t *testing.T) {
	b, gpu, log := withFakeGPU(t)
	kept, err := flow.Range(1 << 23).On(b).Keep(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	expect := func(logged string, v flow.Value[uint32], want uint32) {
		t.Helper()
		log.Reset()
		if got, err := v.Get(t.Context()); got != want || err != nil || !strings.Contains(log.String(), logged) {
			t.Errorf("got %d, the error %v and the log %q; want %d and %q", got, err, log, want, logged)
		}
	}
	expect("largest binding", kept.Sort().Max(), 1<<23-1)
	gpu.failure = errors.New("a hiccup")
	expect("a hiccup", kept.Max(), 1<<23-1)

	stream := flow.Stream(func(yield func([]uint32, error) bool) { yield([]uint32{1}, nil) })
	if _, err := stream.Map("t[x]", flow.Vars{"t": kept.Take(9)}).Max().Get(t.Context()); !errors.Is(err, gpu.failure) {
		t.Errorf("a stream cannot be read again, but the error is %v", err)
	}
	gpu.failure = nil
	log.Reset()
	if _, err := kept.Map("t[x + 1u]", flow.Vars{"t": []uint32{1}}).Max().Get(t.Context()); !errors.Is(err, flow.ErrIndex) || log.Len() > 0 {
		t.Errorf("a fault in the data gives %v and the log %q", err, log)
	}
}

func TestNoGPUIsLogged(t *testing.T) {
	var log strings.Builder
	b, err := Open(Options{Adapter: "no such card", Logger: slog.New(slog.NewTextHandler(&log, nil))})
	if err != nil {
		t.Fatal(err)
	}
	if text := flow.Range(1 << 30).On(b).Max().Explain(); !strings.Contains(text, "could not be opened") || !strings.Contains(log.String(), "goes to the CPU") {
		t.Errorf("Explain says %.200s, and the log %q", text, &log)
	}
}
