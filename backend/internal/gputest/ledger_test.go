package gputest

import (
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

func TestLeavesInAnyOrder(t *testing.T) { onEachDriver(t, testLeavesInAnyOrder) }

// testLeavesInAnyOrder hands out each eight leaves backwards. Where few workgroups run at once,
// they must then stand in for others, also for one that completes a family.
func testLeavesInAnyOrder(t *testing.T, open opener) {
	orderly, unruly := open(Options{}), open(Options{})
	if orderly.Limits().Trail == 0 {
		t.Skip("the device does not scan in one pass")
	}
	const ticket = "verdict = atomicAdd(&ledger[TICKETS], 1u);"
	const reversal = `let shifted = verdict + 4u; // so that some eights straddle the end of a family
		if shifted >= 8u && (shifted | 7u) - 4u < u.groups { verdict = (shifted ^ 7u) - 4u; }`
	edited := &editor{Device: unruly.driver(), from: ticket, to: ticket + reversal}
	*unruly.Driver() = edited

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

	if edited.edits.Load() == 0 {
		t.Error("no program takes tickets")
	}
}
