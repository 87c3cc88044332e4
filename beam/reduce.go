package flowbeam

import (
	"context"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
)

func init() {
	beam.RegisterDoFn(reflect.TypeFor[partialFn]())
	beam.RegisterDoFn(reflect.TypeFor[partialWithSideFn]())
	beam.RegisterDoFn(reflect.TypeFor[mergeFn]())
	beam.RegisterDoFn(reflect.TypeFor[finishFn]())
}

// Reduce returns a PCollection with one R: what the flow gives for all blocks, in the order of their positions.
// The same blocks give the same bits on one backend, however a runner bundles and merges them. With no blocks it is
// what the flow gives for no elements. An input with windows has a result for each that holds a block.
//
// A flow that needs more than one block at once is flow.ErrCannotShard.
func Reduce(s beam.Scope, r Reduction, blocks beam.PCollection) (beam.PCollection, error) {
	return transform(s, "Reduce", func(s beam.Scope) (beam.PCollection, error) {
		built, err := try[reducer](binding(r))
		if err != nil {
			return beam.PCollection{}, inFlow(r.name, err)
		}
		if err := checkHolds(blocks, blockType); err != nil {
			return beam.PCollection{}, err
		}
		merged := r.merge(s, r.partials(s, beam.AddFixedKey(s, blocks)))
		if isOneWhole(blocks) {
			// Beam combines nothing to nothing. The empty block joins late, since a Flatten can make a runner
			// store all that goes into it.
			empty := beam.AddFixedKey(s, beam.Create(s, built.emptyBlock()))
			merged = r.merge(s, beam.Flatten(s, merged, r.partials(s, empty)))
		}
		return beam.DropKey(s, r.finish(s, merged, built.resultType())), nil
	})
}

// ReducePerKey is [Reduce] for the blocks of each key. It takes a PCollection of KV<K, Block>, and returns one of
// KV<K, R>. Indices count within a key. For keys that lie in the elements, use flow.GroupBy in a Reduce.
func ReducePerKey(s beam.Scope, r Reduction, keyedBlocks beam.PCollection) (beam.PCollection, error) {
	return transform(s, "ReducePerKey", func(s beam.Scope) (beam.PCollection, error) {
		built, err := try[reducer](binding(r))
		if err != nil {
			return beam.PCollection{}, inFlow(r.name, err)
		}
		if err := checkHoldsKeyedBlocks(keyedBlocks); err != nil {
			return beam.PCollection{}, err
		}
		return r.finish(s, r.merge(s, r.partials(s, keyedBlocks)), built.resultType()), nil
	})
}

func (r Reduction) partials(s beam.Scope, keyedBlocks beam.PCollection) beam.PCollection {
	if r.side.IsValid() {
		return beam.ParDo(s, &partialWithSideFn{partialFn{Name: r.name}}, keyedBlocks, binding(r).sideInput(s))
	}
	return beam.ParDo(s, &partialFn{Name: r.name, Parameter: r.parameter}, keyedBlocks)
}

func (r Reduction) merge(s beam.Scope, partials beam.PCollection) beam.PCollection {
	return beam.CombinePerKey(s, &mergeFn{Name: r.name}, partials)
}

func (r Reduction) finish(s beam.Scope, merged beam.PCollection, result reflect.Type) beam.PCollection {
	return beam.ParDo(s, &finishFn{Name: r.name}, merged, beam.TypeDefinition{Var: beam.YType, T: result})
}

// partial is a partial result. It carries the flow's parameter, since a CombineFn can have no side input.
type partial struct{ Parameter, State []byte }

// partialBytes is the most that reductions shuffle: a runner can merge before it does.
var partialBytes = beam.NewCounter("millrace", "partial_bytes")

type partialFn struct {
	Name      string
	Parameter []byte
	reducers  cache[reducer]
}

func (fn *partialFn) ProcessElement(ctx context.Context, key beam.X, b Block) (beam.X, partial, error) {
	r, err := fn.reducers.get(fn.Name, fn.Parameter)
	if err != nil {
		return key, partial{}, inFlow(fn.Name, err)
	}
	state, err := r.partial(ctx, b)
	partialBytes.Inc(ctx, int64(len(fn.Parameter)+len(state)))
	return key, partial{fn.Parameter, state}, inFlow(fn.Name, b.blame(err))
}

type partialWithSideFn struct{ Plain partialFn }

func (fn *partialWithSideFn) ProcessElement(
	ctx context.Context, key beam.X, b Block, parameter []byte,
) (beam.X, partial, error) {
	fn.Plain.Parameter = parameter
	return fn.Plain.ProcessElement(ctx, key, b)
}

type mergeFn struct {
	Name     string
	reducers cache[reducer]
}

func (fn *mergeFn) MergeAccumulators(ctx context.Context, a, b partial) (partial, error) {
	// Beam can start from the zero value.
	if len(a.State) == 0 {
		return b, nil
	}
	if len(b.State) == 0 {
		return a, nil
	}
	r, err := fn.reducers.get(fn.Name, a.Parameter)
	if err != nil {
		return partial{}, inFlow(fn.Name, err)
	}
	state, err := r.Merge(ctx, a.State, b.State)
	return partial{a.Parameter, state}, inFlow(fn.Name, err)
}

type finishFn struct {
	Name     string
	reducers cache[reducer]
}

func (fn *finishFn) ProcessElement(ctx context.Context, key beam.X, merged partial) (beam.X, beam.Y, error) {
	r, err := fn.reducers.get(fn.Name, merged.Parameter)
	if err != nil {
		return key, nil, inFlow(fn.Name, err)
	}
	result, err := r.finish(ctx, merged.State)
	return key, result, inFlow(fn.Name, err)
}
