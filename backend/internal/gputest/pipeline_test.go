package gputest

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/millrace-go/millrace/flow"
)

// stallCompiles holds every compile until resume is called. Each first sends on begun.
func stallCompiles(t *testing.T, b *Backend) (begun <-chan struct{}, resume func()) {
	started, resumed := make(chan struct{}, 100), make(chan struct{})
	b.Inspect(func(string) {
		started <- struct{}{}
		<-resumed
	})
	resume = sync.OnceFunc(func() { close(resumed) })
	t.Cleanup(resume)
	return started, resume
}

func lastOf(ctx context.Context, b *Backend, expression string) (uint32, error) {
	got, err := flow.Range(4).On(b).Map(expression).Collect(ctx)
	if err != nil {
		return 0, err
	}
	return got[3], nil
}

func TestACompileHoldsUpNoOtherRunAndNoCancel(t *testing.T) {
	onEachDriver(t, testACompileHoldsUpNoOtherRunAndNoCancel)
}

func testACompileHoldsUpNoOtherRunAndNoCancel(t *testing.T, open opener) {
	b := open(Options{})
	_, err := lastOf(t.Context(), b, "x + 1u")
	must(t, err)
	begun, resume := stallCompiles(t, b)

	ctx, cancel := context.WithCancel(t.Context())
	stalled := make(chan error)
	go func() {
		_, err := lastOf(ctx, b, "x * x")
		stalled <- err
	}()
	<-begun
	if got, err := lastOf(t.Context(), b, "x + 1u"); got != 4 || err != nil {
		t.Errorf("beside a compile, a run gives %d and the error %v", got, err)
	}
	cancel()
	if err := <-stalled; !errors.Is(err, context.Canceled) {
		t.Errorf("a cancel in a compile gives %v", err)
	}

	go resume()
	must(t, b.Close())
	if compiled := b.Stats().KernelsCompiled; compiled != 2 {
		t.Errorf("Close has returned after %d compiles of 2", compiled)
	}
}

func TestRunsShareOneCompile(t *testing.T) { onEachDriver(t, testRunsShareOneCompile) }

func testRunsShareOneCompile(t *testing.T, open opener) {
	b := open(Options{})
	_, resume := stallCompiles(t, b)
	const runs = 8
	var group sync.WaitGroup
	for range runs {
		group.Go(func() {
			if got, err := lastOf(t.Context(), b, "x * x"); got != 9 || err != nil {
				t.Errorf("got %d and the error %v", got, err)
			}
		})
	}
	for b.Stats().CacheHits < runs-1 && !t.Failed() {
		runtime.Gosched()
	}
	resume()
	group.Wait()
	if compiled := b.Stats().KernelsCompiled; compiled != 1 {
		t.Errorf("%d runs have compiled %d kernels", runs, compiled)
	}
}

func TestKernelsCompileSideBySide(t *testing.T) { onEachDriver(t, testKernelsCompileSideBySide) }

// testKernelsCompileSideBySide has a first kernel with enough work for a submission of its own.
func testKernelsCompileSideBySide(t *testing.T, open opener) {
	if runtime.GOMAXPROCS(0) < 2 {
		t.Skip("one core compiles one kernel at a time")
	}
	b := open(Options{})
	b.setWork(1000)
	begun, resume := stallCompiles(t, b)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	go func() {
		<-begun
		<-begun
		resume()
	}()
	xs := flow.Range(200).On(b)
	got, err := xs.Map("top - x", flow.Vars{"top": xs.Map("x * x").Max()}).Collect(ctx)
	if err != nil || got[1] != 199*199-1 {
		t.Errorf("got %v and the error %v", got, err)
	}
}
