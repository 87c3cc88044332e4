// Package gonum turns gonum's matrices and vectors into flows and back, and runs gonum's large products on a backend.
package gonum

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/interop/internal/bridge"
)

// FromMatrix returns the rows of a matrix. A *mat.Dense, a slice of one and its transpose are
// borrowed, as by [flow.From]. Any other is copied.
func FromMatrix(m mat.Matrix) flow.Rows[float64] {
	if bridge.IsNil(m) {
		return flow.Fail[float64](errNil).Rows(1)
	}
	if rows, cols := m.Dims(); rows == 0 || cols == 0 {
		return flow.Fail[float64](errEmpty).Rows(1)
	}
	switch m := m.(type) {
	case mat.Untransposer:
		return FromMatrix(m.Untranspose()).Transpose()
	case mat.RawMatrixer:
		raw := m.RawMatrix()
		return general[float64]{raw.Data, raw.Rows, raw.Cols, raw.Stride}.view()
	}
	return FromMatrix(mat.DenseCopyOf(m))
}

// FromVector is [FromMatrix] for a vector. A *mat.VecDense is borrowed, also if it is a column of a matrix.
func FromVector(v mat.Vector) flow.Flow[float64] {
	switch {
	case bridge.IsNil(v):
		return flow.Fail[float64](errNil)
	case v.Len() == 0:
		return flow.From([]float64{})
	}
	dense, ok := v.(mat.RawVectorer)
	if !ok {
		dense = mat.VecDenseCopyOf(v)
	}
	raw := dense.RawVector()
	if raw.Inc == 1 {
		return flow.From(raw.Data[:raw.N])
	}
	return general[float64]{raw.Data, raw.N, 1, raw.Inc}.view().Flat()
}

// ToDense computes a matrix. gonum has none without elements, so that is [flow.ErrEmpty].
func ToDense(ctx context.Context, r flow.Rows[float64]) (*mat.Dense, error) {
	if err := bridge.CheckShape(r); err != nil {
		return nil, err
	}
	data, err := r.Collect(ctx)
	switch {
	case err != nil:
		return nil, err
	case len(data) == 0:
		return nil, errEmpty
	}
	rows, cols := bridge.Shape(r, int64(len(data)))
	return mat.NewDense(int(rows), int(cols), data), nil
}

// ToVector is [ToDense] for a flow.
func ToVector(ctx context.Context, f flow.Flow[float64]) (*mat.VecDense, error) {
	data, err := f.Collect(ctx)
	switch {
	case err != nil:
		return nil, err
	case len(data) == 0:
		return nil, errEmpty
	}
	return mat.NewVecDense(len(data), data), nil
}

var (
	errNil   = errors.New("gonum: the matrix or vector is nil")
	errEmpty = fmt.Errorf("gonum: a matrix or vector needs elements: %w", flow.ErrEmpty)
)

// general is a matrix as a BLAS has it. Its data can end with the last element of the last row.
type general[T float32 | float64] struct {
	data               []T
	rows, cols, stride int
}

func (g general[T]) span() int { return (g.rows-1)*g.stride + g.cols }

func (g general[T]) isValid() bool { return g.stride >= g.cols && len(g.data) >= g.span() }

func (g general[T]) isDense() bool { return g.stride == g.cols || g.rows == 1 }

func (g general[T]) row(i int) []T { return g.data[i*g.stride:][:g.cols] }

func (g general[T]) view() flow.Rows[T] {
	elements := flow.From(g.data[:g.span()])
	if g.isDense() {
		return elements.Rows(g.cols)
	}
	gap := flow.MapTo[T](flow.Range(g.stride-g.cols), "0.0")
	return elements.Concat(gap).Rows(g.stride).Cols(0, g.cols)
}
