package lower

import (
	"math/bits"
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// A search halves a range of sorted keys, and each step is a load from afar. So many keys first get a guide, which
// cuts the span of the sorted ones into equal buckets and says where each starts. Only a key's bucket is then halved.

const (
	// A guide pays for at least so many keys, among at least so many sorted ones.
	fewestGuided, shortestGuided = 1 << 17, 1 << 8
	// keysPerBucket keeps the making of a guide a small part of the work.
	keysPerBucket = 32
)

func (o *operation) search(c chunk) array {
	g, side := o.g, o.side(0)
	o.l.check(graph.Indexable, slot.One, side.rows)
	sorted, keys := ascending.keys(g, o.input(), side), ascending.keys(g, o.input(), c.in[0])
	if side.rows.Exceeds(shortestGuided) && keys[0].Len.Exceeds(fewestGuided) {
		return flowOf(countBelowByGuide(g, sorted, keys))
	}
	return flowOf(countBelow(g, sorted, keys))
}

// countBelow returns, for each key, how many sorted ones are less. Both are given as words.
func countBelow(g *fuse.Graph, sorted, keys []*fuse.Node) *fuse.Node {
	length := sorted[0].Len
	if length.Is(slot.Zero) {
		return g.Repeat(constant(g, 0), keys[0].Len)
	}
	in := slices.Concat(keys, []*fuse.Node{word(g, length)}, sorted)
	return g.Map(countBelowFn(bisection{len(keys), bitsFor(length).Fix()}), keys[0].Len, in...)
}

// bitsFor returns how many number n things.
func bitsFor(n slot.Int) slot.Int {
	return slot.Apply(func(n, _, _ int) int { return bits.Len(uint(n - 1)) }, n, slot.Zero, slot.Zero)
}

// countBelowByGuide is countBelow for many keys.
func countBelowByGuide(g *fuse.Graph, sorted, keys []*fuse.Node) *fuse.Node {
	leading := func(words []*fuse.Node) []*fuse.Node { return append(slices.Clone(words), constant(g, 0))[:2] }
	at := func(index slot.Int) []*fuse.Node {
		return leading(eachOf(sorted, func(w *fuse.Node) *fuse.Node { return g.Slice(w, index, slot.One) }))
	}
	length := sorted[0].Len
	most := length.Scaled(2).Min(keys[0].Len.Over(slot.Const(keysPerBucket)))
	count := slot.Apply(func(n, _, _ int) int { return floorPow2(n) }, most, slot.Zero, slot.Zero)
	ends := slices.Concat(at(slot.Zero), at(length.Minus(slot.One)))
	buckets := counts.apply(g, "bucketsBetween", append(ends, word(g, bitsFor(count)))...)
	bucketOf := func(words []*fuse.Node) *fuse.Node {
		return counts.apply(g, "bucketOf", append(leading(words), buckets)...)
	}

	guide := countBelow(g, []*fuse.Node{bucketOf(sorted)}, []*fuse.Node{indices(g, count.Plus(slot.One))})
	bucket := bucketOf(keys)
	first := gatherNearest(g, guide, bucket)
	end := gatherNearest(g, guide, counts.apply(g, "add", bucket, constant(g, 1)))
	in := slices.Concat(keys, []*fuse.Node{first, end}, sorted)
	return g.Map(countBelowWithinFn(bisection{len(keys), bitsFor(length.Plus(slot.One)).Fix()}), keys[0].Len, in...)
}

// bisection names a search among keys of some words, in at most some steps.
type bisection struct{ words, steps int }

// isBelow compares a sorted key, whose words are the tables, with one that is sought.
func isBelow(b *ir.Builder, at ir.Ref, key []ir.Ref) ir.Ref {
	is := b.Bool(false)
	for k, sought := range slices.Backward(key) {
		word := b.Gather(ir.Word, k, at)
		is = b.Op(ir.Either, b.Op(ir.ULt, word, sought), b.Op(ir.Both, b.Op(ir.Eq, word, sought), is))
	}
	return is
}

// countBelowFn halves the range without a branch. What is left of it is the same for all keys.
var countBelowFn = memo(func(s bisection) *fuse.Fn {
	var b ir.Builder
	key, left := b.Params(0, slices.Repeat(oneWord, s.words)), b.Param(ir.Word, s.words)
	first := b.Word(0)
	for range s.steps {
		half := b.Op(ir.UShr, left, b.Word(1))
		middle := b.Op(ir.Add, first, half)
		first, left = b.Select(isBelow(&b, middle, key), middle, first), b.Op(ir.Sub, left, half)
	}
	return fuse.NewFn(b.Func(b.Op(ir.Add, first, asWord(&b, isBelow(&b, first, key)))), s.words).Unchecked()
})

// countBelowWithinFn gives each key a range of its own, which it halves until nothing is left.
var countBelowWithinFn = memo(func(s bisection) *fuse.Fn {
	var b ir.Builder
	key, given := b.Params(0, slices.Repeat(oneWord, s.words)), b.Params(s.words, slices.Repeat(oneWord, 2))
	loop := b.Open(slices.Repeat(oneWord, 2))
	first, end := loop.Vars[0], loop.Vars[1]
	middle := b.Op(ir.Add, first, b.Op(ir.UShr, b.Op(ir.Sub, end, first), b.Word(1)))
	isLater := isBelow(&b, middle, key)
	found := b.Close(loop, ir.Control{
		Init: given, Turns: s.steps,
		Cond: b.Op(ir.Not, b.Op(ir.ULt, first, end)), Then: []ir.Ref{first},
		Else: []ir.Ref{b.Select(isLater, b.Op(ir.Add, middle, b.Word(1)), first), b.Select(isLater, end, middle)},
	})
	return fuse.NewFn(b.Func(found...), s.words).Unchecked()
})
