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

// body is an expression, with its twin in Go.
type body struct {
	name, expr string
	inGo       func(x float64) float64
}

var (
	period = []float32{0.25, 0.5, 0.75, 1}
	bodies = []body{
		{"light", "2.0 * x + 1.0", func(x float64) float64 { return 2*x + 1 }},
		{
			"heavy", "let a = pow(sin(x) + 2.0, cos(x)); let b = erfc(tanh(a) * x); atan2(log1p(a), b) + asinh(a * b)",
			func(x float64) float64 {
				a := math.Pow(math.Sin(x)+2, math.Cos(x))
				b := math.Erfc(math.Tanh(a) * x)
				return math.Atan2(math.Log1p(a), b) + math.Asinh(a*b)
			},
		},
	}
)

func choices(ctx context.Context, gpu backend.Backend) (string, error) {
	chooser, err := auto.Open(auto.Options{})
	if err != nil {
		return "", err
	}
	defer chooser.Close() //nolint:errcheck // it is always nil
	xs := slices.Repeat(period, 1e9/len(period))
	backends := []backend.Backend{cpu.New(cpu.Options{}), gpu, chooser}
	lines, worst := []string{"n, data, body: microseconds on cpu, gpu and auto"}, 0.0
	for n := 100; n <= len(xs); n *= 10 {
		for _, place := range []string{"host", "kept"} {
			times, err := timeBodies(ctx, backends, xs[:n], place == "kept")
			if err != nil {
				return "", err
			}
			for k, seconds := range times {
				onCPU, onGPU, chosen := 1e6*seconds[0], 1e6*seconds[1], 1e6*seconds[2]
				ratio := chosen / min(onCPU, onGPU)
				worst = max(worst, ratio)
				line := fmt.Sprintf("%.0e, %s, %s: %.1f %.1f %.1f = %.2f×",
					float64(n), place, bodies[k].name, onCPU, onGPU, chosen, ratio)
				lines = append(lines, line)
			}
		}
	}
	return strings.Join(lines, "\n"), unless(worst <= 1.25, "at worst it takes %.2f times as long", worst)
}

// timeBodies returns, for each body, the time of its sum over xs on each backend.
func timeBodies(
	ctx context.Context, backends []backend.Backend, xs []float32, keep bool,
) (times [][]float64, err error) {
	var inputs []flow.Flow[float32]
	for _, b := range backends {
		x := flow.From(xs).On(b)
		if keep {
			kept, err := x.Keep(ctx)
			if err != nil {
				return nil, err
			}
			defer kept.Close() //nolint:errcheck // it is always nil
			x = kept.Flow
		}
		inputs = append(inputs, x)
	}
	for _, body := range bodies {
		seconds, err := body.timeInTurns(ctx, inputs)
		if err != nil {
			return nil, err
		}
		times = append(times, seconds)
	}
	return times, nil
}

// timeInTurns returns the least time for each input. They take turns, so that a machine whose speed drifts treats
// all alike.
func (b body) timeInTurns(ctx context.Context, inputs []flow.Flow[float32]) ([]float64, error) {
	const fewestTurns, patience, burst = 3, 600 * time.Millisecond, 3 * time.Millisecond
	want := 0.0
	for _, value := range period {
		want += b.inGo(float64(value)) * float64(inputs[0].Len()/len(period))
	}
	least := slices.Repeat([]float64{math.Inf(1)}, len(inputs))
	for start, turn := time.Now(), 0; turn < fewestTurns || time.Since(start) < patience; turn++ {
		for k, x := range inputs {
			for begun := time.Now(); time.Since(begun) < burst; {
				var got float32
				lap, err := fastest(1, func() (err error) { got, err = x.Map(b.expr).Sum().Get(ctx); return err })
				if err != nil || math.Abs(float64(got)-want) > 1e-4*want {
					return nil, errors.Join(err, fmt.Errorf("the %s sum is %v, not %v", b.name, got, want))
				}
				least[k] = min(least[k], lap)
			}
		}
	}
	return least, nil
}
