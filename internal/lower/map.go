package lower

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// fnKey names a function that is made from a user's expression.
type fnKey struct {
	*graph.Function
	// isMasked says that one more operand is a mask, outside which the result is 0 and nothing can fail.
	isMasked bool
}

func paramTypes(f *graph.Function) (types []ir.Type) {
	for _, p := range f.Params {
		types = append(types, p.Type.IR())
	}
	return types
}

func (l *lowering) fn(key fnKey) *fuse.Fn {
	return derive(l, key, func() *fuse.Fn {
		var b ir.Builder
		f, wanted := key.Body, b.Bool(true)
		if key.isMasked {
			wanted = b.Param(ir.Bool, len(key.Params))
		}
		result := b.Call(f, append(b.Params(0, paramTypes(key.Function)), wanted)...)
		zero := []ir.Ref{b.Const(b.Node(result[0]).Type, 0)}
		if f.Has(ir.Loop) {
			return fuse.NewFn(b.Func(b.If(wanted, result, zero)...), len(key.Tables))
		}
		return fuse.NewFn(b.Func(b.Select(wanted, result[0], zero[0])), len(key.Tables))
	})
}

// fixedArg returns an argument that is the same at every point.
func (o *operation) fixedArg(a graph.Arg) *fuse.Node {
	switch a.From {
	case graph.FromNumber:
		return o.scalar(graph.Scalar(a.Type), a.Position)
	case graph.FromWide:
		return checked(o.g, graph.Scalar(a.Type), "wideAs", ir.FaultOverflow, o.side(a.Position).values())
	}
	return o.side(a.Position).values()
}

// tables returns those of the expression. That of the element is given.
func (o *operation) tables(element *fuse.Node) (tables []*fuse.Node) {
	for _, a := range o.Expr.Tables {
		if a.From == graph.FromElement {
			tables = append(tables, element)
		} else {
			tables = append(tables, o.fixedArg(a))
		}
	}
	return tables
}

// rowNumbers returns the index of each row.
func (o *operation) rowNumbers(c chunk) *fuse.Node {
	o.l.check(graph.Indexable, c.first, c.rows())
	return o.g.Iota(c.first, c.rows())
}

// evaluate is Map.
func (o *operation) evaluate(c chunk) array {
	g, x := o.g, c.in[0]
	rows, cols := x.rows, x.cols
	if o.Is(graph.InRows) {
		cols = slot.One
	}
	var args []*fuse.Node
	for _, a := range o.Expr.Params {
		switch a.From {
		case graph.FromElement:
			args = append(args, x.values())
		case graph.FromInStep:
			args = append(args, o.alongside(c.in[a.Position], a, cols))
		case graph.FromRow:
			args = append(args, perRow(g, o.rowNumbers(c), cols))
		case graph.FromCol:
			args = append(args, perColumn(g, indices(g, cols), rows))
		default:
			args = append(args, o.fixedArg(a))
		}
	}
	key := fnKey{Function: o.Expr.Function, isMasked: c.mask != nil}
	if key.isMasked {
		args = append(args, c.mask)
	}

	tables, rowCols := o.tables(x.values()), 0
	if len(tables) > 0 && o.Expr.Tables[0].From == graph.FromElement {
		rowCols = x.cols.Fix()
	}
	return matrixOf(g.MapRows(o.l.fn(key), rows.Times(cols), rowCols, append(args, tables...)...), rows, cols)
}

// alongside returns an input that is read in step with a matrix of the given width.
func (o *operation) alongside(in array, a graph.Arg, cols slot.Int) *fuse.Node {
	if a.IsPerRow {
		return perRow(o.g, in.values(), cols)
	}
	if o.l.agree(graph.SameWidth, cols, in.cols); !cols.Is(in.cols) { // the check fails
		return o.g.Scalar(in.values().Types)
	}
	return in.values()
}
