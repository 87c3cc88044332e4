package compose

import (
	"slices"

	"github.com/millrace-go/millrace/flow"
)

// table holds every operation, for each element type. A new one needs an entry and nothing else.
var table = slices.Concat(
	operationsOn[float32](), operationsOn[int32](), operationsOn[uint32](),
	integerOperations[int32](), integerOperations[uint32](),
)

func operationsOn[T flow.Scalar]() []*operation {
	return typed[T](slices.Concat(
		sources[T](), maps[T](), filters[T](), views[T](), orderings[T](), reductions[T](), groupings[T](),
		rowMaps[T](), rowViews[T](), rowReductions[T](), loops[T](),
	)...)
}

func integerOperations[T int32 | uint32]() []*operation {
	return typed[T](operation{name: "Sum64", traits: summarises, draw: func(*dice) call {
		return call{"flow.Sum64($x)", flow.Sum64[T], func(o *twin) array {
			var total int64
			for _, x := range o.x.data {
				total += x
			}
			return column(total)
		}}
	}})
}

func same(o *twin) array { return o.x }
