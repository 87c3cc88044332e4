package trial

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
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
	x := repeated(block, 1<<12, nil, func() { peak = max(peak, residentMiB()) }).On(b)
	got, err := x.Map("2.0 * x + 1.0").Sum().Get(ctx)
	const want = 1.5 * (1 << 32)
	const format = "%.1f s; the process grew from %.0f to at most %.0f MiB"
	seen := fmt.Sprintf(format, time.Since(start).Seconds(), before, peak)
	return seen, errors.Join(err, unless(math.Abs(float64(got)-want) <= 1e-6*want, "the sum is %v, not %v", got, want),
		unless(peak < 512, "too much memory"))
}

func pastFourBillion(ctx context.Context, b backend.Backend) (string, error) {
	x := repeated(slices.Repeat([]uint32{3}, 1<<20), 1<<12, []uint32{3, 9, 3}, func() {}).On(b)
	var count, at, found int
	var sum int64
	err := flow.Run(ctx, x.Count().To(&count), flow.Sum64(x).To(&sum), x.ArgMax().To(&at), x.Find("x > 3u").To(&found))
	got, want := []int{count, int(sum), at, found}, []int{1<<32 + 3, 3<<32 + 15, 1<<32 + 1, 1<<32 + 1}
	seen := fmt.Sprint("Count, Sum64, ArgMax and Find gave ", got)
	return seen, errors.Join(err, unless(slices.Equal(got, want), "want %v", want))
}
