package workload

import (
	"math"
	"sync"

	"github.com/millrace-go/millrace/flow"
)

type body struct {
	Position [3]float32
	Mass     float32
}

// softening is added to each squared distance. It has a twin in peers/cases.py.
const softening = 1e-4

var gravity = sync.OnceValue(func() *flow.Lib {
	return flow.MustDefine(`
		struct Body { position: vec3f, mass: f32 }

		fn pull(on: Body, by: Body, softening: f32) -> vec3f {
			let gap = by.position - on.position;
			let nearness = inverseSqrt(dot(gap, gap) + softening);
			return gap * (by.mass * nearness * nearness * nearness);
		}`)
})

var nBody = &Workload{
	Name: "n-body", About: "the pull of softened gravity on each of n bodies, by Cross", Size: 2048, MaxSize: 1 << 20,
	Inputs: func(n int) []Input {
		return []Input{{Seed: 1, Rows: n, Cols: 3, Low: -1, High: 1}, {Seed: 2, Rows: n, Low: 0.5, High: 1.5}}
	},
	records: func(d Data) array {
		bodies := make(arrayOf[body], d.N)
		for i := range bodies {
			bodies[i] = body{Position: [3]float32(d.row(0, i)), Mass: d.Values[1][i]}
		}
		return bodies
	},
	Flow: func(r *Run) error {
		bodies, vars := flowOf[body](r, 0), flow.Vars{"softening": softening}
		pulls := flow.Cross[[3]float32](bodies, bodies, "pull(x, y, softening)", gravity(), vars)
		return storeAs[vectors](r, pulls.Sum())
	},
	Loop: func(d Data, _ int) func() Answer {
		bodies, pulls := valuesOf[body](d, 0), make(vectors, d.N)
		return func() Answer {
			for i, on := range bodies {
				pulls[i] = pullOn(on.Position, bodies)
			}
			return pulls
		}
	},
	Want: wantPulls,
}

// vectors is the Answer that lists the components of each vector in turn.
type vectors [][3]float32

func (v vectors) Len() int         { return 3 * len(v) }
func (v vectors) At(i int) float64 { return float64(v[i/3][i%3]) }

func pullOn(at [3]float32, bodies []body) [3]float32 {
	var x, y, z float32
	for i := range bodies {
		by := &bodies[i]
		dx, dy, dz := by.Position[0]-at[0], by.Position[1]-at[1], by.Position[2]-at[2]
		squared := dx*dx + dy*dy + dz*dz + softening
		weight := by.Mass / (squared * float32(math.Sqrt(float64(squared))))
		x, y, z = x+dx*weight, y+dy*weight, z+dz*weight
	}
	return [3]float32{x, y, z}
}

func wantPulls(d Data) Reference {
	bodies := valuesOf[body](d, 0)
	return sampled(3*d.N, 1024, within(1e-5), func(at int) (sum, sizes float64) {
		on, axis := bodies[at/3].Position, at%3
		for _, by := range bodies {
			squared := squaredGap[float64](by.Position[:], on[:]) + softening
			pull := (float64(by.Position[axis]) - float64(on[axis])) * float64(by.Mass) / (squared * math.Sqrt(squared))
			sum, sizes = sum+pull, sizes+math.Abs(pull)
		}
		return sum, sizes
	})
}
