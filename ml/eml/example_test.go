package eml_test

import (
	"context"
	"fmt"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/ml/eml"
)

var ctx = context.Background()

func ExampleMSE() {
	x := flow.From([]float32{0, 1, 2})
	trees := []eml.Tree{eml.Node(eml.Column(0), eml.One()), eml.Const(1)}
	losses, err := eml.MSE(ctx, trees, x.Rows(1), x.Map("exp(x)"))
	fmt.Printf("%v %.2f %v\n", trees, losses, err)
	// Output:
	// [eml(x0, 1) 1.0] [0.00 14.59] <nil>
}
