package workload

import (
	"cmp"
	"runtime"
	"slices"
)

var sorts = []*Workload{
	sortOf[float32](0, 1).asMain(),
	sortOf[float64](0, 1),
	sortOf[int64](-1<<63, 1<<63),
}

func sortOf[T number](low, high float64) *Workload {
	return &Workload{
		Name: nameFor[T]("sort"), About: "n values in order", Size: 1e6,
		Inputs: vectorOf[T](low, high),
		Flow:   func(r *Run) error { return store(r, flowOf[T](r, 0).Sort()) },
		Loop: arrayLoop(func(d Data, out []T) []T {
			copy(out, valuesOf[T](d, 0))
			slices.Sort(out)
			return out
		}),
		Want: wantSorted(func(xs []T, index int) float64 { return float64(xs[index]) }),
	}
}

// largest returns the k largest values, best first, in the memory of best.
func largest(xs []float32, k int, best []float32) []float32 {
	best = best[:0]
	for _, x := range xs {
		if len(best) == k {
			if x <= best[k-1] {
				continue
			}
			best = best[:k-1]
		}
		place, _ := slices.BinarySearchFunc(best, x, func(a, b float32) int { return cmp.Compare(b, a) })
		best = slices.Insert(best, place, x)
	}
	return best
}

// wantSorted is the reference for a sort, whose answer at each rank is told by the
// index of the value that belongs there.
func wantSorted[T number](answer func(xs []T, index int) float64) func(Data) Reference {
	return func(d Data) Reference {
		want := Reference{Len: d.N}
		ranks := spread(d.N, 1024)
		for i, index := range indicesOfRanks[T](d, ranks) {
			want.Probes = append(want.Probes, Probe{At: ranks[i], Want: answer(valuesOf[T](d, 0), index)})
		}
		return want
	}
}

// indicesOfRanks returns which values of the first input a stable sort puts at the given ranks.
// It counts the values in narrow buckets, and sorts only the buckets that hold a rank.
func indicesOfRanks[T number](d Data, ranks []int) []int {
	const buckets = 1 << 16
	xs, low := valuesOf[T](d, 0), d.Inputs[0].Low
	scale := buckets / (d.Inputs[0].High - low)
	bucketOfValue := func(x T) int { return min(int((float64(x)-low)*scale), buckets-1) }
	below := make([]int, buckets+1) // how many values lie below each bucket
	for _, x := range xs {
		below[bucketOfValue(x)+1]++
	}
	for b := range buckets {
		below[b+1] += below[b]
	}
	bucketOfRank := func(rank int) int {
		next, _ := slices.BinarySearch(below, rank+1)
		return next - 1
	}
	wanted := make([]bool, buckets)
	for _, rank := range ranks {
		wanted[bucketOfRank(rank)] = true
	}

	members := make([][]int, buckets)
	found := split(len(xs), runtime.NumCPU(), func(lo, hi int) (indices []int) {
		for i := lo; i < hi; i++ {
			if wanted[bucketOfValue(xs[i])] {
				indices = append(indices, i)
			}
		}
		return indices
	})
	for _, i := range slices.Concat(found...) {
		b := bucketOfValue(xs[i])
		members[b] = append(members[b], i)
	}
	for _, indices := range members {
		slices.SortStableFunc(indices, func(i, j int) int { return cmp.Compare(xs[i], xs[j]) })
	}

	indices := make([]int, len(ranks))
	for i, rank := range ranks {
		b := bucketOfRank(rank)
		indices[i] = members[b][rank-below[b]]
	}
	return indices
}
