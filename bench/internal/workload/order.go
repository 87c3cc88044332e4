package workload

import (
	"cmp"
	"runtime"
	"slices"
)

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
func wantSorted(answer func(xs []float32, index int) float64) func(Data) Reference {
	return func(d Data) Reference {
		want := Reference{Len: d.N}
		ranks := spread(d.N, 1024)
		for i, index := range indicesOfRanks(d.Values[0], ranks) {
			want.Probes = append(want.Probes, Probe{At: ranks[i], Want: answer(d.Values[0], index)})
		}
		return want
	}
}

// indicesOfRanks returns which values of [0, 1) a stable sort puts at the given ranks.
// It counts the values in narrow buckets, and sorts only the buckets that hold a rank.
func indicesOfRanks(xs []float32, ranks []int) []int {
	const buckets = 1 << 16
	below := make([]int, buckets+1) // how many values lie below each bucket
	for _, x := range xs {
		below[int(x*buckets)+1]++
	}
	for b := range buckets {
		below[b+1] += below[b]
	}
	bucketOf := func(rank int) int {
		next, _ := slices.BinarySearch(below, rank+1)
		return next - 1
	}
	wanted := make([]bool, buckets)
	for _, rank := range ranks {
		wanted[bucketOf(rank)] = true
	}

	members := make([][]int, buckets)
	found := split(len(xs), runtime.NumCPU(), func(lo, hi int) (indices []int) {
		for i := lo; i < hi; i++ {
			if wanted[int(xs[i]*buckets)] {
				indices = append(indices, i)
			}
		}
		return indices
	})
	for _, i := range slices.Concat(found...) {
		b := int(xs[i] * buckets)
		members[b] = append(members[b], i)
	}
	for _, indices := range members {
		slices.SortStableFunc(indices, func(i, j int) int { return cmp.Compare(xs[i], xs[j]) })
	}

	indices := make([]int, len(ranks))
	for i, rank := range ranks {
		b := bucketOf(rank)
		indices[i] = members[b][rank-below[b]]
	}
	return indices
}
