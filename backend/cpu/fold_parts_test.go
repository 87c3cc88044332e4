package cpu_test

import (
	"math"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/flow"
)

// A heavy fold of a few leaves runs in parts. The last leaf of these has fewer than the others.
func TestHeavyFoldsOfFewLeaves(t *testing.T) {
	const rows, cols = 3, 1<<17 + 9000
	const heavy = "1.0 + 0.001 * sin(x) * tanh(x - 0.1)"
	xs := normal(rows * cols)
	var want []float64 // for each row, and then for each column of the same values in rows of three
	for _, stride := range []struct{ row, col int }{{cols, 1}, {1, rows}} {
		for row := range rows {
			sum := 0.0
			for col := range cols {
				x := float64(xs[row*stride.row+col*stride.col])
				sum += 1 + 0.001*math.Sin(x)*math.Tanh(x-0.1)
			}
			want = append(want, sum/cols)
		}
	}
	means := func(o cpu.Options) []float32 {
		x := flow.From(xs).On(cpu.New(o))
		along, across := x.Rows(cols).Map(heavy).Mean(), x.Rows(rows).Transpose().Map(heavy).Mean()
		got, err := along.Concat(across).Collect(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return got
	}
	for _, isa := range cpu.ISAs() {
		got := means(cpu.Options{ISA: isa, Workers: 1})
		if !slices.EqualFunc(got, want, func(a float32, b float64) bool { return math.Abs(float64(a)-b) < 1e-6 }) {
			t.Errorf("%s gives %v, want %v", isa, got, want)
		}
		if shared := means(cpu.Options{ISA: isa, Workers: 8}); !slices.Equal(shared, got) {
			t.Errorf("%s gives %v on 8 workers, and %v on one", isa, shared, got)
		}
	}
}
