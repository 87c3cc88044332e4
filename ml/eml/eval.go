package eml

import (
	"context"
	_ "embed" // for node.wgsl
	"errors"
	"fmt"
	"math"

	"github.com/millrace-go/millrace/flow"
)

// ErrNotFinite means that a tree's value is NaN or infinite. The clamps keep every inner
// node finite, so the cause is NaN in the data or in a constant, or a leaf by itself.
var ErrNotFinite = errors.New("the value is not finite")

//go:embed node.wgsl
var nodeSource string

var nodes = flow.MustDefine("alias V = f32;" + nodeSource)

// isInterpreted reports whether some trees are run as data. Much data repays a kernel for each. The bound grows
// as the square of their number, since more trees both compile for longer and share the terms of the columns.
// A stream, and whatever has no known size, cannot be cut into blocks.
func isInterpreted(trees int, x flow.Rows[float32]) bool {
	const valuesForOneTree = 1 << 19
	rows, cols := x.Dims()
	hasBlocks := x.Err() == nil && rows > 0 && cols > 0 && cols <= blockValues
	return hasBlocks && float64(rows)*float64(cols) <= valuesForOneTree*float64(trees)*float64(trees)
}

// check returns what keeps t from running on x.
func (t Tree) check(x flow.Rows[float32]) error {
	if t.Size() > MaxNodes {
		return errTooLarge
	}
	lowest, highest := t.columnRange()
	if _, cols := x.Dims(); lowest < 0 || cols >= 0 && highest >= cols {
		return fmt.Errorf("%w: the tree reads the columns %d to %d, and the data has %d",
			flow.ErrIndex, lowest, highest, cols)
	}
	return nil
}

// Flow gives the tree's value for each row of x, lazily. Unlike [Tree.Eval] it lets NaN and
// infinity through. A column that x lacks is [flow.ErrIndex]. The tree is compiled only if x
// has more than 2^19 elements, or a size that is not known.
func (t Tree) Flow(x flow.Rows[float32]) flow.Flow[float32] {
	if err := t.check(x); err != nil {
		return flow.Fail[float32](err)
	}
	if isInterpreted(1, x) {
		return t.interpreted(x)
	}
	return t.compiled(x)
}

// Eval computes the tree's value for each row of x. One that is not finite is [ErrNotFinite].
func (t Tree) Eval(ctx context.Context, x flow.Rows[float32]) ([]float32, error) {
	values, err := finiteValues(ctx, t.Flow(x))
	if errors.Is(err, flow.ErrMemory) && isInterpreted(1, x) {
		return finiteValues(ctx, t.compiled(x))
	}
	return values, err
}

func finiteValues(ctx context.Context, f flow.Flow[float32]) ([]float32, error) {
	var values []float32
	var bad int
	if err := flow.Run(ctx, f.To(&values), f.Find("isNan(x) || isInf(x)").To(&bad)); err != nil {
		return nil, err
	}
	if bad >= 0 {
		return nil, fmt.Errorf("eml: %w: it is %v in row %d", ErrNotFinite, values[bad], bad)
	}
	return values, nil
}

// MSE gives the mean squared error of each tree against y, which has an element for each
// row of x. The trees share passes over the data. One whose error is not a finite float32 scores
// +Inf, and the rest go on. With no rows it is [flow.ErrEmpty]. The trees are compiled only if x
// has more elements than 2^19 times the square of their number, or if the size of x or y is not known.
func MSE(ctx context.Context, trees []Tree, x flow.Rows[float32], y flow.Flow[float32]) ([]float64, error) {
	for k, t := range trees {
		if err := t.check(x); err != nil {
			return nil, fmt.Errorf("eml: tree %d: %w", k, err)
		}
	}
	scores, err := meanSquares(ctx, trees, x, y)
	for k := range scores {
		if math.IsNaN(scores[k]) {
			scores[k] = math.Inf(1)
		}
	}
	return scores, err
}

func meanSquares(ctx context.Context, trees []Tree, x flow.Rows[float32], y flow.Flow[float32]) ([]float64, error) {
	if rows, _ := x.Dims(); isInterpreted(len(trees), x) && y.Len() == rows {
		// The interpreter needs a whole block at once. Compiled trees run in windows of any size.
		if scores, err := interpretedMSE(ctx, trees, x, y); !errors.Is(err, flow.ErrMemory) {
			return scores, err
		}
	}
	return compiledMSE(ctx, trees, x, y)
}
