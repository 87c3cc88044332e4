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
	table := o.g.Combine(r, keys.Len, o.groups(), elements(keys, words))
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

// combineBySorting sorts by key, and scans each run of a key.
func (o *operation) combineBySorting(keys, elements *fuse.Node) *fuse.Node {
	keys, elements = o.sortedByKey(keys, elements)
	running := o.runningOp(opKey{Function: o.Expr.Function, isKeyed: true}, flowOf(elements, keys), nil)
	return o.g.Zip(o.atEndsOfRuns(keys, running))
}

// sumsBySorting reports whether the tables of a tally of floats would be many times larger than its input.
func (o *operation) sumsBySorting(c columns) bool {
	return !o.l.limits.FewThreads && o.groups() > sortedRows &&
		c.in[0].cols.Is(slot.One) && c.rows().Exceeds(4*sortedRows)
}

func (o *operation) sumBySorting(lib library, keys, values *fuse.Node) *fuse.Node {
	keys, values = o.sortedByKey(keys, values)
	running := scanner{l: o.l}.running(runSums(lib), flowOf(values, keys), 1)
	sums, has := o.atEndsOfRuns(keys, running)
	return o.g.Map(orElseFn(typeList(sums.Types)), sums.Len, sums, has, o.g.Scalar(sums.Types))
}

var runSums = memo(func(lib library) *fuse.Reducer {
	r := *lib.reducer("runSum")
	r.Commutes, r.Rounds = false, true
	return &r
})

// sortedByKey sorts by as many bits as the groups need. An element of one word rides with its key.
func (o *operation) sortedByKey(keys, elements *fuse.Node) (sortedKeys, sortedElements *fuse.Node) {
	g := o.g
	keys = libraryOf(graph.U32).apply(g, "minMerge", keys, constant(g, o.groups()))
	rider, isLight := elements, ir.Words(elements.Types) == 1 && elements.Types[0] != ir.Bool
	if !isLight {
		rider = indices(g, keys.Len)
	}
	sorted := g.Split(g.SortBy(fuse.Line(keys.Len), bits.Len(uint(o.groups())), keys, rider))
	if isLight {
		return sorted[0], sorted[1]
	}
	return sorted[0], gather(g, elements, sorted[1])
}

// atEndsOfRuns returns, for each group, the last value beside its key, and a word that says whether there is one.
func (o *operation) atEndsOfRuns(sortedKeys, values *fuse.Node) (last, has *fuse.Node) {
	g := o.g
	groups := indices(g, slot.Const(o.groups()))
	next := counts.apply(g, "add", groups, constant(g, 1))
	ends := counts.apply(g, "previous", countBelow(g, []*fuse.Node{sortedKeys}, []*fuse.Node{next}))
	return gatherNearest(g, values, ends), counts.apply(g, "oneIfEqual", gatherNearest(g, sortedKeys, ends), groups)
}
