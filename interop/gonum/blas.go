package gonum

import (
	"context"
	"sync"

	"gonum.org/v1/gonum/blas"
	native "gonum.org/v1/gonum/blas/gonum"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/flow"
)

// BLAS runs large matrix products on a backend, and hands all else to gonum's own implementation. So it
// does a product that the backend cannot run, such as one in float64 on a GPU without that.
//
//	blas64.Use(gonum.BLAS{})
//	blas32.Use(gonum.BLAS{Backend: gpu})
type BLAS struct {
	native.Implementation
	// Backend is the CPU if it is nil.
	Backend backend.Backend
	// LeastWork is the m × n × k from which a product is large. With 0, that depends on its shape and the backend.
	LeastWork int
}

var (
	_ blas.Float64 = BLAS{}
	_ blas.Float32 = BLAS{}
)

// Dgemm sets c to alpha × op(a) × op(b) + beta × c.
func (impl BLAS) Dgemm(tA, tB blas.Transpose, m, n, k int,
	alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int,
) {
	if !impl.isLarge(m, n, k) || !newProduct(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc).run(impl.Backend) {
		impl.Implementation.Dgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Sgemm is [BLAS.Dgemm] in float32.
func (impl BLAS) Sgemm(tA, tB blas.Transpose, m, n, k int,
	alpha float32, a []float32, lda int, b []float32, ldb int, beta float32, c []float32, ldc int,
) {
	if !impl.isLarge(m, n, k) || !newProduct(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc).run(impl.Backend) {
		impl.Implementation.Sgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// overhead is what a product costs on a backend beyond its arithmetic, in the multiplications that gonum does
// meanwhile: to start, and for each element of the operands and of the result.
type overhead struct{ start, perOperand, perResult float64 }

var (
	// inHostMemory was fitted to random shapes, strides and transposes, so that none loses to gonum.
	inHostMemory = overhead{start: 1 << 15, perOperand: 4, perResult: 2}
	// acrossABus is an estimate.
	acrossABus = overhead{start: 1 << 22, perOperand: 64, perResult: 64}
)

// isLarge is short enough to be inlined, since a tiny product would feel a call.
func (impl BLAS) isLarge(m, n, k int) bool {
	return (impl.LeastWork > 0 || float64(m)*float64(n)*float64(k) >= inHostMemory.start) && impl.repays(m, n, k)
}

func (impl BLAS) repays(m, n, k int) bool {
	rows, cols, depth := float64(m), float64(n), float64(k)
	work, o := rows*cols*depth, inHostMemory
	switch {
	case min(m, n, k) <= 0:
		return false
	case impl.LeastWork > 0:
		return work >= float64(impl.LeastWork)
	case impl.Backend != nil && !impl.Backend.Limits().Shared:
		o = acrossABus
	}
	return work >= o.start+o.perOperand*depth*(rows+cols)+o.perResult*rows*cols
}

// operand is a matrix that may be read transposed.
type operand[T float32 | float64] struct {
	general[T]
	op blas.Transpose
}

// newOperand takes the dimensions that it has once it is transposed.
func newOperand[T float32 | float64](op blas.Transpose, data []T, rows, cols, stride int) operand[T] {
	if op != blas.NoTrans {
		rows, cols = cols, rows
	}
	return operand[T]{general[T]{data, rows, cols, stride}, op}
}

func (o operand[T]) isValid() bool {
	return (o.op == blas.NoTrans || o.op == blas.Trans || o.op == blas.ConjTrans) && o.general.isValid()
}

func (o operand[T]) view() flow.Rows[T] {
	if o.op == blas.NoTrans {
		return o.general.view()
	}
	return o.general.view().Transpose()
}

// product holds the arguments of a gemm.
type product[T float32 | float64] struct {
	a, b        operand[T]
	c           general[T]
	alpha, beta T
}

func newProduct[T float32 | float64](tA, tB blas.Transpose, m, n, k int,
	alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int,
) product[T] {
	return product[T]{newOperand(tA, a, m, k, lda), newOperand(tB, b, k, n, ldb), general[T]{c, m, n, ldc}, alpha, beta}
}

// run reports whether it has set c. If not, what a gemm reads of c is as it was.
func (p product[T]) run(on backend.Backend) bool {
	if p.alpha == 0 || !p.a.isValid() || !p.b.isValid() || !p.c.isValid() { // with 0, a NaN in a or b must not count
		return false
	}
	result := flow.Pairs(p.a.view(), p.b.view().Transpose(), "x * y")
	if p.alpha != 1 {
		result = result.Map("alpha * x", flow.Vars{"alpha": p.alpha})
	}
	if on != nil {
		result = result.On(on)
	}
	if p.beta == 0 && p.c.isDense() {
		elements := p.c.data[:0:p.c.span()]
		return flow.Run(context.Background(), result.To(&elements)) == nil
	}
	elements, isSpare := spares.Get().(*[]T)
	if !isSpare {
		elements = new([]T)
	}
	defer spares.Put(elements)
	if flow.Run(context.Background(), result.To(elements)) != nil {
		return false
	}
	for i := range p.c.rows {
		blend(p.c.row(i), p.beta, (*elements)[i*p.c.cols:])
	}
	return true
}

// spares holds memory for products on their way to c. Fresh pages would cost more than a shallow product does.
var spares sync.Pool

// blend sets c to beta × c + terms. With 0, a NaN in c must not count.
func blend[T float32 | float64](c []T, beta T, terms []T) {
	if beta == 0 {
		copy(c, terms)
		return
	}
	for j, term := range terms[:len(c)] {
		c[j] = beta*c[j] + term
	}
}
