package workload

import "github.com/millrace-go/millrace/flow"

var anyLong = ranged[int64](-1<<63, 1<<63)

func sorted[T number](in Input) sketch {
	return sketch{"sort", steps{costly(8), in.flat}, func(r *Run) error { return leave(r, flowOf[T](r, 0).Sort()) }}
}

func argSorted[T number](in Input) sketch {
	return sketch{"argsort", steps{costly(16), in.flat}, func(r *Run) error {
		return leave(r, flowOf[T](r, 0).ArgSort())
	}}
}

func best[T number](form string, pick func(flow.Flow[T], int) (flow.Flow[T], flow.Flow[uint32])) sketch {
	return sketch{form, steps{costly(2), size("k", 1, 1<<14), usual[T]().flat}, func(r *Run) error {
		values, indices := pick(flowOf[T](r, 0), r.size("k"))
		return leaveBest(r, values, indices)
	}}
}

func bestOfRows(form string, k Span, pick func(matrix, int) (matrix, flow.Rows[uint32])) sketch {
	shape := steps{costly(4), columns(4*k.Low+4, 1<<17), sizeWithin("k", k.Low, k.High, "cols"), unit.table}
	return sketch{form, shape, func(r *Run) error {
		values, indices := pick(r.matrix(0), r.size("k"))
		return leaveBest(r, values.Flat(), indices.Flat())
	}}
}

func rowsSorted(form string, low, high int) sketch {
	return sketch{form, steps{costly(8), columns(low, high), unit.table}, func(r *Run) error {
		return leaveRows(r, r.matrix(0).Sort())
	}}
}

func searched[T number](in Input) sketch {
	shape := steps{costly(16), in.flat, size("table", 8, 1<<20), in.by("table", "")}
	return sketch{"search-sorted", shape, func(r *Run) error {
		return leave(r, flowOf[T](r, 1).Sort().SearchSorted(flowOf[T](r, 0)))
	}}
}

func scattered[T number]() sketch {
	in := usual[T]()
	shape := steps{costly(2), in.flat, size("writes", 1<<8, 1<<26), below("writes", "n"), in.by("writes", "")}
	return sketch{"scatter", shape, func(r *Run) error {
		return leave(r, flowOf[T](r, 0).Scatter(r.keys(1), flowOf[T](r, 2)))
	}}
}

var surveyOrder = []sketch{
	searched[float32](unit), searched[int64](anyLong), scattered[float32](), scattered[int64](),
	sorted[float32](signed), sorted[float64](ranged[float64](-1, 1)),
	sorted[int32](ranged[int32](-1<<31, 1<<31)), sorted[int64](anyLong),
	argSorted[float32](signed), argSorted[int64](ranged[int64](0, 1000)),
	best("largest", singles.Largest), best("smallest", doubles.Smallest),
	bestOfRows("row-largest", Span{1, 64}, matrix.Largest), bestOfRows("row-smallest", Span{64, 2048}, matrix.Smallest),
	rowsSorted("sort-short-rows", 4, 256), rowsSorted("sort-long-rows", 256, 1<<16),
	{"median", steps{costly(8), signed.flat}, func(r *Run) error {
		return get(r, r.in(0).Map("x + 2.0").Quantile(0.5))
	}},
	{"percentile", steps{costly(8), usual[float64]().flat}, func(r *Run) error {
		return get(r, flowOf[float64](r, 0).Quantile64(0.99))
	}},
	{"sort-records", steps{costly(32), ranged[int32](0, 1000).flat, ranged[int32](0, 1<<31).flat}, func(r *Run) error {
		return leave(r, flow.Zip[[2]int32](flowOf[int32](r, 0), flowOf[int32](r, 1)).Sort())
	}},
}

func summedByKey[T number]() sketch {
	return sketch{"sum-by", steps{costly(2), usual[T]().flat, anyKeys}, func(r *Run) error {
		return leave(r, flowOf[T](r, 0).SumBy(r.keys(1), r.size("groups")))
	}}
}

func reducedByKey[T number](form, op string, whenEmpty T) sketch {
	return sketch{form, steps{costly(2), usual[T]().flat, anyKeys}, func(r *Run) error {
		return leave(r, flowOf[T](r, 0).ReduceBy(r.keys(1), r.size("groups"), op, whenEmpty))
	}}
}

// binned adds values for bins whose edges are whole numbers, so that no peer rounds them otherwise.
func binned(mostBins int, rows, cols string) step {
	return func(d *draw) {
		bins := d.choose("bins", Span{4, mostBins}, mostBins)
		d.add(ranged[float32](0, float64(bins)), rows, cols)
	}
}

var surveyKeys = []sketch{
	summedByKey[float32](), summedByKey[float64](), summedByKey[int32](), summedByKey[int64](),
	reducedByKey[float32]("min-by", "min(a, b)", 1), reducedByKey[int32]("max-by", "max(a, b)", -100),
	reducedByKey[float32]("own-reduce-by", largerSize, 0), reducedByKey[float32]("last-by", "b", 0),
	{"bincount", steps{costly(2), anyKeys}, func(r *Run) error {
		return leave(r, flow.Bincount(r.keys(0), r.size("groups")))
	}},
	{"centre-by", steps{costly(4), unit.flat, anyKeys}, func(r *Run) error {
		x, keys, groups := r.in(0), r.keys(1), r.size("groups")
		totals := vars{"key": keys, "sums": x.SumBy(keys, groups), "counts": flow.Bincount(keys, groups)}
		return leave(r, x.Map("x - sums[key] / f32(counts[key])", totals))
	}},
	{"row-sum-by", steps{costly(2), columns(2, 1024), unit.table, keys("rows", 1<<16)}, func(r *Run) error {
		return leaveRows(r, r.matrix(0).SumBy(r.keys(1), r.size("groups")))
	}},
	{"histogram", steps{costly(2), binned(1<<16, "n", "")}, func(r *Run) error {
		return leave(r, r.in(0).Histogram(r.size("bins"), 0, float64(r.size("bins"))))
	}},
	{"row-histogram", steps{costly(2), columns(256, 1<<16), binned(256, "rows", "cols")}, func(r *Run) error {
		return leaveRows(r, r.matrix(0).Histogram(r.size("bins"), 0, float64(r.size("bins"))))
	}},
}
