package gputest

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/backend/internal/gpu"
	"github.com/millrace-go/millrace/flow"
)

// These tests take the sums by group of matrices that are large enough to go by sections.

const sectionRows, sectionCols = 60_001, 71

func sumsByGroup[S, T int32 | float32 | float64](xs []T, keys []uint32, groups int) []S {
	cols := len(xs) / len(keys)
	sums := make([]S, groups*cols)
	for n, x := range xs {
		sums[int(keys[n/cols])*cols+n%cols] += S(x)
	}
	return sums
}

// skewedKeys put half of the rows in the last group, and none in most of the first.
func skewedKeys(groups int) []uint32 {
	random, keys := rand.New(rand.NewPCG(uint64(groups), 3)), make([]uint32, sectionRows)
	for i := range keys {
		keys[i] = uint32(groups-1) - random.Uint32N(2)*uint32(float64(groups)*math.Pow(random.Float64(), 4))
	}
	return keys
}

func TestSectionsAreExact(t *testing.T) { onEachDriver(t, testSectionsAreExact) }

func testSectionsAreExact(t *testing.T, open opener) {
	doubles := wholeNumbers(sectionRows * sectionCols)
	integers := make([]int32, len(doubles))
	for n, x := range doubles {
		integers[n] = int32(x / (1 << 20))
	}
	for _, groups := range []int{1, 300, 20_000} {
		b, keys := open(Options{}), skewedKeys(groups)
		sums := flow.From(integers).On(b).Rows(sectionCols).SumBy(flow.From(keys), groups)
		expectShader(t, b, "summing shares", sums.Flat(), sumsByGroup[int32](integers, keys, groups))
		if b.Limits().Float64 {
			sums := flow.From(doubles).On(b).Rows(sectionCols).SumBy(flow.From(keys), groups)
			expectShader(t, b, "summing shares", sums.Flat(), sumsByGroup[float64](doubles, keys, groups))
		}
	}
}

func TestSectionsOfFloats(t *testing.T) { onEachDriver(t, testSectionsOfFloats) }

func testSectionsOfFloats(t *testing.T, open opener) {
	const groups = 50
	xs, keys := uniform(sectionRows*sectionCols), skewedKeys(groups)
	for row := range sectionRows {
		xs[row*sectionCols] = 0.1 // whose roundings add up
	}
	xs[1], xs[2] = float32(math.Inf(-1)), float32(math.NaN())
	sumsOn := func(b *Backend) ([]float32, error) {
		return flow.From(xs).On(b).Rows(sectionCols).SumBy(flow.From(keys), groups).Collect(t.Context())
	}
	got, err := sumsOn(open(Options{}))
	must(t, err)
	for n, want := range sumsByGroup[float64](xs, keys, groups) {
		x := float64(got[n])
		isRight := math.Abs(x-want) <= 4e-6*want || x == want || math.IsNaN(x) && math.IsNaN(want)
		if !isRight {
			t.Fatalf("sum %d is %v, not %v", n, x, want)
		}
	}

	tight := open(Options{MemoryBudget: gpu.MinMemoryBudget})
	inWindows, err := sumsOn(tight)
	must(t, err)
	if !slices.EqualFunc(got, inWindows, func(a, b float32) bool { return a == b || a != a && b != b }) {
		t.Error("a memory budget changes the sums")
	}
	keys[sectionRows/2] = groups
	if _, err := sumsOn(tight); !errors.Is(err, flow.ErrIndex) {
		t.Errorf("a key that is no group gives the error %v", err)
	}
}
