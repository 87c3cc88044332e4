package compose

import (
	"fmt"
	"math"
	"reflect"

	"github.com/millrace-go/millrace/flow"
)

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
