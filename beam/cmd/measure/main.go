// Measure times flows on Beam's embedded Prism, beside the same flows without Beam and beside pipelines with a DoFn
// for each element. It also reports the peak of memory, and the bytes that pass through the runner. It needs Linux,
// and room for its files in the temporary folder.
//
//	go run ./cmd/measure [-mib 4096] [-element-mib 256] [-runs 5]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
)

var (
	mib        = flag.Int("mib", 4096, "the size of the input, in MiB")
	elementMiB = flag.Int("element-mib", 256, "the most MiB to give a DoFn for each element; its time is scaled up")
	runs       = flag.Int("runs", 5, "the number of runs, of which the median counts")
)

func main() {
	flag.Parse()
	beam.Init()
	slog.SetDefault(slog.New(slog.DiscardHandler))
	if err := measure(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func measure(ctx context.Context) (err error) {
	if min(*mib, *elementMiB, *runs) < 1 {
		return errors.New("-mib, -element-mib and -runs are at least 1")
	}
	folder, err := os.MkdirTemp("", "measure")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()

	var tiny, small, full input
	sizes := map[*input]int{&tiny: 1 << 10, &small: min(*elementMiB, *mib) << 20, &full: *mib << 20}
	for in, bytes := range sizes {
		if *in, err = writeInput(ctx, folder, bytes); err != nil {
			return err
		}
	}
	// Memory comes first, since its peak only ever rises.
	if err := reportGrowth(ctx, small, full); err != nil {
		return err
	}
	for _, w := range workloads {
		if err := reportTimes(ctx, w, tiny, small, full); err != nil {
			return err
		}
	}
	return nil
}

// reportGrowth cuts each input into as many blocks, so that only their length differs.
func reportGrowth(ctx context.Context, inputs ...input) error {
	const blocks = 64
	for _, in := range inputs {
		before, err := bytesWritten()
		if err != nil {
			return err
		}
		result, err := statistics.inBlocksOf(ctx, in, in.bytes/blocks)
		if err != nil {
			return err
		}
		after, writtenErr := bytesWritten()
		peak, peakErr := peakMemory()
		if err := errors.Join(writtenErr, peakErr); err != nil {
			return err
		}
		fmt.Printf("%s of %d MiB in %d blocks\n", statistics.name, in.bytes>>20, blocks)
		fmt.Printf("  peak memory      %8d MiB\n", peak>>20)
		fmt.Printf("  partial results  %8d bytes\n", partialBytes(result))
		fmt.Printf("  all messages     %8d bytes, with the runner's polling\n", after-before)
	}
	return nil
}

func partialBytes(result beam.PipelineResult) (bytes int64) {
	for _, counter := range result.Metrics().AllMetrics().Counters() {
		if counter.Name() == "partial_bytes" {
			bytes += counter.Result()
		}
	}
	return bytes
}

// reportTimes takes the start-up of each way to be its time for a tiny input.
func reportTimes(ctx context.Context, w workload, tiny, small, full input) error {
	trials := []struct {
		run   func(context.Context, input) error
		in    input
		times []float64
	}{
		{run: w.alone, in: full},
		{run: w.inBlocks, in: full}, {run: w.inBlocks, in: tiny},
		{run: w.byElement, in: small}, {run: w.byElement, in: tiny},
	}
	for range *runs { // in turns, so that other load on the machine meets all alike
		for k, trial := range trials {
			start := time.Now()
			if err := trial.run(ctx, trial.in); err != nil {
				return err
			}
			trials[k].times = append(trials[k].times, time.Since(start).Seconds())
		}
	}
	median := func(k int) float64 { return slices.Sorted(slices.Values(trials[k].times))[*runs/2] }
	alone, startUp := median(0), median(2)
	inBlocks := median(1) - startUp
	byElement := (median(3) - median(4)) * float64(full.bytes) / float64(small.bytes)
	fmt.Printf("%s of %d MiB\n", w.name, full.bytes>>20)
	fmt.Printf("  without Beam  %8.3f s\n", alone)
	fmt.Printf("  in blocks     %8.3f s, %.2f times that, and %.3f s to start\n", inBlocks, inBlocks/alone, startUp)
	fmt.Printf("  by element    %8.3f s, %.0f times that in blocks\n", byElement, byElement/inBlocks)
	return nil
}
