package conformance

import (
	"bytes"
	"context"
	"fmt"
	"runtime/metrics"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/flow"
)

// growthTests check what must not grow: chunks, state, plans and the number of kernels.
var growthTests = []test{
	{"SharedStepsRunOnce", sharedStepsRunOnce}, {"PlanningIsLinear", planningIsLinear},
	{"CancelInPlanning", cancelInPlanning}, {"LengthsCompileNothing", lengthsCompileNothing},
	{"OffsetsCompileNothing", offsetsCompileNothing}, {"ChunksStaySmall", chunksStaySmall},
	{"StateIsNotCopied", stateIsNotCopied}, {"PickedWindowsAreNotStored", pickedWindowsAreNotStored},
}

// repeatable is a step that can be applied to its own result, with its twin.
type repeatable struct {
	step func(a words, n int) words
	twin func(a []uint32) []uint32
}

func (r repeatable) repeat(a words, xs []uint32, times int) (words, []uint32) {
	for range times {
		a, xs = r.step(a, len(xs)), r.twin(xs)
	}
	return a, xs
}

func add(a, b uint32) uint32 { return a + b }

var differences = repeatable{
	func(a words, n int) words {
		return a.Skip(1).Map("x - y", flow.Vars{"y": a.Take(n - 1)})
	},
	func(a []uint32) []uint32 { return generate(len(a)-1, func(i int) uint32 { return a[i+1] - a[i] }) },
}

var rotation = repeatable{
	func(a words, _ int) words { return a.Skip(1).Concat(a.Take(1)) },
	func(a []uint32) []uint32 { return slices.Concat(a[1:], a[:1]) },
}

// sharedStepsRunOnce repeats steps that use their input twice, so that there are 2^18 ways down to the source.
func sharedStepsRunOnce(s *suite) {
	xs := whole[uint32](s, 1000, 0, 1<<32)
	totals := running(xs, add)
	check := func(what string, r repeatable, start words) {
		f, want := r.repeat(start, totals, 18)
		for way, read := range waysToRead(f) {
			s.fitsIn(what+" by "+way, 128, func() { returns(s, what+" by "+way, read, want) })
		}
	}
	check("differences of a scan", differences, of(s, xs...).Scan("a + b"))
	check("differences of a filter", differences, of(s, totals...).Filter("x == x"))
	check("differences of a stream", differences, streamOf(s, xs, 100).Scan("a + b"))
	check("differences of a reader", differences, s.read(bytes.NewReader(s.encode(totals))))
	check("rotations of a scan", rotation, of(s, xs...).Scan("a + b"))
	check("rotations of a filter", rotation, of(s, totals...).Filter("x == x"))
}

var plusGreatest = repeatable{
	func(a words, _ int) words { return a.Map("x + top", flow.Vars{"top": a.Max()}) },
	func(a []uint32) []uint32 {
		top := slices.Max(a)
		return generate(len(a), func(i int) uint32 { return a[i] + top })
	},
}

func planningIsLinear(s *suite) {
	s.needsTime()
	xs := whole[uint32](s, 100, 0, 1<<32)
	for what, r := range map[string]repeatable{
		"a reduction": plusGreatest,
		"a map": {
			func(a words, _ int) words { return a.Map("x * 3u + i") },
			func(a []uint32) []uint32 { return generate(len(a), func(i int) uint32 { return a[i]*3 + uint32(i) }) },
		},
		"a scan": {
			func(a words, _ int) words { return a.Scan("a + b") },
			func(a []uint32) []uint32 { return running(a, add) },
		},
		"a filter and a count": {
			func(a words, _ int) words {
				return a.Filter("i < n", flow.Vars{"n": a.Count()})
			},
			slices.Clone[[]uint32],
		},
	} {
		costFor := func(steps int) cost {
			f, want := r.repeat(of(s, xs...), xs, steps)
			return s.costOf(func() { returns(s, what, f.Collect, want) })
		}
		costFor(60) // which compiles the kernels
		few, many := costFor(100), costFor(800)
		if limit := int64(8 * 3); many.allocations > limit*few.allocations || many.allocated > limit*few.allocated {
			s.Errorf("with %s in each, 100 steps cost %+v and 800 cost %+v", what, few, many)
		}
	}
}

// allowance is a context that is cancelled once the process has allocated so many bytes.
// That measures progress without a clock.
type allowance struct {
	context.Context
	cancel func()
	until  uint64
}

func allocatedBytes() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func (a allowance) checked() context.Context {
	if allocatedBytes() > a.until {
		a.cancel()
	}
	return a.Context
}

func (a allowance) Err() error            { return a.checked().Err() }
func (a allowance) Done() <-chan struct{} { return a.checked().Done() }

func cancelInPlanning(s *suite) {
	s.needsTime()
	const steps = 5000
	planned, _ := plusGreatest.repeat(of[uint32](s, 1), []uint32{1}, steps)
	planning := s.costOf(func() { planned.Explain() }).allocated

	f, _ := plusGreatest.repeat(of[uint32](s, 1), []uint32{1}, steps+1)
	spent := s.costOf(func() {
		refuses(s, "a cancelled plan", func(ctx context.Context) ([]uint32, error) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			return f.Collect(allowance{ctx, cancel, allocatedBytes() + uint64(planning/50)})
		}, context.Canceled)
	}).allocated
	if spent > planning/3 {
		s.Errorf("planning takes %d bytes, and with a cancel near its start still %d", planning, spent)
	}
}

// compilesNothing checks that twenty values of k need no more kernels than the first, and little more planning.
// They start at 2, since a 1 can make a simpler plan.
func (s *suite) compilesNothing(what string, run func(k int)) {
	s.Helper()
	const first, count = 2, 20
	run(first)
	repeated := s.costOf(func() {
		for range count {
			run(first)
		}
	})
	before := s.backend.Stats().KernelsCompiled
	varied := s.costOf(func() {
		for k := range count {
			run(first + k)
		}
	})
	allowed, allocationsEach := int64(0), int64(10)
	if !s.backend.Limits().Shared { // a GPU can load aligned data in another way, and records copies of new lengths
		allowed, allocationsEach = 1, 40
	}
	compiled := s.backend.Stats().KernelsCompiled - before
	if compiled > allowed {
		s.Errorf("%s: %d more kernels were compiled", what, compiled)
	}
	if compiled == 0 && !testing.Short() && varied.allocations > 2*repeated.allocations+allocationsEach*count {
		s.Errorf("%s: %d allocations, and %d for the same run again", what, varied.allocations, repeated.allocations)
	}
}

func lengthsCompileNothing(s *suite) {
	for what, build := range map[string]func(x words) words{
		"Map":       func(x words) words { return x.Map("x - least", flow.Vars{"least": x.Min()}) },
		"Filter":    func(x words) words { return x.Concat(x).Filter("i < n", flow.Vars{"n": x.Len()}) },
		"Scan":      func(x words) words { return x.Scan("max(a, b)") },
		"Sort":      func(x words) words { return x.Sort() },
		"row steps": func(x words) words { return flow.Columns(x, x.Map("0u")).Sum() },
		"Iterate": func(x words) words {
			return flow.Iterate(x, x.Len()%7+1, func(a words) words { return a.Map("max(x, i)") })
		},
	} {
		xs := upTo(6000)
		s.compilesNothing("new lengths for "+what, func(k int) { // each of them gives xs back
			part := xs[:5000+37*k]
			returns(s, what, build(of(s, part...)).Collect, part)
		})
	}
	s.compilesNothing("new lengths of a stream", func(k int) {
		n := 5000 + 37*k
		is(s, streamOf(s, make([]uint32, n), 1000).Map("x + 2u").Sum(), uint32(2*n))
	})
}

func offsetsCompileNothing(s *suite) {
	const n = 100
	xs := upTo(5000)
	for source, t := range map[string]words{"a slice": of(s, xs...), "kept data": keep(s, of(s, xs...))} {
		for what, at := range map[string]func(k int) words{
			"a gather": func(k int) words {
				return s.count(n).Map("u[x] + t[x / 1000u]", flow.Vars{"t": t, "u": t.Skip(k)})
			},
			"a view in step": func(k int) words {
				return t.Take(n).Map("max(x, y)", flow.Vars{"y": t.Skip(k).Take(n)})
			},
			"a Concat": func(k int) words {
				return t.Skip(k).Take(k).Concat(t.Skip(2 * k).Take(n - k)).Map("x | 0u")
			},
			"a view of rows": func(k int) words { return t.Windows(3).Skip(k).Take(n).Min() },
		} {
			s.compilesNothing(fmt.Sprintf("new offsets for %s of %s", what, source), func(k int) {
				returns(s, what, at(k).Collect, xs[k:][:n])
			})
		}
	}
}

func chunksStaySmall(s *suite) {
	s.needsTime()
	const n, largest, enough = 1 << 18, 8 * mebibyte / 4, 3 << 22
	xs := upTo(n)
	check := func(what string, f words, at func(i int) int) {
		s.fitsIn(what, 256, func() {
			seen := 0
			for chunk, err := range f.Chunks(s.Context()) {
				s.check(err)
				first, last := int(chunk[0]), int(chunk[len(chunk)-1])
				if len(chunk) > largest || first != at(seen) || last != at(seen+len(chunk)-1) {
					s.Errorf("%s: the chunk at %d has %d elements, from %d to %d", what, seen, len(chunk), first, last)
					return
				}
				if seen += len(chunk); seen >= enough {
					return
				}
			}
			s.Errorf("%s ends after %d elements", what, seen)
		})
	}
	for source, x := range map[string]words{
		"a stream": streamOf(s, xs, n), "a slice": of(s, xs...), "a filter": of(s, xs...).Filter("x == x"),
	} {
		check("windows of "+source, x.Windows(512).Flat(), func(i int) int { return i/512 + i%512 })
		check("Pairs of "+source, flow.Pairs(x.Rows(1), s.count(1000).Rows(1), "x + y").Flat(), func(i int) int {
			return i/1000 + i%1000
		})
		check("a scan of windows of "+source, x.Windows(512).Flat().Scan("max(a, b)"), func(i int) int {
			return max(i/512+i%512, min(i, i/512+510))
		})
		check("a filter of windows of "+source, x.Windows(512).Flat().Filter("x == x"), func(i int) int {
			return i/512 + i%512
		})
		picked := s.count(2000).Rows(1000).Pick(x.Map("x % 2u"))
		check("rows picked by "+source, picked.Flat(), func(i int) int { return i % 2000 })
	}
	check("one long row", s.count(enough).Rows(enough).Map("x + i").Flat(), func(i int) int { return i })
	check("kept data", keep(s, s.count(enough)), func(i int) int { return i })
}

// pickedWindowsAreNotStored has windows that would take 16 GiB, and more elements than a table can have.
func pickedWindowsAreNotStored(s *suite) {
	const n, width = 1 << 20, 5000
	windows, starts := of(s, upTo(n)...).Windows(width), of[uint32](s, 7, n-width-3, 0)
	s.fitsIn("picking windows", 256, func() {
		gives(s, windows.Pick(starts).Min(), 7, n-width-3, 0)
		gives(s, windows.Skip(3).Map("x + 1u").Pick(starts).Max(), width+10, n, width+3)
		gives(s, windows.Cols(5, 7).Pick(starts).Flat(), 12, 13, n-width+2, n-width+3, 5, 6)
		ofUnknownLength := of(s, upTo(n)...).Filter("x != 0u").Windows(width)
		gives(s, ofUnknownLength.Cols(1, width).Pick(starts).Min(), 9, n-width-1, 2)
		fails(s, windows.Skip(4).Pick(starts), flow.ErrIndex)
		fails(s, windows.Take(7).Pick(starts.Take(1)), flow.ErrIndex)
	})
}

func stateIsNotCopied(s *suite) {
	s.needsTime()
	const chunk, chunks = 1 << 16, 128
	keys := streamOf(s, slices.Repeat(upTo(chunk), chunks), chunk)
	ones := keys.Map("1u")
	check := func(what string, counts words) {
		s.fitsIn(what, 384, func() {
			got := collect(s, counts)
			s.equal(what, []uint32{got[0], got[chunk-1], got[chunk], got[len(got)-1]}, []uint32{chunks, chunks, 0, 0})
		})
	}
	// These results take 16 MiB.
	const groups = 1 << 22
	check("SumBy", ones.SumBy(keys, groups))
	check("ReduceBy", ones.ReduceBy(keys, groups, "a + b", 0))
	check("Histogram", keys.Histogram(groups, 0, groups))
	// This one takes 64 MiB.
	check("Bincount", flow.Bincount(keys, flow.MaxGroups))
}
