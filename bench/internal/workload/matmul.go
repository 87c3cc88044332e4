package workload

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/millrace-go/millrace/ml"
)

// gemm is the matrix product of a BLAS.
type gemm[T float] func(
	tA, tB blas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int,
)

// product is a form of a matrix product.
type product struct {
	name, about string
	// sides returns the rows, the depth and the columns for a size n.
	sides func(n int) (rows, depth, cols int)
	// isTransposed says that each operand is the transposed view of an input.
	isTransposed bool
}

var (
	square = product{
		name: "matmul", about: "the product of two n × n matrices",
		sides: func(n int) (int, int, int) { return n, n, n },
	}
	ragged = product{
		name: "matmul-ragged", about: "the product of (n - 47) × (n + 51) and (n + 51) × (n + 17) values",
		sides: func(n int) (int, int, int) { return max(n-47, 1), n + 51, n + 17 },
	}
	transposed = product{
		name: "matmul-transposed", about: "matmul-ragged of two transposed views",
		sides: ragged.sides, isTransposed: true,
	}
)

var products = slices.Concat(
	[]*Workload{
		matMul(square, uniform, 1e-5, gonum.Implementation{}.Sgemm).asMain(),
		matMul(square, uniform, 1e-13, gonum.Implementation{}.Dgemm),
	},
	inEach([]cloud{clustered}, square.ofSingles),
	inEach([]cloud{uniform, clustered}, ragged.ofSingles),
	inEach([]cloud{uniform, clustered}, transposed.ofSingles),
)

func (p product) ofSingles(c cloud) *Workload {
	return matMul(p, c, 1e-5, gonum.Implementation{}.Sgemm)
}

func matMul[T float](p product, c cloud, tolerance float64, byGonum gemm[T]) *Workload {
	operand := func(seed uint32, rows, cols int) Input {
		in := c.points
		if in.Type = typeOf[T](); p.isTransposed {
			return in.shaped(seed, cols, rows)
		}
		return in.shaped(seed, rows, cols)
	}
	return &Workload{
		Name: nameFor[T](p.name), About: p.about, Size: 512, MaxSize: 1 << 14,
		Inputs: func(n int) []Input {
			rows, depth, cols := p.sides(n)
			return []Input{operand(1, rows, depth), operand(2, depth, cols)}
		},
		Flow: func(r *Run) error {
			a, b := rowsOf[T](r, 0), rowsOf[T](r, 1)
			if p.isTransposed {
				a, b = a.Transpose(), b.Transpose()
			}
			return store(r, ml.MatMul(a, b).Flat())
		},
		Loop:      func(d Data, _ int) func() Answer { return matMulLoop[T](p, d) },
		Libraries: map[string]Native{"gonum": func(d Data, _ int) func() Answer { return byGonum.job(p, d) }},
		Want: func(d Data) Reference {
			rows, depth, cols := p.sides(d.N)
			a, b := elementsOf[T](p, d, 0), elementsOf[T](p, d, 1)
			return sampled(rows*cols, 1024, within(tolerance), func(at int) (sum, sizes float64) {
				for k := range depth {
					term := float64(a(at/cols, k)) * float64(b(k, at%cols))
					sum, sizes = sum+term, sizes+math.Abs(term)
				}
				return sum, sizes
			})
		},
	}
}

// elementsOf returns what reads an operand.
func elementsOf[T float](p product, d Data, input int) func(i, j int) T {
	values, stride := valuesOf[T](d, input), d.Inputs[input].Cols
	if p.isTransposed {
		return func(i, j int) T { return values[j*stride+i] }
	}
	return func(i, j int) T { return values[i*stride+j] }
}

func matMulLoop[T float](p product, d Data) func() Answer {
	rows, depth, cols := p.sides(d.N)
	a, b, result := elementsOf[T](p, d, 0), valuesOf[T](d, 1), make([]T, rows*cols)
	if p.isTransposed { // the inner loop wants the rows of b
		view := elementsOf[T](p, d, 1)
		b = make([]T, len(b))
		for at := range b {
			b[at] = view(at/cols, at%cols)
		}
	}
	return func() Answer {
		clear(result)
		for i := range rows {
			out := result[i*cols:][:cols]
			for k := range depth {
				x := a(i, k)
				for j, y := range b[k*cols:][:len(out)] {
					out[j] += x * y
				}
			}
		}
		return List[T](result)
	}
}

func (multiply gemm[T]) job(p product, d Data) func() Answer {
	rows, depth, cols := p.sides(d.N)
	a, b, result, form := valuesOf[T](d, 0), valuesOf[T](d, 1), make([]T, rows*cols), blas.NoTrans
	if p.isTransposed {
		form = blas.Trans
	}
	return func() Answer {
		multiply(form, form, rows, cols, depth, 1, a, d.Inputs[0].Cols, b, d.Inputs[1].Cols, 0, result, cols)
		return List[T](result)
	}
}
