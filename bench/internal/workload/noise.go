package workload

import (
	"math"
	"math/rand/v2"

	"github.com/millrace-go/millrace/flow"
)

// noise sums squares, since a plain sum could not be told from that of no numbers at all.
var noise = &Workload{
	Name: "normal-sum", About: "the sum of the squares of n normal random numbers", Size: 1e7,
	Inputs: noInputs,
	Flow:   func(r *Run) error { return get(r, flow.Normal(r.data.N, 1).On(r.backend).Map("x * x").Sum()) },
	Loop: func(d Data, _ int) func() Answer {
		return func() Answer {
			random, sum := rand.New(rand.NewPCG(1, 2)), 0.0
			for range d.N {
				x := random.NormFloat64()
				sum += x * x
			}
			return List[float64]{sum}
		}
	},
	// Each side has a generator of its own, so the sum need only be within six standard deviations of its mean.
	Want: func(d Data) Reference {
		mean := Probe{Want: float64(d.N), Scale: math.Sqrt(2 * float64(d.N))}
		return Reference{Len: 1, Probes: []Probe{mean}, Tolerance: Tolerance{Own: 6, Peer: 6}}
	},
}
