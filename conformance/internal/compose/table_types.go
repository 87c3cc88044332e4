package compose

import (
	"fmt"
	"math"

	"github.com/millrace-go/millrace/flow"
)

// This part of the table holds the operations that change the element type.

// cast is a formula that takes x to any type.
type cast struct {
	text  string
	value func(x int64) int64
}

var (
	plainCast = cast{"T(x)", func(x int64) int64 { return x }}
	smallCast = cast{"T(abs(x % 100))", func(x int64) int64 { return abs(x % 100) }}
)

func (c cast) at(o *twin, from scalar, x int64) int64 { return o.computed(o.cast(from, c.value(x))) }

func (c cast) of(o *twin, a array) array {
	return o.mapped(a, func(x, _, _ int64) int64 { return o.wrap(c.at(o, a.scalar, x)) })
}

func casts[U, T any]() []*operation {
	to := elementFor[U]()
	return typed[T](
		castBy("MapTo", to, func(text string) any {
			return func(x flow.Flow[T]) flow.Flow[U] { return flow.MapTo[U](x, text) }
		}),
		castBy("RowsMapTo", to, func(text string) any {
			return func(x flow.Rows[T]) flow.Rows[U] { return flow.RowsMapTo[U](x, text) }
		}),
	)
}

func castBy(function string, to element, withText func(text string) any) operation {
	return operation{name: function, often: 2, draw: func(d *dice) call {
		c, first := oneOf(d.steady, plainCast, smallCast), d.field()
		text := to.spelledFrom(c.text, d.element, first)
		return call{
			fmt.Sprintf("flow.%s[%v]($x, %q)", function, to, text),
			withText(text),
			func(o *twin) array { return c.of(o, o.whole.x.field(first+o.position)) },
		}
	}}
}

func conversions[U, T flow.Scalar]() []*operation {
	to := elementFor[U]()
	return typed[T](conversion("As", to, flow.As[U, T]), conversion("RowsAs", to, flow.RowsAs[U, T]))
}

func conversion(function string, to element, of any) operation {
	return operation{name: function, draw: func(*dice) call {
		return call{fmt.Sprintf("flow.%s[%v]($x)", function, to), of, func(o *twin) array {
			mayRound := o.isFloat() && o.x.scalar.isFloat()
			return o.mapped(o.x, func(x, _, _ int64) int64 {
				if !mayRound && !o.holds(x) {
					return o.fail(flow.ErrOverflow)
				}
				return o.wrap(x)
			})
		}}
	}}
}

func convert[T float32 | int32 | uint32]() operation {
	return operation{name: "Convert", traits: detached, draw: func(d *dice) call {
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
	}}
}

// zipArray takes its second field from a slice.
func zipArray[T any]() operation {
	return operation{name: "Zip to an array", often: 20, draw: func(*dice) call {
		return call{
			"flow.Zip[[3]$T]($x, $y, $z)",
			func(x flow.Flow[T], y []T, z flow.Flow[T]) flow.Flow[[3]T] { return flow.Zip[[3]T](x, y, z) },
			func(o *twin) array { return o.member(o.x, o.y, o.z) },
		}
	}}
}

// zipStruct makes a struct S whose members have the types A, B and C.
func zipStruct[S, A, B, C any]() operation {
	a, b, c := elementFor[A](), elementFor[B](), elementFor[C]()
	second, third := b.spelledFrom(plainCast.text, a, 0), c.spelledFrom(smallCast.text, a, 0)
	return operation{name: "Zip to a struct", often: 20, draw: func(d *dice) call {
		n := min(d.x.rows, d.y.rows, d.z.rows)
		skip := d.y.rows - n
		return call{
			fmt.Sprintf("flow.Zip[%v]($x.Take(%d), flow.MapTo[%v]($y.Skip(%d), %q), flow.MapTo[%v]($z, %q))",
				elementFor[S](), n, b, skip, second, c, third),
			func(x, y, z flow.Flow[A]) flow.Flow[S] {
				return flow.Zip[S](x.Take(n), flow.MapTo[B](y.Skip(skip), second), flow.MapTo[C](z, third))
			},
			func(o *twin) array {
				members := []array{o.x.slice(0, n), o.y.slice(skip, math.MaxInt), o.z}
				k := o.route[0]
				members[k] = []cast{plainCast, plainCast, smallCast}[k].of(o, members[k])
				return o.member(members...)
			},
		}
	}}
}

func pairs[T flow.Scalar]() operation {
	return operation{name: "Pairs", often: 5, traits: wholeY, draw: func(d *dice) call {
		term, n := oneOf(d.steady, terms...), d.others()
		text := d.element.spelled(term.text)
		return call{
			fmt.Sprintf("flow.Pairs($x, $y.Take(%d), %q)", n, text),
			func(x, y flow.Rows[T]) flow.Rows[T] { return flow.Pairs(x, y.Take(n), text) },
			func(o *twin) array { return o.paired(o.x, o.y.slice(0, n), term) },
		}
	}}
}

func pairsTo[U, A, B flow.Scalar]() operation {
	to := elementFor[U]()
	return operation{name: "PairsTo", often: 2, traits: wholeY, draw: func(d *dice) call {
		term, n := oneOf(d.steady, terms...), d.others()
		text := to.spelled(operandInText.ReplaceAllString(term.text, "T($0)"))
		return call{
			fmt.Sprintf("flow.PairsTo[%v]($x, $y.Take(%d), %q)", to, n, text),
			func(x flow.Rows[A], y flow.Rows[B]) flow.Rows[U] { return flow.PairsTo[U](x, y.Take(n), text) },
			func(o *twin) array {
				cast := func(a array) array {
					return o.mapped(a, func(x, _, _ int64) int64 { return plainCast.at(o, a.scalar, x) })
				}
				return o.paired(cast(o.x), cast(o.y.slice(0, n)), term)
			},
		}
	}}
}
