package array

import (
	"math"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl"
)

// sortedPart is how many elements a summary sorts at once. It fits every device's bindings.
const sortedPart = 1 << 22

// Sort returns each row of n in order.
func Sort(g *fuse.Graph, t wgsl.Type, n *fuse.Node, rows, cols int) *fuse.Node {
	return apply(g, t, "ofKey", g.Sort(apply(g, t, "keyOf", n), rows, cols, false))
}

// ArgSort returns the indices that put n in order, equals in the order in which they stand.
func ArgSort(g *fuse.Graph, t wgsl.Type, n *fuse.Node) *fuse.Node {
	return g.Sort(apply(g, t, "ascending", n), 1, n.Len, true)
}

// Ranking is an order to take the best k in.
type Ranking struct{ key, value string }

// The rankings.
var (
	Smallest = Ranking{"ascending", "ofKey"}
	Largest  = Ranking{"descending", "ofDescending"}
)

// Best is the summary with the best k of each column, as keys with indices. Parts merge only for a flow.
func (r Ranking) Best(t wgsl.Type, k int) *Summary {
	s := &Summary{
		Part: func(in Chunk) *fuse.Node {
			g, x := in.Graph, in.In[0]
			if k == 1 && r == Smallest && x.Rows > 0 {
				return apply(g, t, "keyedOfRanked", foldRanked(in, t, "smallest"), word(g, in.First))
			}
			indices := perColumn(g, counting(g, in.First, x.Rows), x.Cols)
			return best(g, apply(g, t, r.key, byColumn(g, x)), indices, x.Cols, x.Rows, k)
		},
		Merge: func(in Chunk, earlier, later *fuse.Node) *fuse.Node {
			g := in.Graph
			both := g.Concat(earlier, later)
			return best(g, Word(g, both, 0), Word(g, both, 1), 1, both.Len, k)
		},
		Positional: true, Indexes: true,
	}
	if k > fuse.MaxBest {
		s.MaxPart = max(sortedPart, 2*min(k, 1<<29))
	}
	return s
}

// Values returns the values in the result of Best.
func (r Ranking) Values(g *fuse.Graph, t wgsl.Type, ranked *fuse.Node) *fuse.Node {
	return apply(g, t, r.value, Word(g, ranked, 0))
}

func best(g *fuse.Graph, keys, indices *fuse.Node, rows, cols, k int) *fuse.Node {
	if k = min(k, cols); k <= fuse.MaxBest {
		return g.Best(rows, cols, k, keys, indices)
	}
	winners := g.View(g.Sort(keys, rows, cols, true), rows, k, 0, cols, 1)
	at := apply(g, wgsl.U32, "pickedAt", perRow(g, g.Iota(rows), k), winners, word(g, rows), word(g, cols))
	return apply(g, wgsl.U32, "keyed", gather(g, keys, at), gather(g, indices, at))
}

// Quantile interpolates between two neighbours in order, as NumPy does by default. n is not empty.
func Quantile(g *fuse.Graph, t wgsl.Type, n *fuse.Node, q float64) *fuse.Node {
	rank, share := math.Modf(q * float64(n.Len-1))
	fold := func(name string, of *fuse.Node) *fuse.Node {
		return g.Fold(reducerOf(reduction{t: t, name: name}), 1, of.Len, 1, of)
	}
	keys := apply(g, t, "keyOf", n)
	found, shift := g.Scalar(twoWords, 0, uint32(rank)), 32
	for _, width := range []int{11, 11, 10} {
		shift -= width
		counts := tallyCounts(g, apply(g, t, "digitOf", keys, found, word(g, shift), word(g, width)), 1, 1<<width)
		below := fold("passed", apply(g, t, "passed", runningCount(g, counts), counts, found))
		found = apply(g, t, "narrowed", found, below, word(g, width))
	}
	float := func(f float64) *fuse.Node { return g.Scalar(oneFloat, math.Float32bits(float32(f))) }
	around := fold("around", apply(g, t, "around", keys, found))
	return apply(g, t, "quantile", found, around, word(g, int(rank)), float(1-share), float(share))
}
