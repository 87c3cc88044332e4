package workload

import (
	"math"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/ml"
)

func multiplied[T float](form string, shape step) sketch {
	return sketch{form, steps{shape, usual[T]().table, usual[T]().by("cols", "others")}, func(r *Run) error {
		return leaveRows(r, ml.MatMul(rowsOf[T](r, 0), rowsOf[T](r, 1)))
	}}
}

// timesVector is a matrix times a vector.
func timesVector[T float](m flow.Rows[T], v flow.Flow[T]) flow.Flow[T] {
	return m.Map("x * v[j]", vars{"v": v}).Sum()
}

func matrixVector[T float]() sketch {
	return sketch{"matrix-vector", steps{anyColumns, usual[T]().table, usual[T]().perColumn}, func(r *Run) error {
		return leave(r, timesVector(rowsOf[T](r, 0), flowOf[T](r, 1)))
	}}
}

// gradientStep moves the weights of a regression, whose miss is an expression of the score x and the label y.
func gradientStep(form, miss string) sketch {
	return sketch{form, steps{columns(4, 4096), signed.table, unit.perRow, signed.perColumn}, func(r *Run) error {
		misses := timesVector(r.matrix(0), r.in(2)).Map(miss, vars{"y": r.in(1)})
		slopes := vars{"slope": timesVector(r.matrix(0).Transpose(), misses), "rate": 1 / float64(r.size("rows"))}
		return leave(r, r.in(2).Map("x - rate * slope", slopes))
	}}
}

var (
	anyPairs    = pairs(plenty, Span{16, 1 << 14}, Span{2, 512})
	largeSides  = pairs(plenty, Span{128, 4096}, Span{128, 4096})
	twoMatrices = steps{anyPairs, unit.table, unit.others}
)

var surveyProducts = []sketch{
	multiplied[float32]("matmul", largeSides), multiplied[float64]("matmul", largeSides),
	multiplied[float32]("matmul-small", pairs(Span{8, 256}, Span{8, 256}, Span{8, 256})),
	multiplied[float32]("matmul-thin", pairs(plenty, Span{2, 32}, Span{2, 1024})),
	multiplied[float32]("matmul-few-rows", pairs(Span{1, 32}, Span{256, 1 << 14}, Span{256, 1 << 13})),
	multiplied[float32]("matmul-deep", pairs(Span{4, 64}, Span{4, 64}, Span{1 << 12, 1 << 20})),
	matrixVector[float32](), matrixVector[float64](),
	gradientStep("linear-step", "x - y"), gradientStep("logistic-step", "1.0 / (1.0 + exp(-x)) - y"),
	{"matmul-vector", steps{anyColumns, unit.table, unit.perColumn}, func(r *Run) error {
		return leaveRows(r, ml.MatMul(r.matrix(0), r.in(1).Rows(1)))
	}},
	{"vector-matrix", steps{anyColumns, unit.table, unit.perRow}, func(r *Run) error {
		return leaveRows(r, ml.MatMul(r.in(1).Rows(r.size("rows")), r.matrix(0)))
	}},
	{"gram", steps{costly(2), samples(512), unit.table}, func(r *Run) error {
		return leaveRows(r, ml.MatMul(r.matrix(0).Transpose(), r.matrix(0)))
	}},
	{"distances", twoMatrices, func(r *Run) error { return leaveRows(r, ml.SqDist(r.matrix(0), r.matrix(1))) }},
	{"manhattan", append(steps{costly(16)}, twoMatrices...), func(r *Run) error {
		return leaveRows(r, flow.Pairs(r.matrix(0), r.matrix(1), "abs(x - y)"))
	}},
	{"byte-products", steps{
		costly(2), pairs(plenty, Span{16, 4096}, Span{16, 256}), usual[uint8]().table, usual[uint8]().others,
	}, func(r *Run) error {
		return leaveRows(r, flow.PairsTo[uint32](rowsOf[uint8](r, 0), rowsOf[uint8](r, 1), "x * y"))
	}},
	{"outer", steps{anyColumns, unit.perRow, unit.perColumn}, func(r *Run) error {
		return leaveRows(r, flow.Cross[float32](r.in(0), r.in(1), "x * y"))
	}},
	{"cross-sum", steps{anyColumns, unit.perRow, unit.perColumn}, func(r *Run) error {
		return leave(r, flow.Cross[float32](r.in(0), r.in(1), "exp(-(x - y) * (x - y))").Sum())
	}},
	{"cosine-search", steps{
		pairs(Span{1, 4096}, Span{256, 1 << 20}, Span{16, 768}), size("k", 1, 100), signed.table, signed.others,
	}, func(r *Run) error {
		values, indices := flow.Pairs(normalised(r.matrix(0)), normalised(r.matrix(1)), "x * y").Largest(r.size("k"))
		return leaveBest(r, values.Flat(), indices.Flat())
	}},
	{"attention", steps{
		pairs(plenty, Span{128, 1 << 13}, Span{16, 128}), signed.table, signed.others, unit.others,
	}, func(r *Run) error {
		scale := vars{"scale": 1 / math.Sqrt(float64(r.size("cols")))}
		weights := flow.Pairs(r.matrix(0), r.matrix(1), "x * y").Map("x * scale", scale).Softmax()
		return leaveRows(r, ml.MatMul(weights, r.matrix(2)))
	}},
	{"dense-layer", steps{
		pairs(plenty, Span{16, 2048}, Span{16, 2048}), signed.table, signed.others, signed.by("others", ""),
	}, func(r *Run) error {
		products := flow.Pairs(r.matrix(0), r.matrix(1), "x * y")
		return leaveRows(r, products.Map("max(x + bias[j], 0.0)", vars{"bias": r.in(2)}))
	}},
}

func covariance[T float]() sketch {
	return sketch{"covariance", steps{costly(2), samples(512), usual[T]().table}, func(r *Run) error {
		return leaveRows(r, ml.Covariance(rowsOf[T](r, 0)))
	}}
}

func nearestOf[T float](form string, queries, k Span) sketch {
	shape := pairs(queries, Span{max(k.High, 256), 1 << 20}, Span{2, 512})
	all := steps{shape, size("k", k.Low, k.High), usual[T]().table, usual[T]().others}
	return sketch{form, all, func(r *Run) error {
		gaps, indices := ml.Nearest(rowsOf[T](r, 0), rowsOf[T](r, 1), r.size("k"))
		return leaveBest(r, gaps.Flat(), indices.Flat())
	}}
}

// clustering answers with the inertia, which a point that changes sides hardly moves.
func clustering(form string, tolerance float64, options func(r *Run) ml.KMeansOptions) sketch {
	shape := steps{costly(8), samples(128), sizeWithin("k", 4, 256, "rows"), unit.table, loosely(tolerance)}
	return sketch{form, shape, func(r *Run) error {
		model, err := ml.KMeans(r.ctx, r.matrix(0), options(r))
		if err == nil {
			deliver(r, []float64{model.Inertia})
		}
		return err
	}}
}

// ownPairs shapes points that are each compared with all the others.
func ownPairs(d *draw) {
	d.choose("cols", Span{2, 128}, d.sizes["n"])
	d.setRows(max(int(math.Sqrt(float64(d.sizes["n"]))), 64))
}

// symbols adds integers of an alphabet.
func symbols(rows, cols string) step {
	return func(d *draw) { d.add(ranged[int32](0, float64(d.sizes["alphabet"])), rows, cols) }
}

var (
	densityShape = steps{pairs(plenty, Span{64, 1 << 16}, Span{1, 8}), unit.table, unit.others}
	symbolRows   = steps{costly(4), columns(256, 1<<18), size("alphabet", 2, 256), symbols("rows", "cols")}
)

var surveyLearning = []sketch{
	covariance[float32](), covariance[float64](),
	nearestOf[float32]("nearest", plenty, Span{1, 32}), nearestOf[float64]("nearest", plenty, Span{1, 32}),
	nearestOf[float32]("nearest-few-queries", Span{1, 16}, Span{1, 32}),
	nearestOf[float32]("nearest-many", plenty, Span{64, 1024}),
	clustering("kmeans", 1e-2, func(r *Run) ml.KMeansOptions {
		return ml.KMeansOptions{K: r.size("k"), MaxIter: 10, Init: r.data.Values[0][:r.size("k")*r.size("cols")]}
	}),
	clustering("kmeans-seeded", 0.15, func(r *Run) ml.KMeansOptions {
		return ml.KMeansOptions{K: r.size("k"), MaxIter: 2}
	}),
	{"assign", steps{pairs(plenty, Span{4, 1024}, Span{2, 256}), unit.table, unit.others}, func(r *Run) error {
		model := ml.KMeansModel{Centroids: r.data.Values[1], Sizes: make([]int, r.size("others"))}
		return leave(r, model.Assign(r.matrix(0)))
	}},
	{"mahalanobis", steps{costly(4), samples(128), unit.table, loosely(1e-3)}, func(r *Run) error {
		distances, err := ml.Mahalanobis(r.ctx, r.matrix(0), r.matrix(0))
		if err != nil {
			return err
		}
		return leave(r, distances)
	}},
	{"outliers", steps{ownPairs, size("k", 2, 32), unit.table}, func(r *Run) error {
		return leave(r, ml.OutlierScore(r.matrix(0), r.size("k")))
	}},
	{"density", densityShape, func(r *Run) error {
		return leave(r, ml.KernelDensity(r.matrix(0), r.matrix(1), bandwidth))
	}},
	{"log-density", densityShape, func(r *Run) error {
		return leave(r, ml.LogKernelDensity(r.matrix(0), r.matrix(1), bandwidth))
	}},
	{"entropy", symbolRows, func(r *Run) error {
		entropies, err := ml.Entropy(r.ctx, rowsOf[int32](r, 0), ml.PlugIn)
		deliver(r, entropies)
		return err
	}},
	{"value-counts", steps{
		costly(4), columns(1<<12, 1<<20), size("alphabet", 2, 64), symbols("rows", "cols"),
	}, func(r *Run) error {
		counts, err := ml.Histograms(r.ctx, rowsOf[int32](r, 0))
		zeros := make([]int, len(counts))
		for i, row := range counts {
			zeros[i] = row[0]
		}
		deliver(r, zeros)
		return err
	}},
	{"mutual-information", steps{
		costly(4), size("alphabet", 2, 256), symbols("n", ""), symbols("n", ""),
	}, func(r *Run) error {
		nats, err := ml.MutualInformation(r.ctx, flowOf[int32](r, 0), flowOf[int32](r, 1), ml.PlugIn)
		deliver(r, []float64{1 + nats}) // alone it is a small difference of large entropies
		return err
	}},
}
