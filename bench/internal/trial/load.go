package trial

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/flow"
)

// stirred is a bijection, so that over any 2^16 numbers in a row its results have a known sum.
var stirring = flow.MustDefine(`fn stirred(x: u32) -> u32 {
	var h = x;
	for (var n = 0u; n < 10000u; n++) { h = (h * 25173u + n) & 0xffffu; h ^= h >> 7u; }
	return h;
}`)

func longJob(ctx context.Context, b backend.Backend) (string, error) {
	job := func(ctx context.Context, periods int) error {
		got, err := flow.Sum64(flow.Range(periods<<16).On(b).Map("stirred(x)", stirring)).Get(ctx)
		if err != nil {
			return err
		}
		return unless(got == int64(periods)*65535<<15, "the sum is %d", got)
	}
	periods, seconds := 1, 0.0
	for seconds <= 5 {
		if seconds > 0 {
			periods = min(int(math.Ceil(float64(periods)*min(6.5/seconds, 16))), 1<<16)
		}
		var err error
		if seconds, err = fastest(1, func() error { return job(ctx, periods) }); err != nil {
			return "", err
		}
	}

	const patience = time.Second
	brief, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	small := make(chan float64, 1)
	time.AfterFunc(patience/2, func() {
		waited, _ := fastest(1, func() error { _, err := flow.Range(10).On(b).Max().Get(ctx); return err })
		small <- waited
	})
	stopped, err := fastest(1, func() error { return job(brief, periods) })
	late := stopped - patience.Seconds()
	seen := fmt.Sprintf("a job of %.1f s was right; a small job beside it took %.0f ms; a cancel took %.1f ms",
		seconds, 1000*<-small, 1000*late)
	return seen, errors.Join(unless(errors.Is(err, context.DeadlineExceeded), "the cancel gave %v", err),
		unless(late < 0.1, "the cancel was slow"), job(ctx, 1))
}

func manyRuns(ctx context.Context, b backend.Backend) (string, error) {
	return soak(ctx, b, 100000, func(x flow.Flow[float32], k int) flow.Flow[float32] {
		return x.Map("x + k", flow.Vars{"k": k})
	})
}

func manyExpressions(ctx context.Context, b backend.Backend) (string, error) {
	return soak(ctx, b, 10000, func(x flow.Flow[float32], k int) flow.Flow[float32] {
		return x.Map(fmt.Sprintf("x + %d.0", k))
	})
}

// soak compares the memory at the end with that in the middle, when the caches have filled.
func soak(
	ctx context.Context, b backend.Backend, count int, add func(x flow.Flow[float32], k int) flow.Flow[float32],
) (string, error) {
	zeros := flow.From(make([]float32, 1000)).On(b)
	var process, device []float64
	for k := range count {
		if got, err := add(zeros, k).Collect(ctx); err != nil || got[len(got)-1] != float32(k) {
			return "", errors.Join(err, fmt.Errorf("run %d did not give that number", k))
		}
		if (k+1)%(count/2) == 0 {
			process = append(process, settledMiB())
			device = append(device, float64(b.Stats().BytesHeld)/(1<<20))
		}
	}
	return fmt.Sprintf("at the middle and the end: process %.0f MiB, backend %.2f MiB", process, device),
		unless(process[1] < process[0]+16 && device[1] < device[0]+1, "memory grows")
}
