package compose

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/millrace-go/millrace/flow"
)

// This part of the table holds the operations that only Rows have.

func rowMaps[T any]() []operation {
	return []operation{
		{name: "Rows.Map", often: 3, draw: func(d *dice) call {
			e := d.expression(binaryFormulas, "y", "T(j)")
			return call{
				"$x.Map(" + e.args() + ")",
				func(x flow.Rows[T]) flow.Rows[T] { return x.Map(e.text, flow.Vars{"k": e.k}) },
				func(o *twin) array { return o.mapped(o.x, func(x, i, j int64) int64 { return e.at(o, x, j, i) }) },
			}
		}},
		{name: "Rows.Map with Rows", often: 3, draw: func(d *dice) call {
			e := d.expression(binaryFormulas)
			return call{
				"$x.Map(" + e.args(`"y": $y`) + ")",
				func(x, y flow.Rows[T]) flow.Rows[T] { return x.Map(e.text, flow.Vars{"k": e.k, "y": y}) },
				func(o *twin) array { return e.inStep(o, o.x, o.y) },
			}
		}},
		{name: "Rows.Map with a Value", often: 4, draw: func(d *dice) call {
			e := d.expression(binaryFormulas)
			return call{
				"$x.Map(" + e.args(`"y": $y`) + ")",
				func(x flow.Rows[T], y flow.Value[T]) flow.Rows[T] {
					return x.Map(e.text, flow.Vars{"k": e.k, "y": y})
				},
				func(o *twin) array { return e.of(o, o.x, o.y.data[0]) },
			}
		}},
		{name: "Rows.Map with the sums of its rows", often: 2, traits: needsNumbers, draw: func(d *dice) call {
			text := d.element.spelled("x + v[i] % 5")
			return call{
				fmt.Sprintf(`$x.Map(%q, flow.Vars{"v": $x.Sum()})`, text),
				func(x flow.Rows[T]) flow.Rows[T] { return x.Map(text, flow.Vars{"v": x.Sum()}) },
				func(o *twin) array {
					sums := o.matrix(o.x.rows, 1, func(i, _ int) int64 { return o.sum(o.x.row(i)) })
					return o.mapped(o.x, func(x, i, _ int64) int64 { return o.wrap(x + sums.data[i]%5) })
				},
			}
		}},
		{name: "a gradient", often: 2, traits: needsNumbers | summarises, draw: func(d *dice) call {
			text := d.element.spelled("x * (v[i] % 3)")
			return call{
				fmt.Sprintf(`$x.Map(%q, flow.Vars{"v": $x.Sum()}).Transpose().Sum()`, text),
				func(x flow.Rows[T]) flow.Flow[T] { return x.Map(text, flow.Vars{"v": x.Sum()}).Transpose().Sum() },
				func(o *twin) array {
					sums := o.eachReduced(o.x, (*twin).sum)
					scaled := o.mapped(o.x, func(x, i, _ int64) int64 { return o.wrap(x * (sums.data[i] % 3)) })
					return o.eachReduced(o.transposed(scaled), (*twin).sum)
				},
			}
		}},
		{name: "Rows.Map with a table", often: 2, traits: wholeY, draw: func(d *dice) call {
			text := d.element.spelled("x + v[j]")
			return call{
				fmt.Sprintf(`$x.Map(%q, flow.Vars{"v": $y})`, text),
				func(x flow.Rows[T], y flow.Flow[T]) flow.Rows[T] { return x.Map(text, flow.Vars{"v": y}) },
				func(o *twin) array {
					return o.mapped(o.x, func(x, _, j int64) int64 { return o.wrap(x + o.at(o.y.data, j)) })
				},
			}
		}},
		{name: "MapRows", often: 3, draw: func(d *dice) call {
			n := d.x.cols + d.slip()
			text := d.element.spelled("x[0] * 2 + x[i % n]")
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
		{name: "MapRowsTo", draw: func(d *dice) call {
			text := d.element.field(0).spelled("u32(abs(x[0])) ^ i")
			return call{
				fmt.Sprintf("flow.MapRowsTo[uint32]($x, %q)", text),
				func(x flow.Rows[T]) flow.Flow[uint32] { return flow.MapRowsTo[uint32](x, text) },
				func(o *twin) array {
					return o.matrix(o.x.rows, 1, func(i, _ int) int64 {
						return word.cast(o.x.scalar, abs(o.at(o.x.row(i), 0))) ^ int64(i)
					})
				},
			}
		}},
		{name: "Stencil", often: 4, traits: wholeX, draw: func(d *dice) call {
			border := flow.Border(d.steady.IntN(4))
			di, dj, k := oneOf(d.steady, -2, -1, 0, 1, 40), oneOf(d.steady, -3, -1, 1, 2, 900), d.number()
			other := oneOf(d.steady, "0", "k")
			text := fmt.Sprintf("select(at(%d, %d), at(1, -%s), (i + j) %% 3u == 0u)", di, dj, other)
			return call{
				fmt.Sprintf(`$x.Stencil(%q, flow.Border(%d), flow.Vars{"k": %d})`, text, border, k),
				func(x flow.Rows[T]) flow.Rows[T] { return x.Stencil(text, border, flow.Vars{"k": k}) },
				func(o *twin) array {
					return o.matrix(o.x.rows, o.x.cols, func(i, j int) int64 {
						switch {
						case (i+j)%3 != 0:
							return o.neighbour(border, i+di, j+dj)
						case other == "k":
							return o.neighbour(border, i+1, j-k)
						}
						return o.neighbour(border, i+1, j)
					})
				},
			}
		}},
		{name: "Rows.Scan", often: 3, draw: func(d *dice) call {
			op, k := d.combiner(), d.number()
			return call{
				"$x.Scan(" + arguments(op.text, k) + ")",
				func(x flow.Rows[T]) flow.Rows[T] { return x.Scan(op.text, flow.Vars{"k": k}) },
				func(o *twin) array {
					scan := func(row []int64) []int64 { return each(o.scanned(row, op, int64(k)), o.wrap) }
					return o.eachRow(o.x, o.x.cols, scan)
				},
			}
		}},
		softmax("Softmax", flow.Rows[T].Softmax, math.Exp),
		softmax("LogSoftmax", flow.Rows[T].LogSoftmax, func(logarithm float64) float64 { return logarithm }),
	}
}

// neighbour returns an element of x, at a row and a column that can lie outside it.
func (o *twin) neighbour(b flow.Border, i, j int) int64 {
	row, col := Bordered(b, i, o.x.rows), Bordered(b, j, o.x.cols)
	if min(row, col) < 0 {
		return 0
	}
	return o.x.row(row)[col]
}

// Bordered returns the place among n that a border puts at any other, or -1 for a zero.
func Bordered(b flow.Border, place, n int) int {
	inPeriod := (place%(2*n) + 2*n) % (2 * n)
	switch {
	case 0 <= place && place < n:
		return place
	case b == flow.Clamp:
		return min(max(place, 0), n-1)
	case b == flow.Wrap:
		return inPeriod % n
	case b == flow.Reflect:
		return min(inPeriod, 2*n-1-inPeriod)
	}
	return -1
}

func softmax(method string, of any, plain func(logarithm float64) float64) operation {
	return operation{name: method, often: 3, traits: estimates | needsFloats, draw: func(*dice) call {
		return call{"$x." + method + "()", of, func(o *twin) array { return o.softened(o.x, plain) }}
	}}
}

func rowViews[T any]() []operation {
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
			by := d.keying(d.x.rows)
			return call{
				"$x.Pick(" + by.source("$y") + ")",
				func(x flow.Rows[T], y flow.Flow[T]) flow.Rows[T] { return x.Pick(keys(y, by.text, by.spread)) },
				func(o *twin) array {
					picked := by.of(o, o.whole.y).data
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

func rowReductions[T any]() []operation {
	return slices.Concat(
		rowReduction("Sum", 3, needsNumbers, flow.Rows[T].Sum, (*twin).sum),
		rowReduction("Min", 1, 0, flow.Rows[T].Min, (*twin).least),
		rowReduction("Max", 1, 0, flow.Rows[T].Max, (*twin).greatest),
		rowReduction("ArgMin", 1, needsScalars, flow.Rows[T].ArgMin, (*twin).argMin),
		rowReduction("ArgMax", 1, needsScalars, flow.Rows[T].ArgMax, (*twin).argMax),
		rowStatistic("Mean", flow.Rows[T].Mean, mean),
		rowStatistic("Variance", flow.Rows[T].Variance, variance),
		rowStatistic("StdDev", flow.Rows[T].StdDev, stdDev),
		rowStatistic("LogSumExp", flow.Rows[T].LogSumExp, logSumExp),
		rowStatistic("Mean64", flow.Rows[T].Mean64, mean),
		rowStatistic("Variance64", flow.Rows[T].Variance64, variance),
		rowStatistic("StdDev64", flow.Rows[T].StdDev64, stdDev),
		rowStatistic("LogSumExp64", flow.Rows[T].LogSumExp64, logSumExp),
		alongBothAxes[T, T](operation{name: "Rows.Reduce", often: 2, draw: func(d *dice) call {
			op, k := d.combiner(), d.number()
			reduce := func(o *twin, xs []int64) int64 { return o.reduced(xs, op, int64(k)) }
			return call{
				"$x.Reduce(" + arguments(op.text, k) + ")",
				func(x flow.Rows[T]) flow.Flow[T] { return x.Reduce(op.text, flow.Vars{"k": k}) },
				func(o *twin) array { return o.eachReduced(o.x, reduce) },
			}
		}}),
	)
}

func rowReduction[T, U any](
	method string, often int, needs trait, of func(flow.Rows[T]) flow.Flow[U], plain func(o *twin, xs []int64) int64,
) []operation {
	return alongBothAxes[T, U](operation{name: "Rows." + method, often: often, traits: needs, draw: func(*dice) call {
		return call{"$x." + method + "()", of, func(o *twin) array { return o.eachReduced(o.x, plain) }}
	}})
}

func rowStatistic[T, U any](
	method string, of func(flow.Rows[T]) flow.Flow[U], plain func(xs []int64) estimate,
) []operation {
	const traits = estimates | needsScalars
	return alongBothAxes[T, U](operation{name: "Rows." + method, traits: traits, draw: func(*dice) call {
		return call{"$x." + method + "()", of, func(o *twin) array {
			hasIdentity := strings.HasPrefix(method, "LogSumExp")
			o.isUnfit = o.isUnfit || o.x.cols == 0 && hasIdentity
			return o.estimated(o.x, plain)
		}}
	}})
}

// alongBothAxes adds to a reduction of rows that of columns, which a stream allows though it has no transpose.
func alongBothAxes[T, U any](ofRows operation) []operation {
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
