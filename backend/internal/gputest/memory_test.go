package gputest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/millrace-go/millrace/backend/internal/gpu"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/ml"
)

func uniform(n int) []float32 {
	r, xs := rand.New(rand.NewPCG(1, 2)), make([]float32, n)
	for i := range xs {
		xs[i] = r.Float32()
	}
	return xs
}

// everything runs each kind of step that can work in windows.
func everything(t *testing.T, b *Backend, xs []float32) []float32 {
	t.Helper()
	x := flow.From(xs).On(b)
	z, rows := x.Map("x - mean", flow.Vars{"mean": x.Mean()}), x.Rows(256)
	largest, _ := z.Largest(20)
	var all []float32
	for _, f := range []flow.Flow[float32]{
		z.Scan("a + b").Rows(4096).Max(), z.Filter("x > 0.0").Map("x * f32(i % 3u)"), largest,
		rows.Transpose().Variance(),
		x.Rows(len(xs) / 16).Transpose().Flat().Rows(1024).Sum(), z.SumBy(flow.MapTo[uint32](x, "u32(x * 9.0)"), 9),
		rows.Sort().Cols(0, 2).Flat(), flow.Pairs(rows, rows.Take(20), "(x - y) * (x - y)").Sum(),
	} {
		got, err := f.Collect(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, got...)
	}
	return all
}

// inject has fault asked about one call at a time.
func (b *Backend) inject(fault func(call string) error) {
	if fault == nil {
		b.driver().Monitor().Inject(nil)
		return
	}
	var asking sync.Mutex
	b.driver().Monitor().Inject(func(call string) error {
		asking.Lock()
		defer asking.Unlock()
		return fault(call)
	})
}

func TestWindowsChangeNoBit(t *testing.T) { onEachDriver(t, testWindowsChangeNoBit) }

func testWindowsChangeNoBit(t *testing.T, open opener) {
	xs := uniform(gpu.MinMemoryBudget) // four times the budget
	want := everything(t, open(Options{}), xs)

	tight := open(Options{MemoryBudget: gpu.MinMemoryBudget})
	if !slices.Equal(everything(t, tight, xs), want) {
		t.Error("a memory budget changes the result")
	}
	_, err := flow.From(xs).On(tight).Keep(t.Context())
	if !errors.Is(err, flow.ErrMemory) || tight.InUse() != 0 {
		t.Errorf("keeping too much gives %v, and leaves %d words in use", err, tight.InUse())
	}

	// This device says that it is out of memory, and has no budget to warn of it.
	full, refusals := open(Options{}), 0
	full.inject(func(call string) error {
		var words int
		_, size, _ := strings.Cut(call, "storage of ")
		if _, err := fmt.Sscan(size, &words); err == nil && full.Storage()+words > 1<<20 {
			refusals++
			return driver.ErrMemory
		}
		return nil
	})
	if !slices.Equal(everything(t, full, xs), want) || refusals == 0 {
		t.Errorf("%d refusals of memory change the result", refusals)
	}
}

func TestKMeansOverBudget(t *testing.T) { onEachDriver(t, testKMeansOverBudget) }

func testKMeansOverBudget(t *testing.T, open opener) {
	xs := uniform(gpu.MinMemoryBudget)
	var models []*ml.KMeansModel
	for _, budget := range []int64{0, gpu.MinMemoryBudget} {
		rows := flow.From(xs).On(open(Options{MemoryBudget: budget})).Rows(32)
		model, err := ml.KMeans(t.Context(), rows, ml.KMeansOptions{K: 3, MaxIter: 2})
		if err != nil {
			t.Fatal(err)
		}
		models = append(models, model)
	}
	if !cmp.Equal(models[0], models[1]) {
		t.Errorf("a memory budget changes the inertia from %v to %v", models[0].Inertia, models[1].Inertia)
	}
}

func TestWholeInputPastABinding(t *testing.T) { onEachDriver(t, testWholeInputPastABinding) }

func testWholeInputPastABinding(t *testing.T, open opener) {
	x := flow.Range(1 << 26).On(open(Options{BaselineLimits: true}))
	_, err := x.Sort().Max().Get(t.Context())
	if !errors.Is(err, flow.ErrMemory) || !strings.Contains(err.Error(), "largest binding") {
		t.Error(err)
	}
}

func TestDroppedKeptIsFreed(t *testing.T) { onEachDriver(t, testDroppedKeptIsFreed) }

func testDroppedKeptIsFreed(t *testing.T, open opener) {
	b := open(Options{})
	kept, err := flow.Range(1000).On(b).Keep(t.Context())
	if err != nil || b.InUse() == 0 {
		t.Fatalf("%d words are in use, and the error is %v", b.InUse(), err)
	}
	runtime.KeepAlive(kept)
	for deadline := time.Now().Add(time.Minute); b.InUse() > 0; time.Sleep(time.Millisecond) {
		if runtime.GC(); time.Now().After(deadline) {
			t.Fatalf("%d words are still in use", b.InUse())
		}
	}
}

func TestCachesAreBounded(t *testing.T) { onEachDriver(t, testCachesAreBounded) }

func testCachesAreBounded(t *testing.T, open opener) {
	b := open(Options{})
	const maxPipelines = 512
	count := 2000
	if testing.Short() || b.Adapter().Software {
		count = maxPipelines + 50
	}
	for k := range count {
		got, err := flow.Range(1).On(b).Map(fmt.Sprintf("x + %du", k)).Collect(t.Context())
		if err != nil || int(got[0]) != k {
			t.Fatalf("expression %d gives %v and the error %v", k, got, err)
		}
	}
	objects, pipelines := b.driver().Monitor().Objects.Load(), b.Pipelines()
	if objects > maxPipelines+driver.MaxCommands+10 || pipelines != maxPipelines {
		t.Errorf("%d objects are alive, %d of them pipelines", objects, pipelines)
	}
}
