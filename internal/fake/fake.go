// Package fake is a device for tests, which needs no adapter. It computes on the CPU, and in all else
// behaves as a GPU does: it has memory of its own and little of it, and results arrive only at a Wait.
// It fails the test that breaks a rule of package backend, or that leaves a buffer behind.
package fake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"sync"
	"testing"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/fuse"
)

// Options configures a device. The zero value gives one that runs each pass in one window.
type Options struct {
	// Planner replaces [Planner], if it has a Leaf.
	Planner fuse.Limits
	// ViewWords, StagedWords and Work are as in [backend.Limits], and MemoryWords is the budget for all buffers.
	// With 0 there is no limit.
	ViewWords, StagedWords, MemoryWords int
	Work                                float64
	LacksFloat64                        bool
	// OnLaunch, if not nil, is shown each kernel that runs.
	OnLaunch func(*fuse.Kernel, *backend.Window)
}

// Planner holds limits that are the same on every machine: few buffers, and short leaves.
var Planner = fuse.Limits{
	Name: "fake", Buffers: 6, Nodes: 500, Finishes: true, Joins: true, HeldWords: 1 << 10, Leaf: leaf,
}

func leaf(s fuse.Shape) int {
	if s.IsStage {
		return 16
	}
	return max(1<<10, 1<<bits.Len(uint(2*s.Items)))
}

// Counts is what a device has been asked to do.
type Counts struct {
	// Calls counts those that can fail.
	Calls, Launches, Waits int
	Uploads, Downloads     Transfers
	// Refusals counts the calls that would have passed the budget.
	Refusals int
	// PeakWords is the most that buffers have held at once.
	PeakWords int
}

// Transfers counts the copies in one direction.
type Transfers struct{ Count, Words, MostWords int }

func (t *Transfers) add(words int) {
	t.Count, t.Words, t.MostWords = t.Count+1, t.Words+words, max(t.MostWords, words)
}

// Device is a [backend.Backend].
type Device struct {
	host     *cpu.Backend
	limits   backend.Limits
	budget   int
	onLaunch func(*fuse.Kernel, *backend.Window)
	gate     backend.Gate

	mu sync.Mutex
	// counts starts anew at each TakeCounts, and stats never does.
	counts     Counts
	stats      backend.Stats
	heldWords  int
	openQueues int
	fault      func(call string) error
	breaches   []error
}

// New returns a device, which is checked when the test ends.
func New(t testing.TB, o Options) *Device {
	if o.Planner.Leaf == nil {
		o.Planner = Planner
	}
	d := &Device{host: cpu.New(cpu.Options{}), budget: cmp.Or(o.MemoryWords, math.MaxInt), onLaunch: o.OnLaunch}
	d.limits = backend.Limits{
		Limits: o.Planner, Float64: !o.LacksFloat64, Work: o.Work, Turnstile: new(backend.Turnstile),
		ViewWords: cmp.Or(o.ViewWords, math.MaxInt32), StagedWords: cmp.Or(o.StagedWords, math.MaxInt32),
	}
	t.Cleanup(func() {
		if err := d.Check(); err != nil {
			t.Error(err)
		}
	})
	return d
}

// Name is the same for all devices.
func (d *Device) Name() string { return "fake gpu" }

// Limits is for the planner.
func (d *Device) Limits() *backend.Limits { return &d.limits }

// Stats returns the counters.
func (d *Device) Stats() backend.Stats {
	d.mu.Lock()
	defer d.mu.Unlock()
	stats, host := d.stats, d.host.Stats()
	stats.KernelsCompiled, stats.CacheHits, stats.BytesHeld = host.KernelsCompiled, host.CacheHits, 4*int64(d.heldWords)
	return stats
}

// TakeCounts returns what has been done since it was last called.
func (d *Device) TakeCounts() Counts {
	d.mu.Lock()
	defer d.mu.Unlock()
	counts := d.counts
	d.counts = Counts{PeakWords: d.heldWords}
	return counts
}

// Inject has fault asked before each call that can fail, one at a time and by the name of the method.
// An error that it returns is that of the call. With nil nothing is asked.
func (d *Device) Inject(fault func(call string) error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.fault = fault
}

// FailCall makes the nth call from now fail, counting from 1, and no other.
func (d *Device) FailCall(n int, err error) {
	d.Inject(func(string) error {
		if n--; n == 0 {
			return err
		}
		return nil
	})
}

// Check returns the rules that have been broken since it was last called. It is for a time when no
// run is under way and nothing is kept, so a buffer or a queue that is left counts as one.
func (d *Device) Check() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	breaches := d.breaches
	d.breaches = nil
	if d.heldWords > 0 || d.openQueues > 0 {
		breaches = append(breaches, fmt.Errorf("%d words and %d queues have leaked", d.heldWords, d.openQueues))
	}
	return errors.Join(breaches...)
}

// Begin starts a run.
func (d *Device) Begin(ctx context.Context) (backend.Queue, error) {
	if !d.gate.Enter() {
		return nil, fmt.Errorf("the fake device is %w", backend.ErrClosed)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	q, err := &queue{device: d}, d.admit("Begin")
	if err == nil {
		q.host, err = d.host.Begin(ctx)
	}
	if err != nil {
		d.gate.Leave()
		return nil, err
	}
	d.openQueues++
	return q, nil
}

// Close waits for the runs in flight. Later runs give ErrClosed.
func (d *Device) Close() error {
	d.gate.Close()
	return nil
}

// admit counts a call, and returns the failure that is injected into it. The lock is held.
func (d *Device) admit(call string) error {
	d.counts.Calls++
	if d.fault == nil {
		return nil
	}
	return d.fault(call)
}

// breach notes that a call has broken a rule, unless err is nil. The lock is held.
func (d *Device) breach(call string, err error) error {
	if err != nil {
		err = fmt.Errorf("%s breaks a rule: %w", call, err)
		d.breaches = append(d.breaches, err)
	}
	return err
}
