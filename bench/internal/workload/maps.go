package workload

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

// sums holds the sums of a map that run on several types.
var sums = []*Workload{
	linearSumOf[float32, float64](2, 1e-6).withLibrary("vek", vekSum).asMain(),
	linearSumOf[float64, float64](2, 1e-15),
	linearSumOf[int64, int64](1<<34, 0), // past one word, with a sum that a float64 holds
	expLogSumOf[float32](1e-5).withLibrary("vek", vekExpLog).asMain(),
	expLogSumOf[float64](5e-15),
}

// linearSumOf has values of T within ±reach, which its Go loop adds in S.
func linearSumOf[T, S number](reach, tolerance float64) *Workload {
	return &Workload{
		Name: nameFor[T]("sum"), About: "sum(2x+1) over n values", Size: 1e7,
		Inputs: vectorOf[T](-reach, reach),
		Flow:   func(r *Run) error { return get(r, flowOf[T](r, 0).Map(linearExpr).Sum()) },
		Loop:   sumLoop(linearSum[T, S]),
		Want:   sumOf[T](tolerance, linear),
	}
}

func expLogSumOf[T float](tolerance float64) *Workload {
	return &Workload{
		Name: nameFor[T]("explog"), About: "sum(exp(-x²)·log(1+|x|)) over n values", Size: 1e7,
		Inputs: vectorOf[T](-2, 2),
		Flow:   func(r *Run) error { return get(r, flowOf[T](r, 0).Map(expLogExpr).Sum()) },
		Loop:   sumLoop(expLogSum[T]),
		Want:   sumOf[T](tolerance, expLog),
	}
}

// maps holds the other chains of maps, and their reductions.
var maps = []*Workload{
	{
		Name: "chain", About: "eight arithmetic steps and a sum over n values", Main: true, Size: 1e7,
		Inputs: vector(-2, 2),
		Flow: func(r *Run) error {
			first := r.in(0).Map("x * 1.5").Map("x + 0.25").Map("x * x").Map("x - 0.5")
			return get(r, first.Map("x * 0.75").Map("x + 2.0").Map("x * x").Map("x * 0.125").Sum())
		},
		Loop: sumLoop(func(xs []float32) (sum float64) {
			for _, x := range xs {
				sum += float64(chain(x))
			}
			return sum
		}),
		Libraries: map[string]Native{"vek": vekChain},
		Want:      sumOf[float32](2e-6, chain[float64]),
	},
	{
		Name: "new-expression", About: "explog with a text that no run has seen, so that each compiles", Size: 1024,
		Inputs: vector(-2, 2),
		Flow: func(r *Run) error {
			// The bound changes no value. It is random to get past the driver's cache on disk too.
			unseen := fmt.Sprintf("max(x, -%d.0)", 2+rand.IntN(1<<24))
			return get(r, r.in(0).Map(unseen).Map(expLogExpr).Sum())
		},
		Loop: sumLoop(expLogSum[float32]),
		Want: sumOf[float32](1e-5, expLog),
	},
	{
		Name: "stats", About: "min, max, mean and standard deviation of n values", Main: true, Size: 1e7,
		Inputs: vector(-2, 2),
		Flow: func(r *Run) error {
			x := r.in(0)
			return get(r, x.Min(), x.Max(), x.Mean(), x.StdDev())
		},
		Loop: func(d Data, _ int) func() Answer {
			return func() Answer { return statsLoop(d.Values[0]) }
		},
		Want: wantStats,
	},
	{
		Name: "map", About: "2x+1 of n values, into a reused array", Main: true, Size: 1e7,
		Inputs: vector(-2, 2),
		Flow:   func(r *Run) error { return store(r, r.in(0).Map(linearExpr)) },
		Loop: arrayLoop(func(d Data, out []float32) []float32 {
			for i, x := range d.Values[0] {
				out[i] = 2*x + 1
			}
			return out
		}),
		Want: mapOf(linear),
	},
	{
		Name: "copy", About: "n values, into a reused array", Size: 1e7,
		Inputs:    vector(-2, 2),
		Flow:      func(r *Run) error { return store(r, r.in(0).Map("x")) },
		Loop:      func(d Data, _ int) func() Answer { return copyOnThreads(d, 1) },
		Libraries: map[string]Native{"copy": copyOnThreads},
		Want:      mapOf(func(x float64) float64 { return x }),
	},
	{
		Name: "black-scholes", About: "the prices of n call options, from three inputs", Main: true, Size: 4e6,
		Inputs: func(n int) []Input {
			return []Input{
				{Seed: 1, Rows: n, Low: 5, High: 30},
				{Seed: 2, Rows: n, Low: 1, High: 100},
				{Seed: 3, Rows: n, Low: 0.25, High: 10},
			}
		},
		Flow: func(r *Run) error {
			vars := flow.Vars{"strike": r.in(1), "years": r.in(2), "rate": rate, "volatility": volatility}
			return store(r, r.in(0).Map(callPriceExpr, vars))
		},
		Loop: arrayLoop(func(d Data, out []float32) []float32 {
			strike, years := d.Values[1], d.Values[2]
			for i, spot := range d.Values[0] {
				out[i] = float32(callPrice(spot, strike[i], years[i]))
			}
			return out
		}),
		Want: func(d Data) Reference {
			return sampled(d.N, manyProbes, within(1e-5), func(i int) (float64, float64) {
				spot, strike := d.Values[0][i], d.Values[1][i]
				return callPrice(spot, strike, d.Values[2][i]), float64(spot + strike)
			})
		},
	},
}

// sumLoop times a sum over the first input. Loops add floats in float64, because
// a running float32 sum of millions of terms would fail the check.
func sumLoop[T any, S number](sum func(xs []T) S) Native {
	return func(d Data, _ int) func() Answer {
		xs, total := valuesOf[T](d, 0), List[S]{0}
		answer := Answer(total) // made once, since a short loop would feel the allocation
		return func() Answer {
			total[0] = sum(xs)
			return answer
		}
	}
}

// arrayLoop times a loop that writes at most n values to out, and returns them.
func arrayLoop[T number](fill func(d Data, out []T) []T) Native {
	return func(d Data, _ int) func() Answer {
		out := make([]T, d.N)
		return func() Answer { return List[T](fill(d, out)) }
	}
}

func sumOf[T number](tolerance float64, term func(x float64) float64) func(Data) Reference {
	return func(d Data) Reference {
		xs := valuesOf[T](d, 0)
		return summed(d.N, within(tolerance), func(i int) float64 { return term(float64(xs[i])) })
	}
}

func mapOf(f func(x float64) float64) func(Data) Reference {
	return func(d Data) Reference {
		return sampled(d.N, manyProbes, within(1e-6), func(i int) (float64, float64) {
			return f(float64(d.Values[0][i])), 1
		})
	}
}

const linearExpr = "2 * x + 1"

func linear(x float64) float64 { return 2*x + 1 }

func linearSum[T, S number](xs []T) (sum S) {
	for _, x := range xs {
		sum += S(2*x + 1)
	}
	return sum
}

func chain[T float](x T) T {
	x = x*1.5 + 0.25
	x = (x*x-0.5)*0.75 + 2
	return x * x * 0.125
}

const expLogExpr = "exp(-x * x) * log(1.0 + abs(x))"

func expLog(x float64) float64 { return math.Exp(-x*x) * math.Log(1+math.Abs(x)) }

// expLogSum writes expLog out. As an argument, x would be widened into the register that holds the sum,
// and a processor that merges into that register would start no term before the last one is done.
func expLogSum[T float](xs []T) (sum float64) {
	for _, narrow := range xs {
		x := float64(narrow)
		sum += math.Exp(-x*x) * math.Log(1+math.Abs(x))
	}
	return sum
}

func statsLoop(xs []float32) Answer {
	low, high := float64(xs[0]), float64(xs[0])
	var sum, squares float64
	for _, narrow := range xs {
		x := float64(narrow)
		if x < low {
			low = x
		}
		if x > high {
			high = x
		}
		sum += x
		squares += x * x
	}
	n := float64(len(xs))
	return List[float64]{low, high, sum / n, math.Sqrt((squares - sum*sum/n) / (n - 1))}
}

func wantStats(d Data) Reference {
	xs, n := d.Values[0], float64(d.N)
	sum := sumOf[float32](0, func(x float64) float64 { return x })(d).Probes[0]
	mean := sum.Want / n
	squares := sumOf[float32](0, func(x float64) float64 { return (x - mean) * (x - mean) })(d).Probes[0]
	deviation := math.Sqrt(squares.Want / (n - 1))
	return Reference{Len: 4, Tolerance: within(1e-6), Probes: []Probe{
		{At: 0, Want: float64(slices.Min(xs))},
		{At: 1, Want: float64(slices.Max(xs))},
		{At: 2, Want: mean, Scale: sum.Scale / n},
		{At: 3, Want: deviation, Scale: 50 * deviation}, // the variance is promised to 1e-4
	}}
}

func copyOnThreads(d Data, threads int) func() Answer {
	out := make([]float32, d.N)
	return func() Answer {
		split(d.N, threads, func(lo, hi int) int { return copy(out[lo:hi], d.Values[0][lo:hi]) })
		return List[float32](out)
	}
}

const (
	rate       = 0.02
	volatility = 0.3

	callPriceExpr = `
		let spread = volatility * sqrt(years);
		let d1 = (log(x / strike) + (rate + 0.5 * volatility * volatility) * years) / spread;
		let d2 = d1 - spread;
		let n1 = 0.5 + 0.5 * erf(d1 * 0.70710678);
		let n2 = 0.5 + 0.5 * erf(d2 * 0.70710678);
		x * n1 - strike * exp(-rate * years) * n2`
)

func callPrice(spot, strike, years float32) float64 {
	s, k, t := float64(spot), float64(strike), float64(years)
	spread := volatility * math.Sqrt(t)
	d1 := (math.Log(s/k) + (rate+0.5*volatility*volatility)*t) / spread
	d2 := d1 - spread
	n1 := 0.5 + 0.5*math.Erf(d1*(1/math.Sqrt2))
	n2 := 0.5 + 0.5*math.Erf(d2*(1/math.Sqrt2))
	return s*n1 - k*math.Exp(-rate*t)*n2
}
