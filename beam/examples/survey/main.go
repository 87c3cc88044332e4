// Survey describes and clusters the rows of some .npy files of float32, on Beam's embedded runner Prism.
// Without files it makes up three.
//
//	go run ./examples/survey [-input '/data/*.npy'] [-k 3]
package main

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"

	flowbeam "github.com/millrace-go/millrace/beam"
	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/interop/npy"
	"github.com/millrace-go/millrace/ml"
)

var (
	input = flag.String("input", "", "a pattern for .npy files of float32, with a point in each row")
	k     = flag.Int("k", 3, "the number of clusters")
)

// Columns describes each column of the points.
type Columns struct{ Mean, StdDev, Min, Max []float32 }

// Workers never see the flags, so the number of columns comes as a parameter.
var describe = flowbeam.RegisterReductionWith("describe", describeColumns)

func describeColumns(x flow.Flow[float32], cols int, c *Columns) []flow.Output {
	columns := x.Rows(cols).Transpose()
	return []flow.Output{
		columns.Mean().To(&c.Mean), columns.StdDev().To(&c.StdDev), columns.Min().To(&c.Min), columns.Max().To(&c.Max),
	}
}

func printColumns(c Columns) {
	fmt.Printf("columns: mean %.2f, deviation %.2f, from %.2f to %.2f\n", c.Mean, c.StdDev, c.Min, c.Max)
}

func printClusters(c flowbeam.Clusters[float32]) {
	for cluster, size := range c.Sizes {
		fmt.Printf("cluster of %d points around %.2f\n", size, c.Centroids[cluster*c.Cols:][:c.Cols])
	}
}

func init() {
	beam.RegisterDoFn(printColumns)
	beam.RegisterDoFn(printClusters)
}

func main() {
	flag.Parse()
	beam.Init()
	slog.SetDefault(slog.New(slog.DiscardHandler)) // Prism tells of each step
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	if *input != "" {
		return survey(ctx, *input)
	}
	folder, err := os.MkdirTemp("", "survey")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder) //nolint:errcheck // it is temporary
	for file := range 3 {
		points := flow.Normal(2_000_000, uint64(file)).Rows(2).Map("x + 10.0 * f32(c == j)", flow.Vars{"c": file})
		if err := npy.WriteRows(ctx, filepath.Join(folder, fmt.Sprint(file, ".npy")), points); err != nil {
			return err
		}
	}
	return survey(ctx, filepath.Join(folder, "*.npy"))
}

func survey(ctx context.Context, pattern string) error {
	p, s := beam.NewPipelineWithRoot()
	points, err := flowbeam.ReadNpy[float32](s, pattern, flowbeam.Options{})
	if err != nil {
		return err
	}
	start, err := startFromSample(ctx, pattern)
	if err != nil {
		return err
	}
	columns, err := flowbeam.Reduce(s, describe.With(start.Cols), points)
	if err != nil {
		return err
	}
	clusters, err := flowbeam.KMeans(s, points, start)
	if err != nil {
		return err
	}
	beam.ParDo0(s, printColumns, columns)
	beam.ParDo0(s, printClusters, clusters)
	_, err = prism.Execute(ctx, p)
	return err
}

// startFromSample clusters the first rows of each file on this machine.
func startFromSample(ctx context.Context, pattern string) (o flowbeam.KMeansOptions[float32], err error) {
	const rowsOfEachFile = 1000
	paths, err := filepath.Glob(pattern)
	if err != nil {
		return o, err
	}
	var sample []float32
	for _, path := range paths {
		rows := npy.ReadRows[float32](path).Take(rowsOfEachFile)
		some, err := rows.Collect(ctx)
		if err != nil {
			return o, err
		}
		sample = append(sample, some...)
		_, o.Cols = rows.Dims()
	}
	model, err := ml.KMeans(ctx, flow.From(sample).Rows(o.Cols), ml.KMeansOptions{K: *k})
	if err != nil {
		return o, err
	}
	o.Init, o.Iterations = model.Centroids, 5
	return o, nil
}
