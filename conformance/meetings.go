package conformance

import "github.com/millrace-go/millrace/flow"

// Rare meetings of features, as random compositions bring them about.
var meetingTests = []test{
	{"UnneededCount", unneededCount},
	{"FailedCount", failedCount},
	{"FilteredGatherOfMixedWidths", filteredGatherOfMixedWidths},
	{"IndexedWindowsOfAStream", indexedWindowsOfAStream},
	{"IterateFromWideSumsOfAStream", iterateFromWideSumsOfAStream},
	{"OverflowInATerm", overflowInATerm},
}

func unneededCount(s *suite) {
	x := s.floats(1, 2, 3)
	shifted := x.Map("x + n", flow.Vars{"n": x.Count()})
	gives(s, shifted.Rows(1).Map("f32(i)").Flat(), 0, 1, 2)
	is(s, shifted.Count(), 3)
}

func failedCount(s *suite) {
	failed := flow.Fail[float32](flow.ErrEmpty).Count()
	fails(s, s.floats(1).Filter("i < n", flow.Vars{"n": failed}), flow.ErrEmpty)
}

// Its compaction loads and gathers both words and doubles, with few buffers left to read from.
func filteredGatherOfMixedWidths(s *suite) {
	s.needsFloat64()
	type mixed struct {
		Count uint16
		Mean  float64
		Total int64
	}
	rows := flow.From([]mixed{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {10, 12, 14}}).On(s.backend).Rows(2)
	const sum = "let a = x[0]; let b = x[i % n]; mixed(a.Count + b.Count, a.Mean + b.Mean, a.Total + b.Total)"
	sums := rows.MapRows(sum, flow.Vars{"n": 2})
	got, err := sums.Filter("x.Mean > 10").Collect(s.Context())
	s.check(err)
	s.equal("sums", got, []mixed{{17, 20, 23}})
}

// The windows are stored as a table, so a chunk has to be sized by them and not by the stream.
func indexedWindowsOfAStream(s *suite) {
	const width, rows = 1024, 17000
	windows := streamOf(s, generate(rows+width-1, func(i int) uint32 { return uint32(i) }), 4096).Windows(width)
	want := generate(rows, func(i int) uint32 { return uint32(i + i%width) })
	gives(s, windows.MapRows("x[i % n]", flow.Vars{"n": width}), want...)
}

// The sums are stored with both their words together, and the state of the loop with each word apart.
func iterateFromWideSumsOfAStream(s *suite) {
	x := streamOf(s, []int64{1 << 40, 3, 5}, 2)
	sums := x.SumBy(flow.MapTo[uint32](x, "u32(x % 2)"), 2)
	gives(s, flow.Iterate(sums, 2, func(f flow.Flow[int64]) flow.Flow[int64] { return f.Map("x + 1") }), 1<<40+2, 10)
	gives(s, flow.Iterate(of[int64](s, 0, 0), 2, func(flow.Flow[int64]) flow.Flow[int64] { return sums }), 1<<40, 8)
}

func overflowInATerm(s *suite) {
	m := of[int32](s, 1, 2, 3, 1<<24+1).Rows(2)
	fails(s, flow.Pairs(m, m, "x + a * b", flow.Vars{"a": 1 << 20, "b": 1 << 20}), flow.ErrOverflow)
	rounded := flow.RowsAs[float32](m)
	fails(s, flow.Pairs(rounded, s.floats(1, 1).Rows(2), "x * y"), flow.ErrOverflow)
}
