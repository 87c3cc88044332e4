package compose

import (
	"fmt"
	"math"
	"reflect"
	"sync"

	"github.com/millrace-go/millrace/flow"
)

func sources[T any]() []operation {
	return []operation{
		{name: "slice", often: min(len(elementFor[T]().fields), 2), draw: func(d *dice) call {
			n, seed := d.length(), d.varying.Uint64N(100)
			spread := oneOf[uint64](d.steady, 3, 9, 9, 9, 100, 100, 30000, 1<<34, 1<<62)
			if n > 1<<13 && (d.element.has(single) || d.element.has(half) || d.element.has(brain)) {
				spread = min(spread, 9) // so that sums stay exact
			}
			plain := sync.OnceValue(func() record {
				return d.element.decoded(reflect.ValueOf(numbers[T](n, seed, spread)))
			})
			return call{
				fmt.Sprintf("numbers[$T](%d, %d, %d)", n, seed, spread),
				func() []T { return numbers[T](n, seed, spread) },
				func(o *twin) array { return plain()[o.position] },
			}
		}},
		{name: "From", often: 5, inShards: inShards[T], draw: func(*dice) call {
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
		{name: "Range", traits: detached, draw: func(*dice) call {
			return call{
				"flow.Range(len($x)).On(b)",
				func(s *session, x []T) flow.Flow[uint32] { return flow.Range(len(x)).On(s.backend) },
				func(o *twin) array { return o.mapped(o.x, func(_, i, _ int64) int64 { return i }) },
			}
		}},
		{name: "Keep", often: 2, traits: detached, inShards: inShards[T], draw: func(*dice) call {
			return call{"kept(flow.From($x).On(b)).Flow", func(s *session, x []T) flow.Flow[T] {
				data := kept(flow.From(x).On(s.backend))
				s.toClose = append(s.toClose, data)
				return data.Flow
			}, same}
		}},
		{name: "Stream", often: 4, traits: oneShot | detached, inShards: inShards[T], draw: func(d *dice) call {
			size := oneOf(d.varying, 1, 7, 1000, 4096, 1<<14, 1<<22)
			size = max(size, d.x.rows/500)
			return call{
				fmt.Sprintf("flow.Stream(chunked($x, %d)).On(b)", size),
				func(s *session, x []T) flow.Flow[T] { return flow.Stream(counted(s, chunked(x, size))).On(s.backend) },
				same,
			}
		}},
		{name: "Read", often: 2, traits: seekable | detached, inShards: inShards[T], draw: func(*dice) call {
			return call{
				"flow.Read[$T](encoded($x)).On(b)",
				func(s *session, x []T) flow.Flow[T] { return flow.Read[T](encoded(x)).On(s.backend) },
				same,
			}
		}},
	}
}
