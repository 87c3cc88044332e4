package cpu_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/conformance"
	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/fuse"
)

func TestSuite(t *testing.T) { conformance.Run(t, cpu.New(cpu.Options{})) }

func normal(n int) []float32 {
	r, xs := rand.New(rand.NewPCG(1, 2)), make([]float32, n)
	for i := range xs {
		xs[i] = float32(r.NormFloat64())
	}
	return xs
}

func TestBitsDoNotDependOnWorkers(t *testing.T) {
	t.Run("float32", checkWorkers[float32])
	t.Run("float64", checkWorkers[float64])
}

func checkWorkers[T float32 | float64](t *testing.T) {
	xs := normal(3 << 20)
	results := func(workers int) []T {
		x := flow.As[T](flow.From(xs)).On(cpu.New(cpu.Options{Workers: workers})).Map("x * 1.1 + 0.3")
		parts, scalars, variance := make([][]T, 7), make([]T, 1), float32(0)
		err := flow.Run(t.Context(), x.Sum().To(&scalars[0]), x.Variance().To(&variance),
			x.Scan("a + b").To(&parts[0]), x.SumBy(flow.Range(len(xs)).Map("x % 5u"), 5).To(&parts[1]),
			x.Rows(96).Transpose().Sum().To(&parts[2]), x.Filter("x > 0.0").To(&parts[3]),
			x.ReduceBy(flow.Range(len(xs)).Map("x % 5u"), 5, "a + b", 0).To(&parts[5]),
			x.ReduceBy(flow.Range(len(xs)).Map("x % 70001u"), 70001, "a + b", 0).To(&parts[6]),
			flow.Pairs(x.Rows(96), x.Rows(96).Take(30), "x * y").Sum().To(&parts[4]))
		if err != nil {
			t.Fatal(err)
		}
		return slices.Concat(append(parts, scalars, []T{T(variance)})...)
	}
	one := results(1)
	for _, workers := range []int{2, 8} {
		if !slices.Equal(results(workers), one) {
			t.Errorf("%d workers give other bits than 1", workers)
		}
	}
}

func TestWarmRunsAllocateNothingThatGrows(t *testing.T) {
	if raceDetector {
		t.Skip("the race detector makes pools drop their contents")
	}
	xs := normal(1 << 21)
	x := flow.From(xs).On(cpu.New(cpu.Options{Workers: 1}))
	out := make([]float32, len(xs))
	run := func() {
		z := x.Map("x - mean", flow.Vars{"mean": x.Mean()})
		for _, f := range []flow.Flow[float32]{z, z.Scan("a + b"), z.Filter("x > 0.0"), z.Sort()} {
			if err := flow.Run(t.Context(), f.To(&out)); err != nil {
				t.Fatal(err)
			}
		}
	}
	least := uint64(1 << 62) // a collection can empty the pools, so take the best of several
	for range 5 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		run()
		runtime.ReadMemStats(&after)
		least = min(least, after.TotalAlloc-before.TotalAlloc)
	}
	if least > 64<<10 {
		t.Errorf("a warm run over %d bytes allocates %d", 4*len(xs), least)
	}
}

func TestCountsNeedNoSecondTable(t *testing.T) {
	const groups = 1 << 22
	b, counts := cpu.New(cpu.Options{}), make([]uint32, groups)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := flow.Run(t.Context(), flow.Bincount(flow.Range(100).On(b), groups).To(&counts))
	runtime.ReadMemStats(&after)
	if err != nil || counts[99] != 1 || counts[100] != 0 {
		t.Fatalf("got %v and %v", counts[99:101], err)
	}
	if bytes := int64(after.TotalAlloc-before.TotalAlloc) - b.Stats().PeakBytesHeld; bytes > 2*groups {
		t.Errorf("counting into %d bytes allocates %d beside its buffers", 4*groups, bytes)
	}
}

// cancelOnRun is a backend whose runs are cancelled as they are handed their first kernel.
type cancelOnRun struct {
	backend.Backend
	cancel func()
}

type cancellingQueue struct {
	backend.Queue
	cancel func()
}

func (b cancelOnRun) Begin(ctx context.Context) (backend.Queue, error) {
	q, err := b.Backend.Begin(ctx)
	return cancellingQueue{q, b.cancel}, err
}

func (q cancellingQueue) Run(k *fuse.Kernel, w *backend.Window) error {
	q.cancel()
	return q.Queue.Run(k, w)
}

func TestAKernelThatWasAbandonedRunsLater(t *testing.T) {
	const steps, n = 3000, 600
	body := strings.Repeat("a = a * 3u + x; ", steps)
	lib := flow.MustDefine("fn f(x: u32) -> u32 { var a = x; " + body + "return a; }")
	var want uint32
	for x := range uint32(n) {
		a := x
		for range steps {
			a = a*3 + x
		}
		want = max(want, a)
	}
	ctx, cancel := context.WithCancel(t.Context())
	largest := flow.Range(n).On(&cancelOnRun{cpu.New(cpu.Options{}), cancel}).Map("f(x)", lib).Max()
	if _, err := largest.Get(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("the cancelled run gives %v", err)
	}
	if got, err := largest.Get(t.Context()); got != want || err != nil {
		t.Errorf("the next run gives %d and %v, want %d", got, err, want)
	}
}

func TestBadOptionsGiveErrors(t *testing.T) {
	for want, o := range map[string]cpu.Options{"instruction sets": {ISA: "mmx"}, "Workers": {Workers: -1}} {
		_, err := flow.Range(3).On(cpu.New(o)).Max().Get(t.Context())
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives the error %v", o, err)
		}
	}
}

// A small fold runs in another mode than a large one or a store, until it meets a subnormal.
func TestSubnormalsCountTheSameInEveryKernel(t *testing.T) {
	for _, isa := range cpu.ISAs() {
		for _, cond := range []string{"x > 0.0", "(x + 1e-30) * 1e-10 > 0.0"} {
			xs := make([]float32, 700)
			xs[1], xs[699] = 1e-40, 1
			some := flow.From(xs).On(cpu.New(cpu.Options{ISA: isa})).Filter(cond)
			kept, err := some.Collect(t.Context())
			for range 3 {
				count, countErr := some.Count().Get(t.Context())
				if err := errors.Join(err, countErr); err != nil || count != len(kept) {
					t.Errorf("%s: %s keeps %d and counts %d, with the error %v", isa, cond, len(kept), count, err)
				}
			}
		}
	}
}
