// Package typical lists flows of every kind, for the tests that look at plans, shaders and launches.
package typical

import (
	"math/rand/v2"
	"slices"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/flow"
)

const (
	// width is the number of columns of a matrix, and groups the number of keys.
	width  = 64
	groups = 7
)

// Data is what the flows read.
type Data struct {
	X, Y  []float32 // above 0, and below 1
	Keys  []uint32
	Sales []Sale
}

// Sale is a record with fields of three sizes.
type Sale struct {
	Time  int64
	Price float32
	Count uint8
}

// NewData returns n elements of each input.
func NewData(n int) Data {
	random := rand.New(rand.NewPCG(1, 2))
	d := Data{make([]float32, n), make([]float32, n), make([]uint32, n), make([]Sale, n)}
	for i := range n {
		d.X[i], d.Y[i], d.Keys[i] = 0.01+0.98*random.Float32(), 0.01+0.98*random.Float32(), random.Uint32N(groups)
		d.Sales[i] = Sale{int64(d.X[i] * 1e12), d.Y[i], uint8(d.Keys[i])}
	}
	return d
}

// Inputs is what a flow is built from.
type Inputs struct {
	x, y, stream floats
	keys         flow.Flow[uint32]
	sales        flow.Flow[Sale]
	matrix       flow.Rows[float32]
	centres      flow.Rows[float32]
	offset       int
}

type floats = flow.Flow[float32]

// Inputs returns the first n elements of d, on b. The flows that skip some skip as many as offset says.
func (d Data) Inputs(b backend.Backend, n, offset int) Inputs {
	const mostCentres = 100
	stream := func(yield func([]float32, error) bool) { yield(d.X[:n], nil) }
	return Inputs{
		x: flow.From(d.X[:n]).On(b), y: flow.From(d.Y[:n]).On(b), keys: flow.From(d.Keys[:n]).On(b),
		stream:  flow.Stream(stream).On(b),
		matrix:  flow.From(d.X[:n/width*width]).On(b).Rows(width),
		centres: flow.From(d.Y[:min(n/width, mostCentres)*width]).On(b).Rows(width),
		sales:   flow.From(d.Sales[:n]).On(b),
		offset:  offset,
	}
}

// Run is the outputs of a flow, with a pointer to the destination of each.
type Run struct {
	Outputs []flow.Output
	Results []any
}

// lazy is a Flow, Rows or Value.
type lazy[D any] interface{ To(dst *D) flow.Output }

func runOf[D any](results ...lazy[D]) (r Run) {
	for _, result := range results {
		dst := new(D)
		r.Outputs, r.Results = append(r.Outputs, result.To(dst)), append(r.Results, dst)
	}
	return r
}

func arrays(results ...lazy[[]float32]) Run { return runOf(results...) }

func values(results ...lazy[float32]) Run { return runOf(results...) }

func (r Run) and(more Run) Run {
	return Run{slices.Concat(r.Outputs, more.Outputs), slices.Concat(r.Results, more.Results)}
}
