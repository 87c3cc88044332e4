package flow

import (
	"slices"

	"github.com/millrace-go/millrace/internal/graph"
)

// reductionOfWindows is [Rows.reduction] for one that gives a value for each row, and also returns its input.
// That of Windows takes the flow beneath them, so that its time need not grow with their width.
func (r Rows[T]) reductionOfWindows(kind graph.Reduction, result *graph.Type) (n, in *graph.Node) {
	// A few very wide windows are reduced one by one, which a GPU can do in parts.
	const fewRows, veryWide = 64, 1 << 22
	// Narrow windows roll as shifts, for which a GPU would compile a kernel for each offset within a vector.
	const narrow = 32
	n, in = r.reduction(kind, result), r.reduced()
	if r.transposeOf != nil || in.Rows != graph.Unknown && in.Rows <= fewRows && in.Cols > veryWide {
		return n, in
	}
	if line := beneathWindows(in, mostSteps, narrow); line != nil {
		n.Traits, n.Items = n.Traits|graph.Slides, in.Cols
		return n, line
	}
	return n, in
}

// mostSteps is how many a matrix can lie from the Windows that are found beneath it.
const mostSteps = 16

// asWindows returns a matrix as plain Windows where it can, whose rows are picked without being stored.
func asWindows(n *graph.Node) *graph.Node {
	if line := beneathWindows(n, mostSteps, 1); line != nil {
		return reshape(line, n.Cols, 1)
	}
	return n
}

// beneathWindows returns the flow that a matrix is the Windows of, or nil. It looks through some steps, but through no
// slice that is narrow.
func beneathWindows(n *graph.Node, steps, narrow int) *graph.Node {
	if n.Op == graph.Reshape && n.Is(graph.Slides) {
		return onBackendOf(n, n.In[0])
	}
	if steps == 0 || !mapsElementsAlone(n) && (n.Op != graph.Slice || n.Cols <= narrow) {
		return nil
	}
	line := beneathWindows(n.In[0], steps-1, narrow)
	switch {
	case line == nil:
		return nil
	case n.Op == graph.Slice:
		return beneathSlice(n, line)
	}
	mapped := &graph.Node{Form: n.Form, Rows: line.Rows, Cols: 1, Data: n.Data, Backend: n.Backend}
	return mapped.Of(slices.Concat([]*graph.Node{line}, n.In[1:])...)
}

// onBackendOf returns an input of n, tied to the backend that n names.
func onBackendOf(n, input *graph.Node) *graph.Node {
	if input.Backend == n.Backend {
		return input
	}
	return input.On(n.Backend)
}

// mapsElementsAlone reports whether n is a map that is the same before Windows as after.
func mapsElementsAlone(n *graph.Node) bool {
	return n.Op == graph.Map && !n.Is(graph.InRows) && n.InStep == 1 &&
		!n.Expr.Uses(graph.FromRow) && !n.Expr.Uses(graph.FromCol)
}

// beneathSlice returns the part of a flow whose windows are a slice of its own, or nil.
func beneathSlice(n, line *graph.Node) *graph.Node {
	span := n.Data.(graph.Span)
	windows := span.Count
	if n.Is(graph.InRows) {
		windows = n.Rows
	}
	switch {
	case windows == graph.Unknown || windows == 0:
		return nil
	case windows > graph.MaxLen:
		return slice(line, span.Offset, graph.All).On(n.Backend)
	}
	return slice(line, span.Offset, windows+n.Cols-1).On(n.Backend)
}
