package compose

import (
	"fmt"
	"math"
	"strings"

	"github.com/millrace-go/millrace/flow"
)

func maps[T any]() []operation {
	return []operation{
		{name: "Map", often: 6, draw: func(d *dice) call {
			e := d.expression(unaryFormulas)
			return call{
				"$x.Map(" + e.args() + ")",
				func(x flow.Flow[T]) flow.Flow[T] { return x.Map(e.text, flow.Vars{"k": e.k}) },
				func(o *twin) array { return e.of(o, o.x, 0) },
			}
		}},
		mapInStep[T, flow.Flow[T]]("Map with a flow", 6),
		mapInStep[T, []T]("Map with a slice", 1),
		{name: "Map with what both have", often: 4, draw: func(d *dice) call {
			e, n := d.expression(binaryFormulas), min(d.x.rows, d.y.rows)
			skip := d.y.rows - n
			return call{
				fmt.Sprintf("$x.Take(%d).Map(%s)", n, e.args(fmt.Sprintf(`"y": $y.Skip(%d)`, skip))),
				func(x, y flow.Flow[T]) flow.Flow[T] {
					return x.Take(n).Map(e.text, flow.Vars{"k": e.k, "y": y.Skip(skip)})
				},
				func(o *twin) array { return e.inStep(o, o.x.slice(0, n), o.y.slice(skip, math.MaxInt)) },
			}
		}},
		{name: "Map with a constant", often: 2, draw: func(d *dice) call {
			e, y := d.expression(binaryFormulas), drawConstant[T](d)
			return call{
				"$x.Map(" + e.args(`"y": `+y.source) + ")",
				func(x flow.Flow[T]) flow.Flow[T] { return x.Map(e.text, flow.Vars{"k": e.k, "y": y.value}) },
				func(o *twin) array { return e.of(o, o.x, y.in(o)) },
			}
		}},
		mapWithValue[T, T]("Map with a Value", 12, "y"),
		mapWithValue[T, int]("Map with a count or an index", 12, "n"),
		mapWithValue[T, int64]("Map with a wide sum", 6, "n").with(needsGoInteger),
		{name: "Map with a truth", often: 12, draw: func(d *dice) call {
			text := d.element.spelled("select(x, x + 1, c)")
			return call{
				fmt.Sprintf(`$x.Map(%q, flow.Vars{"c": $y})`, text),
				func(x flow.Flow[T], y flow.Value[bool]) flow.Flow[T] { return x.Map(text, flow.Vars{"c": y}) },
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
		{name: "Cross", often: 8, traits: wholeY, draw: func(d *dice) call {
			e, n := d.expression(binaryFormulas, "i %", "(i + j) %"), d.others()
			return call{
				fmt.Sprintf("flow.Cross[$T]($x, $y.Take(%d), %s)", n, e.args()),
				func(x, y flow.Flow[T]) flow.Rows[T] {
					return flow.Cross[T](x, y.Take(n), e.text, flow.Vars{"k": e.k})
				},
				func(o *twin) array {
					return o.matrix(o.x.rows, min(n, o.y.rows), func(i, j int) int64 {
						return e.at(o, o.x.data[i], o.y.data[j], int64(i+j))
					})
				},
			}
		}},
	}
}

func scans[T any]() []operation {
	plain := func(o *twin, op combiner, k int64) array { return column(each(o.scanned(o.x.data, op, k), o.wrap)...) }
	return []operation{
		{name: "Scan", often: 5, draw: func(d *dice) call {
			op, k := d.combiner(), d.number()
			return call{
				"$x.Scan(" + arguments(op.text, k) + ")",
				func(x flow.Flow[T]) flow.Flow[T] { return x.Scan(op.text, flow.Vars{"k": k}) },
				func(o *twin) array { return plain(o, op, int64(k)) },
			}
		}},
		{name: "Scan with a Value", often: 3, draw: func(d *dice) call {
			op := d.combiner("k", "y")
			return call{
				fmt.Sprintf(`$x.Scan(%q, flow.Vars{"y": $y})`, op.text),
				func(x flow.Flow[T], y flow.Value[T]) flow.Flow[T] { return x.Scan(op.text, flow.Vars{"y": y}) },
				func(o *twin) array { return plain(o, op, o.y.data[0]) },
			}
		}},
		{name: "Scan of whole elements", often: 2, draw: func(d *dice) call {
			field, op := d.leader()
			return call{
				fmt.Sprintf("$x.Scan(%q)", op),
				func(x flow.Flow[T]) flow.Flow[T] { return x.Scan(op) },
				func(o *twin) array { return column(o.leaders(field)...) },
			}
		}},
	}
}

func mapInStep[T, Y any](name string, often int) operation {
	return operation{name: name, often: often, draw: func(d *dice) call {
		e := d.expression(binaryFormulas)
		return call{
			"$x.Map(" + e.args(`"y": $y`) + ")",
			func(x flow.Flow[T], y Y) flow.Flow[T] { return x.Map(e.text, flow.Vars{"k": e.k, "y": y}) },
			func(o *twin) array { return e.inStep(o, o.x, o.y) },
		}
	}}
}

// mapWithValue gives the Value the name y if it is an element, and else another.
func mapWithValue[T, Y any](name string, often int, y string) operation {
	return operation{name: name, often: often, draw: func(d *dice) call {
		e := d.expression(binaryFormulas, "y", y)
		return call{
			"$x.Map(" + e.args(fmt.Sprintf("%q: $y", y)) + ")",
			func(x flow.Flow[T], v flow.Value[Y]) flow.Flow[T] { return x.Map(e.text, flow.Vars{"k": e.k, y: v}) },
			func(o *twin) array {
				o.needsExact(math.Abs(float64(o.y.data[0])))
				return e.of(o, o.x, o.within(o.scalar.computed(), o.y.data[0]))
			},
		}
	}}
}

func gather[T, Y any](name string, often int) operation {
	return operation{name: name, often: often, traits: wholeY, draw: func(d *dice) call {
		at, field, n := oneOf(d.steady, lookups...), d.field(), d.y.rows+d.slip()
		text := "let at = " + d.element.field(field).spelled(at.text) + "; " + d.element.spelled("x % 3 + t[at]")
		return call{
			fmt.Sprintf(`$x.Map(%q, flow.Vars{"t": $y, "n": %d})`, text, n),
			func(x flow.Flow[T], y Y) flow.Flow[T] { return x.Map(text, flow.Vars{"t": y, "n": n}) },
			func(o *twin) array {
				key := o.whole.x[field]
				return o.mapped(o.x, func(x, i, _ int64) int64 {
					size := word.cast(key.scalar, abs(key.data[i]))
					return o.wrap(x%3 + o.at(o.y.data, at.index(size, i, int64(n))))
				})
			},
		}
	}}
}

func dispatch[T flow.Scalar]() operation {
	return operation{name: "Dispatch", often: 6, traits: wholeX | runsShader, draw: func(d *dice) call {
		scalar, n := strings.TrimSuffix(d.element.spelled("T(0)"), "(0)"), d.offset(d.x.rows)
		return call{
			fmt.Sprintf("reversed($x, %q, %d)", scalar, n),
			func(x flow.Flow[T]) flow.Flow[T] { return reversed(x, scalar, n) },
			func(o *twin) array {
				return o.matrix(n, 1, func(i, _ int) int64 { return o.at(o.x.data, int64(n-1-i)) })
			},
		}
	}}
}
