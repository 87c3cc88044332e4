package lower

import (
	"math/bits"
	"slices"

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

func (o *operation) search(c chunk) array {
	g, sorted := o.g, o.side(0)
	o.l.check(graph.Indexable, slot.One, sorted.rows)
	return flowOf(countBelow(g, ascending.keys(g, o.input(), sorted), ascending.keys(g, o.input(), c.in[0])))
}

// countBelow returns, for each key, how many sorted ones are less. Both are given as words.
func countBelow(g *fuse.Graph, sorted, keys []*fuse.Node) *fuse.Node {
	length := sorted[0].Len
	if length.Is(slot.Zero) {
		return g.Repeat(constant(g, 0), keys[0].Len)
	}
	steps := slot.Apply(func(n, _, _ int) int { return bits.Len(uint(n - 1)) }, length, slot.Zero, slot.Zero)
	in := append(append(keys[:len(keys):len(keys)], word(g, length)), sorted...)
	return g.Map(countBelowFn(bisection{len(keys), steps.Fix()}), keys[0].Len, in...)
}

// bisection names a search among keys of some words.
type bisection struct{ words, steps int }

// countBelowFn halves the range without a branch. What is left of it is the same for all keys.
var countBelowFn = memo(func(s bisection) *fuse.Fn {
	var b ir.Builder
	key, left := b.Params(0, slices.Repeat(oneWord, s.words)), b.Param(ir.Word, s.words)
	isBelow := func(at ir.Ref) ir.Ref {
		is := b.Bool(false)
		for k := s.words - 1; k >= 0; k-- {
			word := b.Gather(ir.Word, k, at)
			is = b.Op(ir.Either, b.Op(ir.ULt, word, key[k]), b.Op(ir.Both, b.Op(ir.Eq, word, key[k]), is))
		}
		return is
	}
	first := b.Word(0)
	for range s.steps {
		half := b.Op(ir.UShr, left, b.Word(1))
		middle := b.Op(ir.Add, first, half)
		first, left = b.Select(isBelow(middle), middle, first), b.Op(ir.Sub, left, half)
	}
	return fuse.NewFn(b.Func(b.Op(ir.Add, first, asWord(&b, isBelow(first)))), s.words).Unchecked()
})
