package lower

import (
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Where one side of a Pairs has a single row, or very few, the time is that of reading the other side. Each of
// the few rows is then an ordinary fold of a matrix of terms, and those folds share a pass.

// lines is such a Pairs.
type lines struct {
	few         int
	many, depth slot.Int
	isTall      bool // the many are its rows
}

func (o *operation) asLines(lib library, pairs fuse.Domain, depth slot.Int) (l lines, ok bool) {
	// With more rows, with shorter or fewer lines, or on a GPU, it pays to keep the loads in registers, as pairs do.
	const mostRows, depthPerRow, fewestLines = 4, 16, 32
	suits := func(few, many slot.Int) bool {
		if few.Is(slot.One) {
			return true
		}
		isFew := o.l.limits.Shared && o.isPlainProduct() && !few.Exceeds(mostRows)
		return isFew && !depth.Less(few.Scaled(depthPerRow)) && many.Exceeds(fewestLines-1)
	}
	switch {
	case !lib.t.IsFloat():
	case suits(pairs.Cols, o.fullRows(pairs.Rows)):
		return lines{few: pairs.Cols.Fix(), many: pairs.Rows, depth: depth, isTall: true}, true
	case o.carry == nil && suits(pairs.Rows, pairs.Cols): // a short chunk must round as a long one
		return lines{few: pairs.Rows.Fix(), many: pairs.Cols, depth: depth}, true
	}
	return l, false
}

// isPlainProduct reports whether the term multiplies two of its operands and does nothing else.
func (o *operation) isPlainProduct() bool {
	f := o.Expr.Body
	term := &f.Nodes[f.Results[0]]
	return term.Op == ir.FMul && f.Nodes[term.Args[0]].Op == ir.Param && f.Nodes[term.Args[1]].Op == ir.Param
}

// sumsOfLines takes the operands, one for each walk, and then the tables.
func (o *operation) sumsOfLines(lib library, l lines, walks []fuse.Walk, in []*fuse.Node) *fuse.Node {
	g, domain := o.g, fuse.Domain{Rows: l.many, Cols: l.depth}
	if o.carry != nil {
		domain.Whole = fuse.Extent{Rows: o.fullRows(l.many), Cols: l.depth}
	}
	sums := make([]*fuse.Node, l.few)
	for line := range sums {
		operands := slices.Clone(in)
		for k, w := range walks {
			at := fuse.Strides{Offset: w.Row.Scaled(line), Row: w.Col, Col: w.Depth}
			if l.isTall {
				at.Offset, at.Row = w.Col.Scaled(line), w.Row
			}
			if w != (fuse.Walk{}) {
				operands[k] = g.View(in[k], l.many, l.depth, at)
			}
		}
		terms := g.Map(o.term(lib, false), l.many.Times(l.depth), operands...)
		sums[line] = g.Fold(lib.reducer("sum"), domain, elements(terms))
	}
	if l.isTall {
		return g.Transpose(g.Concat(sums...), slot.Const(l.few), l.many)
	}
	return g.Concat(sums...)
}
