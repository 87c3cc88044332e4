package compose

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

// table holds every operation, for each element type. A new one needs an entry and nothing else.
var table = slices.Concat(
	operationsOn[float32](), operationsOn[int32](), operationsOn[uint32](),
	integerOperations[int32](), integerOperations[uint32](),
)

func operationsOn[T flow.Scalar]() []*operation {
	return typed[T](slices.Concat(
		sources[T](), maps[T](), filters[T](), views[T](), orderings[T](), reductions[T](), groupings[T](),
		rowMaps[T](), rowViews[T](), rowReductions[T](), loops[T](),
	)...)
}

func integerOperations[T int32 | uint32]() []*operation {
	return typed[T](operation{name: "Sum64", traits: summarises, draw: func(*dice) call {
		return call{"flow.Sum64($x)", flow.Sum64[T], func(o *twin) array {
			var total int64
			for _, x := range o.x.data {
				total += x
			}
			return column(total)
		}}
	}})
}

func same(o *twin) array { return o.x }

func sources[T flow.Scalar]() []operation {
	return []operation{
		{name: "slice", draw: func(d *dice) call {
			n, seed, spread := d.length(), d.varying.Uint32N(100), oneOf[uint32](d.steady, 3, 9, 9, 9, 100, 100, 30000)
			if reflect.TypeFor[T]().Kind() == reflect.Float32 && n > 1<<13 {
				spread = min(spread, 9) // so that sums stay exact
			}
			return call{
				fmt.Sprintf("numbers[$T](%d, %d, %d)", n, seed, spread),
				func() []T { return numbers[T](n, seed, spread) },
				func(o *twin) array {
					xs := numbers[T](n, seed, spread)
					return o.matrix(n, 1, func(i, _ int) int64 { return int64(xs[i]) })
				},
			}
		}},
		{name: "From", often: 5, draw: func(*dice) call {
			return call{
				"flow.From($x).On(b)",
				func(s *session, x []T) flow.Flow[T] { return flow.From(x).On(s.backend) },
				same,
			}
		}},
		{name: "From a part", traits: detached, draw: func(d *dice) call {
			skip := min(d.number(), d.x.rows)
			return call{
				fmt.Sprintf("flow.From($x[%d:]).On(b)", skip),
				func(s *session, x []T) flow.Flow[T] { return flow.From(x[skip:]).On(s.backend) },
				func(o *twin) array { return o.x.slice(skip, math.MaxInt) },
			}
		}},
		{name: "Convert", traits: detached, draw: func(d *dice) call {
			spoiled := d.slip()*(d.offset(d.x.rows)+1) - 1
			return call{
				fmt.Sprintf("flow.Convert[$T](widened($x, %d)).On(b)", spoiled),
				func(s *session, x []T) flow.Flow[T] { return flow.Convert[T](widened(x, spoiled)).On(s.backend) },
				func(o *twin) array {
					return o.mapped(o.x, func(x, i, _ int64) int64 {
						if i == int64(spoiled) {
							return o.fail(flow.ErrOverflow)
						}
						return x
					})
				},
			}
		}},
		{name: "Range", traits: detached, draw: func(*dice) call {
			return call{
				"flow.Range(len($x)).On(b)",
				func(s *session, x []T) flow.Flow[uint32] { return flow.Range(len(x)).On(s.backend) },
				func(o *twin) array { return o.mapped(o.x, func(_, i, _ int64) int64 { return i }) },
			}
		}},
		{name: "Keep", often: 2, traits: detached, draw: func(*dice) call {
			return call{"kept(flow.From($x).On(b)).Flow", func(s *session, x []T) flow.Flow[T] {
				data := kept(flow.From(x).On(s.backend))
				s.toClose = append(s.toClose, data)
				return data.Flow
			}, same}
		}},
		{name: "Stream", often: 4, traits: oneShot | detached, draw: func(d *dice) call {
			size := oneOf(d.varying, 1, 7, 1000, 4096, 1<<14, 1<<22)
			size = max(size, d.x.rows/500)
			return call{
				fmt.Sprintf("flow.Stream(chunked($x, %d)).On(b)", size),
				func(s *session, x []T) flow.Flow[T] { return flow.Stream(counted(s, chunked(x, size))).On(s.backend) },
				same,
			}
		}},
		{name: "Read", often: 2, traits: seekable | detached, draw: func(*dice) call {
			return call{
				"flow.Read[$T](encoded($x)).On(b)",
				func(s *session, x []T) flow.Flow[T] { return flow.Read[T](encoded(x)).On(s.backend) },
				same,
			}
		}},
	}
}

func maps[T flow.Scalar]() []operation {
	return []operation{
		{name: "Map", often: 6, draw: func(d *dice) call {
			e := drawExpression[T](d, unaryFormulas)
			return call{
				"$x.Map(" + e.args() + ")",
				func(x flow.Flow[T]) flow.Flow[T] { return x.Map(e.text, flow.Vars{"k": e.k}) },
				func(o *twin) array { return e.of(o, o.x, 0) },
			}
		}},
		mapInStep[T, flow.Flow[T]]("Map with a flow", 6),
		mapInStep[T, []T]("Map with a slice", 1),
		{name: "Map with what both have", often: 4, draw: func(d *dice) call {
			e, n := drawExpression[T](d, binaryFormulas), min(d.x.rows, d.y.rows)
			skip := d.y.rows - n
			return call{
				fmt.Sprintf("$x.Take(%d).Map(%s)", n, e.args(fmt.Sprintf(`"y": $y.Skip(%d)`, skip))),
				func(x, y flow.Flow[T]) flow.Flow[T] {
					return x.Take(n).Map(e.text, flow.Vars{"k": e.k, "y": y.Skip(skip)})
				},
				func(o *twin) array { return e.inStep(o, o.x.slice(0, n), o.y.slice(skip, math.MaxInt)) },
			}
		}},
		mapWithValue[T, T]("Map with a Value", 12),
		mapWithValue[T, int]("Map with a count or an index", 12),
		mapWithValue[T, int64]("Map with a wide sum", 6),
		{name: "Map with a truth", often: 12, draw: func(*dice) call {
			return call{
				`$x.Map("select(x, x + 1, y)", flow.Vars{"y": $y})`,
				func(x flow.Flow[T], y flow.Value[bool]) flow.Flow[T] {
					return x.Map("select(x, x + 1, y)", flow.Vars{"y": y})
				},
				func(o *twin) array {
					return o.mapped(o.x, func(x, _, _ int64) int64 { return o.wrap(x + o.y.data[0]) })
				},
			}
		}},
		gather[T, flow.Flow[T]]("gather from a flow", 4),
		gather[T, []T]("gather from a slice", 1),
		{name: "gather with a guard", often: 2, traits: wholeY, draw: func(*dice) call {
			const text = "select(x, t[i], i < n)"
			return call{
				fmt.Sprintf(`$x.Map(%q, flow.Vars{"t": $y, "n": $y.Count()})`, text),
				func(x, y flow.Flow[T]) flow.Flow[T] { return x.Map(text, flow.Vars{"t": y, "n": y.Count()}) },
				func(o *twin) array { return o.joined(o.y.slice(0, o.x.rows), o.x.slice(o.y.rows, math.MaxInt)) },
			}
		}},
		mapTo[float32, T](), mapTo[int32, T](), mapTo[uint32, T](),
		{name: "Scan", often: 5, draw: func(d *dice) call {
			op, k := oneOf(d.steady, combiners...), d.number()
			return call{
				"$x.Scan(" + arguments(op.text, k) + ")",
				func(x flow.Flow[T]) flow.Flow[T] { return x.Scan(op.text, flow.Vars{"k": k}) },
				func(o *twin) array { return column(o.scanned(o.x.data, op, int64(k))...) },
			}
		}},
		{name: "Scan with a Value", often: 3, draw: func(d *dice) call {
			op := oneOf(d.steady, combiners...)
			return call{
				fmt.Sprintf(`$x.Scan(%q, flow.Vars{"k": $y})`, op.text),
				func(x flow.Flow[T], y flow.Value[T]) flow.Flow[T] { return x.Scan(op.text, flow.Vars{"k": y}) },
				func(o *twin) array { return column(o.scanned(o.x.data, op, o.y.data[0])...) },
			}
		}},
	}
}

func mapInStep[T flow.Scalar, Y any](name string, often int) operation {
	return operation{name: name, often: often, draw: func(d *dice) call {
		e := drawExpression[T](d, binaryFormulas)
		return call{
			"$x.Map(" + e.args(`"y": $y`) + ")",
			func(x flow.Flow[T], y Y) flow.Flow[T] { return x.Map(e.text, flow.Vars{"k": e.k, "y": y}) },
			func(o *twin) array { return e.inStep(o, o.x, o.y) },
		}
	}}
}

func mapWithValue[T flow.Scalar, Y any](name string, often int) operation {
	return operation{name: name, often: often, draw: func(d *dice) call {
		e := drawExpression[T](d, binaryFormulas)
		return call{
			"$x.Map(" + e.args(`"y": $y`) + ")",
			func(x flow.Flow[T], y flow.Value[Y]) flow.Flow[T] { return x.Map(e.text, flow.Vars{"k": e.k, "y": y}) },
			func(o *twin) array { return e.of(o, o.x, o.exact(o.y.data[0])) },
		}
	}}
}

func gather[T flow.Scalar, Y any](name string, often int) operation {
	return operation{name: name, often: often, traits: wholeY, draw: func(d *dice) call {
		at, n := oneOf(d.steady, lookups...), d.y.rows+d.slip()
		text := "x % 3 + t[" + at.text + "]"
		return call{
			fmt.Sprintf(`$x.Map(%q, flow.Vars{"t": $y, "n": %d})`, text, n),
			func(x flow.Flow[T], y Y) flow.Flow[T] { return x.Map(text, flow.Vars{"t": y, "n": n}) },
			func(o *twin) array {
				return o.mapped(o.x, func(x, i, _ int64) int64 {
					return o.wrap(x%3 + o.at(o.y.data, at.index(x, i, int64(n))))
				})
			},
		}
	}}
}

func mapTo[U, T flow.Scalar]() operation {
	to, text := reflect.TypeFor[U]().Name(), withCasts[U]("T(abs(x % 1000))")
	return operation{name: "MapTo " + to, draw: func(*dice) call {
		return call{
			fmt.Sprintf("flow.MapTo[%s]($x, %q)", to, text),
			func(x flow.Flow[T]) flow.Flow[U] { return flow.MapTo[U](x, text) },
			func(o *twin) array { return o.mapped(o.x, func(x, _, _ int64) int64 { return abs(x % 1000) }) },
		}
	}}
}

func filters[T flow.Scalar]() []operation {
	return []operation{
		{name: "Filter", often: 9, draw: func(d *dice) call {
			e := drawExpression[T](d, conditions)
			return call{
				"$x.Filter(" + e.args() + ")",
				func(x flow.Flow[T]) flow.Flow[T] { return x.Filter(e.text, flow.Vars{"k": e.k}) },
				func(o *twin) array { return o.filtered(o.x, e.of(o, o.x, 0)) },
			}
		}},
		{name: "Filter by a Value", often: 6, draw: func(*dice) call {
			return call{
				`$x.Filter("x != y", flow.Vars{"y": $y})`,
				func(x flow.Flow[T], y flow.Value[T]) flow.Flow[T] { return x.Filter("x != y", flow.Vars{"y": y}) },
				func(o *twin) array {
					return o.filtered(o.x, o.mapped(o.x, func(x, _, _ int64) int64 { return truth(x != o.y.data[0]) }))
				},
			}
		}},
		{name: "Filter two by one condition", often: 3, draw: func(d *dice) call {
			k := d.number()
			other := k + d.slip()
			const filter = `.Filter("m > k", flow.Vars{"m": $z, "k": %d})`
			return call{
				fmt.Sprintf(`$x`+filter+`.Map("x + y", flow.Vars{"y": $y`+filter+`})`, k, other),
				func(x, y, z flow.Flow[T]) flow.Flow[T] {
					y = y.Filter("m > k", flow.Vars{"m": z, "k": other})
					return x.Filter("m > k", flow.Vars{"m": z, "k": k}).Map("x + y", flow.Vars{"y": y})
				},
				func(o *twin) array {
					where := func(a array, k int) array {
						return o.filtered(a, o.mapped(o.z, func(m, _, _ int64) int64 { return truth(m > int64(k)) }))
					}
					return o.zipped(where(o.x, k), where(o.y, other), func(x, y, _ int64) int64 {
						return o.wrap(x + y)
					})
				},
			}
		}},
	}
}

func views[T flow.Scalar]() []operation {
	return []operation{
		take[flow.Flow[T]]("Take"),
		skip[flow.Flow[T]]("Skip"),
		{name: "Concat", often: 4, traits: joins, draw: func(*dice) call {
			return call{
				"$x.Concat($y)",
				func(x, y flow.Flow[T]) flow.Flow[T] { return x.Concat(y) },
				func(o *twin) array { return o.joined(o.x, o.y) },
			}
		}},
		{name: "Concat of three", traits: joins, draw: func(*dice) call {
			return call{
				"$x.Concat($y, $z)",
				func(x, y, z flow.Flow[T]) flow.Flow[T] { return x.Concat(y, z) },
				func(o *twin) array { return o.joined(o.x, o.y, o.z) },
			}
		}},
		{name: "Rows", often: 2, draw: func(d *dice) call {
			cols := d.width()
			for slips := d.slip() == 1; d.x.rows%cols != 0 && !slips; {
				cols--
			}
			return call{
				fmt.Sprintf("$x.Rows(%d)", cols),
				func(x flow.Flow[T]) flow.Rows[T] { return x.Rows(cols) },
				func(o *twin) array { return o.inRows(o.x, cols) },
			}
		}},
		{name: "Rows that are full", often: 6, draw: func(d *dice) call {
			cols := d.width()
			n := d.x.rows / cols * cols
			return call{
				fmt.Sprintf("$x.Take(%d).Rows(%d)", n, cols),
				func(x flow.Flow[T]) flow.Rows[T] { return x.Take(n).Rows(cols) },
				func(o *twin) array { return o.inRows(o.x.slice(0, n), cols) },
			}
		}},
		{name: "Windows", often: 4, draw: func(d *dice) call {
			w := d.width()
			return call{
				fmt.Sprintf("$x.Windows(%d)", w),
				func(x flow.Flow[T]) flow.Rows[T] { return x.Windows(w) },
				func(o *twin) array {
					return o.matrix(max(o.x.rows-w+1, 0), w, func(i, j int) int64 { return o.x.data[i+j] })
				},
			}
		}},
		{name: "Columns", often: 3, draw: func(*dice) call {
			return call{
				"flow.Columns($x, $y, $z)",
				func(x, y, z flow.Flow[T]) flow.Rows[T] { return flow.Columns(x, y, z) },
				func(o *twin) array {
					cols, rows := []array{o.x, o.y, o.z}, o.agreed(o.agreed(o.x.rows, o.y.rows), o.z.rows)
					return o.matrix(rows, len(cols), func(i, j int) int64 { return o.padded(cols[j], i, 0) })
				},
			}
		}},
	}
}

func take[X interface{ Take(n int) X }](name string) operation {
	return operation{name: name, often: 4, draw: func(d *dice) call {
		n := d.offset(d.x.rows)
		return call{
			fmt.Sprintf("$x.Take(%d)", n),
			func(x X) X { return x.Take(n) },
			func(o *twin) array { return o.x.slice(0, n) },
		}
	}}
}

func skip[X interface{ Skip(n int) X }](name string) operation {
	return operation{name: name, often: 4, draw: func(d *dice) call {
		n := min(d.offset(d.x.rows), d.offset(d.x.rows))
		return call{
			fmt.Sprintf("$x.Skip(%d)", n),
			func(x X) X { return x.Skip(n) },
			func(o *twin) array { return o.x.slice(n, math.MaxInt) },
		}
	}}
}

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

func loops[T flow.Scalar]() []operation {
	turns := func(d *dice) int { return oneOf(d.varying, 0, 1, 2, 2, 3, 3, 4, 9) }
	return []operation{
		{name: "Iterate", often: 12, traits: wholeX, draw: func(d *dice) call {
			n := turns(d)
			return call{
				fmt.Sprintf("flow.Iterate($x, %d, $next)", n),
				func(x flow.Flow[T], next func(flow.Flow[T]) flow.Flow[T]) flow.Flow[T] {
					return flow.Iterate(x, n, next)
				},
				func(o *twin) array { return o.iterated(n, false) },
			}
		}},
		{name: "Iterate from an unknown length", often: 7, traits: wholeX, draw: func(d *dice) call {
			n := turns(d)
			return call{
				fmt.Sprintf(`flow.Iterate($x.Filter("x == x"), %d, $next)`, n),
				func(x flow.Flow[T], next func(flow.Flow[T]) flow.Flow[T]) flow.Flow[T] {
					return flow.Iterate(x.Filter("x == x"), n, next)
				},
				func(o *twin) array { return o.iterated(n, true) },
			}
		}},
		{name: "IterateRows", often: 12, traits: wholeX, draw: func(d *dice) call {
			n := turns(d)
			return call{
				fmt.Sprintf("flow.IterateRows($x, %d, $next)", n),
				func(x flow.Rows[T], next func(flow.Rows[T]) flow.Rows[T]) flow.Rows[T] {
					return flow.IterateRows(x, n, next)
				},
				func(o *twin) array { return o.iterated(n, false) },
			}
		}},
	}
}
