package flow

import (
	"fmt"
	"math"

	"github.com/millrace-go/millrace/internal/graph"
)

// indexable returns a flow for a step that needs all of it, and indexes it with a uint32.
func indexable(step string, n *graph.Node) *graph.Node {
	return unless(graph.Indexable(0, n.Rows), whole(step, n))
}

// sortRows returns each row in order or, with the trait Indices, the columns that give that order.
func sortRows(in *graph.Node, traits graph.Traits) *graph.Node {
	form := graph.Form{Op: graph.Sort, Traits: traits, Type: in.Type, InStep: 1}
	if form.Is(graph.Indices) {
		form.Type = graph.U32.Type()
	}
	return (&graph.Node{Form: form, Rows: in.Rows, Cols: in.Cols}).Of(in)
}

// Sort gives the elements in ascending order, with NaN last. It needs the whole flow at once.
// Records are compared field by field, in order, and equal ones keep their order.
func (f Flow[T]) Sort() Flow[T] {
	return Flow[T]{transpose(sortRows(transpose(indexable("Sort", f.node())), 0))}
}

// ArgSort gives the indices that [Flow.Sort] would take the elements from. Equal elements keep their order.
func (f Flow[T]) ArgSort() Flow[uint32] {
	return Flow[uint32]{transpose(sortRows(transpose(indexable("ArgSort", f.node())), graph.Indices))}
}

// SearchSorted gives, for each query, how many elements of f come before it: the first place at which it could be
// inserted, as NumPy's with side left. The order is that of [Flow.Sort]. If f is not in that order, the result
// is some place from 0 to its length. The queries can be a stream.
func (f Flow[T]) SearchSorted(queries Flow[T]) Flow[uint32] {
	form := graph.Form{Op: graph.Search, Type: graph.U32.Type(), InStep: 1}
	n := &graph.Node{Form: form, Rows: queries.Len(), Cols: 1}
	return Flow[uint32]{n.Of(queries.node(), indexable("SearchSorted", f.node()))}
}

// Quantile is the value a share q of the way through the sorted elements, between the two
// nearest as in NumPy's default. It takes four passes, or seven for 64 bits, and no sort.
// It is NaN if any element is, and [ErrEmpty] for none.
func (f Flow[T]) Quantile(q float64) Value[float32] { return quantile[float32](f.node(), q) }

// Quantile64 is [Flow.Quantile] in float64.
func (f Flow[T]) Quantile64(q float64) Value[float64] { return quantile[float64](f.node(), q) }

func quantile[U any](in *graph.Node, q float64) Value[U] {
	if inRange := q >= 0 && q <= 1; !inRange {
		in = unless(fmt.Errorf("a quantile lies from 0 to 1, not at %v", q), in)
	}
	n := reduction(graph.Quantile, typeOf[U](), 1)
	n.Data = graph.Numbers(graph.F64.AppendWords(nil, math.Float64bits(q)))
	return Value[U]{n.Of(indexable("Quantile", suited(graph.Quantile, in)))}
}

// Largest gives the k greatest elements, best first, and their indices. Among equals the
// lowest index wins, NaN comes last, and a k beyond the length gives all there are.
func (f Flow[T]) Largest(k int) (Flow[T], Flow[uint32]) { return f.best(graph.Largest, k) }

// Smallest is [Flow.Largest] for the least elements. NaN comes last here too.
func (f Flow[T]) Smallest(k int) (Flow[T], Flow[uint32]) { return f.best(graph.Smallest, k) }

func (f Flow[T]) best(r graph.Reduction, k int) (Flow[T], Flow[uint32]) {
	n := ranking(r, typeOf[T](), k)
	n.Rows = known(min(k, f.Len()), f.Len())
	values, indices := unranked[T](unless(checkK(k), n.Of(f.node())))
	return Flow[T]{values}, Flow[uint32]{indices}
}

// ranking returns a Reduce that is yet to be completed, and gives values with their indices.
func ranking(r graph.Reduction, t *graph.Type, k int) *graph.Node {
	n := reduction(r, t, 1)
	n.Type, n.Items = t.WithIndex(), k
	return n
}

func checkK(k int) error {
	if k < 0 {
		return shapeError("Largest and Smallest need a k of at least 0, not %d", k)
	}
	return nil
}

// unranked returns the values and the indices of a ranking.
func unranked[T any](n *graph.Node) (values, indices *graph.Node) {
	t := typeOf[T]()
	return n.Select(0, t), n.Select(len(t.Parts), graph.U32.Type())
}
