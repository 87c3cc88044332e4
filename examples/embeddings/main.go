// Command embeddings finds the vectors in a .npy file that point most nearly the way that some of them do.
//
//	go run ./examples/embeddings -k 5 -queries 3 vectors.npy
//
// The file holds a vector in each row. Without one it makes some.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/millrace-go/millrace/backend/auto"
	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/interop/npy"
)

// topics returns vectors of which every thousandth is about the same thing.
func topics(n int) flow.Rows[flow.Float16] {
	const dims = 128
	return flow.RowsMapTo[flow.Float16](flow.Range(n*dims).Rows(dims),
		"sin(f32((i % 1000 + 1) * (j * j + 1) % 4099)) + 0.5 * sin(f32((x * 2654435761) >> 20))")
}

// inverseLengths gives 0 for a vector of zeros, which is then like no other.
func inverseLengths[T flow.Scalar](vectors flow.Rows[T]) flow.Flow[float32] {
	return flow.RowsAs[float32](vectors).Map("x * x").Sum().Map("select(0.0, inverseSqrt(x), x > 0.0)")
}

// search returns the k greatest cosines for each query, and their rows. The matrix of all cosines never exists.
func search[T flow.Scalar](queries, vectors flow.Rows[T], k int) (flow.Rows[float32], flow.Rows[uint32]) {
	scales := flow.Vars{"query": inverseLengths(queries), "vector": inverseLengths(vectors)}
	return flow.PairsTo[float32](queries, vectors, "x * y").Map("x * query[i] * vector[j]", scales).Largest(k)
}

func report[T flow.Scalar](ctx context.Context, file flow.Rows[T], queries, k int) error {
	vectors, err := file.Keep(ctx)
	if err != nil {
		return err
	}
	defer vectors.Close() //nolint:errcheck // it is always nil
	n, dims := vectors.Dims()
	log.Printf("searching %d vectors of %d numbers", n, dims)

	var cosines []float32
	var rows []uint32
	best, at := search(vectors.Take(queries), vectors.Rows, k)
	if err := flow.Run(ctx, best.To(&cosines), at.To(&rows)); err != nil {
		return err
	}
	for place, row := range rows {
		fmt.Printf("row %d is like row %d, with a cosine of %.3f\n", place/min(k, n), row, cosines[place])
	}
	return nil
}

func run(ctx context.Context, path string, queries, k int) error {
	if path == "" {
		folder, err := os.MkdirTemp("", "embeddings")
		if err != nil {
			return err
		}
		defer os.RemoveAll(folder) //nolint:errcheck // it is only temporary
		path = filepath.Join(folder, "topics.npy")
		if err := npy.WriteRows(ctx, path, topics(200_000)); err != nil {
			return err
		}
	}
	array, err := npy.Open(path)
	if err != nil {
		return err
	}
	if len(array.Shape()) != 2 {
		return fmt.Errorf("%s has the shape %v, and should have a vector in each row", path, array.Shape())
	}
	backend, err := auto.Open(auto.Options{})
	if err != nil {
		return err
	}
	defer backend.Close() //nolint:errcheck // it is always nil

	log.Println("reading", path)
	if array.DType() == "float16" { // which stay halves, and take half the memory
		return report(ctx, npy.Rows[flow.Float16](array).On(backend), queries, k)
	}
	return report(ctx, npy.Rows[float32](array).On(backend), queries, k)
}

func main() {
	k := flag.Int("k", 5, "how many vectors to find for each query")
	queries := flag.Int("queries", 3, "how many of the first rows are queries")
	flag.Parse()
	if flag.NArg() > 1 {
		log.Fatalf("there are the arguments %q; give the flags and then one file", flag.Args())
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, flag.Arg(0), *queries, *k)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}
