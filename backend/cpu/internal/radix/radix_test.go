package radix

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// backwards runs tasks in an order that nothing may rely on.
func backwards(tasks int, do func(int)) error {
	for task := tasks - 1; task >= 0; task-- {
		do(task)
	}
	return nil
}

var distributions = map[string]func(r *rand.Rand) uint32{
	"even":     (*rand.Rand).Uint32,
	"equal":    func(*rand.Rand) uint32 { return 7 },
	"few":      func(r *rand.Rand) uint32 { return 1<<31 - 2 + r.Uint32N(5) },
	"extremes": func(r *rand.Rand) uint32 { return -r.Uint32N(2) },
	"floats":   func(r *rand.Rand) uint32 { return math.Float32bits(float32(r.NormFloat64())) },
	"outliers": func(r *rand.Rand) uint32 { return r.Uint32() >> (min(r.Uint32N(100), 1) * 22) },
}

func draw(n int, next func(*rand.Rand) uint32) []uint32 {
	r := rand.New(rand.NewPCG(1, uint64(n)))
	keys := make([]uint32, n)
	for i := range keys {
		keys[i] = next(r)
	}
	return keys
}

func sortsAsSlicesDoes[T Item](items []T) bool {
	got, want := slices.Clone(items), slices.Clone(items)
	slices.Sort(want)
	return Sort(got, make([]T, len(got)), backwards) == nil && slices.Equal(got, want)
}

func TestSortIsRightAndStable(t *testing.T) {
	lengths := []int{255, 1000, 5001, Short + Short/8}
	for n := range maxNetwork + 3 {
		lengths = append(lengths, n)
	}
	for name, next := range distributions {
		for _, n := range lengths {
			keys := draw(n, next)
			placed := make([]uint64, n)
			for i, key := range keys {
				placed[i] = uint64(key)<<32 | uint64(i)
			}
			if !sortsAsSlicesDoes(keys) {
				t.Errorf("%d %s keys are out of order", n, name)
			}
			if !sortsAsSlicesDoes(placed) {
				t.Errorf("%d %s keys with positions are out of order", n, name)
			}
		}
	}
}

func TestRidersKeepTheirOrder(t *testing.T) {
	for _, n := range []int{1, 2, 9, maxNetwork, maxNetwork + 1, 5001, Short + 9} {
		keys, riders := draw(n, distributions["outliers"]), draw(n, distributions["even"])
		got, want := make([]uint64, n), make([]uint64, n)
		for i := range keys {
			key, rider := uint64(keys[i]&^0x3f8), uint64(riders[i])
			got[i], want[i] = key<<32|rider, rider<<32|key
		}
		slices.SortStableFunc(want, func(a, b uint64) int { return cmp.Compare(uint32(a), uint32(b)) })
		if err := SortPairs(got, make([]uint64, n), backwards); err != nil || !slices.Equal(got, want) {
			t.Errorf("%d keys with riders are out of order, with the error %v", n, err)
		}
	}
}

func TestSortStopsAtAnyError(t *testing.T) {
	keys := draw(2*Short, distributions["outliers"])
	stop := errors.New("stop")
	for failing := range 8 {
		calls := 0
		err := Sort(slices.Clone(keys), make([]uint32, len(keys)), func(tasks int, do func(int)) error {
			if calls++; calls > failing {
				return stop
			}
			return backwards(tasks, do)
		})
		if !errors.Is(err, stop) || calls != failing+1 {
			t.Errorf("step %d failed: got %v after %d steps", failing+1, err, calls)
		}
	}
}

func BenchmarkSort(b *testing.B) {
	for _, name := range []string{"even", "floats"} {
		keys := draw(1e7, distributions[name])
		items, spare := make([]uint32, len(keys)), make([]uint32, len(keys))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				copy(items, keys)
				_ = Sort(items, spare, backwards)
			}
		})
	}
}
