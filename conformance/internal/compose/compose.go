// Package compose tests a backend on random compositions of the whole API of package flow.
//
// A composition is data: steps from the table of operations, and readings of their results. It is
// run in several rounds, each with lengths and numbers of its own, and compared with plain Go. One
// that fails is shrunk, and printed as a program.
package compose

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/millrace-go/millrace/backend"
)

// patience is how long a round can take before it counts as a hang.
const patience = time.Minute

// Check runs the composition that seed stands for. The error holds a small program that fails too.
func Check(ctx context.Context, b backend.Backend, seed uint64) error {
	c := generate(seed, tableFor(b.Limits()))
	first := c.try(ctx, b, patience)
	if first == nil {
		return nil
	}
	least := shrink(ctx, b, c, first)
	return fmt.Errorf("seed %d: %w\nShrunk, in round %d of the lengths %v: %w\n\n%s",
		seed, first.cause, least.round+1, least.lengths, least.cause, least.program)
}

// composition is a random use of package flow. It is never changed in place.
type composition struct {
	steps    []step
	readings []reading
	rounds   []round
}

// step applies an operation to the results of earlier steps.
type step struct {
	id   int
	op   *operation
	in   []int
	seed uint64

	// A loop has a body, in which its own id stands for the state, and next for the state that follows.
	body []step
	next int
}

// reading is one run.
type reading struct {
	way     way
	outputs []output // several only for byRun
	// cancelAt, if not 0, cancels the context when it is consulted for that time.
	cancelAt int
}

type way int

const (
	byRun way = iota
	byCollect
	byChunks
)

type output struct {
	id   int
	into destination
	// For intoInput, the destination is the slice with the id input, from offset on.
	// For intoGap, it starts at offset in a longer slice, and has spare elements more than the result.
	input, offset, spare int
}

type destination int

const (
	intoNew destination = iota
	intoRoom
	intoGap
	intoKept
	intoInput
)

// room is the capacity of a destination that is intoRoom. Some results fit it and some do not.
const room = 1000

// margin is how many elements follow a destination that is intoGap.
const margin = 8

// gap returns the capacity of a destination that is intoGap.
func (out output) gap(result array) int { return max(result.rows*result.cols+out.spare, 0) }

// round holds what changes from one run of a composition to the next.
type round struct {
	lengths [2]int
	seed    uint64
}

// ids returns the steps that a reading names.
func (r reading) ids() []int {
	var ids []int
	for _, out := range r.outputs {
		ids = append(ids, out.id)
		if out.into == intoInput {
			ids = append(ids, out.input)
		}
	}
	return ids
}

// pruned returns c without the steps that no reading needs.
func (c composition) pruned() composition {
	var ids []int
	for _, r := range c.readings {
		ids = append(ids, r.ids()...)
	}
	c.steps = needed(c.steps, ids...)
	return c
}

// needed returns the steps that have the given ids, and those that they depend on.
func needed(steps []step, ids ...int) []step {
	isNeeded := map[int]bool{}
	for _, id := range ids {
		isNeeded[id] = true
	}
	return marked(steps, isNeeded)
}

func marked(steps []step, isNeeded map[int]bool) []step {
	var kept []step
	for _, s := range slices.Backward(steps) {
		if !isNeeded[s.id] {
			continue
		}
		if s.op.loops {
			isNeeded[s.next] = true
			s.body = marked(s.body, isNeeded)
		}
		for _, id := range s.in {
			isNeeded[id] = true
		}
		kept = append(kept, s)
	}
	slices.Reverse(kept)
	return kept
}

// isBorrowed reports whether a run of steps reads the very memory of a slice.
func isBorrowed(steps []step, slice int) bool {
	return slices.ContainsFunc(flattened(steps), func(s step) bool {
		return slices.Contains(s.in, slice) && !s.op.has(detached)
	})
}

// flattened returns the steps with those of their bodies, each loop before its body.
func flattened(steps []step) []step {
	var all []step
	for _, s := range steps {
		all = append(append(all, s), flattened(s.body)...)
	}
	return all
}
