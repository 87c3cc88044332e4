package flow

import "github.com/millrace-go/millrace/internal/graph"

// Groups is values that are grouped by their keys. Each of its results has an element for each distinct key, in the
// order of [Groups.Keys], and a length that only running tells. Like a [Flow] it is immutable and owns nothing.
type Groups[T, K any] struct{ values, keys *graph.Node }

// GroupBy groups each value with those whose key is equal. A record is several keys. All NaN are one key, and so
// are both zeros. Values and keys of different lengths are [ErrShape].
//
// In one [Run], all results for the same keys share the work of finding the groups, also from several calls of GroupBy.
// A stream is read once, in memory that grows with its groups and not with its rows. There can be 4e9 groups, and as
// many rows unless they stream.
func GroupBy[T, K any](values Flow[T], keys Flow[K]) Groups[T, K] {
	if err := values.Err(); err != nil {
		return Groups[T, K]{values.node(), values.node()}
	}
	return Groups[T, K]{values.node(), unless(graph.SameLength(values.Len(), keys.Len()), keys.node())}
}

// Err returns the first error in the chain so far. Running can find more.
func (g Groups[T, K]) Err() error { return g.labels().Err() }

func (g Groups[T, K]) labels() *graph.Node {
	keys := orUnset(g.keys)
	form := graph.Form{Op: graph.Label, Type: graph.U32.Type(), InStep: 1}
	labels := (&graph.Node{Form: form, Rows: keys.Rows, Cols: 1}).Of(keys)
	if b := orUnset(g.values).Backend; b != nil && labels.Op != graph.Failed {
		return labels.On(b)
	}
	return labels
}

// ofKeys is reduce for a result that needs nothing of the values but that they are as many as the keys.
func (g Groups[T, K]) ofKeys(r graph.Reduction, result *graph.Type) *graph.Node {
	values, keys := orUnset(g.values), orUnset(g.keys)
	if values == keys || values.Rows != graph.Unknown && keys.Rows != graph.Unknown {
		return g.reduce(r, result)
	}
	return g.reduce(r, result, values)
}

// reduce returns the result of each group, from some values or from the keys alone.
func (g Groups[T, K]) reduce(r graph.Reduction, result *graph.Type, values ...*graph.Node) *graph.Node {
	n := reduction(r, result, int32(len(values)+1))
	n.Rows = graph.Unknown
	return n.Of(append(values, g.labels())...)
}

// combine reduces some values of each group by an op.
func (g Groups[T, K]) combine(values *graph.Node, op string, args []Arg) *graph.Node {
	c := call{kind: inOp, result: values.Type, text: op, args: args, keys: g.labels()}
	return c.combine(reduction(graph.CombineBy, c.result, 2), values, graph.Unknown)
}

// Keys gives the distinct keys, as [Flow.Sort] orders them: ascending, with NaN last. A zero is +0.
func (g Groups[T, K]) Keys() Flow[K] { return Flow[K]{g.ofKeys(graph.Distinct, typeOf[K]())} }

// Count gives the number of values in each group.
func (g Groups[T, K]) Count() Flow[int64] {
	return Flow[int64]{g.ofKeys(graph.Bincount, graph.I64.Type())}
}

// Sum adds up each group, as [Flow.SumBy] does: integers exactly or with [ErrOverflow], and records field by field.
func (g Groups[T, K]) Sum() Flow[T] {
	return Flow[T]{g.reduce(graph.SumBy, typeOf[T](), needing("Sum", "numbers", isNumber, orUnset(g.values)))}
}

// Mean is the average of each group, within 1e-5 of the mean magnitude. Integers are added exactly.
// It passes NaN and ±Inf on.
func (g Groups[T, K]) Mean() Flow[float32] { return Flow[float32]{g.mean(graph.F32)} }

// Mean64 is [Groups.Mean] in float64, within 1e-14.
func (g Groups[T, K]) Mean64() Flow[float64] { return Flow[float64]{g.mean(graph.F64)} }

func (g Groups[T, K]) mean(result graph.Scalar) *graph.Node {
	return g.reduce(graph.MeanBy, result.Type(), suited(graph.MeanBy, orUnset(g.values)))
}

// Min is the least value of each group, or NaN if it has one. Records go field by field.
func (g Groups[T, K]) Min() Flow[T] { return g.extreme("min(a, b)", "a && b") }

// Max is [Groups.Min] for the greatest value.
func (g Groups[T, K]) Max() Flow[T] { return g.extreme("max(a, b)", "a || b") }

func (g Groups[T, K]) extreme(ofNumbers, ofBools string) Flow[T] {
	if err := g.Err(); err != nil {
		return Fail[T](err)
	}
	var fields []*graph.Node
	for _, f := range g.values.Type.Fields {
		op := ofNumbers
		if f.Scalar == graph.Bool {
			op = ofBools
		}
		fields = append(fields, g.combine(g.values.Select(f.First, f.Type()), op, nil))
	}
	return Flow[T]{zip(g.values.Type, graph.Unknown, 1, fields)}
}

// First is the value of each group that comes first.
func (g Groups[T, K]) First() Flow[T] { return g.Reduce("a") }

// Last is the value of each group that comes last.
func (g Groups[T, K]) Last() Flow[T] { return g.Reduce("b") }

// Reduce is [Flow.Reduce] within each group, in the order of its values.
func (g Groups[T, K]) Reduce(op string, args ...Arg) Flow[T] {
	return Flow[T]{g.combine(orUnset(g.values), op, args)}
}

// Unique gives the distinct elements, as [Groups.Keys] does. It takes a stream too.
func (f Flow[T]) Unique() Flow[T] { return GroupBy(f, f).Keys() }
