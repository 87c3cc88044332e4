package cpu_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/flow"
)

type productShape struct{ rows, cols, depth int }

// productShapes reach each way of blocking, and each width of panel.
var productShapes = []productShape{
	{5, 300, 130},  // panels stream in place
	{7, 5, 2100},   // they are narrow, and the depth has leaves
	{8, 23, 9},     // two rows are left over
	{70, 45, 3},    // they are packed
	{9, 1100, 2},   // strips are at their widest
	{76, 67, 1030}, // rows that lie across are packed, in chunks
	{1, 33, 300}, {33, 1, 300},
}

type factor interface {
	int8 | uint8 | float32 | float64
}

// operand is a side of a product, which lies along its lines or across them.
type operand[T flow.Scalar] struct {
	values        []T
	along, across flow.Rows[T]
}

func newOperand[T factor](b *cpu.Backend, lines, depth int, value func(at int) int) operand[T] {
	o := operand[T]{values: make([]T, lines*depth)}
	across := make([]T, len(o.values))
	for at := range o.values {
		o.values[at] = T(value(at))
		across[at%depth*lines+at/depth] = o.values[at]
	}
	o.along, o.across = flow.From(o.values).On(b).Rows(depth), flow.From(across).On(b).Rows(lines).Transpose()
	return o
}

func checkProduct[Sum int32 | uint32 | float32 | float64, T factor](
	t *testing.T, b *cpu.Backend, s productShape, value func(at int) int,
) {
	t.Helper()
	x, y := newOperand[T](b, s.rows, s.depth, value), newOperand[T](b, s.cols, s.depth, value)
	want, wantMapped := make([]Sum, s.rows*s.cols), make([]float64, s.rows*s.cols)
	for at := range want {
		row, col := at/s.cols, at%s.cols
		for k := range s.depth {
			want[at] += Sum(x.values[row*s.depth+k]) * Sum(y.values[col*s.depth+k])
		}
		wantMapped[at] = float64(want[at]) + float64(row-3*col)
	}
	for view, sides := range [][2]flow.Rows[T]{{x.along, y.across}, {x.across, y.along}} {
		product := flow.PairsTo[Sum](sides[0], sides[1], "x * y")
		got, err := product.Flat().Collect(t.Context())
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%+v of %T is wrong in view %d, with the error %v", s, x.values, view, err)
		}
		mapped, err := flow.RowsMapTo[float64](product, "f64(x) + f64(i) - 3 * f64(j)").Flat().Collect(t.Context())
		if err != nil || !slices.Equal(mapped, wantMapped) {
			t.Errorf("a map of %+v of %T is wrong in view %d, with the error %v", s, x.values, view, err)
		}
	}
}

func TestProductsOfEachShape(t *testing.T) {
	small := func(at int) int { return at*at%23 - 11 }
	onEachISA(t, func(t *testing.T, o cpu.Options) {
		b := cpu.New(o)
		for _, s := range productShapes {
			checkProduct[float32, float32](t, b, s, small)
			checkProduct[float64, float64](t, b, s, small)
			checkProduct[uint32, uint8](t, b, s, func(at int) int { return math.MaxUint8 - at%7/6 })
			checkProduct[int32, int8](t, b, s, func(at int) int { return at * at % 251 })
		}
	})
}

func TestBlockingChangesNoBit(t *testing.T) {
	const rows, cols, depth = 130, 150, 700
	xs := make([]float32, cols*depth)
	for at := range xs {
		xs[at] = float32(math.Sin(float64(at)))
	}
	onEachISA(t, func(t *testing.T, o cpu.Options) {
		product := func(workers, rows int) []float32 {
			o.Workers = workers
			x := flow.From(xs).On(cpu.New(o))
			left, right := x.Rows(depth).Take(rows), x.Rows(cols).Transpose()
			got, err := flow.Pairs(left, right, "x * y").Flat().Collect(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			return got
		}
		all := product(1, rows)
		for _, some := range []int{7, 64, rows} {
			t.Run(fmt.Sprint(some, " rows"), func(t *testing.T) {
				if !slices.Equal(product(16, some), all[:some*cols]) {
					t.Error("the bits differ")
				}
			})
		}
	})
}

func TestSymmetricProducts(t *testing.T) {
	const lines, depth = 150, 130
	onEachISA(t, func(t *testing.T, o cpu.Options) {
		x := newOperand[float64](cpu.New(o), lines+1, depth, func(at int) int { return at * at % 23 })
		for shift := range 2 { // with which the sides differ
			want := make([]float64, lines*lines)
			for at := range want {
				for k := range depth {
					want[at] += x.values[at/lines*depth+k] * x.values[(at%lines+shift)*depth+k]
				}
			}
			for view, side := range []flow.Rows[float64]{x.along, x.across} {
				left, right := side.Take(lines), side.Skip(shift).Take(lines)
				got, err := flow.Pairs(left, right, "x * y").Flat().Collect(t.Context())
				if err != nil || !slices.Equal(got, want) {
					t.Errorf("view %d is wrong with a shift of %d, with the error %v", view, shift, err)
				}
			}
		}
	})
}

// With so few rows and so many winners, the sinks are given blocks of sums. The second leaf is short.
func TestReductionsOfBlocks(t *testing.T) {
	const rows, cols, depth, k = 50, 1<<13 + 21, 20, 60
	onEachISA(t, func(t *testing.T, o cpu.Options) {
		search := searchCase{rows: rows, cols: cols, depth: depth, k: k, term: squaredGap, data: uniform}
		if exactly, screened := search.check(t, o); exactly+screened > 0 {
			t.Error("there was a search")
		}
		b, small := cpu.New(o), func(at int) int { return at * at % 5 }
		x, y := newOperand[float64](b, rows, depth, small), newOperand[float64](b, cols, depth, small)
		want := make([]float64, rows)
		for row := range want {
			for at, value := range y.values {
				want[row] += x.values[row*depth+at%depth] * value * float64(at/depth)
			}
		}
		for _, term := range []string{"x * y", "abs(x * y)"} {
			got, err := flow.Pairs(x.along, y.along, term).Map("x * f64(j)").Sum().Collect(t.Context())
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("%s gives %v and %v, want %v", term, got, err, want)
			}
		}
	})
}

func TestAMapOfAProductReportsFaults(t *testing.T) {
	ones := flow.From(slices.Repeat([]float32{1}, 100*5)).On(cpu.New(cpu.Options{})).Rows(5)
	vars := flow.Vars{"table": flow.From(make([]float32, 5+99+99))}
	_, err := flow.Pairs(ones, ones, "x * y").Map("table[u32(x) + i + j]", vars).Flat().Collect(t.Context())
	if !errors.Is(err, flow.ErrIndex) {
		t.Errorf("got %v", err)
	}
}
