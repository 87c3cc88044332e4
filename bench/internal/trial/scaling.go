package trial

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/flow"
)

// growth is work that is measured at a size and at ten times that.
type growth struct {
	what       string
	size, laps int
	work       func(n int) error
}

// firstRuns returns g with a little more work in each run than in the one before, so that each has to be planned.
func (g growth) firstRuns() growth {
	runs := map[int]int{}
	return growth{what: g.what + ", first runs", size: g.size, laps: 3, work: func(n int) error {
		runs[n]++
		return g.work(n + runs[n])
	}}
}

func scaling(ctx context.Context, b backend.Backend) (string, error) {
	xs := slices.Repeat([]float32{1}, 1e9) // a tenth of it is still past the caches
	small := flow.From(xs[:1000]).On(b)
	chain := func(addOne func(flow.Flow[float32]) flow.Flow[float32]) func(n int) error {
		return func(n int) error {
			x := small
			for range n {
				x = addOne(x)
			}
			got, err := x.Max().Get(ctx)
			return errors.Join(err, unless(got == float32(n+1), "a chain gives %v", got))
		}
	}
	elements := growth{what: "elements", size: 1e8, laps: 9, work: func(n int) error {
		got, err := flow.From(xs[:n]).On(b).Map("x * x").Sum().Get(ctx)
		return errors.Join(err, unless(math.Abs(float64(got)/float64(n)-1) <= 1e-6, "a sum is %v", got))
	}}
	steps := growth{what: "steps", size: 2000, laps: 9}
	steps.work = chain(func(x flow.Flow[float32]) flow.Flow[float32] { return x.Map("x + 1.0") })
	reductions := growth{what: "steps with a reduction", size: 400, laps: 9}
	reductions.work = chain(func(x flow.Flow[float32]) flow.Flow[float32] {
		return x.Map("0.5 * (x + top) + 1.0", flow.Vars{"top": x.Max()})
	})
	outputs := growth{what: "outputs", size: 300, laps: 9, work: func(n int) error {
		got, outs := make([]float32, n), make([]flow.Output, n)
		for k := range outs {
			outs[k] = small.Map("x + k", flow.Vars{"k": k}).Max().To(&got[k])
		}
		return errors.Join(flow.Run(ctx, outs...), unless(got[n-1] == float32(n), "an output is %v", got[n-1]))
	}}

	var lines []string
	var errs []error
	for _, g := range []growth{elements, steps, steps.firstRuns(), reductions, reductions.firstRuns(), outputs} {
		line, err := g.compare()
		lines, errs = append(lines, line), append(errs, err)
	}
	return strings.Join(lines, "\n"), errors.Join(errs...)
}

func (g growth) compare() (string, error) {
	// Each lap does as much in all, so that the collector has the same share in both.
	small, smallErr := g.measure(g.size, 10)
	large, largeErr := g.measure(10*g.size, 1)
	time, memory := large.seconds/small.seconds, large.bytes/small.bytes
	line := fmt.Sprintf("%d to %d %s: %.3g to %.3g ms, %.1f times the time, %.1f times the memory",
		g.size, 10*g.size, g.what, 1000*small.seconds, 1000*large.seconds, time, memory)
	return line, errors.Join(smallErr, largeErr, unless(time <= 12 && memory <= 12, "the %s cost too much", g.what))
}

type cost struct{ seconds, bytes float64 }

// measure returns the cost of one run at size n, from laps of some runs each.
func (g growth) measure(n, runs int) (cost, error) {
	const noise = 1 << 16 // bytes
	seconds, err := fastest(g.laps, func() (err error) {
		for range runs {
			err = errors.Join(err, g.work(n))
		}
		return err
	})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err = errors.Join(err, g.work(n))
	runtime.ReadMemStats(&after)
	return cost{seconds: seconds / float64(runs), bytes: float64(after.TotalAlloc-before.TotalAlloc) + noise}, err
}
