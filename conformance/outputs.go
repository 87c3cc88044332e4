package conformance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"testing/iotest"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/flow"
)

var outputTests = []test{
	{"OutputsAreIndependent", outputsAreIndependent}, {"ErrorsChangeNoInput", errorsChangeNoInput},
	{"BitsDoNotDependOnReading", bitsDoNotDependOnReading}, {"ExplainRunsNothing", explainRunsNothing},
}

// wish makes an output for Run, and a check of what it was given.
type wish func() (out flow.Output, check func(what string))

func wishFor[D any](s *suite, result lazy[D], want D) wish {
	return func() (flow.Output, func(string)) {
		var got D
		return result.To(&got), func(what string) {
			returns(s, what, func(context.Context) (D, error) { return got, nil }, want)
		}
	}
}

func wishToKeep[T flow.Scalar](s *suite, f flow.Flow[T], want []T) wish {
	return func() (flow.Output, func(string)) {
		var got *flow.Kept[T]
		return f.KeepTo(&got), func(what string) {
			returns(s, what, got.Collect, want)
			s.check(got.Close())
		}
	}
}

func (s *suite) grant(what string, wishes map[string]wish, names ...string) {
	s.Helper()
	outs, checks := make([]flow.Output, len(names)), make([]func(string), len(names))
	for k, name := range names {
		outs[k], checks[k] = wishes[name]()
	}
	s.check(flow.Run(s.Context(), outs...))
	for k, check := range checks {
		check(fmt.Sprintf("%s of %s, among %q", names[k], what, names))
	}
}

func outputsAreIndependent(s *suite) {
	for _, xs := range [][]int32{{1, -2, 3, 4}, whole[int32](s, 1<<18+77, -3, 9)} {
		want := kept(xs, func(x int32) bool { return x > 0 })
		totals := running(want, func(a, b int32) int32 { return a + b })
		for source, x := range map[string]flow.Flow[int32]{
			"a slice": of(s, xs...), "kept data": keep(s, of(s, xs...)), "a stream": streamOf(s, xs, 1000),
		} {
			f := x.Filter("x > 0")
			wishes := map[string]wish{
				"Keep":      wishToKeep(s, f, want),
				"Find":      wishFor(s, f.Find("x == 4"), slices.Index(want, 4)),
				"To":        wishFor(s, f, want),
				"Take":      wishFor(s, f.Take(2), want[:2]),
				"All":       wishFor(s, f.All("x < 3"), false),
				"Count":     wishFor(s, f.Count(), len(want)),
				"Scan.Keep": wishToKeep(s, f.Scan("a + b"), totals),
				"source":    wishToKeep(s, x, xs),
			}
			if source != "a stream" {
				wishes["Sort"] = wishFor(s, f.Sort(), sorted(want))
				s.grant(source, wishes, "Sort", "Keep", "Find")
				s.grant(source, wishes, "Find", "Keep", "Sort")
			}
			s.grant(source, wishes, "Keep", "Keep", "To", "To")
			names := slices.Sorted(maps.Keys(wishes))
			for range 2 {
				s.grant(source, wishes, names...)
				slices.Reverse(names)
			}
		}
	}
}

func errorsChangeNoInput(s *suite) {
	broken := errors.New("broken")
	for _, n := range []int{6, 1<<18 + 6} {
		xs := generate(n, func(i int) uint32 { return uint32(i + 1) })
		x, before := of(s, xs...), slices.Clone(xs)
		untouched := func(ctx context.Context, what string, want error, outs ...flow.Output) {
			s.Helper()
			if err := flow.Run(ctx, outs...); !errors.Is(err, want) {
				s.Errorf("%s, of %d: got the error %v, want %v", what, n, err, want)
			}
			if !slices.Equal(xs, before) {
				s.Errorf("%s, of %d: the input has changed after %q", what, n, want)
			}
			xs = xs[:copy(xs[:n], before)]
		}

		// Each fails at its last element, when all others could have been written.
		short := flow.Vars{"t": make([]uint32, n-1)}
		for what, f := range map[string]words{
			"Map":     x.Map("t[i]", short),
			"Filter":  x.Filter("x > 0u").Map("t[i]", short),
			"Scan":    x.Map("t[i]", short).Scan("a + b"),
			"Sort":    x.Map("t[i]", short).Sort(),
			"Concat":  x.Skip(1).Concat(x.Take(1).Map("t[n]", short, flow.Vars{"n": n})),
			"a table": s.count(n).Map("t[i + 1u]", flow.Vars{"t": xs}),
			"Iterate": flow.Iterate(x, 2, func(a words) words { return a.Map("t[i]", short) }),
		} {
			untouched(s.Context(), what, flow.ErrIndex, f.To(&xs))
			tail := xs[1:]
			untouched(s.Context(), what+" into a part", flow.ErrIndex, f.Skip(1).To(&tail))
		}

		// Here the output that overwrites the input is sound, and another one fails.
		failing := flow.Read[uint32](io.MultiReader(bytes.NewReader(make([]byte, 4*n)), iotest.ErrReader(broken)))
		for want, other := range map[error]flow.Output{
			flow.ErrEmpty:    x.Filter("x == 0u").Min().To(new(uint32)),
			flow.ErrOverflow: x.Map("~x").Sum().To(new(uint32)),
			flow.ErrShape:    x.Filter("x > 1u").Map("x + y", flow.Vars{"y": x}).To(new([]uint32)),
			flow.ErrIndex:    flow.Bincount(x, n).KeepTo(new(*flow.Kept[uint32])),
			broken:           failing.Count().To(new(int)),
		} {
			untouched(s.Context(), "beside another output", want, x.Map("x + 1u").To(&xs), other)
		}

		ctx, cancel := context.WithCancel(s.Context())
		cancelling := flow.Stream(func(yield func([]uint32, error) bool) {
			yield(before[1:], nil)
			cancel()
		})
		untouched(ctx, "a cancel", context.Canceled, x.Skip(1).Map("x + y", flow.Vars{"y": cancelling}).To(&xs))
		cancel()
	}
}

func bitsDoNotDependOnReading(s *suite) {
	if _, chooses := s.backend.(backend.Chooser); chooses {
		s.Skip("it may choose another backend for each way of reading")
	}
	const n, cols = 600_000, 100
	xs := s.uniform(n, -1, 1)
	x, matrix := s.floats(xs...), s.floats(xs...).Rows(cols)
	sameBits := func(what string, flows ...flow.Flow[float32]) {
		want := collect(s, flows[0])
		for k, f := range flows {
			for way, read := range waysToRead(f) {
				got, err := read(s.Context())
				s.check(err)
				if !slices.Equal(got, want) {
					s.Errorf("%s of source %d by %s has other bits than by Collect of the first", what, k, way)
				}
			}
		}
	}
	sameBits("a running sum", x.Scan("a + b"), keep(s, x).Scan("a + b"), s.stream(xs, 9999).Scan("a + b"))
	factors := keep(s, x.Map("1.0 + x / 1000.0"))
	sameBits("a running product", factors.Scan("a * b"), s.stream(collect(s, factors), n).Scan("a * b"))
	sameBits("a running sum after a filter",
		x.Filter("x > -0.5").Scan("a + b"), s.stream(xs, 77).Filter("x > -0.5").Scan("a + b"))
	sameBits("a running sum between views", x.Skip(3).Scan("a + b").Skip(100_001))
	sameBits("row sums", matrix.Sum())
	sameBits("sums of long rows", x.Rows(n/3).Sum())
	sameBits("sums of windows", x.Windows(9).Sum())
	sameBits("column sums", matrix.Transpose().Sum())
	sameBits("Pairs", flow.Pairs(matrix, matrix.Take(50), "x * y").Flat())
	sameBits("sums of Pairs", flow.Pairs(matrix, matrix.Take(50), squaredGap).Sum())
}

func explainRunsNothing(s *suite) {
	unread := flow.Stream(func(func([]uint32, error) bool) { s.Error("Explain reads a stream") }).On(s.backend)
	file := bytes.NewReader(make([]byte, 40))
	read, four, huge := flow.Read[uint32](file).On(s.backend), s.count(5).Filter("x > 0u"), s.count(math.MaxInt32)
	before := s.backend.Stats().KernelsRun
	for what, result := range map[string]interface{ Explain() string }{
		"rows of a filter":            four.Rows(2),
		"a filter in step":            four.Map("x + y", flow.Vars{"y": s.count(4)}),
		"two filters in step":         flow.Columns(four, s.count(9).Filter("x > 4u")),
		"groups of a filter":          four.SumBy(s.count(4), 4),
		"columns of a filter":         four.Rows(1).Transpose().Cols(1, 4),
		"Pairs with a filter":         flow.Pairs(four.Rows(1).Transpose(), s.count(8).Rows(4), "x * y"),
		"a quantile of a filter":      four.Skip(1).Quantile(0.5),
		"rows of a stream":            unread.Rows(7).Sum(),
		"a stream in step":            unread.Map("x + y", flow.Vars{"y": s.count(3)}),
		"a stream with itself":        unread.Skip(1).Map("x - y", flow.Vars{"y": unread.Take(5)}),
		"the far end of a stream":     unread.Skip(math.MaxInt32).Take(1).Max(),
		"a stream in a Concat":        huge.Take(9).Concat(unread, four).Scan("a + b"),
		"two passes over a reader":    read.Map("x - least", flow.Vars{"least": read.Min()}),
		"a search of many elements":   huge.Find("x == 7u"),
		"a filter of many elements":   huge.Filter("x % 3u == 0u").Take(5),
		"a loop of many turns":        flow.Iterate(s.count(5), math.MaxInt32, increment),
		"a loop of an unknown length": flow.Iterate(four, math.MaxInt32, increment).Rows(2),
	} {
		text, err := promptly(s, what, func(context.Context) (string, error) { return result.Explain(), nil })
		if err != nil || strings.HasPrefix(text, "error") || !strings.Contains(text, "kernel") {
			s.Errorf("Explain of %s gives %.200q and the error %v", what, text, err)
		}
	}
	s.equal("kernels run", s.backend.Stats().KernelsRun, before)
	s.equal("bytes left in the reader", file.Len(), 40)
	if text := s.count(5).Rows(2).Explain(); !strings.Contains(text, flow.ErrShape.Error()) {
		s.Errorf("Explain of a shape that is known to be wrong gives %.200q", text)
	}
}
