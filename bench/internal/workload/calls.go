package workload

import "github.com/millrace-go/millrace/flow"

// calls holds the workloads that show what a call costs, beyond its elements.
var calls = []*Workload{
	{
		Name: "sum-again", About: "sum(2x+1) over n values, by Get on a flow that is already built", Size: 600,
		Inputs: vector(-2, 2),
		Flow: func(r *Run) error {
			sum := stateOf(r, func() *flow.Value[float32] { return new(r.in(0).Map(linearExpr).Sum()) })
			return get(r, *sum)
		},
		Loop: sumLoop(linearSum[float32, float64]),
		Want: sumOf[float32](1e-6, linear),
	},
	someLength("new-length", "a length that changes with each call", func(n, call int) int {
		const prime = 7919 // so that every length comes once before any comes again
		return n - call*prime%(n/2+1)
	}),
	someLength("same-length", "the mean length of new-length", func(n, _ int) int { return n - n/4 }),
}

// someLength sums the first values, as many as length says for each call. The sum of the rest is
// looked up and added, so that all calls have one right answer.
func someLength(name, about string, length func(n, call int) int) *Workload {
	return &Workload{
		Name: name, About: "sum(2x+1) over the first of n values, at " + about, Size: 1 << 14, MaxSize: 1 << 24,
		Inputs: vector(-2, 2),
		Flow: func(r *Run) error {
			p := stateOf(r, func() *prefixes { return newPrefixes(r.data, length) })
			n, rest := p.next()
			err := get(r, r.first(n).Map(linearExpr).Sum())
			numbersOf[float32](r).values[0] += float32(rest)
			return err
		},
		Loop: func(d Data, threads int) func() Answer {
			p := newPrefixes(d, length)
			return sumLoop(func(xs []float32) float64 {
				n, rest := p.next()
				return linearSum[float32, float64](xs[:n]) + rest
			})(d, threads)
		},
		Want: sumOf[float32](1e-6, linear),
	}
}

// prefixes gives each call its length.
type prefixes struct {
	length func(n, call int) int
	calls  int
	rests  []float64 // the sum of the terms from each index on
}

func newPrefixes(d Data, length func(n, call int) int) *prefixes {
	p := &prefixes{length: length, rests: make([]float64, d.N+1)}
	for i := d.N - 1; i >= 0; i-- {
		p.rests[i] = p.rests[i+1] + linear(float64(d.Values[0][i]))
	}
	return p
}

func (p *prefixes) next() (n int, rest float64) {
	p.calls++
	n = p.length(len(p.rests)-1, p.calls)
	return n, p.rests[n]
}
