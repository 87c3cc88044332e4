package workload

import "github.com/millrace-go/millrace/flow"

func (d *draw) groups() int { return d.choose("groups", Span{2, 1 << 22}, d.sizes["n"]) }

// smallRange adds int64 keys from 0 up to the number of groups, spread evenly or skewed.
func smallRange(d *draw) {
	in := ranged[int64](0, float64(d.groups()))
	in.Skew = d.choose("skew", Span{0, 3}, 3)
	in.flat(d)
}

// farApart adds keys that are drawn from some of the input's values.
func (in Input) farApart(d *draw) {
	in.Distinct = d.groups()
	in.flat(d)
}

// longTail adds int64 keys of which a few are common, and many come once.
func longTail(d *draw) {
	in := ranged[int64](0, 1<<40)
	in.Skew = d.choose("skew", Span{5, 8}, 8)
	in.flat(d)
}

// grouped leaves a result for each group, and the keys. It answers with the results alone, which are in the order of
// the keys: beside large keys their errors would not show.
func grouped[T, R number](form string, keys step, of func(flow.Groups[T, int64]) flow.Flow[R]) sketch {
	return sketch{form, steps{costly(4), usual[T]().flat, keys}, func(r *Run) error {
		g := flow.GroupBy(flowOf[T](r, 0), flowOf[int64](r, 1))
		err := storeBoth(r, of(g), g.Keys())
		resultOf[twoArrays](r).hidesSecond = true
		return err
	}}
}

func distinct[T number](in Input) sketch {
	return sketch{"distinct", steps{costly(4), in.farApart}, func(r *Run) error {
		return leave(r, flowOf[T](r, 0).Unique())
	}}
}

type (
	singleGroups = flow.Groups[float32, int64]
	doubleGroups = flow.Groups[float64, int64]
	longGroups   = flow.Groups[int64, int64]
)

var surveyGroups = []sketch{
	grouped("dense-group-sum", smallRange, singleGroups.Sum), grouped("dense-group-sum", smallRange, longGroups.Sum),
	grouped("group-sum", anyLong.farApart, doubleGroups.Sum), grouped("group-sum", anyLong.farApart, longGroups.Sum),
	grouped("skewed-group-sum", longTail, singleGroups.Sum),
	grouped("group-count", anyLong.farApart, singleGroups.Count),
	grouped("group-mean", anyLong.farApart, doubleGroups.Mean64),
	grouped("group-summary", anyLong.farApart, func(g singleGroups) singles {
		return flow.Columns(g.Sum(), g.Min(), g.Max(), g.Mean()).Flat()
	}),
	grouped("group-ends", anyLong.farApart, func(g singleGroups) singles {
		return flow.Columns(g.First(), g.Last()).Flat()
	}),
	grouped("own-group-reduce", anyLong.farApart, func(g singleGroups) singles { return g.Reduce(largerSize) }),
	distinct[int64](anyLong), distinct[float32](signed), distinct[int32](ranged[int32](0, 1<<16)),
}
