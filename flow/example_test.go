package flow_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/millrace-go/millrace/flow"
)

var ctx = context.Background()

func Example() {
	xs := []float32{1, -2, 3}
	energy := flow.From(xs).Map("x * gain", flow.Vars{"gain": 2.0}).Map("x * x").Sum()
	fmt.Println(energy.Get(ctx))
	// Output:
	// 56 <nil>
}

func ExampleConvert() {
	fmt.Println(flow.Convert[float32]([]float64{0.5, 1.5}).Sum().Get(ctx))
	// Output:
	// 2 <nil>
}

func ExampleMapTo() {
	fmt.Println(flow.MapTo[float32](flow.Range(3), "f32(x) / 2.0").Collect(ctx))
	// Output:
	// [0 0.5 1] <nil>
}

func ExampleVars() {
	x := flow.From([]float32{2, 4, 6})
	vars := flow.Vars{"mean": x.Mean(), "sd": x.StdDev(), "weight": []float32{1, 2, 3}}
	scores := x.Map("weight * (x - mean) / sd", vars)
	fmt.Println(scores.Collect(ctx))
	// Output:
	// [-1 0 3] <nil>
}

func ExampleVars_gather() {
	squares := flow.Vars{"square": []uint32{0, 1, 4, 9}}
	fmt.Println(flow.From([]uint32{3, 1}).Map("square[x]", squares).Collect(ctx))
	// Output:
	// [9 1] <nil>
}

func ExampleDefine() {
	lib, err := flow.Define(`
	fn gcd(a: u32, b: u32) -> u32 {
		var pair = vec2(a, b);
		while pair.y != 0u { pair = vec2(pair.y, pair.x % pair.y); }
		return pair.x;
	}`)
	if err != nil {
		panic(err)
	}
	x := flow.From([]uint32{12, 18, 30})
	fmt.Println(x.Map("gcd(x, 8u)", lib).Collect(ctx))
	fmt.Println(x.Reduce("gcd(a, b)", lib).Get(ctx))
	// Output:
	// [4 2 2] <nil>
	// 6 <nil>
}

func ExampleRun() {
	x := flow.From([]int32{3, -1, 4})
	var lo, hi int32
	var doubled []int32
	err := flow.Run(ctx, x.Min().To(&lo), x.Max().To(&hi), x.Map("2 * x").To(&doubled))
	fmt.Println(lo, hi, doubled, err)
	// Output:
	// -1 4 [6 -2 8] <nil>
}

func ExampleStream() {
	chunks := func(yield func([]int32, error) bool) {
		_ = yield([]int32{1, 2}, nil) && yield([]int32{3}, nil)
	}
	fmt.Println(flow.Stream(chunks).Scan("a + b").Collect(ctx))
	// Output:
	// [1 3 6] <nil>
}

func ExampleRead() {
	fmt.Println(flow.Read[uint32](strings.NewReader("\x01\x00\x00\x00\x00\x01\x00\x00")).Collect(ctx))
	// Output:
	// [1 256] <nil>
}

func ExampleFlow_Filter() {
	fmt.Println(flow.Range(10).Filter("x % 3u == 0u").Collect(ctx))
	// Output:
	// [0 3 6 9] <nil>
}

func ExampleFlow_Scan() {
	fmt.Println(flow.From([]int32{1, 3, 2, 5}).Scan("max(a, b)").Collect(ctx))
	// Output:
	// [1 3 3 5] <nil>
}

func ExampleFlow_Concat() {
	x := flow.Range(5)
	fmt.Println(x.Skip(3).Concat(x.Take(3)).Collect(ctx))
	// Output:
	// [3 4 0 1 2] <nil>
}

func ExampleFlow_Windows() {
	fmt.Println(flow.From([]float32{1, 2, 4, 8}).Windows(2).Mean().Collect(ctx))
	// Output:
	// [1.5 3 6] <nil>
}

func ExampleFlow_Find() {
	fmt.Println(flow.Range(1 << 30).Find("x * x > 1000u").Get(ctx))
	// Output:
	// 32 <nil>
}

func ExampleFlow_Sort() {
	x := flow.From([]int32{5, -2, 5, 0})
	fmt.Println(x.Sort().Collect(ctx))
	fmt.Println(x.ArgSort().Collect(ctx))
	fmt.Println(x.Quantile(0.5).Get(ctx))
	// Output:
	// [-2 0 5 5] <nil>
	// [1 3 0 2] <nil>
	// 2.5 <nil>
}

func ExampleFlow_Largest() {
	values, indices := flow.From([]float32{2, 9, 4, 9}).Largest(3)
	fmt.Println(values.Collect(ctx))
	fmt.Println(indices.Collect(ctx))
	// Output:
	// [9 9 4] <nil>
	// [1 3 2] <nil>
}

func ExampleFlow_Histogram() {
	fmt.Println(flow.From([]float32{0, 0.2, 0.5, 1, 7}).Histogram(2, 0, 1).Collect(ctx))
	// Output:
	// [2 2] <nil>
}

func ExampleFlow_SumBy() {
	sales, shop := flow.From([]float32{5, 7, 1}), flow.From([]uint32{2, 0, 2})
	fmt.Println(sales.SumBy(shop, 3).Collect(ctx))
	fmt.Println(sales.ReduceBy(shop, 3, "max(a, b)", -1).Collect(ctx))
	fmt.Println(flow.Bincount(shop, 3).Collect(ctx))
	// Output:
	// [7 0 6] <nil>
	// [7 -1 5] <nil>
	// [1 0 2] <nil>
}

func ExampleFlow_Chunks() {
	total := 0
	for chunk, err := range flow.Range(1e6).Filter("x % 2u == 0u").Chunks(ctx) {
		if err != nil {
			panic(err)
		}
		total += len(chunk)
	}
	fmt.Println(total)
	// Output:
	// 500000
}

func ExampleFold() {
	fmt.Println(flow.Fold(ctx, flow.Range(3), "", func(text string, x uint32) string { return text + fmt.Sprint(x) }))
	// Output:
	// 012 <nil>
}

func ExampleFlow_Keep() {
	squares, err := flow.Range(4).Map("x * x").Keep(ctx)
	if err != nil {
		panic(err)
	}
	fmt.Println(squares.Sum().Get(ctx))
	fmt.Println(squares.Close())
	// Output:
	// 14 <nil>
	// <nil>
}

func ExampleExplain() {
	x := flow.From(make([]float32, 1000)).Map("x * x")
	plan := flow.Explain(x.Min().To(new(float32)), x.Sum().To(new(float32)))
	fmt.Println(strings.Split(plan, "\n")[1])
	// Output:
	// pass 1: fold + fold over 1000; reads 4000 bytes from 1 buffer(s), writes 8
}

func ExampleRows() {
	m := flow.From([]float32{1, 3, 5, 9}).Rows(2)
	fmt.Println(m.Transpose().Sum().Collect(ctx))
	fmt.Println(m.Map("x - mean[i]", flow.Vars{"mean": m.Mean()}).Collect(ctx))
	fmt.Println(m.Pick(flow.From([]uint32{1})).Collect(ctx))
	// Output:
	// [6 12] <nil>
	// [-1 1 -2 2] <nil>
	// [5 9] <nil>
}

func ExampleColumns() {
	points := flow.Columns(flow.From([]float32{3, 5}), flow.From([]float32{4, 12}))
	fmt.Println(points.MapRows("length(vec2(x[0], x[1]))").Collect(ctx))
	// Output:
	// [5 13] <nil>
}

func ExamplePairs() {
	points, centres := flow.From([]float32{0, 0, 9, 8, 1, 2}).Rows(2), flow.From([]float32{10, 10, 1, 1}).Rows(2)
	fmt.Println(flow.Pairs(points, centres, "abs(x - y)").ArgMin().Collect(ctx))
	// Output:
	// [1 0 1] <nil>
}

func ExampleRepeatUntil() {
	squares := flow.From([]float32{2, 9})
	roots, turns := squares, flow.From([]uint32{0})
	flow.RepeatUntil(100, func() flow.Value[bool] {
		vars := flow.Vars{"square": squares}
		roots, turns = roots.Map("(x + square / x) / 2.0", vars), turns.Map("x + 1u")
		return roots.All("abs(x * x - square) < 1e-5", vars)
	}, &roots, &turns)

	var got []float32
	var taken uint32
	err := flow.Run(ctx, roots.To(&got), turns.Max().To(&taken))
	fmt.Printf("%.4f %d %v\n", got, taken, err)
	// Output: [1.4142 3.0000] 5 <nil>
}
