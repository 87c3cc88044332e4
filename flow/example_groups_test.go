package flow_test

import (
	"context"
	"fmt"

	"github.com/millrace-go/millrace/flow"
)

// Results that are asked for together find the groups once.
func ExampleGroupBy() {
	customers := flow.From([]int64{90_017, -4, 90_017, 55, -4})
	orders := flow.GroupBy(flow.From([]float32{10, 1, 30, 7, 2}), customers)
	var keys, counts []int64
	var totals []float32
	err := flow.Run(context.Background(), orders.Keys().To(&keys), orders.Count().To(&counts), orders.Sum().To(&totals))
	fmt.Println(keys, counts, totals, err)
	// Output: [-4 55 90017] [2 1 2] [3 7 40] <nil>
}

// A record is several keys.
func ExampleGroupBy_severalKeys() {
	years, months := []int32{2025, 2024, 2025, 2024}, []int32{1, 12, 1, 3}
	rain := flow.GroupBy(flow.From([]float32{4, 9, 6, 2}), flow.Zip[[2]int32](years, months))
	fmt.Println(rain.Keys().Collect(context.Background()))
	fmt.Println(rain.Max().Collect(context.Background()))
	// Output:
	// [[2024 3] [2024 12] [2025 1]] <nil>
	// [2 9 6] <nil>
}

func ExampleFlow_Unique() {
	fmt.Println(flow.From([]int32{3, -1, 3, 0, -1}).Unique().Collect(context.Background()))
	// Output: [-1 0 3] <nil>
}

func ExampleFlow_SearchSorted() {
	limits, marks := flow.From([]int32{50, 65, 80}), flow.From([]int32{12, 50, 51, 99})
	fmt.Println(limits.SearchSorted(marks).Collect(context.Background()))
	// Output: [0 0 1 3] <nil>
}

// Writing each place of the order to where its element lies gives ranks.
func ExampleFlow_Scatter() {
	times := flow.From([]float32{9.9, 9.6, 10.1, 9.7})
	places := flow.Range(times.Len())
	fmt.Println(places.Scatter(times.ArgSort(), places).Collect(context.Background()))
	// Output: [2 0 3 1] <nil>
}

func ExampleRows_Scan() {
	fmt.Println(flow.From([]int32{1, 2, 3, 10, 20, 30}).Rows(3).Scan("a + b").Collect(context.Background()))
	// Output: [1 3 6 10 30 60] <nil>
}
