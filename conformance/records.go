package conformance

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/millrace-go/millrace/flow"
)

var recordTests = []test{
	{"RecordsStayTogether", recordsStayTogether}, {"RecordsByField", recordsByField}, {"RecordOps", recordOps},
	{"Zip", zips}, {"Cross", crosses}, {"SeveralResultsAreOneKernel", severalResultsAreOneKernel},
	{"LongRecords", longRecords}, {"UnusableElements", unusableElements},
}

// trade has padding after Side, Open and Size.
type trade struct {
	Side  int8
	Time  int64
	Open  bool
	Price float32
	Size  uint16
}

func (s *suite) trades(n int) []trade {
	return generate(n, func(int) trade {
		r := s.random
		return trade{
			int8(r.IntN(3) - 1), r.Int64N(5) << 40, r.IntN(2) == 0, float32(r.IntN(400)) / 4, uint16(r.IntN(9)),
		}
	})
}

func compareTrades(a, b trade) int {
	return cmp.Or(cmp.Compare(a.Side, b.Side), cmp.Compare(a.Time, b.Time), cmp.Compare(flag(a.Open), flag(b.Open)),
		cmp.Compare(a.Price, b.Price), cmp.Compare(a.Size, b.Size))
}

func recordsStayTogether(s *suite) {
	trades := s.trades(3 * 667)
	moves(s, trades)
	orders(s, trades, compareTrades)
	pixels := generate(3*667, func(int) [3]uint8 { return [3]uint8(whole[uint8](s, 3, 0, 256)) })
	moves(s, pixels)
	if s.backend.Limits().Float64 {
		type nested struct {
			Code  uint32
			Trade trade
			_     [3]byte
			At    [2]float64
		}
		moves(s, generate(3*67, func(i int) nested {
			return nested{Code: uint32(i), Trade: trades[i], At: [2]float64{s.random.Float64(), -float64(i)}}
		}))
	}
}

type tally struct {
	Cents int64
	Sizes uint16
	Point [2]float32
}

func recordsByField(s *suite) {
	values := []tally{
		{1 << 40, 3, [2]float32{1, -2}}, {-5, 1, [2]float32{0.5, 4}}, {7, 2, [2]float32{2, 1}}, {1, 9, [2]float32{}},
	}
	for _, x := range []flow.Flow[tally]{of(s, values...), streamOf(s, values, 1)} {
		x = x.Filter("x.Sizes < 9")
		is(s, x.Sum(), tally{1<<40 + 2, 6, [2]float32{3.5, 3}})
		is(s, x.Min(), tally{-5, 1, [2]float32{0.5, -2}})
		is(s, x.Max(), tally{1 << 40, 3, [2]float32{2, 4}})
		is(s, x.Product(), tally{-35 << 40, 6, [2]float32{1, -8}})
		gives(s, flow.MapTo[float32](x.SumBy(of[uint32](s, 1, 0, 1), 2), "x.Point.y"), 4, -1)
		fails(s, x.Take(0).Max(), flow.ErrEmpty)
	}
	x := of(s, values...)
	rowSums := []tally{{1<<40 - 5, 4, [2]float32{1.5, 2}}, {8, 11, [2]float32{2, 1}}}
	same(s, "row sums", collect(s, x.Rows(2).Sum()), rowSums)
	vars := flow.Vars{"most": x.Max(), "unit": tally{Cents: -1, Sizes: 2}}
	gives(s, flow.MapTo[int64](x.Skip(2), "x.Cents * unit.Cents + i64(most.Sizes * unit.Sizes)", vars), 11, 17)
	fails(s, of(s, tally{Sizes: math.MaxUint16}, tally{Sizes: 1}).Sum(), flow.ErrOverflow)
}

// step is the function y → Factor*y + Term.
type step struct{ Factor, Term uint32 }

var stepFunctions = flow.MustDefine(`
struct Affine { m: u32, c: u32 }
fn then(first: Affine, second: Affine) -> Affine { return Affine(first.m * second.m, first.c * second.m + second.c); }`)

func recordOps(s *suite) {
	for _, n := range []int{5, 1000, 140001} {
		steps := generate(n, func(int) step { return step{s.random.Uint32() | 1, s.random.Uint32()} })
		want := slices.Clone(steps)
		for i := 1; i < n; i++ {
			want[i] = step{want[i-1].Factor * steps[i].Factor, want[i-1].Term*steps[i].Factor + steps[i].Term}
		}
		for _, x := range []flow.Flow[step]{of(s, steps...), streamOf(s, steps, 777)} {
			same(s, "a linear recurrence", collect(s, x.Scan("then(a, b)", stepFunctions)), want)
			is(s, x.Reduce("step(a.Factor * b.Factor, a.Term * b.Factor + b.Term)"), want[n-1])
		}
	}
	type three struct{ A, B, C uint32 }
	start := of(s, three{1, 2, 6}, three{4, 5, 3})
	rotated := func(x flow.Flow[three]) flow.Flow[three] { return x.Map("three(x.B, x.C, x.A)") }
	gives(s, flow.MapTo[uint32](start.Scan("select(a, b, b.C < a.C)"), "x.A"), 1, 4)
	gives(s, flow.MapTo[uint32](flow.Iterate(start, 11, rotated), "x.A"), 6, 3)

	points := of(s, [3]float32{1, 2, 3}, [3]float32{-4, 5, 0})
	is(s, points.Reduce("a + b"), [3]float32{-3, 7, 3})
	is(s, points.Map("cross(x, up)", flow.Vars{"up": [3]float32{0, 0, 1}}).Reduce("max(a, b)"), [3]float32{5, 4, 0})
	fails(s, points.Reduce("a - b"), flow.ErrNotAssociative)

	trades := s.trades(1000)
	dearest := slices.MaxFunc(trades, func(a, b trade) int { return cmp.Compare(a.Price, b.Price) })
	is(s, of(s, trades...).Reduce("select(a, b, b.Price > a.Price)"), dearest)
}

func zips(s *suite) {
	type order struct {
		Price float32
		Count int64
		At    [2]uint8
	}
	prices, counts, places := s.floats(1, 2, 3), []int64{4, 5, 6}, [][2]uint8{{1, 2}, {3, 4}, {5, 6}}
	want := []order{{1, 4, places[0]}, {2, 5, places[1]}, {3, 6, places[2]}}
	same(s, "Zip", collect(s, flow.Zip[order](prices, counts, places)), want)
	streamed := flow.Zip[order](prices, streamOf(s, counts, 2), keep(s, of(s, places...)))
	same(s, "a Zip with a stream", collect(s, streamed.Filter("x.Count > 4")), want[1:])
	large := prices.Filter("x > 1")
	zipped := flow.Zip[[2]float32](large, large.Map("-x"))
	same(s, "a Zip of filters", collect(s, zipped), [][2]float32{{2, -2}, {3, -3}})
	fails(s, flow.Zip[order](large, counts, places), flow.ErrShape)
	fails(s, flow.Zip[order](prices, counts[1:], places), flow.ErrShape)
	fails(s, flow.Zip[order](prices, counts), flow.ErrShape)
}

type body struct {
	At   [3]float32
	Mass float32
}

var gravity = flow.MustDefine(`
struct Mass { at: vec3f, mass: f32 }
fn pull(on: Mass, by: Mass) -> vec3f {
    let d = by.at - on.at;
    let r = inverseSqrt(dot(d, d) + 0.01);
    return d * (by.mass * r * r * r);
}`)

func crosses(s *suite) {
	for _, n := range []int{3, 301, 1100} {
		bodies := generate(n, func(int) body { return body{[3]float32(s.uniform(3, -1, 1)), s.random.Float32()} })
		var want []float64
		for _, on := range bodies {
			var force [3]float64
			for _, by := range bodies {
				d := generate(3, func(k int) float64 { return float64(by.At[k]) - float64(on.At[k]) })
				for k := range force {
					force[k] += d[k] * float64(by.Mass) * math.Pow(d[0]*d[0]+d[1]*d[1]+d[2]*d[2]+0.01, -1.5)
				}
			}
			want = append(want, force[:]...)
		}
		x := of(s, bodies...)
		for _, on := range []flow.Flow[body]{x, keep(s, x), streamOf(s, bodies, 100)} {
			var got []float64
			for _, force := range collect(s, flow.Cross[[3]float32](on, x, "pull(x, y)", gravity).Sum()) {
				got = append(got, widen(force[:])...)
			}
			s.within(got, want, 1e-5, float64(n))
		}
		s.isOnePass(flow.Cross[[3]float32](x, x, "pull(x, y)", gravity).Sum().KeepTo(new(*flow.Kept[[3]float32])))
	}
	table := flow.Cross[int64](of[uint8](s, 1, 2), of[int64](s, 10, 20, 1<<40), "i64(x) * y + i64(10 * i + j)")
	same(s, "Cross", collect(s, table.Flat()), []int64{10, 21, 1<<40 + 2, 30, 51, 1<<41 + 12})
	gives(s, table.Transpose().ArgMax(), 1, 1, 1)
	gives(s, flow.Cross[uint32](s.count(2), s.count(0), "x").Sum(), 0, 0)
}

// isOnePass checks that some outputs take a single pass over their data.
func (s *suite) isOnePass(outs ...flow.Output) {
	s.Helper()
	if text := flow.Explain(outs...); strings.Count(text, "\n// pass ") != 1 {
		s.Errorf("want one pass:\n%.1500s", text)
	}
}

func severalResultsAreOneKernel(s *suite) {
	type orbit struct {
		Steps uint16
		Peak  uint32
	}
	collatz := flow.MustDefine(`
		struct Orbit { steps: u32, peak: u32 }
		fn follow(start: u32) -> Orbit {
			var o = Orbit(0, start);
			for (var n = start; n > 1; o.steps++) {
				n = select(3 * n + 1, n / 2, n % 2 == 0);
				o.peak = max(o.peak, n);
			}
			return o;
		}`)
	want := generate(300, func(start int) orbit {
		o := orbit{Peak: uint32(start)}
		for n := o.Peak; n > 1; o.Steps++ {
			n = []uint32{n / 2, 3*n + 1}[n%2]
			o.Peak = max(o.Peak, n)
		}
		return o
	})
	orbits := flow.MapTo[orbit](s.count(len(want)), "follow(x)", collatz)
	steps, peaks := flow.MapTo[uint32](orbits, "x.Steps"), flow.MapTo[uint32](orbits, "x.Peak")
	same(s, "the orbits", collect(s, orbits), want)
	for _, outs := range [][]flow.Output{
		{orbits.To(new([]orbit))},
		{orbits.KeepTo(new(*flow.Kept[orbit]))},
		{steps.Sum().To(new(uint32)), peaks.Max().To(new(uint32))},
	} {
		s.isOnePass(outs...)
		if text := flow.Explain(outs...); strings.Count(text, "loop {") != 1 {
			s.Errorf("want one loop:\n%s", text)
		}
	}
}

func longRecords(s *suite) {
	const width = 40
	rows := generate(300, func(int) [width]float32 { return [width]float32(whole[float32](s, width, -9, 9)) })
	diagonal := generate(len(rows), func(i int) float32 { return rows[i][i%width] })
	var totals [width]float32
	var kept [][width]float32
	for _, row := range rows {
		if row[7] > 0 {
			kept = append(kept, row)
			for k, x := range row {
				totals[k] += x
			}
		}
	}
	for _, x := range []flow.Flow[[width]float32]{of(s, rows...), keep(s, of(s, rows...))} {
		same(s, "a filter", collect(s, x.Filter("x[7] > 0")), kept)
		is(s, x.Filter("x[7] > 0").Sum(), totals)
		gives(s, flow.MapTo[float32](x, "x[i % 40]"), diagonal...)
	}
}

func unusableElements(s *suite) {
	type named struct {
		Age  int
		Name string
	}
	type secret struct{ Shown, hidden int }
	type outer struct{ People [2]named }
	x := of(s, trade{})
	_ = secret{}.hidden
	for says, err := range map[string]error{
		"field Name has the type string":   flow.From([]named{}).Err(),
		"its field hidden is not exported": flow.MapTo[secret](x, "x").Err(),
		"its field People[0].Name has":     flow.Read[outer](strings.NewReader("")).Err(),
		"*int cannot be an element":        streamOf(s, []*int{}, 1).Err(),
		"complex64 cannot be an element":   flow.Cross[complex64](x, x, "x").Err(),
		"field When is a time.Time":        flow.From([]struct{ When time.Time }{}).Err(),
		"holds no number":                  flow.Zip[struct{}]().Err(),
		"more than 4096 numbers":           flow.From([][5000]uint8{}).Err(),
		`"y" in Vars: conformance.named`:   x.Map("x", flow.Vars{"y": named{}}).Err(),
		"conformance.trade.Open is bool":   x.Sum().Err(),
		"Mean needs scalars":               x.Mean().Err(),
		"Histogram needs scalars":          of(s, step{}).Rows(1).Histogram(2, 0, 1).Err(),
		"Softmax needs floats":             of(s, 1).Rows(1).Softmax().Err(),
		"Sum64 needs integers":             flow.Sum64(of(s, flow.Float16(1))).Err(),
		"conformance.step.Term in a Zip":   flow.Zip[step]([]uint32{1}, []int32{1}).Err(),
		"is no Flow and no slice":          flow.Zip[step]([]uint32{1}, 1).Err(),
		"f32(":                             flow.MapTo[float32](x, "x.Price * x.Time").Err(),
	} {
		if err == nil || !strings.Contains(err.Error(), says) {
			s.Errorf("got the error %v, want one with %q", err, says)
		}
	}
	if _, err := flow.From([]named{{}}).Keep(s.Context()); err == nil || errors.Is(err, flow.ErrShape) {
		s.Errorf("got the error %v, want that of the type", err)
	}
}
