package workload

import (
	"math"
	"slices"
	"time"

	"github.com/millrace-go/millrace/ml"
	"github.com/millrace-go/millrace/ml/eml"
)

// learning holds the workloads of package ml, but for the matrix products.
var learning = []*Workload{
	nearest("nearest", "1024 centres in 128", 1024, 128, 1<<12, false),
	nearest("nearest-narrow", "256 centres in 8", 256, 8, 1<<16, true),
	kMeans("kmeans", "1024 clusters in 128", 1024, 128),
	kMeans("kmeans-narrow", "256 clusters in 64", 256, 64),
	{
		Name: "nearest-10", About: "the 10 nearest of n points in 128 dimensions, for 4096 queries", Size: 1 << 10, MaxSize: 1 << 22,
		Inputs: func(n int) []Input { return matricesOf[float32](4096, max(n, 10), 128) },
		Flow: func(r *Run) error {
			gaps, _ := ml.Nearest(r.matrix(0), r.matrix(1), 10)
			return store(r, gaps.Flat())
		},
		Loop: func(d Data, _ int) func() Answer {
			return func() Answer {
				var all List[float32]
				gaps := make([]float32, d.Inputs[1].Rows)
				for query := range d.Inputs[0].Rows {
					for point := range gaps {
						gaps[point] = -squaredGap[float32](d.row(0, query), d.row(1, point))
					}
					for _, gap := range largest(gaps, 10, nil) {
						all = append(all, -gap)
					}
				}
				return all
			}
		},
		Want: func(d Data) Reference {
			return Reference{4096 * 10, probeEach(spread(4096, 16), func(query int) (probes []Probe) {
				for rank, gap := range slices.Sorted(slices.Values(gapsFrom(d, query)))[:10] {
					probes = append(probes, Probe{query*10 + rank, gap, gap})
				}
				return probes
			}), within(1e-5)}
		},
	},
	{
		Name: "density", About: "the kernel density of n points in 3 dimensions, at n queries", Size: 2000, MaxSize: 1 << 20,
		Inputs: func(n int) []Input { return matricesOf[float32](n, n, 3) },
		Flow:   func(r *Run) error { return store(r, ml.KernelDensity(r.matrix(0), r.matrix(1), bandwidth)) },
		Loop: arrayLoop(func(d Data, out []float32) []float32 {
			for query := range out {
				out[query] = float32(density(d, query))
			}
			return out
		}),
		Want: func(d Data) Reference {
			return sampled(d.N, 256, within(3e-5), func(query int) (float64, float64) { return density(d, query), density(d, query) })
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
		Name: "eml", About: "the loss of an expression tree of 31 nodes, over n rows of 8 columns", Main: true, Size: 1e5, MaxSize: 1 << 27,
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

func matricesOf[T float](first, second, cols int) []Input {
	return []Input{
		{Type: typeOf[T](), Seed: 1, Rows: first, Cols: cols, High: 1},
		{Type: typeOf[T](), Seed: 2, Rows: second, Cols: cols, High: 1},
	}
}

func squaredGap[T float](a, b []float32) (sum T) {
	for k, x := range a {
		gap := T(x) - T(b[k])
		sum += gap * gap
	}
	return sum
}

// gapsFrom returns the squared distances from a row of the first input to all of the second.
func gapsFrom(d Data, row int) []float64 {
	gaps := make([]float64, d.Inputs[1].Rows)
	for k := range gaps {
		gaps[k] = squaredGap[float64](d.row(0, row), d.row(1, k))
	}
	return gaps
}

func nearestRow(point, centres []float32) (best int) {
	least := float32(math.Inf(1))
	for k := range len(centres) / len(point) {
		if gap := squaredGap[float32](point, centres[k*len(point):]); gap < least {
			best, least = k, gap
		}
	}
	return best
}

func nearest(name, about string, centres, dims, size int, main bool) *Workload {
	return &Workload{
		Name: name, About: "the nearest of " + about + " dimensions, for n points", Main: main, Size: size, MaxSize: 1 << 30 / dims,
		Inputs: func(n int) []Input { return matricesOf[float32](n, centres, dims) },
		Flow:   func(r *Run) error { return store(r, ml.SqDist(r.matrix(0), r.matrix(1)).ArgMin()) },
		Loop: arrayLoop(func(d Data, out []uint32) []uint32 {
			for i := range out {
				out[i] = uint32(nearestRow(d.row(0, i), d.Values[1]))
			}
			return out
		}),
		Want: func(d Data) Reference {
			return Reference{d.N, probeEach(spread(d.N, 1024), func(i int) []Probe {
				gaps := gapsFrom(d, i)
				if least := slices.Sorted(slices.Values(gaps)); least[1]-least[0] < 1e-3 {
					return nil // rounding could decide
				}
				return []Probe{{At: i, Want: float64(slices.Index(gaps, slices.Min(gaps)))}}
			}), exactly}
		},
	}
}

// kMeans has points around far-apart corners, so that the centroids after one iteration are known.
func kMeans(name, about string, k, dims int) *Workload {
	run := func(r *Run) (seconds float64, err error) {
		var ends []time.Time
		model, err := ml.KMeans(r.ctx, r.matrix(0), ml.KMeansOptions{
			K: k, MaxIter: 2, Init: r.data.Values[0][:k*dims], Progress: func(ml.Progress) { ends = append(ends, time.Now()) },
		})
		if err != nil {
			return 0, err
		}
		deliver(r, model.Centroids)
		return ends[len(ends)-1].Sub(ends[0]).Seconds(), nil
	}
	means := func(d Data, label func(i int) int) []float64 {
		sums, sizes := make([]float64, k*dims), make([]float64, k)
		for i := range d.Inputs[0].Rows {
			cluster := label(i)
			sizes[cluster]++
			for j, x := range d.row(0, i) {
				sums[cluster*dims+j] += float64(x)
			}
		}
		for at := range sums {
			sums[at] /= sizes[at/dims]
		}
		return sums
	}
	return &Workload{
		Name: name, About: "one k-means iteration with " + about + " dimensions, for n points", Size: 1 << 13, MaxSize: 1 << 30 / dims,
		Inputs: func(n int) []Input { return []Input{{Seed: 1, Rows: max(n, 2*k), Cols: dims, High: 1, Corners: k}} },
		Lap:    run,
		Flow: func(r *Run) error {
			_, err := run(r)
			return err
		},
		Loop: func(d Data, _ int) func() Answer {
			return func() Answer {
				return List[float64](means(d, func(i int) int { return nearestRow(d.row(0, i), d.Values[0][:k*dims]) }))
			}
		},
		Want: func(d Data) Reference {
			want := means(d, func(i int) int { return i % k })
			return sampled(len(want), manyProbes, within(1e-5), func(at int) (float64, float64) { return want[at], want[at] })
		},
	}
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

// tree is a chain to the right, which keeps its values in range. Every fourth leaf is a constant. It has a twin in peers/cases.py.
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

func treeLoss(d Data, row int) float64 {
	var wide [8]float64
	for k, x := range d.row(0, row) {
		wide[k] = float64(x)
	}
	miss := tree.value(&wide) - float64(d.Values[1][row])
	return miss * miss / float64(d.N)
}
