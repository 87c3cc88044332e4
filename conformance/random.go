package conformance

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

var randomTests = []test{{"RandomPrograms", randomPrograms}, {"RandomPipelines", randomPipelines}}

// variables is what a random expression reads.
type variables [3]uint32

// term is a random expression, as text and as Go.
type term struct {
	text  string
	value func(v *variables) uint32
}

func (s *suite) term(depth int) term {
	if depth == 0 {
		k, n := s.random.IntN(len(variables{})), s.random.Uint32N(40)+1
		if s.random.IntN(3) == 0 {
			return term{fmt.Sprintf("(v%d + %du)", k, n), func(v *variables) uint32 { return v[k] + n }}
		}
		return term{fmt.Sprint("v", k), func(v *variables) uint32 { return v[k] }}
	}
	a, b := s.term(depth-1), s.term(s.random.IntN(depth))
	ops := []struct {
		form string
		eval func(a, b uint32) uint32
	}{
		{"(%s + %s)", func(a, b uint32) uint32 { return a + b }},
		{"(%s - %s)", func(a, b uint32) uint32 { return a - b }},
		{"(%s * %s)", func(a, b uint32) uint32 { return a * b }},
		{"(%s ^ %s)", func(a, b uint32) uint32 { return a ^ b }},
		{"(%s >> %s)", func(a, b uint32) uint32 { return a >> (b % 32) }},
		{"(%s %% %s)", func(a, b uint32) uint32 { return a % max(b, 1) }},
		{"min(%s, %s)", func(a, b uint32) uint32 { return min(a, b) }},
		{"select(%s, 3u, i32(%s) < 9)", func(a, b uint32) uint32 { return []uint32{a, 3}[flag(int32(b) < 9)] }},
		{"u32(f32(%s & 255u) * 3.0 + f32(%s & 63u) * 0.5)", func(a, b uint32) uint32 { return a&255*3 + b&63/2 }},
	}
	op := ops[s.random.IntN(len(ops))]
	text := fmt.Sprintf(op.form, a.text, b.text)
	return term{text, func(v *variables) uint32 { return op.eval(a.value(v), b.value(v)) }}
}

// model is a flow with what it should give.
type model struct {
	flow.Flow[uint32]
	want  []uint32
	story string
}

func (s *suite) randomStep(m model) model {
	n, k := len(m.want), 1+s.random.IntN(5)
	then := func(name string, f flow.Flow[uint32], want []uint32) model {
		return model{f, want, fmt.Sprintf("%s.%s[%d]", m.story, name, k)}
	}
	rows, whole := m.Take(n/k*k).Rows(k), m.want[:n/k*k]
	switch t := s.term(2); s.random.IntN(13) {
	case 0:
		return then(t.text, m.Map("let v0 = x; let v1 = i; let v2 = 9u; "+t.text), generate(n, func(i int) uint32 {
			return t.value(&variables{m.want[i], uint32(i), 9})
		}))
	case 1:
		others := kept(m.want, func(x uint32) bool { return x%7 != uint32(k) })
		return then("Filter", m.Filter("x % 7u != k", flow.Vars{"k": k}), others)
	case 2:
		return then("Scan", m.Scan("a + b"), running(m.want, func(a, b uint32) uint32 { return a + b }))
	case 3:
		return then("Skip", m.Skip(k), m.want[min(k, n):])
	case 4:
		return then("Concat", m.Concat(m.Take(100*k)), slices.Concat(m.want, m.want[:min(100*k, n)]))
	case 5:
		return then("Sort", m.Sort(), sorted(m.want))
	case 6:
		return then("Transpose", rows.Transpose().Flat(), transposed(whole, k))
	case 7:
		return then("RowMax", rows.Max(), eachRow(whole, k, slices.Max))
	case 8:
		lows := generate(max(n-k+1, 0), func(i int) uint32 { return slices.Min(m.want[i:][:k]) })
		return then("Windows", m.Windows(k).Min(), lows)
	case 9:
		gathered := m.Map("t[x % n] + i", flow.Vars{"t": m.Flow, "n": m.Count()})
		return then("Gather", gathered, generate(n, func(i int) uint32 {
			return m.want[m.want[i]%uint32(n)] + uint32(i)
		}))
	case 10:
		counts := make([]uint32, 300)
		for _, x := range m.want {
			counts[x%300]++
		}
		return then("Bincount", flow.Bincount(m.Map("x % 300u"), 300), counts)
	case 11:
		values, _ := m.Largest(50 * k)
		return then("Largest", values, picked(m.want, ranking(m.want, -1)[:min(50*k, n)]))
	}
	zipped := m.Map("x * 3u + y", flow.Vars{"y": m.Map("x >> 3u")})
	return then("Zip", zipped, generate(n, func(i int) uint32 { return m.want[i]*3 + m.want[i]>>3 }))
}

func randomPipelines(s *suite) {
	for range 50 {
		xs := whole[uint32](s, lengths[s.random.IntN(len(lengths)-1)], 0, 1<<32)
		m := model{of(s, xs...), xs, fmt.Sprint(len(xs), " elements")}
		for range 1 + s.random.IntN(6) {
			m = s.randomStep(m)
		}
		if gives(s, m.Flow, m.want...); s.Failed() {
			s.Fatal(m.story)
		}
	}
}
