package flow

import (
	"fmt"

	"github.com/millrace-go/millrace/internal/graph"
)

// Which steps take which elements.

// needing returns n, or the error that a step cannot take its elements. Each field must pass a test.
func needing(step, what string, test func(graph.Scalar) bool, n *graph.Node) *graph.Node {
	if n.Op == graph.Failed {
		return n
	}
	for _, f := range n.Type.Fields {
		switch {
		case test(f.Scalar):
		case n.Type.IsRecord():
			return graph.Fail(fmt.Errorf("%s needs %s, and %s%s is %v", step, what, n.Type.Name, f.Path, f.Scalar))
		default:
			return graph.Fail(fmt.Errorf("%s needs %s, not %v; convert the elements with MapTo", step, what, f.Scalar))
		}
	}
	return n
}

func isNumber(s graph.Scalar) bool { return s != graph.Bool }

// suited returns n, or the error that a reduction cannot take its elements.
func suited(r graph.Reduction, n *graph.Node) *graph.Node {
	switch {
	case n.Op == graph.Failed || !n.Type.IsRecord() && n.Type.Scalar() != graph.Bool:
		return n
	case r == graph.Sum || r == graph.Product || r == graph.SumBy:
		return needing(r.String(), "numbers", isNumber, n)
	case r.NeedsScalars():
		return scalars(r.String(), n)
	}
	return n
}

// scalars returns n, or the error that a step cannot take records.
func scalars(step string, n *graph.Node) *graph.Node {
	if n.Op != graph.Failed && n.Type.IsRecord() {
		err := fmt.Errorf("%s needs scalars, and %s is a record; pick a field with MapTo", step, n.Type.Name)
		return graph.Fail(err)
	}
	return n
}
