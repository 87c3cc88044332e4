package conformance

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/millrace-go/millrace/flow"
)

// Searches, in which a backend may leave out what cannot win. The shapes are ragged, and just large enough for that.

var searchTests = []test{
	{"ContractionSearches", hostileSearches}, {"ContractionSearchMaps", searchesThroughMaps},
	{"ContractionSearchShapes", searchShapes}, {"ContractionSearchWindows", searchesInWindows},
}

const searchRows, searchCols, searchDepth = 67, 523, 37

// search is a way to choose from each row.
type search struct {
	name string
	k    int
	// sign is 1 if small values win, and -1 if large ones do.
	sign    float64
	nanWins bool
	outputs func(r flow.Rows[float32], to *winners) []flow.Output
}

// winners holds k values and columns for each row.
type winners struct {
	Values  []float32
	Columns []uint32
}

var (
	argMin = search{"ArgMin", 1, 1, true, func(r flow.Rows[float32], to *winners) []flow.Output {
		return []flow.Output{r.Min().To(&to.Values), r.ArgMin().To(&to.Columns)}
	}}
	argMax = search{"ArgMax", 1, -1, true, func(r flow.Rows[float32], to *winners) []flow.Output {
		return []flow.Output{r.Max().To(&to.Values), r.ArgMax().To(&to.Columns)}
	}}
)

func smallest(k int) search { return bestOf("Smallest", k, 1, flow.Rows[float32].Smallest) }
func largest(k int) search  { return bestOf("Largest", k, -1, flow.Rows[float32].Largest) }

type bestMethod func(flow.Rows[float32], int) (flow.Rows[float32], flow.Rows[uint32])

func bestOf(name string, k int, sign float64, best bestMethod) search {
	label := fmt.Sprintf("%s(%d)", name, k)
	return search{label, k, sign, false, func(r flow.Rows[float32], to *winners) []flow.Output {
		values, columns := best(r, k)
		return []flow.Output{values.To(&to.Values), columns.To(&to.Columns)}
	}}
}

func (c search) run(s *suite, r flow.Rows[float32]) (found winners) {
	s.Helper()
	s.check(flow.Run(s.Context(), c.outputs(r, &found)...))
	return found
}

func (c search) selects(r flow.Rows[float32]) bool {
	return strings.Contains(flow.Explain(c.outputs(r, new(winners))...), "that selects")
}

// rank is lower for a better value.
func (c search) rank(x float64) float64 {
	switch {
	case !math.IsNaN(x):
		return min(max(c.sign*x, -math.MaxFloat64), math.MaxFloat64)
	case c.nanWins:
		return math.Inf(-1)
	}
	return math.Inf(1)
}

// finds checks a search against float64, and bit for bit against the same one with an offset, which may hide order.
func (s *suite) finds(c search, r flow.Rows[float32], o *operands, want []bound) {
	s.Helper()
	offset := r.Map("x + zero", flow.Vars{"zero": 0})
	if !c.selects(r) || c.selects(offset) {
		s.Fatalf("%s does not compare a search that selects with one that does not", c.name)
	}
	got := c.run(s, r)
	s.equal(c.name+", beside the exact route", got, c.run(s, offset))
	s.isPossible(c, got, o, want)
}

// isPossible checks that some sums within their bounds have these winners.
func (s *suite) isPossible(c search, got winners, o *operands, want []bound) {
	s.Helper()
	if len(got.Values) != o.rows*c.k || len(got.Columns) != o.rows*c.k {
		s.Fatalf("%s gives %d values and %d columns for %d rows", c.name, len(got.Values), len(got.Columns), o.rows)
	}
	for i := range o.rows {
		row := winners{got.Values[i*c.k:][:c.k], got.Columns[i*c.k:][:c.k]}
		if problem := c.problem(row, o, want[i*o.cols:][:o.cols]); problem != "" {
			s.Errorf("%s of row %d gives %v, but %s", c.name, i, row, problem)
			return
		}
	}
}

func (c search) problem(got winners, o *operands, want []bound) string {
	lastRank, last := math.Inf(-1), -1
	for n, column := range got.Columns {
		j, value := int(column), float64(got.Values[n])
		switch rank := c.rank(value); {
		case column >= uint32(o.cols):
			return "a column is out of range"
		case !want[j].admits(value):
			return fmt.Sprintf("column %d has %.9g within %.2g", j, want[j].want, want[j].allowed)
		case rank < lastRank || rank == lastRank && j <= last:
			return "that is out of order"
		default:
			lastRank, last = rank, j
		}
	}
	for j, b := range want {
		worst := c.rank(b.want + c.sign*b.allowed)
		beats := !math.IsInf(b.allowed, 1) && (worst < lastRank || worst == lastRank && j < last)
		isEarlierCopy := j < last && b == want[last] && slices.Equal(o.column(j), o.column(last))
		if (beats || isEarlierCopy) && !slices.Contains(got.Columns, uint32(j)) {
			return fmt.Sprintf("column %d has %.9g within %.2g, and is left out", j, b.want, b.allowed)
		}
	}
	return ""
}

func hostileSearches(s *suite) {
	s.eachHostile(searchRows, searchCols, searchDepth, func(s *suite, o *operands) {
		gaps, products := o.bounds(gapSquared), o.bounds(multiplied)
		for _, c := range []search{argMin, argMax, smallest(1), smallest(5), largest(5)} {
			s.part("distances "+c.name, func(s *suite) { s.finds(c, o.pairs(s, squaredGap), o, gaps) })
			s.part("products "+c.name, func(s *suite) { s.finds(c, o.pairs(s, dotProduct), o, products) })
		}
	})
}

func searchesThroughMaps(s *suite) {
	o := s.operands(searchRows, searchCols, searchDepth)
	copying(1)(o)
	spoilLines(o.row, o.rows)
	through := func(term reference, f func(float64) float64) []bound {
		sums := o.bounds(term)
		return generate(len(sums), func(n int) bound { return sums[n].through(f) })
	}
	root := func(x float64) float64 { return math.Sqrt(max(x, 0)) }
	gaps := o.pairs(s, squaredGap)
	s.finds(argMin, gaps.Map("sqrt(x)"), o, through(gapSquared, root))
	s.finds(largest(4), gaps.Map("-sqrt(x)"), o, through(gapSquared, func(x float64) float64 { return -root(x) }))
	negative := through(gapSquared, func(x float64) float64 { return -0.3 * x })
	s.finds(argMax, o.pairs(s, "-0.3 * (x - y) * (x - y)"), o, negative)
	s.finds(smallest(4), o.pairs(s, "x * x - 2.0 * x * y + y * y"), o, o.bounds(gapSquared))
	s.finds(smallest(4), o.pairs(s, "pow(x + y, 2.0)"), o, o.bounds(func(x, y float64, k int) float64 {
		return gapSquared(x, -y, k)
	}))
	s.finds(argMin, o.pairs(s, "pow(0.3 * x - y, 2.0)"), o, o.bounds(func(x, y float64, k int) float64 {
		return gapSquared(float64(0.3*float32(x)), y, k)
	}))

	// A factor that is applied to one side can take it out of range, and so make ties.
	tiny := s.operands(searchRows, searchCols, searchDepth)
	tiny.change(times(1e-37), times(1e37))
	unknown := slices.Repeat([]bound{{allowed: math.Inf(1)}}, tiny.rows*tiny.cols)
	s.finds(largest(4), tiny.pairs(s, "x * 0x1p-30 * y"), tiny, unknown)

	// One kernel meets factors of either sign, and some that hide all order.
	for _, factor := range []float32{3, -3, 0, 1e-20, 1e20, nan} {
		s.part(fmt.Sprint("factor ", factor), func(s *suite) {
			vars, scale := flow.Vars{"s": factor}, func(x float64) float64 { return x * float64(factor) }
			s.finds(smallest(4), gaps.Map("x * s", vars), o, through(gapSquared, scale))
			s.finds(argMax, o.pairs(s, dotProduct).Map("x * s", vars), o, through(multiplied, scale))
		})
	}
}

func searchShapes(s *suite) {
	for _, shape := range []struct{ rows, cols, depth, k int }{
		{64, 256, 32, 4}, {259, 1031, 65, 10}, {65, 9001, 33, 100}, {70, 2100, 131, 2}, {65, 300, 1030, 3},
	} {
		s.part(fmt.Sprint(shape), func(s *suite) {
			o := s.wildOperands(shape.rows, shape.cols, shape.depth)
			copy(o.column(o.cols-1), o.row(0))
			copy(o.column(o.cols/2), o.row(0))
			gaps, products := o.bounds(gapSquared), o.bounds(multiplied)
			s.finds(argMin, o.pairs(s, squaredGap), o, gaps)
			s.finds(smallest(shape.k), o.pairs(s, squaredGap), o, gaps)
			// With an offset, a deep product need not take the exact route.
			c := largest(shape.k)
			s.isPossible(c, c.run(s, o.pairs(s, dotProduct)), o, products)
		})
	}

	o := s.wildOperands(searchRows, searchCols, searchDepth)
	want, as, bs := o.bounds(gapSquared), s.views(o.a, o.depth), s.views(o.b, o.depth)
	for n, a := range as {
		s.finds(argMin, flow.Pairs(a, bs[(n+1)%len(bs)], squaredGap), o, want)
	}
	s.finds(smallest(3), flow.Pairs(bs[0], as[0], squaredGap).Transpose(), o, want)

	o = s.operands(searchRows, searchCols, searchDepth)
	o.change(smallIntegers, smallIntegers)
	a, b := storedAs[int8](s, o.a, o.depth), storedAs[flow.Float16](s, o.b, o.depth)
	s.finds(smallest(3), flow.PairsTo[float32](a, b, "pow(f32(x) - f32(y), 2.0)"), o, exactly(o.bounds(gapSquared)))
}

func searchesInWindows(s *suite) {
	const depth = 101
	o := s.operands(200, 2300, depth)
	copying(1)(o)
	for i := 1; i < o.rows; i += 2 {
		copy(o.column(11*i), s.uniform(depth, -1, 1))
	}
	spoilLines(o.row, o.rows)
	for _, term := range []string{squaredGap, dotProduct} {
		for _, c := range []search{argMin, largest(4)} {
			run := func(s *suite, a flow.Flow[float32]) winners {
				return c.run(s, flow.Pairs(a.Rows(depth), s.floats(o.b...).Rows(depth), term))
			}
			s.part(c.name+" of "+term, func(s *suite) {
				want := run(s, s.floats(o.a...))
				s.equal("a stream", run(s, s.stream(o.a, 7*depth+1)), want)
				for _, work := range []float64{1 << 22, 1 << 25} {
					small := s.inWindows(work)
					s.equal(fmt.Sprint("windows of ", work), run(small, small.floats(o.a...)), want)
				}
			})
		}
	}
}
