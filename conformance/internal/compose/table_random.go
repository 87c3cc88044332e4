package compose

import (
	"fmt"
	"math"

	"github.com/millrace-go/millrace/conformance/internal/philox"
	"github.com/millrace-go/millrace/flow"
)

// randomNumbers are as many as x has elements.
func randomNumbers() []operation {
	type floats = flow.Flow[float32]
	return []operation{
		{name: "Uniform", often: 4, draw: func(d *dice) call {
			const text = "x + floor(16.0 * u)"
			n, seed := d.x.rows, d.varying.Uint64()
			return call{
				fmt.Sprintf(`$x.Map(%q, flow.Vars{"u": flow.Uniform(%d, %d)})`, text, n, seed),
				func(x floats) floats { return x.Map(text, flow.Vars{"u": flow.Uniform(n, seed)}) },
				func(o *twin) array {
					o.agreed(o.x.rows, n)
					return o.mapped(o.x, func(x, i, _ int64) int64 {
						return o.wrap(x + int64(16*philox.Draw{Index: uint32(i), Seed: seed}.Uniform()))
					})
				},
			}
		}},
		{name: "Normal", often: 2, traits: estimates, draw: func(d *dice) call {
			n, seed := d.x.rows, d.varying.Uint64()
			return call{
				fmt.Sprintf(`$x.Map("z", flow.Vars{"z": flow.Normal(%d, %d)})`, n, seed),
				func(x floats) floats { return x.Map("z", flow.Vars{"z": flow.Normal(n, seed)}) },
				func(o *twin) array {
					result := array{rows: o.agreed(o.x.rows, n), cols: 1}
					for i := range result.rows {
						z := philox.Draw{Index: uint32(i), Seed: seed}.Normal()
						result.estimates = append(result.estimates, estimate{z, philox.NormalTolerance * math.Abs(z)})
					}
					return result
				},
			}
		}},
	}
}
