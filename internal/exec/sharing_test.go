package exec_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/fake"
)

const runs, sorted = 16, 100_000

// crowded returns a device on which one sort fits: its input, its output and a temporary.
// Runs take turns at each launch.
func crowded(t *testing.T) *fake.Device {
	device := fake.New(t, fake.Options{
		MemoryWords: 7 * sorted / 2, StagedWords: sorted / 2,
		OnLaunch: func(*fuse.Kernel, *backend.Window) { runtime.Gosched() },
	})
	t.Cleanup(func() {
		if device.TakeCounts().Refusals == 0 {
			t.Error("the runs have not met")
		}
	})
	return device
}

// atOnce does each job several times, all at the same time.
func atOnce(t *testing.T, jobs map[string]func(context.Context) error) {
	var all sync.WaitGroup
	for name, job := range jobs {
		for range runs / len(jobs) {
			all.Go(func() {
				if err := job(t.Context()); err != nil {
					t.Errorf("%s: %v", name, err)
				}
			})
		}
	}
	all.Wait()
}

func collects(f words, want []uint32) func(context.Context) error {
	return func(ctx context.Context) error {
		got, err := f.Collect(ctx)
		if err == nil && !slices.Equal(got, want) {
			return fmt.Errorf("the %d elements are wrong", len(got))
		}
		return err
	}
}

func TestRunsThatFitAloneWaitTheirTurn(t *testing.T) {
	xs := scrambled(sorted)
	sort := collects(flow.From(xs).On(crowded(t)).Sort(), slices.Sorted(slices.Values(xs)))
	atOnce(t, map[string]func(context.Context) error{"sort": sort})
}

func TestRunsOfAllKindsShareLittleMemory(t *testing.T) {
	xs, device := scrambled(sorted), crowded(t)
	x, inOrder := flow.From(xs).On(device), slices.Sorted(slices.Values(xs))
	sort := collects(x.Sort(), inOrder)
	for range 5 {
		atOnce(t, map[string]func(context.Context) error{
			"sort":    sort,
			"stream":  collects(streamOf(xs).On(device).Map("x + 1u").Filter("x != 0u").Map("x - 1u"), xs),
			"filter":  collects(x.Filter("x != 1u").Sort(), inOrder),
			"iterate": collects(flow.Iterate(x, 2, words.Sort), inOrder),
			"keep": func(ctx context.Context) error {
				kept, err := x.Sort().Take(100).Keep(ctx)
				if err != nil {
					return err
				}
				return errors.Join(collects(kept.Flow, inOrder[:100])(ctx), kept.Close())
			},
			"a run within a run": func(ctx context.Context) error {
				return x.Take(1).Map("x + 1u").ForEach(ctx, func(uint32) error { return sort(ctx) })
			},
			"cancel": func(ctx context.Context) error {
				ctx, cancel := context.WithCancel(ctx)
				go cancel()
				if err := sort(ctx); !errors.Is(err, context.Canceled) {
					return err
				}
				return nil
			},
		})
	}
}

func TestACancelEndsTheWaitForMemory(t *testing.T) {
	xs, device := scrambled(sorted), crowded(t)
	turnstile := device.Limits().Turnstile
	// This stands for a run that holds most of the memory, and does not end.
	other, err := device.Begin(t.Context())
	if err := errors.Join(err, turnstile.Enter(t.Context())); err != nil {
		t.Fatal(err)
	}
	held, err := other.Alloc(3 * sorted)
	if err != nil {
		t.Fatal(err)
	}

	sort := collects(flow.From(xs).On(device).Sort(), slices.Sorted(slices.Values(xs)))
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for !turnstile.IsClaimed() && ctx.Err() == nil {
			runtime.Gosched()
		}
	}()
	if err := sort(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}

	other.Free(held)
	other.End()
	turnstile.Leave(false)
	if err := sort(t.Context()); err != nil {
		t.Errorf("afterwards: %v", err)
	}
}
