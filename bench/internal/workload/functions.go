package workload

import (
	"runtime"
	"sync"

	"github.com/millrace-go/millrace/flow"
)

// functions holds the workloads that call WGSL functions of their own.
var functions = []*Workload{
	{
		Name: "function", About: "a cubic of n values, called as a function, and a sum", Size: 1e7,
		Inputs: vector(0, 1),
		Flow:   func(r *Run) error { return get(r, r.in(0).Map("ease(x)", library()).Sum()) },
		Loop:   easeLoop,
		Want:   sumOf[float32](2e-6, ease[float64]),
	},
	{
		Name: "inline", About: "the same cubic of n values, written inline, and a sum", Size: 1e7,
		Inputs: vector(0, 1),
		Flow:   func(r *Run) error { return get(r, r.in(0).Map("x * x * (3.0 - 2.0 * x)").Sum()) },
		Loop:   easeLoop,
		Want:   sumOf[float32](2e-6, ease[float64]),
	},
	{
		Name: "mandelbrot", About: "escape counts of n × n pixels, up to 256 turns",
		Main: true, Size: 1024, MaxSize: 1 << 15,
		Inputs: noInputs,
		Flow: func(r *Run) error {
			side := r.data.N
			vars := flow.Vars{"side": side, "pitch": 3 / float64(side)}
			pixels := flow.Range(side * side).On(r.backend)
			const text = "escape(vec2f(f32(x % side), f32(x / side)) * pitch - vec2f(2.0, 1.5))"
			return store(r, pixels.Map(text, library(), vars))
		},
		Loop: mandelbrotLoop,
		Want: wantMandelbrot,
	},
	{
		Name: "pi", About: "how many of n hashed points fall in a quarter circle",
		Main: true, Size: 1e7, MaxSize: 1 << 32,
		Inputs: noInputs,
		Flow: func(r *Run) error {
			return get(r, flow.Range(r.data.N).On(r.backend).Filter("inCircle(x)", library()).Count())
		},
		Loop: func(d Data, _ int) func() Answer {
			return func() Answer { return List[float64]{countInCircle(0, d.N)} }
		},
		Want: func(d Data) Reference { return listed(exactly, sumRanges(d.N, runtime.NumCPU(), countInCircle)) },
	},
}

var library = sync.OnceValue(func() *flow.Lib {
	return flow.MustDefine(`
		fn ease(t: f32) -> f32 { return t * t * (3.0 - 2.0 * t); }

		fn escape(c: vec2f) -> u32 {
			var z = vec2f(0);
			for (var n = 0u; n < 256u; n++) {
				if (dot(z, z) > 4.0) { return n; }
				z = vec2f(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
			}
			return 256u;
		}

		fn pcg(seed: u32) -> u32 {
			let state = seed * 747796405u + 2891336453u;
			let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
			return (word >> 22u) ^ word;
		}

		fn inCircle(seed: u32) -> bool {
			let first = pcg(seed);
			let a = first >> 17u;
			let b = pcg(first) >> 17u;
			return a * a + b * b < (1u << 30u);
		}`)
})

func ease[T float](t T) T { return t * t * (3 - 2*t) }

var easeLoop = sumLoop(func(xs []float32) (sum float64) {
	for _, x := range xs {
		sum += float64(ease(x))
	}
	return sum
})

func escape[T float](re, im T) uint32 {
	var x, y T
	for n := range uint32(256) {
		if x*x+y*y > 4 {
			return n
		}
		x, y = x*x-y*y+re, 2*x*y+im
	}
	return 256
}

func mandelbrotLoop(d Data, _ int) func() Answer {
	side, pitch := d.N, 3/float32(d.N)
	counts := make([]uint32, side*side)
	return func() Answer {
		for row := range side {
			for col := range side {
				counts[row*side+col] = escape(float32(col)*pitch-2, float32(row)*pitch-1.5)
			}
		}
		return List[uint32](counts)
	}
}

// wantMandelbrot leaves out the pixels whose count a nudge changes: at the edge of
// the set, rounding decides.
func wantMandelbrot(d Data) Reference {
	const nudge = 2e-5
	side, pitch := d.N, 3/float64(d.N)
	probes := probeEach(spread(side*side, manyProbes), func(pixel int) []Probe {
		re, im := float64(pixel%side)*pitch-2, float64(pixel/side)*pitch-1.5
		count := escape(re, im)
		for _, by := range [][2]float64{{nudge, 0}, {-nudge, 0}, {0, nudge}, {0, -nudge}} {
			if escape(re+by[0], im+by[1]) != count {
				return nil
			}
		}
		return []Probe{{At: pixel, Want: float64(count)}}
	})
	return Reference{Len: side * side, Probes: probes, Tolerance: exactly}
}

func pcg(seed uint32) uint32 {
	state := seed*747796405 + 2891336453
	word := (state>>(state>>28+4) ^ state) * 277803737
	return word>>22 ^ word
}

func countInCircle(lo, hi int) float64 {
	count := 0
	for seed := lo; seed < hi; seed++ {
		first := pcg(uint32(seed))
		a, b := first>>17, pcg(first)>>17
		if a*a+b*b < 1<<30 {
			count++
		}
	}
	return float64(count)
}
