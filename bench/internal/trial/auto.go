package trial

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/auto"
	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/flow"
)

var (
	period = []float32{0.25, 0.5, 0.75, 1}
	bodies = []struct {
		name, expr string
		inGo       func(x float64) float64
	}{
		{"light", "2.0 * x + 1.0", func(x float64) float64 { return 2*x + 1 }},
		{"heavy", "let a = pow(sin(x) + 2.0, cos(x)); let b = erfc(tanh(a) * x); atan2(log1p(a), b) + asinh(a * b)", func(x float64) float64 {
			a := math.Pow(math.Sin(x)+2, math.Cos(x))
			b := math.Erfc(math.Tanh(a) * x)
			return math.Atan2(math.Log1p(a), b) + math.Asinh(a*b)
		}},
	}
)

func choices(ctx context.Context, gpu backend.Backend) (string, error) {
	chooser, err := auto.Open(auto.Options{})
	if err != nil {
		return "", err
	}
	defer chooser.Close() //nolint:errcheck // it is always nil
	xs := slices.Repeat(period, 1e9/len(period))
	lines, worst := []string{"n, data, body: microseconds on cpu, gpu and auto"}, 0.0
	for n := 100; n <= len(xs); n *= 10 {
		for _, place := range []string{"host", "kept"} {
			var seconds [3][]float64
			for k, b := range []backend.Backend{cpu.New(cpu.Options{}), gpu, chooser} {
				if seconds[k], err = timeBodies(ctx, flow.From(xs[:n]).On(b), place == "kept"); err != nil {
					return "", err
				}
			}
			for k, body := range bodies {
				onCPU, onGPU, chosen := 1e6*seconds[0][k], 1e6*seconds[1][k], 1e6*seconds[2][k]
				ratio := chosen / min(onCPU, onGPU)
				worst = max(worst, ratio)
				lines = append(lines, fmt.Sprintf("%.0e, %s, %s: %.1f %.1f %.1f = %.2f×", float64(n), place, body.name, onCPU, onGPU, chosen, ratio))
			}
		}
	}
	return strings.Join(lines, "\n"), unless(worst <= 1.25, "at worst it takes %.2f times as long", worst)
}

// timeBodies returns the least time of the sum of each body over x.
func timeBodies(ctx context.Context, x flow.Flow[float32], keep bool) (seconds []float64, err error) {
	if keep {
		kept, err := x.Keep(ctx)
		if err != nil {
			return nil, err
		}
		defer kept.Close() //nolint:errcheck // it is always nil
		x = kept.Flow
	}
	for _, body := range bodies {
		want := 0.0
		for _, value := range period {
			want += body.inGo(float64(value)) * float64(x.Len()/len(period))
		}
		var got float32
		least := math.Inf(1)
		// An idle GPU is slow at first.
		for start, pairs := time.Now(), 0; pairs < 2 || time.Since(start) < 250*time.Millisecond; pairs++ {
			lap, err := fastest(2, func() (err error) { got, err = x.Map(body.expr).Sum().Get(ctx); return err })
			if err != nil || math.Abs(float64(got)-want) > 1e-4*want {
				return nil, errors.Join(err, fmt.Errorf("the %s sum is %v, not %v", body.name, got, want))
			}
			least = min(least, lap)
		}
		seconds = append(seconds, least)
	}
	return seconds, nil
}
