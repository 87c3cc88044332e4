package workload

import "github.com/millrace-go/millrace/flow"

type (
	matrix       = flow.Rows[float32]
	doubleMatrix = flow.Rows[float64]
)

// ofRows is a value for each row of the usual input.
func ofRows[T number, V any](form string, reduce func(flow.Rows[T]) flow.Flow[V]) sketch {
	return sketch{form, steps{anyColumns, usual[T]().table}, func(r *Run) error {
		return leave(r, reduce(rowsOf[T](r, 0)))
	}}
}

func ofColumns[T number, V any](form string, reduce func(flow.Rows[T]) flow.Flow[V]) sketch {
	return ofRows(form, func(m flow.Rows[T]) flow.Flow[V] { return reduce(m.Transpose()) })
}

// reshaped is a matrix that is made from one input.
func reshaped[T number](form string, in Input, change func(flow.Rows[T]) flow.Rows[T]) sketch {
	return sketch{form, steps{anyColumns, in.table}, func(r *Run) error {
		return leaveRows(r, change(rowsOf[T](r, 0)))
	}}
}

func transposeOf[T number]() sketch { return reshaped("transpose", usual[T](), flow.Rows[T].Transpose) }

// squares is the sum of the squares in each row.
func squares(m matrix) singles { return m.Map("x * x").Sum() }

func normalised(m matrix) matrix {
	return m.Map("x * inverseSqrt(squares[i])", vars{"squares": squares(m)})
}

var surveyRows = []sketch{
	ofRows("row-sum", matrix.Sum), ofRows("row-sum", doubleMatrix.Sum), ofRows("row-sum", flow.Rows[int32].Sum),
	ofRows("row-max", matrix.Max), ofRows("row-min", doubleMatrix.Min),
	ofRows("row-argmax", matrix.ArgMax), ofRows("row-argmin", doubleMatrix.ArgMin),
	ofRows("row-mean", matrix.Mean), ofRows("row-mean", doubleMatrix.Mean64),
	ofRows("row-variance", matrix.Variance), ofRows("row-variance", doubleMatrix.Variance64),
	ofRows("row-deviation", matrix.StdDev), ofRows("row-deviation", doubleMatrix.StdDev64),
	ofRows("log-sum-exp", matrix.LogSumExp), ofRows("log-sum-exp", doubleMatrix.LogSumExp64),
	ofRows("own-row-reduce", func(m matrix) singles { return m.Reduce(largerSize) }),
	ofColumns("column-sum", matrix.Sum), ofColumns("column-sum", doubleMatrix.Sum),
	ofColumns("column-max", matrix.Max), ofColumns("column-argmax", matrix.ArgMax),
	ofColumns("column-deviation", matrix.StdDev),
	transposeOf[float32](), transposeOf[float64](), transposeOf[uint8](),
	reshaped("softmax", logits, matrix.Softmax), reshaped("softmax", ranged[float64](-8, 8), doubleMatrix.Softmax),
	reshaped("softmax", ranged[flow.Float16](0, 8), flow.Rows[flow.Float16].Softmax),
	reshaped("log-softmax", logits, matrix.LogSoftmax),
	reshaped("normalise-rows", signed, normalised),
	reshaped("standardise-columns", unit, func(m matrix) matrix {
		columns := m.Transpose()
		moments := vars{"mean": columns.Mean(), "deviation": columns.StdDev()}
		return m.Map("(x - mean[j]) / (deviation[j] + 0.01)", moments)
	}),
	reshaped("rescale-rows", unit, func(m matrix) matrix {
		return m.Map("(x - low[i]) / (high[i] - low[i] + 0.01)", vars{"low": m.Min(), "high": m.Max()})
	}),
	reshaped("crop", unit, func(m matrix) matrix {
		rows, cols := m.Dims()
		return m.Take(rows-rows/8).Skip(rows/8).Cols(cols/8, cols-cols/8)
	}),
	{"layer-norm", steps{columns(16, 1<<14), signed.table, unit.perColumn, signed.perColumn}, func(r *Run) error {
		m, cols := r.matrix(0), float64(r.size("cols"))
		names := vars{
			"mean": m.Mean(), "variance": m.Variance(), "share": (cols - 1) / cols, "gain": r.in(1), "bias": r.in(2),
		}
		return leaveRows(r, m.Map("(x - mean[i]) * inverseSqrt(variance[i] * share + 1e-5) * gain[j] + bias[j]", names))
	}},
	{"rms-norm", steps{columns(16, 1<<14), signed.table, unit.perColumn}, func(r *Run) error {
		m := r.matrix(0)
		names := vars{"power": m.Map("x * x").Mean(), "gain": r.in(1)}
		return leaveRows(r, m.Map("x * inverseSqrt(power[i] + 1e-5) * gain[j]", names))
	}},
	{"cross-entropy", steps{anyColumns, logits.table, below("rows", "cols")}, func(r *Run) error {
		m := r.matrix(0)
		return get(r, m.MapRows("total[i] - x[label[i]]", vars{"total": m.LogSumExp(), "label": r.keys(1)}).Mean())
	}},
	{"bias-relu", steps{anyColumns, signed.table, signed.perColumn}, func(r *Run) error {
		return leaveRows(r, r.matrix(0).Map("max(x + bias[j], 0.0)", vars{"bias": r.in(1)}))
	}},
	{"add-transposed", steps{grid, unit.table, unit.by("cols", "rows")}, func(r *Run) error {
		return leaveRows(r, r.matrix(0).Map("x + y", vars{"y": r.matrix(1).Transpose()}))
	}},
	{"dequantise", steps{anyColumns, usual[uint8]().table, unit.perRow}, func(r *Run) error {
		return leaveRows(r, flow.RowsAs[float32](rowsOf[uint8](r, 0)).Map("x * scale[i]", vars{"scale": r.in(1)}))
	}},
	{"threshold-rows", steps{anyColumns, unit.table, unit.perRow}, func(r *Run) error {
		return leaveRows(r, flow.RowsMapTo[bool](r.matrix(0), "x > limit[i]", vars{"limit": r.in(1)}))
	}},
	{"grey", steps{columns(3, 4), usual[uint8]().table}, func(r *Run) error {
		const grey = "0.3 * f32(x[0]) + 0.59 * f32(x[1]) + 0.11 * f32(x[2])"
		return leave(r, flow.MapRowsTo[float32](rowsOf[uint8](r, 0), grey))
	}},
	{"embed", steps{
		columns(4, 4096), sizeWithin("table", 16, 1<<18, "rows"), unit.by("table", "cols"), below("rows", "table"),
	}, func(r *Run) error { return leaveRows(r, r.matrix(0).Pick(r.keys(1))) }},
	{"sinkhorn", steps{costly(16), grid, size("turns", 2, 8), unit.table}, func(r *Run) error {
		return leaveRows(r, flow.IterateRows(r.matrix(0), r.size("turns"), func(m matrix) matrix {
			m = m.Map("x / sums[i]", vars{"sums": m.Sum()})
			return m.Map("x / sums[j]", vars{"sums": m.Transpose().Sum()})
		}))
	}},
}
