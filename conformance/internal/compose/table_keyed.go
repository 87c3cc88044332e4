package compose

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/millrace-go/millrace/flow"
)

// This part of the table holds the operations that compare whole elements as keys, and those that write to places.

func keyed[T any]() []operation {
	type groups = flow.Groups[T, T]
	count := func(_ *twin, xs []int64) int64 { return int64(len(xs)) }
	first := func(_ *twin, xs []int64) int64 { return xs[0] }
	last := func(_ *twin, xs []int64) int64 { return xs[len(xs)-1] }
	return []operation{
		aggregate("Count", groups.Count, count), aggregate("Sum", groups.Sum, (*twin).sum).with(needsNumbers),
		aggregate("Min", groups.Min, (*twin).least), aggregate("Max", groups.Max, (*twin).greatest),
		aggregate("First", groups.First, first), aggregate("Last", groups.Last, last),
		groupMean("Mean", groups.Mean), groupMean("Mean64", groups.Mean64),
		{name: "Groups.Reduce", traits: summarises, draw: func(d *dice) call {
			op, k := d.combiner(), d.number()
			reduce := func(o *twin, xs []int64) int64 { return o.reduced(xs, op, int64(k)) }
			return call{
				"flow.GroupBy($x, $y).Reduce(" + arguments(op.text, k) + ")",
				func(x, y flow.Flow[T]) flow.Flow[T] { return flow.GroupBy(x, y).Reduce(op.text, flow.Vars{"k": k}) },
				func(o *twin) array { return o.eachGroup(reduce) },
			}
		}},
		{name: "Groups.Keys", traits: summarises, draw: func(*dice) call {
			return call{
				"flow.GroupBy($x, $x).Keys()",
				func(x flow.Flow[T]) flow.Flow[T] { return flow.GroupBy(x, x).Keys() },
				(*twin).distinct,
			}
		}},
		{name: "Unique", traits: summarises, draw: func(*dice) call {
			return call{"$x.Unique()", flow.Flow[T].Unique, (*twin).distinct}
		}},
		{name: "SearchSorted", often: 2, traits: wholeY, draw: func(*dice) call {
			return call{
				"$y.Sort().SearchSorted($x)",
				func(x, y flow.Flow[T]) flow.Flow[uint32] { return y.Sort().SearchSorted(x) },
				(*twin).places,
			}
		}},
		{name: "Scatter", often: 3, traits: wholeX | wholeY, draw: func(d *dice) call {
			by := d.keying(d.x.rows)
			return call{
				"$x.Scatter(" + by.source("$y") + ", $y)",
				func(x, y flow.Flow[T]) flow.Flow[T] { return x.Scatter(keys(y, by.text, by.spread), y) },
				func(o *twin) array { return o.scattered(by.of(o, o.whole.y).data) },
			}
		}},
	}
}

func aggregate[T, U any](
	method string, of func(flow.Groups[T, T]) flow.Flow[U], plain func(o *twin, xs []int64) int64,
) operation {
	return ofGroups(method, of, func(o *twin) array { return o.eachGroup(plain) })
}

func groupMean[T, U any](method string, of func(flow.Groups[T, T]) flow.Flow[U]) operation {
	return ofGroups(method, of, func(o *twin) array {
		means := array{cols: 1}
		for _, xs := range o.members(o.x, o.whole.y) {
			means.estimates = append(means.estimates, o.estimated(asRow(column(xs...)), mean).estimates...)
			means.rows++
		}
		return means
	}).with(estimates | needsScalars)
}

// ofGroups groups the values x by the keys y.
func ofGroups[T, U any](method string, of func(flow.Groups[T, T]) flow.Flow[U], plain func(o *twin) array) operation {
	return operation{name: "Groups." + method, traits: summarises, draw: func(*dice) call {
		return call{
			fmt.Sprintf("flow.GroupBy($x, $y).%s()", method),
			func(x, y flow.Flow[T]) flow.Flow[U] { return of(flow.GroupBy(x, y)) },
			plain,
		}
	}}
}

// compare orders element i of r and element j of other, by their fields.
func (r record) compare(i int, other record, j int) int {
	for k := range r {
		if order := cmp.Compare(r[k].data[i], other[k].data[j]); order != 0 {
			return order
		}
	}
	return 0
}

// inOrder returns the indices that sort r. All fields of a step get those of its first call.
func (o *twin) inOrder(r record) []int {
	if o.order == nil {
		o.order = make([]int, r.shape().rows)
		r.sort(o.order, 0, 1)
	}
	return o.order
}

// members returns the values of each group, in the order of the keys.
func (o *twin) members(values array, keys record) (groups [][]int64) {
	o.agreed(values.rows, keys.shape().rows)
	order := o.inOrder(keys)
	for place, i := range order {
		if place == 0 || keys.compare(order[place-1], keys, i) != 0 {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], o.padded(values, i, 0))
	}
	return groups
}

func (o *twin) eachGroup(reduce func(o *twin, xs []int64) int64) array {
	return column(each(o.members(o.x, o.whole.y), func(xs []int64) int64 { return reduce(o, xs) })...)
}

func (o *twin) distinct() array {
	return column(each(o.members(o.x, o.whole.x), func(xs []int64) int64 { return xs[0] })...)
}

// places gives, for each element of x, how many of y are less.
func (o *twin) places() array {
	order := o.inOrder(o.whole.y)
	return o.matrix(o.x.rows, 1, func(i, _ int) int64 {
		reaches := func(place int) bool { return o.whole.y.compare(order[place], o.whole.x, i) >= 0 }
		return int64(sort.Search(len(order), reaches))
	})
}

// scattered writes y to some places of x.
func (o *twin) scattered(places []int64) array {
	result := slices.Clone(o.x.data)
	for k, place := range places {
		if place < int64(len(result)) {
			result[place] = o.y.data[k]
		} else {
			o.fail(flow.ErrIndex)
		}
	}
	return column(result...)
}
