package workload

import (
	"fmt"

	"github.com/millrace-go/millrace/flow"
)

// turns has a twin in peers/on_gpu.py.
const turns = 300

// iterations holds the workloads that repeat a small step.
var iterations = []*Workload{
	turnForms{
		flow:  func(x flow.Flow[float32]) flow.Flow[float32] { return x.Map("x * 0.999 + 0.5") },
		loop:  decay[float32],
		exact: decay[float64],
	}.repeated("turns", "0.999x + 0.5"),
	turnForms{
		flow: func(x flow.Flow[float32]) flow.Flow[float32] {
			return x.Map("x - 0.002 * mean", flow.Vars{"mean": x.Mean()})
		},
		loop:  recentre[float32],
		exact: recentre[float64],
	}.repeated("turns-with-mean", "x - 0.002·mean(x)"),
}

// turnForms is one turn. Its forms in Go work in place.
type turnForms struct {
	flow  func(flow.Flow[float32]) flow.Flow[float32]
	loop  func([]float32)
	exact func([]float64)
}

func (s turnForms) repeated(name, about string) *Workload {
	return &Workload{
		Name: name, About: fmt.Sprintf("%d turns of %s over n values", turns, about), Size: 1e4, MaxSize: 1 << 24,
		Inputs: vector(0, 1),
		Flow:   func(r *Run) error { return store(r, flow.Iterate(r.in(0), turns, s.flow)) },
		Loop: arrayLoop(func(d Data, out []float32) []float32 {
			copy(out, d.Values[0])
			for range turns {
				s.loop(out)
			}
			return out
		}),
		Want: func(d Data) Reference {
			xs := make([]float64, d.N)
			for i, x := range d.Values[0] {
				xs[i] = float64(x)
			}
			for range turns {
				s.exact(xs)
			}
			const twoRoundings = 0x1p-23
			return sampled(d.N, manyProbes, within(turns*twoRoundings), func(i int) (float64, float64) {
				return xs[i], max(xs[i], 1)
			})
		},
	}
}

func decay[T float](xs []T) {
	for i, x := range xs {
		xs[i] = x*T(float32(0.999)) + 0.5
	}
}

func recentre[T float](xs []T) {
	sum := 0.0
	for _, x := range xs {
		sum += float64(x)
	}
	shift := T(0.002 * sum / float64(len(xs)))
	for i := range xs {
		xs[i] -= shift
	}
}
