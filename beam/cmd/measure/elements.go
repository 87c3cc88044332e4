package main

import (
	"math"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	flowbeam "github.com/millrace-go/millrace/beam"
)

// The workloads with a DoFn for each element. They are registered so that Beam calls them without reflection.
func init() {
	register.Function2x1(emitElements)
	register.Emitter1[float32]()
	register.Function1x1(expLog)
	register.Function2x1(add)
	register.Combiner2[moments, float32](&summariseFn{})
}

func emitElements(b flowbeam.Block, emit func(float32)) error {
	values, err := flowbeam.Values[float32](b)
	for _, x := range values {
		emit(x)
	}
	return err
}

func sumExpLogOfElements(s beam.Scope, elements beam.PCollection) {
	beam.Combine(s, add, beam.ParDo(s, expLog, elements))
}

func expLog(element float32) float64 {
	x := float64(element)
	return math.Exp(-x*x) * math.Log(1+math.Abs(x))
}

func add(a, b float64) float64 { return a + b }

func summariseElements(s beam.Scope, elements beam.PCollection) {
	beam.Combine(s, &summariseFn{}, elements)
}

// moments are all that a summary follows from.
type moments struct {
	Min, Max            float32
	Count, Sum, Squares float64
	Counts              []int64
}

type summariseFn struct{}

func (*summariseFn) CreateAccumulator() moments {
	return moments{Min: math.MaxFloat32, Max: -math.MaxFloat32, Counts: make([]int64, bins)}
}

func (*summariseFn) AddInput(m moments, x float32) moments {
	m.Min, m.Max = min(m.Min, x), max(m.Max, x)
	m.Count++
	m.Sum += float64(x)
	m.Squares += float64(x) * float64(x)
	if x >= low && x <= high {
		m.Counts[min(int((x-low)*bins/(high-low)), bins-1)]++
	}
	return m
}

func (*summariseFn) MergeAccumulators(a, b moments) moments {
	a.Min, a.Max = min(a.Min, b.Min), max(a.Max, b.Max)
	a.Count += b.Count
	a.Sum += b.Sum
	a.Squares += b.Squares
	for bin, count := range b.Counts {
		a.Counts[bin] += count
	}
	return a
}
