package auto

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/conformance"
	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/internal/fake"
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

func withFakeGPU(t *testing.T) (*Backend, *fake.Device, *strings.Builder) {
	gpu, log := fake.New(t, fake.Options{ViewWords: 1 << 22}), new(strings.Builder)
	options := Options{CPU: cpu.Options{Workers: 2}, Logger: slog.New(slog.NewTextHandler(log, nil))}
	b, err := newBackend(options, gpu, false, nil)
	if err != nil {
		t.Fatal(err)
	}
	return b, gpu, log
}

// keep keeps f until the test ends.
func keep[T flow.Scalar](t *testing.T, f flow.Flow[T]) *flow.Kept[T] {
	t.Helper()
	kept, err := f.Keep(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = kept.Close() })
	return kept
}

const heavy = "pow(sin(x) + 2.0, cos(x)) + erfc(tanh(x))"

func TestChoice(t *testing.T) {
	b, _, _ := withFakeGPU(t)
	small, large := flow.From(make([]float32, 100)).On(b), flow.From(make([]float32, 1<<22)).On(b)
	kept := keep(t, large)
	for name, c := range map[string]struct {
		x        flow.Flow[float32]
		on, says string
	}{
		"small":            {small.Map(heavy), "cpu", "before a GPU could start"},
		"light, from host": {large.Map("x + 1.0"), "cpu", "should take"},
		"heavy, from host": {large.Map(heavy), "fake gpu", "should take"},
		"kept":             {kept.Take(1000).Map("x + 1.0"), "fake gpu", "kept data lies there"},
	} {
		text := c.x.Sum().Explain()
		if !strings.HasPrefix(text, "1 kernel on "+c.on) || !strings.Contains(text, c.says) {
			t.Errorf("%s: %.300s", name, text)
		}
	}
}

func TestSmallKeptDataServesBothBackends(t *testing.T) {
	b, gpu, _ := withFakeGPU(t)
	kept := keep(t, flow.MapTo[float32](flow.Range(100000).On(b), "f32(x % 2u)"))
	for body, on := range map[string]string{"x + 1.0": "cpu", heavy: "fake gpu"} {
		lowest := kept.Map(body).Min()
		got, err := lowest.Get(t.Context())
		if err != nil || got < 1 || got > 3 || !strings.HasPrefix(lowest.Explain(), "1 kernel on "+on) {
			t.Errorf("%s gives %v and the error %v: %.200s", body, got, err, lowest.Explain())
		}
	}
	if err := kept.Close(); err != nil || gpu.Stats().BytesHeld != 0 || gpu.Stats().KernelsRun == 0 {
		t.Errorf("the GPU has %+v, and the error is %v", gpu.Stats(), err)
	}
}

func TestFallback(t *testing.T) {
	b, gpu, log := withFakeGPU(t)
	kept := keep(t, flow.Range(1<<23).On(b))
	expect := func(logged string, v flow.Value[uint32], want uint32) {
		t.Helper()
		log.Reset()
		if got, err := v.Get(t.Context()); got != want || err != nil || !strings.Contains(log.String(), logged) {
			t.Errorf("got %d, the error %v and the log %q; want %d and %q", got, err, log, want, logged)
		}
	}
	expect("largest binding", kept.Sort().Max(), 1<<23-1)
	hiccup := errors.New("a hiccup")
	gpu.Inject(func(call string) error {
		if call == "Run" {
			return hiccup
		}
		return nil
	})
	expect("a hiccup", kept.Max(), 1<<23-1)

	stream := flow.Stream(func(yield func([]uint32, error) bool) { yield([]uint32{1}, nil) })
	if _, err := stream.Map("t[x]", flow.Vars{"t": kept.Take(9)}).Max().Get(t.Context()); !errors.Is(err, hiccup) {
		t.Errorf("a stream cannot be read again, but the error is %v", err)
	}
	gpu.Inject(nil)
	log.Reset()
	_, err := kept.Map("t[x + 1u]", flow.Vars{"t": []uint32{1}}).Max().Get(t.Context())
	if !errors.Is(err, flow.ErrIndex) || log.Len() > 0 {
		t.Errorf("a fault in the data gives %v and the log %q", err, log)
	}
}

func TestNoGPUIsLogged(t *testing.T) {
	var log strings.Builder
	b, err := Open(Options{Adapter: "no such card", Logger: slog.New(slog.NewTextHandler(&log, nil))})
	if err != nil {
		t.Fatal(err)
	}
	text := flow.Range(1 << 30).On(b).Max().Explain()
	if !strings.Contains(text, "could not be opened") || !strings.Contains(log.String(), "goes to the CPU") {
		t.Errorf("Explain says %.200s, and the log %q", text, &log)
	}
	shader, err := flow.DefineShader(`@group(0) @binding(0) var<storage, read_write> out: array<u32>;
		@compute @workgroup_size(1) fn main() { out[0] = 1u; }`)
	if err == nil {
		_, err = flow.Dispatch[uint32](shader, [3]int{1, 1, 1}, 1, nil).On(b).Collect(t.Context())
	}
	if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), "could not be opened") {
		t.Errorf("a shader gives the error %v", err)
	}
}

func TestKeptDataThatFitsTheCachesStaysWithManyCores(t *testing.T) {
	b, err := newBackend(Options{CPU: cpu.Options{Workers: 16}}, fake.New(t, fake.Options{}), false, nil)
	if err != nil {
		t.Fatal(err)
	}
	for n, want := range map[int]string{1e6: " on cpu", 1e7: " on fake"} {
		sum := keep(t, flow.From(make([]float32, n)).On(b)).Map("2.0 * x + 1.0").Sum()
		if head, _, _ := strings.Cut(flow.Explain(sum.To(new(float32))), "\n"); !strings.Contains(head, want) {
			t.Errorf("a light pass over %d kept elements is %q, want it%s", n, head, want)
		}
	}
}
