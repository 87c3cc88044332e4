package workload

import (
	"math"

	"github.com/millrace-go/millrace/flow"
)

// narrowTypes holds the workloads over bytes and halves.
var narrowTypes = []*Workload{
	{
		Name: "byte-sum", About: "the exact sum of n bytes", Size: 1e7,
		Inputs: vectorOf[uint8](0, 256),
		Flow:   func(r *Run) error { return get(r, flow.Sum64(flowOf[uint8](r, 0))) },
		Loop: sumLoop(func(xs []uint8) (sum int64) {
			for _, x := range xs {
				sum += int64(x)
			}
			return sum
		}),
		Want: sumOf[uint8](0, func(x float64) float64 { return x }),
	},
	{
		Name: "half-sum", About: "the sum of n halves, in float32", Size: 1e7,
		Inputs: vectorOf[flow.Float16](0, 1),
		Flow:   func(r *Run) error { return get(r, flow.As[float32](flowOf[flow.Float16](r, 0)).Sum()) },
		Loop: sumLoop(func(xs []flow.Float16) (sum float64) {
			for _, x := range xs {
				sum += float64(x.Float32())
			}
			return sum
		}),
		Want: func(d Data) Reference {
			xs := valuesOf[flow.Float16](d, 0)
			return summed(d.N, within(1e-6), func(i int) float64 { return float64(xs[i].Float32()) })
		},
	},
	{
		Name: "gamma", About: "the gamma correction of n bytes, to bytes", Size: 1e7,
		Inputs: vectorOf[uint8](0, 256),
		Flow: func(r *Run) error {
			const corrected = "u32(255.0 * pow(f32(x) / 255.0, power) + 0.5)"
			return store(r, flowOf[uint8](r, 0).Map(corrected, flow.Vars{"power": gammaPower}))
		},
		Loop: arrayLoop(func(d Data, out []uint8) []uint8 {
			for i, x := range valuesOf[uint8](d, 0) {
				out[i] = gamma(x)
			}
			return out
		}),
		Libraries: map[string]Native{"table": gammaByTable},
		Want: func(d Data) Reference {
			xs := valuesOf[uint8](d, 0)
			return sampled(d.N, manyProbes, exactly, func(i int) (float64, float64) { return float64(gamma(xs[i])), 0 })
		},
	},
}

// gammaPower takes no byte so near to a tie that float32 could round it the other way.
const gammaPower = 1 / 2.2

func gamma(x uint8) uint8 { return uint8(255*math.Pow(float64(x)/255, gammaPower) + 0.5) }

func gammaByTable(d Data, threads int) func() Answer {
	xs, out := valuesOf[uint8](d, 0), make([]uint8, d.N)
	return func() Answer {
		var table [256]uint8
		for x := range table {
			table[x] = gamma(uint8(x))
		}
		split(d.N, threads, func(lo, hi int) struct{} {
			part := out[lo:hi]
			for i, x := range xs[lo:hi] {
				part[i] = table[x]
			}
			return struct{}{}
		})
		return List[uint8](out)
	}
}
