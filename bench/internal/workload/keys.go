package workload

import (
	"fmt"
	"math"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

const (
	fewGroups, manyGroups = 100, 1e6
	// searchedKeys is a power of two, so that a GPU divides by it exactly when it makes them.
	searchedKeys = 1 << 20
)

// keyed holds the work on int64 keys that are spread over a wide range.
var keyed = []*Workload{
	sumByKey[float32]("few-groups", fewGroups, 1, 1e-5),
	sumByKey[float64]("few-groups", fewGroups, 1, 1e-14),
	sumByKey[int64]("few-groups", fewGroups, 1e6, 0),
	sumByKey[float32]("many-groups", manyGroups, 1, 1e-5),
	sumByKey[float64]("many-groups", manyGroups, 1, 1e-14),
	sumByKey[int64]("many-groups", manyGroups, 1e6, 0),
	{
		Name: "unique", About: "the distinct ones of n sparse int64 keys, of which there are up to 1e6", Size: 1e7,
		Inputs: func(n int) []Input { return []Input{sparseKeys(n, manyGroups)} },
		Flow:   func(r *Run) error { return store(r, flowOf[int64](r, 0).Unique()) },
		Loop: arrayLoop(func(d Data, out []int64) []int64 {
			copy(out, valuesOf[int64](d, 0))
			slices.Sort(out)
			return slices.Compact(out)
		}),
		Want: func(d Data) Reference {
			keys := sortedKeys(sumsInMap(valuesOf[int64](d, 0), make([]int64, d.N)))
			return sampled(len(keys), manyProbes, exactly, func(i int) (float64, float64) {
				return float64(keys[i]), 0
			})
		},
	},
	{
		Name: "search-sorted", About: "the places of n int64 among 2^20 that are in order", Size: 1e7,
		Inputs: func(n int) []Input {
			return []Input{
				{Type: typeOf[int64](), Seed: 1, Rows: searchedKeys, High: 1 << 50, Ascends: true},
				{Type: typeOf[int64](), Seed: 2, Rows: n, High: 1 << 50},
			}
		},
		Flow: func(r *Run) error { return store(r, flowOf[int64](r, 0).SearchSorted(flowOf[int64](r, 1))) },
		Loop: arrayLoop(func(d Data, out []uint32) []uint32 {
			for i := range out {
				out[i] = uint32(placeOfQuery(d, i))
			}
			return out
		}),
		Want: func(d Data) Reference {
			return sampled(d.N, manyProbes, exactly, func(i int) (float64, float64) {
				return float64(placeOfQuery(d, i)), 0
			})
		},
	},
}

func placeOfQuery(d Data, i int) int {
	place, _ := slices.BinarySearch(valuesOf[int64](d, 0), valuesOf[int64](d, 1)[i])
	return place
}

func sparseKeys(n, distinct int) Input {
	return Input{Type: typeOf[int64](), Seed: 2, Rows: n, Low: math.MinInt64, High: 1 << 63, Distinct: distinct}
}

// sumByKey has values from 0 to high. Its answer is the keys in order, and then their sums.
func sumByKey[T float | int64](name string, groups int, high, tolerance float64) *Workload {
	return &Workload{
		Name: nameFor[T](name),
		About: fmt.Sprintf("sums of n values by a sparse int64 key, in up to %d groups; the Go loop has a map",
			groups),
		Size:   1e7,
		Inputs: func(n int) []Input { return append(vectorOf[T](0, high)(n), sparseKeys(n, groups)) },
		Flow: func(r *Run) error {
			grouped := flow.GroupBy(flowOf[T](r, 0), flowOf[int64](r, 1))
			return storeBoth(r, grouped.Keys(), grouped.Sum())
		},
		Loop: func(d Data, _ int) func() Answer {
			values, keys := valuesOf[T](d, 0), valuesOf[int64](d, 1)
			return func() Answer { return &sumsByKey[T]{sums: sumsInMap(keys, values)} }
		},
		Want: func(d Data) Reference {
			return wantSums(valuesOf[int64](d, 1), valuesOf[T](d, 0), within(tolerance))
		},
	}
}

func sumsInMap[T number](keys []int64, values []T) map[int64]T {
	sums := map[int64]T{}
	for i, key := range keys {
		sums[key] += values[i]
	}
	return sums
}

func sortedKeys[V any](groups map[int64]V) []int64 {
	keys := make([]int64, 0, len(groups))
	for key := range groups {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}

// sumsByKey is the Answer in a map. It is put in order only when it is checked, which is not timed.
type sumsByKey[T number] struct {
	sums map[int64]T
	keys []int64
}

func (m *sumsByKey[T]) Len() int { return 2 * len(m.sums) }

func (m *sumsByKey[T]) At(i int) float64 {
	if m.keys == nil {
		m.keys = sortedKeys(m.sums)
	}
	if i < len(m.keys) {
		return float64(m.keys[i])
	}
	return float64(m.sums[m.keys[i-len(m.keys)]])
}

func wantSums[T number](keys []int64, values []T, t Tolerance) Reference {
	sums := map[int64]carefulSum{}
	for i, key := range keys {
		sum := sums[key]
		sum.add(float64(values[i]))
		sums[key] = sum
	}
	distinct := sortedKeys(sums)
	return sampled(2*len(distinct), manyProbes, t, func(i int) (want, scale float64) {
		if i < len(distinct) {
			return float64(distinct[i]), 0
		}
		sum := sums[distinct[i-len(distinct)]]
		return sum.value(), sum.sizes
	})
}
