package conformance

import (
	"fmt"
	"math"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

// Products whose every element counts. The shapes are ragged, and just large enough for matrix units.

var productTests = []test{
	{"ContractionProducts", hostileProducts}, {"ContractionSpellings", spellings},
	{"ContractionViews", productsOfViews},
	{"ContractionTypes", productsOfTypes}, {"ContractionDepths", deepProducts}, {"ContractionFusion", fusedProducts},
	{"ContractionWindows", productsInWindows}, {"ContractionBytes", integerProductsOfBytes},
}

const productRows, productCols, productDepth = 131, 141, 101

func (s *suite) productOperands() *operands {
	return s.operands(productRows, productCols, productDepth)
}

// wildOperands has a little of all that a fast route must leave to the plain one.
func (s *suite) wildOperands(rows, cols, depth int) *operands {
	o := s.operands(rows, cols, depth)
	hereAndThere(o)
	o.row(rows - 2)[1], o.row(40)[depth-1] = nan, inf
	return o
}

func exactly(bounds []bound) []bound {
	return generate(len(bounds), func(n int) bound { return bound{want: bounds[n].want} })
}

func hostileProducts(s *suite) {
	s.eachHostile(productRows, productCols, productDepth, func(s *suite, o *operands) {
		s.keepsBounds("the product", o.pairs(s, dotProduct).Flat(), o.bounds(multiplied))
		s.keepsBounds("the distance", o.pairs(s, squaredGap).Flat(), o.bounds(gapSquared))
	})
	o := s.productOperands()
	o.change(smallIntegers, smallIntegers)
	s.keepsBounds("a product of small integers", o.pairs(s, dotProduct).Flat(), exactly(o.bounds(multiplied)))
	// Each value has more bits than a half, and each sum fewer than a float32.
	o.change(func(x float32, i, k int) float32 { return x*1024 + float32(i+k) }, times(1))
	s.keepsBounds("a product of larger integers", o.pairs(s, dotProduct).Flat(), exactly(o.bounds(multiplied)))

	// Halves hold all of these, but the largest term has a subnormal one, by whose exponent a unit may align the rest.
	o.change(startingWith(1, 0x1p-38, 0x1p-28), startingWith(0, 1, 0x1p-26))
	s.keepsBounds("a product of powers of two", o.pairs(s, dotProduct).Flat(), o.bounds(multiplied))
}

// startingWith repeats its last value.
func startingWith(values ...float32) change {
	return func(_ float32, _, k int) float32 { return values[min(k, len(values)-1)] }
}

func spellings(s *suite) {
	o, weights := s.productOperands(), s.uniform(productDepth, 1, 2)
	o.change(func(x float32, _, _ int) float32 { return 1000 + x },
		func(y float32, _, _ int) float32 { return 1000 - y })
	scaled := func(term reference, factor float64) reference {
		return func(x, y float64, k int) float64 { return factor * term(x, y, k) }
	}
	w := flow.Vars{"w": weights}
	for _, c := range []struct {
		text string
		vars flow.Vars
		term reference
	}{
		{"-y * x / 8.0", nil, scaled(multiplied, -0.125)},
		{"s * x * y", flow.Vars{"s": -3}, scaled(multiplied, -3)},
		{"s * x * y", flow.Vars{"s": 0x1p70}, scaled(multiplied, 0x1p70)},
		{"s * x * y", flow.Vars{"s": 0}, scaled(multiplied, 0)},
		{"x * y * w[k]", w, func(x, y float64, k int) float64 { return x * y * float64(weights[k]) }},
		{"(x - w[k]) * (y - w[k])", w, func(x, y float64, k int) float64 {
			return (x - float64(weights[k])) * (y - float64(weights[k]))
		}},
		{"0.5 * (x - y) * (y - x)", nil, scaled(gapSquared, -0.5)},
		{"pow(x + y, 2.0)", nil, func(x, y float64, _ int) float64 { return (x + y) * (x + y) }},
		{"x * x - 2.0 * x * y + y * y", nil, gapSquared},
		{"pow(x * w[k] - y * w[k], 2.0)", w, func(x, y float64, k int) float64 {
			return gapSquared(float64(float32(x)*weights[k]), float64(float32(y)*weights[k]), k)
		}},
	} {
		what := fmt.Sprint(c.text, " with s = ", c.vars["s"])
		s.keepsBounds(what, o.pairs(s, c.text, c.vars).Flat(), o.bounds(c.term))
	}
}

// views returns a matrix as it lies, transposed, and among NaNs from an odd place on.
func (s *suite) views(values []float32, cols int) []flow.Rows[float32] {
	padded := slices.Repeat([]float32{nan}, cols+3)
	for row := range slices.Chunk(values, cols) {
		padded = slices.Concat(padded, []float32{nan}, row, []float32{nan, nan})
	}
	return append(layouts(s, values, cols), keep(s, s.floats(padded...)).Rows(cols+3).Skip(1).Cols(1, cols+1))
}

func productsOfViews(s *suite) {
	o := s.wildOperands(productRows, productCols, productDepth)
	want, as, bs := o.bounds(multiplied), s.views(o.a, o.depth), s.views(o.b, o.depth)
	for n, a := range as {
		s.keepsBounds(fmt.Sprint("layout ", n), flow.Pairs(a, bs[(n+1)%len(bs)], dotProduct).Flat(), want)
	}
	s.keepsBounds("the transpose", o.pairs(s, dotProduct).Transpose().Flat(), transposed(want, o.cols))

	o.b, o.cols = o.a, o.rows
	s.keepsBounds("a matrix with itself", flow.Pairs(as[1], as[1], dotProduct).Flat(), o.bounds(multiplied))
}

// storedAs converts values, and rounds them in place to what that leaves.
func storedAs[T flow.Scalar](s *suite, values []float32, cols int) flow.Rows[T] {
	stored := of(s, collect(s, flow.As[T](s.floats(values...)))...)
	copy(values, collect(s, flow.As[float32](stored)))
	return stored.Rows(cols)
}

func productOf[A, B flow.Scalar](s *suite, left, right change) {
	s.Helper()
	o := s.productOperands()
	o.change(left, right)
	product := flow.PairsTo[float32](storedAs[A](s, o.a, o.depth), storedAs[B](s, o.b, o.depth), "f32(x) * f32(y)")
	want := o.bounds(multiplied)
	if !slices.ContainsFunc(slices.Concat(o.a, o.b), func(x float32) bool { return x != float32(int16(x)) }) {
		want = exactly(want)
	}
	s.keepsBounds(fmt.Sprintf("%T times %T", *new(A), *new(B)), product.Flat(), want)
}

func productsOfTypes(s *suite) {
	signed := func(x float32, _, _ int) float32 { return float32(math.Floor(float64(x) * 128)) }
	unsigned := func(x float32, line, k int) float32 { return signed(x, line, k) + 128 }
	productOf[uint8, uint8](s, unsigned, unsigned)
	productOf[int8, uint8](s, signed, unsigned)
	oddOnly := func(x float32, line, k int) float32 { return signed(x, line, k) * float32(k%2) }
	productOf[float32, int8](s, alternately(1e20, 1), oddOnly)
	productOf[flow.Float16, flow.Float16](s, times(1), times(6e4))
	productOf[flow.Float16, flow.Float16](s, alternately(6e4, 1e-6), alternately(0, 1e-5))
	productOf[flow.Float16, float32](s, mostlyNaN, times(1))
	productOf[flow.BFloat16, flow.BFloat16](s, times(1e30), times(1e-20))
	productOf[flow.BFloat16, flow.BFloat16](s, alternately(1e20, 1), alternately(0, 1))

	if s.backend.Limits().Float64 {
		o := s.productOperands()
		a, b := of(s, widen(o.a)...).Rows(o.depth), of(s, widen(o.b)...).Rows(o.depth)
		want := paired(widen(o.a), widen(o.b), o.depth, func(x, y float64) float64 { return -3 * x * y })
		s.within(collect(s, flow.Pairs(a, b, "s * x * y", flow.Vars{"s": -3}).Flat()), want, 1e-13, 1)
	}
}

// byteSums checks a term of bytes exactly, stored and under a fold. The first line of each side is all extremes.
func byteSums[U int32 | uint32, A, B int8 | uint8](s *suite, depth int, text string, term reference) {
	s.Helper()
	a, b := whole[A](s, productRows*depth, 0, 256), whole[B](s, productCols*depth, 0, 256)
	copy(a, slices.Repeat([]A{slices.Max(a)}, depth))
	copy(b, slices.Repeat([]B{slices.Max(b)}, depth))
	want := paired(widen(a), widen(b), depth, func(x, y float64) float64 { return term(x, y, 0) })
	sums := flow.PairsTo[U](of(s, a...).Rows(depth), of(s, b...).Rows(depth), text)
	s.within(widen(collect(s, sums.Flat())), want, 0, 0)
	largest := generate(productRows, func(i int) float64 { return slices.Max(want[i*productCols:][:productCols]) })
	s.within(widen(collect(s, sums.Max())), largest, 0, 0)
}

func integerProductsOfBytes(s *suite) {
	byteSums[int32, int8, int8](s, productDepth, "x * y", multiplied)
	byteSums[uint32, uint8, uint8](s, 2100, "x * y", multiplied)
	byteSums[int32, uint8, int8](s, 600, "i32(x) * y", multiplied)
	byteSums[uint32, uint8, uint8](s, productDepth, "(x - y) * (x - y)", gapSquared)

	full := func(n int) flow.Rows[uint8] { return of(s, slices.Repeat([]uint8{255}, 2*n)...).Rows(n) }
	gives(s, flow.PairsTo[uint32](full(66051), full(66051), "x * y").Max(), 66051*255*255, 66051*255*255)
	fails(s, flow.PairsTo[uint32](full(66052), full(66052), "x * y").Max(), flow.ErrOverflow)
	fails(s, flow.PairsTo[uint32](full(2), full(2), "x - y - 1u").Max(), flow.ErrOverflow)
	fails(s, flow.PairsTo[uint32](full(300), full(300), "x * y * x").Max(), flow.ErrOverflow)
}

// A long sum is cut into leaves. Equal terms all round the same way.
func deepProducts(s *suite) {
	o := s.wildOperands(129, 130, 2100)
	s.keepsBounds("short leaves", o.pairs(s, dotProduct).Flat(), o.bounds(multiplied))

	s.needsTime()
	o = s.operands(257, 259, 8300)
	o.change(func(_ float32, i, _ int) float32 { return 0.1 + float32(i) }, func(_ float32, j, _ int) float32 {
		return 0.7 + float32(j)
	})
	s.keepsBounds("long leaves", o.pairs(s, dotProduct).Flat(), generate(o.rows*o.cols, func(n int) bound {
		total := float64(o.depth) * float64(o.row(n / o.cols)[0]) * float64(o.column(n % o.cols)[0])
		return sumBound(total, total, o.depth)
	}))
}

func rowTotal(row []bound) bound {
	var total, magnitude, allowed float64
	for _, b := range row {
		total, magnitude, allowed = total+b.want, magnitude+math.Abs(b.want), allowed+b.allowed
	}
	if math.IsInf(total, 0) || math.IsNaN(total) {
		return bound{want: total}
	}
	return bound{total, allowed + 1e-5*magnitude}
}

func fusedProducts(s *suite) {
	for _, o := range []*operands{s.productOperands(), s.wildOperands(productRows, 1100, productDepth)} {
		product, want, bias := o.pairs(s, dotProduct), o.bounds(multiplied), s.uniform(o.cols, -1, 1)
		layer := product.Map("max(x + bias[j], 0.0)", flow.Vars{"bias": bias})
		activations := generate(len(want), func(n int) bound {
			return want[n].through(func(x float64) float64 { return max(x+float64(bias[n%o.cols]), 0) })
		})
		s.keepsBounds("a map", layer.Flat(), activations)
		s.keepsBounds("sums of rows", layer.Sum(), eachRow(activations, o.cols, rowTotal))
		s.keepsBounds("sums of columns", product.Transpose().Sum(), eachRow(transposed(want, o.cols), o.rows, rowTotal))
		for _, search := range []search{argMax, largest(3)} {
			s.isPossible(search, search.run(s, layer), o, activations)
		}

		var stored, sums []float32
		s.check(flow.Run(s.Context(), product.To(&stored), product.Sum().To(&sums)))
		s.keepsBounds("a store beside a fold", s.floats(stored...), want)
		s.keepsBounds("a fold beside a store", s.floats(sums...), eachRow(want, o.cols, rowTotal))
	}
}

func productsInWindows(s *suite) {
	o := s.wildOperands(300, 1100, productDepth)
	results := func(s *suite, a flow.Flow[float32]) (all [2][]float32) {
		product := flow.Pairs(a.Rows(o.depth), s.floats(o.b...).Rows(o.depth), dotProduct)
		return [2][]float32{collect(s, product.Flat()), collect(s, product.Sum())}
	}
	whole, streamed := results(s, s.floats(o.a...)), results(s, s.stream(o.a, len(o.a)))
	for n, cut := range results(s, s.stream(o.a, 7*o.depth+1)) {
		s.within(widen(cut), widen(streamed[n]), 0, 0)
	}
	for _, work := range []float64{1 << 22, 1 << 25} {
		small := s.inWindows(work)
		for n, windowed := range results(small, small.floats(o.a...)) {
			s.within(widen(windowed), widen(whole[n]), 0, 0)
		}
	}
}
