package flow_test

import (
	"context"
	"fmt"

	"github.com/millrace-go/millrace/flow"
)

func ExampleFrom_structs() {
	type Trade struct {
		Cents    int64
		Quantity int16
	}
	bought := flow.From([]Trade{{250, 4}, {999, -1}, {100, 3}}).Filter("x.Quantity > 0")
	fmt.Println(flow.MapTo[int64](bought, "x.Cents * i64(x.Quantity)").Sum().Get(context.Background()))
	fmt.Println(bought.Sort().Collect(context.Background()))
	// Output:
	// 1300 <nil>
	// [{100 3} {250 4}] <nil>
}

func ExampleAs() {
	x := flow.From([]float64{0.1, 300})
	fmt.Println(flow.As[flow.Float16](x).Collect(context.Background()))
	_, err := flow.As[uint8](x).Collect(context.Background())
	fmt.Println(err)
	// Output:
	// [0.099975586 300] <nil>
	// overflow: in As[uint8], an element does not fit uint8
}

func ExampleZip() {
	points := flow.Zip[[2]float32]([]float32{3, 5}, []float32{4, 12})
	fmt.Println(flow.MapTo[float32](points, "length(x)").Collect(context.Background()))
	// Output: [5 13] <nil>
}

func ExampleCross() {
	stops, homes := flow.From([]int64{0, 40, 90}), flow.From([]int64{85, 10})
	fmt.Println(flow.Cross[int64](homes, stops, "abs(x - y)").ArgMin().Collect(context.Background()))
	// Output: [2 0] <nil>
}

func ExamplePairsTo() {
	m := flow.From([]int8{100, -100, 127, 127}).Rows(2)
	fmt.Println(flow.PairsTo[int32](m, m, "x * y").Collect(context.Background()))
	// Output: [20000 0 0 32258] <nil>
}

func ExampleIterate() {
	squares := []float32{4, 9}
	roots := flow.Iterate(flow.From(squares), 20, func(guess flow.Flow[float32]) flow.Flow[float32] {
		return guess.Map("0.5 * (x + square / x)", flow.Vars{"square": squares})
	})
	fmt.Println(roots.Collect(context.Background()))
	// Output: [2 3] <nil>
}
