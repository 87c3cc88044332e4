package lower

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
)

// byLabel adapts an aggregate into groups to labels: its tables grow, and its results are in the order of the keys.
func (o *operation) byLabel(inner aggregate) aggregate {
	g, a := o.g, inner
	a.merge = func(earlier, later *fuse.Node) *fuse.Node {
		if earlier.Len.Is(later.Len) {
			return inner.merge(earlier, later)
		}
		common := g.Slice(later, slot.Zero, earlier.Len)
		added := g.Slice(later, earlier.Len, later.Len.Minus(earlier.Len))
		return g.Concat(inner.merge(earlier, common), added)
	}
	a.finish = func(state *fuse.Node, n count) *fuse.Node {
		groups := o.l.slot(o.census.distinct.rows)
		switch {
		case state.IsEmpty():
		case groups.Is(slot.Zero) || !o.label().isChunked:
			state = g.Slice(state, slot.Zero, groups)
		default:
			state = gatherNearest(g, state, g.Slice(o.l.columnsOf(o.census.byRank)[0], slot.Zero, groups))
		}
		return inner.finished(state, n)
	}
	return a
}

// label returns the Label of a Reduce by one.
func (o *operation) label() *step { return &o.l.stage.steps[o.In[len(o.In)-1]] }

func (o *operation) distinctKeys() aggregate {
	return stateless(func(count) *fuse.Node { return ascending.values(o.g, o.Type, o.l.columnsOf(o.census.distinct)) })
}

// averagingBy shares its sums and counts with any other aggregate that has them.
func (o *operation) averagingBy(lib library) aggregate {
	g, finish := o.g, "mean"
	each := []aggregate{o.tallying(libraryOf(lib.t), "totalOf", "totalMerge")}
	fault := noCheck
	if lib.t.IsFloat() {
		each, finish, fault = []aggregate{o.summingBy(lib.t, lib.t)}, "meanOfSum", nothing
	}
	if mayOverflow := lib.t.IsFloat() && (lib.t == graph.F32 || o.input().Scalar() == graph.F64); mayOverflow {
		scaled := each[0]
		scaled.update = func(c columns) *fuse.Node {
			return each[0].update(c.with(flowOf(lib.apply(g, "lowered", c.values(g)))))
		}
		each, finish = append(each, scaled), "meanOfSums"
	}
	each = append(each, o.countingKeys(func(c columns) *fuse.Node { return c.in[1].parts[0] }))

	none := o.noRows(slot.One)
	a := o.sideBySide(none.with(matrixOf(g, fuse.Empty(lib.t.WGSL().Parts()), slot.Zero, slot.One)), each...)
	sums := a.finish
	a.finish = func(state *fuse.Node, n count) *fuse.Node { return lib.checked(g, finish, fault, sums(state, n)) }
	return a
}
