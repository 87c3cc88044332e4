package conformance

import (
	"math"
	"slices"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/flow"
)

// Data on which fast routes for dot products and squared differences go wrong, and what it should give.

const dotProduct = "x * y"

// operands are the two sides of a Pairs.
type operands struct {
	rows, cols, depth int
	a, b              []float32
}

func (s *suite) operands(rows, cols, depth int) *operands {
	return &operands{rows, cols, depth, s.uniform(rows*depth, -1, 1), s.uniform(cols*depth, -1, 1)}
}

func (o *operands) row(i int) []float32    { return o.a[i*o.depth:][:o.depth] }
func (o *operands) column(j int) []float32 { return o.b[j*o.depth:][:o.depth] }

// change gives the new value of x, which is at k in a row or a column.
type change func(x float32, line, k int) float32

func (o *operands) change(left, right change) {
	for n, x := range o.a {
		o.a[n] = left(x, n/o.depth, n%o.depth)
	}
	for n, x := range o.b {
		o.b[n] = right(x, n/o.depth, n%o.depth)
	}
}

func (o *operands) pairs(s *suite, term string, args ...flow.Arg) flow.Rows[float32] {
	return flow.Pairs(s.floats(o.a...).Rows(o.depth), s.floats(o.b...).Rows(o.depth), term, args...)
}

func times(factor float32) change { return func(x float32, _, _ int) float32 { return x * factor } }

// alternately scales the values at even and at odd places of a line.
func alternately(even, odd float32) change {
	return func(x float32, _, k int) float32 { return x * [2]float32{even, odd}[k%2] }
}

func tenTo(n int) float32 { return float32(math.Pow10(n)) }

func smallIntegers(x float32, _, _ int) float32 { return float32(math.Round(float64(8 * x))) }

// hostile turns uniform operands into some that are hard.
type hostile struct {
	name  string
	spoil func(o *operands)
}

func changing(left, right change) func(*operands) {
	return func(o *operands) { o.change(left, right) }
}

func changingBoth(c change) func(*operands) { return changing(c, c) }

var hostileData = []hostile{
	{"uniform", func(*operands) {}},
	{"small integers", changingBoth(smallIntegers)},
	{"zeros", changing(times(0), times(1))},
	{"all equal", changingBoth(func(float32, int, int) float32 { return 0.7 })},
	{"small values decide on the left", changing(alternately(1e20, 1), alternately(0, 1))},
	{"small values decide on the right", changing(alternately(1, 0), alternately(1e-10, 1e10))},
	{"large values meet small ones", changing(alternately(1e10, 1e-10), alternately(1e-10, 1e10))},
	{"small values decide here and there", hereAndThere},
	{"every magnitude", changingBoth(func(x float32, line, k int) float32 { return x * tenTo((line+7*k)%21-10) })},
	{"lines of every scale", changingBoth(func(x float32, line, _ int) float32 { return x * tenTo(line%31-15) })},
	{"scale 1e-25", changingBoth(times(1e-25))},
	{"scale 1e-19", changingBoth(times(1e-19))},
	{"scale 1e-12", changingBoth(times(1e-12))},
	{"scale 1e12", changingBoth(times(1e12))},
	{"scale 4e18", changingBoth(times(4e18))},
	{"scale 1e25", changingBoth(times(1e25))},
	{"scales 1e25 and 1e-25", changing(times(1e25), times(1e-25))},
	{"scales 1e-37 and 1e37", changing(times(1e-37), times(1e37))},
	{"subnormals", changing(alternately(1e-39, 1e-33), times(1e20))},
	{"cancellation", cancelling},
	{"triangular", changing(triangular, triangular)},
	{"identity", changing(func(x float32, _, k int) float32 { return x * tenTo(k%21-10) }, identity)},
	{"copies", copying(0)},
	{"near ties", copying(1)},
	{"one tight cluster far away", changingBoth(func(x float32, _, _ int) float32 { return 1e4 + x/100 })},
	{"tight clusters far apart", changingBoth(clustered)},
	{"outliers", outliers},
	{"rows that are not finite", func(o *operands) { spoilLines(o.row, o.rows) }},
	{"columns that are not finite", func(o *operands) { spoilLines(o.column, o.cols) }},
	{"infinite columns", func(o *operands) { o.column(1)[0], o.column(o.cols - 1)[3] = inf, -inf }},
	{"infinities meet zeros and each other", infinitiesMeet},
	{"hardly a finite column", changing(times(1), mostlyNaN)},
}

// hereAndThere gives a few rows a value that dwarfs the others, and that only a few columns ignore.
func hereAndThere(o *operands) {
	for i := 3; i < o.rows; i += 29 {
		o.row(i)[5] *= 1e20
	}
	for j := 70; j < o.cols; j += 301 {
		o.column(j)[5] = 0
	}
}

// cancelling makes each odd product undo nearly all of the one before.
func cancelling(o *operands) {
	o.change(func(_ float32, i, k int) float32 { return o.row(i)[k-k%2] },
		func(x float32, j, k int) float32 { return [2]float32{x, x/1e6 - o.column(j)[k-k%2]}[k%2] })
}

func triangular(x float32, line, k int) float32 { return x * float32(flag(k <= line)) }
func identity(_ float32, line, k int) float32   { return float32(flag(k == line)) }

func clustered(x float32, line, k int) float32 {
	return float32(1000*math.Sin(float64((line%7+1)*(k+1)))) + x/1000
}

func mostlyNaN(x float32, line, k int) float32 {
	if k == line%11 && line%200 != 99 {
		return nan
	}
	return x
}

// copying repeats a few columns all along, and some of them as rows. Each copy is off in one value by some last places.
func copying(places uint32) func(*operands) {
	const distinct = 23
	return func(o *operands) {
		for j := distinct; j < o.cols; j++ {
			column := o.column(j)
			copy(column, o.column(j%distinct))
			column[j%o.depth] = math.Float32frombits(math.Float32bits(column[j%o.depth]) + places*uint32(j%5))
		}
		for i := 0; i < o.rows; i += 2 {
			copy(o.row(i), o.column(i%o.cols))
		}
	}
}

func outliers(o *operands) {
	for n, size := range []float32{1e3, -7e4, 1e9, -1e17} {
		o.column(n * (o.cols - 1) / 3)[n] = size
		o.row(n * (o.rows - 1) / 3)[n] = size
	}
}

func spoilLines(line func(int) []float32, count int) {
	last := len(line(0)) - 1
	line(2)[0], line(count / 2)[last] = inf, -inf
	line(count / 3)[last/2], line(count - 1)[last] = nan, nan
	line(9)[1], line(9)[last] = inf, -inf
}

func infinitiesMeet(o *operands) {
	o.change(smallIntegers, smallIntegers)
	spoilLines(o.row, o.rows)
	o.column(4)[0], o.column(o.cols - 2)[0] = inf, -inf
}

// eachHostile runs a subtest for each kind of data.
func (s *suite) eachHostile(rows, cols, depth int, run func(s *suite, o *operands)) {
	for _, h := range hostileData {
		s.part(h.name, func(s *suite) {
			o := s.operands(rows, cols, depth)
			h.spoil(o)
			run(s, o)
		})
	}
}

// bound is a true value, and how far off a result may be. With no limit, that may be NaN too.
type bound struct{ want, allowed float64 }

func (b bound) admits(got float64) bool {
	return math.IsInf(b.allowed, 1) || isClose(got, b.want, b.allowed)
}

// through returns the bound after a function that is monotone, and that rounds a few times.
func (b bound) through(f func(float64) float64) bound {
	want := f(b.want)
	switch {
	case math.IsInf(b.allowed, 1):
		return b
	case math.IsInf(want, 0) || math.IsNaN(want):
		return bound{want: want}
	}
	moved := max(math.Abs(f(b.want+b.allowed)-want), math.Abs(f(b.want-b.allowed)-want))
	return sumBound(want, 0, 0).widened(moved + 0x1p-21*math.Abs(want))
}

func (b bound) widened(by float64) bound { return bound{b.want, b.allowed + by} }

const leastNormal = 0x1p-126

// sumBound is the promise for a sum of terms with some magnitude. Each may underflow, and the sum may overflow.
func sumBound(total, magnitude float64, terms int) bound {
	if math.IsInf(total, 0) || math.IsNaN(total) {
		return bound{want: total}
	}
	if max(magnitude, math.Abs(total)) > 0.99*math.MaxFloat32 {
		return bound{total, math.Inf(1)}
	}
	return bound{total, float64(min(terms, 4096))*0x1p-23*magnitude + float64(2*terms+1)*leastNormal}
}

// reference is a term in plain Go.
type reference func(x, y float64, k int) float64

func multiplied(x, y float64, _ int) float64 { return x * y }
func gapSquared(x, y float64, _ int) float64 { return (x - y) * (x - y) }

// bounds returns that of each element of a Pairs.
func (o *operands) bounds(term reference) []bound {
	isSubnormal := func(x float32) bool { return x != 0 && max(x, -x) < leastNormal }
	flushed := func(x float32) float64 { return float64(x) * float64(flag(!isSubnormal(x))) }
	hasSubnormals := slices.ContainsFunc(o.a, isSubnormal) || slices.ContainsFunc(o.b, isSubnormal)
	return generate(o.rows*o.cols, func(n int) bound {
		var total, magnitude, lost float64
		column := o.column(n % o.cols)
		for k, x := range o.row(n / o.cols) {
			value := term(float64(x), float64(column[k]), k)
			total, magnitude = total+value, magnitude+math.Abs(value)
			if hasSubnormals {
				lost += math.Abs(value - term(flushed(x), flushed(column[k]), k))
			}
		}
		return sumBound(total, magnitude, o.depth).widened(lost)
	})
}

func (s *suite) keepsBounds(what string, f flow.Flow[float32], want []bound) {
	s.Helper()
	got := collect(s, f)
	if len(got) != len(want) {
		s.Fatalf("%s has %d elements, want %d", what, len(got), len(want))
	}
	for n, b := range want {
		if !b.admits(float64(got[n])) {
			s.Errorf("%s: element %d of %d is %.9g, want %.9g within %.2g",
				what, n, len(got), got[n], b.want, b.allowed)
			return
		}
	}
}

// cramped is a backend that is given its work in small windows.
type cramped struct {
	backend.Backend
	limits backend.Limits
}

func (c *cramped) Limits() *backend.Limits { return &c.limits }

// inWindows returns the suite on a backend whose windows hold about so many operations.
func (s *suite) inWindows(work float64) *suite {
	if _, chooses := s.backend.(backend.Chooser); chooses {
		s.Skip("the backend has no windows of its own")
	}
	c := &cramped{s.backend, *s.backend.Limits()}
	c.limits.Work = work
	return &suite{s.T, c, s.random}
}
