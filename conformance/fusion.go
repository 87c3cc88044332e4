package conformance

import (
	"fmt"
	"strings"

	"github.com/millrace-go/millrace/flow"
)

var fusionTests = []test{
	{"LongChain", longChain}, {"Diamonds", diamonds}, {"ManyInputs", manyInputs}, {"ManyOutputs", manyOutputs},
	{"Stencils", stencils}, {"ManyConcats", manyConcats}, {"LazyScalars", lazyScalars},
	{"ValuesNeverRecompile", valuesNeverRecompile},
}

func longChain(s *suite) {
	x := s.floats(0, 1)
	for range 5000 {
		x = x.Map("x + 1")
	}
	gives(s, x, 5000, 5001)
}

func diamonds(s *suite) {
	a, b := of[uint32](s, 1, 2), of[uint32](s, 3, 5)
	want := [2][2]uint32{{1, 3}, {2, 5}}
	for range 1200 {
		a, b = a.Map("x + y", flow.Vars{"y": b}), b.Map("x ^ y", flow.Vars{"y": a})
		for k, w := range want {
			want[k] = [2]uint32{w[0] + w[1], w[0] ^ w[1]}
		}
	}
	gives(s, a, want[0][0], want[1][0])
}

func manyInputs(s *suite) {
	const count = 40
	chain, vars := s.floats(0, 0), flow.Vars{}
	var inStep, gathered, lazy []string
	for k := 1; k <= count; k++ {
		y := []float32{float32(k), float32(2 * k)}
		chain = chain.Map("x + y", flow.Vars{"y": y})
		vars[fmt.Sprint("y", k)], vars[fmt.Sprint("t", k)] = y, append(make([]float32, k), y...)
		vars[fmt.Sprint("m", k)] = flow.From(y).Min()
		inStep, lazy = append(inStep, fmt.Sprint("y", k)), append(lazy, fmt.Sprint("m", k))
		gathered = append(gathered, fmt.Sprintf("t%d[u32(x) + %[1]du]", k))
	}
	gives(s, chain, 820, 1640)
	gives(s, s.floats(0, 1).Map(strings.Join(inStep, " + "), vars), 820, 1640)
	gives(s, s.floats(1, 0).Map(strings.Join(gathered, " + "), vars), 1640, 820)
	gives(s, s.floats(0, 1).Map("x + "+strings.Join(lazy, " + "), vars), 820, 821)
}

func manyOutputs(s *suite) {
	const count = 70
	x := s.count(1000)
	highest, kept := make([]uint32, count), make([][]uint32, count)
	var outs []flow.Output
	for k := range count {
		shifted := x.Map("x + k", flow.Vars{"k": k})
		outs = append(outs, shifted.Max().To(&highest[k]), shifted.Filter("i > 997u").To(&kept[k]))
	}
	s.check(flow.Run(s.Context(), outs...))
	for k := range uint32(count) {
		s.equal("results", append(kept[k], highest[k]), []uint32{998 + k, 999 + k, 999 + k})
	}
}

func stencils(s *suite) {
	want := whole[uint32](s, 500, 0, 1000)
	x := of(s, want...)
	for range 30 {
		x = x.Take(x.Len()-2).Map("x + 2u * y + z[i + 2u]", flow.Vars{"y": x.Skip(1).Take(x.Len() - 2), "z": x})
		want = generate(len(want)-2, func(i int) uint32 { return want[i] + 2*want[i+1] + want[i+2] })
	}
	gives(s, x, want...)
}

func manyConcats(s *suite) {
	grown, doubled := s.count(1), s.count(2)
	for k := range uint32(3000) {
		grown = grown.Concat(of(s, k+1))
	}
	for range 18 {
		doubled = doubled.Concat(doubled)
	}
	gives(s, grown.Map("x + i"), generate(3001, func(i int) uint32 { return 2 * uint32(i) })...)
	is(s, doubled.Sum(), 1<<18)
}

func lazyScalars(s *suite) {
	x := s.floats(2, 4, 6)
	gives(s, x.Map("(x - mean) / sd", flow.Vars{"mean": x.Mean(), "sd": x.StdDev()}), -1, 0, 1)
	is(s, x.Filter("x > mean", flow.Vars{"mean": x.Mean()}).Sum(), 6)
	gives(s, x.Map("x", flow.Vars{"unused": s.floats().Min(), "short": []float32{1}}), 2, 4, 6)
	fails(s, x.Map("x - least", flow.Vars{"least": s.floats().Min()}), flow.ErrEmpty)
}

func valuesNeverRecompile(s *suite) {
	run := func(a, b float32, n int) {
		x := s.floats(generate(n, func(int) float32 { return 1 })...)
		is(s, x.Map("x * a", flow.Vars{"a": a}).Map("x + b", flow.Vars{"b": b}).Sum(), (a+b)*float32(n))
	}
	run(2, 3, 1000)
	before := s.backend.Stats().KernelsCompiled
	run(5, 5, 1000)
	run(0, 1, 1004)
	s.equal("kernels compiled for new values and a new length", s.backend.Stats().KernelsCompiled, before)
}
