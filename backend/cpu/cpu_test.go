package cpu_test

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/conformance"
	"github.com/millrace-go/millrace/flow"
)

func TestSuite(t *testing.T) { conformance.Run(t, cpu.New(cpu.Options{})) }

func normal(n int) []float32 {
	r, xs := rand.New(rand.NewPCG(1, 2)), make([]float32, n)
	for i := range xs {
		xs[i] = float32(r.NormFloat64())
	}
	return xs
}

func TestBitsDoNotDependOnWorkers(t *testing.T) {
	xs := normal(3 << 20)
	results := func(workers int) []float32 {
		x := flow.From(xs).On(cpu.New(cpu.Options{Workers: workers})).Map("x * 1.1 + 0.3")
		parts := make([][]float32, 5)
		scalars := make([]float32, 2)
		err := flow.Run(t.Context(), x.Sum().To(&scalars[0]), x.Variance().To(&scalars[1]), x.Scan("a + b").To(&parts[0]),
			x.SumBy(flow.Range(len(xs)).Map("x % 5u"), 5).To(&parts[1]), x.Rows(96).Transpose().Sum().To(&parts[2]),
			x.Filter("x > 0.0").To(&parts[3]), flow.Pairs(x.Rows(96), x.Rows(96).Take(30), "x * y").Sum().To(&parts[4]))
		if err != nil {
			t.Fatal(err)
		}
		return slices.Concat(append(parts, scalars)...)
	}
	one := results(1)
	for _, workers := range []int{2, 8} {
		if !slices.Equal(results(workers), one) {
			t.Errorf("%d workers give other bits than 1", workers)
		}
	}
}

func TestWarmRunsAllocateNothingThatGrows(t *testing.T) {
	if raceDetector {
		t.Skip("the race detector makes pools drop their contents")
	}
	xs := normal(1 << 21)
	x := flow.From(xs).On(cpu.New(cpu.Options{Workers: 1}))
	out := make([]float32, len(xs))
	run := func() {
		z := x.Map("x - mean", flow.Vars{"mean": x.Mean()})
		for _, f := range []flow.Flow[float32]{z, z.Scan("a + b"), z.Filter("x > 0.0"), z.Sort()} {
			if err := flow.Run(t.Context(), f.To(&out)); err != nil {
				t.Fatal(err)
			}
		}
	}
	least := uint64(1 << 62) // a collection can empty the pools, so take the best of several
	for range 5 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		run()
		runtime.ReadMemStats(&after)
		least = min(least, after.TotalAlloc-before.TotalAlloc)
	}
	if least > 64<<10 {
		t.Errorf("a warm run over %d bytes allocates %d", 4*len(xs), least)
	}
}

func TestBadOptionsGiveErrors(t *testing.T) {
	for want, o := range map[string]cpu.Options{"instruction sets": {ISA: "mmx"}, "Workers": {Workers: -1}} {
		if _, err := flow.Range(3).On(cpu.New(o)).Max().Get(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives the error %v", o, err)
		}
	}
}
