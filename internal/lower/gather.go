package lower

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// The operations that read tables.

var gatherFn = memo(func(t ir.Type) *fuse.Fn {
	var b ir.Builder
	return fuse.NewFn(b.Func(b.Gather(t, 0, b.Param(ir.Word, 0))), 1)
})

// gather returns the elements of a table at some indices.
func gather(g *fuse.Graph, table, at *fuse.Node) *fuse.Node {
	return g.Zip(eachOf(g.Split(table), func(column *fuse.Node) *fuse.Node {
		return g.Map(gatherFn(column.Types[0]), at.Len, at, column)
	})...)
}

var gatherNearestFn = memo(func(t ir.Type) *fuse.Fn {
	var b ir.Builder
	at := b.Op(ir.UMin, b.Param(ir.Word, 0), b.Param(ir.Word, 1))
	return fuse.NewFn(b.Func(b.Gather(t, 0, at)), 1).Unchecked()
})

// gatherNearest is gather for indices that can lie past the table, which is not empty. It raises no fault.
func gatherNearest(g *fuse.Graph, table, at *fuse.Node) *fuse.Node {
	last := word(g, table.Len.Minus(slot.One))
	return g.Zip(eachOf(g.Split(table), func(column *fuse.Node) *fuse.Node {
		return g.Map(gatherNearestFn(column.Types[0]), at.Len, at, last, column)
	})...)
}

// scatter finds the last writer of each element, and gathers what that writes.
func (o *operation) scatter() array {
	g, base, index, values := o.g, o.side(0), o.side(1), o.side(2)
	writes := o.l.agree(graph.SameLength, index.rows, values.rows)
	o.l.check(graph.Indexable, slot.One, base.rows.Max(writes))
	if writes.Is(slot.Zero) {
		return base
	}
	o.l.check(graph.HasPlaces, base.rows, writes)
	at := counts.checked(g, "checkedKey", ir.FaultIndex, index.head(g, writes).parts[0], word(g, base.rows))
	writers := greatestBy(g, base.rows, at, g.Iota(slot.One, writes))
	result := array{make([]*fuse.Node, len(base.parts)), base.rows, slot.One}
	for part, old := range base.only(o.needs).present {
		written := gatherNearest(g, values.parts[part], counts.apply(g, "previous", writers))
		result.parts[part] = g.Map(orElseFn(typeList(old.Types)), base.rows, written, writers, old)
	}
	return result
}
