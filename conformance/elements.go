package conformance

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
	"time"

	"github.com/millrace-go/millrace/flow"
)

// Every operation on every kind of scalar. The expected values are exact, from math/big.

var elementTests = []test{
	{"Float64", float64Kind.test}, {"Int64", durationKind.test}, {"Uint64", uint64Kind.test},
	{"Bytes", byteKind.test}, {"Int16", int16Kind.test}, {"Float16", float16Kind.test}, {"BFloat16", bfloat16Kind.test},
	{"Bools", bools}, {"Float64Sums", float64Sums}, {"Float64AtAnyScale", float64AtAnyScale},
	{"WideIntegersAreExact", wideIntegersAreExact}, {"NarrowResultsMustFit", narrowResultsMustFit},
	{"NumbersTakeTheirContext", numbersTakeTheirContext}, {"LackOfFloat64", lackOfFloat64},
}

// scalarKind says how to make and to read the numbers of a type.
type scalarKind[T flow.Scalar] struct {
	// draw gives numbers that need all bits of the type.
	draw  func(s *suite) T
	exact func(T) *big.Rat
	// whole gives a small whole number, and rounding is the share by which a sum can be off.
	whole    func(n int) T
	rounding float64
}

func integerKind[T flow.Scalar]() scalarKind[T] {
	return scalarKind[T]{
		draw:  func(s *suite) T { return T(s.random.Uint64()) },
		whole: func(n int) T { return T(n) },
		exact: func(x T) *big.Rat {
			if x < 0 {
				return new(big.Rat).SetInt64(int64(x))
			}
			return new(big.Rat).SetUint64(uint64(x))
		},
	}
}

// shortFloatKind is for a float of 16 bits, of which some are those of the fraction.
func shortFloatKind[T flow.Scalar](fractionBits int) scalarKind[T] {
	return scalarKind[T]{
		draw: func(s *suite) T {
			one := uint16(0x3fff) >> fractionBits << fractionBits
			return T(one - 5<<fractionBits + uint16(s.random.IntN(12<<fractionBits)) | uint16(s.random.IntN(2))<<15)
		},
		exact: func(x T) *big.Rat { return new(big.Rat).SetFloat64(shortFloat(uint16(x), fractionBits)) },
		whole: func(n int) T {
			bits := uint16(0)
			for shortFloat(bits, fractionBits) < float64(n) {
				bits++
			}
			return T(bits)
		},
	}
}

// shortFloat returns the number for the bits of a float of 16, as IEEE 754 defines it.
func shortFloat(bits uint16, fractionBits int) float64 {
	top, sign := 1<<(15-fractionBits)-1, 1-2*float64(bits>>15)
	exponent, fraction := int(bits)>>fractionBits&top, math.Ldexp(float64(bits&(1<<fractionBits-1)), -fractionBits)
	switch {
	case exponent == top && fraction == 0:
		return sign * math.Inf(1)
	case exponent == top:
		return math.NaN()
	case exponent == 0:
		return sign * math.Ldexp(fraction, 1-top/2)
	}
	return sign * math.Ldexp(1+fraction, exponent-top/2)
}

var (
	durationKind, uint64Kind = integerKind[time.Duration](), integerKind[uint64]()
	byteKind, int16Kind      = integerKind[byte](), integerKind[int16]()
	float16Kind              = shortFloatKind[flow.Float16](10)
	bfloat16Kind             = shortFloatKind[flow.BFloat16](7)
	float64Kind              = scalarKind[float64]{
		draw:     func(s *suite) float64 { return s.random.NormFloat64() },
		exact:    func(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) },
		whole:    func(n int) float64 { return float64(n) },
		rounding: 1e-15,
	}
)

func (k scalarKind[T]) number(x T) float64 {
	nearest, _ := k.exact(x).Float64()
	return nearest
}

func (k scalarKind[T]) compare(a, b T) int { return k.exact(a).Cmp(k.exact(b)) }

func (k scalarKind[T]) test(s *suite) {
	if k.rounding > 0 {
		s.needsFloat64()
	}
	values := generate(3*1667, func(int) T { return k.draw(s) })
	values[77], values[4000] = values[5], values[5]
	moves(s, values)
	orders(s, values, k.compare)
	k.extremes(s, values)
	k.arithmetic(s)
	k.statistics(s, values)
	k.histograms(s, values)
}

// moves checks the steps that only move elements. Their number is a multiple of 3.
func moves[T comparable](s *suite, values []T) {
	n, x := len(values), of(s, values...)
	keeps := generate(n, func(int) bool { return s.random.IntN(3) == 0 })
	rows := generate(50, func(int) uint32 { return s.random.Uint32N(uint32(n / 3)) })
	var kept []T
	for i, isKept := range keeps {
		if isKept {
			kept = append(kept, values[i])
		}
	}
	byKeep, seconds := flow.Vars{"keep": keeps}, generate(len(rows), func(i int) T { return values[3*rows[i]+1] })
	rotated := func(x flow.Flow[T]) flow.Flow[T] { return x.Skip(1).Concat(x.Take(1)) }
	for name, c := range map[string]struct {
		flow flow.Flow[T]
		want []T
	}{
		"From":      {x, values},
		"Map":       {x.Skip(1).Map("x"), values[1:]},
		"Keep":      {keep(s, x.Skip(2).Map("x")).Skip(1), values[3:]},
		"Concat":    {x.Take(7).Concat(keep(s, x).Skip(5)), slices.Concat(values[:7], values[5:])},
		"Filter":    {x.Filter("keep", byKeep), kept},
		"Stream":    {streamOf(s, values, 999).Filter("keep", byKeep), kept},
		"gather":    {flow.MapTo[T](of(s, rows...), "t[x]", flow.Vars{"t": values[1:]}), picked(values[1:], rows)},
		"Pick":      {x.Rows(3).Pick(of(s, rows...)).Cols(1, 2).Flat(), seconds},
		"MapRows":   {x.Rows(3).MapRows("x[i % 3]"), generate(n/3, func(i int) T { return values[3*i+i%3] })},
		"Transpose": {x.Rows(3).Transpose().Flat(), generate(n, func(i int) T { return values[i%(n/3)*3+i/(n/3)] })},
		"Scan":      {x.Scan("a"), slices.Repeat(values[:1], n)},
		"Iterate":   {flow.Iterate(x, 3, rotated), slices.Concat(values[3:], values[:3])},
	} {
		same(s, name, collect(s, c.flow), c.want)
	}
	var chunks []T
	s.check(x.Filter("keep", byKeep).ForEach(s.Context(), func(x T) error { chunks = append(chunks, x); return nil }))
	same(s, "ForEach", chunks, kept)
	same(s, "Reduce", []T{get(s, x.Filter("keep", byKeep).Reduce("b"))}, kept[len(kept)-1:])
	lasts := x.ReduceBy(s.count(n).Map("x % 2"), 3, "b", values[9])
	same(s, "ReduceBy", collect(s, lasts), []T{values[(n-1)/2*2], values[n/2*2-1], values[9]})
}

func same[T comparable](s *suite, what string, got, want []T) {
	s.Helper()
	if len(got) != len(want) {
		s.Errorf("%s gives %d elements, want %d", what, len(got), len(want))
		return
	}
	for i := range want {
		if got[i] != want[i] {
			s.Errorf("element %d of %s is %v, want %v", i, what, got[i], want[i])
			return
		}
	}
}

// orders checks the steps that put elements in order.
func orders[T comparable](s *suite, values []T, compare func(a, b T) int) {
	x := of(s, values...)
	orderOf := func(values []T, sign int) []uint32 {
		order := upTo(len(values))
		slices.SortStableFunc(order, func(a, b uint32) int { return sign * compare(values[a], values[b]) })
		return order
	}
	rising, falling := orderOf(values, 1), orderOf(values, -1)
	same(s, "Sort", collect(s, x.Sort()), picked(values, rising))
	same(s, "ArgSort", collect(s, x.ArgSort()), rising)
	for _, k := range []int{1, 300} {
		least, where := x.Smallest(k)
		same(s, fmt.Sprint("the smallest ", k), collect(s, least), picked(values, rising[:k]))
		same(s, fmt.Sprint("the indices of the smallest ", k), collect(s, where), rising[:k])
	}
	most, where := streamOf(s, values, 999).Largest(10)
	same(s, "Largest", collect(s, most), picked(values, falling[:10]))
	same(s, "the indices of Largest", collect(s, where), falling[:10])

	var rows []T
	for row := range slices.Chunk(values, len(values)/3) {
		rows = append(rows, picked(row, orderOf(row, 1))...)
	}
	same(s, "Rows.Sort", collect(s, x.Rows(len(values)/3).Sort().Flat()), rows)
}

func (k scalarKind[T]) extremes(s *suite, values []T) {
	x, least, most := of(s, values...), slices.MinFunc(values, k.compare), slices.MaxFunc(values, k.compare)
	same(s, "Min and Max", []T{get(s, x.Min()), get(s, x.Max())}, []T{least, most})
	is(s, x.ArgMin(), slices.Index(values, least))
	is(s, streamOf(s, values, 999).ArgMax(), slices.Index(values, most))
	running := slices.Clone(values)
	for i := 1; i < len(running); i++ {
		running[i] = slices.MaxFunc(running[i-1:i+1], k.compare)
	}
	same(s, "a running maximum", collect(s, x.Scan("max(a, b)")), running)
	fails(s, x.Take(0).Min(), flow.ErrEmpty)
}

// arithmetic has results that every type holds.
func (k scalarKind[T]) arithmetic(s *suite) {
	numbers := func(ns ...int) []T { return generate(len(ns), func(i int) T { return k.whole(ns[i]) }) }
	x := of(s, numbers(1, 2, 3, 4, 5, 2)...)
	m := x.Rows(3)
	for name, c := range map[string]struct {
		flow flow.Flow[T]
		want []int
	}{
		"Map":      {x.Map("x * x + y + top", flow.Vars{"y": x, "top": x.Max()}), []int{7, 11, 17, 25, 35, 11}},
		"Scan":     {x.Scan("a + b"), []int{1, 3, 6, 10, 15, 17}},
		"products": {x.Scan("a * b"), []int{1, 2, 6, 24, 120, 240}},
		"SumBy":    {x.SumBy(of[uint32](s, 0, 2, 0, 2, 2, 0), 3), []int{6, 0, 11}},
		"row sums": {m.Sum(), []int{6, 11}},
		"columns":  {streamOf(s, numbers(1, 2, 3, 4, 5, 2), 4).Rows(3).Transpose().Sum(), []int{5, 7, 5}},
		"Pairs":    {flow.Pairs(m, m, "x * y").Flat(), []int{14, 20, 20, 45}},
		"Cross":    {flow.Cross[T](x.Take(2), x, "x * y").Max(), []int{5, 10}},
	} {
		same(s, name, collect(s, c.flow), numbers(c.want...))
	}
	same(s, "Sum and Product", []T{get(s, x.Sum()), get(s, x.Product())}, numbers(17, 240))
}

// moments returns the exact mean and variance, and the mean magnitude.
func (k scalarKind[T]) moments(values []T) (mean, variance, magnitude float64) {
	total, squares, n := new(big.Rat), new(big.Rat), big.NewRat(int64(len(values)), 1)
	for _, x := range values {
		total.Add(total, k.exact(x))
		squares.Add(squares, new(big.Rat).Mul(k.exact(x), k.exact(x)))
		magnitude += math.Abs(k.number(x)) / float64(len(values))
	}
	exactMean := new(big.Rat).Quo(total, n)
	squares.Sub(squares, total.Mul(total, exactMean))
	mean, _ = exactMean.Float64()
	variance, _ = squares.Quo(squares, big.NewRat(int64(len(values)-1), 1)).Float64()
	return mean, variance, magnitude
}

func (k scalarKind[T]) statistics(s *suite, values []T) {
	x := of(s, values...)
	mean, variance, magnitude := k.moments(values)
	inOrder := slices.SortedFunc(slices.Values(values), k.compare)
	below, above := k.number(inOrder[625]), k.number(inOrder[626])
	const q = 625.25 / 5000
	s.near("Mean", get(s, x.Mean()), mean, 1e-6*magnitude)
	s.near("StdDev", get(s, x.StdDev()), math.Sqrt(variance), 1e-4*math.Sqrt(variance))
	s.near("Quantile", get(s, x.Quantile(q)), 0.75*below+0.25*above, 1e-6*math.Abs(below))
	if !s.backend.Limits().Float64 {
		return
	}
	means := []float64{get(s, x.Mean64()), get(s, streamOf(s, values, 999).Mean64())}
	s.within(means, []float64{mean, mean}, 1e-15, magnitude)
	spreads := []float64{get(s, x.Variance64()), get(s, x.StdDev64())}
	s.within(spreads, []float64{variance, math.Sqrt(variance)}, 1e-13, 0)
	s.within([]float64{get(s, x.Quantile64(q))}, []float64{0.75*below + 0.25*above}, 1e-13, 0)
	mean, variance, magnitude = k.moments(values[:3])
	s.within(collect(s, x.Rows(3).Mean64().Take(1)), []float64{mean}, 1e-14, magnitude)
	s.within(collect(s, x.Rows(3).Variance64().Take(1)), []float64{variance}, 1e-13, 0)
}

func (k scalarKind[T]) histograms(s *suite, values []T) {
	const bins = 16 // so that the edges are exact
	size := math.Exp2(math.Floor(math.Log2(k.number(slices.MaxFunc(values, k.compare)))))
	for _, lo := range []float64{-size, size / 2} {
		want := make([]uint32, bins)
		for _, x := range values {
			at := new(big.Rat).Sub(k.exact(x), new(big.Rat).SetFloat64(lo))
			at.Quo(at, new(big.Rat).SetFloat64((size-lo)/bins))
			if at.Sign() >= 0 && at.Cmp(big.NewRat(bins, 1)) <= 0 {
				want[min(new(big.Int).Quo(at.Num(), at.Denom()).Int64(), bins-1)]++
			}
		}
		same(s, "Histogram", collect(s, of(s, values...).Histogram(bins, lo, size)), want)
	}
}

func bools(s *suite) {
	values := generate(3*1667, func(int) bool { return s.random.IntN(2) == 0 })
	moves(s, values)
	orders(s, values, func(a, b bool) int { return cmp.Compare(flag(a), flag(b)) })
	x := of(s, true, false, true)
	same(s, "a mask", collect(s, flow.MapTo[bool](s.floats(1, -1, 2), "x > 0")), []bool{true, false, true})
	same(s, "a running parity", collect(s, x.Scan("a != b")), []bool{true, true, false})
	is(s, x.Min(), false)
	is(s, x.Max(), true)
	is(s, x.Filter("x").Count(), 2)
	s.near("Mean", get(s, x.Mean()), 2.0/3, 1e-7)
}
