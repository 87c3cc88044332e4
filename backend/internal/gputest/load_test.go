package gputest

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/flow"
)

// collecting forces collections until the test ends.
func collecting(t *testing.T) {
	var done sync.WaitGroup
	done.Go(func() {
		for t.Context().Err() == nil {
			runtime.GC()
			time.Sleep(time.Millisecond)
		}
	})
	t.Cleanup(done.Wait)
}

func TestReadbackDuringCollections(t *testing.T) { onEachDriver(t, testReadbackDuringCollections) }

func testReadbackDuringCollections(t *testing.T, open opener) {
	b := open(Options{})
	collecting(t)
	runs := 10000
	if testing.Short() {
		runs = 500
	}
	for k := range runs {
		if got, err := flow.From([]int32{0, int32(k)}).On(b).Max().Get(t.Context()); err != nil || int(got) != k {
			t.Fatalf("run %d gives %d and the error %v", k, got, err)
		}
	}
	if held := b.Stats().PeakBytesHeld; held > 1<<20 {
		t.Errorf("%d tiny runs have held %d bytes", runs, held)
	}
}

func TestCloseInMidFlight(t *testing.T) { onEachDriver(t, testCloseInMidFlight) }

func testCloseInMidFlight(t *testing.T, open opener) {
	b := open(Options{})
	collecting(t)
	kept, err := flow.Range(3000).On(b).Keep(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var finished atomic.Int64
	var group sync.WaitGroup
	for worker := range uint32(64) {
		group.Go(func() {
			for {
				sums := kept.Map("x + y", flow.Vars{"y": slices.Repeat([]uint32{worker}, 3000)})
				got, err := sums.Filter("i > 2997u").Collect(t.Context())
				if errors.Is(err, flow.ErrClosed) {
					return
				}
				if err != nil || !slices.Equal(got, []uint32{2998 + worker, 2999 + worker}) {
					t.Errorf("worker %d got %v and the error %v", worker, got, err)
					return
				}
				if finished.Add(1) == 500 {
					_ = b.Close()
				}
			}
		})
	}
	group.Wait()
	if err := errors.Join(b.Close(), kept.Close()); err != nil || b.Stats().BytesHeld != 0 {
		t.Errorf("%d bytes are held after Close, and the error is %v", b.Stats().BytesHeld, err)
	}
}

func TestResultsAfterCancels(t *testing.T) { onEachDriver(t, testResultsAfterCancels) }

// A cancelled run leaves its buffers with the host, or on their way there, for the next.
func testResultsAfterCancels(t *testing.T, open opener) {
	b := open(Options{})
	run := func(ctx context.Context, first int) error {
		got := make([]uint32, 1+first%12)
		outs := make([]flow.Output, len(got))
		for k := range outs {
			outs[k] = flow.Range(100).On(b).Map("x + k", flow.Vars{"k": first + k}).Min().To(&got[k])
		}
		err := flow.Run(ctx, outs...)
		for k := 0; err == nil && k < len(got); k++ {
			if int(got[k]) != first+k {
				t.Errorf("the results from %d on are %v", first, got)
			}
		}
		return err
	}
	for k := range 300 {
		brief, cancel := context.WithTimeout(t.Context(), time.Duration(k)*time.Microsecond)
		err := run(brief, k)
		if cancel(); err != nil && !errors.Is(err, context.DeadlineExceeded) {
			t.Fatal(err)
		}
		if err := run(t.Context(), 1000+k); err != nil || b.InUse() != 0 {
			t.Fatalf("the next run gives %v, and leaves %d words in use", err, b.InUse())
		}
	}
}

// mixed makes every kind of call into a driver.
func mixed(ctx context.Context, b *Backend) error {
	x := flow.From([]uint32{2, 0, 1}).On(b)
	got, err := x.Map("t[x]", flow.Vars{"t": x}).Filter("x > 0u").Collect(ctx)
	if err == nil && !slices.Equal(got, []uint32{1, 2}) {
		panic("a wrong result")
	}
	if err != nil {
		return err
	}
	var least, most uint32
	if err = flow.Run(ctx, x.Min().To(&least), x.Max().To(&most)); err == nil && (least != 0 || most != 2) {
		panic("a wrong result")
	}
	return err
}

func TestAFailureAtEachCall(t *testing.T) { onEachDriver(t, testAFailureAtEachCall) }

func testAFailureAtEachCall(t *testing.T, open opener) {
	injected := errors.New("injected")
	for failing, reached := 0, true; reached; failing++ {
		b, calls, name := open(Options{}), 0, ""
		monitor := b.driver().Monitor()
		b.inject(func(call string) error {
			if call == "poll" && name == "poll" { // their number is a matter of timing
				return nil
			}
			if calls++; calls <= failing+1 {
				name = call
			}
			if calls == failing+1 {
				return injected
			}
			return nil
		})
		first := mixed(t.Context(), b)
		b.AwaitCompiles()
		reached = calls > failing
		b.inject(nil)
		if err := mixed(t.Context(), b); err != nil || b.InUse() != 0 {
			t.Errorf("after %s failed with %v, the next run gives %v and %d words are in use",
				name, first, err, b.InUse())
		}
		if err := b.Close(); err != nil || monitor.Objects.Load() != 0 {
			t.Errorf("after %s failed, Close gives %v and leaves %d objects", name, err, monitor.Objects.Load())
		}
	}
}

func TestFetchAfterItsKernelWasSubmitted(t *testing.T) {
	onEachDriver(t, testFetchAfterItsKernelWasSubmitted)
}

func testFetchAfterItsKernelWasSubmitted(t *testing.T, open opener) {
	b := open(Options{})
	b.setWork(1) // so that each kernel is submitted at once
	got, err := flow.Range(3).On(b).Map("x + 7u").Collect(t.Context())
	if err != nil || !slices.Equal(got, []uint32{7, 8, 9}) {
		t.Errorf("got %v and the error %v", got, err)
	}
}

func TestLostDevice(t *testing.T) { onEachDriver(t, testLostDevice) }

func testLostDevice(t *testing.T, open opener) {
	b := open(Options{})
	b.inject(func(string) error { return driver.ErrLost })
	for range 2 {
		if err := mixed(t.Context(), b); !errors.Is(err, driver.ErrLost) {
			t.Error(err)
		}
		b.inject(nil)
	}
	if err := errors.Join(b.Close(), mixed(t.Context(), open(Options{}))); err != nil {
		t.Error(err)
	}
}

func TestOneSubmissionOfOverFiveSeconds(t *testing.T) {
	onEachDriver(t, testOneSubmissionOfOverFiveSeconds)
}

// The WebGPU library's own wait gives up after five seconds and hands back stale data.
func testOneSubmissionOfOverFiveSeconds(t *testing.T, open opener) {
	if testing.Short() {
		t.Skip("takes over five seconds")
	}
	b := open(Options{})
	if !b.Adapter().Software {
		t.Skip("it would trip a desktop's watchdog; the harness has a long job for real GPUs")
	}
	b.setWork(1e18)
	lib := flow.MustDefine(`fn stirred(x: u32) -> u32 {
		var h = x;
		for (var n = 0u; n < 9000u; n++) { h = (h * 25173u + n) & 0xffffu; h ^= h >> 7u; }
		return h;
	}`)
	for periods, took := 1, time.Duration(0); took < 6*time.Second; {
		start := time.Now()
		got, err := flow.Sum64(flow.Range(periods<<16).On(b).Map("stirred(x)", lib)).Get(t.Context())
		took = time.Since(start)
		if err != nil || got != int64(periods)*65535<<15 { // it permutes each 2^16 numbers
			t.Fatalf("after %v the sum is %d, and the error %v", took, got, err)
		}
		periods = int(float64(periods)*min(7/took.Seconds(), 8)) + 1
	}
}
