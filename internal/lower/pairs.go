package lower

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

func (o *operation) pairs(c chunk) array {
	g, lib := o.g, libraryOf(o.Type.Scalar())
	a, b := c.in[0], o.other()
	domain := fuse.Domain{Rows: a.rows, Cols: b.rows}
	cells, depth := a.rows.Times(b.rows), o.l.agree(graph.SameDepth, a.cols, b.cols)
	o.l.check(graph.Fits, a.rows, b.rows)
	if depth.Is(slot.Zero) || cells.Is(slot.Zero) || cells.Exceeds(graph.MaxLen) {
		return matrixOf(g, g.Repeat(g.Scalar(o.Type.WGSL.Parts()), cells), a.rows, b.rows)
	}

	var operands []*fuse.Node
	var walks []fuse.Walk
	add := func(n *fuse.Node, w fuse.Walk) { operands, walks = append(operands, n), append(walks, w) }
	for _, arg := range o.Expr.Params {
		switch arg.From {
		case graph.FromElement:
			add(o.part(a, arg), fuse.Walk{Row: a.cols, Depth: slot.One})
		case graph.FromOther:
			add(o.part(b, arg), fuse.Walk{Col: b.cols, Depth: slot.One})
		case graph.FromInStep:
			add(o.part(c.in[arg.Position], arg), fuse.Walk{Row: slot.One})
		case graph.FromRow:
			add(o.rowNumbers(c), fuse.Walk{Row: slot.One})
		case graph.FromCol:
			add(indices(g, b.rows), fuse.Walk{Col: slot.One})
		case graph.FromDepth:
			add(indices(g, depth), fuse.Walk{Depth: slot.One})
		default:
			add(o.fixedArg(arg), fuse.Walk{})
		}
	}
	if lines, ok := o.asLines(lib, domain, depth); ok {
		sums := o.sumsOfLines(lib, lines, walks, append(operands, o.tables(a)...))
		return matrixOf(g, convert(g, sums, lib.t, o.Type.Scalar()), a.rows, b.rows)
	}
	fullCells := cells
	if o.rounds() {
		domain.Whole = fuse.Extent{Rows: o.fullRows(a.rows), Cols: b.rows}
		fullCells = domain.Whole.Rows.Times(b.rows)
	}
	leaf := o.depthLeaf(fullCells, depth)
	needsPieces := !lib.t.IsFloat() && !o.sumsFitAWord(lib.t)
	sums := g.Pairs(o.term(lib, needsPieces), domain, depth, leaf, walks, append(operands, o.tables(a)...)...)

	total, isPartial := "sum", needsPieces || !lib.t.IsFloat() && leaf.Less(depth)
	if isPartial {
		if !needsPieces {
			sums = lib.apply(g, "pieces", sums)
		}
		sums, total = lib.apply(g, "partialOfPieces", sums), "partials"
	}
	if leaf.Less(depth) {
		parts := depth.CeilOver(leaf)
		byCell := fuse.Domain{Rows: cells, Cols: parts, Whole: fuse.Extent{Rows: fullCells, Cols: parts}}
		sums = g.Fold(lib.reducer(total), byCell, elements(g.Transpose(sums, parts, cells)))
	}
	if isPartial {
		sums = lib.checked(g, "partialAs", ir.FaultOverflow, sums)
	}
	return matrixOf(g, convert(g, sums, lib.t, o.Type.Scalar()), a.rows, b.rows)
}

// depthLeaf cuts long sums short where there are too few of them to keep a device busy.
func (o *operation) depthLeaf(cells, depth slot.Int) slot.Int {
	const longSum, fewCells, shortLeaf = 2048, 1 << 16, 1024
	switch {
	case !depth.Exceeds(longSum):
	case !o.l.limits.FewThreads:
		return leafForGPU(cells, depth)
	case !cells.Exceeds(fewCells - 1):
		return slot.Const(shortLeaf)
	}
	return slot.Const(fuse.MaxDepthLeaf)
}

// leafForGPU makes about as many sums as a large one holds in its registers.
func leafForGPU(cells, depth slot.Int) slot.Int {
	const busySums, shortestLeaf = 1 << 21, 512
	leaf := slot.Const(shortestLeaf)
	for leaf.Less(slot.Const(fuse.MaxDepthLeaf)) && cells.Times(depth.CeilOver(leaf)).Exceeds(busySums) {
		leaf = leaf.Scaled(2)
	}
	return leaf
}

type termKey struct {
	*graph.Function
	inPieces bool
}

// term returns the expression. Pieces of an integer have sums that cannot wrap.
func (o *operation) term(lib library, inPieces bool) *fuse.Fn {
	f := o.Expr.Function
	return derive(o.l, termKey{f, inPieces}, func() *fuse.Fn {
		var b ir.Builder
		term := b.Call(f.Body, append(b.Params(0, paramTypes(f)), b.Bool(true))...)
		if inPieces {
			term = lib.inline(&b, "pieces", term...)
		}
		return fuse.NewFn(b.Func(term...), len(f.Tables))
	})
}
