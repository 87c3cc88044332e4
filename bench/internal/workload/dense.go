package workload

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	native "gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/millrace-go/millrace/interop/gonum"
)

// denseProducts holds gonum's own mat.Dense.Mul, with our BLAS beneath it.
var denseProducts = []*Workload{
	denseMul(product{name: "dense-mul", about: "two n × n matrices", sides: square.sides}),
	denseMul(product{
		name: "dense-mul-transposed", about: "the transposes of two n × n matrices",
		sides: square.sides, isTransposed: true,
	}),
	denseMul(product{
		name: "dense-mul-thin", about: "n × 8 and 8 × 8 values",
		sides: func(n int) (int, int, int) { return n, 8, 8 },
	}),
	denseMul(product{
		name: "dense-mul-flat", about: "8 × 8 and 8 × n values",
		sides: func(n int) (int, int, int) { return 8, 8, n },
	}),
	denseMul(product{
		name: "dense-mul-deep", about: "8 × n and n × 8 values",
		sides: func(n int) (int, int, int) { return 8, n, 8 },
	}),
	denseMul(product{
		name: "dense-mul-shallow", about: "n × 4 and 4 × n values",
		sides: func(n int) (int, int, int) { return n, 4, n },
	}),
}

func denseMul(p product) *Workload {
	w := matMul(p, uniform, 1e-13, native.Implementation{}.Dgemm)
	w.Name, w.About, w.Loop = p.name, "mat.Dense.Mul of "+p.about+", through our BLAS", nil
	w.Flow = func(r *Run) error {
		m := stateOf(r, func() *multiplication { return newMultiplication(p, r.data, gonum.BLAS{Backend: r.backend}) })
		deliver(r, m.run())
		return nil
	}
	return w.withLibrary("gonum", func(d Data, _ int) func() Answer {
		m := newMultiplication(p, d, native.Implementation{})
		answer := Answer(List[float64](m.run())) // made once, since a small product would feel the allocation
		return func() Answer {
			m.run()
			return answer
		}
	})
}

type multiplication struct {
	a, b   mat.Matrix
	result mat.Dense
	by     blas.Float64
}

func newMultiplication(p product, d Data, by blas.Float64) *multiplication {
	operand := func(input int) mat.Matrix {
		m := mat.NewDense(d.Inputs[input].Rows, d.Inputs[input].Cols, valuesOf[float64](d, input))
		if p.isTransposed {
			return m.T()
		}
		return m
	}
	return &multiplication{a: operand(0), b: operand(1), by: by}
}

// run gives the same memory each time.
func (m *multiplication) run() []float64 {
	defer blas64.Use(blas64.Implementation())
	blas64.Use(m.by)
	m.result.Mul(m.a, m.b)
	return m.result.RawMatrix().Data
}
