package gputest

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/millrace-go/millrace/backend/internal/gpu"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/flow"
)

func streamOf[T any](xs []T) flow.Flow[T] {
	return flow.Stream(func(yield func([]T, error) bool) { yield(xs, nil) })
}

// editor is a device that replaces some text in each program that it compiles.
type editor struct {
	driver.Device
	from, to string
	edits    atomic.Int32
}

type editedLayout struct {
	driver.Layout
	*editor
}

func (e *editor) LayoutOf(uniformWords int, writes []bool) (driver.Layout, error) {
	layout, err := e.Device.LayoutOf(uniformWords, writes)
	return editedLayout{layout, e}, err
}

func (l editedLayout) NewPipeline(source string) (driver.Pipeline, error) {
	l.edits.Add(int32(strings.Count(source, l.from)))
	return l.Layout.NewPipeline(strings.ReplaceAll(source, l.from, l.to))
}

// openUnruly returns a backend that hands out each eight leaves backwards. Where few workgroups run at once,
// they must then stand in for others, also for one that completes a family. So that they do anywhere, none waits.
func openUnruly(t *testing.T, open opener) *Backend {
	b := open(Options{})
	if b.Limits().Trail == 0 {
		t.Skip("the device does not scan in one pass")
	}
	const ticket = "let leaf = workgroupUniformLoad(&verdict);"
	const reversal = `var leaf = workgroupUniformLoad(&verdict);
		let shifted = leaf + 4u; // so that some eights straddle the end of a family
		if shifted >= 8u && (shifted | 7u) - 4u < u.leaves { leaf = (shifted ^ 7u) - 4u; }`
	edited := &editor{Device: b.driver(), from: ticket, to: reversal}
	*b.Driver() = &editor{Device: edited, from: "tries < PATIENCE", to: "tries < 1u"}
	t.Cleanup(func() {
		if edited.edits.Load() == 0 {
			t.Error("no program takes tickets")
		}
	})
	return b
}

func TestLeavesInAnyOrder(t *testing.T) { onEachDriver(t, testLeavesInAnyOrder) }

func testLeavesInAnyOrder(t *testing.T, open opener) {
	orderly, unruly := open(Options{}), openUnruly(t, open)
	random, xs := rand.New(rand.NewPCG(1, 2)), make([]float32, 2_200_001)
	for i := range xs {
		xs[i] = random.Float32()
	}
	want, err := flow.From(xs).On(orderly).Scan("a + b").Collect(t.Context())
	must(t, err)
	sum := 0.0
	for i, x := range xs {
		if sum += float64(x); !(math.Abs(float64(want[i])-sum) <= 1e-5*sum) {
			t.Fatalf("running sum %d is %v, not %v", i, want[i], sum)
		}
	}
	for name, x := range map[string]flow.Flow[float32]{
		"out of order": flow.From(xs).On(unruly),
		"in windows":   flow.From(xs).On(open(Options{MemoryBudget: gpu.MinMemoryBudget})),
		"in chunks":    streamOf(xs).On(unruly).Filter("x < 2.0"),
	} {
		if got, err := x.Scan("a + b").Collect(t.Context()); err != nil || !slices.Equal(got, want) {
			t.Errorf("the scan has other bits %s, and the error is %v", name, err)
		}
	}
}

// sievedLength is the shortest that is compacted in one pass.
func sievedLength(b *Backend) int {
	if b.Adapter().Software {
		return 1 << 16
	}
	return 1 << 22
}

// expectSieved filters the values of some random numbers, from the second on and at several lengths.
func expectSieved[T comparable](t *testing.T, b *Backend, n int, condition string, value func(uint32) (T, bool)) {
	t.Helper()
	random, xs, isKept := rand.New(rand.NewPCG(1, 2)), make([]T, n+4099), make([]bool, n+4099)
	for i := range xs {
		// Long stretches keep all, and others none.
		xs[i], isKept[i] = value(random.Uint32() >> (i / 10000 % 3 * 2))
	}
	kept, err := flow.From(xs).On(b).Keep(t.Context())
	must(t, err)
	defer kept.Close() //nolint:errcheck // it is always nil
	for _, part := range [][2]int{{0, n}, {0, n + 1}, {0, n + 1026}, {0, n + 4095}, {1, n + 4099}} {
		var want []T
		for i := part[0]; i < part[1]; i++ {
			if isKept[i] {
				want = append(want, xs[i])
			}
		}
		got, err := kept.Skip(part[0]).Take(part[1] - part[0]).Filter(condition).Collect(t.Context())
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%q from %d to %d is wrong, and the error is %v", condition, part[0], part[1], err)
		}
	}
}

func TestSieves(t *testing.T) { onEachDriver(t, testSieves) }

func testSieves(t *testing.T, open opener) {
	unruly, b := openUnruly(t, open), open(Options{})
	var sieves atomic.Int32
	b.Inspect(func(source string) { sieves.Add(int32(strings.Count(source, "// sieving"))) })
	expectSieve := func(run func()) {
		t.Helper()
		before := sieves.Load()
		if run(); sieves.Load() == before {
			t.Error("the compaction takes two passes")
		}
	}
	n, isSmall := sievedLength(b), func(x uint32) (uint32, bool) { return x, x < 1<<29 }
	expectSieved(t, unruly, max(n, 1<<21), "x < 0x20000000u", isSmall)
	expectSieve(func() { expectSieved(t, b, n, "x < 0x20000000u", isSmall) })
	expectSieve(func() {
		expectSieved(t, b, n, "x > 0x4000000000000000", func(x uint32) (uint64, bool) {
			return uint64(x)<<32 | 7, x >= 1<<30
		})
	})
	expectSieve(func() {
		expectSieved(t, b, n, "x.x > x.y + x.z", func(x uint32) ([3]uint32, bool) {
			return [3]uint32{x, 1 << 30, x % 5}, x > 1<<30+x%5
		})
	})
	if b.Limits().Float64 {
		expectSieve(func() {
			expectSieved(t, b, n, "x > 1e9", func(x uint32) (float64, bool) { return float64(x) + 0.1, x >= 1e9 })
		})
	}
}

func TestNoFaultPastTheEnd(t *testing.T) { onEachDriver(t, testNoFaultPastTheEnd) }

// testNoFaultPastTheEnd has a bad index right after the last element, in the vector that loads that.
func testNoFaultPastTheEnd(t *testing.T, open opener) {
	b := open(Options{})
	n, vars := sievedLength(b)+1, flow.Vars{"table": []uint32{1, 1}}
	indices := make([]uint32, n+1)
	indices[n] = 2
	kept, err := flow.From(indices).On(b).Keep(t.Context())
	must(t, err)
	defer kept.Close() //nolint:errcheck // it is always nil
	for name, apply := range map[string]func(flow.Flow[uint32]) flow.Flow[uint32]{
		"scan":       func(x flow.Flow[uint32]) flow.Flow[uint32] { return x.Map("table[x]", vars).Scan("a + b") },
		"compaction": func(x flow.Flow[uint32]) flow.Flow[uint32] { return x.Filter("table[x] > x", vars) },
	} {
		if got, err := apply(kept.Take(n)).Collect(t.Context()); err != nil || len(got) != n {
			t.Errorf("the %s has %d elements, and the error is %v", name, len(got), err)
		}
		if _, err := apply(kept.Flow).Collect(t.Context()); !errors.Is(err, flow.ErrIndex) {
			t.Errorf("with the bad index, the %s gives %v", name, err)
		}
	}
}
