package flow_test

import (
	"testing"

	"github.com/millrace-go/millrace/flow"
)

// BenchmarkSmall is the fixed cost of building and running a flow.
func BenchmarkSmall(b *testing.B) {
	xs := make([]float32, 1000)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := flow.From(xs).Map("2.0 * x + 1.0").Sum().Get(b.Context()); err != nil {
			b.Fatal(err)
		}
	}
}
