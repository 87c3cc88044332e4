package lower

import (
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
)

// Where one side of a Pairs has a single row, the time is that of reading the other side. It is then an
// ordinary fold of a matrix of terms.

// lines is such a Pairs.
type lines struct {
	many, depth slot.Int
	isTall      bool // the many are its rows
}

func (o *operation) asLines(lib library, pairs fuse.Domain, depth slot.Int) (l lines, ok bool) {
	switch {
	case !lib.t.IsFloat():
	case pairs.Cols.Is(slot.One):
		return lines{many: pairs.Rows, depth: depth, isTall: true}, true
	case o.carry == nil && pairs.Rows.Is(slot.One): // a short chunk must round as a long one
		return lines{many: pairs.Cols, depth: depth}, true
	}
	return l, false
}

// sumsOfLines takes the operands, one for each walk, and then the tables.
func (o *operation) sumsOfLines(lib library, l lines, walks []fuse.Walk, in []*fuse.Node) *fuse.Node {
	g, domain := o.g, fuse.Domain{Rows: l.many, Cols: l.depth}
	if o.carry != nil {
		domain.Whole = fuse.Extent{Rows: o.fullRows(l.many), Cols: l.depth}
	}
	operands := slices.Clone(in)
	for k, w := range walks {
		at := fuse.Strides{Row: w.Col, Col: w.Depth}
		if l.isTall {
			at.Row = w.Row
		}
		if w != (fuse.Walk{}) {
			operands[k] = g.View(in[k], l.many, l.depth, at)
		}
	}
	terms := g.Map(o.term(lib, false), l.many.Times(l.depth), operands...)
	return g.Fold(lib.reducer("sum"), domain, elements(terms))
}
