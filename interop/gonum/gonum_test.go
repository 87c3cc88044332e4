package gonum_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	native "gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/blas/testblas"
	"gonum.org/v1/gonum/mat"

	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/interop/gonum"
)

func TestGonumsOwnTests(t *testing.T) {
	b := cpu.New(cpu.Options{})
	impl := gonum.BLAS{Backend: b, LeastWork: 1}
	testblas.TestDgemm(t, impl)
	if b.Stats().KernelsRun == 0 {
		t.Error("no product has reached the backend")
	}
	testblas.DsyrkTest(t, impl)
	testblas.DgemvTest(t, impl)
	testblas.DtrsmTest(t, impl)
}

type gemm[T any] func(
	tA, tB blas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int,
)

// compare uses small whole numbers, whose sums are exact in any order. The gaps between rows hold NaN.
func compare[T float32 | float64](t *testing.T, ours, theirs gemm[T]) {
	random := rand.New(rand.NewPCG(1, 2))
	matrix := func(op blas.Transpose, rows, cols int) (data []T, stride int) {
		if op != blas.NoTrans {
			rows, cols = cols, rows
		}
		stride = cols + 3*random.IntN(2)
		data = slices.Repeat([]T{T(math.NaN())}, (rows-1)*stride+cols)
		for k := range data {
			if k%stride < cols {
				data[k] = T(random.IntN(9) - 4)
			}
		}
		return data, stride
	}
	ops := []blas.Transpose{blas.NoTrans, blas.Trans, blas.ConjTrans}
	for range 60 {
		m, n, k := 1+random.IntN(70), 1+random.IntN(70), 1+random.IntN(70)
		tA, tB, alpha, beta := ops[random.IntN(3)], ops[random.IntN(3)], T(random.IntN(4)-1), T(random.IntN(3))
		a, lda := matrix(tA, m, k)
		b, ldb := matrix(tB, k, n)
		got, ldc := matrix(blas.NoTrans, m, n)
		if beta == 0 {
			got[0] = T(math.NaN()) // which must not be read
		}
		want := slices.Clone(got)
		ours(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, got, ldc)
		theirs(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, want, ldc)
		if slices.Compare(got, want) != 0 { // for which NaN equals NaN
			t.Errorf("%c%c, %d × %d × %d, alpha %v and beta %v: the products differ", tA, tB, m, n, k, alpha, beta)
		}
	}
}

func TestProductsAreGonums(t *testing.T) {
	for _, impl := range []gonum.BLAS{{}, {LeastWork: 1}, {LeastWork: 1, Backend: cpu.New(cpu.Options{Workers: -1})}} {
		compare(t, impl.Dgemm, native.Implementation{}.Dgemm)
		compare(t, impl.Sgemm, native.Implementation{}.Sgemm)
	}
}

func TestBadArgumentsPanicAsInGonum(t *testing.T) {
	defer func() {
		if got := fmt.Sprint(recover()); got != "blas: insufficient length of b" {
			t.Errorf("the panic is %q", got)
		}
	}()
	full := make([]float64, 4)
	gonum.BLAS{LeastWork: 1}.Dgemm(blas.NoTrans, blas.NoTrans, 2, 2, 2, 1, full, 2, full[:3], 2, 0, full, 2)
}

func counting(rows, cols int) *mat.Dense {
	m := mat.NewDense(rows, cols, nil)
	m.Apply(func(i, j int, _ float64) float64 { return float64(i*cols + j) }, m)
	return m
}

func TestMatricesGoThereAndBack(t *testing.T) {
	whole := counting(40, 30)
	corner := whole.Slice(33, 40, 25, 29)
	for name, m := range map[string]mat.Matrix{
		"dense": whole, "strided": corner, "transposed": corner.T(), "one row": whole.Slice(3, 4, 2, 9),
		"symmetric":  mat.NewSymDense(2, []float64{1, 2, 0, 3}),
		"triangular": mat.NewTriDense(2, mat.Upper, []float64{1, 2, 9, 3}).T(),
		"a vector":   whole.ColView(29),
	} {
		got, err := gonum.ToDense(t.Context(), gonum.FromMatrix(m))
		if err != nil || !mat.Equal(got, m) {
			t.Errorf("%s gives %v and the error %v", name, got, err)
		}
	}
	for name, v := range map[string]mat.Vector{
		"a row": whole.RowView(39), "a column": whole.ColView(29),
		"transposed": mat.NewVecDense(2, []float64{1, 2}).TVec(),
	} {
		got, err := gonum.ToVector(t.Context(), gonum.FromVector(v))
		if err != nil || !mat.Equal(got, mat.VecDenseCopyOf(v)) {
			t.Errorf("%s gives %v and the error %v", name, got, err)
		}
	}

	sum := gonum.FromMatrix(corner).Flat().Sum()
	whole.Set(39, 28, -1e6)
	if got, err := sum.Get(t.Context()); err != nil || got != mat.Sum(corner) {
		t.Errorf("after a change the sum is %v with the error %v, want %v", got, err, mat.Sum(corner))
	}
}

func TestNothingIsAnError(t *testing.T) {
	if _, err := gonum.ToDense(t.Context(), flow.From([]float64{}).Rows(3)); !errors.Is(err, flow.ErrEmpty) {
		t.Errorf("no rows give %v", err)
	}
	if err := gonum.FromMatrix(new(mat.Dense)).Err(); !errors.Is(err, flow.ErrEmpty) {
		t.Errorf("an empty matrix gives %v", err)
	}
	if gonum.FromMatrix((*mat.Dense)(nil)).Err() == nil || gonum.FromVector(nil).Err() == nil {
		t.Error("nil gives no error")
	}
}
