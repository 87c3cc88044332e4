package compose

import (
	"fmt"
	"math"

	"github.com/millrace-go/millrace/flow"
)

func filters[T any]() []operation {
	return []operation{
		{name: "Filter", often: 9, draw: func(d *dice) call {
			e := d.condition()
			return call{
				"$x.Filter(" + e.args() + ")",
				func(x flow.Flow[T]) flow.Flow[T] { return x.Filter(e.text, flow.Vars{"k": e.k}) },
				func(o *twin) array { return o.filtered(o.x, e.mask(o)) },
			}
		}},
		{name: "Filter by a Value", often: 6, draw: func(d *dice) call {
			field := d.field()
			text := d.element.field(field).spelled("x != y")
			return call{
				fmt.Sprintf(`$x.Filter(%q, flow.Vars{"y": $y})`, text),
				func(x flow.Flow[T], y flow.Value[T]) flow.Flow[T] { return x.Filter(text, flow.Vars{"y": y}) },
				func(o *twin) array {
					in := fieldOf(o.whole, field)
					differs := func(x, _, _ int64) int64 { return truth(x != in.y.data[0]) }
					return o.filtered(o.x, o.mapped(in.x, differs))
				},
			}
		}},
		{name: "Filter two by one condition", often: 3, draw: func(d *dice) call {
			field, k := d.field(), d.number()
			cond, sum, other := d.element.field(field).spelled("m > k"), d.element.spelled("x + y"), k+d.slip()
			const filter = `.Filter(%q, flow.Vars{"m": $z, "k": %d})`
			return call{
				fmt.Sprintf(`$x`+filter+`.Map(%q, flow.Vars{"y": $y`+filter+`})`, cond, k, sum, cond, other),
				func(x, y, z flow.Flow[T]) flow.Flow[T] {
					y = y.Filter(cond, flow.Vars{"m": z, "k": other})
					return x.Filter(cond, flow.Vars{"m": z, "k": k}).Map(sum, flow.Vars{"y": y})
				},
				func(o *twin) array {
					where := func(a array, k int) array {
						holds := func(m, _, _ int64) int64 { return truth(m > int64(k)) }
						return o.filtered(a, o.mapped(o.whole.z[field], holds))
					}
					return o.zipped(where(o.x, k), where(o.y, other), func(x, y, _ int64) int64 {
						return o.wrap(x + y)
					})
				},
			}
		}},
	}
}

func views[T any]() []operation {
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
