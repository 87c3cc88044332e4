package workload

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/millrace-go/millrace/ml"
)

// gemm is the matrix product of a BLAS.
type gemm[T float] func(
	tA, tB blas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int,
)

var products = []*Workload{
	matMul(1e-5, gonum.Implementation{}.Sgemm).asMain(),
	matMul(1e-13, gonum.Implementation{}.Dgemm),
}

func matMul[T float](tolerance float64, byGonum gemm[T]) *Workload {
	return &Workload{
		Name: nameFor[T]("matmul"), About: "the product of two n × n matrices", Size: 512, MaxSize: 1 << 14,
		Inputs:    func(n int) []Input { return matricesOf[T](n, n, n) },
		Flow:      func(r *Run) error { return store(r, ml.MatMul(rowsOf[T](r, 0), rowsOf[T](r, 1)).Flat()) },
		Loop:      matMulLoop[T],
		Libraries: map[string]Native{"gonum": byGonum.native},
		Want: func(d Data) Reference {
			n, a, b := d.N, valuesOf[T](d, 0), valuesOf[T](d, 1)
			return sampled(n*n, 1024, within(tolerance), func(at int) (sum, _ float64) {
				for k, x := range a[at/n*n:][:n] {
					sum += float64(x) * float64(b[k*n+at%n])
				}
				return sum, sum
			})
		},
	}
}

func matMulLoop[T float](d Data, _ int) func() Answer {
	n, a, b := d.N, valuesOf[T](d, 0), valuesOf[T](d, 1)
	product := make([]T, n*n)
	return func() Answer {
		clear(product)
		for i := range n {
			out := product[i*n:][:n]
			for k, x := range a[i*n:][:n] {
				for j, y := range b[k*n:][:len(out)] {
					out[j] += x * y
				}
			}
		}
		return List[T](product)
	}
}

func (multiply gemm[T]) native(d Data, _ int) func() Answer {
	n, a, b := d.N, valuesOf[T](d, 0), valuesOf[T](d, 1)
	product := make([]T, n*n)
	return func() Answer {
		multiply(blas.NoTrans, blas.NoTrans, n, n, n, 1, a, n, b, n, 0, product, n)
		return List[T](product)
	}
}
