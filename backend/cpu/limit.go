package cpu

import (
	"sync"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/backend/internal/screen"
	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// precision is that of subtracting the centre, which is all that packing does.
var precision = screen.Precision{Relative: 0x1p-24, Absolute: 0x1p-126}

// limitsSource gives each kind of score its limit. With none, even an infinite score is within it.
const limitsSource = `
fn or_infinity(limit: f32) -> f32 { return select(limit * 0x1p127f, limit, limit < NO_LIMIT); }

// This is twice the gap at which fuse.Contraction says that the sinks tell sums apart.
fn of_exact(kth: f32, norm: f32, largest_norm: f32, depth: f32) -> f32 {
    return or_infinity(select(NO_LIMIT, kth + abs(kth) * 0x1p-19f + 0x1p-89f, abs(kth) < 0x1p89f));
}

fn of_distances(kth: f32, norm: f32, largest_norm: f32, depth: f32) -> f32 {
    return or_infinity(distance_limit(kth, norm, depth, 1.0));
}

fn of_products(kth: f32, norm: f32, largest_norm: f32, depth: f32) -> f32 {
    return or_infinity(product_limit(kth, norm, largest_norm, depth, 1.0));
}
`

// The parameters of those functions.
const (
	kthParam = iota
	normParam
	largestNormParam
	depthParam
)

var limitSpecs = [scoreKinds]func() tile.Spec{
	exactScores:    limitSpec("of_exact"),
	distanceScores: limitSpec("of_distances"),
	productScores:  limitSpec("of_products"),
}

func limitSpec(name string) func() tile.Spec {
	return sync.OnceValue(func() tile.Spec {
		var f *ir.Func
		lib, err := wgsl.Parse(precision.Source() + limitsSource)
		if err == nil {
			f, err = lib.Func(name)
		}
		if err != nil {
			panic(err) // the text is ours
		}
		params := []tile.Param{tile.Lanes, tile.Lanes, tile.Fixed, tile.Fixed}
		return tile.Spec{Func: f, Params: params, Outputs: []tile.Output{{}}, LaneWords: 1}
	})
}
