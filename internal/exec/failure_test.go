package exec_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/internal/fake"
	"github.com/millrace-go/millrace/internal/typical"
)

var errBroken = errors.New("broken")

// failEachCall repeats a job, which returns its results, and has each of its calls fail in each way in turn.
// The job must then give that error or its usual results, and leave nothing behind.
func failEachCall(t *testing.T, device *fake.Device, job func(context.Context) (any, error)) {
	t.Helper()
	device.TakeCounts()
	want, err := job(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	calls := device.TakeCounts().Calls
	defer device.Inject(nil)
	for _, failure := range []error{errBroken, backend.ErrMemory, context.Canceled} {
		for failing := 1; failing <= calls; failing++ {
			got, err := failCall(t.Context(), device, failing, failure, job)
			what := fmt.Sprintf("%q at call %d of %d", failure, failing, calls)
			if err != nil && !errors.Is(err, failure) || err == nil && !reflect.DeepEqual(got, want) {
				t.Fatalf("%s gives the error %v, or wrong results", what, err)
			}
			if err := device.Check(); err != nil {
				t.Fatalf("after %s: %v", what, err)
			}
		}
	}
}

func failCall(
	ctx context.Context, device *fake.Device, n int, failure error, job func(context.Context) (any, error),
) (any, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	device.FailCall(n, failure)
	if errors.Is(failure, context.Canceled) { // the call itself succeeds
		device.Inject(func(string) error {
			if n--; n == 0 {
				cancel()
			}
			return nil
		})
	}
	return job(ctx)
}

// small returns a device on which a few thousand elements take several windows, and spill.
func small(t *testing.T) *fake.Device {
	return fake.New(t, fake.Options{StagedWords: 1 << 11, MemoryWords: 1 << 13})
}

func TestAFailureAtEachCall(t *testing.T) {
	const n = 2500
	data := typical.NewData(n)
	for _, f := range typical.Flows {
		t.Run(f.Name, func(t *testing.T) {
			device := small(t)
			failEachCall(t, device, func(ctx context.Context) (any, error) {
				r := f.Build(data.Inputs(device, n, 3))
				return r.Results, flow.Run(ctx, r.Outputs...)
			})
			if !reflect.DeepEqual(data, typical.NewData(n)) {
				t.Fatal("an input has changed")
			}
		})
	}
}

// sources returns flows that are handed over in different ways, of the elements of xs.
func sources(xs []uint32) map[string]words {
	x := flow.From(xs)
	return map[string]words{
		"slice":   x,
		"map":     x.Map("x + 1u"),
		"filter":  x.Filter("x % 3u > 0u"),
		"scan":    x.Scan("a + b").Skip(1),
		"stream":  streamOf(xs).Filter("x % 3u > 0u").Scan("a + b"),
		"iterate": flow.Iterate(x, 3, func(x words) words { return x.Skip(1).Concat(x.Take(1)) }),
	}
}

func TestAFailureLeavesAnInputThatIsTheDestination(t *testing.T) {
	original := scrambled(5000)
	xs := slices.Clone(original)
	for name, f := range sources(xs) {
		t.Run(name, func(t *testing.T) {
			device := small(t)
			failEachCall(t, device, func(ctx context.Context) (any, error) {
				defer copy(xs, original)
				dst := xs
				err := flow.Run(ctx, f.On(device).To(&dst))
				if err != nil && (len(dst) != len(xs) || !slices.Equal(xs, original)) {
					return nil, errors.New("the input has changed")
				}
				return slices.Clone(dst), err
			})
		})
	}
}

func TestAFailureWhileKeeping(t *testing.T) {
	for name, f := range sources(scrambled(3000)) {
		t.Run(name, func(t *testing.T) {
			device := small(t)
			failEachCall(t, device, func(ctx context.Context) (any, error) {
				var first, second *flow.Kept[uint32]
				if err := flow.Run(ctx, f.On(device).KeepTo(&first), f.Take(9).KeepTo(&second)); err != nil {
					return nil, err
				}
				all, err := first.Concat(second.Flow).Collect(ctx)
				return all, errors.Join(err, first.Close(), second.Close())
			})
		})
	}
}

func TestAFailureWhileHandingOutChunks(t *testing.T) {
	for name, f := range sources(scrambled(20_000)) {
		t.Run(name, func(t *testing.T) {
			device := fake.New(t, fake.Options{})
			failEachCall(t, device, func(ctx context.Context) (any, error) {
				return flow.Fold(ctx, f.On(device), uint32(0), func(hash, x uint32) uint32 { return 31*hash + x })
			})
		})
	}
}
