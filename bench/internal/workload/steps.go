package workload

import "math"

// ranged is an input of T within a range. It lacks a seed and a shape.
func ranged[T number](low, high float64) Input { return Input{Type: typeOf[T](), Low: low, High: high} }

// usual is the input of T where the values do not matter. No sum of it overflows, and none of floats cancels.
func usual[T number]() Input {
	switch any(T(0)).(type) {
	case uint8:
		return ranged[T](0, 256)
	case int32:
		return ranged[T](-10, 11)
	case int64:
		return ranged[T](-1<<33, 1<<33)
	}
	return ranged[T](0, 1)
}

var (
	unit   = usual[float32]()
	signed = ranged[float32](-1, 1)
	logits = ranged[float32](-8, 8)
)

// flat adds a vector of n values, and the like: each is named for the sizes that it has.
func (in Input) flat(d *draw)      { d.add(in, "n", "") }
func (in Input) table(d *draw)     { d.add(in, "rows", "cols") }
func (in Input) perRow(d *draw)    { d.add(in, "rows", "") }
func (in Input) perColumn(d *draw) { d.add(in, "cols", "") }
func (in Input) others(d *draw)    { d.add(in, "others", "cols") }

// by adds a matrix of any two sizes, or a vector if cols is empty.
func (in Input) by(rows, cols string) step { return func(d *draw) { d.add(in, rows, cols) } }

// size draws a size that is no more than n.
func size(name string, low, high int) step { return sizeWithin(name, low, high, "n") }

// sizeWithin draws a size that is no more than another.
func sizeWithin(name string, low, high int, limit string) step {
	return func(d *draw) { d.choose(name, Span{low, high}, d.sizes[limit]) }
}

// costly divides n, for work that takes some times as long as a pass over its input.
func costly(times int) step {
	return func(d *draw) {
		if _, isPinned := d.Pins["n"]; !isPinned {
			d.sizes["n"] = max(d.sizes["n"]/times, 1<<9)
		}
	}
}

// columns shapes n elements as at least two rows.
func columns(low, high int) step {
	return func(d *draw) {
		cols := d.choose("cols", Span{low, high}, d.sizes["n"]/2)
		d.setRows(max(d.sizes["n"]/cols, 2))
	}
}

var anyColumns = columns(2, 1<<16)

// samples is columns with many more rows than columns.
func samples(mostColumns int) step {
	return func(d *draw) { columns(2, min(mostColumns, int(math.Sqrt(float64(d.sizes["n"]/8)))))(d) }
}

// grid shapes n elements as an image.
func grid(d *draw) {
	side := int(math.Sqrt(float64(d.sizes["n"])))
	columns(side/2, 2*side)(d)
}

// pairs draws the sizes for each of some rows with each of some others, over the columns that both have. There are as
// many rows as keep each matrix within n elements, and the terms within 256 n.
func pairs(rows, others, cols Span) step {
	return func(d *draw) {
		const termsEach = 256
		n := d.sizes["n"]
		depth := d.choose("cols", cols, n/max(others.Low, rows.Low))
		width := d.choose("others", others, n/max(depth, rows.Low))
		most := max(min(n/depth, n/width, termsEach*n/(depth*width)), rows.Low)
		if rows.High == plenty.High {
			d.setRows(most)
		} else {
			d.choose("rows", rows, most)
		}
	}
}

// plenty is as many rows as fit.
var plenty = Span{16, math.MaxInt32}

// keys adds a key for each of some things. They are spread evenly, or skewed by up to three squarings.
func keys(things string, mostGroups int) step {
	return func(d *draw) {
		in := ranged[uint32](0, float64(d.choose("groups", Span{2, mostGroups}, d.sizes[things])))
		in.Skew = d.choose("skew", Span{0, 3}, 3)
		d.add(in, things, "")
	}
}

var anyKeys = keys("n", 1<<22)

// below adds some indices below a size.
func below(count, limit string) step {
	return func(d *draw) { d.add(ranged[uint32](0, float64(d.sizes[limit])), count, "") }
}

// loosely sets the tolerance, for work that magnifies roundings.
func loosely(own float64) step {
	return func(d *draw) { d.Tolerance = Tolerance{Own: own, Peer: max(own, 1e-2)} }
}

func fromHost(d *draw) { d.FromHost = true }

// besideLoop gives the workload a Go loop.
func besideLoop(loop Native) step { return func(d *draw) { d.Loop = loop } }
