package compose

import (
	"slices"
	"sync"

	"golang.org/x/exp/constraints"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/flow"
)

// table holds every operation, for each element type. A new one of either needs an entry and nothing else.
var table = sync.OnceValue(func() []*operation {
	return slices.Concat(
		onScalars[float32](), onScalars[float64](), onScalars[flow.Float16](), onScalars[flow.BFloat16](),
		onIntegers[int8](), onIntegers[int16](), onIntegers[int32](), onIntegers[int64](),
		onIntegers[uint8](), onIntegers[uint16](), onIntegers[uint32](), onIntegers[uint64](),
		onElements[bool](), onElements[[3]float32](), onElements[[3]uint8](), onElements[trade](), onElements[sample](),

		typed[float32](convert[float32](), zipArray[float32]()), typed[uint8](zipArray[uint8]()),
		typed[float32](randomNumbers()...),
		typed[int32](convert[int32]()), typed[uint32](convert[uint32]()),
		typed[float32](dispatch[float32]()), typed[int32](dispatch[int32]()), typed[uint32](dispatch[uint32]()),
		typed[int16](zipStruct[trade, int16, int64, flags]()),
		typed[uint16](zipStruct[sample, uint16, float64, int64]()),
	)
})

// tableFor leaves out what a backend need not run.
func tableFor(limits *backend.Limits) []*operation {
	return slices.DeleteFunc(slices.Clone(table()), func(op *operation) bool {
		return op.makes.has(double) && !limits.Float64 || op.has(runsShader) && !limits.Shaders
	})
}

func onElements[T any]() []*operation {
	return slices.Concat(
		typed[T](slices.Concat(
			sources[T](), maps[T](), scans[T](), filters[T](), views[T](), orderings[T](), reductions[T](),
			groupings[T](), keyed[T](), rowMaps[T](), rowViews[T](), rowReductions[T](), loops[T](),
		)...),
		// Each type is tied to a few others, and through those to all.
		casts[float32, T](), casts[int32, T](), casts[uint64, T](), casts[T, uint32](), casts[T, float64](),
	)
}

func onScalars[T flow.Scalar]() []*operation {
	return slices.Concat(
		onElements[T](),
		typed[T](pairs[T](), pairsTo[int32, T, T](), pairsTo[float64, T, T](), pairsTo[T, T, uint32]()),
		conversions[float64, T](), conversions[int64, T](), conversions[uint8, T](),
		conversions[T, float32](), conversions[T, int32](), conversions[T, uint64](),
	)
}

func onIntegers[T constraints.Integer]() []*operation {
	return append(onScalars[T](), typed[T](operation{name: "Sum64", traits: summarises, draw: func(*dice) call {
		return call{"flow.Sum64($x)", flow.Sum64[T], func(o *twin) array { return column(o.sum(o.x.data)) }}
	}})...)
}

func same(o *twin) array { return o.x }
