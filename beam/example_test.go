package flowbeam_test

import (
	"context"
	"log"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/x/debug"

	flowbeam "github.com/millrace-go/millrace/beam"
	"github.com/millrace-go/millrace/flow"
)

type Summary struct {
	Mean   float32
	Counts []uint32
}

var summary = flowbeam.RegisterReduction("summary", func(x flow.Flow[float32], s *Summary) []flow.Output {
	return []flow.Output{x.Mean().To(&s.Mean), x.Histogram(64, 0, 1).To(&s.Counts)}
})

func summarise(ctx context.Context) error { // after flag.Parse and beam.Init
	p, s := beam.NewPipelineWithRoot()
	blocks, err := flowbeam.ReadNpy[float32](s, "/data/*.npy", flowbeam.Options{})
	if err != nil {
		return err
	}
	result, err := flowbeam.Reduce(s, summary, blocks) // a PCollection with one Summary
	if err != nil {
		return err
	}
	debug.Print(s, result)
	_, err = prism.Execute(ctx, p)
	return err
}

func Example() {
	if err := summarise(context.Background()); err != nil {
		log.Fatal(err)
	}
}

var lessMean = flowbeam.RegisterMappingWith("lessMean", func(x flow.Flow[float32], s Summary) flow.Flow[float32] {
	return x.Map("x - mean", flow.Vars{"mean": s.Mean})
})

func ExampleTemplate_WithSide() {
	_, s := beam.NewPipelineWithRoot()
	blocks := beam.Create(s, flowbeam.NewBlock(0, []float32{0.25, 0.75}))
	result, err := flowbeam.Reduce(s, summary, blocks)
	if err != nil {
		log.Fatal(err)
	}
	gaps, err := flowbeam.Map(s, lessMean.WithSide(result, Summary{}), blocks)
	if err != nil {
		log.Fatal(err)
	}
	debug.Print(s, gaps)
}

func ExampleKMeans() {
	_, s := beam.NewPipelineWithRoot()
	points := beam.Create(s, flowbeam.NewBlock(0, []float32{0, 1, 1, 0, 8, 9, 9, 8}))
	options := flowbeam.KMeansOptions[float32]{Cols: 2, Init: []float32{0, 0, 5, 5}, Iterations: 20}
	clusters, err := flowbeam.KMeans(s, points, options)
	if err != nil {
		log.Fatal(err)
	}
	debug.Print(s, clusters)
}

func ExampleNearest() {
	_, s := beam.NewPipelineWithRoot()
	points := beam.Create(s, flowbeam.NewBlock(0, []float32{0, 1, 1, 0, 8, 9, 9, 8}))
	options := flowbeam.NearestOptions[float32]{Cols: 2, Queries: []float32{7, 7}, K: 3}
	neighbours, err := flowbeam.Nearest(s, points, options)
	if err != nil {
		log.Fatal(err)
	}
	debug.Print(s, neighbours)
}
