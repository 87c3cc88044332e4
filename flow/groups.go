package flow

import (
	"cmp"
	"fmt"
	"math"
	"unsafe"

	"github.com/millrace-go/millrace/internal/graph"
)

func checkGroups(groups int) error {
	if groups < 1 || groups > MaxGroups {
		return shapeError("there can be from 1 to %d groups or bins, not %d", MaxGroups, groups)
	}
	return nil
}

// grouping returns a Reduce into groups, for each column of its first input. Keys are the last.
func grouping(r graph.Reduction, result *graph.Type, groups int, in ...*graph.Node) *graph.Node {
	n := reduction(r, result, int32(len(in)))
	n.Items, n.Rows = groups, known(groups*in[0].Cols, in[0].Cols)
	err := cmp.Or(checkGroups(groups), graph.SameLength(in[0].Rows, in[len(in)-1].Rows))
	in[0] = suited(r, in[0])
	return unless(err, n.Of(in...))
}

// Histogram counts the elements in each of bins equal steps from lo to hi. As in NumPy, hi
// is in the last bin, NaN and what lies outside are left out, and for float32 and halves the edges
// are rounded to float32. The choice of bin between those edges is exact.
func (f Flow[T]) Histogram(bins int, lo, hi float64) Flow[uint32] {
	n := reduction(graph.Histogram, graph.U32.Type(), 1)
	n.Rows = bins
	return Flow[uint32]{histogram(n, f.node(), bins, lo, hi)}
}

// histogram completes n with its bins.
func histogram(n, in *graph.Node, count int, lo, hi float64) *graph.Node {
	err := checkGroups(count)
	if isRange := lo < hi && !math.IsInf((hi-lo)*MaxGroups, 0); !isRange {
		err = fmt.Errorf("a histogram needs a finite range with lo below hi, not %v to %v", lo, hi)
	}
	if in = unless(err, needing("Histogram", "numbers", isNumber, suited(graph.Histogram, in))); in.Op == graph.Failed {
		return in
	}
	bins := graph.BinsOf(in.Type.Scalar().Computed(), count, lo, hi)
	n.Items, n.Data = count, graph.Numbers(bins.Guess)
	edges, t := graph.Recast[byte](bins.Edges), bins.EdgeType.Type()
	return n.Of(in, source(t, len(edges)/t.Size, unsafe.SliceData(edges)))
}

// Bincount counts how often each key from 0 to groups-1 occurs. Another key is [ErrIndex].
func Bincount(keys Flow[uint32], groups int) Flow[uint32] {
	return Flow[uint32]{grouping(graph.Bincount, graph.U32.Type(), groups, keys.node())}
}

// SumBy adds up the elements that share a key, and gives 0 for a group with none. A key of
// groups or more is [ErrIndex]. Float sums are repeatable bit for bit and within 1e-5 of the sum of
// their magnitudes, or 1e-14 for float64. Integer sums are exact, or [ErrOverflow]. Records go field by field.
func (f Flow[T]) SumBy(keys Flow[uint32], groups int) Flow[T] {
	return Flow[T]{grouping(graph.SumBy, typeOf[T](), groups, f.node(), keys.node())}
}

// ReduceBy is [Flow.Reduce] within each group, in the order of the elements. A group with
// none gives whenEmpty, and a key of groups or more is [ErrIndex].
func (f Flow[T]) ReduceBy(keys Flow[uint32], groups int, op string, whenEmpty T, args ...Arg) Flow[T] {
	c := call{kind: inOp, result: typeOf[T](), text: op, args: args, keys: keys.node()}
	n := reduction(graph.CombineBy, c.result, 2)
	n.Items = groups
	if bound := c.combine(n, unless(checkGroups(groups), f.node()), groups); bound != n {
		return Flow[T]{bound}
	}
	numbers := n.Numbers()
	for part := range c.result.Parts {
		numbers = c.result.AppendPart(numbers, part, memoryOf(&whenEmpty))
	}
	n.Data = numbers
	return Flow[T]{unless(graph.SameLength(f.Len(), keys.Len()), n)}
}
