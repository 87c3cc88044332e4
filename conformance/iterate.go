package conformance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/millrace-go/millrace/flow"
)

var iterateTests = []test{
	{"Repeat", repeat}, {"RepeatUntil", repeatUntil},
	{"Iterate", iterate}, {"IterateRows", iterateRows}, {"IterateChangesLength", iterateChangesLength},
	{"IterateNests", iterateNests}, {"IterateAndStreams", iterateAndStreams}, {"IterateErrors", iterateErrors},
	{"IterateIsFlatInTurns", iterateIsFlatInTurns},
}

func increment(a words) words { return a.Map("x + 1u") }

// inLoop is repeat by Iterate, for a step that keeps the length.
func (r repeatable) inLoop(a words, xs []uint32, turns int) (words, []uint32) {
	_, want := r.repeat(a, xs, turns)
	return flow.Iterate(a, turns, func(a words) words { return r.step(a, len(xs)) }), want
}

func iterate(s *suite) {
	for _, n := range []int{1, 1000, 70_001} {
		xs, ys := whole[uint32](s, n, 0, 1<<32), whole[uint32](s, n, 0, 1<<32)
		outer := of(s, ys...).Scan("a + b")
		totals := running(ys, add)
		for what, r := range map[string]repeatable{
			"nothing":     {func(a words, _ int) words { return a }, slices.Clone[[]uint32]},
			"a reduction": plusGreatest,
			"a rotation":  rotation,
			"a reversal": {
				func(a words, n int) words { return a.Map("t[n - 1u - i] + i", flow.Vars{"t": a, "n": n}) },
				func(a []uint32) []uint32 { return generate(n, func(i int) uint32 { return a[n-1-i] + uint32(i) }) },
			},
			"a sort of a scan": {
				func(a words, _ int) words { return a.Scan("a + b").Sort() },
				func(a []uint32) []uint32 { return sorted(running(a, add)) },
			},
			"an outer flow": {
				func(a words, _ int) words { return a.Map("x * 3u + y", flow.Vars{"y": outer}) },
				func(a []uint32) []uint32 { return generate(n, func(i int) uint32 { return a[i]*3 + totals[i] }) },
			},
			"an outer flow alone": {func(words, int) words { return outer }, func([]uint32) []uint32 { return totals }},
		} {
			for _, turns := range []int{0, 1, 2, 5} {
				f, want := r.inLoop(of(s, xs...), xs, turns)
				returns(s, fmt.Sprintf("%d turns of %s over %d", turns, what, n), f.Collect, want)
				s.equal("the length of the loop", f.Len(), n)
			}
		}
	}

	recorded, xs := 0, []uint32{1, 2, 3}
	start := keep(s, of(s, xs...))
	loop := flow.Iterate(start, 10, func(a words) words {
		recorded++
		return increment(a)
	})
	for way, read := range waysToRead(loop) {
		returns(s, "a loop by "+way, read, []uint32{11, 12, 13})
	}
	gives(s, loop.Map("x - y + total", flow.Vars{"y": start, "total": loop.Sum()}), 46, 46, 46)
	s.equal("calls of next", recorded, 1)
	s.check(flow.Run(s.Context(), flow.Iterate(of(s, xs...), 3, increment).To(&xs)))
	s.equal("a loop into its start", xs, []uint32{4, 5, 6})
	gives(s, flow.Iterate(s.count(0), 3, increment))

	// Only the body names the backend.
	halved := flow.Iterate(flow.From([]float32{8, -4}), 3, func(a flow.Flow[float32]) flow.Flow[float32] {
		return a.Map("x * y", flow.Vars{"y": s.floats(0.5, 0.5)})
	})
	gives(s, halved, 1, -0.5)
	s.equal("the loop has the backend of its body", halved.Backend() == s.backend, true)
}

func iterateRows(s *suite) {
	type matrix = flow.Rows[int32]
	fibonacci := of[int32](s, 1, 1, 1, 0).Rows(2)
	power := flow.IterateRows(fibonacci, 19, func(m matrix) matrix { return flow.Pairs(m, fibonacci, "x * y") })
	gives(s, power.Flat(), 10946, 6765, 6765, 4181)

	flipped := flow.IterateRows(of[int32](s, 1, 2, 3, 4).Rows(2), 3, matrix.Transpose)
	gives(s, flipped.Flat(), 1, 3, 2, 4)

	const rows, cols, turns = 3001, 7, 4
	want := whole[int32](s, rows*cols, -100, 100)
	got := flow.IterateRows(of(s, want...).Rows(cols), turns, func(m matrix) matrix {
		return m.Map("top[i] - x + least[j]", flow.Vars{"top": m.Max(), "least": m.Transpose().Min()})
	})
	for range turns {
		top, least := eachRow(want, cols, slices.Max), eachRow(transposed(want, cols), rows, slices.Min)
		want = generate(len(want), func(k int) int32 { return top[k/cols] - want[k] + least[k%cols] })
	}
	gives(s, got.Flat(), want...)
	gotRows, gotCols := got.Dims()
	s.equal("dimensions", []int{gotRows, gotCols}, []int{rows, cols})
}

func iterateChangesLength(s *suite) {
	const n = 100_000
	start := s.count(n).Filter("x == x")
	everyOther := func(a words) words { return a.Filter("i % 2u == 1u") }
	gives(s, flow.Iterate(start, 15, everyOther), 1<<15-1, 2<<15-1, 3<<15-1)
	gives(s, flow.Iterate(start, 20, everyOther))
	is(s, flow.Iterate(start, 7, func(a words) words { return a.Skip(1) }).Count(), n-7)
	gives(s, flow.Iterate(start, 2, func(words) words { return s.count(2) }), 0, 1)

	doubled := flow.Iterate(start.Take(1), 17, func(a words) words {
		return a.Concat(a.Map("x + n", flow.Vars{"n": a.Count()}))
	})
	gives(s, doubled, upTo(1<<17)...)

	sieve := flow.Iterate(start.Skip(2).Take(48), 4, func(a words) words {
		return a.Filter("x % p != 0u", flow.Vars{"p": a.Min()})
	})
	gives(s, sieve, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47)

	lastRow := flow.IterateRows(start.Rows(4), 3, func(m flow.Rows[uint32]) flow.Rows[uint32] { return m.Skip(n / 12) })
	gives(s, lastRow.Flat(), n-4, n-3, n-2, n-1)
}

func iterateNests(s *suite) {
	xs := whole[uint32](s, 500, 0, 1<<32)
	got := flow.Iterate(of(s, xs...), 3, func(outer words) words {
		return flow.Iterate(outer.Scan("a + b"), 4, func(inner words) words {
			return inner.Map("x * 3u + y + top", flow.Vars{"y": outer, "top": outer.Max()})
		})
	})
	want := xs
	for range 3 {
		inner, top := running(want, add), slices.Max(want)
		for range 4 {
			inner = generate(len(xs), func(i int) uint32 { return inner[i]*3 + want[i] + top })
		}
		want = inner
	}
	gives(s, got, want...)

	times := func(turns int, next func(words) words) func(words) words {
		return func(a words) words { return flow.Iterate(a, turns, next) }
	}
	gives(s, times(2, times(3, times(5, increment)))(s.count(2)), 30, 31)
	gives(s, times(4, times(0, increment))(s.count(2)), 0, 1)

	// One loop is the start of a second, and an outer flow of its body.
	first := times(3, increment)(s.count(2))
	gives(s, times(2, func(a words) words { return a.Map("x + y", flow.Vars{"y": first}) })(first), 9, 12)
}

func iterateAndStreams(s *suite) {
	xs := upTo(100_000)
	climb := func(x words) words {
		return flow.Iterate(s.count(2), 3, func(a words) words {
			return a.Map("x + n", flow.Vars{"n": x.Filter("x <= top", flow.Vars{"top": a.Max()}).Count()})
		})
	}
	reader, stream := s.read(bytes.NewReader(s.encode(xs))), streamOf(s, xs, 1000)
	returns(s, "a reader in each turn", climb(reader).Collect, []uint32{14, 15})
	complains(s, "a Stream in each turn", climb(stream).Collect, "stream")
	plain := s.read(withoutSeek(bytes.NewReader(s.encode(xs))))
	complains(s, "a plain reader in each turn", climb(plain).Collect, "read")
	complains(s, "a Stream as start", flow.Iterate(stream, 2, increment).Collect, "stream")
	complains(s, "a reader as start", flow.Iterate(reader, 2, increment).Collect, "stream")

	least, _ := stream.Smallest(2)
	returns(s, "a summary of a stream as start", flow.Iterate(least, 3, increment).Collect, []uint32{3, 4})
	count := stream.Count()
	returns(s, "a summary of a stream from outside", flow.Iterate(s.count(2), 3, func(a words) words {
		return a.Map("x + n", flow.Vars{"n": count})
	}).Collect, []uint32{300_000, 300_001})
	table := flow.Iterate(s.count(2), 3, increment)
	returns(s, "a loop as a table of a stream", stream.Map("t[x % 2u]", flow.Vars{"t": table}).Sum().Get, 350_000)
}

func iterateErrors(s *suite) {
	x := s.count(6)
	loop := func(turns int, next func(words) words) words { return flow.Iterate(x, turns, next) }
	refuses(s, "negative turns", loop(-1, increment).Collect, flow.ErrShape)
	refuses(s, "a shorter state", loop(2, func(a words) words { return a.Skip(1) }).Collect, flow.ErrShape)
	refuses(s, "a longer state", loop(1, func(a words) words { return a.Concat(a) }).Collect, flow.ErrShape)
	belowEight := func(a words) words { return increment(a).Filter("x < 8u") }
	returns(s, "a filter that keeps all", loop(2, belowEight).Collect, []uint32{2, 3, 4, 5, 6, 7})
	refuses(s, "a filter that drops one in the last turn", loop(3, belowEight).Collect, flow.ErrShape)
	refuses(s, "other dimensions", flow.IterateRows(x.Rows(2), 2, flow.Rows[uint32].Transpose).Collect, flow.ErrShape)
	refuses(s, "negative turns of rows", flow.IterateRows(x.Rows(1), -1, flow.Rows[uint32].Sort).Collect, flow.ErrShape)

	broken := errors.New("broken")
	refuses(s, "a failed start", flow.Iterate(flow.Fail[uint32](broken), 2, increment).Collect, broken)
	refuses(s, "a failed body", loop(2, func(words) words { return flow.Fail[uint32](broken) }).Collect, broken)
	complains(s, "a zero body", loop(2, func(words) words { return words{} }).Collect, "zero")

	// The index passes the end in the third turn, and is back in range from the fourth.
	table := flow.Vars{"t": []uint32{1, 9}}
	chase := func(turns int) words {
		return flow.Iterate(s.count(1), turns, func(a words) words { return a.Map("t[x] * u32(x < 9u)", table) })
	}
	returns(s, "a fault in a turn that is not taken", chase(2).Collect, []uint32{9})
	refuses(s, "a fault in the last turn", chase(3).Collect, flow.ErrIndex)
	refuses(s, "a fault in an earlier turn", chase(4).Collect, flow.ErrIndex)

	var state words
	sound := loop(2, func(a words) words {
		state = a
		complains(s, "the state, run while its loop is recorded", a.Sum().Get, "iterate")
		return increment(a)
	})
	complains(s, "the state alone", state.Collect, "iterate")
	complains(s, "the state beside its loop", sound.Map("x + y", flow.Vars{"y": state}).Collect, "iterate")
	complains(s, "the state in another loop", loop(2, func(words) words { return increment(state) }).Collect, "iterate")
	gives(s, sound, 2, 3, 4, 5, 6, 7)

	for what, next := range map[string]func(words) words{
		"a map": increment, "a reduction": func(a words) words { return plusGreatest.step(a, a.Len()) },
	} {
		refuses(s, "a deadline for endless turns of "+what, func(ctx context.Context) ([]uint32, error) {
			ctx, cancel := context.WithTimeout(ctx, 30*time.Millisecond)
			defer cancel()
			return loop(math.MaxInt32, next).Collect(ctx)
		}, context.DeadlineExceeded)
	}
}

func iterateIsFlatInTurns(s *suite) {
	s.needsTime()
	const n, turns = mebibyte / 4, 300
	for what, next := range map[string]func(words) words{
		"a map":       increment,
		"a reduction": func(a words) words { return a.Map("least + i + 1u", flow.Vars{"least": a.Min()}) },
		"a filter":    func(a words) words { return increment(a.Filter("x < 0xffffffu")).Scan("max(a, b)") },
	} {
		s.fitsIn(fmt.Sprintf("%d turns of %s over a mebibyte", turns, what), 64, func() {
			is(s, flow.Iterate(s.count(n), turns, next).Max(), n-1+turns)
		})
		planning := func(turns int) int64 {
			return s.costOf(func() { flow.Iterate(s.count(n), turns, next).Explain() }).allocated
		}
		if few, many := planning(10), planning(1_000_000); many > 2*few+mebibyte {
			s.Errorf("planning %s takes %d bytes for ten turns and %d for a million", what, few, many)
		}
	}
}
