package flowbeam

import (
	"context"
	"reflect"

	"github.com/millrace-go/millrace/flow"
)

// reducer is a [flow.Sharded] without its types.
type reducer interface {
	partial(ctx context.Context, b Block) ([]byte, error)
	Merge(ctx context.Context, partials ...[]byte) ([]byte, error)
	finish(ctx context.Context, partial []byte) (any, error)
	emptyBlock() Block
	resultType() reflect.Type
}

type reducerOf[T, R any] struct{ *flow.Sharded[T, R] }

func newReducer[T, R any](build func(flow.Flow[T], *R) []flow.Output) (reducer, error) {
	sharded, err := flow.Shard(build)
	return reducerOf[T, R]{sharded}, err
}

func (r reducerOf[T, R]) partial(ctx context.Context, b Block) ([]byte, error) {
	backend, err := workerBackend()
	if err != nil {
		return nil, err
	}
	return r.Partial(ctx, b.First, streamOf[T](b).On(backend))
}

func (r reducerOf[T, R]) finish(ctx context.Context, partial []byte) (any, error) {
	return r.Finish(ctx, partial)
}

func (reducerOf[T, R]) emptyBlock() Block { return NewBlock[T](0, nil) }

func (reducerOf[T, R]) resultType() reflect.Type { return reflect.TypeFor[R]() }
