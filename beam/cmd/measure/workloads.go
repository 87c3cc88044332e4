package main

import (
	"context"
	"io"
	"os"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"

	flowbeam "github.com/millrace-go/millrace/beam"
	"github.com/millrace-go/millrace/flow"
)

// workload is one job, which can be done in three ways.
type workload struct {
	name      string
	run       func(context.Context, flow.Flow[float32]) error
	reduction flowbeam.Reduction
	// combine is the job as Beam's users write it, on a PCollection of float32.
	combine func(s beam.Scope, elements beam.PCollection)
}

var (
	statistics = newWorkload("statistics and a histogram", summarise, summariseElements)
	workloads  = []workload{statistics, newWorkload("explog sum", sumExpLog, sumExpLogOfElements)}
)

func newWorkload[R any](
	name string, build func(flow.Flow[float32], *R) []flow.Output, combine func(beam.Scope, beam.PCollection),
) workload {
	run := func(ctx context.Context, x flow.Flow[float32]) error { return flow.Run(ctx, build(x, new(R))...) }
	return workload{name: name, run: run, reduction: flowbeam.RegisterReduction(name, build), combine: combine}
}

const bins, low, high = 64, -4, 4

type summary struct {
	Min, Max, Mean, Variance float32
	Counts                   []uint32
}

func summarise(x flow.Flow[float32], s *summary) []flow.Output {
	return []flow.Output{
		x.Min().To(&s.Min), x.Max().To(&s.Max), x.Mean().To(&s.Mean), x.Variance().To(&s.Variance),
		x.Histogram(bins, low, high).To(&s.Counts),
	}
}

func sumExpLog(x flow.Flow[float32], sum *float32) []flow.Output {
	return []flow.Output{x.Map("exp(-x * x) * log(1.0 + abs(x))").Sum().To(sum)}
}

// alone runs the flow without Beam, on one stream of all files.
func (w workload) alone(ctx context.Context, in input) error {
	var files []io.Reader
	for _, path := range in.paths {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close() //nolint:errcheck // it is only read
		files = append(files, file)
	}
	return w.run(ctx, flow.Read[float32](io.MultiReader(files...)))
}

func (w workload) inBlocks(ctx context.Context, in input) error {
	_, err := w.inBlocksOf(ctx, in, 0)
	return err
}

func (w workload) inBlocksOf(ctx context.Context, in input, blockBytes int) (beam.PipelineResult, error) {
	p, s := beam.NewPipelineWithRoot()
	blocks, err := flowbeam.ReadRaw[float32](s, in.pattern, flowbeam.Options{BlockBytes: blockBytes})
	if err != nil {
		return nil, err
	}
	if _, err := flowbeam.Reduce(s, w.reduction, blocks); err != nil {
		return nil, err
	}
	return prism.Execute(ctx, p)
}

// byElement reads in blocks too, and no element leaves the stage that reads it. That is the best case for this way.
func (w workload) byElement(ctx context.Context, in input) error {
	p, s := beam.NewPipelineWithRoot()
	blocks, err := flowbeam.ReadRaw[float32](s, in.pattern, flowbeam.Options{})
	if err != nil {
		return err
	}
	w.combine(s, beam.ParDo(s, emitElements, blocks))
	_, err = prism.Execute(ctx, p)
	return err
}
