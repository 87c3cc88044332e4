package compose

import (
	"fmt"
	"math"
	"reflect"

	"github.com/millrace-go/millrace/flow"
)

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
