package flow_test

import (
	"context"
	"fmt"

	"github.com/millrace-go/millrace/flow"
)

// The share of random points that fall in a quarter circle gives pi. No point is ever stored.
func ExampleUniform() {
	const n = 1_000_000
	x, y := flow.Uniform(n, 1), flow.Uniform(n, 2)
	inside, err := x.Filter("x * x + y * y < 1.0", flow.Vars{"y": y}).Count().Get(context.Background())
	fmt.Printf("%.2f %v\n", 4*float64(inside)/n, err)
	// Output: 3.14 <nil>
}

func ExampleNormal() {
	heights := flow.Normal(1_000_000, 42).Map("170.0 + 8.0 * x")
	var mean, deviation float32
	err := flow.Run(context.Background(), heights.Mean().To(&mean), heights.StdDev().To(&deviation))
	fmt.Printf("%.1f %.1f %v\n", mean, deviation, err)
	// Output: 170.0 8.0 <nil>
}
