package flow

import (
	"fmt"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/array"
	"github.com/millrace-go/millrace/internal/step"
	"github.com/millrace-go/millrace/wgsl"
)

// whole returns a step that needs all of a flow, and indexes it with a uint32.
func whole(name string, in *step.Step, n int, build func(g *fuse.Graph, all *fuse.Node) (*fuse.Node, error)) *step.Step {
	if err := step.CheckIndexes(in.Rows); err != nil {
		return step.Failed(err)
	}
	return step.New(&step.Whole{Name: name, Build: func(g *fuse.Graph, in []array.Array) (array.Array, error) {
		if err := step.CheckIndexes(in[0].Rows); err != nil {
			return array.Array{}, err
		}
		result, err := build(g, in[0].Value)
		if err != nil {
			return array.Array{}, err
		}
		return array.Column(result), nil
	}}, n, 1, 0, in)
}

// Sort gives the elements in ascending order, with NaN last. It needs the whole flow at once.
func (f Flow[T]) Sort() Flow[T] {
	return Flow[T]{whole("Sort", f.step(), f.Len(), func(g *fuse.Graph, all *fuse.Node) (*fuse.Node, error) {
		return array.Sort(g, typeOf[T](), all, 1, all.Len), nil
	})}
}

// ArgSort gives the indices that [Flow.Sort] would take the elements from. Equal elements keep their order.
func (f Flow[T]) ArgSort() Flow[uint32] {
	return Flow[uint32]{whole("ArgSort", f.step(), f.Len(), func(g *fuse.Graph, all *fuse.Node) (*fuse.Node, error) {
		return array.ArgSort(g, typeOf[T](), all), nil
	})}
}

// Quantile is the value a share q of the way through the sorted elements, between the
// two nearest as in NumPy's default. It takes four passes and no sort. It is NaN if any
// element is, and [ErrEmpty] for none.
func (f Flow[T]) Quantile(q float64) Value[float32] {
	if inRange := q >= 0 && q <= 1; !inRange && f.Err() == nil {
		return Value[float32]{s: step.Failed(fmt.Errorf("a quantile lies from 0 to 1, not at %v", q))}
	}
	return Value[float32]{t: wgsl.F32, s: whole("Quantile", f.step(), 1, func(g *fuse.Graph, all *fuse.Node) (*fuse.Node, error) {
		if all.Len == 0 {
			return nil, fmt.Errorf("%w: an empty flow has no quantile", ErrEmpty)
		}
		return array.Quantile(g, typeOf[T](), all, q), step.CheckIndexes(all.Len + 1)
	})}
}

// Largest gives the k greatest elements, best first, and their indices. Among equals the
// lowest index wins, NaN comes last, and a k beyond the length gives all there are.
func (f Flow[T]) Largest(k int) (Flow[T], Flow[uint32]) { return f.best(array.Largest, k) }

// Smallest is [Flow.Largest] for the least elements. NaN comes last here too.
func (f Flow[T]) Smallest(k int) (Flow[T], Flow[uint32]) { return f.best(array.Smallest, k) }

func (f Flow[T]) best(ranking array.Ranking, k int) (Flow[T], Flow[uint32]) {
	ranked := checkK(f.step(), k)
	ranked = reduce(ranking.Best(typeOf[T](), k), known(min(k, f.Len()), f.Len()), ranked)
	values, indices := unrank(ranking, typeOf[T](), ranked)
	return Flow[T]{values}, Flow[uint32]{indices}
}

func checkK(in *step.Step, k int) *step.Step {
	if in.Err == nil && k < 0 {
		return shapeError("the best %d", k)
	}
	return in
}

// unrank splits keys with indices into values and indices.
func unrank(ranking array.Ranking, t wgsl.Type, ranked *step.Step) (values, indices *step.Step) {
	part := func(of func(g *fuse.Graph, n *fuse.Node) *fuse.Node) *step.Step {
		return local(ranked, ranked.Rows, ranked.Cols, func(in array.Chunk) array.Array {
			a := in.In[0]
			a.Value = of(in.Graph, a.Value)
			return a
		})
	}
	return part(func(g *fuse.Graph, n *fuse.Node) *fuse.Node { return ranking.Values(g, t, n) }),
		part(func(g *fuse.Graph, n *fuse.Node) *fuse.Node { return array.Word(g, n, 1) })
}
