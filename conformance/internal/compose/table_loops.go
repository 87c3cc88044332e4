package compose

import (
	"fmt"

	"github.com/millrace-go/millrace/flow"
)

func loops[T any]() []operation {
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
			n, always := turns(d), d.element.field(0).spelled("x == x")
			return call{
				fmt.Sprintf("flow.Iterate($x.Filter(%q), %d, $next)", always, n),
				func(x flow.Flow[T], next func(flow.Flow[T]) flow.Flow[T]) flow.Flow[T] {
					return flow.Iterate(x.Filter(always), n, next)
				},
				func(o *twin) array { return o.iterated(n, true) },
			}
		}},
		{name: "RepeatUntil", often: 7, traits: wholeX, draw: func(d *dice) call {
			n := max(turns(d), 1)
			return call{
				fmt.Sprintf("repeatedUntil($x, %d, $next)", n),
				func(x flow.Flow[T], next func(flow.Flow[T]) flow.Flow[T]) flow.Flow[T] {
					return repeatedUntil(x, n, next)
				},
				func(o *twin) array { return o.iterated(n, false) },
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
