package flow

import "github.com/millrace-go/millrace/internal/graph"

// Softmax is the exponential of each element over the sum of those in its row, for any finite floats.
// An element of -Inf gives 0. A row with NaN or +Inf, or with only -Inf, gives NaN. Other types are an error.
func (r Rows[T]) Softmax() Rows[T] {
	if r.hasHalves() {
		return r.inFloat32(Rows[float32].Softmax)
	}
	weights := r.belowPeak("Softmax").Map("exp(x)")
	return weights.Map("x * share[i]", Vars{"share": weights.Sum().Map("1.0 / x")})
}

// LogSoftmax is the logarithm of [Rows.Softmax], which keeps its digits where that is near 0 or 1.
func (r Rows[T]) LogSoftmax() Rows[T] {
	if r.hasHalves() {
		return r.inFloat32(Rows[float32].LogSoftmax)
	}
	gaps := r.belowPeak("LogSoftmax")
	return gaps.Map("x - total[i]", Vars{"total": eachRow[T](gaps, graph.LogSumExp)})
}

func (r Rows[T]) hasHalves() bool {
	t := typeOf[T]()
	return t == graph.F16.Type() || t == graph.BF16.Type()
}

// inFloat32 applies some steps to halves, and rounds only after the last.
func (r Rows[T]) inFloat32(steps func(Rows[float32]) Rows[float32]) Rows[T] {
	result := steps(Rows[float32]{n: converted(r.node(), graph.F32.Type())})
	return Rows[T]{n: converted(result.node(), typeOf[T]())}
}

// belowPeak takes from each element the greatest of its row.
func (r Rows[T]) belowPeak(step string) Rows[T] {
	r = Rows[T]{n: needing(step, "floats", graph.Scalar.IsFloat, scalars(step, r.node()))}
	if r.node().Cols == 0 {
		return r
	}
	return r.Map("rounded(x - peak[i])", Vars{"peak": r.Max()})
}
