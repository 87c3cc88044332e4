package cpu_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/flow"
)

// Constant data is the hard case, since its roundings do not cancel.
func TestSumsOfDoublesKeepTheirBounds(t *testing.T) {
	const n, rows = 3 << 16, 384
	r := rand.New(rand.NewPCG(1, 2))
	for _, isa := range cpu.ISAs() {
		b := cpu.New(cpu.Options{ISA: isa})
		for range 12 {
			value := 1 + r.Float64()
			x := flow.From(slices.Repeat([]float64{value}, n)).On(b)
			check := func(name string, got float64, terms int, bound float64) {
				if off := math.FMA(value, float64(terms), -got) / got; !(math.Abs(off) <= bound) {
					t.Fatalf("%s: %s of %d times %v is off by %.2g", isa, name, terms, value, off)
				}
			}
			var sum, beside, last float64
			var columns, groups, running []float64
			for _, outputs := range [][]flow.Output{
				{x.Sum().To(&sum)},
				{x.Sum().To(&beside), x.Reduce("b").To(&last)}, // which must keep the order
				{x.Rows(rows).Transpose().Sum().To(&columns)},
				{x.SumBy(flow.Range(n).Map("x % 2u"), 2).To(&groups)},
				{x.Scan("a + b").To(&running)},
			} {
				if err := flow.Run(t.Context(), outputs...); err != nil {
					t.Fatal(err)
				}
			}
			check("the sum", sum, n, 1e-15)
			check("the sum beside another fold", beside, n, 1e-15)
			check("a column", columns[0], n/rows, 1e-15)
			check("a group", groups[0], n/2, 1e-15)
			for i, got := range running {
				check("the scan", got, i+1, 4e-15)
			}
		}
	}
}

func TestCompensatedSumsKeepInfinities(t *testing.T) {
	const n = 5000
	for _, isa := range cpu.ISAs() {
		for _, large := range []float64{math.Inf(1), math.MaxFloat64} {
			xs := slices.Repeat([]float64{0.1}, n)
			xs[7], xs[n/2] = large, large
			x := flow.From(xs).On(cpu.New(cpu.Options{ISA: isa}))
			var sum float64
			var group, running []float64
			err := flow.Run(t.Context(), x.Sum().To(&sum), x.SumBy(flow.Range(n).Map("0u"), 1).To(&group),
				x.Scan("a + b").To(&running))
			if err != nil {
				t.Fatal(err)
			}
			for _, got := range []float64{sum, group[0], running[n-1]} {
				if !math.IsInf(got, 1) {
					t.Errorf("%s: a sum with %v twice is %v", isa, large, got)
				}
			}
		}
	}
}
