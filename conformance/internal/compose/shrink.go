package compose

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/millrace-go/millrace/backend"
)

const (
	shrinkingTime = 30 * time.Second
	// hangPatience takes the place of patience while a hang is shrunk, since each success costs that long.
	hangPatience = 3 * time.Second
)

// shrink returns the failure of the simplest composition that it finds.
func shrink(ctx context.Context, b backend.Backend, c composition, failed *failure) *failure {
	wait := patience
	if errors.Is(failed.cause, errHang) {
		wait = hangPatience
	}
	deadline := time.Now().Add(shrinkingTime)
	for hasShrunk := true; hasShrunk; {
		hasShrunk = false
		c.rounds = c.rounds[:failed.round+1]
		for _, simpler := range c.simplifications() {
			if time.Now().After(deadline) {
				return failed
			}
			simpler = simpler.pruned()
			if again := simpler.try(ctx, b, wait); again != nil {
				c, failed, hasShrunk = simpler, again, true
				break
			}
		}
	}
	return failed
}

// simplifications returns compositions that are each a little simpler than c.
func (c composition) simplifications() []composition {
	return slices.Concat(c.withSimplerReadings(), c.withFewerSteps(), c.withShorterInputs())
}

func (c composition) withSimplerReadings() []composition {
	var simpler []composition
	replace := func(k int, with ...reading) {
		simpler = append(simpler, composition{c.steps, replaced(c.readings, k, with...), c.rounds})
	}
	for k, r := range c.readings {
		if len(c.readings) > 1 {
			replace(k)
		}
		if r.cancelAt > 0 {
			replace(k, reading{way: r.way, outputs: r.outputs})
		}
		if r.way != byRun {
			replace(k, reading{byRun, r.outputs, r.cancelAt})
			continue
		}
		for n, out := range r.outputs {
			with := func(outs ...output) reading { return reading{byRun, replaced(r.outputs, n, outs...), r.cancelAt} }
			if len(r.outputs) > 1 {
				replace(k, with())
			}
			if out.into != intoNew {
				replace(k, with(output{id: out.id}))
			}
			for _, s := range needed(c.steps, out.id) {
				if s.id != out.id && !isSlice(s.op.result) {
					replace(k, with(output{id: s.id}))
				}
			}
		}
	}
	return simpler
}

// withFewerSteps puts in the place of a step an earlier one of its type that it can see.
func (c composition) withFewerSteps() []composition {
	var simpler []composition
	var visit func(visible, steps []step)
	visit = func(visible, steps []step) {
		for _, s := range steps {
			for _, earlier := range visible {
				if earlier.op.result == s.op.result && !isSlice(s.op.result) && !earlier.op.has(estimates) {
					simpler = append(simpler, c.renamed(s.id, earlier.id))
				}
			}
			visible = append(slices.Clip(visible), s)
			visit(visible, s.body)
		}
	}
	visit(nil, c.steps)
	return simpler
}

// renamed returns c with the step to wherever it uses the step from.
func (c composition) renamed(from, to int) composition {
	rename := func(id int) int {
		if id == from {
			return to
		}
		return id
	}
	var renameSteps func(s step) step
	renameSteps = func(s step) step {
		s.in, s.next, s.body = each(s.in, rename), rename(s.next), each(s.body, renameSteps)
		return s
	}
	c.steps = each(c.steps, renameSteps)
	c.readings = each(c.readings, func(r reading) reading {
		r.outputs = each(r.outputs, func(out output) output {
			out.id = rename(out.id)
			return out
		})
		return r
	})
	return c
}

// withShorterInputs changes the last round. Those before it stay, for the plans that they leave behind.
func (c composition) withShorterInputs() []composition {
	var simpler []composition
	last := len(c.rounds) - 1
	for which, n := range c.rounds[last].lengths {
		for _, shorter := range []int{0, 3, n / 16, n / 2, n * 7 / 8} {
			if r := c.rounds[last]; shorter < n {
				r.lengths[which] = shorter
				simpler = append(simpler, composition{c.steps, c.readings, replaced(c.rounds, last, r)})
			}
		}
	}
	return simpler
}

func replaced[T any](list []T, k int, with ...T) []T {
	return slices.Concat(list[:k], with, list[k+1:])
}

func each[T, U any](list []T, to func(T) U) []U {
	results := make([]U, len(list))
	for k, x := range list {
		results[k] = to(x)
	}
	return results
}
