package compose

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

func orderings[T flow.Scalar]() []operation {
	return slices.Concat([]operation{
		{name: "Sort", often: 3, traits: wholeX, draw: func(*dice) call {
			return call{"$x.Sort()", flow.Flow[T].Sort, func(o *twin) array { return column(sorted(o.x.data)...) }}
		}},
		{name: "ArgSort", traits: wholeX, draw: func(*dice) call {
			return call{"$x.ArgSort()", flow.Flow[T].ArgSort, func(o *twin) array {
				return column(ranked(o.x.data, 1)...)
			}}
		}},
		{name: "Quantile", traits: wholeX | estimates, draw: func(d *dice) call {
			q := oneOf(d.varying, 0, 0.1, 0.5, 0.75, 1)
			return call{
				fmt.Sprintf("$x.Quantile(%v)", q),
				func(x flow.Flow[T]) flow.Value[float32] { return x.Quantile(q) },
				func(o *twin) array {
					return o.estimated(asRow(o.x), func(xs []int64) estimate { return quantile(xs, q) })
				},
			}
		}},
		{name: "Rows.Sort", often: 2, draw: func(*dice) call {
			return call{"$x.Sort()", flow.Rows[T].Sort, func(o *twin) array { return o.eachRow(o.x, o.x.cols, sorted) }}
		}},
	},
		best("Smallest", 1, flow.Flow[T].Smallest), best("Largest", -1, flow.Flow[T].Largest),
		best("Smallest", 1, flow.Rows[T].Smallest), best("Largest", -1, flow.Rows[T].Largest),
	)
}

// best gives an operation for each result of Smallest or Largest, on a Flow or on Rows.
func best[X, I any](method string, sign int, of func(X, int) (X, I)) []operation {
	name, traits := "Rows."+method, trait(0)
	if isFlow(reflect.TypeFor[X]()) {
		name, traits = method, summarises
	}
	plain := func(k int, part func(xs []int64, index int64) int64) func(o *twin) array {
		top := func(xs []int64) []int64 {
			order := ranked(xs, sign)[:min(k, len(xs))]
			for place, index := range order {
				order[place] = part(xs, index)
			}
			return order
		}
		if traits == summarises {
			return func(o *twin) array { return column(top(o.x.data)...) }
		}
		return func(o *twin) array { return o.eachRow(o.x, min(k, o.x.cols), top) }
	}
	return []operation{
		{name: name + " values", traits: traits, draw: func(d *dice) call {
			k := d.best()
			return call{
				fmt.Sprintf("values($x.%s(%d))", method, k),
				func(x X) X { return values(of(x, k)) },
				plain(k, func(xs []int64, index int64) int64 { return xs[index] }),
			}
		}},
		{name: name + " indices", traits: traits, draw: func(d *dice) call {
			k := d.best()
			return call{
				fmt.Sprintf("indices($x.%s(%d))", method, k),
				func(x X) I { return indices(of(x, k)) },
				plain(k, func(_ []int64, index int64) int64 { return index }),
			}
		}},
	}
}

func reductions[T flow.Scalar]() []operation {
	return []operation{
		reduction("Sum", 4, flow.Flow[T].Sum, (*twin).sum),
		reduction("Product", 1, flow.Flow[T].Product, (*twin).product),
		reduction("Min", 1, flow.Flow[T].Min, (*twin).least),
		reduction("Max", 2, flow.Flow[T].Max, (*twin).greatest),
		reduction("ArgMin", 1, flow.Flow[T].ArgMin, (*twin).argMin),
		reduction("ArgMax", 1, flow.Flow[T].ArgMax, (*twin).argMax),
		reduction("Count", 2, flow.Flow[T].Count, func(_ *twin, xs []int64) int64 { return int64(len(xs)) }),
		statistic("Mean", flow.Flow[T].Mean, mean),
		statistic("Variance", flow.Flow[T].Variance, variance),
		statistic("StdDev", flow.Flow[T].StdDev, stdDev),
		search("Any", flow.Flow[T].Any, func(holds []int64) int64 { return truth(slices.Contains(holds, 1)) }),
		search("All", flow.Flow[T].All, func(holds []int64) int64 { return truth(!slices.Contains(holds, 0)) }),
		search("Find", flow.Flow[T].Find, func(holds []int64) int64 { return int64(slices.Index(holds, 1)) }),
		{name: "Reduce", often: 2, traits: summarises, draw: func(d *dice) call {
			op, k := oneOf(d.steady, combiners...), d.number()
			return call{
				"$x.Reduce(" + arguments(op.text, k) + ")",
				func(x flow.Flow[T]) flow.Value[T] { return x.Reduce(op.text, flow.Vars{"k": k}) },
				func(o *twin) array { return column(o.reduced(o.x.data, op, int64(k))) },
			}
		}},
	}
}

func reduction(method string, often int, of any, plain func(o *twin, xs []int64) int64) operation {
	return operation{name: method, often: often, traits: summarises, draw: func(*dice) call {
		return call{"$x." + method + "()", of, func(o *twin) array { return column(plain(o, o.x.data)) }}
	}}
}

func statistic(method string, of any, plain func(xs []int64) estimate) operation {
	return operation{name: method, traits: summarises | estimates, draw: func(*dice) call {
		return call{"$x." + method + "()", of, func(o *twin) array { return o.estimated(asRow(o.x), plain) }}
	}}
}

func search[T flow.Scalar, R any](
	method string, of func(flow.Flow[T], string, ...flow.Arg) R, plain func(holds []int64) int64,
) operation {
	return operation{name: method, traits: summarises, draw: func(d *dice) call {
		e := drawExpression[T](d, conditions)
		return call{
			"$x." + method + "(" + e.args() + ")",
			func(x flow.Flow[T]) R { return of(x, e.text, flow.Vars{"k": e.k}) },
			func(o *twin) array { return column(plain(e.of(o, o.x, 0).data)) },
		}
	}}
}

func groupings[T flow.Scalar]() []operation {
	return []operation{
		{name: "Histogram", traits: summarises, draw: func(d *dice) call {
			bins, lo, width := d.groups(), d.number()-4, d.number()
			return call{
				fmt.Sprintf("$x.Histogram(%d, %d, %d)", bins, lo, lo+bins*width),
				func(x flow.Flow[T]) flow.Flow[uint32] {
					return x.Histogram(bins, float64(lo), float64(lo+bins*width))
				},
				func(o *twin) array { return column(binned(o.x.data, bins, lo, width)...) },
			}
		}},
		{name: "Rows.Histogram", draw: func(d *dice) call {
			bins, lo, width := d.size(1, 3, 16, 100), d.number()-4, d.number()
			return call{
				fmt.Sprintf("$x.Histogram(%d, %d, %d)", bins, lo, lo+bins*width),
				func(x flow.Rows[T]) flow.Rows[uint32] {
					return x.Histogram(bins, float64(lo), float64(lo+bins*width))
				},
				func(o *twin) array {
					return o.eachRow(o.x, bins, func(xs []int64) []int64 { return binned(xs, bins, lo, width) })
				},
			}
		}},
		{name: "Bincount", traits: summarises, draw: func(d *dice) call {
			groups := d.groups()
			spread := groups + d.slip()
			return call{
				fmt.Sprintf("flow.Bincount(keys($x, %d), %d)", spread, groups),
				func(x flow.Flow[T]) flow.Flow[uint32] { return flow.Bincount(keys(x, spread), groups) },
				func(o *twin) array {
					members := o.grouped(o.x, o.keys(o.x, spread), groups)
					return o.matrix(groups, 1, func(g, _ int) int64 { return int64(members[g].rows) })
				},
			}
		}},
		sumBy[T, flow.Flow[T]]("SumBy"),
		sumBy[T, flow.Rows[T]]("Rows.SumBy"),
		{name: "ReduceBy", often: 2, traits: summarises, draw: func(d *dice) call {
			op, k, groups, whenEmpty := oneOf(d.steady, combiners...), d.number(), d.groups(), d.number()
			spread := groups + d.slip()
			return call{
				fmt.Sprintf(`$x.ReduceBy(keys($y, %d), %d, %q, %d, flow.Vars{"k": %d})`,
					spread, groups, op.text, whenEmpty, k),
				func(x, y flow.Flow[T]) flow.Flow[T] {
					return x.ReduceBy(keys(y, spread), groups, op.text, T(whenEmpty), flow.Vars{"k": k})
				},
				func(o *twin) array {
					members := o.grouped(o.x, o.keys(o.y, spread), groups)
					return o.matrix(groups, 1, func(g, _ int) int64 {
						if members[g].rows == 0 {
							return int64(whenEmpty)
						}
						return o.reduced(members[g].data, op, int64(k))
					})
				},
			}
		}},
	}
}

func sumBy[T flow.Scalar, X interface {
	SumBy(keys flow.Flow[uint32], groups int) X
}](name string) operation {
	return operation{name: name, often: 2, traits: summarises, draw: func(d *dice) call {
		groups := d.groups()
		spread, n := groups+d.slip(), d.x.rows
		return call{
			fmt.Sprintf("$x.SumBy(keys($y.Take(%d), %d), %d)", n, spread, groups),
			func(x X, y flow.Flow[T]) X { return x.SumBy(keys(y.Take(n), spread), groups) },
			func(o *twin) array {
				members := o.grouped(o.x, o.keys(o.y.slice(0, n), spread), groups)
				for g := range members {
					members[g] = o.transposed(members[g])
				}
				return o.matrix(groups, o.x.cols, func(g, j int) int64 { return o.sum(members[g].row(j)) })
			},
		}
	}}
}
