package trial

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/flow"
)

// repeated streams a block some times, and then a tail.
func repeated[T flow.Scalar](block []T, times int, tail []T, between func()) flow.Flow[T] {
	return flow.Stream(func(yield func([]T, error) bool) {
		for range times {
			if between(); !yield(block, nil) {
				return
			}
		}
		yield(tail, nil)
	})
}

func streamSixteen(ctx context.Context, b backend.Backend) (string, error) {
	block := slices.Repeat([]float32{0.1, 0.2, 0.3, 0.4}, 1<<18)
	before, peak, start := settledMiB(), 0.0, time.Now()
	got, err := repeated(block, 1<<12, nil, func() { peak = max(peak, residentMiB()) }).On(b).Map("2.0 * x + 1.0").Sum().Get(ctx)
	const want = 1.5 * (1 << 32)
	return fmt.Sprintf("%.1f s; the process grew from %.0f to at most %.0f MiB", time.Since(start).Seconds(), before, peak),
		errors.Join(err, unless(math.Abs(float64(got)-want) <= 1e-6*want, "the sum is %v, not %v", got, want), unless(peak < 512, "too much memory"))
}

func pastFourBillion(ctx context.Context, b backend.Backend) (string, error) {
	x := repeated(slices.Repeat([]uint32{3}, 1<<20), 1<<12, []uint32{3, 9, 3}, func() {}).On(b)
	var count, at, found int
	var sum int64
	err := flow.Run(ctx, x.Count().To(&count), flow.Sum64(x).To(&sum), x.ArgMax().To(&at), x.Find("x > 3u").To(&found))
	got, want := []int{count, int(sum), at, found}, []int{1<<32 + 3, 3<<32 + 15, 1<<32 + 1, 1<<32 + 1}
	return fmt.Sprint("Count, Sum64, ArgMax and Find gave ", got), errors.Join(err, unless(slices.Equal(got, want), "want %v", want))
}

func scaling(ctx context.Context, b backend.Backend) (string, error) {
	xs := slices.Repeat([]float32{1}, 1e9) // a tenth of it is still past the caches
	small := flow.From(xs[:1000]).On(b)
	var lines []string
	var errs []error
	for _, c := range []struct {
		what string
		size int
		work func(n int) error
	}{
		{"elements", 1e8, func(n int) error {
			got, err := flow.From(xs[:n]).On(b).Map("x * x").Sum().Get(ctx)
			return errors.Join(err, unless(math.Abs(float64(got)/float64(n)-1) <= 1e-6, "a sum is %v", got))
		}},
		{"steps", 2000, func(n int) error {
			x := small
			for range n {
				x = x.Map("x + 1.0")
			}
			got, err := x.Max().Get(ctx)
			return errors.Join(err, unless(got == float32(n+1), "a chain gives %v", got))
		}},
		{"outputs", 300, func(n int) error {
			got, outs := make([]float32, n), make([]flow.Output, n)
			for k := range outs {
				outs[k] = small.Map("x + k", flow.Vars{"k": k}).Max().To(&got[k])
			}
			return errors.Join(flow.Run(ctx, outs...), unless(got[n-1] == float32(n), "an output is %v", got[n-1]))
		}},
	} {
		var seconds, bytes [2]float64
		for k, n := range []int{c.size, 10 * c.size} {
			var before, after runtime.MemStats
			var err error
			// Each lap does as much in all, so that the collector has the same share in both.
			repeats := 10 * c.size / n
			seconds[k], err = fastest(9, func() (err error) {
				for range repeats {
					err = errors.Join(err, c.work(n))
				}
				return err
			})
			seconds[k] /= float64(repeats)
			runtime.ReadMemStats(&before)
			errs = append(errs, err, c.work(n))
			runtime.ReadMemStats(&after)
			bytes[k] = float64(after.TotalAlloc-before.TotalAlloc) + 1<<16 // less than that is noise
		}
		time, memory := seconds[1]/seconds[0], bytes[1]/bytes[0]
		lines = append(lines, fmt.Sprintf("%d to %d %s: %.1f times the time, %.1f times the memory", c.size, 10*c.size, c.what, time, memory))
		errs = append(errs, unless(time <= 12 && memory <= 12, "the %s cost too much", c.what))
	}
	return strings.Join(lines, "\n"), errors.Join(errs...)
}
