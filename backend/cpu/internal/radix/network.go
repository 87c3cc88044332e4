package radix

import (
	"math"
	"math/bits"
	"sync"
)

// maxNetwork is the length up to which comparing beats counting digits.
const maxNetwork = 64

// comparator puts the items at two positions in order.
type comparator struct{ low, high uint8 }

var networks = sync.OnceValue(func() *[maxNetwork + 1][]comparator {
	var all [maxNetwork + 1][]comparator
	for n := 2; n <= maxNetwork; n++ {
		for _, pair := range MergeExchange(n) {
			all[n] = append(all[n], comparator{uint8(pair[0]), uint8(pair[1])})
		}
	}
	return &all
})

// sortFew is sortInCache for at most maxNetwork items. A network compares riders
// too, so unless those ascend it is given positions in their place.
func sortFew[T Item](items, spare []T) []T {
	if ridersAscend(items) {
		sortByNetwork(items)
		return items
	}
	for at, item := range items {
		spare[at] = item&^math.MaxUint32 | T(at)
	}
	sortByNetwork(spare[:len(items)])
	for rank, placed := range spare[:len(items)] {
		spare[rank] = items[uint32(placed)]
	}
	return spare[:len(items)]
}

func ridersAscend[T Item](items []T) bool {
	hasRiders := uint64(^T(0)) > math.MaxUint32
	for k := 1; hasRiders && k < len(items); k++ {
		if uint32(items[k]) < uint32(items[k-1]) {
			return false
		}
	}
	return true
}

// sortByNetwork has no branch that depends on the data.
func sortByNetwork[T Item](items []T) {
	for _, c := range networks()[len(items)] {
		a, b := items[c.low], items[c.high]
		items[c.low], items[c.high] = min(a, b), max(a, b)
	}
}

// MergeExchange returns Batcher's sorting network for n items: the positions to put in order, in turn.
func MergeExchange(n int) [][2]int {
	var network [][2]int
	round := func(distance, bit, want int) {
		for i := range n - distance {
			if i&bit == want {
				network = append(network, [2]int{i, i + distance})
			}
		}
	}
	top := 1 << (bits.Len(uint(n-1)) - 1)
	for bit := top; bit > 0; bit /= 2 {
		round(bit, bit, 0)
		for reach := top; reach > bit; reach /= 2 {
			round(reach-bit, bit, bit)
		}
	}
	return network
}
