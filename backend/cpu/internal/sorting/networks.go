package sorting

import (
	"math/bits"
	"sync"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
)

// networks has one for each multiple of runStep, which is made when it is first needed.
type networks [longestRun/runStep + 1]func() *tile.Network

var networksOf = sync.OnceValue(func() map[*tile.ISA]*networks {
	all := map[*tile.ISA]*networks{}
	for _, isa := range tile.ISAs() {
		all[isa] = new(networks)
		for steps := range all[isa] {
			build := func() *tile.Network { return isa.NewNetwork(mergeExchange(steps * runStep)) }
			all[isa][steps] = sync.OnceValue(build)
		}
	}
	return all
})

// mergeExchange returns Batcher's sorting network for n items: the positions to put in order, in turn.
func mergeExchange(n int) [][2]int {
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
