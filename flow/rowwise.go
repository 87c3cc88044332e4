package flow

import "github.com/millrace-go/millrace/internal/graph"

// reduced returns the input of a reduction of each row.
func (r Rows[T]) reduced() *graph.Node {
	if r.transposeOf != nil {
		return r.transposeOf
	}
	return r.node()
}

// reduction returns a Reduce of each row that is yet to be completed.
func (r Rows[T]) reduction(kind graph.Reduction, result *graph.Type) *graph.Node {
	n := reduction(kind, result, 1)
	if n.Rows, _ = r.Dims(); r.transposeOf == nil {
		n.Traits = graph.InRows
	}
	return n
}

func eachRow[U, T any](r Rows[T], kind graph.Reduction) Flow[U] {
	n, in := r.reductionOfWindows(kind, typeOf[U]())
	return Flow[U]{n.Of(suited(kind, in))}
}

// Sum is [Flow.Sum] for each row. Float sums are within 1e-5 of the sum of their magnitudes, or 1e-14 for float64.
func (r Rows[T]) Sum() Flow[T] { return eachRow[T](r, graph.Sum) }

// Min is [Flow.Min] for each row.
func (r Rows[T]) Min() Flow[T] { return eachRow[T](r, graph.Min) }

// Max is [Flow.Max] for each row.
func (r Rows[T]) Max() Flow[T] { return eachRow[T](r, graph.Max) }

// Mean is [Flow.Mean] for each row.
func (r Rows[T]) Mean() Flow[float32] { return eachRow[float32](r, graph.Mean) }

// Variance is [Flow.Variance] for each row.
func (r Rows[T]) Variance() Flow[float32] { return eachRow[float32](r, graph.Variance) }

// StdDev is [Flow.StdDev] for each row.
func (r Rows[T]) StdDev() Flow[float32] { return eachRow[float32](r, graph.StdDev) }

// LogSumExp is the logarithm of the sum of the exponentials of each row, without overflow.
// It passes NaN and +Inf on, and is -Inf for a row with no elements.
func (r Rows[T]) LogSumExp() Flow[float32] { return eachRow[float32](r, graph.LogSumExp) }

// Mean64 is [Flow.Mean64] for each row.
func (r Rows[T]) Mean64() Flow[float64] { return eachRow[float64](r, graph.Mean) }

// Variance64 is [Flow.Variance64] for each row.
func (r Rows[T]) Variance64() Flow[float64] { return eachRow[float64](r, graph.Variance) }

// StdDev64 is [Flow.StdDev64] for each row.
func (r Rows[T]) StdDev64() Flow[float64] { return eachRow[float64](r, graph.StdDev) }

// LogSumExp64 is [Rows.LogSumExp] in float64.
func (r Rows[T]) LogSumExp64() Flow[float64] { return eachRow[float64](r, graph.LogSumExp) }

// ArgMin is [Flow.ArgMin] for each row: the column of the first NaN, or else of the first least element.
func (r Rows[T]) ArgMin() Flow[uint32] { return eachRow[uint32](r, graph.ArgMin) }

// ArgMax is [Flow.ArgMax] for each row.
func (r Rows[T]) ArgMax() Flow[uint32] { return eachRow[uint32](r, graph.ArgMax) }

// Reduce is [Flow.Reduce] for each row.
func (r Rows[T]) Reduce(op string, args ...Arg) Flow[T] {
	c := call{kind: inOp, result: typeOf[T](), text: op, args: args}
	n, in := r.reductionOfWindows(graph.Combine, c.result)
	return Flow[T]{c.combine(n, in, n.Rows)}
}

// Scan is [Flow.Scan] within each row.
func (r Rows[T]) Scan(op string, args ...Arg) Rows[T] {
	c := call{kind: inOp, result: typeOf[T](), text: op, args: args}
	form := graph.Form{Op: graph.Scan, Traits: graph.InRows}
	return Rows[T]{n: c.bind(&graph.Node{Form: form, Cols: r.node().Cols}, r.node())}
}

// Sort puts each row in ascending order, with NaN last.
func (r Rows[T]) Sort() Rows[T] { return Rows[T]{n: sortRows(r.node(), 0)} }

// Smallest is [Flow.Smallest] for each row. The indices are columns.
func (r Rows[T]) Smallest(k int) (Rows[T], Rows[uint32]) { return r.best(graph.Smallest, k) }

// Largest is [Flow.Largest] for each row. The indices are columns.
func (r Rows[T]) Largest(k int) (Rows[T], Rows[uint32]) { return r.best(graph.Largest, k) }

func (r Rows[T]) best(kind graph.Reduction, k int) (Rows[T], Rows[uint32]) {
	in, err := r.node(), checkK(k)
	if in.Cols > MaxCols {
		err = shapeError("the best of a row can be had for up to %d columns, not %d", MaxCols, in.Cols)
	}
	n := ranking(kind, typeOf[T](), k)
	n.Traits, n.Rows, n.Cols = graph.InRows, in.Rows, known(min(k, in.Cols), in.Cols)
	values, indices := unranked[T](unless(err, n.Of(in)))
	return Rows[T]{n: values}, Rows[uint32]{n: indices}
}

// Histogram is [Flow.Histogram] for each row: a row of bins.
func (r Rows[T]) Histogram(bins int, lo, hi float64) Rows[uint32] {
	n := r.reduction(graph.Histogram, graph.U32.Type())
	if r.transposeOf != nil {
		n.Rows = known(n.Rows*bins, n.Rows)
		return Rows[uint32]{n: reshape(histogram(n, r.transposeOf, bins, lo, hi), bins, bins)}
	}
	n.Cols = bins
	return matrix[uint32](histogram(n, r.node(), bins, lo, hi))
}

// SumBy adds up the rows that share a key, into one row for each group. It is otherwise as [Flow.SumBy].
func (r Rows[T]) SumBy(keys Flow[uint32], groups int) Rows[T] {
	byColumn := grouping(graph.SumBy, typeOf[T](), groups, r.node(), keys.node())
	return matrix[T](transpose(reshape(byColumn, groups, groups)))
}
