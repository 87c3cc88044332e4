package compose

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

// sharder gives the result of a flow that is built on a slice, which it cuts at some places.
type sharder func(ctx context.Context, s *session, slice any, cuts []int, build builder) (reflect.Value, error)

// builder takes the flow of all shards, and returns an output with the variable that it sets.
type builder func(x any) (flow.Output, reflect.Value)

func inShards[T any](ctx context.Context, s *session, slice any, cuts []int, build builder) (reflect.Value, error) {
	sharded, err := flow.Shard(func(x flow.Flow[T], variable *reflect.Value) []flow.Output {
		var out flow.Output
		out, *variable = build(x)
		return []flow.Output{out}
	})
	if err != nil {
		return reflect.Value{}, err
	}
	var partials [][]byte
	for k, first := range cuts[:len(cuts)-1] {
		partial, err := sharded.Partial(ctx, int64(first), flow.From(slice.([]T)[first:cuts[k+1]]).On(s.backend))
		if err != nil {
			return reflect.Value{}, err
		}
		partials = append(partials, partial)
	}
	slices.Reverse(partials)
	return sharded.Finish(ctx, partials...)
}

// checkShards computes each sound reduction from shards of one of its inputs, unless that is refused.
func (s *session) checkShards(ctx context.Context) error {
	for _, reduction := range s.steps {
		steps, want := needed(s.steps, reduction.id), s.oracle.results[reduction.id]
		first := slices.IndexFunc(steps, func(st step) bool { return st.op.inShards != nil })
		if !reduction.op.has(summarises) || len(want.faults) > 0 || first < 0 {
			continue
		}
		input := steps[first]
		slice := s.built[input.in[0]]
		cuts := s.cuts(slice.Len(), steps)
		got, err := input.op.inShards(ctx, s, slice.Interface(), cuts, s.builderOn(input, steps))
		if err == nil {
			err = compare(asSlice(got), want)
		}
		if err != nil && !errors.Is(err, flow.ErrCannotShard) && !isRefusal(err) {
			return fmt.Errorf("v%d, with v%d cut into shards at %v: %w", reduction.id, input.id, cuts, err)
		}
	}
	return nil
}

// cuts returns the bounds of some shards, which seldom part the rows of a step.
func (s *session) cuts(n int, steps []step) []int {
	width := 1
	for _, st := range steps {
		if cols := s.oracle.results[st.id].shape().cols; width == 1 && cols > 1 {
			width = cols
		}
	}
	random, cuts := rand.New(rand.NewPCG(s.oracle.round.seed, 0)), []int{0, n}
	for range random.IntN(4) {
		cuts = append(cuts, random.IntN(n+1)/width*width)
	}
	slices.Sort(cuts)
	return cuts
}

// builderOn builds the last of some steps anew, with another flow in the place of an input.
func (s *session) builderOn(input step, steps []step) builder {
	return func(x any) (flow.Output, reflect.Value) {
		other := &session{backend: s.backend, oracle: s.oracle, built: map[int]reflect.Value{}}
		for _, st := range steps {
			switch {
			case st.id == input.id:
				other.built[st.id] = reflect.ValueOf(x)
			case isSlice(st.op.result) || isSlice(st.op.params[0]):
				other.built[st.id] = s.built[st.id]
			default:
				other.build([]step{st})
			}
		}
		return other.bind(output{id: steps[len(steps)-1].id})
	}
}
