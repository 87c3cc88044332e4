package ml_test

import (
	"context"
	"fmt"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/ml"
)

var ctx = context.Background()

func ExampleMatMul() {
	a := flow.From([]float32{1, 2, 3, 4}).Rows(2)
	fmt.Println(ml.MatMul(a, a).Collect(ctx))
	// Output:
	// [7 10 15 22] <nil>
}

func ExampleNearest() {
	points := flow.From([]float32{10003, 10001, 10002}).Rows(1)
	gaps, rows := ml.Nearest(flow.From([]float32{10000}).Rows(1), points, 2)
	fmt.Println(gaps.Collect(ctx))
	fmt.Println(rows.Collect(ctx))
	// Output:
	// [1 4] <nil>
	// [1 2] <nil>
}

func ExampleCovariance() {
	fmt.Println(ml.Covariance(flow.From([]float32{1, 2, 2, 4, 3, 6}).Rows(2)).Collect(ctx))
	// Output:
	// [1 2 2 4] <nil>
}

func ExampleKMeans() {
	points := flow.From([]float32{0, 1, 10, 11}).Rows(1)
	model, err := ml.KMeans(ctx, points, ml.KMeansOptions{K: 2, Init: []float32{0, 1}})
	if err != nil {
		panic(err)
	}
	fmt.Println(model.Centroids, model.Labels, model.Inertia)
	fmt.Println(model.Assign(flow.From([]float32{8}).Rows(1)).Collect(ctx))
	// Output:
	// [0.5 10.5] [0 0 1 1] 1
	// [1] <nil>
}

func ExampleEntropy() {
	x := flow.From([]int32{7, 7, 7, 7, 1, 1, -5, -5}).Rows(4)
	fmt.Println(ml.Histograms(ctx, x))
	nats, err := ml.Entropy(ctx, x, ml.PlugIn)
	fmt.Printf("%.3f %v\n", nats, err)
	// Output:
	// [map[7:4] map[-5:2 1:2]] <nil>
	// [0.000 0.693] <nil>
}
