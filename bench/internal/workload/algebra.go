package workload

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

// algebra holds filters, scans, groups, order and rows.
var algebra = slices.Concat([]*Workload{
	{
		Name: "query6", About: "TPC-H query 6 in shape: three conditions and a sum of products over n rows",
		Main: true, Size: 1e7,
		Inputs: func(n int) []Input {
			return []Input{
				{Seed: 1, Rows: n, Low: 900, High: 105000},
				{Seed: 2, Rows: n, Low: 0, High: 0.1},
				{Seed: 3, Rows: n, Low: 1, High: 51, Whole: true},
				{Seed: 4, Rows: n, Low: 0, High: 2556, Whole: true},
			}
		},
		Flow: func(r *Run) error {
			const wanted = "day >= 730.0 && day < 1095.0 && discount >= 0.05 && discount <= 0.07 && quantity < 24.0"
			columns := flow.Vars{"discount": r.in(1), "quantity": r.in(2), "day": r.in(3)}
			return get(r, r.in(0).Map("x * discount", columns).Filter(wanted, columns).Sum())
		},
		Loop: func(d Data, _ int) func() Answer {
			return func() Answer { return List[float64]{revenue(d, 0, d.N)} }
		},
		Want: func(d Data) Reference {
			part := func(lo, hi int) float64 { return revenue(d, lo, hi) }
			return listed(within(2e-6), sumRanges(d.N, runtime.NumCPU(), part))
		},
	},
	{
		Name: "compact", About: "a random half of n values, in order", Main: true, Size: 1e7,
		Inputs: vector(0, 1),
		Flow:   func(r *Run) error { return store(r, r.in(0).Filter("x > 0.5")) },
		Loop: arrayLoop(func(d Data, out []float32) []float32 {
			out = out[:0]
			for _, x := range d.Values[0] {
				if x > 0.5 {
					out = append(out, x)
				}
			}
			return out
		}),
		Want: wantUpperHalf,
	},
	{
		Name: "running-sum", About: "the running sum of n values", Main: true, Size: 1e7,
		Inputs: vector(0, 1),
		Flow:   func(r *Run) error { return store(r, r.in(0).Scan("a + b")) },
		Loop: arrayLoop(func(d Data, out []float32) []float32 {
			sum := 0.0
			for i, x := range d.Values[0] {
				sum += float64(x)
				out[i] = float32(sum)
			}
			return out
		}),
		Want: wantRunningSum,
	},
	histogram("histogram", "evenly spread", 256, vector(0, 1), true),
	histogram("histogram-4096", "evenly spread", 4096, vector(0, 1), false),
	histogram("histogram-equal", "equal", 256, vector(0.3, 0.3), false),
	{
		Name: "top-100", About: "the 100 largest of n values", Size: 1e7,
		Inputs: vector(0, 1),
		Flow: func(r *Run) error {
			values, _ := r.in(0).Largest(100)
			return collect(r, values)
		},
		Loop: arrayLoop(func(d Data, out []float32) []float32 { return largest(d.Values[0], 100, out) }),
		Want: func(d Data) Reference {
			ranks := spread(min(100, d.N), 100)
			for i := range ranks {
				ranks[i] = d.N - 1 - i
			}
			var values []float64
			for _, i := range indicesOfRanks[float32](d, ranks) {
				values = append(values, float64(d.Values[0][i]))
			}
			return listed(exactly, values...)
		},
	},
	{
		Name: "argsort", About: "the stable order of n values", Size: 1e6,
		Inputs: vector(0, 1),
		Flow:   func(r *Run) error { return store(r, r.in(0).ArgSort()) },
		Loop: arrayLoop(func(d Data, out []uint32) []uint32 {
			xs := d.Values[0]
			for i := range out {
				out[i] = uint32(i)
			}
			slices.SortFunc(out, func(a, b uint32) int { return cmp.Or(cmp.Compare(xs[a], xs[b]), cmp.Compare(a, b)) })
			return out
		}),
		Want: wantSorted(func(_ []float32, index int) float64 { return float64(index) }),
	},
},
	matrixSums("tall", "n × 256", 1<<15, func(n int) (int, int) { return n, 256 }),
	matrixSums("wide", "256 × n", 1<<15, func(n int) (int, int) { return 256, n }),
	matrixSums("narrow", "n × 4", 1<<21, func(n int) (int, int) { return n, 4 }),
)

func revenue(d Data, lo, hi int) (sum float64) {
	price, discount, quantity, day := d.Values[0], d.Values[1], d.Values[2], d.Values[3]
	for i := lo; i < hi; i++ {
		if day[i] >= 730 && day[i] < 1095 && discount[i] >= 0.05 && discount[i] <= 0.07 && quantity[i] < 24 {
			sum += float64(price[i]) * float64(discount[i])
		}
	}
	return sum
}

func wantUpperHalf(d Data) Reference {
	type part struct {
		kept   int
		probes []Probe
	}
	every := d.N/manyProbes + 1
	parts := split(d.N, runtime.NumCPU(), func(lo, hi int) (p part) {
		nextProbe := 0
		for _, x := range d.Values[0][lo:hi] {
			if x <= 0.5 {
				continue
			}
			if p.kept == nextProbe {
				p.probes = append(p.probes, Probe{At: p.kept, Want: float64(x)})
				nextProbe += every
			}
			p.kept++
		}
		return p
	})
	var want Reference
	for _, p := range parts {
		for _, probe := range p.probes {
			probe.At += want.Len
			want.Probes = append(want.Probes, probe)
		}
		want.Len += p.kept
	}
	return want
}

func wantRunningSum(d Data) Reference {
	want := Reference{Len: d.N, Tolerance: within(1e-5)}
	sum, next := 0.0, 0
	for _, place := range spread(d.N, manyProbes) {
		for _, x := range d.Values[0][next : place+1] {
			sum += float64(x)
		}
		next = place + 1
		want.Probes = append(want.Probes, Probe{place, sum, sum})
	}
	return want
}

func histogram(name, kind string, bins int, inputs func(int) []Input, main bool) *Workload {
	// With a power of two of bins over [0, 1], the product is exact.
	count := func(xs []float32) []uint32 {
		counts := make([]uint32, bins)
		for _, x := range xs {
			if x >= 0 && x <= 1 {
				counts[min(int(x*float32(bins)), bins-1)]++
			}
		}
		return counts
	}
	return &Workload{
		Name: name, About: fmt.Sprintf("%d bins of n %s values", bins, kind), Main: main, Size: 1e7,
		Inputs: inputs,
		Flow:   func(r *Run) error { return collect(r, r.in(0).Histogram(bins, 0, 1)) },
		Loop: func(d Data, _ int) func() Answer {
			return func() Answer { return List[uint32](count(d.Values[0])) }
		},
		Want: func(d Data) Reference {
			totals := make([]float64, bins)
			countPart := func(lo, hi int) []uint32 { return count(d.Values[0][lo:hi]) }
			for _, part := range split(d.N, runtime.NumCPU(), countPart) {
				for bin, n := range part {
					totals[bin] += float64(n)
				}
			}
			return listed(Tolerance{Peer: 1e-4}, totals...) // PyTorch counts in float32
		},
	}
}

// matrixSums returns the row sums and the column sums of one shape.
func matrixSums(name, about string, size int, shape func(n int) (rows, cols int)) []*Workload {
	inputs := func(n int) []Input {
		rows, cols := shape(n)
		return []Input{{Seed: 1, Rows: rows, Cols: cols, High: 1}}
	}
	maxSize := 1 << 30 / inputs(1)[0].Len()
	byRow := &Workload{
		Name: "row-sums-" + name, About: "the row sums of " + about, Size: size, MaxSize: maxSize,
		Inputs: inputs,
		Flow:   func(r *Run) error { return store(r, r.matrix(0).Sum()) },
		Loop: func(d Data, _ int) func() Answer {
			sums := make([]float32, d.Inputs[0].Rows)
			return func() Answer {
				for i := range sums {
					sums[i] = float32(total(d.row(0, i)))
				}
				return List[float32](sums)
			}
		},
		Want: func(d Data) Reference {
			return sampled(d.Inputs[0].Rows, manyProbes, within(1e-5), func(i int) (float64, float64) {
				sum := total(d.row(0, i))
				return sum, sum
			})
		},
	}
	byColumn := &Workload{
		Name: "column-sums-" + name, About: "the column sums of " + about, Size: size, MaxSize: maxSize,
		Inputs: inputs,
		Flow:   func(r *Run) error { return store(r, r.matrix(0).Transpose().Sum()) },
		Loop: func(d Data, _ int) func() Answer {
			sums := make([]float64, d.Inputs[0].Cols)
			return func() Answer { return List[float64](columnSums(d, sums)) }
		},
		Want: func(d Data) Reference {
			sums := columnSums(d, make([]float64, d.Inputs[0].Cols))
			return sampled(len(sums), manyProbes, within(1e-5), func(j int) (float64, float64) {
				return sums[j], sums[j]
			})
		},
	}
	return []*Workload{byRow, byColumn}
}

func total(xs []float32) (sum float64) {
	for _, x := range xs {
		sum += float64(x)
	}
	return sum
}

func columnSums(d Data, sums []float64) []float64 {
	clear(sums)
	for row := range slices.Chunk(d.Values[0], len(sums)) {
		for j, x := range row {
			sums[j] += float64(x)
		}
	}
	return sums
}
