package lower

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// An aggregate into groups gives a row of groups for each column of its input.

// checkedKeys raises a fault for a key that is no group, and gives masked rows a key that no sink counts.
func (o *operation) checkedKeys(c columns, keys array) *fuse.Node {
	groups := constant(o.g, o.Items)
	if c.mask != nil {
		return checked(o.g, graph.U32, "checkedKeyIf", ir.FaultIndex, keys.values(), groups, c.mask)
	}
	return checked(o.g, graph.U32, "checkedKey", ir.FaultIndex, keys.values(), groups)
}

func tallyCounts(g *fuse.Graph, d fuse.Domain, groups int, keys *fuse.Node) *fuse.Node {
	return g.Tally(reducerOf(reduction{t: graph.U32, name: "count"}), d, groups, false, keys)
}

var adding = memo(func(t graph.Scalar) *fuse.Reducer {
	add := fnOf(routine{t: t, name: "add"})
	return &fuse.Reducer{Identity: []uint64{0}, Step: add, Merge: add, Commutes: true}
})

func (l *lowering) runningCount(counts *fuse.Node) *fuse.Node {
	return scanner{l: l}.level(0, adding(graph.U32), flowOf(counts), counts.Len, fuse.Running{Words: 1})
}

// countingKeys counts the keys of each column. Counts only grow, so one that overflows on the way does at the end.
func (o *operation) countingKeys(keys func(c columns) *fuse.Node) aggregate {
	return aggregate{
		update: func(c columns) *fuse.Node { return tallyCounts(o.g, c.domain(), o.Items, keys(c)) },
		merge: func(earlier, later *fuse.Node) *fuse.Node {
			return checked(o.g, graph.U32, "checkedAdd", ir.FaultOverflow, earlier, later)
		},
	}
}

// summingBy adds up the rows of the first input that share a key in the second.
func (o *operation) summingBy(t graph.Scalar) aggregate {
	g := o.g
	tally := func(c columns) *fuse.Node {
		keys := perColumn(g, o.checkedKeys(c, c.in[1]), c.in[0].cols)
		return g.Tally(reducerOf(reduction{t: t, name: "sum"}), c.domain(), o.Items, t == graph.I32, keys, c.values(g))
	}
	switch {
	case t != graph.F32:
		update := func(c columns) *fuse.Node { return apply(g, t, "totalOfWide", tally(c)) }
		a := aggregate{update: update, merge: o.mergeBy(t, "totalMerge")}
		return o.finishedBy(a, t, "totalAs", always(ir.FaultOverflow))
	case o.isRoot: // a tower of large tables would take too much memory
		update := func(c columns) *fuse.Node { return apply(g, t, "compensated", tally(c)) }
		a := aggregate{update: update, merge: o.mergeBy(t, "compensatedMerge")}
		return o.finishedBy(a, t, "compensatedSum", always(0))
	}
	return aggregate{update: tally, merge: o.mergeBy(t, "sumMerge")}
}

// combiningBy reduces the first input by the op, within the groups that the second names.
// It sorts by key, scans each run of a key, and reads the end of each run.
func (o *operation) combiningBy(t graph.Scalar) aggregate {
	g, f := o.g, o.Expr.Function
	maybe := opKey{Function: f, isMaybe: true}
	update := func(c columns) *fuse.Node {
		keys, domain := o.checkedKeys(c, c.in[1]), fuse.Line(c.rows())
		counts := tallyCounts(g, domain, o.Items, keys)
		if keys.IsEmpty() {
			return g.Repeat(g.Scalar(o.l.opReducer(maybe).State()), slot.Const(o.Items))
		}
		order := g.Order(domain, keys)
		sorted := flowOf(gather(g, c.in[0].values(), order), gather(g, keys, order))
		running := o.runningOp(opKey{Function: f, isKeyed: true}, sorted, nil)
		last := apply(g, graph.U32, "lastBefore", o.l.runningCount(counts))
		var state []*fuse.Node
		for word := range running.Types {
			state = append(state, gather(g, project(g, running, word), last))
		}
		return zip(g, append(state, counts)...)
	}
	finish := func(state *fuse.Node, _ count) []*fuse.Node {
		var words []*fuse.Node
		for word := range state.Types {
			words = append(words, project(g, state, word))
		}
		values, has := o.asElements(zip(g, words[:len(words)-1]...)), words[len(words)-1]
		return []*fuse.Node{apply(g, t, "orElse", values, has, o.scalar(t, len(o.Numbers)-1))}
	}
	return aggregate{update: update, merge: o.mergeByOp(maybe), finish: finish, maxRows: sortedRows}
}
