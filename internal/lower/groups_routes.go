package lower

import (
	"math/bits"
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// A combiner returns, for each group, the value of its elements and whether there are any.
type combiner func(keys, elements *fuse.Node) *fuse.Node

// combineRoute returns the quickest way to apply the op within groups, and the most elements that this takes.
func (o *operation) combineRoute() (combine combiner, maxRows int) {
	f := o.Expr.Function
	if end, isEnd := endReducer(f); isEnd {
		return o.combineByPlace(end), o.l.tableRows()
	}
	if o.l.limits.Combines || o.l.bareReducer(o.opKey()).IsAtomic() {
		return o.combineInTables, defaultMaxRows
	}
	if rank, isExtreme := extremeRank(f); isExtreme {
		return o.combineByRank(rank), defaultMaxRows
	}
	return o.combineBySorting, sortedRows
}

// extremeRank recognises the minimum or the maximum of one number. It returns keys by which the greatest wins.
func extremeRank(f *graph.Function) (rank direction, isExtreme bool) {
	m, isKnown := monoidOf(f)
	switch {
	case isKnown && slices.Equal(m.names, []string{"min"}):
		return direction{"leastLast", "ofDescending"}, true
	case isKnown && slices.Equal(m.names, []string{"max"}):
		return lossless, true
	}
	return rank, false
}

// endReducer recognises the ops `a` and `b`. It returns the reducer that finds the index of the winner.
func endReducer(f *graph.Function) (end *fuse.Reducer, isEnd bool) {
	isAllOf := func(operand graph.Origin) bool {
		for part, r := range f.Body.Results {
			n := &f.Body.Nodes[r]
			if n.Op != ir.Param || int(n.Imm) >= len(f.Params) {
				return false
			}
			if a := f.Params[n.Imm]; a.From != operand || a.Part != part {
				return false
			}
		}
		return true
	}
	if isAllOf(graph.FromLeft) {
		return libraryOf(graph.U32).reducer("min"), true
	}
	return libraryOf(graph.U32).reducer("max"), isAllOf(graph.FromRight)
}

// extremesBy returns the extreme word of each group, and whether it has any.
func (o *operation) extremesBy(r *fuse.Reducer, keys, words *fuse.Node) (extremes, has *fuse.Node) {
	table := o.g.Combine(r, keys.Len, o.Items, elements(keys, words))
	return o.g.Project(table, 1, 1), hasElements(o.g, table)
}

// combineByRank finds the greatest key of each group word by word, among the elements that have won so far.
func (o *operation) combineByRank(rank direction) combiner {
	g, lib := o.g, libraryOf(graph.ScalarOf(o.Expr.Result.Scalars()[0]))
	return func(keys, elements *fuse.Node) *fuse.Node {
		var has *fuse.Node
		words := highFirst(g.Split(lib.apply(g, rank.key, elements)))
		for k, word := range words {
			words[k], has = o.extremesBy(libraryOf(graph.U32).reducer("max"), keys, word)
			keys = counts.apply(g, "keyIfEqual", keys, word, gatherNearest(g, words[k], keys))
		}
		return g.Zip(lib.apply(g, rank.value, g.Zip(highFirst(words)...)), has)
	}
}

// combineByPlace takes the first or the last element of each group.
func (o *operation) combineByPlace(end *fuse.Reducer) combiner {
	g := o.g
	return func(keys, elements *fuse.Node) *fuse.Node {
		at, has := o.extremesBy(end, keys, indices(g, keys.Len))
		values := g.Map(o.l.bareElement(o.opKey()), at.Len, gatherNearest(g, elements, at))
		return g.Zip(values, has)
	}
}

// combineBySorting sorts by key, scans each run of a key, and reads the end of each run.
// An element of one word rides with its key.
func (o *operation) combineBySorting(keys, elements *fuse.Node) *fuse.Node {
	g, domain := o.g, fuse.Line(keys.Len)
	keys = libraryOf(graph.U32).apply(g, "minMerge", keys, constant(g, o.Items))
	rider, isLight := elements, ir.Words(elements.Types) == 1 && elements.Types[0] != ir.Bool
	if !isLight {
		rider = indices(g, keys.Len)
	}
	sorted := g.Split(g.SortBy(domain, bits.Len(uint(o.Items)), keys, rider))
	if keys, rider = sorted[0], sorted[1]; !isLight {
		rider = gather(g, elements, rider)
	}
	running := o.runningOp(opKey{Function: o.Expr.Function, isKeyed: true}, flowOf(rider, keys), nil)
	groups := indices(g, slot.Const(o.Items))
	ends := g.Map(endOfRunFn(struct{}{}), groups.Len, groups, word(g, keys.Len), keys)
	return g.Zip(gather(g, running, g.Project(ends, 0, 1)), g.Project(ends, 1, 1))
}

// endOfRunFn takes a key and the length of a table of sorted keys. It gives the last place whose key is
// no greater, or 0, and whether that has the key.
var endOfRunFn = memo(func(struct{}) *fuse.Fn {
	var b ir.Builder
	key, last := b.Param(ir.Word, 0), b.Op(ir.Sub, b.Param(ir.Word, 1), b.Word(1))
	at := b.Word(0)
	for step := uint32(sortedRows / 2); step > 0; step /= 2 {
		further := b.Op(ir.UMin, b.Op(ir.Add, at, b.Word(step)), last)
		at = b.Select(b.Op(ir.ULt, key, b.Gather(ir.Word, 0, further)), at, further)
	}
	return fuse.NewFn(b.Func(at, asWord(&b, b.Op(ir.Eq, key, b.Gather(ir.Word, 0, at)))), 1).Unchecked()
})

// gatherNearest is gather for indices that can lie past the table.
func gatherNearest(g *fuse.Graph, table, at *fuse.Node) *fuse.Node {
	return gather(g, table, libraryOf(graph.U32).apply(g, "minMerge", at, word(g, table.Len.Minus(slot.One))))
}
