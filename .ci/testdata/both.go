// This program runs the main job on the CPU and on an adapter.
package main

import (
	"context"
	"log"
	"math"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/backend/wgpu"
	"github.com/millrace-go/millrace/flow"
)

func main() {
	gpu, err := wgpu.Open(wgpu.Options{AllowSoftware: true})
	if err != nil {
		log.Fatal(err)
	}
	for _, b := range []backend.Backend{cpu.New(cpu.Options{}), gpu} {
		x := flow.From([]float32{2, -8, 18}).On(b)
		sum, err := x.Map("x * gain", flow.Vars{"gain": 0.5}).Map("sqrt(abs(x))").Sum().Get(context.Background())
		if err != nil || math.Abs(float64(sum)-6) > 1e-6 {
			log.Fatalf("%s gives %v and the error %v", b.Name(), sum, err)
		}
		log.Println("right on", b.Name())
	}
}
