package lower_test

import (
	"context"
	"errors"
	"runtime"
	"testing"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/internal/fake"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/internal/lower"
	"github.com/millrace-go/millrace/internal/typical"
)

type floats = flow.Flow[float32]

const length = 5000

var inMemory = flow.From(make([]float32, length))

// chain is a step that is applied many times.
type chain struct {
	start floats
	step  func(floats) floats
}

var chains = map[string]chain{
	"maps":       {inMemory, func(x floats) floats { return x.Map("x * 0.5 + 1.0") }},
	"reductions": {inMemory, func(x floats) floats { return x.Map("x / s", flow.Vars{"s": x.Sum()}) }},
	"diamonds":   {inMemory, func(x floats) floats { return x.Map("x + y", flow.Vars{"y": x.Map("x * x")}) }},
	"filters":    {inMemory, func(x floats) floats { return x.Filter("x > 0.0").Map("x + f32(i)") }},
	"scans":      {inMemory, func(x floats) floats { return x.Scan("a + b") }},
	"sorts":      {inMemory, func(x floats) floats { return x.Map("-x").Sort() }},
	"gathers":    {inMemory, func(x floats) floats { return inMemory.Map("t[u32(x)]", flow.Vars{"t": x}) }},
	"concats":    {inMemory, func(x floats) floats { return x.Concat(inMemory.Take(1)) }},
	"masks": {inMemory, func(x floats) floats {
		return x.Map("x - s", flow.Vars{"s": x.Filter("x > 0.0").Sum()})
	}},
	"stencils": {inMemory, func(x floats) floats {
		return x.Skip(1).Map("x - y", flow.Vars{"y": x.Take(x.Len() - 1)})
	}},
	"iterates": {inMemory, func(x floats) floats {
		return flow.Iterate(x, 1, func(x floats) floats { return x.Map("x + 1.0") })
	}},
	"a stream": {flow.Stream(func(func([]float32, error) bool) {}), func(x floats) floats {
		return x.Skip(1).Map("x + 1.0").Scan("a + b")
	}},
}

func (c chain) listing(steps int) *graph.Listing {
	x := c.start
	for range steps {
		x = c.step(x)
	}
	return list(x.To(new([]float32)))
}

// allocated stands for the work so far. Unlike a clock, it does not depend on the machine.
func allocated() float64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.TotalAlloc)
}

// plan makes all plans of a listing. It returns their size, and the bytes that it has taken to make them.
func plan(ctx context.Context, listing *graph.Listing) (size, bytes float64, err error) {
	w := walk{ctx: ctx, streamRows: length, visit: func(_ *lower.Stage, p *lower.Plan, _, _ []int) {
		size += float64(p.Kernels.Size() + p.Tape.Len())
	}}
	before := allocated()
	err = w.compile(listing)
	return size, allocated() - before, err
}

func TestPlanningGrowsLinearly(t *testing.T) {
	// Eight times the steps leave maps and slices about as full. Quadratic growth would be 64-fold.
	const steps, factor, mostGrowth = 100, 8, 12
	for name, c := range chains {
		t.Run(name, func(t *testing.T) {
			size, bytes, err := plan(t.Context(), c.listing(steps))
			longSize, longBytes, longErr := plan(t.Context(), c.listing(factor*steps))
			if err := errors.Join(err, longErr); err != nil {
				t.Fatal(err)
			}
			if longSize > mostGrowth*size || longBytes > mostGrowth*bytes {
				t.Errorf("the plans grow %.1f-fold, and the work %.1f-fold", longSize/size, longBytes/bytes)
			}
		})
	}
}

// countdown is a context that is cancelled at one of the looks at it.
type countdown struct {
	context.Context
	looks, cancelAt   int
	allocatedAtCancel float64
}

func (c *countdown) Err() error {
	if c.looks++; c.looks == c.cancelAt {
		c.allocatedAtCancel = allocated()
	}
	if c.cancelAt > 0 && c.looks >= c.cancelAt {
		return context.Canceled
	}
	return nil
}

func TestACancelCutsPlanningShort(t *testing.T) {
	const steps, cancels = 100, 8
	for name, c := range chains {
		t.Run(name, func(t *testing.T) {
			listing, whole := c.listing(steps), &countdown{Context: t.Context()}
			_, bytes, err := plan(whole, listing)
			if err != nil {
				t.Fatal(err)
			}
			for k := range cancels {
				ctx := &countdown{Context: t.Context(), cancelAt: 1 + k*(whole.looks-1)/(cancels-1)}
				_, _, err := plan(ctx, listing)
				share := (allocated() - ctx.allocatedAtCancel) / bytes
				if !errors.Is(err, context.Canceled) || share > 0.1 {
					t.Errorf("look %d gives the error %v, after %.2f of all the work", ctx.cancelAt, err, share)
				}
			}
		})
	}
}

// What a cancel leaves half planned must not be taken for a plan, nor for a fault.
func TestACancelAtEachLookIsReported(t *testing.T) {
	inputs := typical.NewData(length).Inputs(fake.New(t, fake.Options{}), length, 3)
	for _, f := range typical.Flows {
		listing, whole := list(f.Build(inputs).Outputs...), &countdown{Context: t.Context()}
		if _, _, err := plan(whole, listing); err != nil {
			t.Fatalf("%s: %v", f.Name, err)
		}
		for look := 1; look <= whole.looks; look++ {
			ctx := &countdown{Context: t.Context(), cancelAt: look}
			if _, _, err := plan(ctx, listing); !errors.Is(err, context.Canceled) {
				t.Errorf("%s: look %d gives the error %v", f.Name, look, err)
			}
		}
	}
}
