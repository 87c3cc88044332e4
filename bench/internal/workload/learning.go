package workload

import (
	"math"

	"github.com/millrace-go/millrace/ml"
	"github.com/millrace-go/millrace/ml/eml"
)

// learning holds the workloads of package ml, but for products, searches and k-means.
var learning = []*Workload{
	{
		Name: "density", About: "the kernel density of n points in 3 dimensions, at n queries",
		Size: 2000, MaxSize: 1 << 20,
		Inputs: func(n int) []Input { return []Input{unitCube.shaped(1, n, 3), unitCube.shaped(2, n, 3)} },
		Flow:   func(r *Run) error { return store(r, ml.KernelDensity(r.matrix(0), r.matrix(1), bandwidth)) },
		Loop: arrayLoop(func(d Data, out []float32) []float32 {
			for query := range out {
				out[query] = float32(density(d, query))
			}
			return out
		}),
		Want: func(d Data) Reference {
			return sampled(d.N, 256, within(3e-5), func(query int) (float64, float64) {
				return density(d, query), density(d, query)
			})
		},
	},
	{
		Name: "entropy", About: "the entropy of n rows of 65,536 values from 0 to 255", Size: 128, MaxSize: 1 << 14,
		Inputs: func(n int) []Input {
			return []Input{{Type: typeOf[int32](), Seed: 1, Rows: n, Cols: 1 << 16, High: 256}}
		},
		Flow: func(r *Run) error {
			entropies, err := ml.Entropy(r.ctx, rowsOf[int32](r, 0), ml.PlugIn)
			deliver(r, entropies)
			return err
		},
		Loop: arrayLoop(func(d Data, out []float64) []float64 {
			for row := range out {
				out[row] = entropy(d, row)
			}
			return out
		}),
		Want: func(d Data) Reference {
			return sampled(d.N, 256, within(1e-6), func(row int) (float64, float64) {
				return entropy(d, row), math.Log(256)
			})
		},
	},
	{
		Name: "eml", About: "the loss of an expression tree of 31 nodes, over n rows of 8 columns",
		Main: true, Size: 1e5, MaxSize: 1 << 27,
		Inputs: func(n int) []Input {
			return []Input{{Seed: 1, Rows: n, Cols: 8, Low: 0.5, High: 1.5}, {Seed: 2, Rows: n, High: 1}}
		},
		Flow: func(r *Run) error {
			losses, err := eml.MSE(r.ctx, []eml.Tree{tree.built}, r.matrix(0), r.in(1))
			deliver(r, losses)
			return err
		},
		Loop: func(d Data, _ int) func() Answer {
			return func() Answer {
				loss := 0.0
				for row := range d.N {
					loss += treeLoss(d, row)
				}
				return List[float64]{loss}
			}
		},
		Want: func(d Data) Reference {
			return summed(d.N, within(3e-5), func(row int) float64 { return treeLoss(d, row) })
		},
	},
}

const bandwidth = 0.1

func density(d Data, query int) (sum float64) {
	for point := range d.N {
		sum += math.Exp(squaredGap[float64](d.row(0, query), d.row(1, point)) * (-0.5 / bandwidth / bandwidth))
	}
	return sum / float64(d.N) / math.Pow(bandwidth*math.Sqrt(2*math.Pi), 3)
}

func entropy(d Data, i int) (h float64) {
	cols := d.Inputs[0].Cols
	row := valuesOf[int32](d, 0)[i*cols:][:cols]
	var counts [256]int
	for _, x := range row {
		counts[uint8(x)]++
	}
	for _, count := range counts {
		if p := float64(count) / float64(len(row)); p > 0 {
			h -= p * math.Log(p)
		}
	}
	return h
}

// walked is an expression tree as a Go programmer would walk it.
type walked struct {
	left, right *walked
	column      int // or -1 for a constant
	constant    float64
	built       eml.Tree
}

// tree is a chain to the right, which keeps its values in range. Every fourth leaf is a constant. It has a twin
// in peers/cases.py.
var tree = func() (t *walked) {
	for k := range 16 {
		leaf := &walked{column: k % 8, built: eml.Column(k % 8)}
		if constant := 0.5 + float32(k)/16; k%4 == k/4 {
			leaf = &walked{column: -1, constant: float64(constant), built: eml.Const(constant)}
		}
		if t != nil {
			leaf = &walked{left: leaf, right: t, built: eml.Node(leaf.built, t.built)}
		}
		t = leaf
	}
	return t
}()

func (t *walked) value(row *[8]float64) float64 {
	switch {
	case t.left != nil:
		return math.Exp(min(max(t.left.value(row), -50), 50)) - math.Log(min(max(t.right.value(row), 1e-12), 3.4e38))
	case t.column < 0:
		return t.constant
	}
	return row[t.column]
}

func treeLoss(d Data, row int) float64 { return tree.squaredMiss(d, row) / float64(d.N) }

func (t *walked) squaredMiss(d Data, row int) float64 {
	var wide [8]float64
	for k, x := range d.row(0, row) {
		wide[k] = float64(x)
	}
	miss := t.value(&wide) - float64(d.Values[1][row])
	return miss * miss
}
