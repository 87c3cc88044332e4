package tile

import (
	"math/bits"
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
)

// Key is what the routines put in order.
type Key interface{ uint32 | uint64 }

// KeyWords returns the size of a key.
func KeyWords[K Key]() int { return int(unsafe.Sizeof(K(0)) / 4) }

// sortingRoutines are for keys of one word, and of two. They are nil in plain Go.
type sortingRoutines [2]struct {
	partition func(*handler.Partition)
	network   func(*handler.Network)
}

// Partition writes the keys below a pivot to low and the others to high, and returns the number of the former.
// It may overwrite as many of each as there are keys. Either may start where the keys do, or before.
func Partition[K Key](r *Routines, low, high, keys []K, pivot K) (lows int) {
	low, high = low[:len(keys)], high[:len(keys)]
	words, done := KeyWords[K](), 0
	vectors := len(keys) * words >> bits.TrailingZeros(uint(r.ISA.VectorWords))
	if run, p := r.ISA.sorting[words-1].partition, &r.partition; run != nil && vectors > 0 {
		p.From, p.Low, p.High = firstWord(keys), firstWord(low), firstWord(high)
		p.Vectors, p.Pivot = vectors, uint64(pivot)
		run(p)
		done, lows = vectors*r.ISA.VectorWords/words, int(p.LowEnd-uintptr(unsafe.Pointer(p.Low)))/4/words
		p.From, p.Low, p.High = nil, nil, nil
	}
	for at := done; at < len(keys); at++ {
		key := keys[at]
		low[lows], high[at-lows] = key, key
		_, isBelow := bits.Sub64(uint64(key), uint64(pivot), 0)
		lows += int(isBelow)
	}
	return lows
}

func firstWord[K Key](keys []K) *uint32 { return (*uint32)(unsafe.Pointer(&keys[0])) }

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

// SortLanes applies a network to each lane of some vectors.
func SortLanes[K Key](r *Routines, vectors []K, n *Network) {
	words := As[uint32](vectors)[:n.words]
	if run := r.ISA.sorting[KeyWords[K]()-1].network; run != nil {
		r.network = handler.Network{Vectors: &words[0], Comparators: &n.comparators[0], Count: len(n.comparators)}
		run(&r.network)
		return
	}
	lanes := r.ISA.VectorWords / KeyWords[K]()
	for _, c := range n.comparators {
		low, high := vectors[c.Low/4/KeyWords[K]():][:lanes], vectors[c.High/4/KeyWords[K]():][:lanes]
		for lane, a := range low {
			low[lane], high[lane] = min(a, high[lane]), max(a, high[lane])
		}
	}
}
