package lower

import (
	"math"
	"math/bits"
	"sync"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// An aggregate into groups gives a row of groups for each column of its input.

// groups returns how many a table has.
func (o *operation) groups() int {
	if o.isByLabel() {
		return roomFor(o.l.slot(o.census.distinct.rows))
	}
	return o.Items
}

// roomFor returns the size of a table for n groups. It is a little larger, so that one plan serves many.
func roomFor(n slot.Int) int {
	const leastStep, stepsInOctave = 8, 8
	roundUp := func(n, _, _ int) int {
		step := max(floorPow2(n)/stepsInOctave, leastStep)
		return (min(max(n, 1), math.MaxInt-step) + step - 1) / step * step
	}
	return slot.Apply(roundUp, n, slot.Zero, slot.Zero).Fix()
}

func floorPow2(n int) int { return 1 << (bits.Len(uint(max(n, 1))) - 1) }

// greatestBy returns the greatest of the words with each key below groups, or 0.
func greatestBy(g *fuse.Graph, groups slot.Int, keys, words *fuse.Node) *fuse.Node {
	return g.Slice(g.Greatest(libraryOf(graph.U32).reducer("max"), roomFor(groups), keys, words), slot.Zero, groups)
}

// checkedKeys raises a fault for a key that is no group, and gives masked rows a key that no sink counts.
func (o *operation) checkedKeys(c columns, keys array) *fuse.Node {
	if o.isByLabel() { // labels are such keys already
		return keys.parts[0]
	}
	groups := constant(o.g, o.Items)
	if c.mask != nil {
		return counts.checked(o.g, "checkedKeyIf", ir.FaultIndex, keys.parts[0], groups, c.mask)
	}
	return counts.checked(o.g, "checkedKey", ir.FaultIndex, keys.parts[0], groups)
}

func tallyCounts(g *fuse.Graph, d fuse.Domain, groups int, keys *fuse.Node) *fuse.Node {
	return g.Tally(counts.reducer("count"), d, groups, false, keys)
}

var adding = sync.OnceValue(func() *fuse.Reducer {
	add := fnOf(routine{library: counts, name: "add"})
	return &fuse.Reducer{Identity: []uint64{0}, Step: add, Merge: add, Commutes: true}
})

func (l *lowering) runningCount(tallies *fuse.Node) *fuse.Node {
	return scanner{l: l}.level(0, adding(), flowOf(tallies), tallies.Len, fuse.Running{Values: 1})
}

// countingKeys counts the keys of each column. Counts only grow, so one that overflows on the way does at the end.
func (o *operation) countingKeys(keys func(c columns) *fuse.Node) aggregate {
	tally := func(c columns) *fuse.Node { return tallyCounts(o.g, c.domain(), o.groups(), keys(c)) }
	if o.isByLabel() {
		update := func(c columns) *fuse.Node { return counts.apply(o.g, "longCount", tally(c)) }
		return aggregate{update: update, merge: o.mergeBy(counts, "longCountMerge")}
	}
	return aggregate{
		update: tally,
		merge: func(earlier, later *fuse.Node) *fuse.Node {
			return counts.checked(o.g, "checkedAdd", ir.FaultOverflow, earlier, later)
		},
	}
}

// tally adds up the first input by the keys in the second, which for integers gives the library's Partial.
func (o *operation) tally(t graph.Scalar, c columns) *fuse.Node {
	g := o.g
	keys := perColumn(g, o.checkedKeys(c, c.in[1]), c.in[0].cols)
	if t.IsFloat() && o.sumsBySorting(c) {
		return o.sumBySorting(libraryOf(t), keys, c.values(g))
	}
	return g.Tally(libraryOf(t).reducer("sum"), c.domain(), o.groups(), t.IsSigned(), keys, c.values(g))
}

// tallying is the aggregate whose state a function of the library makes of such sums.
func (o *operation) tallying(lib library, state, merge string) aggregate {
	update := func(c columns) *fuse.Node { return lib.apply(o.g, state, o.tally(lib.t, c)) }
	return aggregate{update: update, merge: o.mergeBy(lib, merge)}
}

// summingBy adds up the rows of the first input that share a key in the second.
func (o *operation) summingBy(from, to graph.Scalar) aggregate {
	lib := libraryOf(from)
	a := aggregate{update: func(c columns) *fuse.Node { return o.tally(lib.t, c) }, merge: o.mergeBy(lib, "sumMerge")}
	switch {
	case !from.IsFloat():
		a = o.finishedBy(o.tallying(lib, "totalOf", "totalMerge"), lib, "totalAs", raises(ir.FaultOverflow))
	case o.isRoot || o.isPartial(): // a tower of large tables would take too much memory
		a = o.tallying(lib, "compensated", "compensatedMerge")
		a = o.finishedBy(a, lib, "compensatedSum", raises(nothing))
	}
	return o.converted(a, lib.t, to)
}

var orElseFn = memo(func(types typeList) *fuse.Fn {
	var b ir.Builder
	values, otherwise := b.Params(0, []ir.Type(types)), b.Params(len(types)+1, []ir.Type(types))
	for k, value := range values {
		values[k] = b.Select(asBool(&b, b.Param(ir.Word, len(types))), value, otherwise[k])
	}
	return fuse.NewFn(b.Func(values...), 0)
})

// combiningBy reduces the first input by the op, within the groups that the second names.
func (o *operation) combiningBy() aggregate {
	g, f := o.g, o.Expr.Function
	maybe := opKey{Function: f, isMaybe: true}
	combine, maxRows := o.combineRoute()
	update := func(c columns) *fuse.Node {
		keys := o.checkedKeys(c, c.in[1])
		if keys.IsEmpty() {
			return g.Repeat(g.Scalar(o.l.opReducer(maybe).State()), slot.Const(o.groups()))
		}
		return combine(keys, o.operands(c.in[0]).values(g))
	}
	finish := func(state *fuse.Node, _ count) *fuse.Node {
		last, types := len(state.Types)-1, f.Result.Parts()
		values, has := o.asElements(g.Project(state, 0, last)), g.Project(state, last, 1)
		if o.isByLabel() { // no group is empty
			return values
		}
		whenEmpty := o.numbers(types, len(o.Numbers)-ir.Words(types))
		return g.Map(orElseFn(typeList(types)), state.Len, values, has, whenEmpty)
	}
	maxRows = max(maxRows, min(o.groups(), defaultMaxRows))
	return aggregate{update: update, merge: o.mergeByOp(maybe), finish: finish, maxRows: maxRows}
}
