package flow

import (
	"fmt"

	"github.com/millrace-go/millrace/internal/graph"
)

// Zip is a view of flows or slices of one length as records: each gives one field of the struct S, or one
// element of the array S, in order. A field that no result needs is never read.
func Zip[S any](fields ...any) Flow[S] {
	t := typeOf[S]()
	switch {
	case t.Err != nil:
		return Fail[S](t.Err)
	case !t.IsRecord():
		return Fail[S](fmt.Errorf("the elements of a Zip are structs or arrays, not %s", t.Name))
	case len(fields) != len(t.Members):
		return Fail[S](shapeError("%s has %d fields, and Zip is given %d", t.Name, len(t.Members), len(fields)))
	}
	rows, in := graph.Unknown, make([]*graph.Node, len(fields))
	for k, m := range t.Members {
		g, err := describe(fields[k])
		switch {
		case err == nil && g.shape != lazyFlow, fields[k] == nil:
			err = fmt.Errorf("a %T is no Flow and no slice", fields[k])
		case err != nil:
		case g.node.Op == graph.Failed:
			return Flow[S]{g.node}
		case g.node.Type != m.Type:
			err = fmt.Errorf("it is given %s, and needs %s; convert with As or MapTo", g.node.Type.Name, m.Type.Name)
		default:
			err = graph.SameLength(rows, g.node.Rows)
		}
		if err != nil {
			return Fail[S](fmt.Errorf("for %s%s in a Zip: %w", t.Name, m.Name, err))
		}
		rows, in[k] = max(rows, g.node.Rows), g.node
	}
	return Flow[S]{zip(t, rows, 1, in)}
}

// zip returns the node whose elements have the parts of all inputs.
func zip(t *graph.Type, rows, cols int, in []*graph.Node) *graph.Node {
	form := graph.Form{Op: graph.Zip, Type: t, InStep: int32(len(in))}
	return (&graph.Node{Form: form, Rows: rows, Cols: cols}).Of(in...)
}
