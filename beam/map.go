package flowbeam

import (
	"context"
	"fmt"
	"math/big"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/millrace-go/millrace/flow"
)

func init() {
	beam.RegisterDoFn(reflect.TypeFor[mapFn]())
	beam.RegisterDoFn(reflect.TypeFor[mapWithSideFn]())
}

// Map runs a flow on each block, and returns the blocks of the results, in the same order of positions. It leaves
// out those that are empty. A flow that needs other blocks is [flow.ErrCannotShard].
//
// A flow that filters must not give more elements than it takes: do that in a Map of its own.
func Map(s beam.Scope, m Mapping, blocks beam.PCollection) (beam.PCollection, error) {
	return transform(s, "Map", func(s beam.Scope) (beam.PCollection, error) {
		if _, err := try[mapper](binding(m)); err != nil {
			return beam.PCollection{}, inFlow(m.name, err)
		}
		if err := checkHolds(blocks, blockType); err != nil {
			return beam.PCollection{}, err
		}
		if m.side.IsValid() {
			return beam.ParDo(s, &mapWithSideFn{mapFn{Name: m.name}}, blocks, binding(m).sideInput(s)), nil
		}
		return beam.ParDo(s, &mapFn{Name: m.name, Parameter: m.parameter}, blocks), nil
	})
}

type mapFn struct {
	Name      string
	Parameter []byte
	mappers   cache[mapper]
}

func (fn *mapFn) ProcessElement(ctx context.Context, b Block, emit func(Block)) error {
	m, err := fn.mappers.get(fn.Name, fn.Parameter)
	if err != nil {
		return inFlow(fn.Name, err)
	}
	result, err := m(ctx, b)
	if result.Len > 0 {
		emit(result)
	}
	return inFlow(fn.Name, b.blame(err))
}

type mapWithSideFn struct{ Plain mapFn }

func (fn *mapWithSideFn) ProcessElement(ctx context.Context, b Block, parameter []byte, emit func(Block)) error {
	fn.Plain.Parameter = parameter
	return fn.Plain.ProcessElement(ctx, b, emit)
}

// mapper runs a flow on a block.
type mapper func(context.Context, Block) (Block, error)

func newMapper[T, U any](build func(flow.Flow[T]) flow.Flow[U]) (mapper, error) {
	if err := flow.CheckShards(build); err != nil {
		return nil, err
	}
	return func(ctx context.Context, b Block) (Block, error) {
		x, err := load[T](b)
		if err != nil || b.Len == 0 {
			return Block{}, err
		}
		mapped := build(x)
		results, err := mapped.Collect(ctx)
		if err != nil {
			return Block{}, err
		}
		isFiltered := mapped.Len() < 0
		first, err := mappedPosition(b, len(results), isFiltered)
		if err != nil {
			return Block{}, err
		}
		return NewBlock(first, results), nil
	}, nil
}

// mappedPosition returns a position for the results of a block, at which they overlap those of no other. Without a
// filter all blocks grow or shrink by one factor, so their positions do too. With one, they stay, and leave gaps.
func mappedPosition(b Block, results int, isFiltered bool) (int64, error) {
	if isFiltered {
		if int64(results) > b.Len {
			const text = "%w: it filters, yet gives %d elements; filter in one Map, and add elements in the next"
			return 0, fmt.Errorf(text, flow.ErrShape, results)
		}
		return b.First, nil
	}
	first := big.NewInt(b.First)
	first.Mul(first, big.NewInt(int64(results)))
	first.Div(first, big.NewInt(b.Len))
	if !first.IsInt64() {
		return 0, fmt.Errorf("%w: its results would have the position %v", flow.ErrOverflow, first)
	}
	return first.Int64(), nil
}
