package flow

import (
	"fmt"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/array"
	"github.com/millrace-go/millrace/internal/step"
)

// Rows is a lazy row-major matrix. Like a [Flow] it is immutable and owns nothing.
type Rows[T Scalar] struct {
	s *step.Step
	// transposeOf is set for the transpose of a stream. That is an error as it stands,
	// but the columns of a stream can be reduced in one pass.
	transposeOf *step.Step
}

func matrix[T Scalar](s *step.Step) Rows[T] {
	if s.Rows > 0 && s.Cols > maxLen/s.Rows {
		s = shapeError("a matrix can have 2^%d elements, not %d × %d", lenBits, s.Rows, s.Cols)
	}
	return Rows[T]{s: s}
}

func (r Rows[T]) step() *step.Step { return orUnset(r.s) }

func (r Rows[T]) asGiven() given { return given{shape: lazyRows, t: typeOf[T](), step: r.step()} }

// Dims returns the number of rows and of columns. Each is -1 where only running tells.
func (r Rows[T]) Dims() (rows, cols int) {
	if r.transposeOf != nil {
		return r.transposeOf.Cols, r.transposeOf.Rows
	}
	return r.step().Rows, r.step().Cols
}

// Err returns the first error in the chain so far. Running can find more.
func (r Rows[T]) Err() error {
	if r.transposeOf != nil {
		return nil
	}
	return r.step().Err
}

// Backend returns the backend that the matrix or one of its inputs names, or nil.
func (r Rows[T]) Backend() backend.Backend { return r.step().Backend }

// On is as [Flow.On].
func (r Rows[T]) On(b backend.Backend) Rows[T] {
	if r.transposeOf != nil {
		return Rows[T]{s: on(r.transposeOf, b)}.Transpose()
	}
	return Rows[T]{s: on(r.step(), b)}
}

// Columns sets flows of one length side by side. It is a view.
func Columns[T Scalar](cols ...Flow[T]) Rows[T] {
	if len(cols) == 0 {
		return Rows[T]{s: shapeError("Columns needs at least one flow")}
	}
	rows, steps := step.Unknown, make([]*step.Step, len(cols))
	for k, col := range cols {
		if err := step.CheckLengths(rows, col.Len()); err != nil {
			return Rows[T]{s: step.Failed(err)}
		}
		rows, steps[k] = max(rows, col.Len()), col.step()
	}
	return matrix[T](step.New(&step.Local{Build: array.Columns, Dense: true}, rows, len(cols), len(cols), steps...))
}

// Map evaluates expr for each element x, in row i and column j. A Flow in [Vars] is
// indexed, as v[i] or v[j], and Rows of the same shape are read in step.
func (r Rows[T]) Map(expr string, args ...Arg) Rows[T] {
	b, err := compile(rowsForm, r.step(), typeOf[T](), typeOf[T](), expr, args)
	if err != nil {
		return Rows[T]{s: step.Failed(err)}
	}
	sameWidths := func(cols func(k int) int) error {
		for _, k := range b.matrices {
			if step.CheckLengths(cols(0), cols(k)) != nil {
				return fmt.Errorf("%w: Rows that are read in step have %d and %d columns", ErrShape, cols(0), cols(k))
			}
		}
		return nil
	}
	if err := sameWidths(func(k int) int { return b.inStep[k].Cols }); err != nil {
		return Rows[T]{s: step.Failed(err)}
	}
	check := func(in array.Chunk) error { return sameWidths(func(k int) int { return in.In[k].Cols }) }
	return Rows[T]{s: b.local(step.Local{Build: b.Map, Check: check, Dense: true}, b.rows, r.step().Cols)}
}

// MapRows evaluates expr once for each row i, whose elements are x[0], x[1] and so on.
// An index past the row is [ErrIndex].
func (r Rows[T]) MapRows(expr string, args ...Arg) Flow[T] { return MapRowsTo[T](r, expr, args...) }

// MapRowsTo is [Rows.MapRows] with another element type for the result.
func MapRowsTo[U, T Scalar](r Rows[T], expr string, args ...Arg) Flow[U] {
	b, err := compile(rowForm, r.step(), typeOf[T](), typeOf[U](), expr, args)
	if err != nil {
		return Fail[U](err)
	}
	return Flow[U]{b.local(step.Local{Build: b.MapRows, Dense: true}, b.rows, 1)}
}

// Pairs gives the matrix whose element (i, j) is the sum over k of term, with x = a[i][k]
// and y = b[j][k]. So "x * y" is a times the transpose of b, and "(x - y) * (x - y)" the
// squared distances. The term sees i, j and k. A following Map and row reduction fuse
// onto it, and then the matrix never exists.
//
// Float sums are as accurate as those of a float32 BLAS, and pass NaN on. Integer sums are
// exact, or [ErrOverflow]. Rows of different lengths are [ErrShape].
func Pairs[T Scalar](a, b Rows[T], term string, args ...Arg) Rows[T] {
	t := typeOf[T]()
	sameDepth := func(first, second int) error {
		if step.CheckLengths(first, second) != nil {
			return fmt.Errorf("%w: the rows of Pairs have %d and %d elements", ErrShape, first, second)
		}
		return nil
	}
	call := &bound{inStep: []*step.Step{a.step()}, side: []*step.Step{b.step()}}
	err := call.bind(pairForm, t, t, term, args)
	if err == nil {
		err = sameDepth(a.step().Cols, b.step().Cols)
	}
	if err != nil {
		return Rows[T]{s: step.Failed(err)}
	}
	return matrix[T](call.local(step.Local{
		Build: func(in array.Chunk) array.Array { return call.Pairs(t, in) },
		Check: func(in array.Chunk) error { return sameDepth(in.In[0].Cols, in.Side[0].Cols) },
		Dense: true,
	}, call.rows, b.step().Rows))
}

// Flat is a view of the elements, row after row.
func (r Rows[T]) Flat() Flow[T] {
	s := r.step()
	return Flow[T]{local(s, known(s.Rows*s.Cols, s.Rows, s.Cols), 1, flatten)}
}

func flatten(in array.Chunk) array.Array { return array.Column(in.In[0].Value) }

var transposing = &step.Whole{Name: "Transpose", Build: func(g *fuse.Graph, in []array.Array) (array.Array, error) {
	return in[0].Transposed(g), nil
}}

// Transpose is a view with rows and columns exchanged. So Transpose().Sum() gives column
// sums. Of the transpose of a stream, only such reductions can be had.
func (r Rows[T]) Transpose() Rows[T] {
	if r.transposeOf != nil {
		return Rows[T]{s: r.transposeOf}
	}
	s := r.step()
	flipped := Rows[T]{s: step.New(transposing, s.Cols, s.Rows, 0, s)}
	if s.Streams() {
		flipped.transposeOf = s
	}
	return flipped
}

// Cols is a view of the columns from lo up to hi, which is left out. A range outside the matrix is [ErrShape].
func (r Rows[T]) Cols(lo, hi int) Rows[T] {
	s := r.step()
	inRange := func(cols int) error {
		if lo < 0 || hi < lo || hi > cols && cols != step.Unknown {
			return fmt.Errorf("%w: columns %d to %d of %d", ErrShape, lo, hi, cols)
		}
		return nil
	}
	if err := inRange(s.Cols); err != nil && s.Err == nil {
		return Rows[T]{s: step.Failed(err)}
	}
	build := func(in array.Chunk) array.Array {
		a := in.In[0]
		return array.Array{Value: in.View(a.Value, a.Rows, hi-lo, lo, a.Cols, 1), Rows: a.Rows, Cols: hi - lo}
	}
	check := func(in array.Chunk) error { return inRange(in.In[0].Cols) }
	return Rows[T]{s: step.New(&step.Local{Build: build, Check: check}, s.Rows, hi-lo, 1, s)}
}

// Take is a view of the first n rows, or of all if there are fewer.
func (r Rows[T]) Take(n int) Rows[T] { return Rows[T]{s: slice(r.step(), 0, n)} }

// Skip is a view without the first n rows.
func (r Rows[T]) Skip(n int) Rows[T] { return Rows[T]{s: slice(r.step(), n, step.All)} }

// Pick gives the rows with the given numbers, in that order. A number past the last row is [ErrIndex].
func (r Rows[T]) Pick(rows Flow[uint32]) Rows[T] {
	check := func(in array.Chunk) error { return step.CheckIndexes(in.Side[0].Value.Len + 1) }
	op := &step.Local{Build: array.Pick, Check: check, Dense: true}
	return matrix[T](step.New(op, rows.Len(), r.step().Cols, 1, rows.step(), r.step()))
}
