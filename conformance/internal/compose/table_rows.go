package compose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/millrace-go/millrace/flow"
)

// This part of the table holds the operations that only Rows have.

func rowMaps[T flow.Scalar]() []operation {
	return []operation{
		{name: "Rows.Map", often: 3, draw: func(d *dice) call {
			e := drawExpression[T](d, binaryFormulas)
			e.text = withCasts[T]("let y = T(j); ") + e.text
			return call{
				"$x.Map(" + e.args() + ")",
				func(x flow.Rows[T]) flow.Rows[T] { return x.Map(e.text, flow.Vars{"k": e.k}) },
				func(o *twin) array { return o.mapped(o.x, func(x, i, j int64) int64 { return e.at(o, x, j, i) }) },
			}
		}},
		{name: "Rows.Map with Rows", often: 3, draw: func(d *dice) call {
			e := drawExpression[T](d, binaryFormulas)
			return call{
				"$x.Map(" + e.args(`"y": $y`) + ")",
				func(x, y flow.Rows[T]) flow.Rows[T] { return x.Map(e.text, flow.Vars{"k": e.k, "y": y}) },
				func(o *twin) array { return e.inStep(o, o.x, o.y) },
			}
		}},
		{name: "Rows.Map with a Value", often: 4, draw: func(d *dice) call {
			e := drawExpression[T](d, binaryFormulas)
			return call{
				"$x.Map(" + e.args(`"y": $y`) + ")",
				func(x flow.Rows[T], y flow.Value[T]) flow.Rows[T] {
					return x.Map(e.text, flow.Vars{"k": e.k, "y": y})
				},
				func(o *twin) array { return e.of(o, o.x, o.y.data[0]) },
			}
		}},
		{name: "Rows.Map with the sums of its rows", often: 2, draw: func(*dice) call {
			return call{
				`$x.Map("x + v[i] % 5", flow.Vars{"v": $x.Sum()})`,
				func(x flow.Rows[T]) flow.Rows[T] { return x.Map("x + v[i] % 5", flow.Vars{"v": x.Sum()}) },
				func(o *twin) array {
					sums := o.matrix(o.x.rows, 1, func(i, _ int) int64 { return o.sum(o.x.row(i)) })
					return o.mapped(o.x, func(x, i, _ int64) int64 { return o.wrap(x + sums.data[i]%5) })
				},
			}
		}},
		{name: "Rows.Map with a table", often: 2, traits: wholeY, draw: func(*dice) call {
			return call{
				`$x.Map("x + v[j]", flow.Vars{"v": $y})`,
				func(x flow.Rows[T], y flow.Flow[T]) flow.Rows[T] { return x.Map("x + v[j]", flow.Vars{"v": y}) },
				func(o *twin) array {
					return o.mapped(o.x, func(x, _, j int64) int64 { return o.wrap(x + o.at(o.y.data, j)) })
				},
			}
		}},
		{name: "MapRows", often: 3, draw: func(d *dice) call {
			n := d.x.cols + d.slip()
			const text = "x[0] * 2 + x[i % n]"
			return call{
				fmt.Sprintf(`$x.MapRows(%q, flow.Vars{"n": %d})`, text, n),
				func(x flow.Rows[T]) flow.Flow[T] { return x.MapRows(text, flow.Vars{"n": n}) },
				func(o *twin) array {
					return o.matrix(o.x.rows, 1, func(i, _ int) int64 {
						return o.wrap(o.at(o.x.row(i), 0)*2 + o.at(o.x.row(i), remainder(int64(i), int64(n))))
					})
				},
			}
		}},
		{name: "MapRowsTo", draw: func(*dice) call {
			return call{
				`flow.MapRowsTo[uint32]($x, "u32(abs(x[0])) ^ i")`,
				func(x flow.Rows[T]) flow.Flow[uint32] { return flow.MapRowsTo[uint32](x, "u32(abs(x[0])) ^ i") },
				func(o *twin) array {
					return o.matrix(o.x.rows, 1, func(i, _ int) int64 { return abs(o.at(o.x.row(i), 0)) ^ int64(i) })
				},
			}
		}},
		{name: "Pairs", often: 5, traits: wholeY, draw: func(d *dice) call {
			term, n := oneOf(d.steady, terms...), d.size(1, 2, 5, 33, 200)
			text := withCasts[T](term.text)
			return call{
				fmt.Sprintf("flow.Pairs($x, $y.Take(%d), %q)", n, text),
				func(x, y flow.Rows[T]) flow.Rows[T] { return flow.Pairs(x, y.Take(n), text) },
				func(o *twin) array { return o.paired(o.x, o.y.slice(0, n), term) },
			}
		}},
	}
}

func rowViews[T flow.Scalar]() []operation {
	return []operation{
		take[flow.Rows[T]]("Rows.Take"),
		skip[flow.Rows[T]]("Rows.Skip"),
		{name: "Flat", often: 8, draw: func(*dice) call {
			return call{"$x.Flat()", flow.Rows[T].Flat, func(o *twin) array { return column(o.x.data...) }}
		}},
		{name: "Transpose", often: 5, traits: wholeX, draw: func(*dice) call {
			return call{"$x.Transpose()", flow.Rows[T].Transpose, func(o *twin) array { return o.transposed(o.x) }}
		}},
		{name: "Cols", often: 3, draw: func(d *dice) call {
			lo := d.varying.IntN(d.x.cols/2 + 1)
			hi := max(lo, d.x.cols-d.varying.IntN(d.x.cols/2+1)) + d.slip()
			return call{
				fmt.Sprintf("$x.Cols(%d, %d)", lo, hi),
				func(x flow.Rows[T]) flow.Rows[T] { return x.Cols(lo, hi) },
				func(o *twin) array {
					o.agreed(hi, min(hi, o.x.cols))
					return o.matrix(o.x.rows, hi-lo, func(i, j int) int64 { return o.padded(o.x, i, lo+j) })
				},
			}
		}},
		{name: "Pick", often: 3, traits: wholeX, draw: func(d *dice) call {
			spread := d.x.rows + d.slip()
			return call{
				fmt.Sprintf("$x.Pick(keys($y, %d))", spread),
				func(x flow.Rows[T], y flow.Flow[T]) flow.Rows[T] { return x.Pick(keys(y, spread)) },
				func(o *twin) array {
					picked := o.keys(o.y, spread).data
					if slices.ContainsFunc(picked, func(row int64) bool { return row >= int64(o.x.rows) }) {
						o.fail(flow.ErrIndex)
					}
					return o.matrix(len(picked), o.x.cols, func(i, j int) int64 {
						return o.padded(o.x, int(picked[i]), j)
					})
				},
			}
		}},
	}
}

func rowReductions[T flow.Scalar]() []operation {
	return slices.Concat(
		rowReduction("Sum", 3, flow.Rows[T].Sum, (*twin).sum),
		rowReduction("Min", 1, flow.Rows[T].Min, (*twin).least),
		rowReduction("Max", 1, flow.Rows[T].Max, (*twin).greatest),
		rowReduction("ArgMin", 1, flow.Rows[T].ArgMin, (*twin).argMin),
		rowReduction("ArgMax", 1, flow.Rows[T].ArgMax, (*twin).argMax),
		rowStatistic("Mean", flow.Rows[T].Mean, mean),
		rowStatistic("Variance", flow.Rows[T].Variance, variance),
		rowStatistic("StdDev", flow.Rows[T].StdDev, stdDev),
		rowStatistic("LogSumExp", flow.Rows[T].LogSumExp, logSumExp),
		alongBothAxes[T, T](operation{name: "Rows.Reduce", often: 2, draw: func(d *dice) call {
			op, k := oneOf(d.steady, combiners...), d.number()
			reduce := func(o *twin, xs []int64) int64 { return o.reduced(xs, op, int64(k)) }
			return call{
				"$x.Reduce(" + arguments(op.text, k) + ")",
				func(x flow.Rows[T]) flow.Flow[T] { return x.Reduce(op.text, flow.Vars{"k": k}) },
				func(o *twin) array { return o.eachReduced(o.x, reduce) },
			}
		}}),
	)
}

func rowReduction[T, U flow.Scalar](
	method string, often int, of func(flow.Rows[T]) flow.Flow[U], plain func(o *twin, xs []int64) int64,
) []operation {
	return alongBothAxes[T, U](operation{name: "Rows." + method, often: often, draw: func(*dice) call {
		return call{"$x." + method + "()", of, func(o *twin) array { return o.eachReduced(o.x, plain) }}
	}})
}

func rowStatistic[T flow.Scalar](
	method string, of func(flow.Rows[T]) flow.Flow[float32], plain func(xs []int64) estimate,
) []operation {
	return alongBothAxes[T, float32](operation{name: "Rows." + method, traits: estimates, draw: func(*dice) call {
		return call{"$x." + method + "()", of, func(o *twin) array {
			o.isUnfit = o.isUnfit || o.x.cols == 0 && method == "LogSumExp" // which alone has an identity
			return o.estimated(o.x, plain)
		}}
	}})
}

// alongBothAxes adds to a reduction of rows that of columns, which a stream allows though it has no transpose.
func alongBothAxes[T, U flow.Scalar](ofRows operation) []operation {
	ofColumns := operation{name: ofRows.name + " of columns", traits: ofRows.traits | summarises}
	ofColumns.draw = func(d *dice) call {
		c := ofRows.draw(d)
		reduce := c.flow.(func(flow.Rows[T]) flow.Flow[U])
		return call{
			strings.Replace(c.text, "$x", "$x.Transpose()", 1),
			func(x flow.Rows[T]) flow.Flow[U] { return reduce(x.Transpose()) },
			func(o *twin) array {
				o.x = o.transposed(o.x)
				return c.twin(o)
			},
		}
	}
	return []operation{ofRows, ofColumns}
}
