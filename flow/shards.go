package flow

import (
	"context"
	"errors"
	"fmt"

	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/internal/shard"
)

// The errors of work on shards.
var (
	// ErrCannotShard means that a step of a flow needs more than one shard. The text says which, and why.
	ErrCannotShard = shard.ErrCannotShard
	// ErrPartial means that a partial result is damaged, belongs to another flow or version, or overlaps another.
	ErrPartial = shard.ErrPartial
)

// Sharded reduces an input of T that comes in shards, which can lie in other processes, to a result R. Each shard gives
// a partial result as bytes. Those are for the wire between copies of one program, and not for storing.
// It is safe for concurrent use.
type Sharded[T, R any] struct {
	build func(x Flow[T], result *R) []Output
	plan  *shard.Plan
}

// Shard takes a function that builds reductions of x, and names the parts of the result that get them:
//
//	flow.Shard(func(x flow.Flow[float32], s *Stats) []flow.Output {
//		return []flow.Output{x.Mean().To(&s.Mean), x.Histogram(64, 0, 1).To(&s.Counts)}
//	})
//
// It must build the same flows, on the same other data, whenever it is called. Before a reduction they can do what
// takes each element or row by itself, and after one anything. A scan, a sort, a window, the index i, a second pass or
// another stream is [ErrCannotShard]. Shard reads that other data once, also from a GPU, to mark the partial results.
func Shard[T, R any](build func(x Flow[T], result *R) []Output) (*Sharded[T, R], error) {
	if build == nil {
		return nil, errors.New("the function given to Shard is nil")
	}
	placeholder := shard.Placeholder(typeOf[T]())
	outs := build(Flow[T]{placeholder}, new(R))
	if err := checkDestinations(outs, build(Flow[T]{placeholder}, new(R))); err != nil {
		return nil, err
	}
	plan, err := shard.NewPlan(placeholder, nodesOf(outs), orDefault)
	if err != nil {
		return nil, err
	}
	return &Sharded[T, R]{build, plan}, nil
}

// checkDestinations takes the outputs for two results. A variable that both name is part of neither.
func checkDestinations(outs, others []Output) error {
	if len(outs) == 0 {
		return fmt.Errorf("%w: its function returns no outputs", ErrCannotShard)
	}
	for k, out := range outs {
		switch {
		case out.keeper != nil:
			return fmt.Errorf("%w: its results go to Go's variables; use To, not KeepTo", ErrCannotShard)
		case out.to != nil && k < len(others) && out.to == others[k].to:
			return fmt.Errorf("%w: output %d goes to a variable outside the result", ErrCannotShard, k)
		}
	}
	return nil
}

func nodesOf(outs []Output) (nodes []*graph.Node) {
	for _, out := range outs {
		nodes = append(nodes, orUnset(out.want.Node))
	}
	return nodes
}

// Partial reduces one shard, on the backend that it names. It can be a stream. First is the position of its first
// element in the whole input. Shards must not overlap, and can have gaps between them.
func (s *Sharded[T, R]) Partial(ctx context.Context, first int64, shard Flow[T]) ([]byte, error) {
	if err := refusal(ctx, shard.node()); err != nil {
		return nil, err
	}
	return s.plan.Partial(ctx, first, shard.node())
}

// Merge returns one partial result for several. It holds a few states for each run of shards without a gap, and a few
// more for each doubling of their number.
func (s *Sharded[T, R]) Merge(ctx context.Context, partials ...[]byte) ([]byte, error) {
	if ctx == nil {
		return nil, errNilContext
	}
	return s.plan.Merge(ctx, partials)
}

// Finish returns the result for the shards one after another, in the order of their positions. So indices count across
// shards, and an op need not commute. The same shards give the same bits, however they were merged.
func (s *Sharded[T, R]) Finish(ctx context.Context, partials ...[]byte) (R, error) {
	var result, none R
	if ctx == nil {
		return none, errNilContext
	}
	// The outputs point into a result, so each needs its own.
	placeholder := shard.Placeholder(typeOf[T]())
	outs := s.build(Flow[T]{placeholder}, &result)
	plan, err := s.plan.Again(placeholder, nodesOf(outs))
	if err != nil {
		return none, err
	}
	nodes, err := plan.Finish(ctx, partials, nodesOf(outs))
	if err != nil {
		return none, err
	}
	finished := make([]Output, len(outs))
	for k, out := range outs {
		finished[k], finished[k].want.Node = out, nodes[k]
	}
	if err := Run(ctx, finished...); err != nil {
		return none, err
	}
	return result, nil
}

// CheckShards returns nil if build can be given shards one by one, and gives for each a shard of what it would
// for the whole. Otherwise it returns [ErrCannotShard], or the error in the flow.
func CheckShards[T, U any](build func(Flow[T]) Flow[U]) error {
	if build == nil {
		return errors.New("the function given to CheckShards is nil")
	}
	placeholder := shard.Placeholder(typeOf[T]())
	return shard.CheckMap(placeholder, build(Flow[T]{placeholder}).node())
}
