package eml

import (
	"context"
	"fmt"
	"strings"

	"github.com/millrace-go/millrace/flow"
)

// expression is a tree as WGSL, over a row x.
type expression struct {
	text      strings.Builder
	constants flow.Vars
	lets      int
}

// add returns the operand for t. Each inner node gets a let, so that depth is no limit.
func (e *expression) add(t Tree) string {
	switch t.kind {
	case one:
		return "1.0"
	case constant:
		name := fmt.Sprint("c", len(e.constants))
		e.constants[name] = t.constant
		return name
	case column:
		return fmt.Sprintf("x[%d]", t.column)
	}
	a, b := e.add(t.children[0]), e.add(t.children[1])
	e.lets++
	fmt.Fprintf(&e.text, "let n%d = eml(%s, %s); ", e.lets, a, b)
	return fmt.Sprint("n", e.lets)
}

// compiled is [Tree.Flow] with a kernel for the shape of t. Its constants are arguments.
func (t Tree) compiled(x flow.Rows[float32]) flow.Flow[float32] {
	e := expression{constants: flow.Vars{}}
	value := e.add(t)
	return x.MapRows(e.text.String()+value, e.constants, nodes)
}

// compiledMSE is [MSE] for any data, but leaves NaN as it is.
func compiledMSE(ctx context.Context, trees []Tree, x flow.Rows[float32], y flow.Flow[float32]) ([]float64, error) {
	means, outs := make([]float32, len(trees)), make([]flow.Output, len(trees))
	for k, t := range trees {
		loss := t.compiled(x).Map("squared(x - y)", flow.Vars{"y": y}, nodes).Mean()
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
		scores[k] = float64(mean)
	}
	return scores, nil
}
