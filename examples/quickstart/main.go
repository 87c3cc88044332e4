// Command quickstart runs one fused pipeline on the GPU, or on the CPU if there is none, and shows its plan.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"strings"

	"github.com/millrace-go/millrace/backend/vulkan"
	"github.com/millrace-go/millrace/flow"
)

func main() {
	samples := make([]float32, 1_000_000)
	for i := range samples {
		samples[i] = float32(math.Sin(float64(i) / 100))
	}

	x := flow.From(samples)
	if gpu, err := vulkan.Open(vulkan.Options{}); err == nil {
		x = x.On(gpu)
	}
	energy := x.Map("x * gain", flow.Vars{"gain": 0.5}).Filter("abs(x) > 1e-3").Map("x * x").Sum()

	// Results that are asked for together share a pass over the data.
	var total, peak, deviation float32
	outs := []flow.Output{energy.To(&total), x.Max().To(&peak), x.StdDev().To(&deviation)}
	if err := flow.Run(context.Background(), outs...); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("energy %.1f, peak %.3f, standard deviation %.3f\n", total, peak, deviation)

	plan, _, _ := strings.Cut(flow.Explain(outs...), "\n")
	fmt.Println(plan)
}
