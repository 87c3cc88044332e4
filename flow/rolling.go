package flow

import (
	"slices"

	"github.com/millrace-go/millrace/internal/graph"
)

// reductionOfWindows is [Rows.reduction] for one that gives a value for each row, and also returns its input.
// That of Windows takes the flow beneath them, so that its time need not grow with their width.
func (r Rows[T]) reductionOfWindows(kind graph.Reduction, result *graph.Type) (n, in *graph.Node) {
	// A few very wide windows are reduced one by one, which a GPU can do in parts.
	const fewRows, veryWide, mostMaps = 64, 1 << 22, 16
	n, in = r.reduction(kind, result), r.reduced()
	if r.transposeOf != nil || in.Rows != graph.Unknown && in.Rows <= fewRows && in.Cols > veryWide {
		return n, in
	}
	if line := beneathWindows(in, mostMaps); line != nil {
		n.Traits, n.Items = n.Traits|graph.Slides, in.Cols
		return n, line
	}
	return n, in
}

// beneathWindows returns the flow that a matrix is the Windows of, or nil. It looks through some maps of the
// element alone, which are the same before Windows as after.
func beneathWindows(n *graph.Node, maps int) *graph.Node {
	switch {
	case n.Op == graph.Reshape && n.Is(graph.Slides):
		return n.In[0]
	case maps == 0 || n.Op != graph.Map || n.Is(graph.InRows) || n.InStep > 1:
		return nil
	case n.Expr.Uses(graph.FromRow) || n.Expr.Uses(graph.FromCol):
		return nil
	}
	line := beneathWindows(n.In[0], maps-1)
	if line == nil {
		return nil
	}
	mapped := &graph.Node{Form: n.Form, Rows: line.Rows, Cols: 1, Data: n.Data, Backend: n.Backend}
	return mapped.Of(slices.Concat([]*graph.Node{line}, n.In[1:])...)
}
