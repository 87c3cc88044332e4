package eml

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/millrace-go/millrace/flow"
)

// ErrNotFinite means that a tree's value is NaN or infinite. The clamps keep every inner
// node finite, so the cause is NaN in the data or in a constant, or a leaf by itself.
var ErrNotFinite = errors.New("the value is not finite")

var lib = flow.MustDefine(`fn eml(a: f32, b: f32) -> f32 { return exp(clamp(a, -50.0, 50.0)) - log(clamp(b, 1e-12, 3.4e38)); }`)

// program is a tree as an expression over a row x.
type program struct {
	text      strings.Builder
	constants flow.Vars
	lets      int
	// narrowest and widest bound the columns that are read.
	widest    int
	narrowest int
}

// add returns the operand for t. Each inner node gets a let, so that depth is no limit.
func (p *program) add(t Tree) string {
	switch t.kind {
	case one:
		return "1.0"
	case constant:
		name := fmt.Sprint("c", len(p.constants))
		p.constants[name] = t.constant
		return name
	case column:
		p.narrowest, p.widest = min(p.narrowest, t.column), max(p.widest, t.column)
		return fmt.Sprintf("x[%d]", t.column)
	}
	a, b := p.add(t.children[0]), p.add(t.children[1])
	p.lets++
	fmt.Fprintf(&p.text, "let n%d = eml(%s, %s); ", p.lets, a, b)
	return fmt.Sprint("n", p.lets)
}

// Flow gives the tree's value for each row of x, lazily. Unlike [Tree.Eval] it lets NaN and
// infinity through. A column that x lacks is [flow.ErrIndex].
func (t Tree) Flow(x flow.Rows[float32]) flow.Flow[float32] {
	if t.Size() > MaxNodes {
		return flow.Fail[float32](errTooLarge)
	}
	p := program{constants: flow.Vars{}, widest: -1}
	root := p.add(t)
	if _, cols := x.Dims(); p.narrowest < 0 || cols >= 0 && p.widest >= cols {
		return flow.Fail[float32](fmt.Errorf("%w: the tree reads the columns %d to %d, and the data has %d", flow.ErrIndex, p.narrowest, p.widest, cols))
	}
	return x.MapRows(p.text.String()+root, p.constants, lib)
}

// Eval computes the tree's value for each row of x. One that is not finite is [ErrNotFinite].
func (t Tree) Eval(ctx context.Context, x flow.Rows[float32]) ([]float32, error) {
	var values []float32
	var bad int
	f := t.Flow(x)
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
// +Inf, and the rest go on. With no rows it is [flow.ErrEmpty].
func MSE(ctx context.Context, trees []Tree, x flow.Rows[float32], y flow.Flow[float32]) ([]float64, error) {
	means, outs := make([]float32, len(trees)), make([]flow.Output, len(trees))
	for k, t := range trees {
		loss := t.Flow(x).Map("(x - y) * (x - y)", flow.Vars{"y": y}).Mean()
		if err := loss.Err(); err != nil {
			return nil, fmt.Errorf("eml: tree %d: %w", k, err)
		}
		outs[k] = loss.To(&means[k])
	}
	if err := flow.Run(ctx, outs...); err != nil {
		return nil, err
	}
	scores := make([]float64, len(trees))
	for k, mean := range means {
		if scores[k] = float64(mean); math.IsNaN(scores[k]) {
			scores[k] = math.Inf(1)
		}
	}
	return scores, nil
}
