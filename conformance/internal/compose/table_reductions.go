package compose

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

func orderings[T any]() []operation {
	return slices.Concat([]operation{
		{name: "Sort", often: 3, traits: wholeX, draw: func(*dice) call {
			return call{"$x.Sort()", flow.Flow[T].Sort, inFlow(math.MaxInt, 1, valueAt)}
		}},
		{name: "ArgSort", traits: wholeX, draw: func(*dice) call {
			return call{"$x.ArgSort()", flow.Flow[T].ArgSort, inFlow(math.MaxInt, 1, indexAt)}
		}},
		{name: "Rows.Sort", often: 2, draw: func(*dice) call {
			return call{"$x.Sort()", flow.Rows[T].Sort, inRows(math.MaxInt, 1, valueAt)}
		}},
		quantileBy("Quantile", flow.Flow[T].Quantile), quantileBy("Quantile64", flow.Flow[T].Quantile64),
	},
		best("Smallest", 1, flow.Flow[T].Smallest), best("Largest", -1, flow.Flow[T].Largest),
		best("Smallest", 1, flow.Rows[T].Smallest), best("Largest", -1, flow.Rows[T].Largest),
	)
}

func valueAt(run []int64, index int) int64 { return run[index] }
func indexAt(_ []int64, index int) int64   { return int64(index) }

// inFlow returns the twin that gives the first k of a flow in order.
func inFlow(k, sign int, pick func([]int64, int) int64) func(o *twin) array {
	return func(o *twin) array { return column(o.ranked(1, o.x.rows, k, sign, pick).data...) }
}

// inRows is inFlow for each row.
func inRows(k, sign int, pick func([]int64, int) int64) func(o *twin) array {
	return func(o *twin) array { return o.ranked(o.x.rows, o.x.cols, k, sign, pick) }
}

func quantileBy[X, R any](method string, of func(X, float64) R) operation {
	return operation{name: method, traits: wholeX | estimates | needsScalars, draw: func(d *dice) call {
		q := oneOf(d.varying, 0, 0.1, 0.5, 0.75, 1)
		return call{
			fmt.Sprintf("$x.%s(%v)", method, q),
			func(x X) R { return of(x, q) },
			func(o *twin) array {
				return o.estimated(asRow(o.x), func(xs []int64) estimate { return quantile(xs, q) })
			},
		}
	}}
}

// best gives an operation for each result of Smallest or Largest, on a Flow or on Rows.
func best[X, I any](method string, sign int, of func(X, int) (X, I)) []operation {
	name, traits, plain := "Rows."+method, trait(0), inRows
	if isFlow(reflect.TypeFor[X]()) {
		name, traits, plain = method, summarises, inFlow
	}
	return []operation{
		{name: name + " values", traits: traits, draw: func(d *dice) call {
			k := d.best()
			return call{
				fmt.Sprintf("values($x.%s(%d))", method, k),
				func(x X) X { return values(of(x, k)) },
				plain(k, sign, valueAt),
			}
		}},
		{name: name + " indices", traits: traits, draw: func(d *dice) call {
			k := d.best()
			return call{
				fmt.Sprintf("indices($x.%s(%d))", method, k),
				func(x X) I { return indices(of(x, k)) },
				plain(k, sign, indexAt),
			}
		}},
	}
}

func reductions[T any]() []operation {
	return []operation{
		reduction("Sum", 4, flow.Flow[T].Sum, (*twin).sum).with(needsNumbers),
		reduction("Product", 1, flow.Flow[T].Product, (*twin).product).with(needsNumbers),
		reduction("Min", 1, flow.Flow[T].Min, (*twin).least),
		reduction("Max", 2, flow.Flow[T].Max, (*twin).greatest),
		reduction("ArgMin", 1, flow.Flow[T].ArgMin, (*twin).argMin).with(needsScalars),
		reduction("ArgMax", 1, flow.Flow[T].ArgMax, (*twin).argMax).with(needsScalars),
		reduction("Count", 2, flow.Flow[T].Count, func(_ *twin, xs []int64) int64 { return int64(len(xs)) }),
		statistic("Mean", flow.Flow[T].Mean, mean),
		statistic("Variance", flow.Flow[T].Variance, variance),
		statistic("StdDev", flow.Flow[T].StdDev, stdDev),
		statistic("Mean64", flow.Flow[T].Mean64, mean),
		statistic("Variance64", flow.Flow[T].Variance64, variance),
		statistic("StdDev64", flow.Flow[T].StdDev64, stdDev),
		search("Any", flow.Flow[T].Any, func(holds []int64) int64 { return truth(slices.Contains(holds, 1)) }),
		search("All", flow.Flow[T].All, func(holds []int64) int64 { return truth(!slices.Contains(holds, 0)) }),
		search("Find", flow.Flow[T].Find, func(holds []int64) int64 { return int64(slices.Index(holds, 1)) }),
		{name: "Reduce", often: 2, traits: summarises, draw: func(d *dice) call {
			op, k := d.combiner(), d.number()
			return call{
				"$x.Reduce(" + arguments(op.text, k) + ")",
				func(x flow.Flow[T]) flow.Value[T] { return x.Reduce(op.text, flow.Vars{"k": k}) },
				func(o *twin) array { return column(o.reduced(o.x.data, op, int64(k))) },
			}
		}},
		{name: "Reduce of whole elements", traits: summarises, draw: func(d *dice) call {
			field, op := d.leader()
			last := func(running []int64) int64 { return running[len(running)-1] }
			return call{
				fmt.Sprintf("$x.Reduce(%q)", op),
				func(x flow.Flow[T]) flow.Value[T] { return x.Reduce(op) },
				func(o *twin) array { return column(o.extreme(o.leaders(field), last)) },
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
	return operation{name: method, traits: summarises | estimates | needsScalars, draw: func(*dice) call {
		return call{"$x." + method + "()", of, func(o *twin) array { return o.estimated(asRow(o.x), plain) }}
	}}
}

func search[T, R any](
	method string, of func(flow.Flow[T], string, ...flow.Arg) R, plain func(holds []int64) int64,
) operation {
	return operation{name: method, traits: summarises, draw: func(d *dice) call {
		e := d.condition()
		return call{
			"$x." + method + "(" + e.args() + ")",
			func(x flow.Flow[T]) R { return of(x, e.text, flow.Vars{"k": e.k}) },
			func(o *twin) array { return column(plain(e.mask(o).data)) },
		}
	}}
}

func groupings[T any]() []operation {
	return []operation{
		{name: "Histogram", traits: summarises | needsNumbers | needsScalars, draw: func(d *dice) call {
			bins, lo, width := d.groups(), d.number()-4, d.number()
			return call{
				fmt.Sprintf("$x.Histogram(%d, %d, %d)", bins, lo, lo+bins*width),
				func(x flow.Flow[T]) flow.Flow[uint32] {
					return x.Histogram(bins, float64(lo), float64(lo+bins*width))
				},
				func(o *twin) array { return column(binned(o.x.data, bins, lo, width)...) },
			}
		}},
		{name: "Rows.Histogram", traits: needsNumbers | needsScalars, draw: func(d *dice) call {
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
			groups := d.manyGroups()
			by := d.keying(groups)
			return call{
				fmt.Sprintf("flow.Bincount(%s, %d)", by.source("$x"), groups),
				func(x flow.Flow[T]) flow.Flow[uint32] { return flow.Bincount(keys(x, by.text, by.spread), groups) },
				func(o *twin) array {
					members := o.grouped(o.x, by.of(o, o.whole.x), groups)
					return o.matrix(groups, 1, func(g, _ int) int64 { return int64(members[g].rows) })
				},
			}
		}},
		sumBy[T, flow.Flow[T]]("SumBy"),
		sumBy[T, flow.Rows[T]]("Rows.SumBy"),
		{name: "ReduceBy", often: 2, traits: summarises, draw: func(d *dice) call {
			op, k, groups, whenEmpty := d.combiner(), d.number(), d.manyGroups(), drawConstant[T](d)
			by := d.keying(groups)
			return call{
				fmt.Sprintf(`$x.ReduceBy(%s, %d, %q, %s, flow.Vars{"k": %d})`,
					by.source("$y"), groups, op.text, whenEmpty.source, k),
				func(x, y flow.Flow[T]) flow.Flow[T] {
					return x.ReduceBy(keys(y, by.text, by.spread), groups, op.text, whenEmpty.value, flow.Vars{"k": k})
				},
				func(o *twin) array {
					members := o.grouped(o.x, by.of(o, o.whole.y), groups)
					return o.matrix(groups, 1, func(g, _ int) int64 {
						if members[g].rows == 0 {
							return whenEmpty.in(o)
						}
						return o.reduced(members[g].data, op, int64(k))
					})
				},
			}
		}},
	}
}

func sumBy[T any, X interface {
	SumBy(keys flow.Flow[uint32], groups int) X
}](name string) operation {
	return operation{name: name, often: 2, traits: summarises | needsNumbers, draw: func(d *dice) call {
		groups := d.groups()
		by, n := d.keying(groups), d.x.rows
		return call{
			fmt.Sprintf("$x.SumBy(%s, %d)", by.source(fmt.Sprintf("$y.Take(%d)", n)), groups),
			func(x X, y flow.Flow[T]) X { return x.SumBy(keys(y.Take(n), by.text, by.spread), groups) },
			func(o *twin) array {
				members := o.grouped(o.x, by.of(o, o.whole.y).slice(0, n), groups)
				for g := range members {
					members[g] = o.transposed(members[g])
				}
				return o.matrix(groups, o.x.cols, func(g, j int) int64 { return o.sum(members[g].row(j)) })
			},
		}
	}}
}
