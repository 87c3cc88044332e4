package flow

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/array"
	"github.com/millrace-go/millrace/internal/step"
)

// reduced returns the input of a reduction of each row.
func (r Rows[T]) reduced() *step.Step {
	if r.transposeOf != nil {
		return r.transposeOf
	}
	return r.step()
}

// eachRow returns the flow of a summary of each row. The inputs are those of reduced, and side inputs.
func (r Rows[T]) eachRow(s *array.Summary, in ...*step.Step) *step.Step {
	rows, _ := r.Dims()
	if r.transposeOf != nil {
		return step.New(step.Reduce{Summary: s}, rows, 1, 1, in...)
	}
	build := func(in array.Chunk) array.Array { return array.Column(s.EachRow(in)) }
	return step.New(&step.Local{Build: build, Dense: true}, rows, 1, 1, in...)
}

func perRow[U, T Scalar](r Rows[T], by array.ByType) Flow[U] {
	return Flow[U]{r.eachRow(by[typeOf[T]()], r.reduced())}
}

// Sum is [Flow.Sum] for each row. Float sums are within 1e-5 of the sum of their magnitudes.
func (r Rows[T]) Sum() Flow[T] { return perRow[T](r, array.Sum) }

// Min is [Flow.Min] for each row.
func (r Rows[T]) Min() Flow[T] { return perRow[T](r, array.Min) }

// Max is [Flow.Max] for each row.
func (r Rows[T]) Max() Flow[T] { return perRow[T](r, array.Max) }

// Mean is [Flow.Mean] for each row.
func (r Rows[T]) Mean() Flow[float32] { return perRow[float32](r, array.Mean) }

// Variance is [Flow.Variance] for each row.
func (r Rows[T]) Variance() Flow[float32] { return perRow[float32](r, array.Variance) }

// StdDev is [Flow.StdDev] for each row.
func (r Rows[T]) StdDev() Flow[float32] { return perRow[float32](r, array.StdDev) }

// LogSumExp is the logarithm of the sum of the exponentials of each row, without overflow.
// It passes NaN and +Inf on, and is -Inf for a row with no elements.
func (r Rows[T]) LogSumExp() Flow[float32] { return perRow[float32](r, array.LogSumExp) }

// ArgMin is [Flow.ArgMin] for each row: the column of the first NaN, or else of the first least element.
func (r Rows[T]) ArgMin() Flow[uint32] { return perRow[uint32](r, array.NarrowArgMin) }

// ArgMax is [Flow.ArgMax] for each row.
func (r Rows[T]) ArgMax() Flow[uint32] { return perRow[uint32](r, array.NarrowArgMax) }

// Reduce is [Flow.Reduce] for each row.
func (r Rows[T]) Reduce(op string, args ...Arg) Flow[T] {
	t := typeOf[T]()
	b, err := compile(opForm, r.reduced(), t, t, op, args)
	if err != nil {
		return Fail[T](err)
	}
	return Flow[T]{r.eachRow(b.Reduce(t), append(b.inStep, b.side...)...)}
}

// Sort puts each row in ascending order, with NaN last.
func (r Rows[T]) Sort() Rows[T] {
	s := r.step()
	return Rows[T]{s: local(s, s.Rows, s.Cols, func(in array.Chunk) array.Array {
		a := in.In[0]
		a.Value = array.Sort(in.Graph, typeOf[T](), a.Value, a.Rows, a.Cols)
		return a
	})}
}

// Smallest is [Flow.Smallest] for each row. The indices are columns.
func (r Rows[T]) Smallest(k int) (Rows[T], Rows[uint32]) { return r.best(array.Smallest, k) }

// Largest is [Flow.Largest] for each row. The indices are columns.
func (r Rows[T]) Largest(k int) (Rows[T], Rows[uint32]) { return r.best(array.Largest, k) }

func (r Rows[T]) best(ranking array.Ranking, k int) (Rows[T], Rows[uint32]) {
	s := checkK(r.step(), k)
	summary := ranking.Best(typeOf[T](), k)
	summary.MaxPart = MaxCols
	ranked := local(s, s.Rows, known(min(k, s.Cols), s.Cols), func(in array.Chunk) array.Array {
		return array.Array{Value: summary.EachRow(in), Rows: in.In[0].Rows, Cols: min(k, in.In[0].Cols)}
	})
	if s.Cols > MaxCols {
		ranked = shapeError("the best of a row can be had for up to %d columns, not %d", MaxCols, s.Cols)
	}
	values, indices := unrank(ranking, typeOf[T](), ranked)
	return Rows[T]{s: values}, Rows[uint32]{s: indices}
}

// Histogram is [Flow.Histogram] for each row: a row of bins.
func (r Rows[T]) Histogram(bins int, lo, hi float64) Rows[uint32] {
	summary, s := array.Histogram(typeOf[T](), bins, lo, hi), checkBins(r.reduced(), bins, lo, hi)
	if r.transposeOf != nil {
		return Flow[uint32]{reduce(summary, known(s.Cols*bins, s.Cols), s)}.Rows(bins)
	}
	return matrix[uint32](local(s, s.Rows, bins, func(in array.Chunk) array.Array {
		return array.Array{Value: summary.EachRow(in), Rows: in.In[0].Rows, Cols: bins}
	}))
}

// SumBy adds up the rows that share a key, into one row for each group. It is otherwise as [Flow.SumBy].
func (r Rows[T]) SumBy(keys Flow[uint32], groups int) Rows[T] {
	s := r.step()
	byColumn := reduce(array.SumBy(typeOf[T](), groups), known(groups*s.Cols, s.Cols), checkGroups(s, groups), keys.step())
	byGroup := &step.Whole{Build: func(g *fuse.Graph, in []array.Array) (array.Array, error) {
		return array.Array{Value: in[0].Value, Rows: in[0].Rows / groups, Cols: groups}.Transposed(g), nil
	}}
	return matrix[T](step.New(byGroup, groups, s.Cols, 0, byColumn))
}
