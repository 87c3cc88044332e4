package gputest

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/millrace-go/millrace/flow"
)

// These tests take the forms of a schedule that need a large shape, a wide element or little workgroup memory.

// expectShader checks the result of a flow, and that one of its shaders has some text.
func expectShader[T comparable](t *testing.T, b *Backend, text string, f flow.Flow[T], want []T) {
	t.Helper()
	var isSeen atomic.Bool
	b.Inspect(func(source string) { isSeen.CompareAndSwap(false, strings.Contains(source, text)) })
	if got, err := f.Collect(t.Context()); err != nil || !slices.Equal(got, want) {
		t.Errorf("the result of the case for %q is wrong, and the error is %v", text, err)
	}
	if !isSeen.Load() {
		t.Errorf("no shader has %q", text)
	}
}

// wholeNumbers add up exactly as float64, in any order, and are no float32.
func wholeNumbers(n int) []float64 {
	random, xs := rand.New(rand.NewPCG(uint64(n), 2)), make([]float64, n)
	for i := range xs {
		xs[i] = float64(random.Int64N(1<<36) - 1<<35)
	}
	return xs
}

func gaps(a, b []float64, depth int) (sums []float64) {
	for xs := range slices.Chunk(a, depth) {
		for ys := range slices.Chunk(b, depth) {
			sum := 0.0
			for k := range xs {
				sum += math.Abs(xs[k] - ys[k])
			}
			sums = append(sums, sum)
		}
	}
	return sums
}

func leastOfEachRow(xs []float64, cols, k int) (least []float64) {
	for row := range slices.Chunk(xs, cols) {
		least = append(least, slices.Sorted(slices.Values(row))[:k]...)
	}
	return least
}

func TestEachScheduleOfDoubles(t *testing.T) { onEachDriver(t, testEachScheduleOfDoubles) }

func testEachScheduleOfDoubles(t *testing.T, open opener) {
	b := open(Options{})
	if !b.Limits().Float64 {
		t.Skip("the device has no float64")
	}
	many := wholeNumbers(1 << 18)
	xs, left, right, few := many[:40000], many[:1200], many[1200:2800], many[:32]
	on := func(xs []float64) flow.Flow[float64] { return flow.From(xs).On(b) }
	pairs := func(a, b []float64, depth int) flow.Rows[float64] {
		return flow.Pairs(on(a).Rows(depth), on(b).Rows(depth), "abs(x - y)")
	}
	for schedule, groups := range map[string]int{"tallying locally": 100, "tallying buckets": 30000} {
		sums := make([]float64, groups)
		for i, x := range xs {
			sums[i%groups] += x
		}
		keys := flow.Range(len(xs)).Map("x % groups", flow.Vars{"groups": groups})
		expectShader(t, b, schedule, on(xs).SumBy(keys, groups), sums)
	}
	leastOfAll, _ := on(xs).Smallest(200)
	leastOfRows, _ := on(xs).Rows(100).Smallest(3)
	leastOfPairs, _ := pairs(left, right, 8).Smallest(3)
	expectShader(t, b, "selecting", leastOfAll, leastOfEachRow(xs, len(xs), 200))
	expectShader(t, b, "heaping", leastOfRows.Flat(), leastOfEachRow(xs, 100, 3))
	expectShader(t, b, "sorting runs", on(left).Rows(100).Sort().Flat(), leastOfEachRow(left, 100, 100))
	expectShader(t, b, "merging runs", on(xs).Sort(), leastOfEachRow(xs, len(xs), len(xs)))
	long := slices.Concat(many, xs)
	expectShader(t, b, "scattering digits", on(long).Sort(), leastOfEachRow(long, len(long), len(long)))
	expectShader(t, b, "tiling", pairs(left, right, 8).Flat(), gaps(left, right, 8))
	expectShader(t, b, "sweeping", pairs(many, few, 2).Min(), leastOfEachRow(gaps(many, few, 2), len(few)/2, 1))
	leastOfTiles, _ := pairs(many[:9000], right, 8).Smallest(2)
	expectShader(t, b, "fn enqueue", leastOfTiles.Flat(), leastOfEachRow(gaps(many[:9000], right, 8), len(right)/8, 2))
	expectShader(t, b, "summing pairs", leastOfPairs.Flat(), leastOfEachRow(gaps(left, right, 8), len(right)/8, 3))
}

func TestBandsOfRows(t *testing.T) { onEachDriver(t, testBandsOfRows) }

func testBandsOfRows(t *testing.T, open opener) {
	for _, shape := range [][2]int{{2051, 2053}, {19, 230_001}, {70_001, 61}} {
		b, rows, cols := open(Options{}), shape[0], shape[1]
		values, want := make([]uint32, max(rows, cols)), make([]uint32, rows)
		for i := range values {
			values[i] = uint32(i*i) % 1009
		}
		for i := range want {
			for _, y := range values[:cols] {
				want[i] += values[i] ^ y
			}
		}
		sums := flow.Cross[uint32](flow.From(values[:rows]).On(b), flow.From(values[:cols]), "x ^ y").Sum()
		expectShader(t, b, "let held", sums, want)
	}
}

// addition returns the op add(a, b) for arrays of n words.
func addition(t *testing.T, n int) flow.Arg {
	lib, err := flow.Define(fmt.Sprintf(`
		fn add(a: array<u32, %d>, b: array<u32, %[1]d>) -> array<u32, %[1]d> {
			var sum = a;
			for (var k = 0; k < %[1]d; k++) { sum[k] += b[k]; }
			return sum;
		}`, n))
	must(t, err)
	return lib
}

func TestWideStates(t *testing.T) { onEachDriver(t, testWideStates) }

func testWideStates(t *testing.T, open opener) {
	const words = 18 // more than a thread's share of workgroup memory
	b, random := open(Options{BaselineLimits: true}), rand.New(rand.NewPCG(1, 2))
	xs, sums := make([][words]uint32, 5000), make([][words]uint32, 5000)
	for i := range xs {
		for k := range words {
			xs[i][k] = random.Uint32()
			sums[i][k] = sums[max(i-1, 0)][k] + xs[i][k]
		}
	}
	got, err := flow.From(xs).On(b).Scan("add(a, b)", addition(t, words)).Collect(t.Context())
	if err != nil || !slices.Equal(got, sums) {
		t.Errorf("the scan is wrong, and the error is %v", err)
	}

	_, err = flow.From(make([][600]uint32, 2)).On(b).Reduce("add(a, b)", addition(t, 600)).Get(t.Context())
	if !errors.Is(err, flow.ErrMemory) || !strings.Contains(err.Error(), "has a state of") {
		t.Errorf("a state past the limit gives %v", err)
	}
}
