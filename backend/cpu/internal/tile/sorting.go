package tile

import "github.com/millrace-go/millrace/backend/cpu/internal/handler"

// sortingRoutines are nil for an instruction set that lacks them.
type sortingRoutines struct {
	partition func(*handler.Partition)
	network   func(*handler.Network)
}

// Sorts reports whether there are [Routines.Partition] and [Routines.SortLanes].
func (isa *ISA) Sorts() bool { return isa.sorting.partition != nil }

// Partition writes the keys below a pivot to low and the others to high, and returns the number of the former.
// It may overwrite as many words of each as there are keys. Either may start where the keys do, or before.
func (r *Routines) Partition(low, high, keys []uint32, pivot uint32) (lows int) {
	low, high = low[:len(keys)], high[:len(keys)]
	done := len(keys) &^ (r.ISA.VectorWords - 1)
	if p := &r.partition; done > 0 {
		p.From, p.Low, p.High = &keys[0], &low[0], &high[0]
		p.Vectors, p.Pivot, p.Lows = done/r.ISA.VectorWords, pivot, 0
		r.ISA.sorting.partition(p)
		lows, p.From, p.Low, p.High = p.Lows, nil, nil, nil
	}
	for at := done; at < len(keys); at++ {
		key := keys[at]
		low[lows], high[at-lows] = key, key
		lows += int((uint64(key) - uint64(pivot)) >> 63)
	}
	return lows
}

// Network is a sorting network for the vectors of some instruction set.
type Network struct {
	words       int
	comparators []handler.Comparator
}

// NewNetwork returns the network that puts each of some pairs of vectors in order, in turn. There is at least one.
func (isa *ISA) NewNetwork(pairs [][2]int) *Network {
	n, bytes := new(Network), 4*isa.VectorWords
	for _, pair := range pairs {
		n.words = max(n.words, (max(pair[0], pair[1])+1)*isa.VectorWords)
		n.comparators = append(n.comparators, handler.Comparator{Low: pair[0] * bytes, High: pair[1] * bytes})
	}
	return n
}

// SortLanes applies a network to each lane of some vectors of unsigned keys.
func (r *Routines) SortLanes(vectors []uint32, n *Network) {
	_ = vectors[n.words-1]
	r.network = handler.Network{Vectors: &vectors[0], Comparators: &n.comparators[0], Count: len(n.comparators)}
	r.ISA.sorting.network(&r.network)
}
