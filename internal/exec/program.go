// Package exec runs graphs on any backend. It owns what would otherwise be written
// once for each: programs, the loop, windows, staging, spilling, retries, aliasing and lifetimes.
package exec

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/internal/cache"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/internal/lower"
)

// Program is a compiled graph: a script, and the plans that its stages have needed so far.
// It holds no data, and is safe for concurrent use.
type Program struct {
	*lower.Script
	// plans holds a list for each stage, the newest first.
	plans []atomic.Pointer[[]stagePlan]
	// outputAt holds, for each register, the output that nothing else reads it for, or noOutput.
	outputAt []int

	// firstMemos holds, for each way to want a single output, what its node remembers after the first run.
	firstMemos [graph.InChunks + 1]memo

	key    string
	weight atomic.Int64
}

const noOutput = -1

// programs is bounded by the size of its plans, to some tens of megabytes.
var programs = cache.New[*Program](1 << 18)

// compile returns the program for a listing.
func compile(ctx context.Context, listing *graph.Listing) (*Program, error) {
	if p, ok := programs.GetBytes(listing.Key()); ok {
		return p, nil
	}
	g := listing.Graph()
	script, err := unlessCancelled(ctx, func() (*lower.Script, error) { return lower.NewScript(ctx, g) })
	if err != nil {
		return nil, err
	}
	p := &Program{Script: script, key: string(listing.Key())}
	p.plans = make([]atomic.Pointer[[]stagePlan], script.Stages)
	p.outputAt = slices.Repeat([]int{noOutput}, script.Registers)
	for k, out := range slices.Backward(script.Outputs) {
		if out.IsLast || out.Want == graph.ToKeep {
			p.outputAt[out.Registers[0]] = k
		}
	}
	for want := range p.firstMemos {
		p.firstMemos[want].program, p.firstMemos[want].want = p, graph.Want(want)
	}
	const perProgram = 64
	p.grow(perProgram + len(g.Steps))
	return p, nil
}

// unlessCancelled does not wait for work after a cancel. The work watches the context too, but only between its steps.
func unlessCancelled[T any](ctx context.Context, work func() (T, error)) (result T, err error) {
	if ctx.Done() == nil {
		return work()
	}
	var made T
	done := make(chan error, 1)
	go func() {
		var err error
		made, err = work()
		done <- err
	}()
	select {
	case err = <-done:
		return made, err
	case <-ctx.Done():
		return result, ctx.Err()
	}
}

// refusal returns why a backend cannot run the program, or nil.
func (p *Program) refusal(b backend.Backend) error {
	if p.Dispatches != nil && !b.Limits().Shaders {
		return fmt.Errorf("%w: Dispatch needs a GPU, and the flow runs on %s; "+
			"name backend/vulkan or backend/wgpu with On", errors.ErrUnsupported, b.Name())
	}
	if p.NeedsFloat64 && !b.Limits().Float64 {
		return fmt.Errorf("%w: the flow has float64 values, and %s has no float64; "+
			"run it on the CPU or on auto, or Convert the data to float32", errors.ErrUnsupported, b.Name())
	}
	return nil
}

// grow tells the cache that the program has become larger.
func (p *Program) grow(by int) { programs.Put(p.key, p, int(p.weight.Add(int64(by)))) }

// listingOf lists outs in memory of its own, which outlasts a run.
func listingOf(outs []Output) *graph.Listing {
	listing := new(graph.Listing)
	for _, out := range outs {
		listing.Add(out.Node, out.Want)
	}
	return listing
}
