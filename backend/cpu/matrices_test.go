package cpu_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/flow"
)

// These are deep enough that strips are narrow and shared, and that a side which lies across is packed.
func TestProductsOfAnyViews(t *testing.T) {
	onEachISA(t, func(t *testing.T, o cpu.Options) {
		for _, shape := range [][2]int{{101, 137}, {131, 67}, {1, 70}, {70, 1}} {
			checkProducts[float32](t, cpu.New(o), shape[0], shape[1])
			checkProducts[float64](t, cpu.New(o), shape[0], shape[1])
		}
	})
}

func checkProducts[T float32 | float64](t *testing.T, b *cpu.Backend, rows, cols int) {
	const depth = 563
	left := func(i, k int) T { return T((i*7 + k*k) % 11) }
	right := func(j, k int) T { return T((j*j + k*3) % 13) }
	views := func(n int, value func(line, k int) T) [2]flow.Rows[T] {
		along, across := make([]T, n*depth), make([]T, n*depth)
		for at := range along {
			along[at], across[at] = value(at/depth, at%depth), value(at%n, at/n)
		}
		return [2]flow.Rows[T]{flow.From(along).On(b).Rows(depth), flow.From(across).On(b).Rows(n).Transpose()}
	}
	xs, ys := views(rows, left), views(cols, right)
	for term, value := range map[string]func(x, y T) T{
		"x * y":                 func(x, y T) T { return x * y },
		"(x + 1.0) * (y - 2.0)": func(x, y T) T { return (x + 1) * (y - 2) },
	} {
		want := make([]T, rows*cols)
		for at := range want {
			for k := range depth {
				want[at] += value(left(at/cols, k), right(at%cols, k))
			}
		}
		for view := range xs {
			got, err := flow.Pairs(xs[view], ys[view], term).Flat().Collect(t.Context())
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("%s of %d × %d %T is wrong in view %d, with the error %v", term, rows, cols, want, view, err)
			}
		}
	}
}

func TestSumsByGroupOfComputedRows(t *testing.T) {
	onEachISA(t, func(t *testing.T, o cpu.Options) {
		for _, width := range []int{8, 13, 32, 100, 300} {
			checkComputedRows[float32](t, cpu.New(o), width)
			checkComputedRows[float64](t, cpu.New(o), width)
		}
	})
}

func checkComputedRows[T float32 | float64](t *testing.T, b *cpu.Backend, width int) {
	const rows, groups = 407, 5
	xs, keys, want := make([]T, rows*width), make([]uint32, rows), make([]T, groups*width)
	for at := range xs {
		xs[at], keys[at/width] = T(at*at%19), uint32(at/width*(at/width)%groups)
	}
	for at, x := range xs {
		cell := int(keys[at/width])*width + at%width
		want[cell] += x - xs[cell]
	}
	sums := func(table []T) ([]T, error) {
		vars := flow.Vars{"table": flow.From(table), "keys": flow.From(keys), "width": width}
		gaps := flow.From(xs).On(b).Rows(width).Map("x - table[keys[i] * width + j]", vars)
		return gaps.SumBy(flow.From(keys), groups).Flat().Collect(t.Context())
	}
	if got, err := sums(xs[:len(want)]); err != nil || !slices.Equal(got, want) {
		t.Errorf("rows of %d give %v and %v, want %v", width, got, err, want)
	}
	if _, err := sums(xs[:len(want)-1]); !errors.Is(err, flow.ErrIndex) {
		t.Errorf("with rows of %d a short table gives %v", width, err)
	}
}
