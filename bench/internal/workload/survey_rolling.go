package workload

import (
	"fmt"

	"github.com/millrace-go/millrace/flow"
)

var gridLib = flow.MustDefine(`
	fn box(reach: i32) -> f32 {
		var total = 0.0;
		for (var di = -reach; di <= reach; di++) {
			for (var dj = -reach; dj <= reach; dj++) { total += at(di, dj); }
		}
		return total / f32((2 * reach + 1) * (2 * reach + 1));
	}`)

const (
	heatExpr  = "x + 0.2 * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4.0 * x)"
	edgesExpr = "length(vec2f(f32(at(0, 1)) - f32(at(0, -1)), f32(at(1, 0)) - f32(at(-1, 0))))"
	lifeExpr  = `
		let around = at(-1, -1) + at(-1, 0) + at(-1, 1) + at(0, -1) + at(0, 1) + at(1, -1) + at(1, 0) + at(1, 1);
		u32((around | x) == 3u)`
)

func rolling[T number, V any](form string, reduce func(flow.Rows[T]) flow.Flow[V]) sketch {
	return sketch{form, steps{costly(4), size("width", 3, 4096), usual[T]().flat}, func(r *Run) error {
		return leave(r, reduce(flowOf[T](r, 0).Windows(r.size("width"))))
	}}
}

var surveyWindows = []sketch{
	rolling("rolling-sum", matrix.Sum),
	rolling("rolling-mean", matrix.Mean), rolling("rolling-mean", doubleMatrix.Mean64),
	rolling("rolling-deviation", matrix.StdDev), rolling("rolling-min", matrix.Min), rolling("rolling-max", matrix.Max),
	rolling("own-rolling", func(m matrix) singles { return m.Reduce(largerSize) }),
	{"convolve", steps{costly(4), size("width", 3, 256), unit.flat, unit.by("width", "")}, func(r *Run) error {
		return leave(r, r.in(0).Windows(r.size("width")).Map("x * w[j]", vars{"w": r.in(1)}).Sum())
	}},
	{"median-filter", steps{costly(64), size("reach", 1, 15), unit.flat}, func(r *Run) error {
		reach := r.size("reach")
		return leaveRows(r, r.in(0).Windows(2*reach+1).Sort().Cols(reach, reach+1))
	}},
	{"grid-by-views", steps{grid, unit.table}, func(r *Run) error {
		rows, cols := r.matrix(0).Dims()
		at := func(i, j int) matrix { return r.matrix(0).Skip(i).Take(rows-2).Cols(j, j+cols-2) }
		around := vars{"up": at(0, 1), "down": at(2, 1), "left": at(1, 0), "right": at(1, 2)}
		return leaveRows(r, at(1, 1).Map("up + down + left + right - 4.0 * x", around))
	}},
	{"heat", steps{grid, unit.table}, func(r *Run) error {
		return leaveRows(r, r.matrix(0).Stencil(heatExpr, flow.Clamp))
	}},
	{"edges", steps{grid, usual[uint8]().table}, func(r *Run) error {
		return leaveRows(r, flow.StencilTo[float32](rowsOf[uint8](r, 0), edgesExpr, flow.Reflect))
	}},
	{"life", steps{grid, ranged[uint8](0, 2).table}, func(r *Run) error {
		return leaveRows(r, rowsOf[uint8](r, 0).Stencil(lifeExpr, flow.Wrap))
	}},
	{"blur", steps{costly(2), grid, size("reach", 1, 5), unit.table}, func(r *Run) error {
		return leaveRows(r, r.matrix(0).Stencil(fmt.Sprintf("box(%d)", r.size("reach")), flow.Zero, gridLib))
	}},
	{"far-neighbour", steps{grid, sizeWithin("reach", 2, 4096, "cols"), unit.table}, func(r *Run) error {
		return leaveRows(r, r.matrix(0).Stencil("x - at(d, d)", flow.Wrap, vars{"d": r.size("reach")}))
	}},
}
